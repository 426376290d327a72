// The delay that other traffic causes: what is left of a visit once the vehicle's own running time and the red
// lights are taken out. It is counted in milliseconds of green, since a queue moves only then.
import { getOrInsert } from "../base/maps.ts";
import { Driver } from "./driver.ts";
import type { Driving, MeasuredDriving, Tally } from "./driving.ts";
import { horizonOf } from "./horizon.ts";
import type { Motion } from "./motion.ts";
import { ORDER, toMilliseconds, type Roads } from "./roads.ts";
import type { Measurements, Settings } from "./types.ts";
import { intervalOf } from "./visits.ts";

/** Later than any horizon, in milliseconds. */
const NEVER = 2 ** 31 - 1;

/** Measures delays from vehicles' visits to edges, one vehicle after another. */
export class DelayLog {
  readonly tallies = new Map<number, Tally>();
  readonly #settings: Settings;
  readonly #driver: Driver;
  /** When the vehicle's last visit ended: in seconds as recorded, and in milliseconds as near as we can tell. */
  #lastExit = NaN;
  #clock = 0;
  #accelerates = false;

  constructor(settings: Settings, roads: Roads) {
    this.#settings = settings;
    this.#driver = new Driver(roads);
  }

  /** The visits that follow are this vehicle's. */
  follow(vehicleClass: number, speedFactor: number, topSpeed: number, motion?: Motion): void {
    this.#driver.setVehicle(vehicleClass, speedFactor, topSpeed, motion);
    this.#accelerates = motion !== undefined;
    this.#lastExit = NaN;
  }

  /**
   * `exit` is NaN for a vehicle that never left. Recorded times are rounded up to a step, which would show as
   * a delay on every other edge. So the vehicle is taken to drive freely for as long as the record allows it.
   */
  add(edge: number, next: number, enter: number, exit: number): void {
    const driver = this.#driver;
    const { step } = driver.roads;
    const turn = driver.turnOf(edge, next);
    if (turn < 0) return;
    const entered = enter === this.#lastExit ? this.#clock : toMilliseconds(enter) + driver.startLoss(edge);
    const recorded = toMilliseconds(Number.isNaN(exit) ? horizonOf(this.#settings) : exit);
    const arrive = driver.atStopLine(edge, turn, entered);
    const free = driver.cross(turn, arrive, 0);
    const heldUp = free <= recorded - step;
    let left = heldUp ? recorded - (step >> 1) : Math.min(free, recorded);
    if (this.#accelerates) {
      // A price charges for acceleration before the vehicle has really lost that time, so a vehicle can be ahead of its
      // price. It then keeps the priced time, unless being early got it through a light. A vehicle that crosses just
      // outside a green phase, as late in the amber, counts as inside it.
      const [opens, closes] = driver.greenNear(turn, left);
      if (free <= closes) left = heldUp ? Math.max(free, opens, Math.min(left, closes - 1)) : free;
    }

    const { n_intervals } = this.#settings;
    const { total, count, firstExit, lastExit } = getOrInsert(this.tallies, turn, () => ({
      total: new Float64Array(n_intervals),
      count: new Int32Array(n_intervals),
      firstExit: new Int32Array(n_intervals).fill(NEVER),
      lastExit: new Int32Array(n_intervals),
    }));
    const interval = intervalOf(this.#settings, entered / 1000);
    // The end of one green and the start of the next are the same green time. One more millisecond tells them apart.
    if (heldUp) total[interval] += driver.greenClock(turn, left) - driver.greenClock(turn, arrive) + 1;
    count[interval]++;
    firstExit[interval] = Math.min(firstExit[interval], left);
    lastExit[interval] = Math.max(lastExit[interval], left);
    this.#lastExit = exit;
    this.#clock = left + driver.beyondLine(edge, turn);
  }
}

/** A turn that nobody took in an interval has the delay of its edge. */
export function completedDriving(
  { dt, n_intervals }: Settings,
  { occupancy }: Measurements,
  { roads, vehicles, tallies }: MeasuredDriving,
): Driving {
  const { start, items } = roads.turns;
  const row = new Int32Array(items.length);
  // Edges that nobody drove on share the first row, which holds nobody up.
  const none = new Int32Array(n_intervals);
  const rows: { delays: Int32Array; clearAt: Int32Array }[] = [{ delays: none, clearAt: none }];
  const addRow = (delays: Int32Array, clearAt: Int32Array): number =>
    (rows.push({ delays, clearAt }) - 1) * n_intervals;
  roads.order.forEach((order, edge) => {
    const turns = Array.from({ length: start[edge + 1] - start[edge] }, (_, i) => start[edge] + i);
    const taken = turns.flatMap((turn) => tallies.get(turn) ?? []);
    if (taken.length === 0) return;
    const ofEdge = edgeDelays(taken, occupancy.subarray(edge * n_intervals, (edge + 1) * n_intervals));
    const edgeClearAt = order === ORDER.all ? clearTimes(taken) : none;
    row.fill(addRow(ofEdge, edgeClearAt), start[edge], start[edge + 1]);
    for (const turn of turns) {
      const tally = tallies.get(turn);
      if (!tally) continue;
      const { total, count } = tally;
      const delays = ofEdge.map((delay, i) => (count[i] > 0 ? Math.round(total[i] / count[i]) : delay));
      row[turn] = addRow(delays, order === ORDER.byTurn ? clearTimes([tally]) : edgeClearAt);
    }
  });
  const joined = (key: "delays" | "clearAt"): Int32Array => {
    const cells = new Int32Array(rows.length * n_intervals);
    rows.forEach((values, i) => cells.set(values[key], i * n_intervals));
    return cells;
  };
  return { roads, vehicles, dt, n_intervals, row, delays: joined("delays"), clearAt: joined("clearAt") };
}

/** If nobody entered the edge, the last measurement holds only while it is occupied, as for travel times. */
function edgeDelays(taken: readonly Tally[], occupancy: Float32Array): Int32Array {
  const delays = new Int32Array(occupancy.length);
  for (let interval = 0, last = 0; interval < delays.length; interval++) {
    let total = 0;
    let count = 0;
    for (const tally of taken) {
      total += tally.total[interval];
      count += tally.count[interval];
    }
    if (count > 0) delays[interval] = last = Math.round(total / count);
    else if (occupancy[interval] > 0) delays[interval] = last;
  }
  return delays;
}

/** By interval: when the vehicles that entered earlier have all left, or when one that entered later did, if sooner. */
function clearTimes(taken: readonly Tally[]): Int32Array {
  const clearAt = new Int32Array(taken[0].count.length);
  for (let interval = 1, last = 0; interval < clearAt.length; interval++) {
    for (const { lastExit } of taken) last = Math.max(last, lastExit[interval - 1]);
    clearAt[interval] = last;
  }
  for (let interval = clearAt.length - 1, first = NEVER; interval >= 0; interval--) {
    for (const { firstExit } of taken) first = Math.min(first, firstExit[interval]);
    clearAt[interval] = Math.min(clearAt[interval], first);
  }
  return clearAt;
}
