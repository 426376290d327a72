import { availableParallelism } from "node:os";
import { frozenField } from "../../substrate/field.ts";
import { checkReplay } from "../../substrate/replay-gates.ts";
import type {
  Analysis,
  Censor,
  FrozenField,
  Metrics,
  Routes,
  Submission,
  Trace,
} from "../../substrate/types.ts";
import { scorePlans } from "../score.ts";
import type { Trial } from "./trial.ts";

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
  // On a cluster, `jobs` is far more than this machine has cores for.
  const threads = { jobs: Math.min(workspace.jobs, availableParallelism()), signal: workspace.signal };
  return { ...(await scorePlans(instance, routes, trace, field, threads)), field };
}
