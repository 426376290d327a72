import type { Trial } from "../certify/equilibrium/trial.ts";
import { NETWORK } from "../engines/sumo/compile.ts";
import { planFile, tripsFile, type Context } from "../engines/sumo/context.ts";
import { replayArguments } from "../engines/sumo/options.ts";
import { checkWhole, indexIn, numberIn, readOutput } from "../engines/sumo/output.ts";
import { EDGE_DATA, edgeDataRequest } from "../engines/sumo/published/edge-data.ts";
import type { SumoSimulator } from "../engines/sumo/simulator.ts";
import type { Step } from "../exec/step.ts";
import type { Content } from "../hash/digest.ts";
import type { Routes, Submission } from "../substrate/types.ts";
import type { Solution, SolverCode } from "./solver.ts";

const DEMAND = "demand.xml";
const ROUTES = "routes.rou.xml";
const ALTERNATIVES = "routes.rou.alt.xml";
const DUMP = "dump.xml";

interface Routed {
  routes: Content;
  /** Each vehicle's route set, with Gawron's costs and probabilities. */
  alternatives: Content;
}

/** duaIterate.py's defaults, in seconds: the period of the edges' mean times, and a vehicle's patience in a jam. */
const AGGREGATION_S = 900;
const TELEPORT_S = 300;

const GAWRON = ["--gawron.beta", "0.9", "--gawron.a", "0.5"];
const LOGIT = ["--route-choice-method", "logit", "--logit.beta", "0.15", "--logit.gamma", "1"];

/** The reference's solver. Its iterations count the routing steps, and the first sees only empty roads. */
export const published: SolverCode = {
  solve: (trial, { iterations }) => duaIterate(trial, GAWRON, iterations - 1),
  allOrNothing: async (trial) => (await duaIterate(trial, GAWRON, 0)).plans,
};

export const gawron: SolverCode = {
  solve: (trial, { iterations, start }) => duaIterate(trial, GAWRON, iterations, start),
};

export const logit: SolverCode = {
  solve: (trial, { iterations, start }) => duaIterate(trial, LOGIT, iterations, start),
};

/** The loop of SUMO's duaIterate.py, as one cached action a step. It routes once more after its last simulation. */
async function duaIterate(
  trial: Trial,
  choice: string[],
  simulations: number,
  start?: Routes,
): Promise<Solution> {
  const simulator = (await trial.simulator()) as SumoSimulator;
  const { context, surroundings } = simulator;
  const { runner, progress } = trial.workspace;
  progress({ type: "expect", runs: 2 * simulations + (start ? 0 : 1) });
  const route = async (step: number, inputs: Record<string, Content>): Promise<Routed> =>
    (await runner.run(routingStep(simulator, choice, inputs, `route ${step}/${simulations + 1}`))).value;

  const given = start && planFile(context, start, surroundings);
  let routed = given
    ? { routes: given, alternatives: given }
    : await route(1, { [DEMAND]: tripsFile(context, surroundings) });
  for (let step = 1; step <= simulations; step++) {
    const { value: dump } = await runner.run(
      loadingStep(simulator, routed.routes, `simulate ${step}/${simulations}`),
    );
    routed = await route(step + 1, { [DEMAND]: routed.alternatives, [DUMP]: dump });
  }
  return { plans: await readPlans(context, routed.routes), curve: [] };
}

function routingStep(
  { context, surroundings }: SumoSimulator,
  choice: string[],
  inputs: Record<string, Content>,
  label: string,
): Step<Routed> {
  const { profile, seed } = context.instance.settings;
  const definitions = profile === "published" ? {} : surroundings.definitions;
  // Without a file of their own, the vehicle types would be written among the routes, and so be defined twice.
  const types = ["--additional-files", Object.keys(definitions).join(","), "--vtype-output", "types.xml"];
  return context.programs("duarouter", {
    label,
    arguments: [
      ...["--net-file", NETWORK, "--route-files", DEMAND, "--output-file", ROUTES],
      ...(DUMP in inputs ? ["--weight-files", DUMP] : []),
      ...["--junction-taz", "--max-alternatives", "5", "--weights.expand", ...choice],
      ...["--begin", "0", "--seed", String(seed), ...(profile === "published" ? [] : types)],
    ],
    speedArguments: ["--no-step-log"],
    inputs: { [NETWORK]: context.network, ...definitions, ...inputs },
    outputs: [ROUTES, ALTERNATIVES],
    async read({ [ROUTES]: routes, [ALTERNATIVES]: alternatives }) {
      await checkWhole(routes, "routes");
      await checkWhole(alternatives, "routes");
      return { routes, alternatives };
    },
  });
}

function loadingStep(
  { context, surroundings }: SumoSimulator,
  routes: Content,
  label: string,
): Step<Content> {
  const { instance } = context;
  const { profile, seed, dt } = instance.settings;
  const standard = profile === "standard";
  const routeFiles = { [ROUTES]: routes, ...(standard && surroundings.traffic) };
  const additional = {
    [EDGE_DATA]: edgeDataRequest(standard ? AGGREGATION_S : dt, DUMP),
    ...(standard && surroundings.definitions),
  };
  // --mesosim alone leaves out junction links. duaIterate.py turns them on, and the published plans depend on that.
  const asPublished = ["--mesosim", "--no-internal-links", "false", "--time-to-teleport", String(TELEPORT_S)];
  return context.programs("sumo", {
    label,
    arguments: [
      ...["--net-file", NETWORK, "--route-files", Object.keys(routeFiles).join(",")],
      ...["--additional-files", Object.keys(additional).join(",")],
      ...(standard
        ? [...replayArguments(instance, TELEPORT_S), ...surroundings.options]
        : [...asPublished, "--begin", "0", "--seed", String(seed)]),
    ],
    speedArguments: standard ? [] : ["--no-step-log"],
    inputs: { [NETWORK]: context.network, ...routeFiles, ...additional },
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
