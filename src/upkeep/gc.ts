import { join } from "node:path";
import { sum } from "../base/arithmetic.ts";
import { InputError, tolerantly } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { quoted } from "../base/text.ts";
import type { DependencyOptions } from "../fetch/dependencies.ts";
import { readLock } from "../fetch/lock.ts";
import { pinnedObjects } from "../fetch/pinned.ts";
import { ToolchainFolder } from "../fetch/toolchain-folder.ts";
import { hexOf, type Digest } from "../hash/digest.ts";
import { unlinked } from "../store/files.ts";
import { plan, RootedObjects, totalOf, type Kept } from "../store/gc/plan.ts";
import { sweep } from "../store/gc/sweep.ts";
import { Graph } from "../store/graph.ts";
import { isEmpty, sizeOf } from "../store/inventory.ts";
import { listRoots, rootPath, type Root } from "../store/roots.ts";
import { listScratch, sweepScratch } from "../store/scratch.ts";
import { withStore, type Store, type StoreOptions } from "../store/store.ts";

export interface GcOptions extends StoreOptions, Pick<DependencyOptions, "lock" | "signal"> {
  /** Say what would go, and change nothing. */
  dryRun?: boolean;
  /**
   * Evict what no result needs until the store fits: bytes, or text such as "20GB" or "512MiB". Files count by their
   * length, and not by their disk blocks.
   */
  maxSize?: number | string;
  /** Results to give up: each a digest, a unique prefix, or a scenario's name for all of its results. */
  remove?: readonly string[];
}

export interface GcReport {
  store: string;
  dry_run: boolean;
  removed: { scenario: string; certificate: Digest }[];
  freed: { bytes: number; objects: number; entries: number; leftovers: number };
  /** How many results stay. */
  results: number;
  /** Bytes. */
  kept: Kept & { total: number };
  /** Unpacked toolchains, which gc never removes and `maxSize` does not count. */
  toolchain_bytes: number;
  max_size: number | null;
  /** False if results and running builds alone take more than `max_size`. */
  fits: boolean;
}

/** Frees space. It is safe beside running builds, and keeps every result that it is not told to remove. */
export function gc(options: GcOptions = {}): Promise<GcReport> {
  return withStore(options, async (store) => {
    const { dryRun = false, signal } = options;
    const maxSize = options.maxSize === undefined ? undefined : bytesOf(options.maxSize);
    requireStore(store);
    const remove = chosenRoots(store, await listRoots(store), options.remove ?? []);
    const toolchainFolder = new ToolchainFolder(store);
    const pins = [...(await pinnedObjects((await readLock(options.lock)).pins, toolchainFolder)).keys()];

    const scratch = [join(store.folder, "tmp"), join(toolchainFolder.path, "tmp")];
    const leftovers = scratch
      .flatMap((folder) => tolerantly(() => listScratch(folder).abandoned) ?? [])
      .map((path) => tolerantly(() => sizeOf(path)) ?? 0);
    if (!dryRun) {
      scratch.forEach(sweepScratch);
      for (const { certificate } of remove) unlinked(rootPath(store, certificate));
    }
    const graph = new Graph(store);
    const rooted = new RootedObjects(store, graph, signal);
    const planned = await plan(store, graph, rooted, { remove, pins, maxSize, signal });
    const { entries, objects } = dryRun ? planned : await sweep(store, graph, rooted, planned, signal);

    const total = totalOf(planned.kept);
    return {
      store: store.folder,
      dry_run: dryRun,
      removed: remove.map(({ name, certificate }) => ({ scenario: name, certificate })),
      freed: {
        bytes: sum([...entries, ...objects].map(({ size }) => size)) + sum(leftovers),
        objects: objects.length,
        entries: entries.length,
        leftovers: leftovers.length,
      },
      results: planned.roots,
      kept: { ...planned.kept, total },
      toolchain_bytes: tolerantly(() => sizeOf(join(toolchainFolder.path, "trees"))) ?? 0,
      max_size: maxSize ?? null,
      fits: total <= (maxSize ?? Infinity),
    };
  });
}

function requireStore(store: Store): void {
  if (isEmpty(store) || store.format() !== undefined) return;
  throw new InputError(
    `${store.folder} is not a tabench store: it has no sound \`format\` file. Nothing was deleted. ` +
      "Check --store and TABENCH_STORE; if it is one, run `tabench check --repair`.",
  );
}

function chosenRoots(store: Store, roots: readonly Root[], refs: readonly string[]): Root[] {
  const chosen = refs.flatMap((ref) => {
    const prefix = /^(?:sha256:)?([0-9a-f]{4,64})$/i.exec(ref)?.[1].toLowerCase();
    const named = roots.filter(({ name }) => name === ref && name !== "");
    const matching = roots.filter(({ certificate }) => prefix && hexOf(certificate).startsWith(prefix));
    if (matching.length > 0 && new Set([...named, ...matching]).size > 1) {
      throw new InputError(`${ref} could mean several results, so none was removed. Give more digits.`);
    }
    if (named.length + matching.length > 0) return [...named, ...matching];
    const hint = didYouMean(ref, roots);
    throw new InputError(
      `no result in ${store.folder} has the name or digest ${quoted(ref)}, so none was removed.${hint} ` +
        "`tabench list` shows them.",
    );
  });
  return [...new Set(chosen)];
}

function bytesOf(size: number | string): number {
  const [, number, prefix, binary] =
    /^(\d+(?:\.\d+)?) ?(?:([kmgt])(i)?)?b?$/i.exec(String(size).trim()) ?? [];
  if (number === undefined) {
    throw new InputError(`--max-size ${quoted(String(size))} is no size. Write it as 500MB, 20GB or 1.5TiB.`);
  }
  const power = prefix ? "kmgt".indexOf(prefix.toLowerCase()) + 1 : 0;
  return Math.round(Number(number) * (binary ? 1024 : 1000) ** power);
}
