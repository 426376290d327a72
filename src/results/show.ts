import { InputError } from "../base/errors.ts";
import { certificateSchema, stateSchema } from "../certify/equilibrium/nodes.ts";
import { loadPlans } from "../certify/equilibrium/plans-node.ts";
import { readLog, type EngineLog } from "../exec/logs.ts";
import type { Digest } from "../hash/digest.ts";
import { checkObject, closure, getAnyNode, type GraphNode } from "../store/objects.ts";
import { withStore, type Store, type StoreOptions } from "../store/store.ts";
import type { Submission } from "../substrate/types.ts";
import { evaluationsOf } from "./equilibrium/summary.ts";
import { explainMarks } from "./marks.ts";
import { marksIn } from "./qualifiers.ts";
import { resolveRef } from "./refs.ts";
import { studyTable, type TableFormat } from "./study/table.ts";
import { labelled, marked, summarise, type Summary } from "./summary.ts";

export interface ShownObject {
  digest: Digest;
  size: number;
  /** Absent for a blob. */
  node?: GraphNode;
}

/** A certificate's summary, or any other object as it is. */
export function show(ref: string, options: StoreOptions = {}): Promise<Summary | ShownObject> {
  return withStore(options, async (working) => {
    const { store, digest, root, origin } = await resolveRef(working, ref);
    const object = await describe(store, digest);
    return object.node?.kind === "certificate"
      ? marked(labelled(await summarise(store, digest, root?.notes ?? null), root), origin)
      : object;
  });
}

/** A study's table, as the text of a file. */
export async function showTable(
  ref: string,
  format: TableFormat,
  options: StoreOptions = {},
): Promise<string> {
  const shown = await show(ref, options);
  if ("rows" in shown) return studyTable(shown, format);
  throw new InputError(`${ref} is not a study, so it has no table. \`tabench report\` ranks other results.`);
}

/** Everything that a REF leads to, itself first. */
export function showGraph(ref: string, options: StoreOptions = {}): Promise<ShownObject[]> {
  return withStore(options, async (working) => {
    const { store, ...top } = await withWarnings(working, ref);
    if (!top.node) return [top];
    const shown: ShownObject[] = [];
    for (const { digest, node } of (await closure(store, top.digest)).reverse()) {
      shown.push({ digest, size: (await store.open(digest)).size, node });
    }
    return shown;
  });
}

/** The plans that an equilibrium certificate, a row or an evaluation scored, for `seed` or else the instance's first. */
export function showPlans(ref: string, options: StoreOptions & { seed?: number } = {}): Promise<Submission> {
  return withStore(options, async (working) => {
    const { store, digest, node } = await withWarnings(working, ref);
    const state =
      certificateSchema.safeParse(node).data?.links.scored ?? (stateSchema.safeParse(node).success && digest);
    if (!state)
      throw new InputError(
        `${ref} has no plans: it is not an equilibrium certificate, a row or an evaluation.`,
      );
    const evaluations = await evaluationsOf(store, state);
    const evaluation = evaluations.find(({ seed }) => seed === (options.seed ?? seed));
    if (!evaluation)
      throw new InputError(
        `${ref} has no seed ${options.seed}. Its seeds: ${evaluations.map(({ seed }) => seed).join(", ")}.`,
      );
    return loadPlans(store, evaluation.links.plans);
  });
}

/** Finds a REF for output that has no room for its marks, and so warns of them. */
async function withWarnings(working: Store, ref: string): Promise<ShownObject & { store: Store }> {
  const { store, digest, origin } = await resolveRef(working, ref);
  const object = await describe(store, digest);
  const marks = object.node?.kind === "certificate" ? await marksIn(store, digest, origin) : [];
  for (const sentence of explainMarks(marks)) working.warn(sentence);
  return { store, ...object };
}

async function describe(store: Store, digest: Digest): Promise<ShownObject> {
  await checkObject(store, digest);
  // The bytes are sound, so whatever does not parse as a node is a blob.
  const node = await getAnyNode(store, digest).catch(() => undefined);
  return { digest, size: (await store.open(digest)).size, node };
}

export type ActionLog = EngineLog & { action: Digest };

/** The engine's log of an action, or of every action that a REF leads to. */
export function logs(ref: string, options: StoreOptions = {}): Promise<ActionLog[]> {
  return withStore(options, async (store) => {
    const found: ActionLog[] = [];
    for (const { digest, node } of (await showGraph(ref, options)).reverse()) {
      const log = node?.kind === "action" && (await readLog(store, digest));
      if (log) found.push({ action: digest, ...log });
    }
    if (found.length > 0) return found;
    throw new InputError(
      `this store has no log for ${ref}. Logs stay where the engine ran; \`tabench build --check\` runs it again here.`,
    );
  });
}
