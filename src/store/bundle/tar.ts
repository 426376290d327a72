// Just enough of tar to write a bundle whose bytes no library upgrade can move, and to read one in place.
// Stream readers cannot seek, and this must also run in a browser.
import { CheckError, InputError } from "../../base/errors.ts";
import { grouped, quoted } from "../../base/text.ts";
import { collect, utf8, type Content } from "../../hash/digest.ts";

/** Bytes that can be read from any offset: a file on disk, or one dropped on a page. */
export interface RandomAccess {
  size: number;
  read(offset: number, length: number): Promise<Uint8Array>;
}

export type LayoutFile = Pick<Content, "size" | "chunks">;

const BLOCK = 512;
const CHUNK_BYTES = 1 << 20;
const MAX_ENTRIES = 50_000;
const MAX_PAX_BYTES = 4096;

/** Offset and length of each field of a ustar header. */
const FIELD = {
  name: [0, 100],
  mode: [100, 8],
  uid: [108, 8],
  gid: [116, 8],
  size: [124, 12],
  mtime: [136, 12],
  checksum: [148, 8],
  type: [156, 1],
  magic: [257, 8],
  prefix: [345, 155],
} as const;

type Field = keyof typeof FIELD;

const BUNDLE_FILE = /^(oci-layout|index\.json|blobs\/sha256\/[0-9a-f]{64})$/;
const BUNDLE_FOLDER = /^(\.|blobs|blobs\/sha256)?\/?$/;

/** Regular files in the order given, with no owner and no time. */
export async function* tarChunks(files: Iterable<[string, LayoutFile]>): AsyncGenerator<Uint8Array, void> {
  for (const [path, file] of files) {
    yield headerOf(path, file.size);
    yield* file.chunks();
    yield new Uint8Array(padded(file.size) - file.size);
  }
  yield new Uint8Array(2 * BLOCK);
}

/** Whether `tar` is what `tarChunks` gives. The content of a file that is named by its digest is not read again. */
export async function isTarOf(tar: RandomAccess, files: Iterable<[string, LayoutFile]>): Promise<boolean> {
  let at = 0;
  async function comesNext(expected: Uint8Array): Promise<boolean> {
    if (at + expected.length > tar.size) return false;
    const found = await tar.read(at, expected.length);
    at += expected.length;
    return expected.every((byte, i) => byte === found[i]);
  }
  for (const [path, file] of files) {
    if (!(await comesNext(headerOf(path, file.size)))) return false;
    if (path.startsWith("blobs/")) at += file.size;
    else if (!(await comesNext(await collect(file.chunks())))) return false;
    if (!(await comesNext(new Uint8Array(padded(file.size) - file.size)))) return false;
  }
  return (await comesNext(new Uint8Array(2 * BLOCK))) && at === tar.size;
}

/** Finds a bundle's files from their headers alone. Nothing is unpacked, so no path is ever followed. */
export async function indexTar(tar: RandomAccess): Promise<Map<string, LayoutFile>> {
  const files = new Map<string, LayoutFile>();
  let extended = new Map<string, string>();
  for (let at = 0, entries = 0; at === 0 || at + BLOCK <= tar.size; entries++) {
    const header = await tar.read(at, Math.min(BLOCK, tar.size));
    if (at === 0 && !textOf(header, "magic").startsWith("ustar")) throw notTar(header);
    if (header.every((byte) => byte === 0)) break;
    if (entries > MAX_ENTRIES) throw new CheckError(`it has over ${grouped(MAX_ENTRIES)} entries`);
    const path = (extended.get("path") ?? pathOf(header)).replace(/^\.\//, "");
    const size = extended.has("size") ? Number(extended.get("size")) : sizeOf(header);
    if (parseInt(textOf(header, "checksum"), 8) !== checksumOf(header) || !(size >= 0) || size % 1 !== 0) {
      throw new CheckError(`the tar header at byte ${at}, for ${quoted(path)}, is damaged`);
    }
    const start = at + BLOCK;
    if (start + size > tar.size) {
      const left = grouped(tar.size - start);
      throw new CheckError(
        `${quoted(path)} is cut short: it claims ${grouped(size)} bytes, and ${left} remain`,
      );
    }
    const type = textOf(header, "type");
    extended = new Map();
    if (type === "x" && size <= MAX_PAX_BYTES) extended = paxRecords(await tar.read(start, size));
    else if (type !== "5" || size > 0 || !BUNDLE_FOLDER.test(path)) {
      if (!BUNDLE_FILE.test(path))
        throw new CheckError(`it holds ${quoted(path)}, which is no path of a bundle`);
      if (type !== "0" && type !== "") throw new CheckError(`${path} is not a regular file`);
      // `tar -x` would keep the last copy, and so might check other bytes than we do.
      if (files.has(path)) throw new CheckError(`it holds ${path} twice`);
      files.set(path, { size, chunks: () => readRange(tar, start, size) });
    }
    at = start + padded(size);
  }
  return files;
}

/** Reads one chunk ahead, so that the disk works while the caller hashes. */
async function* readRange(
  source: RandomAccess,
  start: number,
  size: number,
): AsyncGenerator<Uint8Array, void> {
  const read = (at: number): Promise<Uint8Array> => source.read(start + at, Math.min(CHUNK_BYTES, size - at));
  let next = read(0);
  for (let at = CHUNK_BYTES; at < size; at += CHUNK_BYTES) {
    const chunk = await next;
    next = read(at);
    // The caller may stop before this read is awaited.
    next.catch(() => {});
    yield chunk;
  }
  yield await next;
}

function headerOf(path: string, size: number): Uint8Array {
  const header = new Uint8Array(BLOCK);
  const put = (field: Field, text: string): void => header.set(utf8(text), FIELD[field][0]);
  const octal = (field: Field, value: number): void =>
    put(field, value.toString(8).padStart(FIELD[field][1] - 1, "0"));
  put("name", path);
  put("type", "0");
  put("magic", "ustar\u000000");
  octal("mode", 0o644);
  for (const field of ["uid", "gid", "mtime"] as const) octal(field, 0);
  if (size < 8 ** 11) octal("size", size);
  else {
    // From 8 GiB up, a size is binary, and flagged by its top bit.
    header[FIELD.size[0]] = 0x80;
    new DataView(header.buffer).setBigUint64(FIELD.size[0] + 4, BigInt(size));
  }
  octal("checksum", checksumOf(header));
  return header;
}

function bytesOf(header: Uint8Array, field: Field): Uint8Array {
  const [offset, length] = FIELD[field];
  return header.subarray(offset, offset + length);
}

function textOf(header: Uint8Array, field: Field): string {
  return String.fromCharCode(...bytesOf(header, field)).split("\0")[0];
}

function pathOf(header: Uint8Array): string {
  // GNU's headers, whose magic ends in spaces, keep other things where ustar's keep a prefix.
  const prefix = textOf(header, "magic") === "ustar" ? textOf(header, "prefix") : "";
  return (prefix && `${prefix}/`) + textOf(header, "name");
}

function sizeOf(header: Uint8Array): number {
  const bytes = bytesOf(header, "size");
  if (bytes[0] === 0x80) return bytes.subarray(1).reduce((size, byte) => size * 256 + byte, 0);
  return Number(`0o${textOf(header, "size").trim()}`);
}

/** The sum of the header's bytes, with the checksum's own counted as spaces. */
function checksumOf(header: Uint8Array): number {
  const sum = (bytes: Uint8Array): number => bytes.reduce((total, byte) => total + byte, 0);
  return sum(header) - sum(bytesOf(header, "checksum")) + 32 * FIELD.checksum[1];
}

/** Each record is `LENGTH key=value\n`, and overrides a field of the next header. */
function paxRecords(bytes: Uint8Array): Map<string, string> {
  const records = new Map<string, string>();
  for (let rest = String.fromCharCode(...bytes); rest !== "";) {
    const length = parseInt(rest, 10);
    const record = /^\d+ ([^=]+)=(.*)\n$/s.exec(rest.slice(0, length));
    if (!record || record[1].startsWith("GNU.sparse")) {
      throw new CheckError("it has a damaged or sparse extended tar header");
    }
    records.set(record[1], record[2]);
    rest = rest.slice(length);
  }
  return records;
}

function padded(size: number): number {
  return Math.ceil(size / BLOCK) * BLOCK;
}

function notTar(start: Uint8Array): InputError {
  return new InputError(
    start[0] === 0x1f && start[1] === 0x8b
      ? "it is compressed, and a bundle is read in place. Run gunzip on it first"
      : "it is not a tar file. A bundle is what `tabench export` writes",
  );
}
