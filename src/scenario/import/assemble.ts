// The steps that TNTP, GMNS and CSV share once their links are read.
import { InputError } from "../../base/errors.ts";
import { counted, grouped, quoted } from "../../base/text.ts";
import { InstanceError } from "../../substrate/instance-error.ts";
import { buildNetwork, type Network } from "../../substrate/network.ts";
import type { InstanceData } from "../../substrate/types.ts";
import { NO_CAPACITY, sizesOf, usesCapacities } from "./capacity.ts";
import { readDemand, whereRow } from "./demand.ts";
import { CANON_SPEED_MPS, type Imported, type LoadContext } from "./importer.ts";
import type { CommonKeys } from "./keys.ts";
import { edgesOf, MIN_FFTT_S, type Links } from "./links.ts";
import { coordinatesOf, readNodes, straightLines } from "./nodes.ts";
import { addTrips } from "./trips.ts";
import { readTurns } from "./turns.ts";
import { readUses, type AdmitsCars } from "./uses.ts";
import { centroidsOf, isDeadEnd, zonesOf } from "./zones.ts";

/** What a format knows beyond its links. */
interface Conventions {
  /** For the uses of movements, where the files define some. */
  admitsCars?: AdmitsCars;
  /** Whether the node file must list every node. */
  nodesComplete?: boolean;
  /** Whether a zone that no road goes through is a centroid, marked or not. */
  findsCentroids?: boolean;
  isZone?: (node: string) => boolean;
  isCentroid?: (node: string) => boolean;
}

export async function assemble(
  source: Links,
  conventions: Conventions,
  keys: CommonKeys,
  context: LoadContext,
): Promise<Imported> {
  const { sources, report, resolve, settings } = context;
  const withCapacities = usesCapacities(source, keys, context);
  const nodes = keys.nodes === undefined ? [] : await readNodes(sources, resolve(keys.nodes), report);
  const listed = new Set(nodes.map(({ id }) => id));
  const closed = new Set(source.closed.map(({ id }) => id));
  const links = source.links.filter(({ id, tail, head, capacity, row }) => {
    if (conventions.nodesComplete && keys.nodes !== undefined && !(listed.has(tail) && listed.has(head))) {
      throw new InputError(
        `${source.where(row)}: ${quoted(listed.has(tail) ? head : tail)} is an unknown node: ${resolve(keys.nodes)} does not list it. ` +
          "Correct the link, or add the node.",
      );
    }
    if (tail !== head && !(withCapacities && capacity === 0)) return true;
    const reason = tail === head ? "they start and end at the same node" : NO_CAPACITY;
    report.drop("links", reason, source.where(row));
    closed.add(id);
    return false;
  });

  const straight = straightLines(nodes);
  for (const link of links) link.straight = straight(link.tail, link.head);

  const whereEdge = (index?: number): string =>
    index === undefined ? source.path : source.where(links[index].row);
  const open = { ...source, links };
  const edges = {
    ...edgesOf(open, keys, settings.canon_speed_mps ?? CANON_SPEED_MPS, report),
    ...sizesOf(open, keys, withCapacities, report),
  };
  const data: Omit<Imported, "where"> = { edges, agents: { id: [], origin: [], dest: [], depart: [] } };
  let network = networkOf(data, whereEdge);
  if (keys.turns !== undefined) {
    const admitsCars = conventions.admitsCars ?? (await readUses(sources));
    data.turns = await readTurns(sources, resolve(keys.turns), network, closed, admitsCars, report);
    network = networkOf(data, whereEdge);
  }

  const demands = [];
  const linked = new Set([...source.links, ...source.closed].flatMap(({ tail, head }) => [tail, head]));
  const declared = (id: string): boolean =>
    listed.has(id) || linked.has(id) || (conventions.isZone?.(id) ?? false);
  for (const path of [keys.demand ?? []].flat()) {
    const demand = await readDemand(sources, resolve(path), keys.period, report);
    if (demand.type)
      report.note(
        "types",
        `${demand.path} is for the vehicle type ${quoted(demand.type[0])}; here each trip is by car`,
      );
    demands.push({ demand, zones: zonesOf(demand, nodes, network, declared, report) });
  }

  const ends = new Set(demands.flatMap(({ zones }) => [...zones.values()].flat()));
  const marked = new Set(nodes.filter(({ centroid }) => centroid).map(({ id }) => id));
  const isConnector = (edge: number): boolean => links[edge].connector || edges.fftt[edge] <= MIN_FFTT_S;
  const centroids = centroidsOf(network, keys.cross_zones, report, (id, node) => {
    if (marked.has(id) || conventions.isCentroid?.(id)) return "marked";
    if (!ends.has(node) && !conventions.isZone?.(id)) return undefined;
    return conventions.findsCentroids && isDeadEnd(node, network, isConnector) ? "deadEnd" : "crossed";
  });
  if (centroids.length > 0) network = networkOf(Object.assign(data, { centroids }), whereEdge);

  const parts = demands.map(({ demand, zones }) => {
    const first = data.agents.id.length;
    return { demand, first, rows: addTrips(data.agents, demand, zones, network, keys, context) };
  });
  if (parts.length > 0 && data.agents.id.length === 0) {
    throw new InputError(
      `${parts[0].demand.path}: no trip is left${report.whyDropped(/^trips$/)}. Check the demand, or raise --scale.`,
    );
  }

  data.coordinates = coordinatesOf(nodes, network.nodeIndex);
  if (keys.nodes !== undefined) {
    report.note(
      "map",
      `${grouped(data.coordinates?.node.length ?? 0)} of ${counted(network.nodeIds.length, "node")} have coordinates`,
    );
    const isolated = nodes.filter(({ id }) => !network.nodeIndex.has(id));
    report.drop("nodes", "no link for cars touches them", isolated[0]?.id, isolated.length);
  }
  return {
    ...data,
    where(place) {
      if (place.part === "edges") return whereEdge(place.index);
      if (place.part !== "agents" || place.index === undefined) return undefined;
      const { demand, first, rows } = parts.findLast((part) => part.first <= place.index!)!;
      return whereRow(demand, rows[place.index - first]);
    },
  };
}

/** The network alone, ahead of the instance: which trips can be driven depends on it. */
export function networkOf(
  data: Pick<InstanceData, "edges" | "turns" | "centroids">,
  whereEdge: (index?: number) => string,
): Network {
  try {
    return buildNetwork({ ...data, settings: { n_intervals: 1 } } as InstanceData);
  } catch (error) {
    if (!(error instanceof InstanceError)) throw error;
    throw new InputError(
      `${whereEdge(error.place.part === "edges" ? error.place.index : undefined)}: ${error.message}`,
    );
  }
}
