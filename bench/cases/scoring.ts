// Scoring on one core: real SUMO fields for two cities, and point-queue grids for size.
import { grouped } from "../../src/base/text.ts";
import { scorePlans } from "../../src/certify/score.ts";
import { Jobs } from "../../src/exec/jobs.ts";
import { checkDemand, submissionOf } from "../../src/substrate/demand-gate.ts";
import { frozenField } from "../../src/substrate/field.ts";
import { buildInstance } from "../../src/substrate/instance.ts";
import { checkReplay } from "../../src/substrate/replay-gates.ts";
import { gridData, queueReplay } from "../grid.ts";
import { simulate, type Simulated } from "../simulated.ts";
import { ratio, sharedPath, type Figure } from "../support.ts";

interface Scored {
  seconds: number;
  agents: number;
  bracket: number;
  unresolved: number;
}

async function score({ instance, routes, trace }: Simulated, jobs = 1): Promise<Scored> {
  const began = performance.now();
  const result = await scorePlans(instance, routes, trace, frozenField(instance, routes, trace), {
    jobs: new Jobs(jobs),
  });
  const seconds = (performance.now() - began) / 1000;
  if ("censor" in result) throw new Error(result.censor.message);
  const { rg_d1, rg_d1_lower, n_unresolved } = result.metrics;
  return { seconds, agents: trace.delay.length, bracket: rg_d1! - rg_d1_lower!, unresolved: n_unresolved! };
}

/** The rate over all the states, the first one's compilation included, and the widest bracket. */
function figures(name: string, scored: Scored[], atLeast?: number): Figure[] {
  const total = (key: keyof Scored): number => scored.reduce((sum, state) => sum + state[key], 0);
  const detail = `${scored.length} x ${grouped(scored[0].agents)} agents in ${total("seconds").toPrecision(3)} s`;
  return [
    { what: `${name}: agents a second`, value: total("agents") / total("seconds"), atLeast, detail },
    {
      what: `${name}: bracket on the gap`,
      value: Math.max(...scored.map((state) => state.bracket)),
      atMost: 0.001,
      detail: `${total("unresolved")} unresolved`,
    },
  ];
}

async function city(name: string, files: string, keys: object, atLeast: number): Promise<Figure[]> {
  const [network, demand] = ["net", "trips"].map((part) => sharedPath("networks", `${files}_${part}.tntp`));
  const scored: Scored[] = [];
  for (const state of await simulate({ format: "tntp", network, demand, ...keys }, 3))
    scored.push(await score(state));
  return figures(name, scored, atLeast);
}

function grid(side: number, agents: number): Simulated {
  const { data, routes } = gridData(side, agents);
  const instance = buildInstance(data);
  return { instance, routes, trace: queueReplay(instance, routes) };
}

/** Seconds for all the pure steps: construction, the hash, every gate and the score. */
async function pureSteps(state: Simulated): Promise<number> {
  const { routes, trace } = state;
  const submission = submissionOf(state.instance, routes);
  const began = performance.now();
  const instance = buildInstance(state.instance.data);
  void instance.hash;
  checkDemand(instance, submission);
  const field = frozenField(instance, routes, trace);
  checkReplay(instance, submission, routes, trace, field, { exempt: false });
  await scorePlans(instance, routes, trace, field, { jobs: new Jobs(1) });
  return (performance.now() - began) / 1000;
}

export default async function scoring(): Promise<Figure[]> {
  const siouxFalls = { time_unit: 36, lane_capacity: 5000, scale: 0.07 };
  const anaheim = { time_unit: "min", length_unit: "ft", scale: 0.5 };
  const cities = [
    ...(await city("Sioux Falls at 0.07", "sioux-falls/SiouxFalls", siouxFalls, 150_000)),
    ...(await city("Anaheim at 0.5", "anaheim/Anaheim", anaheim, 400_000)),
  ];
  const few = await pureSteps(grid(20, 30_000));
  const many = await pureSteps(grid(20, 300_000));
  const million = await score(grid(10, 1_000_000));
  const wide = grid(100, 30_000);
  const alone = await score(wide);
  return [
    ...cities,
    ratio("20 x 20 grid: 300,000 agents against 30,000", many, few, { atMost: 12 }),
    ...figures("10 x 10 grid", [million]),
    ...figures("100 x 100 grid", [alone], 10_000),
    ratio("100 x 100 grid: two jobs against one", (await score(wide, 2)).seconds, alone.seconds),
  ];
}
