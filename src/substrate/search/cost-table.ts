import { FaultError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Instance } from "../types.ts";
import { intervalAt } from "../visits.ts";
import type { Prices } from "./prices.ts";

/**
 * The frozen field, laid out for searching: by interval first, since a search reads many edges at one
 * time, and cut off where the field stops changing. A cell is `interval * edgeCount + edge`.
 */
export interface CostTable {
  dt: number;
  n_intervals: number;
  edgeCount: number;
  /** Two numbers for each cell: its cost, and the earliest exit for a driver who waits for a later interval. */
  prices: Float64Array;
  measured: Uint8Array;
  /** Each edge's least cost at any time. */
  cheapest: Float64Array;
}

export function costTable(instance: Instance, cost: Float64Array, travelTime?: Float64Array): CostTable {
  const { dt, n_intervals: full } = instance.settings;
  const edgeCount = instance.tail.length;
  const kept = liveIntervals(cost, travelTime, full);
  const prices = new Float64Array(2 * kept * edgeCount);
  const measured = new Uint8Array(kept * edgeCount);
  const cheapest = new Float64Array(edgeCount);
  for (let edge = 0; edge < edgeCount; edge++) {
    let laterExit = Infinity;
    let least = Infinity;
    for (let interval = kept - 1; interval >= 0; interval--) {
      const price = cost[edge * full + interval];
      if (!(price >= 0 && price < Infinity)) {
        const id = quoted(instance.data.edges.id[edge]);
        throw new FaultError(
          `The replay gives edge ${id} a travel time of ${price} s. Check the engine's output.`,
        );
      }
      const cell = interval * edgeCount + edge;
      prices[2 * cell] = price;
      prices[2 * cell + 1] = laterExit;
      if (isMeasured(travelTime, edge * full + interval)) measured[cell] = 1;
      laterExit = Math.min(laterExit, interval * dt + price);
      least = Math.min(least, price);
    }
    cheapest[edge] = least;
  }
  return { dt, n_intervals: kept, edgeCount, prices, measured, cheapest };
}

function isMeasured(travelTime: Float64Array | undefined, cell: number): boolean {
  return travelTime !== undefined && !Number.isNaN(travelTime[cell]);
}

/** How many intervals must be kept. After the last of them, no cost changes and nothing is measured. */
function liveIntervals(cost: Float64Array, travelTime: Float64Array | undefined, full: number): number {
  let kept = 1;
  for (let row = 0; row < cost.length; row += full) {
    const final = cost[row + full - 1];
    let last = full - 1;
    while (last >= kept - 1 && cost[row + last] === final && !isMeasured(travelTime, row + last)) last--;
    kept = Math.min(full, last + 2);
  }
  return kept;
}

/** One travel time for all who enter an edge in an interval. A place's time is when the edge before it is left. */
export class EdgePrices implements Prices {
  private readonly table: CostTable;

  constructor(table: CostTable) {
    this.table = table;
  }

  setAgent(): void {
    // Every agent pays the same.
  }

  next(_place: number, edge: number, _ends: boolean, time: number): number {
    return time + this.table.prices[2 * this.cellAt(edge, time)];
  }

  soonest(_place: number, edge: number, _ends: boolean, time: number): number {
    const { prices } = this.table;
    const at = 2 * this.cellAt(edge, time);
    const exit = time + prices[at];
    return prices[at + 1] < exit ? prices[at + 1] : exit;
  }

  latest(
    _place: number,
    edge: number,
    _ends: boolean,
    by: number,
    notBefore: number,
    rounding: number,
  ): number {
    const { dt, n_intervals, prices, edgeCount } = this.table;
    const first = intervalAt(dt, n_intervals, notBefore);
    let end = by;
    for (let interval = intervalAt(dt, n_intervals, by); interval >= first; interval--) {
      const cost = prices[2 * (interval * edgeCount + edge)];
      if (interval * dt + cost <= by) return Math.min(by - cost + rounding, end);
      end = interval * dt;
    }
    return -Infinity;
  }

  arrival(walk: ArrayLike<number>, hops: number, enter: number): number {
    let time = enter;
    for (let hop = 0; hop < hops; hop++) time += this.table.prices[2 * this.cellAt(walk[hop], time)];
    return time;
  }

  measuredHops(walk: ArrayLike<number>, hops: number, enter: number): number {
    const { prices, measured } = this.table;
    let count = 0;
    for (let hop = 0, time = enter; hop < hops; hop++) {
      const cell = this.cellAt(walk[hop], time);
      count += measured[cell];
      time += prices[2 * cell];
    }
    return count;
  }

  private cellAt(edge: number, time: number): number {
    const { dt, n_intervals, edgeCount } = this.table;
    return intervalAt(dt, n_intervals, time) * edgeCount + edge;
  }
}
