import { closeSync, openSync, readSync } from "node:fs";
import { Readable } from "node:stream";
import { crc32, createInflateRaw, inflateRawSync } from "node:zlib";
import pLimit from "p-limit";
import yauzl, { type Entry } from "yauzl";
import { allDone } from "../base/async.ts";
import { quoted } from "../base/text.ts";
import { collect, collectText } from "../hash/digest.ts";
import { UnsafeEntry, type TreeWriter } from "./tree-writer.ts";

const CHUNK_BYTES = 1 << 18;
const MAX_LINK_BYTES = 4096;
const DEFLATE = 8;

/** yauzl reads the directory. The data is read here, in far larger pieces and with its CRC checked. */
export async function unzip(path: string, writer: TreeWriter): Promise<void> {
  const file = openSync(path, "r");
  try {
    const zip = await yauzl.fromFdPromise(file, { autoClose: false });
    const entries: Entry[] = [];
    for await (const entry of zip.eachEntry()) {
      writer.admit(entry.fileName, entry.uncompressedSize);
      if (!entry.canDecodeFileData())
        throw new UnsafeEntry(`has ${quoted(entry.fileName)} in an unknown coding`);
      if (!entry.fileName.endsWith("/")) entries.push(entry);
    }
    // Large files inflate on other threads while this one hashes and writes.
    await allDone(
      entries.map((entry) =>
        limit(async () => {
          const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
          await write(writer, entry, verified(entry, inflated(file, fileDataStart, entry)));
        }),
      ),
    );
  } finally {
    closeSync(file);
  }
}

const limit = pLimit(4);

async function write(writer: TreeWriter, entry: Entry, data: AsyncIterable<Uint8Array>): Promise<void> {
  const mode = entry.externalFileAttributes >>> 16;
  const isLink = (mode & 0o170000) === 0o120000;
  if (!isLink) return writer.file(entry.fileName, (mode & 0o100) !== 0, data);
  if (entry.uncompressedSize > MAX_LINK_BYTES) throw damaged(entry);
  writer.link(entry.fileName, await collectText(data));
}

async function* inflated(file: number, start: number, entry: Entry): AsyncGenerator<Uint8Array, void> {
  const raw = slices(file, start, start + entry.compressedSize);
  if (entry.compressionMethod !== DEFLATE) return void (yield* raw);
  if (Math.max(entry.compressedSize, entry.uncompressedSize) < CHUNK_BYTES) {
    const room = Math.max(64, entry.uncompressedSize + 1);
    return void (yield inflateRawSync(await collect(raw), { chunkSize: room, maxOutputLength: room }));
  }
  const inflate = createInflateRaw({ chunkSize: CHUNK_BYTES });
  const source = Readable.from(raw, { objectMode: false }).on("error", (error) => inflate.destroy(error));
  try {
    yield* source.pipe(inflate) as AsyncIterable<Buffer>;
  } finally {
    source.destroy();
  }
}

function* slices(file: number, start: number, end: number): Generator<Uint8Array, void> {
  for (let at = start; at < end; at += CHUNK_BYTES) {
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - at));
    yield buffer.subarray(0, readSync(file, buffer, 0, buffer.length, at));
  }
}

async function* verified(entry: Entry, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array, void> {
  let crc = 0;
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > entry.uncompressedSize) throw damaged(entry);
    crc = crc32(chunk, crc);
    yield chunk;
  }
  if (size !== entry.uncompressedSize || crc !== entry.crc32) throw damaged(entry);
}

function damaged(entry: Entry): UnsafeEntry {
  return new UnsafeEntry(`has ${quoted(entry.fileName)} with another size or CRC than it declares`);
}
