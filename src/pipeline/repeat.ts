// The cache of whole builds: if no file that a build read has changed, neither has its result.
// It loads no parser and no schema, so its time does not grow with the scenario.
import { realpath } from "node:fs/promises";
import { allDone } from "../base/async.ts";
import { memoKey, recall, remember, type Certified } from "../certify/workspace.ts";
import type { ActionDigest } from "../exec/step.ts";
import { lockPath } from "../fetch/locations.ts";
import { Sources } from "../formats/sources.ts";
import type { Digest } from "../hash/digest.ts";
import type { Summary } from "../results/summary.ts";
import type { GraphNode } from "../store/objects.ts";
import type { Store } from "../store/store.ts";
import type { BuildSource } from "./request.ts";

export interface Finished {
  summary: Summary;
  /** `null` after a censor for time. */
  links: { certificate: Digest; notes: Digest } | null;
  /** Every action that it used. Known only if it wrote to a shared cache, since memos hide them. */
  actions?: ActionDigest[];
  holds: Certified["holds"];
}

interface RepeatNode extends Omit<GraphNode, "links">, Omit<Finished, "links"> {
  files: Record<string, Digest>;
  /** Where each of them led. If a link is moved, `..` in an unchanged file names other files. */
  places: (string | null)[];
  links: NonNullable<Finished["links"]>;
}

/** Names a build by all but the contents of its files. */
export async function repeatKey(
  store: Store,
  source: BuildSource,
  lock: string | undefined,
): Promise<Digest> {
  const locks = new Sources();
  await locks.exists(lockPath(lock));
  const added = await addedTrees(store, source.toolchains ?? []);
  const platform = `${process.platform}-${process.arch}`;
  return memoKey({ step: "build", source, lock: await locks.seen(), added, platform });
}

/** A name can be given to other files later, so the key holds what it stands for now. */
async function addedTrees(store: Store, names: string[]): Promise<(Digest | null)[]> {
  if (names.length === 0) return [];
  const toolchainFolder = new (await import("../fetch/toolchain-folder.ts")).ToolchainFolder(store);
  const known = await toolchainFolder.keys("names");
  return allDone(
    names.map(
      async (name) => (known.includes(name) && (await toolchainFolder.label("names", name))?.tree) || null,
    ),
  );
}

export async function recallBuild(store: Store, key: Digest): Promise<Finished | undefined> {
  const known = await recall<RepeatNode>(store, key);
  if (!known || !(await Sources.unchanged(known.files))) return undefined;
  return (await placesOf(known.files)).every((place, i) => place === known.places[i]) ? known : undefined;
}

function placesOf(files: RepeatNode["files"]): Promise<RepeatNode["places"]> {
  return Promise.all(
    Object.keys(files)
      .sort()
      .map((path) => realpath(path).catch(() => null)),
  );
}

export async function rememberBuild(
  store: Store,
  key: Digest,
  sources: Sources,
  { links, ...finished }: Finished,
): Promise<void> {
  if (!links) return;
  const files = await sources.seen();
  const places = await placesOf(files);
  const node: RepeatNode = { kind: "build", version: 1, files, places, links, ...finished };
  await remember(store, key, node);
}
