// swap against the baselines, with the same number of simulations. Each solves in an empty store, and its plans are
// then certified as anyone's would be. SOLVER_NETWORKS picks some of the networks, with commas between their names.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { percent, significant } from "../../src/base/text.ts";
import {
  build,
  newScenario,
  type NewScenarioOptions,
  type Submission,
  type Summary,
} from "../../src/index.ts";
import { solverFor } from "../../src/solvers/registry.ts";
import type { Solution } from "../../src/solvers/solver.ts";
import { withTrial } from "../simulated.ts";
import { cost, ratio, scratch, sharedPath, Skip, tabench, type Figure } from "../support.ts";

const SIMULATIONS = 20;
const BASELINES = ["gawron", "logit", "msa"];

type Flags = Omit<NewScenarioOptions, "from">;
const SIOUX_FALLS: Flags = { timeUnit: 36, laneCapacity: 5000 };
const ANAHEIM: Flags = { timeUnit: "min", lengthUnit: "ft" };

interface Network {
  name: string;
  path: string;
  /** Holds the certificates, so that the control is simulated once. */
  store: string;
  toolchains?: string[];
}

interface Solved extends Solution {
  /** Of the solve alone, in seconds. */
  wall: number;
  CPU: number;
  ownCpu: number;
  result: Summary;
}

async function open(name: string, source: string, flags: Flags = {}): Promise<Network> {
  const path = join(scratch(), `${name}.yaml`);
  await newScenario(path, { from: [sharedPath("networks", source)], ...flags });
  return { name, path, store: scratch() };
}

function certify({ path, store, toolchains }: Network, plans: string | Submission[]): Promise<Summary> {
  return build(path, { store, toolchains, plans });
}

async function solve(network: Network, solver: string, iterations = SIMULATIONS): Promise<Solved> {
  const solved = await withTrial(
    network.path,
    scratch(),
    async (trial) => {
      const code = await solverFor(trial.instance.settings, solver).load();
      await trial.simulator();
      let solution!: Solution;
      const before = process.cpuUsage();
      const times = await cost(
        async () => (solution = await code.solve(trial, { iterations, maxGap: null })),
      );
      const { user, system } = process.cpuUsage(before);
      const seeds = Math.max(1, trial.instance.settings.seed_list.length);
      return { ...solution, ...times, ownCpu: (user + system) / 1e6, seeds };
    },
    network.toolchains,
  );
  return { ...solved, result: await certify(network, Array<Submission>(solved.seeds).fill(solved.plans)) };
}

/** Censored plans have an infinite excess. */
function excessOf({ metrics }: Summary): number {
  return metrics.excess_s ?? Infinity;
}

function excess(what: string, result: Summary, more = ""): Figure {
  const { metrics, censor } = result;
  const range = [metrics.excess_s_ci_lo, metrics.excess_s_ci_hi]
    .map((end) => significant(end ?? 0, 3))
    .join(" to ");
  const score = censor ? `censored at ${censor.gate}` : `${range}, gap ${percent(metrics.rg_d1!)}`;
  return { what: `${what}: excess, s`, value: excessOf(result), detail: score + more };
}

/** The figures that every network has, and swap's result. Only the networks that it was tuned on have goals. */
async function compare(network: Network, { goals }: { goals: boolean }): Promise<[Figure[], Solved]> {
  const { name } = network;
  const all: Record<string, Solved> = {};
  for (const solver of ["swap", ...BASELINES]) all[solver] = await solve(network, solver);
  const { swap, gawron } = all;
  const best = Math.min(...BASELINES.map((solver) => excessOf(all[solver].result)));
  const figures = [
    ...Object.entries(all).map(([solver, { result, wall, CPU }]) =>
      excess(
        `${name}: ${solver}`,
        result,
        `; solved in ${significant(wall, 3)} s, CPU ${significant(CPU, 3)} s`,
      ),
    ),
    ratio(
      `${name}: swap's excess / the best baseline's`,
      excessOf(swap.result),
      best,
      goals ? { atMost: 0.5 } : {},
    ),
    ratio(`${name}: our share of swap's CPU time`, swap.ownCpu, swap.CPU, goals ? { atMost: 0.2 } : {}),
  ];
  for (const iterations of goals ? [1, 2, 4, 8, SIMULATIONS] : []) {
    const quick = iterations === SIMULATIONS ? swap : await solve(network, "swap", iterations);
    const reached = !quick.result.censor && excessOf(quick.result) <= excessOf(gawron.result);
    if (!reached && iterations < SIMULATIONS) continue;
    figures.push(
      excess(`${name}: swap with ${iterations}`, quick.result),
      ratio(
        `${name}: wall time to gawron's excess / gawron's`,
        reached ? quick.wall : Infinity,
        gawron.wall,
        { atMost: 0.2 },
      ),
    );
    break;
  }
  return [figures, swap];
}

async function siouxFalls(name: string): Promise<Figure[]> {
  const network = await open(name, "sioux-falls", { ...SIOUX_FALLS, scale: 0.07 });
  const [figures, swap] = await compare(network, { goals: true });
  const longer = await solve(network, "swap", 40);
  return [
    ...figures,
    {
      what: `${name}: swap's gap with 20, %`,
      value: 100 * (swap.result.metrics.rg_d1 ?? Infinity),
      atMost: 2.5,
    },
    {
      what: `${name}: swap's gap with 40, %`,
      value: 100 * (longer.result.metrics.rg_d1 ?? Infinity),
      atMost: 1.5,
    },
  ];
}

async function bologna(name: string): Promise<Figure[]> {
  const network = await open(name, "bologna-acosta/run.sumocfg", { model: "meso" });
  const [figures, { result, curve }] = await compare(network, { goals: true });
  const city = await certify(network, sharedPath("networks", "bologna-acosta", "acosta.rou.xml.gz"));
  const jammed = curve.filter(({ censored_by }) => censored_by === "G3").map(({ iteration }) => iteration);
  return [
    ...figures,
    excess(`${name}: the city's routes`, city),
    ratio(`${name}: swap's excess / the city's`, excessOf(result), excessOf(city), { atMost: 1 }),
    { what: `${name}: swap's last simulation with a gridlock`, value: Math.max(0, ...jammed), atMost: 7 },
  ];
}

async function wildau(name: string): Promise<Figure[]> {
  const network = await open(name, "wildau/flow1_Spaet.sumocfg", { model: "meso" });
  // Most of its trips have via edges, and would be background traffic.
  writeFileSync(
    network.path,
    readFileSync(network.path, "utf8").replace(/^import:/m, "import:\n  via: ignore"),
  );
  return (await compare(network, { goals: false }))[0];
}

/** Each solver runs on the first of the five seeds, and those plans are certified on all of them. */
async function onMatsim(name: string): Promise<Figure[]> {
  const { TABENCH_TEST_JDK: jdk, TABENCH_TEST_MATSIM: matsim, TABENCH_TOOLCHAINS: usual } = process.env;
  if (!jdk || !matsim) throw new Skip("needs TABENCH_TEST_JDK and TABENCH_TEST_MATSIM");
  const flags = { ...SIOUX_FALLS, scale: 0.02, capacityFactor: 0.2, engine: "matsim" };
  const network = { ...(await open(name, "sioux-falls", flags)), toolchains: ["jdk", "matsim"] };
  process.env.TABENCH_TOOLCHAINS = scratch();
  try {
    for (const [role, folder] of Object.entries({ jdk, matsim }))
      tabench(["toolchain", "add", role, folder, "--store", network.store]);
    const [swap, theirs] = [await solve(network, "swap"), await solve(network, "matsim")];
    return [
      excess(`${name}: swap`, swap.result),
      excess(`${name}: matsim`, theirs.result),
      ratio(`${name}: swap's excess / matsim's`, excessOf(swap.result), excessOf(theirs.result), {
        atMost: 1,
      }),
      ratio(`${name}: swap's wall time / matsim's`, swap.wall, theirs.wall),
    ];
  } finally {
    process.env.TABENCH_TOOLCHAINS = usual;
  }
}

function plain(source: string, flags: Flags, goals: boolean): (name: string) => Promise<Figure[]> {
  return async (name) => (await compare(await open(name, source, flags), { goals }))[0];
}

const NETWORKS: Record<string, (name: string) => Promise<Figure[]>> = {
  "sioux-falls": siouxFalls,
  anaheim: plain("anaheim", { ...ANAHEIM, scale: 0.5 }, true),
  bologna,
  "anaheim-sample": plain("anaheim", { ...ANAHEIM, scale: 0.08, capacityFactor: 0.1 }, true),
  wildau,
  lima: plain("lima", { lengthUnit: "ft", scale: 0.2, capacityFactor: 0.1 }, false),
  matsim: onMatsim,
};

export default async function run(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const name of process.env.SOLVER_NETWORKS?.split(",") ?? Object.keys(NETWORKS)) {
    if (!(name in NETWORKS))
      throw new Error(`no network ${name}; there are ${Object.keys(NETWORKS).join(", ")}`);
    try {
      figures.push(...(await NETWORKS[name](name)));
    } catch (error) {
      if (!(error instanceof Skip)) throw error;
      console.log(`${name} is skipped: it ${error.message}`);
    }
  }
  return figures;
}
