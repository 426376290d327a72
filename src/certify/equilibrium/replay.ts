// One day's traffic, from the engine's run to a score or a censor.
import type { Outputs, RunDigest } from "../../exec/step.ts";
import type { OnWalk } from "../../substrate/best-responses.ts";
import { frozenField } from "../../substrate/field.ts";
import { withExcess } from "../../substrate/means.ts";
import { methodOf } from "../../substrate/method.ts";
import type { Metrics } from "../../substrate/metrics.ts";
import { checkReplay } from "../../substrate/replay-gates.ts";
import type {
  Analysis,
  Censor,
  FrozenField,
  Instance,
  Routes,
  Submission,
  Trace,
} from "../../substrate/types.ts";
import { scorePlans } from "../score.ts";
import type { Workspace } from "../workspace.ts";
import type { Trial } from "./trial.ts";

export const NO_SCORE: Metrics = { feasible: 0, rg_d1: null, floor_gap: null, sub_floor: null };

/** Routes that passed G2, on the instance or on one of its draws. */
export interface DrivenDay {
  day: Instance;
  routes: Routes;
  /** The plans as they were handed in, if what they claim of this day is to be held against it. */
  submission?: Submission;
}

export interface Scored {
  trace: Trace;
  field: FrozenField;
  analysis: Analysis;
}

export interface Verdict {
  censor: Censor | null;
  metrics: Metrics;
  /** The search's version, if it left any agent unresolved. */
  search: string | null;
  /** Absent after a censor. */
  scored?: Scored;
}

export interface Replay extends Verdict {
  runs: RunDigest[];
  /** Absent if the engine crashed or came late. */
  outputs?: Outputs;
}

/** `exempt` lifts the backlog and resolution gates. Unless `once` is set, two runs must agree (G1). */
export async function replay(
  trial: Trial,
  driving: DrivenDay,
  { once, exempt, label }: { once: boolean; exempt: boolean; label?: string },
): Promise<Replay> {
  const step = (await trial.simulator()).replay(driving.routes, driving.day);
  const ran = await trial.workspace.runner.replay({ ...step, label: label ?? step.label }, { once });
  if (ran.outcome === "late")
    return { runs: [], ...censored(outranDeadline(driving.day.settings.replay_deadline_s)) };
  if (ran.outcome === "crashed") return { runs: ran.runs, ...censored(crashedReplay(ran.cause)) };
  return {
    runs: ran.runs,
    outputs: ran.outputs,
    ...(await judge(trial.workspace, driving, ran.value, { exempt })),
  };
}

/** Lets a solver share work with the scoring: it can pass in a field that it has, and receive each best response. */
export interface Reuse {
  field?: FrozenField;
  onWalk?: OnWalk;
}

/** Freezes a simulation's field, applies the gates that follow G2, and scores. */
export async function judge(
  workspace: Workspace,
  { day, routes, submission }: DrivenDay,
  trace: Trace,
  { exempt, field = frozenField(day, routes, trace), onWalk }: { exempt: boolean } & Reuse,
): Promise<Verdict> {
  const censor = checkReplay(day, submission, routes, trace, field, { exempt });
  const score = censor ? { censor } : await scorePlans(day, routes, trace, field, workspace, onWalk);
  if ("censor" in score) return censored(score.censor);
  const { analysis, search } = score;
  const metrics = methodOf(day.settings).draws ? withExcess(score.metrics, day.origin.length) : score.metrics;
  return { censor: null, metrics, search, scored: { trace, field, analysis } };
}

function censored(censor: Censor): Verdict {
  return { censor, metrics: NO_SCORE, search: null };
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
