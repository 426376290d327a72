import { allDone } from "../../base/async.ts";
import { instanceSchema } from "../../certify/equilibrium/instance-node.ts";
import {
  bareCensor,
  certificateSchema,
  controlSchema,
  evaluationSchema,
  notesSchema,
  outcomeOf,
  stateSchema,
  type CertificateNode,
  type ControlNode,
  type Curve,
  type EvaluationNode,
  type PlansOrigin,
} from "../../certify/equilibrium/nodes.ts";
import { ENGINES } from "../../engines/registry.ts";
import type { Digest } from "../../hash/digest.ts";
import { parseJson } from "../../hash/json.ts";
import { solverName } from "../../solvers/registry.ts";
import { readObject, type ObjectSource } from "../../store/objects.ts";
import { getNode } from "../../store/schema.ts";
import { judgeControl } from "../../substrate/control.ts";
import { isOutdated } from "../../substrate/method.ts";
import type { Metrics } from "../../substrate/metrics.ts";
import type { Analysis, Censor, Settings } from "../../substrate/types.ts";
import type { Qualifiers } from "../qualifiers.ts";
import { explainCaveats, gapOf, makerName, OUTDATED, type SummaryBase } from "../summary-base.ts";
import { gatesOf, type GateResult } from "./gates.ts";

export interface SeedSummary {
  seed: number;
  metrics: Metrics;
  censor: Censor | null;
  canonical_hash: string | null;
  /** Empty if the method has none, or the plans failed G2. */
  draws: NonNullable<EvaluationNode["draws"]>;
}

export interface EquilibriumSummary extends SummaryBase, Qualifiers {
  method: "equilibrium";
  /** The version of the method. */
  version: CertificateNode["version"];
  settings: Settings;
  n_edges: number;
  n_agents: number;
  plans: PlansOrigin;
  /** `rg_d1`, or on the stochastic track its mean. */
  gap: number | null;
  /** Whether it may stand on its instance's leaderboard. */
  ranked: boolean;
  censor: Censor | null;
  gates: GateResult[];
  control: Omit<ControlNode, "kind" | "version" | "links"> & { label: string };
  seeds: SeedSummary[];
  /** For `settings.seed`, as is `analysis`. Both are known only in the store that built the certificate. */
  by_iteration: Curve;
  /** Of the first draw, if there are draws. `by_od` is cut to the pairs with most to gain; `n_od_pairs` counts them all. */
  analysis: (Analysis & { n_od_pairs: number }) | null;
}

const LISTED_PAIRS = 100;

export async function summariseEquilibrium(
  source: ObjectSource,
  digest: Digest,
  notesDigest: Digest | null,
): Promise<EquilibriumSummary> {
  const certificate = await getNode(source, digest, certificateSchema);
  const { version, trips, name, status, instance_hash, metrics, plans, caveats, links } = certificate;
  const { settings, n_edges, n_agents } = await getNode(source, links.instance, instanceSchema);
  const solver = solverName(settings, plans);
  const outdated = isOutdated(settings);
  const notes = notesDigest && (await getNode(source, notesDigest, notesSchema));

  const evaluations = await evaluationsOf(source, links.scored);
  const seeds = evaluations.map(({ seed, metrics, censor, canonical_hash, draws = [] }, i) => {
    const explained = censor && { ...bareCensor(censor), ...notes?.seeds[i].censor };
    return { seed, metrics, censor: explained, canonical_hash, draws };
  });
  const censor = seeds.find((seed) => seed.censor)?.censor ?? null;

  const control = await getNode(source, links.control, controlSchema);
  const [bad, good] = await allDone(
    [control.links.control, control.links.converged].map((state) => getNode(source, state, stateSchema)),
  );
  const { control_rg_d1, converged_rg_d1, separation, separates } = control;
  const engine = ENGINES.find(({ name }) => name === settings.engine);
  const { label } = judgeControl(settings, outcomeOf(bad), outcomeOf(good), engine);

  const analysis = notes?.blobs.analysis
    ? (parseJson(await readObject(source, notes.blobs.analysis)) as Analysis)
    : null;
  return {
    scenario: name,
    label: solver && makerName(solver, "solver"),
    method: "equilibrium",
    version,
    outdated,
    status,
    marks: [],
    certificate: digest,
    instance_hash,
    metrics,
    control: { control_rg_d1, converged_rg_d1, separation, separates, label },
    gap: gapOf(metrics),
    ranked: status === "certified" && metrics.rg_d1_ci_lo !== null,
    censor,
    gates: gatesOf(censor),
    caveats: [...(outdated ? [OUTDATED] : []), ...explainCaveats(caveats), ...(notes?.credits ?? [])],
    plans,
    settings,
    n_edges,
    n_agents,
    trips: trips ?? null,
    seeds,
    by_iteration: notes?.seeds.find(({ seed }) => seed === settings.seed)?.curve ?? [],
    analysis: analysis && {
      ...analysis,
      by_od: analysis.by_od.slice(0, LISTED_PAIRS),
      n_od_pairs: analysis.by_od.length,
    },
  };
}

/** A state's evaluations, in the order of its seeds. */
export async function evaluationsOf(source: ObjectSource, state: Digest): Promise<EvaluationNode[]> {
  const node = await getNode(source, state, stateSchema);
  if (node.kind === "evaluation") return [node];
  return allDone(node.links.evaluations.map((digest) => getNode(source, digest, evaluationSchema)));
}
