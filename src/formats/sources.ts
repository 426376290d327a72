import { readdir, readFile, stat } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { unescape } from "node:querystring";
import { errorCode, InputError, messageOf, tolerantly } from "../base/errors.ts";
import { getOrInsert } from "../base/maps.ts";
import { byteSize } from "../base/text.ts";
import { digestOf, type Digest } from "../hash/digest.ts";

/** The largest file of a user's that we read, before and after gunzip. */
export const MAX_FILE_BYTES = 500_000_000;

/** A scenario writes this before the name of a file in the lock, where it would write a path. */
export const PIN_PREFIX = "pin:";

/** The pin that a scenario's path names, if it names one. */
export function pinOf(path: string): string | undefined {
  return path.startsWith(PIN_PREFIX) ? path.slice(PIN_PREFIX.length) : undefined;
}

/** What to do about a path that leads nowhere. */
export function remedyForMissing(path: string): string {
  return `/${path}`.includes(`/${PIN_PREFIX}`)
    ? "A pinned file can be named only among a scenario file's own inputs. Give a path."
    : "Check the path.";
}

/** The encoding that a byte order mark declares, as a label for `TextDecoder`. Text with no mark is UTF-8. */
export function bomEncoding([first, second]: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

/** The first `length` bytes as text, to tell a file's format by. Bytes that are not valid text do no harm. */
export function headText(bytes: Uint8Array, length: number): string {
  return new TextDecoder(bomEncoding(bytes)).decode(bytes.subarray(0, length));
}

/**
 * The one way to read a user's files. Each path is looked at once and its digest noted. So a file that
 * changes during a build cannot be seen in two states, and a later build can tell that nothing changed
 * without parsing anything.
 */
export class Sources {
  readonly #entries = new Map<string, Promise<Entry>>();
  readonly #pinned = new Map<string, Entry>();

  /** Makes a pinned file readable as `pin:NAME`. It is never among those `seen`, because the lock fixes it. */
  addPinned(name: string, bytes: Uint8Array): void {
    this.#pinned.set(PIN_PREFIX + name, { type: "file", bytes });
  }

  /** The file's bytes, gunzipped if its name ends in `.gz`. */
  async bytes(path: string): Promise<Uint8Array> {
    const entry = await this.#look(path);
    if (entry.type === "missing") throw new InputError(`${path}: no such file. ${remedyForMissing(path)}`);
    if (entry.type === "folder") throw new InputError(`${path} is a folder. Name a file in it.`);
    if (!/\.gz$/i.test(path)) return entry.bytes;
    const { gunzipSync } = await import("node:zlib");
    try {
      return gunzipSync(entry.bytes, { maxOutputLength: MAX_FILE_BYTES });
    } catch (error) {
      if (errorCode(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge(path);
      if (entry.bytes[0] !== 0x1f)
        throw new InputError(`${path} is not gzipped. Take ".gz" off its name, or compress it.`);
      throw new InputError(`${path} is not a whole gzip file (${messageOf(error)}). Copy it again.`);
    }
  }

  /** The file as text in the encoding of its BOM, which is taken off. */
  async text(path: string): Promise<string> {
    const bytes = await this.bytes(path);
    const encoding = bomEncoding(bytes);
    const text = tolerantly(() => new TextDecoder(encoding, { fatal: true }).decode(bytes));
    // UTF-16 that has lost its mark passes for UTF-8, with a NUL beside each letter.
    if (text !== undefined && !text.slice(0, 2).includes("\0")) return text;
    const fault =
      encoding === "utf-8"
        ? "is not UTF-8 text: it is in another encoding, such as Windows-1252, or is not text at all"
        : "starts as UTF-16 text, and does not go on as such";
    throw new InputError(`${path} ${fault}. Save it as UTF-8 (in a spreadsheet, "CSV UTF-8").`);
  }

  /** The sorted names in a folder, or `undefined` if the path is not a folder. */
  async list(path: string): Promise<string[] | undefined> {
    const entry = await this.#look(path);
    return entry.type === "folder" ? entry.names : undefined;
  }

  async exists(path: string): Promise<boolean> {
    return (await this.#look(path)).type !== "missing";
  }

  /** The path of a file that an engine's configuration names. It may have been gzipped since, or named on Windows. */
  async find(name: string, configuration: string): Promise<string | undefined> {
    for (const spelling of [name, unescape(name).replaceAll("\\", "/")]) {
      const path = isAbsolute(spelling) ? spelling : join(dirname(configuration), spelling);
      for (const candidate of [path, `${path}.gz`, path.replace(/\.gz$/, "")]) {
        if (await this.exists(candidate)) return candidate;
      }
    }
    return undefined;
  }

  /** What was at each absolute path looked at so far. */
  async seen(): Promise<Record<string, Digest>> {
    const seen: Record<string, Digest> = {};
    for (const [path, entry] of this.#entries) seen[path] = stamp(await entry);
    return seen;
  }

  /** Whether every path still holds what an earlier `seen()` found there. */
  static async unchanged(seen: Record<string, Digest>): Promise<boolean> {
    for (const [path, digest] of Object.entries(seen)) {
      if ((await look(path).then(stamp, () => undefined)) !== digest) return false;
    }
    return true;
  }

  #look(path: string): Promise<Entry> {
    const pinned = this.#pinned.get(path);
    return pinned ? Promise.resolve(pinned) : getOrInsert(this.#entries, resolve(path), () => look(path));
  }
}

type Entry = { type: "file"; bytes: Uint8Array } | { type: "folder"; names: string[] } | { type: "missing" };

async function look(path: string): Promise<Entry> {
  try {
    const info = await stat(path);
    if (info.isDirectory()) return { type: "folder", names: (await readdir(path)).sort() };
    if (!info.isFile()) throw new InputError(`${path} is not a regular file. Save it to a file first.`);
    if (info.size > MAX_FILE_BYTES) throw tooLarge(path);
    return { type: "file", bytes: await readFile(path) };
  } catch (error) {
    const code = errorCode(error);
    if (code === "ENOENT" || code === "ENOTDIR") return { type: "missing" };
    if (code === undefined) throw error;
    throw new InputError(`${path} cannot be read (${code}). Check the path and its permissions.`);
  }
}

function stamp(entry: Entry): Digest {
  return digestOf(entry.type === "file" ? entry.bytes : JSON.stringify(entry));
}

function tooLarge(path: string): InputError {
  return new InputError(
    `${path} holds more than the limit of ${byteSize(MAX_FILE_BYTES)}. Use a smaller extract.`,
  );
}
