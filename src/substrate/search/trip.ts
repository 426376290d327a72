/** One agent's search as it stands. All times are absolute. One object serves every agent in turn. */
export class Trip {
  /** The edges that the walk may start on, and when each would be entered. */
  readonly firstEdges: number[] = [];
  readonly firstEntries: number[] = [];
  firstCount = 0;
  /** No walk arrives before `lower`, and the first `hops` edges of `walk` arrive at `upper`. */
  lower = 0;
  upper = 0;
  readonly walk: number[] = [];
  hops = 0;
  /** Expansions spent on narrowing the bracket. */
  work = 0;
  readonly walkBound: number;

  constructor(walkBound: number) {
    this.walkBound = walkBound;
  }

  /** An upper bound on the rounding error of one addition. Times under 1e6 s are exact to 1e-10 s. */
  get rounding(): number {
    return Math.max(1e-9, 1e-15 * this.upper);
  }

  /** An upper bound on the rounding error of all the additions along a walk. */
  get slack(): number {
    return 1000 * this.rounding;
  }

  entryOf(firstEdge: number): number {
    return this.firstEntries[this.firstEdges.indexOf(firstEdge)];
  }

  /** Takes the first `hops` of `edges` as the best walk so far. */
  improve(edges: readonly number[], hops: number, arrival: number): void {
    for (let hop = 0; hop < hops; hop++) this.walk[hop] = edges[hop];
    this.hops = hops;
    this.upper = arrival;
  }
}
