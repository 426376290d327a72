import { existsSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { sep } from "node:path";
import { InputError } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { quoted } from "../base/text.ts";
import { roleNames } from "../engines/registry.ts";
import { digestOf, hexOf, type Digest } from "../hash/digest.ts";
import { canonicalJson } from "../hash/json.ts";
import { randomName } from "../store/files.ts";
import { withStore, type Store, type StoreOptions } from "../store/store.ts";
import { lockPath, SHIPPED_LOCK } from "../fetch/lock-path.ts";
import {
  inspectLock,
  isToolchainPin,
  lockOf,
  placeOf,
  readLock,
  strongDigest,
  THIS_PLATFORM,
  type Lock,
  type Pin,
  type PinProblem,
} from "../fetch/lock.ts";
import { unpackedPin } from "../fetch/pinned.ts";
import { ToolchainFolder } from "../fetch/toolchain-folder.ts";
import type { DependencyOptions } from "../fetch/dependencies.ts";

export type PinOptions = StoreOptions & Omit<DependencyOptions, "toolchains">;

export type PinStatus = Pin & {
  state: "unpacked" | "stored" | "absent";
  /** It has no SHA-256 in the lock. */
  weak: boolean;
  /** The SHA-256 of what arrived for a weak pin, once it has been fetched. */
  arrived: Digest | null;
};

export interface PinCheck {
  lock: string;
  /** How many pins had bytes in the store, all of which were hashed. */
  checked: number;
  problems: PinProblem[];
  weak: string[];
}

export interface NewPin {
  name: string;
  source: string;
  version: string;
  licence: string;
  /** What the publisher states. With none, what arrives is trusted. */
  checksum?: string;
  /** Default: this machine's for a toolchain, else `any`. */
  platform?: string;
  /** Makes it a toolchain. */
  role?: string;
  root?: string;
}

/** The lock's pins, and which of them are here. */
export function listPins(options: PinOptions = {}): Promise<PinStatus[]> {
  return withStore(options, async (store) => {
    const { pins } = await readLock(options.lock, roleNames());
    return Promise.all(pins.map((pin) => statusOf(store, pin)));
  });
}

/** Checks each pin's fields, and hashes those of their files that the store holds. It needs no network. */
export function checkPins(options: PinOptions = {}): Promise<PinCheck> {
  return withStore(options, async (store) => {
    const { path, pins, problems } = await inspectLock(options.lock, roleNames());
    let checked = 0;
    for (const pin of pins) {
      options.signal?.throwIfAborted();
      const digest = strongDigest(pin) ?? (await statusOf(store, pin)).arrived;
      if (!digest || !existsSync(store.pathOf("objects", digest))) continue;
      checked++;
      if (await store.has(digest)) continue;
      problems.push({
        pin: pin.name,
        problem: "its copy in the store is damaged, and is replaced when next needed",
      });
    }
    const weak = pins.filter((pin) => !strongDigest(pin)).map(({ name }) => name);
    return { lock: path, checked, problems, weak };
  });
}

/** Fetches a file and pins it, in place of any pin with its name, or its role, on that platform. */
export function addPin(wanted: NewPin, options: PinOptions = {}): Promise<Pin> {
  return withStore(options, async (store) => {
    const lock = await lockToEdit(options.lock);
    const { name, source, version, licence, checksum, role, root } = wanted;
    const platform = wanted.platform ?? (role === undefined ? "any" : THIS_PLATFORM);
    const archive = /\.(tar\.gz|tgz)(\?|$)/i.test(source) ? "tar.gz" : "zip";
    const toolchain = role === undefined ? undefined : { role, archive, root };
    const fields = { name, version, licence, platform, sources: [source] };
    const pinFor = (digest: Digest, size: number): Pin => {
      const stronger = checksum?.startsWith("md5:") ? { sha256: hexOf(digest) } : {};
      return lockOf(
        lock.path,
        [{ ...fields, checksum: checksum ?? digest, ...stronger, size, toolchain }],
        roleNames(),
      ).pins[0];
    };
    // A mistake in the fields should not cost a download.
    pinFor(digestOf(""), 0);

    const downloads = new (await import("../fetch/download.ts")).Downloads(store, options);
    const content = await downloads
      .fetch({ name, sources: [source], checksums: checksum === undefined ? [] : [checksum] })
      .finally(() => downloads.close());
    const pin = pinFor(content.digest, content.size);
    if (isToolchainPin(pin)) {
      const { unpack } = await import("../fetch/unpack.ts");
      const tree = await unpack(
        pin,
        store.pathOf("objects", content.digest),
        store.scratchPath(),
        options.signal,
      );
      pin.toolchain.tree = digestOf(canonicalJson(tree));
    }
    // Read again, so that an edit made during the download is kept.
    const { pins } = await lockToEdit(options.lock);
    const at = pins.findIndex((other) => placeOf(other) === placeOf(pin));
    writeLock({ path: lock.path, pins: at < 0 ? [...pins, pin] : pins.with(at, pin) });
    return pin;
  });
}

/** Writes the SHA-256 and tree of what arrived into an MD5-only pin. Certificates keep their digests. */
export function strengthenPin(name: string, options: PinOptions = {}): Promise<Pin> {
  return withStore(options, async (store) => {
    const lock = await lockToEdit(options.lock);
    const weak = lock.pins.filter(isToolchainPin).filter((pin) => !strongDigest(pin));
    const pin = weak.find((candidate) => candidate.name === name);
    if (!pin) {
      const hint = didYouMean(
        name,
        weak.map((candidate) => candidate.name),
      );
      throw new InputError(
        `${lock.path} has no MD5-only pin named ${quoted(name)}.${hint} See \`tabench pins\`.`,
      );
    }
    const label = await unpackedPin(new ToolchainFolder(store), pin);
    if (!label?.archive) {
      throw new InputError(
        `${name} has not been fetched, so its SHA-256 is unknown. Run \`tabench fetch\` first.`,
      );
    }
    pin.sha256 = hexOf(label.archive);
    pin.toolchain.tree = label.tree;
    writeLock(lock);
    return pin;
  });
}

async function statusOf(store: Store, pin: Pin): Promise<PinStatus> {
  const label = isToolchainPin(pin) ? await unpackedPin(new ToolchainFolder(store), pin) : undefined;
  const digest = strongDigest(pin);
  const stored = digest !== undefined && existsSync(store.pathOf("objects", digest));
  const state = label ? "unpacked" : stored ? "stored" : "absent";
  return { ...pin, state, weak: !digest, arrived: digest ? null : (label?.archive ?? null) };
}

/** A lock that does not exist yet starts as a copy of the shipped one. */
async function lockToEdit(option: string | undefined): Promise<Lock> {
  const path = lockPath(option);
  if (path === SHIPPED_LOCK && path.split(sep).includes("node_modules")) {
    throw new InputError(
      `${path} belongs to the installed package, and an upgrade would undo any edit. ` +
        "Name a lock of your own with --lock FILE or TABENCH_LOCK; it starts as a copy.",
    );
  }
  return { path, pins: (await readLock(existsSync(path) ? path : SHIPPED_LOCK)).pins };
}

function writeLock(lock: Lock): void {
  const { pins } = lockOf(lock.path, lock.pins);
  const path = existsSync(lock.path) ? realpathSync(lock.path) : lock.path;
  const staged = `${path}.${randomName()}`;
  try {
    writeFileSync(staged, `${JSON.stringify({ version: 1, pins }, null, 2)}\n`, { flush: true });
    renameSync(staged, path);
  } finally {
    rmSync(staged, { force: true });
  }
}
