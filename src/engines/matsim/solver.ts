import { lazy } from "../../base/async.ts";
import { matsimForm } from "../../canon/matsim.ts";
import type { Outputs, Runner, Step } from "../../exec/step.ts";
import type { Chunks, Content } from "../../hash/content.ts";
import { submissionOf } from "../../substrate/demand-gate.ts";
import type { Instance, Submission } from "../../substrate/types.ts";
import type { Iterate } from "../simulator.ts";
import { readEvents } from "./events.ts";
import { drivenRoutes, NEVER, packJourneys, traceOf, unpackJourneys, type Journey } from "./journeys.ts";
import { ITERATIONS } from "./model.ts";
import { readMatsimPlans } from "./plans-reader.ts";

/** The run of MATSim's own replanning up to an iteration, less what is kept of it. */
export type SolveStep = (lastIteration: number) => Omit<Step<unknown>, "outputs" | "canon" | "read">;

const FINAL_PLANS = "out/output_plans.xml.gz";

function iterationFile(iteration: number, kind: "plans" | "events"): string {
  return `out/ITERS/it.${iteration}/${iteration}.${kind}.xml.gz`;
}

/** The control is the converged run's own first iteration, so one JVM gives both. */
export async function* solvePublished(
  instance: Instance,
  runner: Runner,
  step: SolveStep,
  iteration: number,
): AsyncGenerator<Iterate, void> {
  const { control, converged } = ITERATIONS.published;
  const outputs = [iterationFile(control, "plans"), FINAL_PLANS];
  const { value } = await runner.run({
    ...step(iteration === control ? converged : iteration),
    outputs,
    canon: matsimForm,
    read: async (files) => ({
      first: await plansIn(files[outputs[0]], instance),
      last: await plansIn(files[FINAL_PLANS], instance),
    }),
  });
  yield { iteration, plans: () => Promise.resolve(iteration === control ? value.first : value.last) };
}

/** One JVM runs every iteration with the replay's options, so each is scored from its own events. */
export async function* solveStandard(
  instance: Instance,
  runner: Runner,
  step: SolveStep,
  lastIteration: number,
): AsyncGenerator<Iterate, void> {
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
  const { outputs, value: final } = await runner.run({
    ...step(lastIteration),
    outputs: [...events, FINAL_PLANS],
    // No certificate links to a solver's run, so its events need only be kept as journeys.
    canon: (name, chunks) => (name === FINAL_PLANS ? chunks : packed(chunks)),
    read: (files: Outputs) => plansIn(files[FINAL_PLANS], instance),
  });

  for (const [iteration, name] of events.entries()) {
    const journeys = lazy(() => unpackJourneys(outputs[name].chunks()));
    yield {
      iteration,
      plans: async () =>
        iteration === lastIteration ? final : drivenPlans(instance, await journeys(), final),
      trace: async () => traceOf(instance, await journeys()),
    };
  }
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
