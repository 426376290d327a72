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
  /** A hash table of the states already extended, 16 bytes each: time, place and hops. A collision only repeats work. */
  private seenTimes = new Float64Array(0);
  private seenWords = new Int32Array(0);
  /** A bit for each slot that this search has filled. The bits fit in the processor's cache, so they are tested first. */
  private filled = new Int32Array(0);
  /** The trip's `upper` with its slack. */
  private limit = Infinity;

  constructor(goal: Goal, trip: Trip, deadlines: Float64Array) {
    this.goal = goal;
    this.trip = trip;
    this.deadlines = deadlines;
  }

  /** Improves the trip's walk. True if it tried every walk inside the deadlines within `cap` expansions. */
  run(cap: number): boolean {
    const { trip, goal, path, deadlines } = this;
    const { placeAfter } = goal;
    const { start, items } = goal.graph.exits;
    const shift = Math.max(32 - MAX_SEEN_BITS, Math.clz32(cap) - 1);
    this.forgetSeen(1 << (32 - shift));
    const lastWork = trip.work + cap;
    this.limit = trip.upper + trip.slack;
    this.open = 0;
    for (let i = 0; i < trip.firstCount; i++) {
      this.extend(START, trip.firstEdges[i], trip.firstEntries[i], 1);
    }
    while (this.open > 0 && trip.upper > trip.lower) {
      if (trip.work >= lastWork) return false;
      const top = --this.open;
      const time = this.openTime[top];
      const hops = this.openHops[top];
      const place = placeAfter[(path[hops - 1] = this.openEdge[top])];
      if (!this.isNew(place, time, hops, shift)) continue;
      trip.work++;
      for (let at = start[place], end = start[place + 1]; at < end; at++) {
        const next = placeAfter[items[at]];
        // Costs are never negative, so an edge whose deadline has passed need not be priced.
        if (time <= deadlines[next] || next === goal.place) this.extend(place, items[at], time, hops + 1);
      }
    }
    return true;
  }

  private extend(from: number, edge: number, time: number, hops: number): void {
    const { trip, goal } = this;
    const place = goal.placeAfter[edge];
    const exit = goal.prices.next(from, edge, place === goal.place, time);
    if (place === goal.place) {
      if (exit >= trip.upper) return;
      this.path[hops - 1] = edge;
      trip.improve(this.path, hops, exit);
      this.limit = trip.upper + trip.slack;
    } else if (
      exit <= this.deadlines[place] &&
      exit + goal.timeLeft[place] <= this.limit &&
      goal.isWithin(place, trip.walkBound - hops)
    ) {
      const top = this.open++;
      this.openEdge[top] = edge;
      this.openTime[top] = exit;
      this.openHops[top] = hops;
    }
  }

  private forgetSeen(slots: number): void {
    if (this.seenTimes.length < 2 * slots) {
      this.seenTimes = new Float64Array(2 * slots);
      this.seenWords = new Int32Array(this.seenTimes.buffer);
      this.filled = new Int32Array(Math.ceil(slots / 32));
    }
    this.filled.fill(0, 0, Math.ceil(slots / 32));
  }

  /** A state that was only seen after more hops counts as new, because it may now finish within `walkBound`. */
  private isNew(place: number, time: number, hops: number, shift: number): boolean {
    const { seenTimes, seenWords, filled } = this;
    timeAsFloat[0] = time;
    const mixed = Math.imul(timeAsWords[0] ^ timeAsWords[1], 0x85ebca6b) + place;
    const slot = Math.imul(mixed ^ (mixed >>> 15), 0x9e3779b1) >>> shift;
    const bit = 1 << (slot & 31);
    if (
      (filled[slot >> 5] & bit) !== 0 &&
      seenTimes[2 * slot] === time &&
      seenWords[4 * slot + 2] === place &&
      seenWords[4 * slot + 3] <= hops
    ) {
      return false;
    }
    filled[slot >> 5] |= bit;
    seenTimes[2 * slot] = time;
    seenWords[4 * slot + 2] = place;
    seenWords[4 * slot + 3] = hops;
    return true;
  }
}
