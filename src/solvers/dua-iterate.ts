import type { Trial } from "../certify/equilibrium/trial.ts";
import { NETWORK } from "../engines/sumo/compile.ts";
import type { Context } from "../engines/sumo/context.ts";
import { checkWhole, indexIn, numberIn, readOutput } from "../engines/sumo/output.ts";
import { EDGE_DATA, edgeDataRequest } from "../engines/sumo/published/edge-data.ts";
import type { SumoSimulator } from "../engines/sumo/simulator.ts";
import type { Step } from "../exec/step.ts";
import { xmlFile } from "../formats/xml-writer.ts";
import type { Content } from "../hash/digest.ts";
import type { Submission } from "../substrate/types.ts";
import type { Brief, Solution } from "./solver.ts";

const DEMAND = "demand.xml";
const ROUTES = "routes.rou.xml";
const ALTERNATIVES = "routes.rou.alt.xml";
const DUMP = "dump.xml";

interface Routed {
  routes: Content;
  /** Each vehicle's route set, with Gawron's costs and probabilities. */
  alternatives: Content;
}

/** The loop of SUMO's duaIterate.py, with the same plans, as one cached action a step. */
export async function solve(trial: Trial, { iterations }: Brief): Promise<Solution> {
  const { context } = (await trial.simulator()) as SumoSimulator;
  const { runner, progress } = trial.workspace;
  progress({ type: "expect", runs: 2 * iterations - 1 });
  let inputs: Record<string, Content> = { [DEMAND]: xmlFile(tripLines(context)) };
  for (let iteration = 1; ; iteration++) {
    const count = `${iteration}/${iterations}`;
    const { value: routed } = await runner.run(routingStep(context, inputs, `route ${count}`));
    if (iteration >= iterations) return { plans: await readPlans(context, routed.routes), curve: [] };
    const { value: dump } = await runner.run(loadingStep(context, routed.routes, `simulate ${count}`));
    inputs = { [DEMAND]: routed.alternatives, [DUMP]: dump };
  }
}

/** The first routing step sees only empty roads. */
export async function allOrNothing(trial: Trial): Promise<Submission> {
  return (await solve(trial, { iterations: 1, maxGap: null })).plans;
}

function* tripLines({ instance, names, order }: Context): Generator<string> {
  const { nodes, agents } = names;
  yield "<routes>";
  for (const agent of order) {
    const start = `id="${agents.name(agent)}" depart="${instance.data.agents.depart[agent].toFixed(2)}"`;
    const [from, to] = [nodes.name(instance.origin[agent]), nodes.name(instance.dest[agent])];
    yield `<trip ${start} fromJunction="${from}" toJunction="${to}"/>`;
  }
  yield "</routes>";
}

function routingStep(context: Context, inputs: Record<string, Content>, label: string): Step<Routed> {
  return context.programs("duarouter", {
    label,
    arguments: [
      ...["--net-file", NETWORK, "--route-files", DEMAND, "--output-file", ROUTES],
      ...(DUMP in inputs ? ["--weight-files", DUMP] : []),
      ...["--junction-taz", "--max-alternatives", "5", "--weights.expand"],
      ...["--gawron.beta", "0.9", "--gawron.a", "0.5"],
      ...["--begin", "0", "--seed", String(context.instance.settings.seed)],
    ],
    speedArguments: ["--no-step-log"],
    inputs: { [NETWORK]: context.network, ...inputs },
    outputs: [ROUTES, ALTERNATIVES],
    async read({ [ROUTES]: routes, [ALTERNATIVES]: alternatives }) {
      await checkWhole(routes, "routes");
      await checkWhole(alternatives, "routes");
      return { routes, alternatives };
    },
  });
}

function loadingStep(context: Context, routes: Content, label: string): Step<Content> {
  return context.programs("sumo", {
    label,
    arguments: [
      ...["--net-file", NETWORK, "--route-files", ROUTES, "--additional-files", EDGE_DATA],
      // --mesosim alone leaves out junction links. duaIterate.py turns them on, and its plans depend on that.
      ...["--mesosim", "--no-internal-links", "false", "--time-to-teleport", "300"],
      ...["--begin", "0", "--seed", String(context.instance.settings.seed)],
    ],
    speedArguments: ["--no-step-log"],
    inputs: { [NETWORK]: context.network, [ROUTES]: routes, [EDGE_DATA]: edgeDataRequest(context, DUMP) },
    outputs: [DUMP],
    async read({ [DUMP]: dump }) {
      await checkWhole(dump, "meandata");
      return dump;
    },
  });
}

async function readPlans({ instance, names }: Context, file: Content): Promise<Submission> {
  const { agents, edges } = instance.data;
  const plans: Submission = { agent: [], depart: [], route: [] };
  await readOutput(file, (element, attributes) => {
    if (element === "vehicle") {
      plans.agent.push(agents.id[indexIn(names.agents, attributes.id, "vehicle")]);
      plans.depart.push(numberIn(attributes, "depart"));
    } else if (element === "route") {
      const route = (attributes.edges ?? "").split(" ");
      plans.route.push(route.map((name) => edges.id[indexIn(names.edges, name, "edge")]));
    }
  });
  return plans;
}
