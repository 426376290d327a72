// From the rows of demand files to agents, with no randomness.
import { GOLDEN_STEP } from "../../base/arithmetic.ts";
import { InputError } from "../../base/errors.ts";
import { counted, grouped } from "../../base/text.ts";
import { LIMITS } from "../../substrate/limits.ts";
import type { Network } from "../../substrate/network.ts";
import { outOfReach } from "../../substrate/reach.ts";
import { groupBy } from "../../substrate/rows.ts";
import type { InstanceData } from "../../substrate/types.ts";
import { whereRow, windowOf } from "./demand.ts";
import type { Demand, LoadContext } from "./importer.ts";
import type { CommonKeys } from "./keys.ts";
import { tripCount, type Fate, type ImportReport } from "./report.ts";
import type { Zones } from "./zones.ts";

type Agents = InstanceData["agents"];

const isWhole = (value: number): boolean => Math.abs(value - Math.round(value)) < 1e-9;

/** The rows that are kept, each between two nodes. */
interface Cells {
  row: number[];
  origin: number[];
  dest: number[];
}

type Drop = (fate: Fate, row: number, reason: string) => void;

/** Appends one file's trips to `agents`, and gives the row that each came from. */
export function addTrips(
  agents: Agents,
  demand: Demand,
  zones: Zones,
  network: Network,
  { scale, period, unroutable }: CommonKeys,
  { report, settings }: LoadContext,
): number[] {
  const drop: Drop = (fate, row, reason) => {
    const trips = { what: "trips", count: demand.count[row], reason, example: whereRow(demand, row) };
    report.dropTrips(fate, trips, scale);
  };
  const placed = placeOnNodes(demand, zones, drop);
  // A published certificate counts no dropped trips, so there the instance refuses a listed trip with no route.
  const strict = demand.depart && settings.profile === "published" && !unroutable;
  const cells = strict ? placed : routable(placed, network, drop);
  const order = demand.depart
    ? cells.row.keys()
    : groupBy(Int32Array.from(cells.origin), network.nodeIds.length).items;
  const trips = tripsOf(demand, cells.row, order, { scale, period }, agents.id.length, report);
  return trips.byTime.map((trip) => {
    const cell = trips.cell[trip];
    agents.id.push(tripId(demand, cells.row[cell], trips.copy[trip]) ?? `v${agents.id.length}`);
    agents.origin.push(network.nodeIds[cells.origin[cell]]);
    agents.dest.push(network.nodeIds[cells.dest[cell]]);
    agents.depart.push(trips.depart[trip]);
    return cells.row[cell];
  });
}

/** A trip's id, if its file names it. */
export function tripId(demand: Demand, row: number, copy: number): string | undefined {
  const named = demand.id?.[row];
  return named === undefined || copy === 0 ? named : `${named}.${copy}`;
}

/** Whole trips, cell by cell. */
interface Trips {
  cell: number[];
  /** Each trip's number within its cell. */
  copy: number[];
  depart: number[];
  /** The trips in the order that their agents take. */
  byTime: number[];
}

/** Scales, rounds and times some of a file's rows. A cell is a place in `rows`, and `before` agents exist already. */
export function tripsOf(
  demand: Demand,
  rows: readonly number[],
  order: Iterable<number>,
  { scale, period }: Pick<CommonKeys, "scale" | "period">,
  before: number,
  report: ImportReport,
): Trips {
  const kept = rows.reduce((sum, row) => sum + demand.count[row], 0);
  const total = Math.round(kept * scale);
  if (before + total > LIMITS.agents) {
    throw new InputError(
      `${demand.path} makes ${grouped(total)} agents, over the limit of ${grouped(LIMITS.agents)}. Lower --scale.`,
    );
  }

  // Each cell hands its remainder to the next. So every cell, every origin and the total are within one trip.
  const trips: Trips = { cell: [], copy: [], depart: [], byTime: [] };
  let [sum, filled, emptied] = [0, 0, 0];
  for (const cell of order) {
    const row = rows[cell];
    sum += demand.count[row];
    const count = Math.round(sum * scale) - trips.cell.length;
    if (count === 0) emptied++;
    const { begin, span } = windowOf(demand, row, period);
    // Without an offset of its own, every cell's first trip would leave at the same moment.
    const phase = count === 0 ? 0 : (filled++ * GOLDEN_STEP) % 1;
    for (let copy = 0; copy < count; copy++) {
      trips.cell.push(cell);
      trips.copy.push(copy);
      trips.depart.push(
        demand.depart?.[row] ?? Math.ceil(begin) + Math.floor(((copy + phase) / count) * span),
      );
    }
  }

  trips.byTime = Array.from(trips.cell.keys());
  if (!demand.depart) trips.byTime.sort((a, b) => trips.depart[a] - trips.depart[b]);

  const all = demand.count.reduce((sum, count) => sum + count, 0);
  const when = demand.depart
    ? "with their own departures"
    : `leaving evenly over ${demand.end?.some(Boolean) ? "their windows" : `${grouped(period)} s`}`;
  report.note(
    "demand",
    `${tripCount(all)} trips, of which ${tripCount(kept)} are kept; times ${scale} makes ${counted(trips.cell.length, "agent")}, ${when}`,
  );
  if (rows.some((row) => !isWhole(demand.count[row] * scale))) {
    const noun = demand.depart ? "row" : "cell";
    report.note(
      "rounding",
      `${tripCount(kept * scale)} scaled trips became ${grouped(trips.cell.length)}; each ${noun} is within one trip of its share, ` +
        `and ${grouped(emptied)} of ${grouped(rows.length)} have none`,
    );
  }
  return trips;
}

/** The rows that lead from one zone on the network to another. */
function placeOnNodes(demand: Demand, zones: Zones, drop: Drop): Cells {
  const cells: Cells = { row: [], origin: [], dest: [] };
  const uses = new Map<number[], number>();
  const next = (members: number[]): number => {
    if (members.length === 1) return members[0];
    uses.set(members, (uses.get(members) ?? -1) + 1);
    return members[uses.get(members)! % members.length];
  };
  demand.count.forEach((count, row) => {
    if (count === 0) return;
    const [from, to] = [zones.get(demand.origin[row])!, zones.get(demand.dest[row])!];
    if (demand.origin[row] === demand.dest[row])
      return drop("unsimulated", row, "they start and end in the same zone");
    if (from.length === 0 || to.length === 0)
      return drop("unroutable", row, "no link for cars reaches their origin or destination");
    cells.row.push(row);
    cells.origin.push(next(from));
    cells.dest.push(next(to));
  });
  return cells;
}

function routable(cells: Cells, network: Network, drop: Drop): Cells {
  const free = new Int32Array(cells.row.length).fill(-1);
  const ends = { origin: Int32Array.from(cells.origin), dest: Int32Array.from(cells.dest) };
  const trips = {
    ...network,
    ...ends,
    firstEdge: free,
    lastEdge: free,
    vehicleClass: new Int32Array(free.length),
  };
  const stranded = new Set(outOfReach(trips, network.tail.length).map(({ agent }) => agent));
  for (const cell of stranded)
    drop("unroutable", cells.row[cell], "no allowed route leads to their destination");
  const keep = (column: number[]): number[] => column.filter((_, cell) => !stranded.has(cell));
  return { row: keep(cells.row), origin: keep(cells.origin), dest: keep(cells.dest) };
}
