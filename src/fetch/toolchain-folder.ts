import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  writeFileSync,
  type Stats,
} from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { errorCode, ifMissing, tolerantly } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { digestOf, Hasher, hexOf, isDigest, type Digest } from "../hash/digest.ts";
import { canonicalJson, parseJson } from "../hash/json.ts";
import { fileChunks, moveInto } from "../store/files.ts";
import { makeScratch, sweepScratch } from "../store/scratch.ts";
import type { Store } from "../store/store.ts";
import type { Tree } from "./toolchain.ts";

/** `pins` leads from a pin to what it unpacked to; `names` from a user's name to the folder that they added. */
type Area = "pins" | "names";

export interface Label {
  role: string;
  tree: Digest;
  /** The SHA-256 of a pin's archive, as it arrived. */
  archive?: Digest;
}

/**
 * The folder of unpacked toolchains, which many stores and processes may share. Each lies in
 * `trees/HEX/files`, beside its listing and the stamps of its files, and arrives by one rename.
 */
export class ToolchainFolder {
  readonly path: string;

  constructor(store: Store) {
    this.path = resolve(process.env.TABENCH_TOOLCHAINS || join(store.folder, "toolchains"));
  }

  filesOf(tree: Digest): string {
    return join(this.#home(tree), "files");
  }

  /** The tree node's bytes, if they are here and sound. */
  async listing(tree: Digest): Promise<Uint8Array | undefined> {
    const bytes = await readFile(join(this.#home(tree), "tree.json")).catch(ifMissing);
    return bytes && digestOf(bytes) === tree ? bytes : undefined;
  }

  /** A damaged label is treated as missing. */
  async label(area: Area, key: string): Promise<Label | undefined> {
    const bytes = await readFile(join(this.path, area, key)).catch(ifMissing);
    const label = bytes && tolerantly(() => parseJson(bytes) as Label);
    return isDigest(label?.tree) && typeof label.role === "string" ? label : undefined;
  }

  async keys(area: Area | "trees"): Promise<string[]> {
    return ((await readdir(join(this.path, area)).catch(ifMissing)) ?? []).sort();
  }

  setLabel(area: Area, key: string, label: Label): Promise<void> {
    return this.#write(join(this.path, area, key), canonicalJson(label));
  }

  removeLabel(area: Area, key: string): void {
    rmSync(join(this.path, area, key), { force: true });
  }

  remove(tree: Digest): Promise<void> {
    return this.withScratch((scratch) => {
      if (existsSync(this.#home(tree))) renameSync(this.#home(tree), join(scratch, "removed"));
    });
  }

  /** Clears what killed processes left, and gives the scratch folders of live ones. */
  sweep(): string[] {
    return sweepScratch(join(this.path, "tmp"));
  }

  async withScratch<T>(use: (scratch: string) => T | Promise<T>): Promise<T> {
    const scratch = makeScratch(join(this.path, "tmp"));
    try {
      return await use(scratch);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }

  /** Installs the folder that `fill` makes. A sound copy that is already here stays: an engine may be using it. */
  install(fill: (folder: string) => Promise<Tree>): Promise<Digest> {
    return this.withScratch(async (scratch) => {
      const staged = join(scratch, "new");
      const listing = canonicalJson(await fill(join(staged, "files")));
      const tree = digestOf(listing);
      writeFileSync(join(staged, "tree.json"), listing);
      writeFileSync(join(staged, "stamps"), stampsOf(walk(join(staged, "files"))));
      mkdirSync(join(this.path, "trees"), { recursive: true });
      while (!renamed(staged, this.#home(tree)) && (await this.damage(tree)) !== undefined) {
        await this.remove(tree).catch(ifMissing);
      }
      return tree;
    });
  }

  /** How the folder differs from its tree, if it does. Only files whose stamps moved are read, unless `thorough`. */
  async damage(tree: Digest, { thorough = false } = {}): Promise<string | undefined> {
    try {
      const found = new Map(walk(this.filesOf(tree)));
      const listing = await this.listing(tree);
      if (!listing) return "its listing is damaged";
      const path = join(this.#home(tree), "stamps");
      const text = thorough ? undefined : await readFile(path, "utf8").catch(ifMissing);
      const stamps = new Set(text?.split("\0"));
      // A file changed in the clock tick of its stamping could keep its stamp, so the newest are read once more.
      const stamped = text === undefined ? 0 : lstatSync(path).mtimeMs;
      const known = (name: string, info: Stats): boolean =>
        info.ctimeMs < stamped && stamps.has(stampOf(name, info));
      const difference = await differenceFrom(parseJson(listing) as Tree, this.filesOf(tree), found, known);
      if (difference === undefined && [...found].some(([name, info]) => !known(name, info))) {
        // Stamps only save time, and the toolchain folder may be read-only.
        await this.#write(path, stampsOf(found)).catch(() => {});
      }
      return difference;
    } catch (error) {
      if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return "its folder is gone";
      throw error;
    }
  }

  #home(tree: Digest): string {
    return join(this.path, "trees", hexOf(tree));
  }

  #write(path: string, data: Uint8Array | string): Promise<void> {
    return this.withScratch((scratch) => {
      writeFileSync(join(scratch, "file"), data);
      moveInto(join(scratch, "file"), path);
    });
  }
}

function stampsOf(files: Iterable<[string, Stats]>): string {
  return Array.from(files, ([path, info]) => stampOf(path, info)).join("\0");
}

/** False if another folder has the name. */
function renamed(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (["ENOTEMPTY", "EEXIST", "ENOTDIR"].includes(errorCode(error) ?? "")) return false;
    throw error;
  }
}

/** All under a folder but its folders, by relative path. Links are not followed. */
export function* walk(folder: string, prefix = ""): Generator<[string, Stats], void> {
  for (const name of readdirSync(`${folder}/${prefix}`)) {
    const info = lstatSync(`${folder}/${prefix}${name}`);
    if (info.isDirectory()) yield* walk(folder, `${prefix}${name}/`);
    else yield [prefix + name, info];
  }
}

/** Changes whenever the file does. No program can set a ctime, so restoring the mtime hides nothing. */
function stampOf(path: string, { size, mtimeMs, ctimeMs, ino }: Stats): string {
  return `${size} ${mtimeMs} ${ctimeMs} ${ino} ${path}`;
}

/** The first way in which the folder differs from its tree, if any. Files that are `known` are not read. */
export async function differenceFrom(
  tree: Tree,
  folder: string,
  found: ReadonlyMap<string, Stats>,
  known: (path: string, info: Stats) => boolean,
): Promise<string | undefined> {
  for (const entry of tree.entries) {
    const info = found.get(entry.path);
    if (!info) return `${quoted(entry.path)} is missing`;
    const same = known(entry.path, info) || (await matches(entry, `${folder}/${entry.path}`, info));
    if (!same) return `${quoted(entry.path)} was changed`;
  }
  if (found.size === tree.entries.length) return undefined;
  const listed = new Set(tree.entries.map(({ path }) => path));
  return `${quoted([...found.keys()].find((path) => !listed.has(path))!)} was added`;
}

async function matches(entry: Tree["entries"][number], path: string, info: Stats): Promise<boolean> {
  if ("target" in entry) return info.isSymbolicLink() && readlinkSync(path) === entry.target;
  if (!info.isFile() || entry.executable !== ((info.mode & 0o100) !== 0)) return false;
  const hasher = new Hasher();
  for await (const chunk of fileChunks(path, info.size)) hasher.update(chunk);
  return hasher.digest() === entry.digest;
}
