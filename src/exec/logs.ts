import { closeSync, openSync, readSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { ifMissing, tolerantly } from "../base/errors.ts";
import { utf8, type Digest } from "../hash/digest.ts";
import type { Store } from "../store/store.ts";

/** What the latest execution of an action printed. It lies beside the graph, never in it. */
export interface EngineLog {
  label: string;
  seconds: number;
  stdout: string;
  stderr: string;
}

const KEPT_BYTES = 1 << 18;

/** The end of a stream's file, where the cause of a failure is. */
export function tailOf(path: string): string {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size === 0) return "";
  const tail = Buffer.alloc(Math.min(size, KEPT_BYTES));
  const file = openSync(path, "r");
  try {
    readSync(file, tail, 0, tail.length, size - tail.length);
  } finally {
    closeSync(file);
  }
  return (size > tail.length ? "[the start is cut]\n" : "") + tail.toString();
}

export function saveLog(store: Store, action: Digest, log: EngineLog): Promise<void> {
  return store.write(store.pathOf("logs", action), [utf8(JSON.stringify(log))], { durable: false });
}

export async function readLog(store: Store, action: Digest): Promise<EngineLog | undefined> {
  const text = await readFile(store.pathOf("logs", action), "utf8").catch(ifMissing);
  // Logs are not synced, so a power cut can leave one incomplete.
  return text === undefined ? undefined : tolerantly(() => JSON.parse(text) as EngineLog);
}
