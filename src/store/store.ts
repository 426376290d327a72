import { existsSync, utimesSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { errorCode, InputError } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import {
  digestOf,
  Hasher,
  hexOf,
  isDigest,
  utf8,
  type Chunks,
  type Content,
  type Digest,
} from "../hash/digest.ts";
import { findObject, MAX_LOOKS } from "./aside.ts";
import { fileChunks, ifThere, isUnreadable, moveInto, randomName, readSmall, writeChunks } from "./files.ts";
import {
  checkClosure,
  checkedContent,
  checkObject,
  DamagedObject,
  damageIn,
  type Objects,
} from "./objects.ts";
import { Lease } from "./scratch.ts";

export const STORE_FORMAT = 1;

export interface StoreOptions {
  /** The working store's folder. Default: `TABENCH_STORE`, else `tabench` in the user's cache folder. */
  store?: string;
  onProgress?: Progress;
}

/** `actions` leads from an action to its run; `memos` from a pure step's key to its result. */
type Index = "actions" | "memos";

/** Files named by a digest. `logs` has one for an action; `downloads` marks an object as fetched for a pin. */
export type Area = "objects" | "logs" | "downloads" | Index;

export function storeFolder(options: StoreOptions): string {
  const system = process.platform === "darwin" ? "Library/Caches" : ".cache";
  const caches = process.env.XDG_CACHE_HOME || join(homedir(), system);
  return resolve(options.store || process.env.TABENCH_STORE || join(caches, "tabench"));
}

/** Opens the store for one call, and removes the call's temporary files after it. */
export async function withStore<T>(options: StoreOptions, use: (store: Store) => Promise<T>): Promise<T> {
  const store = new Store(storeFolder(options), options.onProgress);
  try {
    return await use(store);
  } finally {
    store.close();
  }
}

/**
 * A folder of objects named by digest. Every file arrives by an atomic rename, so any number of processes
 * may share it with no lock. Nothing is written, the folder included, until something is stored or held.
 */
export class Store implements Objects {
  #lease: Lease | undefined;
  /** Objects whose reader stopped before the end, and so before the check. */
  readonly halfRead = new Set<Digest>();

  constructor(
    readonly folder: string,
    readonly progress: Progress = () => {},
  ) {
    const format = this.format();
    if (format !== undefined && format > STORE_FORMAT) {
      throw new InputError(
        `${folder} is a store of format ${format}, newer than this tabench reads (${STORE_FORMAT}). ` +
          "Upgrade tabench, or choose another folder with --store.",
      );
    }
  }

  /** `undefined` if the folder is no store yet, or its `format` file is damaged. */
  format(): number | undefined {
    const text = readSmall(join(this.folder, "format")) ?? "";
    return /^[1-9]\d*\s*$/.test(text) ? Number(text) : undefined;
  }

  // eslint-disable-next-line @typescript-eslint/require-await -- a missing object must reject, not throw
  async open(digest: Digest): Promise<Content> {
    return this.#content(digest, this.#find(digest).size);
  }

  /** Stores bytes, replacing a damaged copy. If `data` throws, or `accept` on their digest, nothing is stored. */
  async put(data: Uint8Array | Chunks, accept?: (digest: Digest) => void): Promise<Content> {
    const lease = this.#leased();
    if (data instanceof Uint8Array) {
      const digest = digestOf(data);
      accept?.(digest);
      const path = this.pathOf("objects", digest);
      lease.note(digest);
      if (!existsSync(path) || !(await this.has(digest))) await this.write(path, [data]);
      return this.#content(digest, data.length);
    }
    const hasher = new Hasher();
    let [size, digest] = [0, digestOf("")];
    async function* hashed(chunks: Chunks): AsyncGenerator<Uint8Array, void> {
      for await (const chunk of chunks) {
        hasher.update(chunk);
        size += chunk.length;
        yield chunk;
      }
      digest = hasher.digest();
      accept?.(digest);
    }
    const staged = this.scratchPath();
    await writeChunks(staged, hashed(data), { durable: true });
    lease.note(digest);
    this.#place(staged, this.pathOf("objects", digest));
    return this.#content(digest, size);
  }

  /** Whether the object is here and sound. */
  async has(digest: Digest): Promise<boolean> {
    return (await damageIn(checkObject(this, digest))) === undefined;
  }

  /** The node filed under `key`, if it and all that it links to are sound. Damage is a miss, with a warning. */
  async lookUp(index: Index, key: Digest): Promise<Digest | undefined> {
    const path = this.pathOf(index, key);
    const digest = readSmall(path);
    if (!isDigest(digest)) return undefined;
    const damage = await damageIn(checkClosure(this, digest));
    if (!damage) {
      await this.touch(path, utf8(digest), { durable: false });
      return digest;
    }
    // gc removes an entry before its objects, and that is no damage.
    if (existsSync(path)) this.warnOf(damage);
    return undefined;
  }

  warn(message: string): void {
    this.progress({ type: "warning", message });
  }

  warnOf(damage: DamagedObject): void {
    this.warn(`${damage.message} in the store, so it is being made again`);
  }

  /** Files an object under `key`. Not synced: a crash can only empty the entry, which is then a miss. */
  async record(index: Index | "downloads", key: Digest, object: Digest): Promise<void> {
    await this.write(this.pathOf(index, key), [utf8(object)], { durable: false });
  }

  /** Replaces a file in the store atomically. */
  async write(path: string, chunks: Chunks, { durable = true } = {}): Promise<void> {
    const staged = this.scratchPath();
    await writeChunks(staged, chunks, { durable });
    this.#place(staged, path);
  }

  /** Notes that a file which holds `bytes` was just used. Its time only orders things, so this never fails. */
  async touch(path: string, bytes: Uint8Array, options?: { durable: boolean }): Promise<void> {
    try {
      utimesSync(path, new Date(), new Date());
    } catch (error) {
      // Only its owner may set a file's time, but anyone who shares the store may replace it.
      if (errorCode(error) === "EPERM") await this.write(path, [bytes], options).catch(() => {});
    }
  }

  pathOf(area: Area, digest: Digest): string {
    const hex = hexOf(digest);
    return join(this.folder, area, hex.slice(0, 2), hex.slice(2));
  }

  /** From now until `close`, gc leaves every object that this opens or stores. Any write does the same. */
  hold(): void {
    this.#leased();
  }

  get holding(): boolean {
    return this.#lease !== undefined;
  }

  /** An unused path on the store's file system. Whatever is left there goes at `close`. */
  scratchPath(): string {
    return join(this.#leased().folder, randomName());
  }

  close(): void {
    this.#lease?.end();
    this.#lease = undefined;
  }

  #leased(): Lease {
    if (this.#lease) return this.#lease;
    this.#lease = new Lease(this.folder);
    const format = join(this.folder, "format");
    // A power cut can empty the file. One with other text may be a user's, so only `check --repair` replaces it.
    if (!readSmall(format)) {
      const staged = this.scratchPath();
      writeFileSync(staged, `${STORE_FORMAT}\n`);
      moveInto(staged, format);
    }
    return this.#lease;
  }

  #place(staged: string, path: string): void {
    try {
      moveInto(staged, path);
    } catch (error) {
      if (errorCode(error) !== "EISDIR") throw error;
      this.moveToLostAndFound(path);
      moveInto(staged, path);
    }
  }

  /** For a folder in a file's place. We never made it, so we do not delete it. */
  moveToLostAndFound(path: string): void {
    ifThere(() => moveInto(`${path}/`, join(this.folder, "lost+found", `${basename(path)}-${randomName()}`)));
  }

  #find(digest: Digest): { path: string; size: number } {
    this.#lease?.note(digest);
    const found = findObject(this.pathOf("objects", digest), this.holding);
    if (!found) throw new DamagedObject(digest, "is missing");
    if (!found.info.isFile()) throw new DamagedObject(digest, "is not a file");
    return { path: found.path, size: found.info.size };
  }

  #content(digest: Digest, size: number): Content {
    return checkedContent(digest, size, () => this.#read(digest));
  }

  async *#read(digest: Digest): AsyncGenerator<Uint8Array, void> {
    this.halfRead.add(digest);
    for (let looks = 1; ; looks++) {
      const { path, size } = this.#find(digest);
      try {
        yield* fileChunks(path, size);
        return void this.halfRead.delete(digest);
      } catch (error) {
        // A reader's own failure can be thrown in here too.
        const { syscall, path: failed = path } = error as NodeJS.ErrnoException;
        if (failed !== path || (syscall !== "open" && syscall !== "read")) throw error;
        if (isUnreadable(error)) throw new DamagedObject(digest, `cannot be read (${errorCode(error)})`);
        if (errorCode(error) !== "ENOENT" || looks === MAX_LOOKS) throw error;
      }
    }
  }
}
