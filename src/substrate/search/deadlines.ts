import type { Goal } from "./goal.ts";
import { Heap } from "./heap.ts";
import { Labels } from "./labels.ts";
import type { Trip } from "./trip.ts";

/** Dijkstra backward from the goal: for each place, the latest time from which a walk could still meet a target. */
export class Deadlines {
  readonly labels: Labels;
  private readonly goal: Goal;
  private readonly trip: Trip;
  private readonly earliest: Float64Array;
  private readonly heap = new Heap();

  /** Places whose deadline falls before their `earliest` arrival are left out. */
  constructor(goal: Goal, trip: Trip, earliest: Float64Array) {
    this.goal = goal;
    this.trip = trip;
    this.earliest = earliest;
    this.labels = new Labels(goal.place + 1, -Infinity);
  }

  compute(target: number): void {
    const { goal, heap, labels } = this;
    const { start, items } = goal.graph.entries;
    labels.clear();
    for (const edge of goal.endEdges) this.relax(edge, target);
    while (heap.size > 0) {
      const deadline = -heap.leastKey;
      const place = heap.pop();
      if (deadline < labels.time[place]) continue;
      this.trip.work++;
      for (let at = start[place]; at < start[place + 1]; at++) {
        if (goal.placeAfter[items[at]] === place) this.relax(items[at], deadline);
      }
    }
  }

  private relax(edge: number, exitBy: number): void {
    const { goal, labels, earliest } = this;
    const { start, items } = goal.graph.placesBefore;
    const ends = goal.placeAfter[edge] === goal.place;
    for (let at = start[edge]; at < start[edge + 1]; at++) {
      const place = items[at];
      const notBefore = Math.max(earliest[place], labels.time[place]);
      if (notBefore > exitBy) continue;
      const deadline = goal.prices.latest(place, edge, ends, exitBy, notBefore, this.trip.rounding);
      if (deadline < earliest[place] || deadline <= labels.time[place]) continue;
      labels.set(place, deadline);
      this.heap.push(-deadline, place);
    }
  }
}
