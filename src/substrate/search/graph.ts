import { getOrInsert } from "../../base/maps.ts";
import { groupBy, rowOf, rowsFrom, transposed, type Rows } from "../rows.ts";

/**
 * The network as one vehicle class sees it. A place is a node together with the edges that may be taken
 * from it, so there is one place a node where every turn is allowed, and at most one an edge elsewhere.
 */
export interface SearchGraph {
  /** The place that each edge leads to. */
  placeAfter: Int32Array;
  /** By place: the edges that may be taken, and the edges that lead there. */
  exits: Rows;
  entries: Rows;
  /** By edge: the places from which it may be taken. */
  placesBefore: Rows;
}

/** Every day of an instance is searched on the same graphs. */
const graphs = { byEdge: new WeakMap<Rows, SearchGraph>(), byNode: new WeakMap<Rows, SearchGraph>() };

/** With `byEdge`, no edges share a place, and each place has the number of its edge. */
export function searchGraph(
  head: Int32Array,
  successors: Rows,
  { byEdge }: { byEdge: boolean },
): SearchGraph {
  return getOrInsert(graphs[byEdge ? "byEdge" : "byNode"], successors, () =>
    buildGraph(head, successors, byEdge),
  );
}

function buildGraph(head: Int32Array, successors: Rows, byEdge: boolean): SearchGraph {
  const placeByKey = new Map<string, number>();
  const exitLists: Int32Array[] = [];
  const placeAfter = head.map((node, edge) => {
    const exits = rowOf(successors, edge);
    const key = byEdge ? String(edge) : `${node}:${exits.join()}`;
    return getOrInsert(placeByKey, key, () => exitLists.push(exits) - 1);
  });
  const exits = rowsFrom(exitLists);
  return {
    placeAfter,
    exits,
    entries: groupBy(placeAfter, exitLists.length),
    placesBefore: transposed(exits, head.length),
  };
}
