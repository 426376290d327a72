import { horizonOf } from "../../substrate/horizon.ts";
import { rowHas, rowOf } from "../../substrate/rows.ts";
import type { Instance } from "../../substrate/types.ts";
import { nodeLayout } from "../ordering.ts";
import { MODELS } from "./model.ts";
import { endLink, engineId, startLink } from "./notation.ts";

/** Numbers are kept as written: the last digit of a length can move a travel time by a second. */
export interface Link {
  id: string;
  from: string;
  to: string;
  length: string;
  capacity: string;
  freespeed: string;
  permlanes: string;
  /** The links that the router may not take next. */
  banned?: string[];
}

/** An instance as MATSim sees it. The first links are the instance's edges, in their order. */
export interface RoadNetwork {
  nodes: { id: string; x: number; y: number }[];
  links: Link[];
  /** By node number: the link on which a trip from there starts, and on which one with no last edge ends there. */
  firstLink: Map<number, string>;
  lastLink: Map<number, string>;
}

const NODE_SPACING = 500;
const RETURN_SECONDS = 60;
const RETURN_CAPACITY = 10_000;
/** MATSim sizes a link's storage to a second's flow at least, so this holds any number of arrivals. */
const END_CAPACITY = 3.6e9;

export function roadNetwork(instance: Instance): RoadNetwork {
  return instance.settings.profile === "published" ? publishedNetwork(instance) : standardNetwork(instance);
}

/**
 * The pairs of sink and source, as node numbers, that the published profile joins with return links.
 * MATSim's router demands a strongly connected network.
 */
export function returnPairs({ nodeIds, tail, head }: Instance): [number, number][] {
  const [tails, heads] = [new Set(tail), new Set(head)];
  const sources = [...nodeIds.keys()].filter((node) => !heads.has(node));
  const sinks = [...nodeIds.keys()].filter((node) => !tails.has(node));
  return sinks.flatMap((sink) => sources.map((source): [number, number] => [sink, source]));
}

function publishedNetwork(instance: Instance): RoadNetwork {
  const { settings, tail, head } = instance;
  const { edges } = instance.data;
  const nodes = nodesOf(instance);
  const between = (from: number, to: number, seconds: number, speed: number): Omit<Link, "id" | Size> => ({
    from: nodes[from].id,
    to: nodes[to].id,
    length: (seconds * speed).toFixed(6),
    freespeed: speed.toFixed(6),
  });

  const links = edges.id.map((id, edge): Link => ({
    id: engineId(id),
    ...between(tail[edge], head[edge], edges.fftt[edge], speedOf(instance, edge)),
    ...size(edges.lanes[edge] * MODELS.published.laneCapacity, edges.lanes[edge]),
  }));
  const pairs = returnPairs(instance);
  // With several, the router could take one as a short cut.
  const seconds = pairs.length > 1 ? horizonOf(settings) + RETURN_SECONDS : RETURN_SECONDS;
  pairs.forEach(([sink, source], i) => {
    const ends = between(sink, source, seconds, settings.canon_speed_mps);
    links.push({ id: `__ret${i}`, ...ends, ...size(RETURN_CAPACITY, 1) });
  });
  const linkAt = (ends: Int32Array): Map<number, string> =>
    new Map(Array.from(ends, (node, edge) => [node, links[edge].id]));
  return { nodes, links, firstLink: linkAt(tail), lastLink: linkAt(head) };
}

/**
 * MATSim does not drive a trip's first link and does not queue on its last, so every trip starts and ends
 * on a private link. One that names its last edge ends there, as a leg of a user's own MATSim model does.
 * A centroid becomes two nodes, one for each direction, which no route can cross.
 */
function standardNetwork(instance: Instance): RoadNetwork {
  const { tail, head, nodeIds, outEdges } = instance;
  const { edges } = instance.data;
  const { laneCapacity } = MODELS.standard;
  const nodes = nodesOf(instance);
  function addNode(id: string, beside: number): string {
    nodes.push({ ...nodes[beside], id });
    return id;
  }
  const centroids = new Set(instance.data.centroids);
  const leaving = nodeIds.map((id, node) =>
    centroids.has(id) ? addNode(`__out${node}`, node) : nodes[node].id,
  );
  const linkIds = edges.id.map(engineId);
  const capacities = edges.lanes.map((lanes, edge) => edges.capacity?.[edge] ?? lanes * laneCapacity);

  const links = linkIds.map((id, edge): Link => {
    const length = edges.fftt[edge] * speedOf(instance, edge);
    // A link takes its free-flow time rounded down, and then a second at its node. This makes their sum `fftt`, rounded.
    const seconds = Math.max(1, Math.round(edges.fftt[edge])) - 0.5;
    const next = centroids.has(nodeIds[head[edge]]) ? [] : Array.from(rowOf(outEdges, head[edge]));
    return {
      id,
      from: leaving[tail[edge]],
      to: nodes[head[edge]].id,
      length: String(length),
      freespeed: String(length / seconds),
      ...size(capacities[edge], edges.lanes[edge]),
      banned: next.filter((to) => !rowHas(instance.successors[0], edge, to)).map((to) => linkIds[to]),
    };
  });

  const instant = { length: "1", freespeed: "1000" };
  const firstLink = new Map<number, string>();
  for (const node of new Set(instance.origin.toSorted())) {
    const id = startLink(node);
    // It feeds the node's edges as fast as they can take vehicles, and has a like share where traffic merges.
    const total = (values: number[]): number =>
      rowOf(outEdges, node).reduce((sum, edge) => sum + values[edge], 0);
    links.push({
      id,
      from: addNode(id, node),
      to: leaving[node],
      ...instant,
      ...size(total(capacities), total(edges.lanes)),
    });
    firstLink.set(node, id);
  }
  const lastLink = new Map<number, string>();
  for (const node of new Set(instance.dest.filter((_, agent) => instance.lastEdge[agent] < 0).sort())) {
    const id = endLink(node);
    links.push({ id, from: nodes[node].id, to: addNode(id, node), ...instant, ...size(END_CAPACITY, 1) });
    lastLink.set(node, id);
  }
  return { nodes, links, firstLink, lastLink };
}

function nodesOf(instance: Instance): RoadNetwork["nodes"] {
  return nodeLayout(instance, NODE_SPACING).map((at, node) => ({
    id: engineId(instance.nodeIds[node]),
    ...at,
  }));
}

function speedOf({ data, settings }: Instance, edge: number): number {
  return data.edges.speed?.[edge] ?? settings.canon_speed_mps;
}

type Size = "capacity" | "permlanes";

function size(capacity: number, lanes: number): Pick<Link, Size> {
  return { capacity: capacity.toFixed(6), permlanes: String(lanes) };
}
