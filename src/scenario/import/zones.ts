// Which nodes a demand's origins and destinations stand for, and which of them no route may cross.
import { InputError } from "../../base/errors.ts";
import { groupsOf } from "../../base/maps.ts";
import { counted, quoted } from "../../base/text.ts";
import { nearestOr } from "../../substrate/ids.ts";
import type { Network } from "../../substrate/network.ts";
import { rowOf } from "../../substrate/rows.ts";
import { whereRow } from "./demand.ts";
import type { Demand } from "./importer.ts";
import type { NodeRow } from "./nodes.ts";
import type { ImportReport } from "./report.ts";

/** The nodes of each name in a demand file. The list is empty for a known place that no link for cars reaches. */
export type Zones = Map<string, number[]>;

/** Zones as the node table has them: a zone's centroids if it has any, or else all its nodes. */
function zonesByColumn(nodes: NodeRow[], { nodeIndex }: Network): Zones {
  const members = groupsOf(nodes, ({ zone }) => zone);
  const zones: Zones = new Map();
  for (const [zone, rows] of members) {
    if (zone === undefined) continue;
    const marked = rows.filter(({ centroid }) => centroid);
    const namesake = rows.filter(({ id }) => id === zone);
    const chosen = [marked, namesake].find((some) => some.length > 0) ?? rows;
    const numbers = chosen.flatMap(({ id }) => nodeIndex.get(id) ?? []);
    zones.set(zone, numbers);
  }
  return zones;
}

/**
 * Reads a demand's names as zone ids or as node ids. Columns headed as zones often hold node ids, so whichever
 * reading resolves more names can overrule the headings. `declared` tells a node with no link from a mistyped one.
 */
export function zonesOf(
  demand: Demand,
  nodes: NodeRow[],
  network: Network,
  declared: (id: string) => boolean,
  report: ImportReport,
): Zones {
  const names = [...new Set(demand.origin.concat(demand.dest))];
  const byNode: Zones = new Map();
  for (const name of names) {
    const node = network.nodeIndex.get(name);
    if (node !== undefined || declared(name)) byNode.set(name, node === undefined ? [] : [node]);
  }
  const byColumn = zonesByColumn(nodes, network);
  const inColumn = names.filter((name) => byColumn.has(name));
  // Where zones are not numbered after their own nodes, one mistyped zone must not turn them all into nodes.
  const namesakes = nodes.filter(({ id, zone }) => id === zone && byNode.has(id)).length;
  const trusted =
    demand.zonal &&
    inColumn.length > 0 &&
    (inColumn.length === byNode.size || namesakes < 0.9 * inColumn.length);
  const zonal = trusted || inColumn.length > byNode.size;
  const zones = zonal ? new Map(inColumn.map((name) => [name, byColumn.get(name)!])) : byNode;

  // A row with no trips carries nothing, so its names need not be known.
  const isLost = (count: number, row: number): boolean =>
    count > 0 && !(zones.has(demand.origin[row]) && zones.has(demand.dest[row]));
  const row = zones.size < names.length ? demand.count.findIndex(isLost) : -1;
  if (row >= 0) {
    const name = zones.has(demand.origin[row]) ? demand.dest[row] : demand.origin[row];
    const hint = zonal || /^\d+$/.test(name) ? "" : nearestOr(name, network.nodeIndex, "").trimEnd();
    throw new InputError(
      `${whereRow(demand, row)}: ${quoted(name)} is an unknown ${zonal ? "zone" : "node"}.${hint} Correct it, or add it to the network.`,
    );
  }
  if (zonal) {
    const shared = [...zones.values()].filter((members) => members.length > 1).length;
    const spread = shared > 0 ? `; ${counted(shared, "zone")} with several nodes use them in turn` : "";
    report.note("zones", `origins and destinations are read as zone_id${spread}`);
  } else if (byColumn.size > 0) {
    const absent = names.length - inColumn.length;
    report.note(
      "zones",
      `origins and destinations are read as node ids${absent > 0 ? `: ${absent} of them are no zone_id` : ""}`,
    );
  }
  return zones;
}

/** A zone that no road goes through: all its links are connectors, or the only way across is a U-turn. */
export function isDeadEnd(node: number, network: Network, isConnector: (edge: number) => boolean): boolean {
  const { inEdges, outEdges, successors, tail, head } = network;
  const inbound = rowOf(inEdges, node);
  if (inbound.every(isConnector) && rowOf(outEdges, node).every(isConnector)) return true;
  return inbound.every((from) => rowOf(successors[0], from).every((to) => head[to] === tail[from]));
}

const KINDS = {
  marked: "marked as centroids, which no route may cross",
  deadEnd: "made centroids, since only connectors or U-turns lead across them",
  crossed: "routes may pass through them (cross_zones: false forbids it)",
};

/** The zones that no route may cross. `kindOf` is what the files say of a node, which `crossZones` overrules. */
export function centroidsOf(
  { nodeIds }: Network,
  crossZones: boolean | undefined,
  report: ImportReport,
  kindOf: (id: string, node: number) => keyof typeof KINDS | undefined,
): string[] {
  const kinds = nodeIds
    .map(kindOf)
    .map((kind) => (kind && crossZones !== undefined ? (crossZones ? "crossed" : "marked") : kind));
  for (const [kind, text] of Object.entries(KINDS))
    report.noteCount("zones", kinds.filter((other) => other === kind).length, "zone", text);
  return nodeIds.filter((_, node) => kinds[node] && kinds[node] !== "crossed");
}
