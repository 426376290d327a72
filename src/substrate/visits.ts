import { horizonOf } from "./horizon.ts";
import { methodOf } from "./method.ts";
import type { Instance, Measurements, Settings } from "./types.ts";

/** A visit that ends on an interval's boundary does not occupy the interval that begins there. */
const EXIT_MARGIN = 1e-9;

/** The interval of a time, clamped to the horizon. The floor is exact because the multiples of `dt` are. */
export function intervalOf({ dt, n_intervals }: Pick<Settings, "dt" | "n_intervals">, time: number): number {
  return intervalAt(dt, n_intervals, time);
}

/** For inner loops. `intervalOf` sees objects of so many shapes that V8 looks up their keys on every call. */
export function intervalAt(dt: number, n_intervals: number, time: number): number {
  const quotient = time / dt;
  return quotient >= n_intervals ? n_intervals - 1 : quotient > 0 ? quotient | 0 : 0;
}

/** The measurements of a network that nobody drove on. */
export function emptyMeasurements(instance: Instance): Measurements {
  const cells = instance.tail.length * instance.settings.n_intervals;
  return {
    travelTime: new Float64Array(cells).fill(NaN),
    occupancy: new Float32Array(cells),
    inflow: new Int32Array(cells),
    outflow: new Int32Array(cells),
  };
}

/** Builds measurements from vehicles' visits to edges, in memory that does not grow with their number. */
export class VisitLog {
  readonly #settings: Settings;
  /** Until `measurements` is called, `travelTime` holds sums and `occupancy` holds changes. */
  readonly #cells: Measurements;
  /** How many visits each sum holds; `undefined` once the sums have become means. */
  #timed: Int32Array | undefined;
  readonly #visitTime: Float64Array;
  readonly #lastExit: Float64Array;

  constructor(instance: Instance) {
    this.#settings = instance.settings;
    this.#cells = emptyMeasurements(instance);
    this.#timed = new Int32Array(this.#cells.inflow.length);
    this.#visitTime = new Float64Array(instance.origin.length);
    this.#lastExit = new Float64Array(instance.origin.length).fill(NaN);
  }

  /**
   * An agent's visits must come in the order that it made them. `agent` is -1 for traffic that is not
   * scored, and `exit` is NaN for a vehicle that never left.
   */
  add(agent: number, edge: number, enter: number, exit: number): void {
    const settings = this.#settings;
    const { dt, n_intervals } = settings;
    const { travelTime, occupancy, inflow, outflow } = this.#cells;
    const row = edge * n_intervals;
    const cell = row + intervalAt(dt, n_intervals, enter);
    const left = !Number.isNaN(exit);
    const end = left ? exit : Math.max(enter, horizonOf(settings));

    inflow[cell]++;
    if (left) outflow[row + intervalAt(dt, n_intervals, exit)]++;
    occupancy[cell]++;
    const vacated = intervalAt(dt, n_intervals, Math.max(enter, end - EXIT_MARGIN)) + 1;
    if (vacated < n_intervals) occupancy[row + vacated]--;

    // A stuck agent censors the plans, so its time up to the horizon reaches no score. It lets a solver see the jam.
    if (left || agent >= 0) {
      travelTime[cell] = this.#timed![cell]++ === 0 ? end - enter : travelTime[cell] + (end - enter);
    }
    if (agent >= 0) {
      const previous = this.#lastExit[agent];
      this.#visitTime[agent] += Number.isNaN(previous) || previous === enter ? exit - enter : NaN;
      this.#lastExit[agent] = exit;
    }
  }

  /** Ends the log: no visit may be added afterwards. */
  measurements(): Measurements {
    const timed = this.#timed;
    if (!timed) return this.#cells;
    const { travelTime, occupancy } = this.#cells;
    const { n_intervals } = this.#settings;
    const { keepsQueues } = methodOf(this.#settings);
    for (let row = 0; row < timed.length; row += n_intervals) {
      let present = 0;
      for (let cell = row; cell < row + n_intervals; cell++) {
        present += occupancy[cell];
        occupancy[cell] = keepsQueues || timed[cell] > 0 ? present : 0;
        if (timed[cell] > 1) travelTime[cell] /= timed[cell];
      }
    }
    this.#timed = undefined;
    return this.#cells;
  }

  /** For each agent, the sum of its visits; NaN if one did not begin as the last ended, or never ended. */
  visitTime(): Float64Array {
    return this.#visitTime;
  }
}
