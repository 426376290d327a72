import { allDone } from "../base/async.ts";
import { matsimForm } from "../canon/matsim.ts";
import type { Trial } from "../certify/equilibrium/trial.ts";
import {
  drivenRoutes,
  NEVER,
  packJourneys,
  readEvents,
  traceOf,
  unpackJourneys,
  type Journey,
} from "../engines/matsim/events.ts";
import { readMatsimPlans } from "../engines/matsim/plans-reader.ts";
import type { MatsimSimulator } from "../engines/matsim/simulator.ts";
import type { Outputs } from "../exec/step.ts";
import type { Chunks, Content } from "../hash/digest.ts";
import { checkDemand, submissionOf } from "../substrate/demand-gate.ts";
import type { Instance, Submission } from "../substrate/types.ts";
import { Simulations } from "./simulations.ts";
import type { Brief, Solution, SolverCode } from "./solver.ts";

const FINAL_PLANS = "out/output_plans.xml.gz";

function iterationFile(iteration: number, kind: "plans" | "events"): string {
  return `out/ITERS/it.${iteration}/${iteration}.${kind}.xml.gz`;
}

export const published: SolverCode = {
  solve: async (trial, { iterations }) => ({ plans: await publishedPlans(trial, iterations), curve: [] }),
  allOrNothing: (trial) => publishedPlans(trial, 0),
};

export const standard: SolverCode = { solve: solveStandard };

/** The reference's converged run. Iteration 0 is read from it, so one JVM gives the control too. */
const PUBLISHED_ITERATIONS = 10;

async function publishedPlans(trial: Trial, iteration: number): Promise<Submission> {
  const simulator = (await trial.simulator()) as MatsimSimulator;
  const outputs = [iterationFile(0, "plans"), FINAL_PLANS];
  trial.workspace.progress({ type: "expect", runs: 1 });
  const { value } = await trial.workspace.runner.run({
    ...simulator.replanning(iteration || PUBLISHED_ITERATIONS),
    outputs,
    canon: matsimForm,
    read: (files) => allDone(outputs.map((name) => plansIn(files[name], trial.instance))),
  });
  return value[iteration === 0 ? 0 : 1];
}

/** One JVM runs every iteration with the replay's options, so each is scored from its own events. */
async function solveStandard(trial: Trial, { iterations, maxGap, start }: Brief): Promise<Solution> {
  const { instance, workspace } = trial;
  const simulator = (await trial.simulator()) as MatsimSimulator;
  const simulations = new Simulations(trial, 1);
  // MATSim counts from 0.
  const lastIteration = iterations - 1;
  const events = Array.from({ length: lastIteration + 1 }, (_, iteration) =>
    iterationFile(iteration, "events"),
  );
  // Outputs are stored side by side. Taking turns keeps one iteration in memory.
  let turn: Promise<unknown> = Promise.resolve();
  async function* packed(chunks: Chunks): AsyncGenerator<Uint8Array, void> {
    const reading = turn.then(async () => [...packJourneys(await readEvents(chunks, instance))]);
    turn = reading.catch(() => {});
    yield* await reading;
  }
  const { outputs, value: final } = await workspace.runner.run({
    ...simulator.replanning(lastIteration, start),
    outputs: [...events, FINAL_PLANS],
    // No certificate links to a solver's run, so its events need only be kept as journeys.
    canon: (name, chunks) => (name === FINAL_PLANS ? chunks : packed(chunks)),
    read: (files: Outputs) => plansIn(files[FINAL_PLANS], instance),
  });

  // The gap can rise again, so the best iteration is kept. If all are censored, the last stands.
  let best = { plans: final, gap: Infinity };
  for (const [iteration, name] of events.entries()) {
    const journeys = await unpackJourneys(outputs[name].chunks());
    const plans = iteration === lastIteration ? final : drivenPlans(instance, journeys, final);
    const demand = checkDemand(instance, plans);
    // The walk bound can be tighter than the routes that MATSim finds.
    if ("censor" in demand) continue;
    const simulation = {
      number: iteration + 1,
      day: instance,
      ...demand,
      trace: traceOf(instance, journeys),
    };
    const gap = (await simulations.score(simulation)).metrics.rg_d1 ?? Infinity;
    if (gap < best.gap) best = { plans, gap };
    if (maxGap !== null && gap <= maxGap) break;
  }
  return { plans: best.plans, curve: simulations.curve };
}

/**
 * Events show only part of the route of an agent that never arrived, so it gets its final route. That
 * iteration is censored for the agent's absence, whichever route it has.
 */
function drivenPlans(instance: Instance, journeys: Journey[], final: Submission): Submission {
  const plans = submissionOf(instance, drivenRoutes(journeys));
  final.agent.forEach((id, row) => {
    const agent = instance.agentIndex.get(id)!;
    if (journeys[agent].arrival === NEVER) plans.route[agent] = final.route[row];
  });
  return plans;
}

/** A solver's output that lacks an agent is a fault of the run, and must not become a censor. */
async function plansIn(file: Content, instance: Instance): Promise<Submission> {
  const plans = await readMatsimPlans(file.chunks(), instance);
  const known = new Set(plans.agent.filter((id) => instance.agentIndex.has(id))).size;
  const agents = instance.origin.length;
  if (known !== agents || plans.agent.length !== agents) {
    throw new Error(`its ${plans.agent.length} plans are for ${known} of the ${agents} agents`);
  }
  return plans;
}
