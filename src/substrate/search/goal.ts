import { UNREACHABLE } from "../reach.ts";
import { rowOf } from "../rows.ts";
import type { SearchGraph } from "./graph.ts";
import { Heap } from "./heap.ts";
import type { Prices } from "./prices.ts";

/** Keeps the sum of least costs under any float sum of real ones. */
const DEFLATION = 1 - 1e-6;

/** A destination, and lower bounds on what it takes to get there. Its arrays are reused for the next one. */
export class Goal {
  readonly graph: SearchGraph;
  readonly prices: Prices;
  /** The place of having arrived, numbered after the graph's. It has no exits. */
  readonly place: number;
  /** The graph's `placeAfter`, but for the edges that end the walk, which lead to `place`. */
  readonly placeAfter: Int32Array;
  /** By place: seconds that no walk from there can beat; infinite if beyond the radius. */
  readonly timeLeft: Float64Array;
  endEdges: Int32Array = new Int32Array(0);
  private readonly cheapest: Float64Array;
  private readonly hops: Int32Array;
  private hopsAreCurrent = false;
  private readonly heap = new Heap();

  /** `cheapest` is each edge's least cost at any time. */
  constructor(graph: SearchGraph, prices: Prices, cheapest: Float64Array) {
    this.graph = graph;
    this.prices = prices;
    this.cheapest = cheapest;
    this.place = graph.exits.start.length - 1;
    this.placeAfter = graph.placeAfter.slice();
    this.timeLeft = new Float64Array(this.place + 1);
    this.hops = new Int32Array(this.place + 1);
  }

  /** `radius` is more than the longest trip that will be searched, in seconds. */
  aim(endEdges: Int32Array, radius: number): void {
    for (const edge of this.endEdges) this.placeAfter[edge] = this.graph.placeAfter[edge];
    for (const edge of endEdges) this.placeAfter[edge] = this.place;
    this.endEdges = endEdges;
    this.hopsAreCurrent = false;
    this.boundTimes(radius);
  }

  /** By place: the fewest edges still to drive. Most destinations never need it. */
  hopsLeft(): Int32Array {
    const { hops } = this;
    if (this.hopsAreCurrent) return hops;
    const { start, items } = this.graph.placesBefore;
    hops.fill(UNREACHABLE)[this.place] = 0;
    const queue = [this.place];
    for (const place of queue) {
      for (const edge of place === this.place ? this.endEdges : rowOf(this.graph.entries, place)) {
        for (let at = start[edge]; at < start[edge + 1]; at++) {
          if (hops[items[at]] < UNREACHABLE) continue;
          hops[items[at]] = hops[place] + 1;
          queue.push(items[at]);
        }
      }
    }
    this.hopsAreCurrent = true;
    return hops;
  }

  private boundTimes(radius: number): void {
    const { heap, timeLeft } = this;
    const { start, items } = this.graph.entries;
    timeLeft.fill(Infinity)[this.place] = 0;
    for (const edge of this.endEdges) this.relax(edge, 0, radius);
    while (heap.size > 0) {
      const left = heap.leastKey;
      const place = heap.pop();
      if (left > timeLeft[place]) continue;
      for (let at = start[place]; at < start[place + 1]; at++) this.relax(items[at], left, radius);
    }
  }

  private relax(edge: number, leftAfter: number, radius: number): void {
    const left = leftAfter + this.cheapest[edge] * DEFLATION;
    if (left > radius) return;
    const { start, items } = this.graph.placesBefore;
    for (let at = start[edge]; at < start[edge + 1]; at++) {
      const place = items[at];
      if (left >= this.timeLeft[place]) continue;
      this.timeLeft[place] = left;
      this.heap.push(left, place);
    }
  }
}
