import { allDone } from "../../base/async.ts";
import { digestOf, type Digest } from "../../hash/digest.ts";
import { putNode, type ObjectSource } from "../../store/objects.ts";
import { getNode } from "../../store/schema.ts";
import { rowMetrics } from "../../substrate/means.ts";
import { methodOf } from "../../substrate/method.ts";
import type { Censor } from "../../substrate/types.ts";
import { evaluate, type Assessment, type Purpose } from "./evaluate.ts";
import { evaluationSchema, type Curve, type EvaluationNode, type RowNode, type StateNode } from "./nodes.ts";
import { loadPlans } from "./plans-node.ts";
import type { Trial } from "./trial.ts";

/** A `plans` node, with its solver's own account of how it got there, which is no part of their certificate. */
export interface Plans {
  digest: Digest;
  curve?: Curve;
  simulations?: number;
}

/** Plans for each trial. Each is evaluated as soon as it is ready, while others are still being solved. */
export type PlansBySeed = readonly Promise<Plans>[];

/** Plans evaluated on every seed: one evaluation on the deterministic track, a row on the stochastic one. */
export interface State {
  digest: Digest;
  node: StateNode;
  /** The first seed's that has one. */
  censor: Censor | null;
  assessments: Assessment[];
  evaluations: EvaluationNode[];
}

export async function evaluateState(
  trials: readonly Trial[],
  plans: PlansBySeed,
  purpose: Purpose,
  { submitted = false } = {},
): Promise<State> {
  const { objects } = trials[0].workspace;
  const { settings } = trials[0].instance;
  const assessments = await allDone(
    trials.map(async (trial, i) => evaluate(trial, (await plans[i]).digest, purpose)),
  );
  const digests = assessments.map(({ links }) => links.evaluation);
  const evaluations = await allDone(digests.map((digest) => getNode(objects, digest, evaluationSchema)));
  const censor = assessments.find((assessment) => assessment.censor)?.censor ?? null;
  if (settings.seed_list.length === 0)
    return { digest: digests[0], node: evaluations[0], censor, assessments, evaluations };

  // Draws differ from seed to seed even if the plans do not.
  const interval = !submitted || methodOf(settings).draws || (await allDiffer(objects, evaluations));
  const row: RowNode = {
    kind: "row",
    version: 1,
    censor: evaluations.find((evaluation) => evaluation.censor)?.censor ?? null,
    metrics: rowMetrics(
      settings,
      evaluations.map(({ metrics }) => metrics),
      { interval },
    ),
    links: { evaluations: digests },
  };
  return { digest: await putNode(objects, row), node: row, censor, assessments, evaluations };
}

/**
 * One lucky set of plans used for every seed would have an interval of no width. Only the routes count:
 * a claimed record, or a departure moved within G2's tolerance, does not make another set.
 */
async function allDiffer(objects: ObjectSource, evaluations: EvaluationNode[]): Promise<boolean> {
  const sets = new Set<Digest>();
  for (const { links } of evaluations)
    sets.add(digestOf(JSON.stringify((await loadPlans(objects, links.plans)).route)));
  return sets.size === evaluations.length;
}
