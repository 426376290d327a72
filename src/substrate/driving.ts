// What a trace and a field hold where each driver has prices of its own. `delays.ts` makes both.
import type { Roads, Vehicles } from "./roads.ts";

/** By interval of entry, for the vehicles that took one turn: their delays, and when the first and last left. */
export interface Tally {
  total: Float64Array;
  count: Int32Array;
  firstExit: Int32Array;
  lastExit: Int32Array;
}

/** What a replay shows of how each vehicle is driven. `tallies` has the turns that were taken. */
export interface MeasuredDriving {
  roads: Roads;
  vehicles: Vehicles;
  tallies: ReadonlyMap<number, Tally>;
}

/** All that prices a turn for an agent. An interval of entry has the cell `row[turn] + interval`. */
export interface Driving {
  roads: Roads;
  vehicles: Vehicles;
  dt: number;
  n_intervals: number;
  row: Int32Array;
  delays: Int32Array;
  /** When the vehicles ahead have left. It never falls from one interval to the next. */
  clearAt: Int32Array;
}
