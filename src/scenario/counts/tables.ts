// A count task's CSV tables of each pair's flow and route.
import { InputError } from "../../base/errors.ts";
import { byCodePoint } from "../../base/text.ts";
import type { Route } from "../../engines/sumo/counts/model.ts";
import { csvText } from "../../formats/table-writer.ts";
import { parseTable, type Table } from "../../formats/table.ts";
import { pairKey, pairName, type Pair } from "../../substrate/counts/task.ts";
import { lookupIn, onceEach, type Lookup } from "./spec.ts";

const PAIR_COLUMNS = {
  fromTaz: { aliases: ["from", "origin", "from zone", "origin zone", "o"] },
  toTaz: { aliases: ["to", "destination", "dest", "to zone", "destination zone", "d"] },
} as const;

const FLOW_COLUMNS = {
  ...PAIR_COLUMNS,
  flow: { type: "number", nonFinite: true, aliases: ["count", "demand", "trips", "volume", "vehicles"] },
} as const;

const ROUTE_COLUMNS = {
  ...PAIR_COLUMNS,
  route_edges: { optional: true, aliases: ["route", "edges"] },
  start_edge: { optional: true, aliases: ["first edge", "from edge"] },
  last_edge: { optional: true, aliases: ["end edge", "to edge"] },
} as const;

/** A value for a pair, and the place that gives it. */
export interface PairRow<T> {
  pair: Pair;
  value: T;
  where: string;
}

function pairRows<T>(
  table: Table<typeof PAIR_COLUMNS>,
  zone: Lookup,
  value: (row: number, where: string) => T,
): PairRow<T>[] {
  const once = onceEach("Keep one row for each pair.");
  return table.values.fromTaz.map((from, row) => {
    const where = table.where(row);
    const pair: Pair = [zone(from, where), zone(table.values.toTaz[row], where)];
    once(pairKey(pair), `the pair ${pairName(pair)}`, where);
    return { pair, value: value(row, where), where };
  });
}

/** Flows as they are written: NaN and negative ones are for the caller to judge. */
export async function readFlowRows(text: string, label: string, zone: Lookup): Promise<PairRow<number>[]> {
  const table = await parseTable(text, label, FLOW_COLUMNS);
  return pairRows(table, zone, (row) => table.values.flow[row]);
}

export async function readRouteRows(
  text: string,
  label: string,
  zone: Lookup,
  edge: Lookup,
): Promise<PairRow<Route>[]> {
  const table = await parseTable(text, label, ROUTE_COLUMNS);
  const { route_edges, start_edge, last_edge } = table.values;
  return pairRows(table, zone, (row, where) => {
    const known = (id: string): string => edge(id, where);
    const edges = route_edges[row] ? route_edges[row].split(/\s+/).map(known) : undefined;
    const first = start_edge[row] ? known(start_edge[row]) : edges?.[0];
    const last = last_edge[row] ? known(last_edge[row]) : edges?.at(-1);
    if (first === undefined || last === undefined) {
      throw new InputError(`${where}: there is no route. Give route_edges, or start_edge and last_edge.`);
    }
    if (edges && (edges[0] !== first || edges.at(-1) !== last)) {
      throw new InputError(
        `${where}: route_edges does not run from start_edge to last_edge. Correct one of them.`,
      );
    }
    return { first, last, edges };
  });
}

/** The order of a table's rows does not matter, so pairs that come from one are sorted. */
export function sortedPairs<T>(rows: readonly PairRow<T>[]): PairRow<T>[] {
  return rows.toSorted(({ pair: a }, { pair: b }) => byCodePoint(a[0], b[0]) || byCodePoint(a[1], b[1]));
}

export function zoneLookup(pairs: readonly Pair[]): Lookup {
  return lookupIn(pairs.flat(), "zone", "the task's pairs");
}

/** One flow for each pair, 0 where the rows omit it. */
export function flowVector(rows: readonly PairRow<number>[], pairs: readonly Pair[]): Float64Array {
  const index = new Map(pairs.map((pair, i) => [pairKey(pair), i]));
  const vector = new Float64Array(pairs.length);
  for (const { pair, value, where } of rows) {
    const i = index.get(pairKey(pair));
    if (i === undefined) {
      throw new InputError(
        `${where}: the task has no pair ${pairName(pair)}. Correct the row, or remove it.`,
      );
    }
    vector[i] = value;
  }
  return vector;
}

export function flowsCsv(pairs: readonly Pair[], flows: Float64Array): string {
  return csvText([Object.keys(FLOW_COLUMNS), ...pairs.map((pair, i) => [...pair, flows[i]])]);
}

export function routesCsv(pairs: readonly Pair[], routes: readonly Route[]): string {
  const rows = routes.map(({ edges = [], first, last }, i) => [...pairs[i], edges.join(" "), first, last]);
  return csvText([Object.keys(ROUTE_COLUMNS), ...rows]);
}
