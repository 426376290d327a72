import { allDone } from "../../base/async.ts";
import { FaultError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { canonicalHash } from "../../canon/form.ts";
import type { CrossCheck } from "../../engines/simulator.ts";
import { REPLAY_ATTEMPTS } from "../../exec/step.ts";
import type { Digest } from "../../hash/digest.ts";
import { putNode, type GraphNode } from "../../store/objects.ts";
import { putJsonBlob } from "../../store/schema.ts";
import { checkDemand } from "../../substrate/demand-gate.ts";
import { frozenField } from "../../substrate/field.ts";
import type { Metrics } from "../../substrate/metrics.ts";
import { checkReplay } from "../../substrate/replay-gates.ts";
import type { Analysis, Censor, FrozenField, Routes, Submission, Trace } from "../../substrate/types.ts";
import { scorePlans } from "../score.ts";
import type { CrossCheckNode, EvaluationNode, NotesNode } from "./nodes.ts";
import { loadPlans } from "./plans-node.ts";
import type { Trial } from "./trial.ts";

export interface Purpose {
  /** The standard profile's control skips the backlog and resolution gates. */
  exempt: boolean;
  /** The certificate's own plans are cross-checked and analysed; the negative control's are not. */
  scored: boolean;
}

/** An evaluation, with what was learned beside it. */
export interface Assessment extends GraphNode {
  censor: Censor | null;
  links: { evaluation: Digest; cross_check: Digest | null };
  blobs: NotesNode["blobs"];
}

const NO_SCORE: Metrics = { feasible: 0, rg_d1: null, floor_gap: null, sub_floor: null };

/** Takes one set of plans through the gates, in order, to a score or a censor. */
export function evaluate(trial: Trial, plans: Digest, purpose: Purpose): Promise<Assessment> {
  return trial.workspace.memo(
    { step: "evaluate", on: trial.key, plans, ...purpose },
    () => assess(trial, plans, purpose),
    ({ censor }) => censor?.gate !== "deadline" && censor?.gate !== "crash",
  );
}

async function assess(trial: Trial, plans: Digest, { exempt, scored }: Purpose): Promise<Assessment> {
  const { instance } = trial;
  const { objects, runner } = trial.workspace;
  const evaluation: EvaluationNode = {
    kind: "evaluation",
    version: 1,
    seed: instance.settings.seed,
    censor: null,
    metrics: NO_SCORE,
    canonical_hash: null,
    search: null,
    caveats: [],
    links: { instance: trial.digest, plans, setup: [], replays: [] },
  };
  async function finish(censor: Censor | null): Promise<Assessment> {
    evaluation.censor = censor && { gate: censor.gate, offender: censor.offender };
    const links = { evaluation: await putNode(objects, evaluation), cross_check: null };
    return { kind: "assessment", version: 1, censor, links, blobs: { analysis: null, travel_times: null } };
  }

  const submission = await loadPlans(objects, plans);
  const demand = checkDemand(instance, submission);
  if ("censor" in demand) return finish(demand.censor);
  const { routes } = demand;

  const simulator = await trial.simulator();
  evaluation.links.setup = simulator.setup;
  evaluation.caveats = simulator.caveats;
  trial.workspace.progress({ type: "expect", runs: REPLAY_ATTEMPTS.length });
  const replayed = await runner.replay(simulator.replay(routes));
  if (replayed.outcome === "late") return finish(outranDeadline(instance.settings.replay_deadline_s));
  evaluation.links.replays = replayed.runs;
  if (replayed.outcome === "crashed") return finish(crashedReplay(replayed.cause));
  evaluation.canonical_hash = await canonicalHash(simulator.hashSurface(replayed.outputs));

  const trace = replayed.value;
  const verdict = await judge(trial, { submission, routes, trace }, { exempt });
  if ("censor" in verdict) return finish(verdict.censor);
  evaluation.metrics = verdict.metrics;
  evaluation.search = verdict.search;
  if (!scored) return finish(null);

  const [crossCheck, assessment, analysis, travelTimes] = await allDone([
    simulator.crossCheck(routes, trace, verdict.field),
    finish(null),
    putJsonBlob(objects, verdict.analysis),
    objects.put(new Uint8Array(Float32Array.from(trace.measurements.travelTime).buffer)),
  ]);
  assessment.links.cross_check = await putNode(
    objects,
    crossCheckNode(trial, assessment.links.evaluation, crossCheck),
  );
  assessment.blobs = { analysis, travel_times: travelTimes.digest };
  return assessment;
}

interface Simulated {
  submission: Submission;
  routes: Routes;
  trace: Trace;
}

type Verdict =
  { censor: Censor } | { metrics: Metrics; analysis: Analysis; search: string | null; field: FrozenField };

/** Freezes a simulation's field, applies the gates that follow G2, and scores. */
export async function judge(
  { instance, workspace }: Trial,
  { submission, routes, trace }: Simulated,
  { exempt }: { exempt: boolean },
): Promise<Verdict> {
  const field = frozenField(instance, routes, trace);
  const censor = checkReplay(instance, submission, routes, trace, field, { exempt });
  if (censor) return { censor };
  return { ...(await scorePlans(instance, routes, trace, field, workspace)), field };
}

/** R3. A disagreement means that our field is not the engine's, which is no fault of the plans. */
function crossCheckNode(
  { instance }: Trial,
  evaluation: Digest,
  { runs, errors }: CrossCheck,
): CrossCheckNode {
  const tolerance = instance.settings.r3_tolerance_s;
  const offender = errors.findIndex((error) => !(error <= tolerance));
  if (offender >= 0) {
    throw new FaultError(
      `the cross-check (R3) failed: the engine's cost for agent ${quoted(instance.data.agents.id[offender])} is ` +
        `${errors[offender]} s from ours, and r3_tolerance_s is ${tolerance}. Check the toolchain, and report it if it is pinned.`,
    );
  }
  return {
    kind: "cross-check",
    version: 1,
    r3_mean_s: errors.reduce((sum, error) => sum + error, 0) / errors.length,
    r3_max_s: errors.reduce((most, error) => Math.max(most, error), 0),
    links: { evaluation, runs },
  };
}

function crashedReplay(cause: string): Censor {
  const advice = "Mend the route that the engine names, and submit the plans again.";
  return { gate: "crash", offender: null, message: `The plans crash the replay: ${cause}`, advice };
}

function outranDeadline(seconds: number): Censor {
  return {
    gate: "deadline",
    offender: null,
    message: `The replay outran replay_deadline_s (${seconds} s).`,
    advice:
      "That depends on the machine, so nothing was cached. Try a quieter machine, fewer --jobs or a longer deadline.",
  };
}
