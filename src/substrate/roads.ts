// The speed limits, signals and turns of a network, as an engine drives them. Times are whole milliseconds, as in the
// engine, so rounding can never make a vehicle that enters later leave earlier.
import type { Crossing, Motion } from "./motion.ts";
import type { Rows } from "./rows.ts";

/** The next edge of a vehicle whose trip ends. */
export const END = -1;
export const NO_SIGNAL = -1;

/** Which vehicles leave an edge in the order in which they entered it: none, those of one turn, or all. */
export const ORDER = { none: 0, byTurn: 1, all: 2 } as const;

/** A turn is an edge together with the next edge, or with `END`. Turns are numbered by their index in `turns.items`. */
export interface Roads {
  /** The engine records each event at the end of the step in which it happens. */
  step: number;
  /** No limit or vehicle is slower than this, in metres a second. */
  minSpeed: number;
  /** By edge: `END`, and then the edges that may follow it. */
  turns: Rows;
  /** By edge: the number of equal segments that it is driven in, and the metres of each. */
  segments: Int32Array;
  segmentLength: Float64Array;
  /** By edge, one of `ORDER`. */
  order: Uint8Array;
  classes: ClassTurns[];
  limits: Limits;
  signals: Signals;
}

/** What one vehicle class meets on each turn. */
export interface ClassTurns {
  /** Indices into `limits`. The last segment has its own, because there the turn decides which lane is used. */
  approachLimit: Int32Array;
  lastLimit: Int32Array;
  /** A fixed time that the junction costs. */
  penalty: Int32Array;
  signal: Int32Array;
  /** Present only in the microscopic model. A turn to `END` crosses no junction. */
  crossings?: (Crossing | undefined)[];
  /** Whether a lone driver may be slower than its price, on a lane with a lower limit or another light. */
  lanesDiffer?: boolean[];
}

/** Speed limit `i` has the periods `start[i]` up to `start[i + 1]`, in order. The first applies from the beginning. */
export interface Limits {
  start: Int32Array;
  from: Float64Array;
  /** A driver multiplies `speed` by its speed factor, but never goes faster than `cap`. */
  speed: Float64Array;
  cap: Float64Array;
}

/** Signal `i` has the green phases `start[i]` up to `start[i + 1]`. Each includes both its ends, and the last never ends. */
export interface Signals {
  start: Int32Array;
  opens: Float64Array;
  closes: Float64Array;
  /** The total length of the signal's earlier greens. */
  greenBefore: Float64Array;
}

/** By agent. `class` is an index into the roads' `classes`, and `topSpeed` is in metres a second. */
export interface Vehicles {
  class: Int32Array;
  speedFactor: Float64Array;
  topSpeed: Float64Array;
  /** Present only in the microscopic model, where vehicles brake and accelerate, and each edge is one segment. */
  motion?: (Motion | undefined)[];
}

export interface LimitPeriod {
  from: number;
  speed: number;
  cap: number;
}

export type Green = [opens: number, closes: number];

export function limitsFrom(limits: readonly (readonly LimitPeriod[])[]): Limits {
  const periods = limits.flat();
  const column = (key: keyof LimitPeriod): Float64Array =>
    Float64Array.from(periods, (period) => period[key]);
  return { start: startsOf(limits), from: column("from"), speed: column("speed"), cap: column("cap") };
}

export function signalsFrom(signals: readonly (readonly Green[])[]): Signals {
  const start = startsOf(signals);
  const [opens, closes, greenBefore] = [0, 1, 2].map(() => new Float64Array(start[signals.length]));
  let at = 0;
  for (const greens of signals) {
    let total = 0;
    for (const green of greens) {
      [opens[at], closes[at]] = green;
      greenBefore[at++] = total;
      total += green[1] - green[0];
    }
  }
  return { start, opens, closes, greenBefore };
}

function startsOf(lists: readonly (readonly unknown[])[]): Int32Array {
  const start = new Int32Array(lists.length + 1);
  lists.forEach((list, i) => (start[i + 1] = start[i] + list.length));
  return start;
}

export function toMilliseconds(seconds: number): number {
  return Math.round(seconds * 1000);
}
