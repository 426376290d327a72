import { lazy } from "../base/async.ts";
import { InputError } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { grouped, quoted } from "../base/text.ts";
import { certifyCounts } from "../certify/counts/certify.ts";
import type { CountNotesNode, VectorOrigin } from "../certify/counts/nodes.ts";
import type { Workspace } from "../certify/workspace.ts";
import { assumedRoutes } from "../engines/sumo/counts/free-flow.ts";
import { simulate } from "../engines/sumo/counts/simulate.ts";
import { sumoPrograms } from "../engines/sumo/program.ts";
import { BUILT_IN } from "../estimators/built-in.ts";
import { Session, type Estimator } from "../estimators/session.ts";
import type { PinnedData } from "../fetch/dependencies.ts";
import { allSupplied, MissingPins } from "../fetch/missing.ts";
import type { Toolchain } from "../fetch/toolchain.ts";
import type { Sources } from "../formats/sources.ts";
import { feasibilityCensor } from "../results/counts/summary.ts";
import { bo4mobInstance } from "../scenario/counts/bo4mob.ts";
import { identify } from "../scenario/counts/identity.ts";
import { loadCountScenario } from "../scenario/counts/load.ts";
import { readCountTask, readVisible, type CountTask } from "../scenario/counts/read-task.ts";
import { storedFile, type TaskFile } from "../scenario/counts/spec.ts";
import { flowVector, readFlowRows, zoneLookup } from "../scenario/counts/tables.ts";
import { putNode } from "../store/objects.ts";
import type { TrainingTask } from "../substrate/counts/task.ts";
import { commandOf, EXEC, type BuildRequest } from "./request.ts";
import type { Entry, Task } from "./task.ts";

const DEFAULT_BUDGET = 12;
const MAX_BUDGET = 100_000;
const ROLES = ["sumo"];

export const counts: Task = {
  needs: (document, sources) => ({ roles: ROLES, files: loadCountScenario(document, sources).pins }),

  async load(document, sources, dependencies) {
    const scenario = loadCountScenario(document, sources);
    const { name, pins } = scenario;
    const spec = await scenario.spec((pin) => pinnedFile(dependencies, pin));
    // This reads every file of the task, which the hash of a published one does not need.
    const whole = lazy(() => readCountTask(spec));
    // A user's tables may spell a zone in another case, so only the whole task settles the pairs and their order.
    const visible = lazy(async () => (await (bo4mobInstance(spec) ? readVisible(spec) : whole())).visible);
    const chosen = await dependencies.chosen(ROLES);
    const { hash } = await identify(spec, { visible, whole }, chosen.sumo).catch(async (error: unknown) => {
      // One message should list every file that the user must supply.
      if (error instanceof MissingPins) await dependencies.files(pins);
      throw error;
    });

    async function enter(request: BuildRequest): Promise<Entry> {
      const origin = originOf(request);
      const submitted =
        request.od === undefined ? undefined : await readSubmission(request.od, await visible(), sources);
      return {
        censor: async () => (submitted ? feasibilityCensor(submitted.vector, (await visible()).pairs) : null),

        async build(workspace) {
          const [{ sumo }] = await allSupplied([dependencies.toolchains(ROLES), dependencies.files(pins)]);
          const task = await whole();
          const budget = origin.source === "estimator" ? origin.budget : 0;
          workspace.progress({ type: "expect", runs: 2 * Math.max(1, budget) });
          const { vector, progress } = submitted
            ? { vector: submitted.vector, progress: [] }
            : await estimate(workspace, task, sumo, estimatorOf(request, workspace), budget);
          const certificate = await certifyCounts(workspace, { name, task, sumo, vector, origin });
          const notes = await putNode<CountNotesNode>(workspace.objects, {
            kind: "count-notes",
            version: 1,
            training_nrmse: progress,
            omitted_pairs: submitted?.omitted ?? 0,
            day_order: scenario.days,
          });
          // A command's text does not fix what its program does.
          const holds = commandOf(request.estimator) ? "once" : "always";
          return { certificate, notes, holds, simulations: submitted ? undefined : progress.length };
        },
      };
    }
    return { name, hash, needs: { roles: ROLES, files: pins }, enter };
  },
};

/** A file by its name in the lock. It is fetched when it is first opened. */
export async function pinnedFile(dependencies: PinnedData, pin: string): Promise<TaskFile> {
  return storedFile(
    { pin, ...(await dependencies.describe(pin)) },
    async () => (await dependencies.files([pin]))[0],
  );
}

function originOf({ od, estimator, budget }: BuildRequest): VectorOrigin {
  if (od !== undefined) {
    if (estimator === undefined && budget === undefined) return { source: "submitted" };
    throw new InputError("--od replaces the estimator, so leave out --estimator and --budget.");
  }
  if (budget !== undefined && !(Number.isInteger(budget) && budget >= 0 && budget <= MAX_BUDGET)) {
    throw new InputError(`--budget is a whole number of simulations, from 0 to ${grouped(MAX_BUDGET)}.`);
  }
  const names = [...BUILT_IN.keys()];
  const choices = `${names.join(", ")} or ${EXEC}COMMAND`;
  if (estimator === undefined && budget !== undefined) {
    throw new InputError(`--budget is for an estimator. Add --estimator, with ${choices}.`);
  }
  estimator ??= "prior";
  const program = commandOf(estimator) !== undefined;
  if (!program && !BUILT_IN.has(estimator)) {
    throw new InputError(
      `There is no estimator ${quoted(estimator)}.${didYouMean(estimator, names)} Use ${choices}.`,
    );
  }
  // What an estimator cannot spend is not recorded, so that it cannot move the digest.
  const usable = { prior: 0, "least-squares": 2 }[estimator] ?? Infinity;
  budget = Math.min(budget ?? DEFAULT_BUDGET, usable);
  return { source: "estimator", estimator: program ? "exec" : estimator, budget };
}

function estimatorOf({ estimator = "prior" }: BuildRequest, workspace: Workspace): Estimator {
  const command = commandOf(estimator);
  if (command === undefined) return BUILT_IN.get(estimator)!;
  return async (session) =>
    (await import("../estimators/program.ts")).estimateByProgram(command, session, workspace);
}

async function readSubmission(
  od: string | number[],
  { pairs }: TrainingTask,
  sources: Sources,
): Promise<{ vector: Float64Array; omitted: number }> {
  if (typeof od !== "string") return { vector: Float64Array.from(od, (flow) => flow ?? NaN), omitted: 0 };
  const rows = await readFlowRows(await sources.text(od), od, zoneLookup(pairs));
  return { vector: flowVector(rows, pairs), omitted: pairs.length - rows.length };
}

export interface Estimated {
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
