import pLimit from "p-limit";
import { allDone } from "../../base/async.ts";
import { FaultError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { canonicalHash } from "../../canon/form.ts";
import type { CrossCheck } from "../../engines/simulator.ts";
import { REPLAY_ATTEMPTS } from "../../exec/step.ts";
import type { Digest } from "../../hash/digest.ts";
import { putNode, type GraphNode, type Objects } from "../../store/objects.ts";
import { putJsonBlob } from "../../store/schema.ts";
import { checkDemand } from "../../substrate/demand-gate.ts";
import { drawnDay, drawSeeds } from "../../substrate/draws.ts";
import { meanOfDraws } from "../../substrate/means.ts";
import { methodOf } from "../../substrate/method.ts";
import type { Censor } from "../../substrate/types.ts";
import type { CrossCheckNode, EvaluationNode, NotesNode } from "./nodes.ts";
import { loadPlans } from "./plans-node.ts";
import { NO_SCORE, replay, type Replay, type Scored } from "./replay.ts";
import type { Trial } from "./trial.ts";

/** The certificate's own plans are cross-checked and analysed. The other two are the negative control's sides. */
export type Purpose = "scored" | "control" | "converged";

/** An evaluation, with what was learned beside it. */
export interface Assessment extends GraphNode {
  censor: Censor | null;
  links: { evaluation: Digest; cross_check: Digest | null };
  blobs: NotesNode["blobs"];
}

/** Takes one set of plans through the gates, in order, to a score or a censor. */
export function evaluate(trial: Trial, plans: Digest, purpose: Purpose): Promise<Assessment> {
  return trial.workspace.memo(
    { step: "evaluate", on: trial.key, plans, purpose },
    () => assess(trial, plans, purpose),
    ({ censor }) => censor?.gate !== "deadline" && censor?.gate !== "crash",
  );
}

async function assess(trial: Trial, plans: Digest, purpose: Purpose): Promise<Assessment> {
  const { instance } = trial;
  const { objects, jobs, progress } = trial.workspace;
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
    evaluation.censor = recorded(censor);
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

  // Where scores come from draws, the control is only a yardstick, and one run of it is enough.
  const method = methodOf(instance.settings);
  const once = method.draws && purpose === "control";
  const exempt = method.exemptsControl && purpose === "control";
  const seeds = once ? [] : drawSeeds(instance, routes);
  progress({ type: "expect", runs: (once ? 1 : REPLAY_ATTEMPTS.length) + seeds.length });

  async function exactReplay(): Promise<Outcome & { crossCheck?: CrossCheck }> {
    const { outputs, scored, ...outcome } = await replay(
      trial,
      { day: instance, routes, submission },
      { once, exempt },
    );
    evaluation.canonical_hash = outputs ? await canonicalHash(simulator.hashSurface(outputs)) : null;
    if (!scored || purpose !== "scored") return outcome;
    // A censored certificate holds no cross-check, so none may be run for it: an audit would look for that run.
    if ((await drawn).some(({ censor }) => censor)) return outcome;
    // The breakdown should explain the score, so with draws it is of the first of them.
    const [crossCheck, breakdown] = await allDone([
      simulator.crossCheck(routes, scored.trace, scored.field),
      method.draws ? undefined : storeBreakdown(objects, scored),
    ]);
    return { ...outcome, crossCheck, breakdown };
  }
  async function draw(seed: number, index: number): Promise<Outcome> {
    const label = `draw ${index + 1}/${seeds.length}`;
    const day = drawnDay(instance, seed);
    const { runs, metrics, search, censor, scored } = await replay(
      trial,
      { day, routes },
      { once: true, exempt, label },
    );
    const breakdown =
      scored && index === 0 && purpose === "scored" ? await storeBreakdown(objects, scored) : undefined;
    const explained = censor && {
      ...censor,
      message: `On ${label}: ${censor.message}`,
      advice: `${censor.advice} \`tabench simulate --draw ${seed}\` drives the plans on that day again.`,
    };
    return { runs, metrics, search, censor: explained, breakdown };
  }
  // A replay's inputs and its trace are large, so few draws are under way at a time.
  const admit = pLimit(jobs.count + 1);
  const drawn = allDone(seeds.map((seed, i) => admit(draw, seed, i)));
  const [exact, draws] = await allDone([exactReplay(), drawn]);

  evaluation.links.replays = exact.runs;
  if (draws.length > 0) {
    evaluation.links.draws = draws.flatMap(({ runs }) => runs);
    evaluation.draws = draws.map(({ censor, metrics }, i) => ({
      seed: seeds[i],
      censor: recorded(censor),
      metrics,
    }));
  }
  const outcomes = [exact, ...draws];
  // A run that came late depends on the machine, so that censor goes before any other.
  const censors = outcomes.flatMap(({ censor }) => censor ?? []);
  if (censors.length > 0) return finish(censors.find(({ gate }) => gate === "deadline") ?? censors[0]);
  evaluation.metrics =
    draws.length > 0
      ? meanOfDraws(
          draws.map(({ metrics }) => metrics),
          exact.metrics,
        )
      : exact.metrics;
  evaluation.search = outcomes.find(({ search }) => search)?.search ?? null;

  const assessment = await finish(null);
  if (!exact.crossCheck) return assessment;
  const crossCheck = crossCheckNode(trial, assessment.links.evaluation, exact.crossCheck);
  assessment.links.cross_check = await putNode(objects, crossCheck);
  assessment.blobs = (draws[0] ?? exact).breakdown!;
  return assessment;
}

/** What is kept of a replay once it has been scored. */
type Outcome = Omit<Replay, "outputs" | "scored"> & { breakdown?: NotesNode["blobs"] };

async function storeBreakdown(objects: Objects, { analysis, trace }: Scored): Promise<NotesNode["blobs"]> {
  const [stored, times] = await allDone([
    putJsonBlob(objects, analysis),
    objects.put(new Uint8Array(Float32Array.from(trace.measurements.travelTime).buffer)),
  ]);
  return { analysis: stored, travel_times: times.digest };
}

function recorded(censor: Censor | null): EvaluationNode["censor"] {
  return censor && { gate: censor.gate, offender: censor.offender };
}

/** R3. A disagreement means that our field is not the engine's, which is no fault of the plans. */
function crossCheckNode(
  { instance }: Trial,
  evaluation: Digest,
  { runs, errors, checked = errors.length }: CrossCheck,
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
    r3_mean_s: errors.reduce((sum, error) => sum + error, 0) / Math.max(1, checked),
    r3_max_s: errors.reduce((most, error) => Math.max(most, error), 0),
    links: { evaluation, runs },
  };
}
