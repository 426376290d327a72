// Holds the savings that a score promises against what drivers save when SUMO really drives them another way.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sum } from "../src/base/arithmetic.ts";
import type { Trial } from "../src/certify/equilibrium/trial.ts";
import { reroute } from "../src/certify/reroute.ts";
import { scorePlans } from "../src/certify/score.ts";
import { Sources } from "../src/formats/sources.ts";
import { readPlans } from "../src/scenario/plans.ts";
import { checkDemand } from "../src/substrate/demand-gate.ts";
import { frozenField, routeArrival } from "../src/substrate/field.ts";
import type { Metrics } from "../src/substrate/metrics.ts";
import { rowOf, rowsFrom } from "../src/substrate/rows.ts";
import type { FrozenField, Instance, Routes, Trace } from "../src/substrate/types.ts";
import { randomScenario, seeded, WAVE_SIZE, type Variant } from "./random-network.ts";
import { withScenario } from "./simulated.ts";
import { scratch } from "./support.ts";

export interface Driven {
  routes: Routes;
  trace: Trace;
  field: FrozenField;
  metrics: Metrics;
}

async function replay(trial: Trial, routes: Routes): Promise<Trace> {
  return (await trial.workspace.runner.run((await trial.simulator()).replay(routes, trial.instance))).value;
}

/** Replays the routes of a plans file. */
export async function replayPlans(trial: Trial, file: string): Promise<Omit<Driven, "metrics">> {
  const { instance } = trial;
  const demand = checkDemand(instance, await readPlans(new Sources(), file, instance));
  if ("censor" in demand) throw new Error(demand.censor.message);
  const { routes } = demand;
  const trace = await replay(trial, routes);
  return { routes, trace, field: frozenField(instance, routes, trace) };
}

/** Replays and scores them. */
export async function drivePlans(trial: Trial, file: string): Promise<Driven> {
  const { routes, trace, field } = await replayPlans(trial, file);
  const score = await scorePlans(trial.instance, routes, trace, field, trial.workspace);
  if ("censor" in score) throw new Error(score.censor.message);
  return { routes, trace, field, metrics: score.metrics };
}

function withMoves(routes: Routes, moved: (agent: number) => ArrayLike<number> | undefined): Routes {
  return rowsFrom(Array.from(routes.start.subarray(1), (_, agent) => moved(agent) ?? rowOf(routes, agent)));
}

/** The seconds that `count` random improvers are promised, and that they save when each moves by itself, or all move `together`. */
export async function moveImprovers(
  trial: Trial,
  { routes, trace, field }: Driven,
  count: number,
  seed: number,
  together = false,
): Promise<{ promised: number; saved: number }> {
  const { instance } = trial;
  const best = await reroute(instance, routes, field, trace.measurements, () => true);
  const arrival = (taken: Routes, agent: number): number =>
    routeArrival(instance, field, taken, agent, trace.depart[agent] + trace.delay[agent]);
  const gains = trace.arrival.map((_, agent) => arrival(routes, agent) - arrival(best, agent));
  const random = seeded(seed);
  const lots = gains.map(random);
  const improvers = [...gains.keys()].filter((agent) => gains[agent] > 0).sort((a, b) => lots[a] - lots[b]);
  if (improvers.length < count) throw new Error(`only ${improvers.length} agents can improve`);
  let [promised, saved] = [0, 0];
  const movers = improvers.slice(0, count);
  for (const group of together ? [movers] : movers.map((mover) => [mover])) {
    const after = await replay(
      trial,
      withMoves(routes, (agent) => (group.includes(agent) ? rowOf(best, agent) : undefined)),
    );
    for (const mover of group) {
      promised += gains[mover];
      // A change anywhere gives a microscopic run other random numbers, and so other waits to enter.
      saved += trace.experienced[mover] - after.experienced[mover];
      if (instance.settings.model) saved -= trace.delay[mover] - after.delay[mover];
    }
  }
  return { promised, saved };
}

/** Every route of an agent, on a network with no cycle. */
function allRoutes({ successors, vehicleClass, firstEdge, lastEdge }: Instance, agent: number): number[][] {
  const onFrom = (edge: number): number[][] =>
    edge === lastEdge[agent]
      ? [[edge]]
      : [...rowOf(successors[vehicleClass[agent]], edge)].flatMap(onFrom).map((rest) => [edge, ...rest]);
  return onFrom(firstEdge[agent]);
}

export interface Gaps {
  scored: number;
  simulated: number;
  /** R3's largest error, in seconds. */
  crossCheck: number;
}

/**
 * The gap of a random scenario's routes, as scored and as found by simulating every route of every agent. Waves
 * of agents never meet, so one agent of each wave is moved in a run.
 */
export async function gapsOfRandomScenario(seed: number, variant: Variant = {}): Promise<Gaps> {
  const folder = scratch();
  for (const [name, text] of Object.entries(await randomScenario(seed, variant)))
    writeFileSync(join(folder, name), text);
  const keys = {
    model: variant.model,
    junction_control: true,
    import: { format: "sumo", config: join(folder, "run.sumocfg") },
  };
  return withScenario(keys, async (trial) => {
    const { routes, trace, field, metrics } = await drivePlans(trial, join(folder, "demand.rou.xml"));
    const choices = Array.from(trace.arrival, (_, agent) => allRoutes(trial.instance, agent));
    const least = trace.experienced.slice();
    for (let member = 0; member < WAVE_SIZE; member++) {
      for (let choice = 0; choices.some((all) => choice < all.length); choice++) {
        const moved = (agent: number): number[] | undefined =>
          agent % WAVE_SIZE === member ? choices[agent][choice] : undefined;
        const { experienced } = await replay(trial, withMoves(routes, moved));
        experienced.forEach((time, agent) => moved(agent) && (least[agent] = Math.min(least[agent], time)));
      }
    }
    const { errors } = await (await trial.simulator()).crossCheck(routes, trace, field);
    const simulated = 1 - sum(least) / sum(trace.experienced);
    return { scored: metrics.rg_d1!, simulated, crossCheck: Math.max(...errors) };
  });
}
