/** The place of a walk that has not yet entered its first edge. */
export const START = -1;

/**
 * All that the search asks of a field. A walk is at `place` at some time and takes `edge`, which `ends` the walk
 * or leads to another place. Each kind of prices says which moment of an edge a place's time stands for.
 */
export interface Prices {
  /** The prices that follow are this agent's. */
  setAgent(agent: number): void;
  /** The time at the next place, with no waiting on the way. */
  next(place: number, edge: number, ends: boolean, time: number): number;
  /** The least `next` of this time and all later ones: that of a driver who could wait. */
  soonest(place: number, edge: number, ends: boolean, time: number): number;
  /**
   * The inverse of `next`: the latest time, from `notBefore` on, at which the edge can be taken to arrive by `by`, or
   * before it if the edge ends the walk. It may err on the late side. `rounding` bounds one addition's error.
   */
  latest(place: number, edge: number, ends: boolean, by: number, notBefore: number, rounding: number): number;
  /** When the first `hops` edges of a walk have been driven, if the first is entered at `enter`. */
  arrival(walk: ArrayLike<number>, hops: number, enter: number): number;
  /** How many of those edges were measured in the interval in which the walk enters them. */
  measuredHops(walk: ArrayLike<number>, hops: number, enter: number): number;
}
