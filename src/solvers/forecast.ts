// What each edge is expected to cost: the running mean of the measured fields, corrected by a queue model for the
// vehicles that have been moved since. The model gives only that difference, so its errors vanish as the moves do.
import { engineNamed } from "../engines/registry.ts";
import type { FrozenField, Instance, Trace } from "../substrate/types.ts";
import { intervalAt } from "../substrate/visits.ts";

/** Vehicles an hour on a lane, where the edge states no capacity. */
const LANE_CAPACITY = 1800;
/** The share of that which is expected to pass signals and right of way, until a day has been measured. */
const JUNCTION_SHARE = 0.3;
/** Once an edge has delayed its vehicles by this many seconds, its capacity is estimated from its measured outflow. */
const QUEUED_S = 30;
/** The estimate is its greatest outflow over this many seconds, and at least this share of its stated capacity. */
const PEAK_S = 300;
const LEAST_SHARE = 0.25;
/** An edge with no delay is never taken to be fuller than this share of its capacity. */
const MOST_LOAD = 0.8;
/**
 * An edge's random queue, as a share of an M/M/1 queue's at the same load. Vehicles that leave one edge evenly reach the
 * next evenly, which leaves little to chance. Signals and right of way bunch them up again.
 */
const VARIABILITY = { evenFlow: 0.1, junctions: 1 };
/** Where a jam lowers an edge's capacity, flow above this share of it pays a premium, of up to this many seconds. */
const SAFE_SHARE = 0.8;
const MOST_PREMIUM_S = 60;
/** Vehicles. Less than this is no queue. */
const NEGLIGIBLE = 1e-3;

/** One simulated day. */
export interface Observation {
  day: Instance;
  trace: Pick<Trace, "measurements" | "experienced">;
  field: FrozenField;
}

export class Forecast {
  readonly #dt: number;
  readonly #intervals: number;
  readonly #freeFlow: Float64Array;
  readonly #variability: number;

  // By edge, in vehicles a second.
  readonly #stated: Float64Array;
  readonly #peak: Float64Array;
  readonly #capacity: Float64Array;
  /** Infinite where a jam does not lower the capacity. */
  readonly #safeFlow: Float64Array;
  readonly #hasQueued: Uint8Array;

  // The running means, in the cells of `Measurements`.
  readonly #cost: Float64Array;
  readonly #originWait: Float64Array;
  readonly #inflow: Float32Array;

  // In vehicles, in the same cells: the net number moved in since the last measurement, the queue that they add by the
  // interval's end, and the queue that would form if the edge carried only its safe flow.
  readonly #added: Int32Array;
  readonly #extraQueue: Float32Array;
  readonly #unsafeQueue: Float32Array;
  /** By edge, the first interval whose queues are out of date. They are worked out only when asked for. */
  readonly #stale: Int32Array;

  /** It begins with empty roads. */
  constructor({ data: { edges }, settings }: Instance) {
    const { dt, n_intervals, capacity_factor = 1, junction_control } = settings;
    const { capacityDrop } = engineNamed(settings.engine);
    const count = edges.id.length;
    const cells = count * n_intervals;
    this.#dt = dt;
    this.#intervals = n_intervals;
    this.#freeFlow = Float64Array.from(edges.fftt);
    this.#variability = VARIABILITY[junction_control ? "junctions" : "evenFlow"];
    this.#stated = Float64Array.from(
      edges.lanes,
      (lanes, edge) => ((edges.capacity?.[edge] ?? lanes * LANE_CAPACITY) * capacity_factor) / 3600,
    );
    this.#peak = new Float64Array(count);
    this.#capacity = this.#stated.map((flow) => (junction_control ? flow * JUNCTION_SHARE : flow));
    this.#safeFlow = this.#stated.map((flow, edge) =>
      capacityDrop && !edges.capacity?.[edge] ? flow * SAFE_SHARE : Infinity,
    );
    this.#hasQueued = new Uint8Array(count);
    this.#cost = new Float64Array(cells);
    edges.fftt.forEach((time, edge) => this.#cost.fill(time, edge * n_intervals, (edge + 1) * n_intervals));
    this.#originWait = new Float64Array(cells);
    this.#inflow = new Float32Array(cells);
    this.#added = new Int32Array(cells);
    this.#extraQueue = new Float32Array(cells);
    this.#unsafeQueue = new Float32Array(cells);
    this.#stale = new Int32Array(count);
  }

  /**
   * The seconds that a route is expected to take. With `cautious`, it also pays for edges that are close to a jam.
   * Cells are chosen by the mean costs alone, so that `add` can later take a vehicle out of the cells that it put it in.
   */
  price(route: Int32Array, depart: number, cautious: boolean): number {
    let time = this.#entry(route, depart);
    let more = 0;
    for (let hop = 0; hop < route.length; hop++) {
      const edge = route[hop];
      const interval = intervalAt(this.#dt, this.#intervals, time);
      const mean = this.#cost[edge * this.#intervals + interval];
      more += this.#edgeCost(edge, interval, cautious) - mean;
      time += mean;
    }
    return time + more - depart;
  }

  /** Puts vehicles on a route, or takes them off it. */
  add(route: Int32Array, depart: number, vehicles: number): void {
    let time = this.#entry(route, depart);
    for (let hop = 0; hop < route.length; hop++) {
      const edge = route[hop];
      const interval = intervalAt(this.#dt, this.#intervals, time);
      const cell = edge * this.#intervals + interval;
      this.#added[cell] += vehicles;
      if (interval < this.#stale[edge]) this.#stale[edge] = interval;
      time += this.#cost[cell];
    }
  }

  /** Every edge's price, for a search. */
  field(cautious: boolean): FrozenField {
    const cost = this.#cost.slice();
    this.#correct(cost, cautious);
    return { cost, originWait: this.#originWait };
  }

  get hasPremium(): boolean {
    return this.#safeFlow.some(Number.isFinite);
  }

  /** From now on, edges may fill until they jam. */
  dropPremium(): void {
    this.#safeFlow.fill(Infinity);
    this.#unsafeQueue.fill(0);
  }

  /** Blends in days on which everyone drove the present routes. Together they get `weight`, from 0 to 1. */
  observe(days: readonly Observation[], weight: number): void {
    const [cost, originWait, inflow] = [this.#cost, this.#originWait, this.#inflow];
    const added = this.#added;
    this.#correct(cost, false);
    const [kept, share] = [1 - weight, weight / days.length];
    for (let cell = 0; cell < cost.length; cell++) {
      cost[cell] *= kept;
      originWait[cell] *= kept;
      inflow[cell] = kept * Math.max(0, inflow[cell] + added[cell]);
    }
    for (const { field, trace } of days) {
      const { cost: dayCost, originWait: dayWait } = field;
      const { inflow: dayInflow, outflow } = trace.measurements;
      for (let cell = 0; cell < cost.length; cell++) {
        cost[cell] += share * dayCost[cell];
        originWait[cell] += share * dayWait[cell];
        inflow[cell] += share * dayInflow[cell];
      }
      this.#learnCapacities(dayCost, outflow);
    }
    this.#added.fill(0);
    this.#stale.fill(0);
  }

  /** Turns the mean costs, or a copy of them, into prices. Most cells have no queue, and so keep their mean. */
  #correct(cost: Float64Array, cautious: boolean): void {
    const [intervals, extraQueue, unsafeQueue] = [this.#intervals, this.#extraQueue, this.#unsafeQueue];
    for (let edge = 0, cell = 0; cell < cost.length; edge++) {
      this.#advance(edge, intervals - 1);
      for (let interval = 0, before = 0; interval < intervals; interval++, before = extraQueue[cell++]) {
        if (before === 0 && extraQueue[cell] === 0 && unsafeQueue[cell] === 0) continue;
        cost[cell] = this.#edgeCost(edge, interval, cautious);
      }
    }
  }

  #learnCapacities(cost: Float64Array, outflow: Int32Array): void {
    const window = Math.ceil(PEAK_S / this.#dt);
    for (let edge = 0; edge < this.#capacity.length; edge++) {
      const row = edge * this.#intervals;
      let passed = 0;
      let most = 0;
      const queued = this.#freeFlow[edge] + QUEUED_S;
      for (let cell = row, end = row + this.#intervals; cell < end; cell++) {
        passed += outflow[cell] - (cell - window >= row ? outflow[cell - window] : 0);
        if (passed > most) most = passed;
        if (cost[cell] > queued) this.#hasQueued[edge] = 1;
      }
      this.#peak[edge] = Math.max(this.#peak[edge], most / (window * this.#dt));
      const least = this.#stated[edge] * (this.#hasQueued[edge] ? LEAST_SHARE : 1);
      this.#capacity[edge] = Math.max(this.#peak[edge], least);
    }
  }

  #entry(route: Int32Array, depart: number): number {
    return (
      depart + this.#originWait[route[0] * this.#intervals + intervalAt(this.#dt, this.#intervals, depart)]
    );
  }

  #edgeCost(edge: number, interval: number, cautious: boolean): number {
    if (interval >= this.#stale[edge]) this.#advance(edge, interval);
    const cell = edge * this.#intervals + interval;
    const mean = this.#cost[cell];
    const extra = (this.#extraQueue[cell] + (interval > 0 ? this.#extraQueue[cell - 1] : 0)) / 2;
    const cost = Math.max(Math.min(mean, this.#freeFlow[edge]), mean + extra / this.#capacity[edge]);
    if (!cautious || this.#unsafeQueue[cell] === 0) return cost;
    // A real queue already deters drivers, so the premium is a least delay and is not added to it.
    const premium = Math.min(MOST_PREMIUM_S, this.#unsafeQueue[cell] / this.#safeFlow[edge]);
    return Math.max(cost, this.#freeFlow[edge] + premium);
  }

  /**
   * Brings an edge's queues up to date as far as `last`. A queue of q vehicles keeps its edge busy for a share
   * q / (q + variability) of the time, as a steady queue does. So an extra vehicle delays all who follow it in a long
   * queue, and is soon forgotten on a free road. Each interval is one implicit Euler step, a quadratic in the new queue.
   */
  #advance(edge: number, last: number): void {
    const capacity = this.#capacity[edge];
    const safeFlow = this.#safeFlow[edge];
    const variability = this.#variability;
    const served = capacity * this.#dt;
    const row = edge * this.#intervals;
    const extraQueue = this.#extraQueue;
    const unsafeQueue = this.#unsafeQueue;
    let interval = this.#stale[edge];
    let extraBefore = interval > 0 ? extraQueue[row + interval - 1] : 0;
    let unsafeBefore = interval > 0 ? unsafeQueue[row + interval - 1] : 0;
    for (; interval <= last; interval++) {
      const cell = row + interval;
      const added = this.#added[cell];
      let extra = extraBefore + added;
      if (Math.abs(extra) < NEGLIGIBLE) extra = 0;
      else {
        const load = Math.min(MOST_LOAD, this.#inflow[cell] / served);
        const queue = Math.max(
          (this.#cost[cell] - this.#freeFlow[edge]) * capacity,
          (variability * load) / (1 - load),
        );
        const waiting = Math.max(0, queue + extra + (served * queue) / (queue + variability));
        const spare = served + variability - waiting;
        extra = (Math.sqrt(spare * spare + 4 * variability * waiting) - spare) / 2 - queue;
      }
      extraQueue[cell] = extraBefore = Math.fround(extra);

      if (safeFlow === Infinity) continue;
      const unsafe = unsafeBefore + this.#inflow[cell] + added - safeFlow * this.#dt;
      // It is bounded so that the premium ends soon after the heavy flow does.
      unsafeBefore = unsafe > 0 ? Math.fround(Math.min(unsafe, 2 * MOST_PREMIUM_S * safeFlow)) : 0;
      unsafeQueue[cell] = unsafeBefore;
    }
    this.#stale[edge] = interval;
  }
}
