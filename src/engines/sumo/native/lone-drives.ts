// R3 where each driver is priced. duarouter knows no signals, signs or lanes, so the second account is the
// simulator's own: some agents drive their routes again with the roads to themselves.
import type { Driving } from "../../../substrate/driving.ts";
import { Driver } from "../../../substrate/driver.ts";
import { END, toMilliseconds } from "../../../substrate/roads.ts";
import { rowOf } from "../../../substrate/rows.ts";
import type { Routes, Trace } from "../../../substrate/types.ts";
import type { CrossCheck } from "../../simulator.ts";
import type { Context } from "../context.ts";
import { standardReplay } from "../standard/replay.ts";
import type { Surroundings } from "../standard/surroundings.ts";
import { signalMargin } from "./roads.ts";

/** Seconds after a trip's end in the replay before another agent may use its junctions. A missed green costs less. */
const CLEARANCE = 300;
/** Microscopic: milliseconds by which dawdling, and the car-following model's own way of braking, may move a vehicle. */
const AT_CROSSINGS = 1500;

/** Each error is how far a lone vehicle's arrival is from the one that we price for it on empty roads. */
export async function checkLoneDrives(
  context: Context,
  around: Surroundings,
  routes: Routes,
  trace: Trace,
  { roads, vehicles }: Driving,
): Promise<CrossCheck> {
  const order = agentsApart(context, routes, trace);
  const alone: Surroundings = {
    ...around,
    traffic: {},
    attributesOf: (agent) => ({ ...around.attributesOf?.(agent), speedFactor: vehicles.speedFactor[agent] }),
  };
  const step = standardReplay({ ...context, order }, alone, routes);
  const { run, value: lone } = await context.runner.run({ ...step, label: "cross-check" });

  // A rail crossing stays open in a run with no trains.
  const driver = new Driver({ ...roads, signals: lone.driving!.roads.signals });
  const margin = await signalMargin(context.instance, around.options);
  const errors = new Float64Array(trace.arrival.length);
  // Alone, a vehicle may enter at another speed and place.
  const entering = { ...vehicles, motion: lone.driving!.vehicles.motion };
  let checked = 0;
  for (const agent of order) {
    driver.setAgent(entering, agent);
    const range = arrivalRange(
      driver,
      rowOf(routes, agent),
      toMilliseconds(lone.depart[agent] + lone.delay[agent]),
      margin,
    );
    if (!range) continue;
    const arrival = toMilliseconds(lone.arrival[agent]);
    errors[agent] = Math.max(0, range[0] - arrival, arrival - range[1]) / 1000;
    checked++;
  }
  return { runs: [run], errors, checked };
}

/** In order of departure, each agent whose route shares no junction with one that may still be under way. */
function agentsApart({ instance, order }: Context, routes: Routes, { depart, arrival }: Trace): Int32Array {
  const { origin, head } = instance;
  const freeFrom = new Float64Array(instance.nodeIds.length);
  return order.filter((agent) => {
    if (freeFrom[origin[agent]] > depart[agent]) return false;
    const route = rowOf(routes, agent);
    if (route.some((edge) => freeFrom[head[edge]] > depart[agent])) return false;
    freeFrom[origin[agent]] = arrival[agent] + CLEARANCE;
    for (const edge of route) freeFrom[head[edge]] = arrival[agent] + CLEARANCE;
    return true;
  });
}

/**
 * The first and last arrival that agree with our prices. They differ because a moment at a signal can decide
 * between this green and the next. There is none if a sign changes on the way: SUMO then ignores the speed
 * factor and top speed of a vehicle until the end of its segment. There is no last where the lanes differ.
 */
function arrivalRange(
  driver: Driver,
  route: Int32Array,
  enter: number,
  atSignals: number,
): [number, number] | undefined {
  const { step } = driver.roads;
  let first = enter + driver.startLoss(route[0]);
  let last = first;
  let bounded = true;
  for (const [hop, edge] of route.entries()) {
    const turn = driver.turnOf(edge, route[hop + 1] ?? END);
    const lastAtLine = driver.atStopLine(edge, turn, last);
    if (driver.limitChanges(turn, first - step, lastAtLine + step)) return undefined;
    const crossing = driver.crossingOf(turn);
    const margin = (driver.hasSignal(turn) ? atSignals : 0) + (crossing ? AT_CROSSINGS : 0);
    const beyond = driver.beyondLine(edge, turn);
    // A vehicle that gets there as the light turns green may lose all or none of the time of a start.
    const start = driver.hasSignal(turn) ? driver.standstillLoss(edge, turn) : 0;
    const firstAtLine = driver.atStopLine(edge, turn, first) - margin;
    first = Math.max(firstAtLine, driver.cross(turn, firstAtLine, 0) - start) + beyond;
    // Changes of speed are only estimated, so a junction may cost twice its price.
    last = driver.cross(turn, lastAtLine + margin, 0) + start + 2 * beyond;
    bounded &&= !driver.lanesDiffer(turn);
  }
  return [first, bounded ? Math.ceil(last / step) * step : Infinity];
}
