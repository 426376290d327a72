import { existsSync, lstatSync, mkdirSync, renameSync, rmSync, writeFileSync, type Stats } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { errorCode, ifMissing } from "../base/errors.ts";
import { digestOf, hexOf, isDigest, type Digest } from "../hash/digest.ts";
import { canonicalJson, parseJson } from "../hash/json.ts";
import { moveInto } from "../store/files.ts";
import { makeScratch, sweepScratch } from "../store/scratch.ts";
import type { Store } from "../store/store.ts";
import type { Tree } from "../store/tree.ts";
import { differenceFrom, stampOf, walk } from "./folder-check.ts";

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
  readonly folder: string;

  constructor(store: Store) {
    this.folder = resolve(process.env.TABENCH_TOOLCHAINS || join(store.folder, "toolchains"));
  }

  filesOf(tree: Digest): string {
    return join(this.#home(tree), "files");
  }

  /** The tree node's bytes, if they are here and sound. */
  async listing(tree: Digest): Promise<Uint8Array | undefined> {
    const bytes = await readFile(join(this.#home(tree), "tree.json")).catch(ifMissing);
    return bytes && digestOf(bytes) === tree ? bytes : undefined;
  }

  /** A damaged label is no label. */
  async label(area: Area, key: string): Promise<Label | undefined> {
    const bytes = await readFile(join(this.folder, area, key)).catch(ifMissing);
    try {
      const label = bytes && (parseJson(bytes) as Label);
      return isDigest(label?.tree) && typeof label.role === "string" ? label : undefined;
    } catch {
      return undefined;
    }
  }

  async keys(area: Area | "trees"): Promise<string[]> {
    return ((await readdir(join(this.folder, area)).catch(ifMissing)) ?? []).sort();
  }

  setLabel(area: Area, key: string, label: Label): Promise<void> {
    return this.#write(join(this.folder, area, key), canonicalJson(label));
  }

  removeLabel(area: Area, key: string): void {
    rmSync(join(this.folder, area, key), { force: true });
  }

  remove(tree: Digest): Promise<void> {
    return this.withScratch((scratch) => {
      if (existsSync(this.#home(tree))) renameSync(this.#home(tree), join(scratch, "removed"));
    });
  }

  /** Clears what killed processes left, and gives the scratch folders of live ones. */
  sweep(): string[] {
    return sweepScratch(join(this.folder, "tmp"));
  }

  async withScratch<T>(use: (scratch: string) => T | Promise<T>): Promise<T> {
    const scratch = makeScratch(join(this.folder, "tmp"));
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
      mkdirSync(join(this.folder, "trees"), { recursive: true });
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
    return join(this.folder, "trees", hexOf(tree));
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
