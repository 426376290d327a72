import type { Chunks } from "../hash/digest.ts";
import type { CanonicalForm } from "./form.ts";

/** MATSim's threads can swap the events of one second. Nothing else that it writes differs between runs. */
export const matsimForm: CanonicalForm = (name, chunks) =>
  /events[^/]*$/.test(name) ? sortTies(chunks) : chunks;

const SLICE_BYTES = 1 << 16;
const MAX_LINE_BYTES = 1 << 20;

/**
 * A file's lines, many at a time, ending with whatever follows the last newline. Each character stands for
 * one byte, so lines compare as their bytes do.
 */
export async function* lineBatches(chunks: Chunks): AsyncGenerator<string[], void> {
  let unfinished = "";
  for await (const chunk of chunks) {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
      const lines = bytes.toString("latin1", at, at + SLICE_BYTES).split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop()!;
      if (unfinished.length > MAX_LINE_BYTES) throw new Error(`a line is over ${MAX_LINE_BYTES} bytes long`);
      yield lines;
    }
  }
  yield [unfinished];
}

/** Sorts each run of events with equal times. Memory holds one such run. */
async function* sortTies(chunks: Chunks): AsyncGenerator<Uint8Array, void> {
  let ready: string[] = [];
  let ties: string[] = [];
  let tiedTime: string | undefined;
  let separator = "";

  function endRun(): void {
    for (const line of ties.sort()) ready.push(line);
    ties = [];
  }
  function takeReady(): Uint8Array {
    const bytes = Buffer.from(separator + ready.join("\n"), "latin1");
    ready = [];
    separator = "\n";
    return bytes;
  }

  for await (const lines of lineBatches(chunks)) {
    for (const line of lines) {
      const time = line.includes("<event ") ? /\btime="([^"]*)"/.exec(line)?.[1] : undefined;
      if (time === undefined || time !== tiedTime) endRun();
      tiedTime = time;
      ties.push(line);
    }
    if (ready.length > 2000) yield takeReady();
  }
  endRun();
  yield takeReady();
}
