import { Deadlines } from "./deadlines.ts";
import { ForwardSearch } from "./forward.ts";
import type { Goal } from "./goal.ts";
import type { Trip } from "./trip.ts";
import { WalkSearch } from "./walks.ts";

/** An unfinished search's bounds depend on the order and amount of its work. Change this if either changes. */
export const SEARCH_VERSION = "bracket-1";

const FIRST_CAP = 1000;

/**
 * Finds the earliest arrival of a trip, as the same float that trying every walk would give. The trip has a bracket:
 * a lower bound, and the best real walk so far, which is at first the agent's own route. These steps make them meet:
 *
 * 1. A* with waiting allowed gives the lower bound. If its path never waits, as for most agents, the search is over.
 * 2. A* with no waiting gives a good real walk.
 * 3. Dijkstra backward from a target arrival gives each place a deadline.
 * 4. A depth-first search tries every real walk inside the deadlines. If none meets the target, the target is the new
 *    lower bound. If there are too many to try, the target is lowered. Steps 3 and 4 repeat.
 *
 * A driver may gain by circling until a cost drops, which makes the problem NP-hard. Steps 3 and 4
 * therefore stop after `budget` expansions. Work is never counted in seconds, which would depend on the machine.
 */
export class BestWalk {
  private readonly trip: Trip;
  private readonly budget: number;
  private readonly waiting: ForwardSearch;
  private readonly driving: ForwardSearch;
  private readonly deadlines: Deadlines;
  private readonly walks: WalkSearch;

  constructor(goal: Goal, trip: Trip, budget: number) {
    this.trip = trip;
    this.budget = budget;
    this.waiting = new ForwardSearch(goal, trip, { mayWait: true });
    this.driving = new ForwardSearch(goal, trip, { mayWait: false });
    this.deadlines = new Deadlines(goal, trip, this.waiting.labels.time);
    this.walks = new WalkSearch(goal, trip, this.deadlines.labels.time);
  }

  search(): void {
    const { trip } = this;
    trip.lower = this.waiting.run();
    if (trip.lower >= trip.upper) return;
    this.driving.run();
    if (trip.lower >= trip.upper) return;
    this.waiting.finish();
    this.narrow();
  }

  /** Each round asks whether any walk arrives by a target. A lower target leaves fewer walks to try. */
  private narrow(): void {
    const { trip } = this;
    let target = trip.upper;
    let cap = FIRST_CAP;
    trip.work = 0;
    while (trip.lower < trip.upper && trip.work < this.budget) {
      const width = trip.upper - trip.lower;
      const allowed = Math.min(cap, this.budget - trip.work++);
      this.deadlines.compute(target);
      if (this.walks.run(allowed)) {
        trip.lower = Math.min(target, trip.upper);
        target = trip.upper;
      } else {
        const left = trip.upper - trip.lower;
        if (left > width / 2) cap *= 2;
        target = left < trip.slack ? trip.upper : trip.lower + left / 4;
      }
    }
  }
}
