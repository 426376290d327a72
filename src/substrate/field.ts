import { getOrInsert } from "../base/maps.ts";
import { completedDriving } from "./delays.ts";
import type { Driving } from "./driving.ts";
import { horizonOf } from "./horizon.ts";
import { rowOf } from "./rows.ts";
import { TurnPrices } from "./search/turn-prices.ts";
import type { FrozenField, Instance, Measurements, Routes, Trace } from "./types.ts";
import { intervalAt } from "./visits.ts";

/** Prices hold tables as large as the network, so all the routes on a field share one. */
const turnPrices = new WeakMap<Driving, TurnPrices>();

/** The costs that a replay leaves behind. The trace may hold agents that never departed or arrived. */
export function frozenField(instance: Instance, routes: Routes, trace: Trace): FrozenField {
  return {
    cost: completedCosts(instance, trace.measurements),
    originWait: originWaits(instance, routes, trace),
    ...(trace.driving && { driving: completedDriving(instance.settings, trace.measurements, trace.driving) }),
  };
}

/**
 * An unmeasured interval keeps the last measurement only while the edge is occupied. Carrying it
 * forward blindly would let two slow vehicles make an empty road look jammed.
 */
function completedCosts({ data, settings }: Instance, { travelTime, occupancy }: Measurements): Float64Array {
  const cost = new Float64Array(travelTime.length);
  let cell = 0;
  for (const freeFlow of data.edges.fftt) {
    let last = freeFlow;
    for (const end = cell + settings.n_intervals; cell < end; cell++) {
      if (Number.isNaN(travelTime[cell])) cost[cell] = occupancy[cell] > 0 ? last : freeFlow;
      else cost[cell] = last = travelTime[cell];
    }
  }
  return cost;
}

function originWaits({ data, settings, tail }: Instance, routes: Routes, trace: Trace): Float64Array {
  const { depart } = data.agents;
  const wait = new Float64Array(tail.length * settings.n_intervals);
  const starts = new Int32Array(wait.length);
  const { dt, n_intervals } = settings;
  const cells = new Int32Array(depart.length);
  for (let agent = 0; agent < depart.length; agent++) {
    const cell = routes.items[routes.start[agent]] * n_intervals + intervalAt(dt, n_intervals, depart[agent]);
    const delay = trace.delay[agent];
    // An agent that never got onto the network waited until the horizon.
    wait[cell] += Number.isNaN(delay) ? horizonOf(settings) - depart[agent] : delay;
    starts[cell]++;
    cells[agent] = cell;
  }
  for (const cell of cells) {
    wait[cell] /= starts[cell];
    starts[cell] = 1;
  }
  return wait;
}

/**
 * When an agent that enters its first edge at `enter` leaves its last, with no waiting on the way.
 * With `atLeastFreeFlow`, no edge costs less than its `fftt`, which is how SUMO's router prices a route.
 */
export function routeArrival(
  { settings, data }: Instance,
  field: FrozenField,
  routes: Routes,
  agent: number,
  enter: number,
  atLeastFreeFlow = false,
): number {
  const { driving } = field;
  if (driving) {
    const prices = getOrInsert(turnPrices, driving, () => new TurnPrices(driving));
    const route = rowOf(routes, agent);
    prices.setAgent(agent);
    return prices.arrival(route, route.length, enter);
  }
  const { dt, n_intervals } = settings;
  let time = enter;
  for (let at = routes.start[agent]; at < routes.start[agent + 1]; at++) {
    const edge = routes.items[at];
    const cost = field.cost[edge * n_intervals + intervalAt(dt, n_intervals, time)];
    time += atLeastFreeFlow ? Math.max(cost, data.edges.fftt[edge]) : cost;
  }
  return time;
}

/** The field's time for an agent's route, entered at its scheduled departure with no origin wait. */
export function routeCost(
  instance: Instance,
  field: FrozenField,
  routes: Routes,
  agent: number,
  { atLeastFreeFlow = false } = {},
): number {
  const depart = instance.data.agents.depart[agent];
  return routeArrival(instance, field, routes, agent, depart, atLeastFreeFlow) - depart;
}
