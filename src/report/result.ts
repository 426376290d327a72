import { checkBytes, isPath, withBundled } from "../audit/evidence.ts";
import { CheckError, InputError } from "../base/errors.ts";
import { byCodePoint } from "../base/text.ts";
import { shortDigest, type Digest } from "../hash/digest.ts";
import type { RunOptions } from "../pipeline/options.ts";
import { isScenarioFile, resolveRef, withSoundNotes } from "../results/refs.ts";
import { labelled, marked, summarise, type Summary } from "../results/summary.ts";
import { closure, getAnyNode, type ObjectSource, type Reached } from "../store/objects.ts";
import { listRoots, type Origin, type Root } from "../store/roots.ts";
import type { Store } from "../store/store.ts";

/** A certificate, with all that a page says about it. */
export interface Result<S extends Summary = Summary> {
  digest: Digest;
  summary: S;
  source: ObjectSource;
  notes: Digest | null;
  /** False if it was not built here, and the pinned files to score it again are not at hand. */
  checked: boolean;
  graph: Reached[];
}

/** A result of the store that is damaged, or is not what its evidence gives. */
export interface LeftOut {
  scenario: string;
  certificate: Digest;
  reason: string;
}

export interface Results {
  results: Result[];
  leftOut: LeftOut[];
}

/** The results that REFs and bundles name, each once; with none, every sound one in the store. They last as long as `use`. */
export async function withResults<T>(
  working: Store,
  refs: readonly string[],
  options: RunOptions,
  use: (results: Results) => Promise<T>,
): Promise<T> {
  if (refs.length === 0) return use(await everyResult(working, options));
  const found = new Map<Digest, Result>();
  async function add(source: ObjectSource, digest: Digest, root: Kept): Promise<void> {
    if (found.has(digest)) return;
    const result = await load(source, digest, root, options);
    if (result instanceof CheckError) throw unreportable(digest, result.message);
    found.set(digest, result);
  }
  async function from(index: number): Promise<T> {
    const ref = refs.at(index);
    if (ref === undefined) return use({ results: [...found.values()], leftOut: [] });
    if (isPath(ref) && !isScenarioFile(ref)) {
      return withBundled(ref, async (evidence) => {
        await checkBytes(evidence);
        await add(evidence.source, evidence.certificate, { origin: "imported", notes: null });
        return from(index + 1);
      });
    }
    const { store, digest, root, origin } = await resolveRef(working, ref);
    if (!root && (await getAnyNode(store, digest).catch(() => undefined))?.kind !== "certificate")
      throw new InputError(`${ref} is not a certificate. \`tabench list\` shows those that can be reported.`);
    await add(store, digest, root ?? { origin: origin.origin, notes: null });
    return from(index + 1);
  }
  return from(0);
}

async function everyResult(store: Store, options: RunOptions): Promise<Results> {
  // An order by build time would give other bytes for the same certificates.
  const roots = (await listRoots(store)).sort(
    (a, b) => byCodePoint(a.name, b.name) || byCodePoint(a.certificate, b.certificate),
  );
  if (roots.length === 0) {
    throw new InputError(
      `${store.folder} has no results to report. Make one with \`tabench build sumo-duaiterate-ref\`, or name a published one.`,
    );
  }
  const { results, leftOut }: Results = { results: [], leftOut: [] };
  for (const root of roots) {
    const { name: scenario, certificate } = root;
    const result = await load(store, certificate, await withSoundNotes(store, root), options);
    if (result instanceof CheckError) leftOut.push({ scenario, certificate, reason: result.message });
    else results.push(result);
  }
  if (results.length === 0) throw unreportable(leftOut[0].certificate, leftOut[0].reason);
  return { results, leftOut };
}

function unreportable(certificate: Digest, reason: string): CheckError {
  return new CheckError(
    `${shortDigest(certificate)} cannot be reported: ${reason}\nBuild or import it again.`,
  );
}

type Kept = Origin & Pick<Root, "notes" | "label" | "file">;

async function load(
  objects: ObjectSource,
  digest: Digest,
  root: Kept,
  options: RunOptions,
): Promise<Result | CheckError> {
  try {
    // Only scoring here leaves notes. Working them out from the evidence also keeps a forged score off the page.
    const made = root.notes
      ? { objects, notes: root.notes, rescored: true }
      : await (await import("../audit/remake.ts")).remakeNotes(objects, digest, options);
    const { objects: source, notes } = made;
    const checked = made.rescored || root.origin === "built";
    const summary = labelled(await summarise(source, digest, notes), root);
    const graph = await closure(source, digest);
    return { digest, summary: marked(summary, { ...root, audited: checked }), source, notes, checked, graph };
  } catch (error) {
    if (error instanceof CheckError) return error;
    throw error;
  }
}
