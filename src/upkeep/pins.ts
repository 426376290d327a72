import { existsSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { InputError } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { quoted } from "../base/text.ts";
import { roleNames, ROLES } from "../engines/registry.ts";
import type { DependencyOptions } from "../fetch/dependencies.ts";
import { lockPath, SHIPPED_LOCK, wheelOf, withoutCredentials } from "../fetch/locations.ts";
import {
  inspectLock,
  isToolchainPin,
  lockOf,
  placeOf,
  readLock,
  strongDigest,
  THIS_PLATFORM,
  withExtras,
  type Lock,
  type Pin,
  type PinProblem,
  type ToolchainPin,
} from "../fetch/lock.ts";
import { pinnedObjects, unpackedPin } from "../fetch/pinned.ts";
import { ToolchainFolder } from "../fetch/toolchain-folder.ts";
import { digestOf, hexOf, type Content, type Digest } from "../hash/digest.ts";
import { canonicalJson } from "../hash/json.ts";
import { randomName } from "../store/files.ts";
import { withStore, type Store, type StoreOptions } from "../store/store.ts";
import { isNamedAs } from "./recognise-toolchain.ts";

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
  /** A toolchain's further archives. A wheel that holds the first one's libraries is added without being named. */
  extras?: { source: string; checksum?: string }[];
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
    for (const [digest, pin] of await pinnedObjects(pins, new ToolchainFolder(store))) {
      options.signal?.throwIfAborted();
      if (!existsSync(store.pathOf("objects", digest))) continue;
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

/** Fetches a file or a toolchain and pins it. Any pin with its name, or its role, on that platform is superseded. */
export function addPin(wanted: NewPin, options: PinOptions = {}): Promise<Pin> {
  return withStore(options, async (store) => {
    const { path } = await lockToEdit(options.lock);
    const downloads = new (await import("../fetch/download.ts")).Downloads(store, options);
    const arrived: Content[] = [];
    async function pinned(wanted: NewPin): Promise<Pin> {
      const files = [wanted, ...(wanted.extras ?? [])];
      // A mistake in the fields should not cost a download.
      const drafts = withExtras(describePin(path, wanted, arrived));
      for (const [i, { source, checksum }] of files.entries()) {
        arrived[i] ??= await downloads.fetch({
          name: drafts[i].name,
          sources: [source],
          checksums: checksum ? [checksum] : [],
        });
      }
      const pin = describePin(path, wanted, arrived);
      if (!isToolchainPin(pin)) return pin;
      const { tree, lacks } = await inspectToolchain(store, pin, arrived, options.signal);
      if (lacks) return pinned({ ...wanted, extras: [{ source: lacks }] });
      return { ...pin, toolchain: { ...pin.toolchain, tree } };
    }
    const pin = await pinned(wanted).finally(() => downloads.close());
    // Read again, so that an edit made during the download is kept.
    writeLock({ path, pins: withPin((await lockToEdit(options.lock)).pins, pin) });
    return pin;
  });
}

/** The pin, held to the lock's rules. A file that has not arrived yet is taken to be empty. */
function describePin(lock: string, wanted: NewPin, arrived: readonly Content[]): Pin {
  const { name, source, version, licence, checksum, role, root } = wanted;
  const stated = role && wheelOf(source)?.version;
  if (stated && stated !== version) {
    throw new InputError(
      `${name} is a wheel of version ${stated}, not ${version}. Certificates record it, so give --pin-version ${stated}.`,
    );
  }
  if (!role && wanted.extras?.length)
    throw new InputError("Only a toolchain may have several archives. Add --role, or pin each file alone.");
  const fileAt = (i: number): Pick<Content, "digest" | "size"> =>
    arrived[i] ?? { digest: digestOf(""), size: 0 };
  const formatOf = (url: string): string => (/\.(tar\.gz|tgz)(\?|$)/i.test(url) ? "tar.gz" : "zip");
  const extras = wanted.extras?.map((extra, i) => ({
    name: wheelOf(extra.source)?.name ?? basename(withoutCredentials(extra.source)),
    version: wheelOf(extra.source)?.version ?? version,
    sources: [extra.source],
    checksum: extra.checksum ?? fileAt(i + 1).digest,
    size: fileAt(i + 1).size,
    archive: formatOf(extra.source),
  }));
  const { digest, size } = fileAt(0);
  const platform = wanted.platform ?? (role === undefined ? "any" : THIS_PLATFORM);
  const toolchain =
    role === undefined
      ? undefined
      : { role, archive: formatOf(source), ...(extras?.length && { extras }), root };
  const stronger = checksum?.startsWith("md5:") ? { sha256: hexOf(digest) } : {};
  const fields = { name, version, licence, platform, sources: [source], checksum: checksum ?? digest, size };
  return lockOf(lock, [{ ...fields, ...stronger, toolchain }], roleNames()).pins[0];
}

/** Unpacks a new toolchain, and holds it to its role. `lacks` is the source of a wheel that has its libraries. */
async function inspectToolchain(
  store: Store,
  pin: ToolchainPin,
  archives: readonly Content[],
  signal?: AbortSignal,
): Promise<{ tree: Digest; lacks?: string }> {
  const { title, markers, libraries = [] } = ROLES.find(({ name }) => name === pin.toolchain.role)!;
  const { unpack } = await import("../fetch/unpack.ts");
  const folder = store.scratchPath();
  const listing = await unpack(
    pin,
    archives.map(({ digest }) => store.pathOf("objects", digest)),
    folder,
    signal,
  );
  const paths = listing.entries.map(({ path }) => path);
  if (!paths.some((path) => markers.some((marker) => isNamedAs(marker, path)))) {
    throw new InputError(
      `${pin.name} is no ${title}: it has no ${markers.join(" or ")}. Check the source and --role.`,
    );
  }
  const tree = digestOf(canonicalJson(listing));
  const metadata = paths.find((path) => /^[^/]+\.dist-info\/METADATA$/.test(path));
  if (!metadata || paths.some((path) => libraries.includes(path.split("/")[0]))) return { tree };
  const required = readFileSync(join(folder, metadata), "utf8").replaceAll("-", "_");
  const library = libraries.find((name) => required.includes(`\nRequires_Dist: ${name}`));
  if (!library) return { tree };
  const wheel = wheelOf(pin.sources[0]);
  if (!wheel || pin.toolchain.extras) {
    throw new InputError(
      `${pin.name} loads its libraries from the wheel ${library}. Name that wheel's source too, after the first.`,
    );
  }
  const file = wheel.file.replace(/^[^-]+/, library);
  return { tree, lacks: `pkg:pypi/${library.replaceAll("_", "-")}@${wheel.version}?file_name=${file}` };
}

/** The pins, with `pin` in its place. The one that it replaces moves to the end, unless both are the same to an audit. */
function withPin(pins: readonly Pin[], pin: Pin): Pin[] {
  const identity = (of: Pin): string =>
    JSON.stringify([
      placeOf(of),
      of.name,
      of.version,
      of.toolchain?.root,
      withExtras(of).map(({ checksum }) => checksum),
    ]);
  const same = pins.find((other) => identity(other) === identity(pin));
  // An instance can be named by these checksums, so the same archive from a new source keeps them.
  if (same?.toolchain?.contains) pin.toolchain!.contains = same.toolchain.contains;
  const old = pins.find((other) => !other.superseded && placeOf(other) === placeOf(pin));
  const placed = old ? pins.with(pins.indexOf(old), pin) : [...pins, pin];
  const superseded: Pin[] = old && old !== same ? [{ ...old, superseded: true }] : [];
  return [...placed.filter((other) => other !== same), ...superseded];
}

/** Writes the SHA-256 and tree of what arrived into an MD5-only pin. Certificates keep their digests. */
export function strengthenPin(name: string, options: PinOptions = {}): Promise<Pin> {
  return withStore(options, async (store) => {
    const lock = await lockToEdit(options.lock);
    const weak = lock.pins.filter(isToolchainPin).filter((pin) => !strongDigest(pin));
    const pin = weak.find((candidate) => candidate.name === name);
    if (!pin) {
      const hint = didYouMean(name, weak);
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
  const stored = withExtras(pin)
    .map(strongDigest)
    .every((file) => file && existsSync(store.pathOf("objects", file)));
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
