import { randomBytes } from "node:crypto";
import {
  closeSync,
  fdatasync,
  fsync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFile,
  writeFileSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { errorCode } from "../base/errors.ts";
import type { Chunks } from "../hash/digest.ts";

// Small reads and writes are synchronous: a trip through the thread pool costs more than the call itself.
const CHUNK_BYTES = 1 << 20;
/** The disk starts on a large file after this much, so that the last sync has little left to wait for. */
const FLUSH_BYTES = 64 << 20;

export function randomName(): string {
  return randomBytes(8).toString("hex");
}

/** Streams a file whose size is about `size`. */
export async function* fileChunks(path: string, size: number): AsyncGenerator<Uint8Array, void> {
  if (size <= CHUNK_BYTES) return void (yield readFileSync(path));
  const file = await open(path);
  yield* file.createReadStream({ highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>;
}

/**
 * `fileChunks` for a copy by `writeChunks`: a chunk lasts only until the second after it is asked for. Fresh
 * memory for each chunk would cost a quarter of the copy's time.
 */
export async function* passingChunks(path: string, size: number): AsyncGenerator<Uint8Array, void> {
  if (size <= 16 * CHUNK_BYTES) return yield* fileChunks(path, size);
  // One is being read, one hashed and one written.
  const ring = Array.from({ length: 3 }, () => Buffer.allocUnsafe(4 * CHUNK_BYTES));
  const file = await open(path);
  try {
    let reading = inBackground(file.read(ring[0], 0, ring[0].length));
    for (let turn = 1; ; turn++) {
      const { buffer, bytesRead } = await reading;
      if (bytesRead === 0) return;
      reading = inBackground(file.read(ring[turn % ring.length], 0, buffer.length));
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

/**
 * Writes a new file. With `durable`, it is read-only and on the disk when this returns.
 * A large chunk is written while the next is being made and hashed, and is done with before a third is asked for.
 */
export async function writeChunks(path: string, chunks: Chunks, { durable = false } = {}): Promise<void> {
  const file = openSync(path, "wx", durable ? 0o444 : 0o666);
  let writing: Promise<void> | undefined;
  let flushing: Promise<void> | undefined;
  let [unflushed, flushed] = [0, true];
  try {
    for await (const chunk of chunks) {
      await writing;
      if (chunk.length < CHUNK_BYTES / 4) writeFileSync(file, chunk);
      else writing = inBackground(promisify(writeFile)(file, chunk));
      if (durable && (unflushed += chunk.length) >= FLUSH_BYTES && flushed) {
        // One at a time, and never waited for here: on a busy disk each takes long. After a failure there is no other.
        [unflushed, flushed] = [0, false];
        flushing = inBackground(promisify(fdatasync)(file).then(() => void (flushed = true)));
      }
    }
    await writing;
    await flushing;
    if (durable) await promisify(fsync)(file);
  } catch (error) {
    await Promise.allSettled([writing, flushing]);
    rmSync(path, { force: true });
    throw error;
  } finally {
    closeSync(file);
  }
}

/** Its failure is thrown where it is awaited, however much later. */
function inBackground<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}

/** An atomic rename: a reader sees the old file or the new one, and two writers of one name both succeed. */
export function moveInto(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}

/** Puts a folder's names on the disk. Until then, a power cut can undo a rename into it. */
export async function syncFolder(path: string): Promise<void> {
  const folder = openSync(path, "r");
  try {
    await promisify(fsync)(folder);
  } catch (error) {
    // Some network file systems have no such call, because their renames are durable already.
    if (errorCode(error) !== "EINVAL" && errorCode(error) !== "ENOTSUP") throw error;
  } finally {
    closeSync(folder);
  }
}

/** Gives `undefined` where the path is not there: another process may have just moved or removed it. */
export function ifThere<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** False if another process got there first. */
export function unlinked(path: string): boolean {
  return ifThere(() => (unlinkSync(path), true)) ?? false;
}

export function namesIn(folder: string): string[] {
  return ifThere(() => readdirSync(folder)) ?? [];
}

/** Whether an error is the fault of one file, which a new copy would mend, and not of the machine. */
export function isUnreadable(error: unknown): boolean {
  return ["EACCES", "EIO", "EISDIR", "ELOOP", "ESTALE"].includes(errorCode(error) ?? "");
}

/** A small file's text. One that cannot be read counts as empty, which is damage to every reader. */
export function readSmall(path: string): string | undefined {
  try {
    return ifThere(() => readFileSync(path, "utf8"));
  } catch (error) {
    if (isUnreadable(error)) return "";
    throw error;
  }
}
