import { readlinkSync, type Stats } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { errorCode, InputError } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { quoted } from "../base/text.ts";
import type { DependencyOptions } from "../fetch/dependencies.ts";
import { isToolchainPin, readLock } from "../fetch/lock.ts";
import { unpackedPin } from "../fetch/pinned.ts";
import { ToolchainFolder, walk } from "../fetch/toolchain-folder.ts";
import type { Tree } from "../fetch/toolchain.ts";
import { MAX_TREE_BYTES, TreeWriter, UnsafeEntry } from "../fetch/tree-writer.ts";
import { hexOf, isDigest, type Digest } from "../hash/digest.ts";
import { fileChunks } from "../store/files.ts";
import { withStore, type StoreOptions } from "../store/store.ts";
import { roleOf } from "./recognise-toolchain.ts";

export type ToolchainOptions = StoreOptions & Pick<DependencyOptions, "lock" | "signal">;

export interface InstalledToolchain {
  /** The user's name for it, or the pin's; `null` for a folder that nothing refers to any more. */
  name: string | null;
  role: string | null;
  origin: "added" | "pinned" | "unused";
  tree: Digest;
  folder: string;
}

export interface CheckedToolchain extends InstalledToolchain {
  /** The first way in which the folder differs from its tree. */
  damage: string | null;
}

/** Copies a local install of an engine's toolchain in as a tree, so that later changes to the folder cannot reach a build. */
export function addToolchain(
  name: string,
  source: string,
  options: ToolchainOptions = {},
): Promise<InstalledToolchain> {
  return withStore(options, async (store) => {
    if (!/^[A-Za-z0-9][\w.+-]{0,63}$/.test(name)) {
      throw new InputError(
        `${quoted(name)} cannot name a toolchain. Use up to 64 letters, digits and . _ + -, as in \`tabench toolchain add jdk21 DIR\`.`,
      );
    }
    const info = await stat(source).catch(() => undefined);
    if (!info) throw new InputError(`${source}: no such folder. Check the path.`);
    if (!info.isDirectory())
      throw new InputError(`${source} is a file. Unpack it if need be, and name the folder.`);
    const from = await realpath(source);
    const role = roleOf(from, store.progress);
    const toolchainFolder = new ToolchainFolder(store);
    toolchainFolder.sweep();
    const tree = await toolchainFolder.install((folder) => copyTree(from, folder, options.signal));
    await toolchainFolder.setLabel("names", name, { role, tree });
    return { name, role, origin: "added", tree, folder: toolchainFolder.filesOf(tree) };
  });
}

async function copyTree(from: string, to: string, signal?: AbortSignal): Promise<Tree> {
  const writer = new TreeWriter(to, { maxBytes: MAX_TREE_BYTES, signal });
  try {
    // Everything is looked at before anything is copied, so that a refusal is quick.
    const files: [string, Stats][] = [];
    for (const [path, info] of walk(from)) {
      writer.admit(path, info.size);
      if (info.isSymbolicLink()) writer.link(path, readlinkSync(join(from, path)));
      else if (info.isFile()) files.push([path, info]);
      else throw new UnsafeEntry(`has ${quoted(path)}, which is no file, folder or link`);
    }
    for (const [path, { mode, size }] of files) {
      await writer.file(path, (mode & 0o100) !== 0, fileChunks(join(from, path), size));
    }
    return writer.finish();
  } catch (error) {
    const { path } = error as NodeJS.ErrnoException;
    if (path?.startsWith(`${from}/`) && !path.startsWith(to)) {
      throw new InputError(`${path} cannot be read (${errorCode(error)}). Check its permissions.`);
    }
    if (!(error instanceof UnsafeEntry)) throw error;
    throw new InputError(
      `${from} ${error.message}. Add a folder that holds the tool and no more, and needs nothing outside itself; ` +
        "`cp -RL DIR COPY` makes a copy with files in place of links.",
    );
  }
}

/** Every unpacked toolchain: the user's, the lock's, and those that neither names any more. */
export function listToolchains(options: ToolchainOptions = {}): Promise<InstalledToolchain[]> {
  return withStore(options, (store) => installed(new ToolchainFolder(store), options));
}

/** Hashes every file of the named toolchains, or of all, against its tree. Nothing is repaired. */
export function checkToolchains(
  names: readonly string[] = [],
  options: ToolchainOptions = {},
): Promise<CheckedToolchain[]> {
  return withStore(options, async (store) => {
    const toolchainFolder = new ToolchainFolder(store);
    const all = await installed(toolchainFolder, options);
    const checked: CheckedToolchain[] = [];
    for (const toolchain of names.length > 0 ? names.map((name) => pick(all, name)) : all) {
      options.signal?.throwIfAborted();
      const damage = await toolchainFolder.damage(toolchain.tree, { thorough: true });
      checked.push({ ...toolchain, damage: damage ?? null });
    }
    return checked;
  });
}

/** Forgets a toolchain, named as in the list or by its tree. Its files go unless another name shares them. */
export function removeToolchain(name: string, options: ToolchainOptions = {}): Promise<InstalledToolchain> {
  return withStore(options, async (store) => {
    const toolchainFolder = new ToolchainFolder(store);
    const all = await installed(toolchainFolder, options);
    const chosen = pick(all, name);
    if (chosen.origin === "added") toolchainFolder.removeLabel("names", chosen.name!);
    else {
      for (const key of await toolchainFolder.keys("pins")) {
        if ((await toolchainFolder.label("pins", key))?.tree === chosen.tree)
          toolchainFolder.removeLabel("pins", key);
      }
    }
    if (!all.some((other) => other !== chosen && other.tree === chosen.tree))
      await toolchainFolder.remove(chosen.tree);
    return chosen;
  });
}

async function installed(
  toolchainFolder: ToolchainFolder,
  options: ToolchainOptions,
): Promise<InstalledToolchain[]> {
  const found: Omit<InstalledToolchain, "folder">[] = [];
  for (const name of await toolchainFolder.keys("names")) {
    const label = await toolchainFolder.label("names", name);
    if (label) found.push({ name, role: label.role, origin: "added", tree: label.tree });
  }
  for (const pin of (await readLock(options.lock)).pins.filter(isToolchainPin)) {
    const label = await unpackedPin(toolchainFolder, pin);
    const name = pin.superseded ? `${pin.name}@${pin.version}` : pin.name;
    if (label) found.push({ name, role: label.role, origin: "pinned", tree: label.tree });
  }
  for (const tree of (await toolchainFolder.keys("trees")).map((hex) => `sha256:${hex}`).filter(isDigest)) {
    if (!found.some((known) => known.tree === tree))
      found.push({ name: null, role: null, origin: "unused", tree });
  }
  return found.map((toolchain) => ({ ...toolchain, folder: toolchainFolder.filesOf(toolchain.tree) }));
}

/** A name that the user gave comes before a pin's, and both before a prefix of a tree's digest. */
function pick(all: readonly InstalledToolchain[], wanted: string): InstalledToolchain {
  const hex = wanted.replace(/^sha256:/, "");
  const byTree = all.filter(({ tree }) => hex.length >= 6 && hexOf(tree).startsWith(hex));
  const found = all.find(({ name }) => name === wanted) ?? (byTree.length === 1 ? byTree[0] : undefined);
  if (found) return found;
  const hint = didYouMean(wanted, all);
  throw new InputError(
    `${quoted(wanted)} does not name one toolchain.${hint} See \`tabench toolchain list\`.`,
  );
}
