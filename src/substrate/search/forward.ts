import type { Goal } from "./goal.ts";
import { Heap } from "./heap.ts";
import { Labels } from "./labels.ts";
import { START } from "./prices.ts";
import type { Trip } from "./trip.ts";

/**
 * A* that keeps one arrival for each place, and reopens a place that improves.
 *
 * If the driver may wait, the field is FIFO and the arrivals are the earliest possible, so they bound every
 * real walk from below. If not, they belong to real walks, though perhaps not the best.
 */
export class ForwardSearch {
  readonly labels: Labels;
  private readonly goal: Goal;
  private readonly trip: Trip;
  private readonly mayWait: boolean;
  private readonly heap = new Heap();
  private readonly viaEdge: Int32Array;
  private readonly viaPlace: Int32Array;
  private readonly path: number[] = [];

  constructor(goal: Goal, trip: Trip, { mayWait }: { mayWait: boolean }) {
    this.goal = goal;
    this.trip = trip;
    this.mayWait = mayWait;
    this.labels = new Labels(goal.place + 1, Infinity);
    this.viaEdge = new Int32Array(goal.place + 1);
    this.viaPlace = new Int32Array(goal.place + 1);
  }

  /** Returns the arrival at the goal, and offers the trip the walk that led there. */
  run(): number {
    const { trip, goal } = this;
    this.labels.clear();
    this.heap.size = 0;
    const limit = trip.upper + trip.slack;
    for (let i = 0; i < trip.firstCount; i++)
      this.relax(START, trip.firstEdges[i], trip.firstEntries[i], limit);
    this.expand(true);
    const arrival = this.labels.time[goal.place];
    if (arrival < trip.upper) this.offerWalk();
    return arrival;
  }

  /** Goes on until every place that a walk as good as the trip's could pass has its final label. */
  finish(): void {
    this.expand(false);
  }

  private expand(stopAtGoal: boolean): void {
    const { heap, goal } = this;
    const { timeLeft, placeAfter } = goal;
    const { start, items } = goal.graph.exits;
    const { time: arrivals } = this.labels;
    const { slack } = this.trip;
    const limit = this.trip.upper + slack;
    while (heap.size > 0) {
      const key = heap.leastKey;
      if (key > limit || (stopAtGoal && key > arrivals[goal.place] + slack)) return;
      const place = heap.pop();
      const time = arrivals[place];
      if (key > time + timeLeft[place]) continue;
      for (let at = start[place], end = start[place + 1]; at < end; at++) {
        const next = placeAfter[items[at]];
        // Costs are never negative, so these two tests rule out many edges without pricing them.
        if (time < arrivals[next] && time + timeLeft[next] <= limit)
          this.relax(place, items[at], time, limit);
      }
    }
  }

  private relax(from: number, edge: number, time: number, limit: number): void {
    const { goal } = this;
    const { prices } = goal;
    const place = goal.placeAfter[edge];
    const ends = place === goal.place;
    const exit = this.mayWait ? prices.soonest(from, edge, ends, time) : prices.next(from, edge, ends, time);
    if (exit >= this.labels.time[place]) return;
    const key = exit + goal.timeLeft[place];
    if (key > limit) return;
    this.labels.set(place, exit);
    this.viaEdge[place] = edge;
    this.viaPlace[place] = from;
    if (!ends) this.heap.push(key, place);
  }

  /** Drives the path to the goal with no waiting, and keeps it if it is the best so far. */
  private offerWalk(): void {
    const { trip, path, viaEdge, viaPlace } = this;
    const { prices, place: end } = this.goal;
    let hops = 0;
    for (let place = end; place >= 0; place = viaPlace[place]) hops++;
    if (hops > trip.walkBound) return;
    while (path.length < hops) path.push(0);
    for (let place = end, hop = hops; place >= 0; place = viaPlace[place]) path[--hop] = viaEdge[place];
    const time = prices.arrival(path, hops, trip.entryOf(path[0]));
    if (time < trip.upper) trip.improve(path, hops, time);
  }
}
