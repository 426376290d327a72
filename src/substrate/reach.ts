import { groupBy, rowOf, transposed, type Rows } from "./rows.ts";
import type { Instance } from "./types.ts";

/** What fixes where each agent's walk may start, go and end. */
export type Trips = Pick<
  Instance,
  "origin" | "dest" | "firstEdge" | "lastEdge" | "vehicleClass" | "outEdges" | "inEdges" | "successors"
>;

/** More hops than any walk needs, and small enough that two of them add up in an int32. */
export const UNREACHABLE = 2 ** 29;

const HUBS = 8;

/** For each edge, the fewest steps along `links` from one of `sources`, which are at 0. */
export function hopsFrom(links: Rows, sources: Iterable<number>): Int32Array {
  const { start, items } = links;
  const hops = new Int32Array(start.length - 1).fill(UNREACHABLE);
  const queue = new Int32Array(hops.length);
  let size = 0;
  for (const edge of sources) hops[(queue[size++] = edge)] = 0;
  for (let next = 0; next < size; next++) {
    const edge = queue[next];
    for (let at = start[edge]; at < start[edge + 1]; at++) {
      if (hops[items[at]] === UNREACHABLE) hops[(queue[size++] = items[at])] = hops[edge] + 1;
    }
  }
  return hops;
}

/** Where an agent's walk ends: at a node, or on an edge, numbered after the nodes. */
export function targetOf(trips: Omit<Trips, "successors">, agent: number): number {
  const last = trips.lastEdge[agent];
  return last < 0 ? trips.dest[agent] : trips.inEdges.start.length - 1 + last;
}

/** The same for all agents that may take the same walks. */
export function tripKey(trips: Omit<Trips, "successors">, agent: number): string {
  const { vehicleClass, origin, firstEdge } = trips;
  return `${vehicleClass[agent]} ${origin[agent]} ${firstEdge[agent]} ${targetOf(trips, agent)}`;
}

/** The edges that end an agent's walk. */
export function endEdges(trips: Omit<Trips, "successors">, agent: number): Int32Array {
  const last = trips.lastEdge[agent];
  return last < 0 ? rowOf(trips.inEdges, trips.dest[agent]) : Int32Array.of(last);
}

/** The least of `hops` over one fixed edge or, if it is -1, over a node's edges. */
function fewest(hops: Int32Array, fixed: number, edges: Rows, node: number): number {
  if (fixed >= 0) return hops[fixed];
  let least = UNREACHABLE;
  for (let at = edges.start[node]; at < edges.start[node + 1]; at++)
    least = Math.min(least, hops[edges.items[at]]);
  return least;
}

/** The agents with no walk of at most `walkBound` edges, in order, each with the fewest edges that it needs. */
export function outOfReach(trips: Trips, walkBound: number): { agent: number; needs: number }[] {
  const { origin, dest, firstEdge, lastEdge, outEdges, inEdges } = trips;
  const edgeCount = outEdges.items.length;
  const bound = Math.min(walkBound, UNREACHABLE);
  const byClass = groupBy(trips.vehicleClass, trips.successors.length);
  const stranded: { agent: number; needs: number }[] = [];

  trips.successors.forEach((successors, vehicleClass) => {
    const predecessors = transposed(successors);
    const edgesFromStart = (hops: Int32Array, agent: number): number =>
      1 + fewest(hops, firstEdge[agent], outEdges, origin[agent]);
    let pending = rowOf(byClass, vehicleClass);

    // Nearly every agent has a walk through one of a few hub edges. Only the rest need a search for their destination.
    for (let round = 0; round < HUBS && pending.length > HUBS; round++) {
      const hub = [Math.floor(((round + 0.5) * edgeCount) / HUBS)];
      const [toHub, fromHub] = [hopsFrom(predecessors, hub), hopsFrom(successors, hub)];
      pending = pending.filter(
        (agent) =>
          edgesFromStart(toHub, agent) + fewest(fromHub, lastEdge[agent], inEdges, dest[agent]) > bound,
      );
    }

    const targets = pending.map((agent) => targetOf(trips, agent));
    let hops: Int32Array;
    let searched = -1;
    for (const at of groupBy(targets, inEdges.start.length + edgeCount).items) {
      const agent = pending[at];
      if (targets[at] !== searched) hops = hopsFrom(predecessors, endEdges(trips, agent));
      searched = targets[at];
      const needs = edgesFromStart(hops!, agent);
      if (needs > bound) stranded.push({ agent, needs: needs > UNREACHABLE ? Infinity : needs });
    }
  });
  return stranded.sort((a, b) => a.agent - b.agent);
}
