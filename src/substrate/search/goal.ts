import type { SearchGraph } from "./graph.ts";
import { LeastCosts } from "./least-costs.ts";
import type { Prices } from "./prices.ts";

/** Shrinks the least costs slightly, so that rounding cannot make their sum exceed a real walk's time. */
const DEFLATION = 1 - 1e-6;

/** A destination, and lower bounds on what it takes to get there. Its arrays are reused for the next one. */
export class Goal {
  readonly graph: SearchGraph;
  readonly prices: Prices;
  /** The place of having arrived, numbered after the graph's. It has no exits. */
  readonly place: number;
  /** The graph's `placeAfter`, but for the edges that end the walk, which lead to `place`. */
  readonly placeAfter: Int32Array;
  /** By place: a lower bound on the seconds still to drive. It is infinite beyond the radius. */
  readonly timeLeft: Float64Array;
  endEdges: Int32Array = new Int32Array(0);
  private readonly times: LeastCosts;
  private hops?: LeastCosts;
  private hopsAreCurrent = false;

  /** `cheapest` is each edge's least cost at any time. */
  constructor(graph: SearchGraph, prices: Prices, cheapest: Float64Array) {
    this.graph = graph;
    this.prices = prices;
    this.place = graph.exits.start.length - 1;
    this.placeAfter = graph.placeAfter.slice();
    this.times = new LeastCosts(
      graph,
      cheapest.map((cost) => cost * DEFLATION),
    );
    this.timeLeft = this.times.left;
  }

  /** `radius` is more than the longest trip that will be searched, in seconds. */
  aim(endEdges: Int32Array, radius: number): void {
    for (const edge of this.endEdges) this.placeAfter[edge] = this.graph.placeAfter[edge];
    for (const edge of endEdges) this.placeAfter[edge] = this.place;
    this.endEdges = endEdges;
    this.hopsAreCurrent = false;
    this.times.compute(endEdges, radius);
  }

  /** Whether at most `hops` edges lead from a place to the goal, if any do. */
  isWithin(place: number, hops: number): boolean {
    // A shortest path visits no place twice, so it has fewer hops than there are places.
    return hops >= this.place || this.hopsLeft()[place] <= hops;
  }

  /** By place: the fewest edges still to drive. Most destinations never need it. */
  private hopsLeft(): Float64Array {
    this.hops ??= new LeastCosts(this.graph, new Float64Array(this.placeAfter.length).fill(1));
    if (!this.hopsAreCurrent) this.hops.compute(this.endEdges, Infinity);
    this.hopsAreCurrent = true;
    return this.hops.left;
  }
}
