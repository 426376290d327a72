import type { Chunks } from "../hash/digest.ts";
import type { CanonicalForm } from "./form.ts";

const LOGS = /^(driver\.out|dua\.log|stdout\.log|.*\.sumo\.log)$/s;
const OPEN = "<!--";
const CLOSE = "-->";

/** Whether a file that SUMO wrote counts towards the canonical hash. Logs do not: they hold wall-clock times. */
export function onSumoSurface(name: string): boolean {
  return !LOGS.test(baseName(name));
}

/** Drops SUMO's dated header, and the wall-clock `duration` of a summary. A trip's `duration` is a result. */
export const sumoForm: CanonicalForm = (name, chunks) => {
  const undated = withoutDatedComments(chunks);
  return baseName(name).includes("summary") ? withoutDurations(undated) : undated;
};

function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function joined(held: Buffer, chunk: Uint8Array): Buffer {
  return held.length > 0
    ? Buffer.concat([held, chunk])
    : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
}

async function* withoutDatedComments(chunks: Chunks): AsyncGenerator<Uint8Array, void> {
  // These bytes wait for the next chunk: a comment that is still open, or what may be the start of `<!--`.
  let held: Buffer = Buffer.alloc(0);
  let afterDropped = false;
  for await (const chunk of chunks) {
    const bytes = joined(held, chunk);
    let at = 0;
    for (;;) {
      while (afterDropped && at < bytes.length && isSpace(bytes[at])) at++;
      if (at < bytes.length) afterDropped = false;
      const open = findOpening(bytes, at);
      if (open > at) yield bytes.subarray(at, open);
      at = open;
      const close = bytes.indexOf(CLOSE, open + OPEN.length);
      if (close < 0) break;
      at = close + CLOSE.length;
      const comment = bytes.subarray(open, at);
      afterDropped = comment.includes("generated on");
      if (!afterDropped) yield comment;
    }
    held = Buffer.from(bytes.subarray(at));
  }
  if (held.length > 0) yield held;
}

/** The index at which a comment opens, or may open once more bytes come. With neither, it is the length. */
function findOpening(bytes: Buffer, from: number): number {
  // "!" is rare in SUMO's files and "<" is not, so this is the faster search.
  for (let at = bytes.indexOf("!--", from + 1); at >= 0; at = bytes.indexOf("!--", at + 1)) {
    if (bytes[at - 1] === 0x3c) return at - 1;
  }
  for (let at = Math.max(from, bytes.length - OPEN.length + 1); at < bytes.length; at++) {
    if (OPEN.startsWith(bytes.toString("latin1", at))) return at;
  }
  return bytes.length;
}

function isSpace(byte: number): boolean {
  return byte === 0x20 || (byte >= 0x09 && byte <= 0x0d);
}

async function* withoutDurations(chunks: Chunks): AsyncGenerator<Uint8Array, void> {
  const strip = (bytes: Buffer): Buffer =>
    Buffer.from(bytes.toString("latin1").replace(/[ \t-\r]+duration="[^"]*"/g, ""), "latin1");
  let held: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = joined(held, chunk);
    const wholeTags = bytes.lastIndexOf(">") + 1;
    yield strip(bytes.subarray(0, wholeTags));
    held = Buffer.from(bytes.subarray(wholeTags));
  }
  yield strip(held);
}
