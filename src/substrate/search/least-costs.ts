import type { Rows } from "../rows.ts";
import type { SearchGraph } from "./graph.ts";

/** A power of two. Costs beyond the last bucket wrap round to the first. */
const BUCKETS = 1024;
/** How many buckets the median edge spans. */
const BUCKETS_AN_EDGE = 4;

/**
 * The least sum of fixed edge costs from each place to a destination. Places are scanned in roughly rising order, from
 * buckets, and again whenever they improve. So the sums are the floats of Dijkstra's algorithm, without its heap.
 */
export class LeastCosts {
  /** By place, and then 0 for the destination itself. Infinite beyond the radius. */
  readonly left: Float64Array;
  private readonly placesBefore: Rows;
  private readonly edgeCosts: Float64Array;
  /** By place: the places one edge before it, and what that edge costs. */
  private readonly before: Rows;
  private readonly stepCosts: Float64Array;
  private readonly bucketsAUnit: number;
  private readonly buckets = Array.from({ length: BUCKETS }, (): number[] => []);
  private readonly sizes = new Int32Array(BUCKETS);
  private readonly isWaiting: Uint8Array;

  constructor({ entries, placesBefore }: SearchGraph, edgeCosts: Float64Array) {
    const places = entries.start.length - 1;
    this.left = new Float64Array(places + 1);
    this.isWaiting = new Uint8Array(places);
    this.placesBefore = placesBefore;
    this.edgeCosts = edgeCosts;
    const start = new Int32Array(places + 1);
    const items = new Int32Array(placesBefore.items.length);
    this.before = { start, items };
    this.stepCosts = new Float64Array(items.length);
    for (let place = 0, step = 0; place < places; start[++place] = step) {
      for (let entry = entries.start[place]; entry < entries.start[place + 1]; entry++) {
        const edge = entries.items[entry];
        for (let at = placesBefore.start[edge]; at < placesBefore.start[edge + 1]; at++) {
          items[step] = placesBefore.items[at];
          this.stepCosts[step++] = edgeCosts[edge];
        }
      }
    }
    const positive = edgeCosts.filter((cost) => cost > 0).sort();
    this.bucketsAUnit = BUCKETS_AN_EDGE / (positive[positive.length >> 1] ?? 1);
  }

  compute(endEdges: Int32Array, radius: number): void {
    const { left, buckets, sizes, isWaiting, stepCosts, placesBefore } = this;
    const { start, items } = this.before;
    left.fill(Infinity)[left.length - 1] = 0;
    let queued = 0;
    for (const edge of endEdges) {
      for (let at = placesBefore.start[edge]; at < placesBefore.start[edge + 1]; at++) {
        queued += this.offer(placesBefore.items[at], this.edgeCosts[edge], radius);
      }
    }
    for (let bucket = 0; queued > 0; bucket = (bucket + 1) % BUCKETS) {
      for (let i = 0; i < sizes[bucket]; i++) {
        const place = buckets[bucket][i];
        if (!isWaiting[place]) continue;
        isWaiting[place] = 0;
        const after = left[place];
        for (let at = start[place], end = start[place + 1]; at < end; at++) {
          queued += this.offer(items[at], after + stepCosts[at], radius);
        }
      }
      queued -= sizes[bucket];
      sizes[bucket] = 0;
    }
  }

  /** Returns how many entries it added to the buckets. */
  private offer(place: number, cost: number, radius: number): 0 | 1 {
    if (cost >= this.left[place] || cost > radius) return 0;
    this.left[place] = cost;
    this.isWaiting[place] = 1;
    const bucket = (cost * this.bucketsAUnit) & (BUCKETS - 1);
    this.buckets[bucket][this.sizes[bucket]++] = place;
    return 1;
  }
}
