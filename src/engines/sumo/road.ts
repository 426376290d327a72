// How an edge of a compiled network becomes a mesoscopic road with its free-flow time, capacity and storage.
import type { Instance } from "../../substrate/types.ts";

export interface Road {
  /** In metres and m/s. Their ratio is always the edge's free-flow time. */
  length: number;
  speed: number;
  /** The `<meso>` attributes of a type of its own, unless SUMO's defaults hold. */
  meso?: Record<string, number>;
}

/** Metres. netconvert silently stretches an edge under 0.1 m; this leaves a margin. */
export const MIN_LENGTH = 0.105;
/** The metres of lane that SUMO's default car takes in a queue. */
const CAR_SPACE = 7.5;
/** SUMO drives no slower than 0.05 m/s. */
const MIN_SPEED = 0.1;
/** Vehicles an hour. SUMO counts whole milliseconds, which cannot tell shorter headways apart. */
const MAX_CAPACITY = 360_000;
/** SUMO lets vehicles depart, and lets blocked ones try again, only this often. */
const STEP_S = 1;
/** SUMO's own net headways in seconds, from a free or jammed segment into a free or jammed one. */
const DEFAULT_HEADWAYS = { tauff: 1.13, taufj: 1.13, taujf: 1.73, taujj: 1.4 };

export function roadOf({ data: { edges }, settings }: Instance, edge: number): Road {
  const { canon_speed_mps, capacity_factor: factor = 1, profile } = settings;
  const fftt = edges.fftt[edge];
  const speed = edges.speed?.[edge] ?? canon_speed_mps;
  const capacity = edges.capacity?.[edge];
  // A sample of the demand gets a shorter and slower road, which holds fewer vehicles for the same time.
  const length = fftt * Math.max(speed * factor, MIN_SPEED);
  if (capacity) return queueOf(fftt, length, edges.lanes[edge], capacity * factor);
  if (factor !== 1) {
    const headways = Object.entries(DEFAULT_HEADWAYS).map(([name, tau]) => [name, tau / factor] as const);
    return { ...drivenIn(fftt, Math.max(length, MIN_LENGTH)), meso: Object.fromEntries(headways) };
  }
  // The standard profile keeps a tiny edge's time by speeding it up.
  if (profile === "standard" && fftt * speed < MIN_LENGTH) return drivenIn(fftt, MIN_LENGTH);
  return { length: fftt * speed, speed };
}

function drivenIn(seconds: number, length: number): Road {
  return { length, speed: length / seconds };
}

/**
 * A queue that lets out `capacity` vehicles an hour however full it is. As in MATSim, its storage is rounded
 * up to whole vehicles, and grows where the road could not hold the vehicles that drive on it at capacity.
 */
function queueOf(fftt: number, realLength: number, lanes: number, capacity: number): Road {
  const headway = (3600 * lanes) / Math.min(capacity, MAX_CAPACITY);
  // A vehicle that ends its trip holds back only those already behind it on its segment. Where the next may not
  // have entered yet, a segment in front keeps them apart.
  const segments = fftt < headway + STEP_S ? 2 : 1;
  const cars = Math.ceil(Math.max(realLength / segments / CAR_SPACE, (fftt / segments + STEP_S) / headway));
  // The margin keeps the last car's place from being lost to rounding.
  const edgeLength = cars * CAR_SPACE + 0.01;
  const road = drivenIn(fftt, segments * edgeLength);
  // SUMO adds the time that a car takes to drive its own space. With room for `cars`, that is under `headway`.
  const tau = headway - CAR_SPACE / road.speed;
  // Between two jammed segments SUMO multiplies the headway by the queue's length, so these never count as jammed.
  return { ...road, meso: { tauff: tau, taufj: tau, taujf: tau, taujj: tau, jamThreshold: 2, edgeLength } };
}
