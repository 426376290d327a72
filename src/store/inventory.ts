// What lies in a store, by listing it. A file whose name is not one of ours is not listed, and so never removed.
import { lstatSync, type Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { isDigest, type Digest } from "../hash/digest.ts";
import { OBJECT_NAME } from "./aside.ts";
import { ifThere, namesIn, readSmall } from "./files.ts";
import type { Target } from "./graph.ts";
import type { Area, Store } from "./store.ts";

export interface StoredFile {
  /** The digest that names it. */
  key: Digest;
  path: string;
  size: number;
  /** When it was last written or used, in milliseconds. */
  time: number;
  isFile: boolean;
}

/** A cache entry, a log or a download's mark: a file that is no object, but refers to one. */
export interface Entry extends StoredFile {
  area: Exclude<Area, "objects">;
  /** The object that it stands for; `undefined` if its text is damaged. */
  target: Digest | undefined;
}

export function targetOf({ area, target }: Entry): Target[] {
  return target ? [{ digest: target, to: area === "actions" || area === "memos" ? "node" : "blob" }] : [];
}

/** A folder with nothing in it, or only what a first command makes before the `format` file, is an empty store. */
export function isEmpty(store: Store): boolean {
  return namesIn(store.folder).every((name) => name === "tmp" || name === "toolchains");
}

export async function filesIn(store: Store, area: Area, signal?: AbortSignal): Promise<StoredFile[]> {
  const files: StoredFile[] = [];
  for (const shard of namesIn(`${store.folder}/${area}`)) {
    const folder = `${store.folder}/${area}/${shard}`;
    if (!/^[0-9a-f]{2}$/.test(shard)) continue;
    await checkAbort(signal);
    for (const name of namesIn(folder)) {
      const [, rest, aside] = OBJECT_NAME.exec(name) ?? [];
      const path = `${folder}/${name}`;
      if (rest === undefined || (aside && area !== "objects")) continue;
      const info = infoOf(path);
      const key = `sha256:${shard}${rest}` as Digest;
      if (info) files.push({ key, path, size: info.size, time: info.mtimeMs, isFile: info.isFile() });
    }
  }
  return files;
}

/** Every entry but those that are `known` and have not been written or used since. */
export async function entriesIn(
  store: Store,
  signal?: AbortSignal,
  known: readonly Entry[] = [],
): Promise<Entry[]> {
  const times = new Map(known.map(({ path, time }) => [path, time]));
  const entries: Entry[] = [];
  for (const area of ["actions", "memos", "logs", "downloads"] as const) {
    for (const file of await filesIn(store, area, signal)) {
      if (times.get(file.path) === file.time) continue;
      const named = area === "logs" || area === "downloads";
      const text = !file.isFile ? "" : named ? file.key : readSmall(file.path);
      if (text !== undefined) entries.push({ ...file, area, target: isDigest(text) ? text : undefined });
    }
  }
  return entries;
}

/** The bytes of all the files under a path. */
export function sizeOf(path: string): number {
  const info = infoOf(path);
  if (!info?.isDirectory()) return info?.size ?? 0;
  return namesIn(path).reduce((size, name) => size + sizeOf(`${path}/${name}`), 0);
}

let lastYield = 0;

/** Throws if aborted. It yields to the event loop now and then, or a loop of synchronous calls would never hear Ctrl-C. */
export async function checkAbort(signal: AbortSignal | undefined): Promise<void> {
  if (performance.now() - lastYield > 50) lastYield = await setImmediate(performance.now());
  signal?.throwIfAborted();
}

function infoOf(path: string): Stats | undefined {
  return ifThere(() => lstatSync(path, { throwIfNoEntry: false }));
}
