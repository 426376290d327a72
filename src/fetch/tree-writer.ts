import { closeSync, mkdirSync, openSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CheckError, errorCode } from "../base/errors.ts";
import { byCodePoint, byteSize, grouped, quoted } from "../base/text.ts";
import { Hasher, type Chunks } from "../hash/digest.ts";
import type { Tree } from "./toolchain.ts";

export const MAX_TREE_BYTES = 8_000_000_000;
const MAX_ENTRIES = 100_000;

/** An entry cannot be part of a tree. The message is written to follow the name of the archive or folder. */
export class UnsafeEntry extends CheckError {}

interface WriterOptions {
  /** Only entries under this folder are kept, and it is cut from their paths. */
  root?: string;
  maxBytes: number;
  signal?: AbortSignal;
}

/**
 * Fills a new folder and lists it as a tree. Links are made last, once every folder is real, so nothing is
 * ever written through one.
 */
export class TreeWriter {
  readonly #entries = new Map<string, Tree["entries"][number]>();
  readonly #folders = new Set<string>();
  #seen = 0;
  #bytes = 0;

  constructor(
    private readonly folder: string,
    private readonly options: WriterOptions,
  ) {
    mkdirSync(folder, { recursive: true });
  }

  /** The files and links that have been kept so far. */
  get count(): number {
    return this.#entries.size;
  }

  /** Counts an archive's entry against the limits before any of it is read, and checks its name. */
  admit(name: string, size: number): void {
    const { maxBytes, signal } = this.options;
    signal?.throwIfAborted();
    this.#pathOf(name);
    this.#bytes += size;
    if (++this.#seen > MAX_ENTRIES) throw new UnsafeEntry(`holds over ${grouped(MAX_ENTRIES)} entries`);
    if (this.#bytes > maxBytes) throw new UnsafeEntry(`holds more than its limit of ${byteSize(maxBytes)}`);
  }

  async file(name: string, executable: boolean, chunks: Chunks): Promise<void> {
    const path = this.#pathOf(name);
    if (path === undefined) {
      for await (const chunk of chunks) void chunk;
      return;
    }
    const file = this.#create(path, (place) => openSync(place, "wx", executable ? 0o555 : 0o444));
    const hasher = new Hasher();
    try {
      for await (const chunk of chunks) {
        this.options.signal?.throwIfAborted();
        hasher.update(chunk);
        writeFileSync(file, chunk);
      }
    } finally {
      closeSync(file);
    }
    this.#list({ path, digest: hasher.digest(), executable });
  }

  link(name: string, target: string): void {
    const path = this.#pathOf(name);
    if (path === undefined) return;
    if (!staysInside(path, target)) {
      throw new UnsafeEntry(`has a link that leaves its folder: ${quoted(name)} to ${quoted(target)}`);
    }
    this.#create(path, () => {});
    this.#list({ path, target });
  }

  /** Where an earlier file was written, for a hard link to copy. */
  placeOf(name: string): { path: string; size: number } {
    const entry = this.#entries.get(this.#pathOf(name) ?? "");
    if (entry && "digest" in entry) {
      const path = join(this.folder, entry.path);
      return { path, size: statSync(path).size };
    }
    throw new UnsafeEntry(`has a hard link to ${quoted(name)}, which is no earlier file of its own`);
  }

  finish(): Tree {
    const entries = [...this.#entries.values()].sort((a, b) => byCodePoint(a.path, b.path));
    for (const entry of entries) {
      if ("target" in entry) this.#create(entry.path, (place) => symlinkSync(entry.target, place));
    }
    return { kind: "tree", version: 1, entries };
  }

  #pathOf(name: string): string | undefined {
    const parts = name.split("/").filter((part) => part !== "" && part !== ".");
    if (name.startsWith("/") || parts.includes("..") || name.includes("\0")) {
      throw new UnsafeEntry(`has an entry that leaves its folder: ${quoted(name)}`);
    }
    const path = parts.join("/");
    const prefix = this.options.root === undefined ? "" : `${this.options.root}/`;
    return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
  }

  #list(entry: Tree["entries"][number]): void {
    if (this.#entries.has(entry.path)) throw clash(entry.path);
    this.#entries.set(entry.path, entry);
  }

  #create<T>(path: string, make: (place: string) => T): T {
    const place = join(this.folder, path);
    try {
      if (!this.#folders.has(dirname(place))) mkdirSync(dirname(place), { recursive: true });
      this.#folders.add(dirname(place));
      return make(place);
    } catch (error) {
      throw ["EEXIST", "ENOTDIR", "EISDIR"].includes(errorCode(error) ?? "") ? clash(path) : error;
    }
  }
}

function clash(path: string): UnsafeEntry {
  return new UnsafeEntry(`has ${quoted(path)} twice, or an entry that lies behind a link or a file`);
}

/** `..` may only lead a target. After a name, which could itself be a link, it could end up anywhere. */
function staysInside(path: string, target: string): boolean {
  const parts = target.split("/").filter((part) => part !== "" && part !== ".");
  const climbs = parts.lastIndexOf("..") + 1;
  const plain = target !== "" && !target.startsWith("/") && !target.includes("\0");
  return plain && climbs < path.split("/").length && parts.slice(0, climbs).every((part) => part === "..");
}
