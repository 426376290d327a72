import { lazy } from "../base/async.ts";
import type { Workspace } from "../certify/workspace.ts";
import { assumedRoutes } from "../engines/sumo/counts/free-flow.ts";
import { simulate } from "../engines/sumo/counts/simulate.ts";
import { sumoPrograms } from "../engines/sumo/program.ts";
import { Session, type Estimator } from "../estimators/session.ts";
import type { Toolchain } from "../fetch/toolchain.ts";
import type { CountTask } from "../scenario/counts/read-task.ts";

interface Estimated {
  vector: Float64Array;
  /** The training NRMSE of each simulation that it took. */
  progress: number[];
}

/**
 * Runs an estimator, which is not trusted. Its simulations are the same actions as a certificate's, so the
 * one for its answer is not run twice.
 */
export async function estimate(
  { runner, jobs }: Pick<Workspace, "runner" | "jobs">,
  { visible, model }: Pick<CountTask, "visible" | "model">,
  sumo: Toolchain,
  estimator: Estimator,
  budget: number,
): Promise<Estimated> {
  const engine = { programs: await sumoPrograms(sumo), runner };
  const session = new Session(visible, budget, {
    jobs: jobs.count,
    routes: lazy(() => assumedRoutes(engine, model)),
    simulate: async (flows, number) =>
      (await simulate(engine, model, flows, `simulation ${number}/${budget}`)).counts,
  });
  const vector = await estimator(session);
  return { vector, progress: session.trials.map(({ nrmse }) => nrmse) };
}
