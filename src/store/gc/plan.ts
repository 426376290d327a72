// Plans what gc keeps, with a list of all objects in memory. This only reads; `sweep.ts` acts on the plan safely.
import { existsSync } from "node:fs";
import { CheckError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { shortDigest, type Digest } from "../../hash/digest.ts";
import { asNodes, type Graph, type Target } from "../graph.ts";
import { checkAbort, entriesIn, filesIn, targetOf, type Entry, type StoredFile } from "../inventory.ts";
import { DamagedObject } from "../objects.ts";
import { keptBy, listRoots, rootPath, type Root } from "../roots.ts";
import { leased } from "../scratch.ts";
import type { Store } from "../store.ts";

/** Cached steps are kept this long after their last use, so that a stopped build can resume weeks later. */
export const UNUSED_DAYS = 30;

interface Policy {
  /** Roots to give up, with the cached steps that lead to what only they kept. */
  remove: readonly Root[];
  /** Objects that are downloads even if the store has not marked them so. */
  pins: readonly Digest[];
  maxSize?: number;
  signal?: AbortSignal;
}

/** Bytes, by the first reason that holds for keeping them. */
export interface Kept {
  results: number;
  in_use: number;
  downloads: number;
  steps: number;
}

export interface Plan {
  roots: number;
  kept: Kept;
  keptEntries: Entry[];
  /** What is to go. */
  entries: Entry[];
  objects: StoredFile[];
  /** Objects that stay, but that a killed gc left set aside. */
  stranded: StoredFile[];
}

export async function plan(store: Store, graph: Graph, rooted: RootedObjects, policy: Policy): Promise<Plan> {
  const { remove, pins, maxSize = Infinity, signal } = policy;
  // An entry is written after its objects, so this order sees the objects of every entry that it sees.
  const entries = (await entriesIn(store, signal)).filter(({ isFile }) => isFile);
  const objects = (await filesIn(store, "objects", signal)).filter(({ isFile }) => isFile);
  const held = new Set(leased(store.folder));
  const roots = await rooted.read(new Set(remove.map(({ certificate }) => certificate)));
  const files = new Map(objects.map((file) => [file.key, file]));

  const kept: Kept = { results: 0, in_use: 0, downloads: 0, steps: 0 };
  const live = new Set<Digest>();
  const keptEntries = new Set<Entry>();
  /** Keeps the objects and the entry, if they fit under `limit`. */
  function keep(reason: keyof Kept, digests: Iterable<Digest>, limit: number, entry?: Entry): boolean {
    const added = [...digests].filter((digest) => !live.has(digest));
    const sizes = [...added.map((digest) => files.get(digest)), entry];
    const bytes = sizes.reduce((sum, file) => sum + (file?.size ?? 0), 0);
    if (totalOf(kept) + bytes > limit) return false;
    kept[reason] += bytes;
    for (const digest of added) live.add(digest);
    if (entry) keptEntries.add(entry);
    return true;
  }
  keep("results", rooted.digests, Infinity);
  keep("in_use", held, Infinity);

  // A download cannot be made again offline, so it has the first claim on what room is left.
  const marks = new Map(entries.filter(({ area }) => area === "downloads").map((mark) => [mark.key, mark]));
  const newestMarks = [...marks.values()].sort(newestFirst).map(({ key }) => key);
  for (const digest of new Set([...pins, ...newestMarks])) {
    if (files.has(digest))
      keep("downloads", [digest], live.has(digest) ? Infinity : maxSize, marks.get(digest));
  }

  const givenUp = new Set((await graph.reach(asNodes(remove.flatMap(keptBy)))).digests);
  const whole = graph.subgraphTest(
    (digest) => live.has(digest) || (files.has(digest) && !givenUp.has(digest)),
  );
  const oldest = Date.now() - UNUSED_DAYS * 24 * 3600 * 1000;
  const walked = new Set<Digest>();
  const ofResults: Entry[] = [];
  const recent: Entry[] = [];
  for (const entry of entries) {
    await checkAbort(signal);
    const [target] = targetOf(entry);
    if (entry.area === "downloads" || !target || !(await whole(target))) continue;
    if (held.has(target.digest))
      keep("in_use", (await graph.reach([target], walked)).digests, Infinity, entry);
    else if (await leadsOnlyTo(rooted.digests, graph, target)) ofResults.push(entry);
    else if (entry.time >= oldest) recent.push(entry);
  }
  for (const entry of [...ofResults.sort(newestFirst), ...recent.sort(newestFirst)]) {
    if (!keep("steps", (await graph.reach(targetOf(entry), walked)).digests, maxSize, entry)) break;
  }

  return {
    roots,
    kept,
    keptEntries: [...keptEntries],
    entries: entries.filter((entry) => !keptEntries.has(entry)),
    objects: objects.filter(({ key }) => !live.has(key)),
    stranded: objects.filter(({ key, path }) => live.has(key) && !path.endsWith(key.slice(-62))),
  };
}

export function totalOf({ results, in_use, downloads, steps }: Kept): number {
  return results + in_use + downloads + steps;
}

/** Such an entry costs next to nothing, and is what makes building a kept result again instant. */
async function leadsOnlyTo(rooted: ReadonlySet<Digest>, graph: Graph, target: Target): Promise<boolean> {
  if (rooted.has(target.digest)) return true;
  const links = target.to === "node" ? await graph.linksOf(target.digest) : [];
  return (
    !(links instanceof DamagedObject) && links.length > 0 && links.every(({ digest }) => rooted.has(digest))
  );
}

function newestFirst(a: StoredFile, b: StoredFile): number {
  return b.time - a.time;
}

/** All that the roots lead to. It only grows, and reading the roots again walks only what is new. */
export class RootedObjects {
  readonly digests = new Set<Digest>();
  readonly #walked = new Set<Digest>();

  constructor(
    private readonly store: Store,
    private readonly graph: Graph,
    private readonly signal?: AbortSignal,
  ) {}

  /** Gives how many roots there are. Throws if one cannot be followed: any object might lie beneath it. */
  async read(except: ReadonlySet<Digest> = new Set()): Promise<number> {
    const roots = (await listRoots(this.store)).filter(({ certificate }) => !except.has(certificate));
    for (const root of roots) {
      await checkAbort(this.signal);
      const starts = asNodes(keptBy(root));
      let { digests, broken } = await this.graph.reach(starts, this.#walked);
      if (broken.length > 0) {
        // Another gc may have just removed this root. Then a later root must not trust this walk.
        for (const digest of digests) this.#walked.delete(digest);
        if (!existsSync(rootPath(this.store, root.certificate))) continue;
        ({ digests, broken } = await this.graph.reach(starts, this.#walked));
      }
      const damage = root.name === "" ? "its file in roots/ cannot be read" : broken[0]?.message;
      if (damage !== undefined) {
        const short = shortDigest(root.certificate);
        throw new CheckError(
          `the result ${root.name && `${quoted(root.name)} `}${short} is damaged (${damage}), so gc cannot tell ` +
            "what it needs, and has deleted no object. Mend it with `tabench check --repair`, " +
            `or give it up with \`tabench gc --remove ${short}\`.`,
        );
      }
      for (const digest of digests) this.digests.add(digest);
    }
    return roots.length;
  }
}
