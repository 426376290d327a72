import type { Goal } from "./goal.ts";
import { START } from "./prices.ts";
import type { Trip } from "./trip.ts";

const MAX_SEEN_BITS = 18;

const timeAsFloat = new Float64Array(1);
const timeAsWords = new Int32Array(timeAsFloat.buffer);

/** Depth-first search over real walks, by place and exact time, inside the deadlines. */
export class WalkSearch {
  private readonly goal: Goal;
  private readonly trip: Trip;
  private readonly deadlines: Float64Array;
  /** Walks still to extend: the last edge, the time at its place, and the number of edges. */
  private readonly openEdge: number[] = [];
  private readonly openTime: number[] = [];
  private readonly openHops: number[] = [];
  private open = 0;
  private readonly path: number[] = [];
  /** States already extended: the search's number, place, time, hops. Losing one to a collision costs only work. */
  private seen = new Float64Array(0);
  private searches = 0;

  constructor(goal: Goal, trip: Trip, deadlines: Float64Array) {
    this.goal = goal;
    this.trip = trip;
    this.deadlines = deadlines;
  }

  /** Improves the trip's walk. True if it tried every walk inside the deadlines within `cap` expansions. */
  run(cap: number): boolean {
    const { trip, goal, path } = this;
    const { placeAfter } = goal;
    const { start, items } = goal.graph.exits;
    const hopsLeft = goal.hopsLeft();
    const shift = Math.max(32 - MAX_SEEN_BITS, Math.clz32(cap) - 1);
    if (this.seen.length < 4 << (32 - shift)) this.seen = new Float64Array(4 << (32 - shift));
    const lastWork = trip.work + cap;
    this.searches++;
    this.open = 0;
    for (let i = 0; i < trip.firstCount; i++) {
      this.extend(START, trip.firstEdges[i], trip.firstEntries[i], 1, hopsLeft);
    }
    while (this.open > 0 && trip.upper > trip.lower) {
      if (trip.work >= lastWork) return false;
      const top = --this.open;
      const time = this.openTime[top];
      const hops = this.openHops[top];
      const place = placeAfter[(path[hops - 1] = this.openEdge[top])];
      if (!this.isNew(place, time, hops, shift)) continue;
      trip.work++;
      for (let at = start[place]; at < start[place + 1]; at++)
        this.extend(place, items[at], time, hops + 1, hopsLeft);
    }
    return true;
  }

  private extend(from: number, edge: number, time: number, hops: number, hopsLeft: Int32Array): void {
    const { trip, goal } = this;
    const place = goal.placeAfter[edge];
    const exit = goal.prices.next(from, edge, place === goal.place, time);
    if (place === goal.place) {
      if (exit >= trip.upper) return;
      this.path[hops - 1] = edge;
      trip.improve(this.path, hops, exit);
    } else if (
      exit <= this.deadlines[place] &&
      exit + goal.timeLeft[place] <= trip.upper + trip.slack &&
      hops + hopsLeft[place] <= trip.walkBound
    ) {
      const top = this.open++;
      this.openEdge[top] = edge;
      this.openTime[top] = exit;
      this.openHops[top] = hops;
    }
  }

  /** A state that was reached before, but by more hops, is new: it may now finish within the bound. */
  private isNew(place: number, time: number, hops: number, shift: number): boolean {
    const { seen } = this;
    timeAsFloat[0] = time;
    const mixed = Math.imul(timeAsWords[0] ^ timeAsWords[1], 0x85ebca6b) + place;
    const slot = 4 * (Math.imul(mixed ^ (mixed >>> 15), 0x9e3779b1) >>> shift);
    if (
      seen[slot] === this.searches &&
      seen[slot + 1] === place &&
      seen[slot + 2] === time &&
      seen[slot + 3] <= hops
    ) {
      return false;
    }
    seen[slot] = this.searches;
    seen[slot + 1] = place;
    seen[slot + 2] = time;
    seen[slot + 3] = hops;
    return true;
  }
}
