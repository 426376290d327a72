import { Driver } from "../driver.ts";
import type { Driving } from "../driving.ts";
import type { Motion } from "../motion.ts";
import { END, toMilliseconds } from "../roads.ts";
import { intervalAt } from "../visits.ts";
import { START, type Prices } from "./prices.ts";

/** A field that prices each agent's turns, laid out for searching. */
export interface TurnTable {
  driving: Driving;
  /** In the cells of `Measurements`. */
  measured: Uint8Array;
  /** Each edge's least cost, for any agent at any time. */
  cheapest: Float64Array;
}

export function turnTable(driving: Driving, travelTime: Float64Array = new Float64Array(0)): TurnTable {
  const { roads, vehicles } = driving;
  const measured = new Uint8Array(roads.segments.length * driving.n_intervals);
  for (let cell = 0; cell < travelTime.length; cell++)
    if (!Number.isNaN(travelTime[cell])) measured[cell] = 1;

  const most = (values: Float64Array): number => values.reduce((a, b) => Math.max(a, b), 0);
  const { start } = roads.turns;
  const cheapest = new Float64Array(roads.segments.length).fill(Infinity);
  const fastest = new Driver(roads);
  for (const vehicleClass of new Set(vehicles.class)) {
    fastest.setVehicle(vehicleClass, most(vehicles.speedFactor), most(vehicles.topSpeed));
    for (let edge = 0; edge < cheapest.length; edge++) {
      for (let turn = start[edge]; turn < start[edge + 1]; turn++) {
        cheapest[edge] = Math.min(cheapest[edge], fastest.leastRunningTime(edge, turn, 0, Infinity) / 1000);
      }
    }
  }
  if (vehicles.motion) discountEnds(cheapest, roads.segmentLength, vehicles.motion);
  return { driving, measured, cheapest };
}

/** Trips drive only part of their first and last edges, so those edges' least costs shrink to the shortest such part. */
function discountEnds(
  cheapest: Float64Array,
  lengths: Float64Array,
  motions: readonly (Motion | undefined)[],
): void {
  const [first, last] = [0, 1].map(() => new Float64Array(lengths.length));
  for (const motion of motions) {
    if (!motion) continue;
    if (motion.firstEdge >= 0) first[motion.firstEdge] = Math.max(first[motion.firstEdge], motion.skipFirst);
    if (motion.lastEdge >= 0) last[motion.lastEdge] = Math.max(last[motion.lastEdge], motion.skipLast);
  }
  lengths.forEach((length, edge) => {
    const skipped = first[edge] + last[edge];
    // Each of the two times is rounded to a millisecond.
    if (skipped > 0) cheapest[edge] = Math.max(0, cheapest[edge] * Math.max(0, 1 - skipped / length) - 0.002);
  });
}

/**
 * An agent's own running time, the delay measured on the turn, the red lights that it meets, and the vehicles
 * ahead that it cannot pass. An edge's cost depends on the turn that follows it. So here a place is an edge, and its
 * time is when that edge is entered.
 */
export class TurnPrices implements Prices {
  private readonly driving: Driving;
  private readonly measured: Uint8Array;
  private readonly driver: Driver;

  constructor(driving: Driving, measured: Uint8Array = new Uint8Array(0)) {
    this.driving = driving;
    this.measured = measured;
    this.driver = new Driver(driving.roads);
  }

  setAgent(agent: number): void {
    this.driver.setAgent(this.driving.vehicles, agent);
  }

  next(place: number, edge: number, ends: boolean, time: number): number {
    let enter = toMilliseconds(time);
    if (place === START) enter += this.driver.startLoss(edge);
    else enter = this.exit(place, this.driver.turnOf(place, edge), enter);
    return (ends ? this.recorded(this.exit(edge, this.driver.turnOf(edge, END), enter)) : enter) / 1000;
  }

  soonest(place: number, edge: number, ends: boolean, time: number): number {
    let enter = toMilliseconds(time);
    if (place === START) enter += this.driver.startLoss(edge);
    else enter = this.soonestExit(place, edge, enter);
    return (ends ? this.recorded(this.soonestExit(edge, END, enter)) : enter) / 1000;
  }

  latest(place: number, edge: number, ends: boolean, by: number, notBefore: number): number {
    const { step } = this.driving.roads;
    const first = toMilliseconds(notBefore);
    let enterBy = toMilliseconds(by);
    if (ends) {
      // Many walks arrive together after a red light. Asking for a strictly earlier arrival rules them all out.
      if (enterBy / 1000 >= by) enterBy--;
      enterBy = this.latestEntry(edge, END, Math.floor(enterBy / step) * step, first);
    }
    return this.latestEntry(place, edge, enterBy, first) / 1000;
  }

  arrival(walk: ArrayLike<number>, hops: number, enter: number): number {
    let time = enter;
    for (let hop = 0; hop < hops; hop++) {
      time = this.next(hop > 0 ? walk[hop - 1] : START, walk[hop], hop === hops - 1, time);
    }
    return time;
  }

  measuredHops(walk: ArrayLike<number>, hops: number, enter: number): number {
    const { driving } = this;
    let count = 0;
    for (let hop = 0, time = enter; hop < hops; hop++) {
      time = this.next(hop > 0 ? walk[hop - 1] : START, walk[hop], false, time);
      count += this.measured[walk[hop] * driving.n_intervals + this.intervalOf(time)];
    }
    return count;
  }

  /** A trip ends when the engine records it, at the end of a step. */
  private recorded(time: number): number {
    const { step } = this.driving.roads;
    return Math.ceil(time / step) * step;
  }

  private intervalOf(seconds: number): number {
    return intervalAt(this.driving.dt, this.driving.n_intervals, seconds);
  }

  private startOf(interval: number): number {
    return Math.ceil(interval * this.driving.dt * 1000);
  }

  private exit(edge: number, turn: number, enter: number): number {
    const { driver, driving } = this;
    const cell = driving.row[turn] + this.intervalOf(enter / 1000);
    const exit = driver.cross(turn, driver.atStopLine(edge, turn, enter), driving.delays[cell]);
    const crosses = exit >= driving.clearAt[cell] ? exit : driver.cross(turn, driving.clearAt[cell], 0);
    return crosses + driver.beyondLine(edge, turn);
  }

  /** Waiting can help only until the start of an interval whose delay is lower than all those before it. */
  private soonestExit(edge: number, next: number, enter: number): number {
    const { driver, driving } = this;
    const turn = driver.turnOf(edge, next);
    const row = driving.row[turn];
    let interval = this.intervalOf(enter / 1000);
    let least = driving.delays[row + interval];
    let soonest = this.exit(edge, turn, enter);
    while (least > 0 && ++interval < driving.n_intervals && this.startOf(interval) < soonest) {
      if (driving.delays[row + interval] >= least) continue;
      least = driving.delays[row + interval];
      soonest = Math.min(soonest, this.exit(edge, turn, this.startOf(interval)));
    }
    return soonest;
  }

  private latestEntry(edge: number, next: number, leaveBy: number, notBefore: number): number {
    if (leaveBy < notBefore) return -Infinity;
    const { driver, driving } = this;
    const turn = driver.turnOf(edge, next);
    const exitBy = leaveBy - driver.beyondLine(edge, turn);
    if (exitBy < notBefore) return -Infinity;
    const running = driver.leastRunningTime(edge, turn, notBefore, exitBy);
    const first = this.intervalOf(notBefore / 1000);
    const lastCrossing = driver.latestAtStopLine(turn, exitBy, 0);
    let end = exitBy - running;
    for (let interval = this.intervalOf(end / 1000); interval >= first; interval--) {
      const cell = driving.row[turn] + interval;
      const enter = Math.min(end, driver.latestAtStopLine(turn, exitBy, driving.delays[cell]) - running);
      if (enter >= this.startOf(interval) && driving.clearAt[cell] <= lastCrossing) return enter;
      end = this.startOf(interval) - 1;
    }
    return -Infinity;
  }
}
