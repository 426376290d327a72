// From the links of a MATSim network to edges on which traffic moves as it does there.
import { InputError } from "../../../base/errors.ts";
import { getOrInsert, groupsOf } from "../../../base/maps.ts";
import { grouped, quoted } from "../../../base/text.ts";
import { LIMITS, TOLERANCE } from "../../../substrate/limits.ts";
import type { Network } from "../../../substrate/network.ts";
import { outOfReach } from "../../../substrate/reach.ts";
import { Heap } from "../../../substrate/search/heap.ts";
import type { InstanceData } from "../../../substrate/types.ts";
import { networkOf } from "../assemble.ts";
import { NO_CAPACITY } from "../capacity.ts";
import { coordinatesOf, type NodeRow } from "../nodes.ts";
import type { ImportReport } from "../report.ts";
import { CELL_SIZE, type Link, type MatsimNetwork } from "./network.ts";

/** Vehicles an hour, for a link whose capacity is infinite: the most that both engines can run. */
const UNLIMITED = 360_000;
/** In metres. An edge must have a length. */
const MIN_LENGTH = 0.1;

/** The edge on which a leg from this link starts, and the node before it. */
export const startOf = (link: string): string => `${link}:start`;
/** The first half of a link that ends where it starts, and the node after it. SUMO would drop such an edge. */
const halfOf = (link: string): string => `${link}:half`;

interface Edge {
  id: string;
  link: Link;
  tail: NodeRow;
  head: NodeRow;
  fftt: number;
  /** The metres of each of its lanes, which set only how many vehicles it holds. */
  length: number;
}

const wholeLanes = ({ lanes }: Link): number => Math.min(Math.max(1, Math.round(lanes)), LIMITS.lanes);

export class Roads {
  /** The links that cars can drive, by id. */
  readonly open = new Map<string, Link>();
  readonly #edges: Edge[] = [];
  readonly #graph: Network;
  readonly #times = new Map<string, number>();
  /** In m/s: no edge covers the straight line between its nodes faster. */
  readonly #fastest: number;

  /** `storage` is the share of a link's room that it keeps, beyond what the capacity factor does. */
  constructor(
    readonly network: MatsimNetwork,
    { topSpeed, storage }: { topSpeed: number; storage: number },
    report: ImportReport,
  ) {
    for (const link of network.links.values()) {
      if (!link.admitsCars) report.drop("links", "they are closed to cars", link.id);
      else if (link.speed === 0) report.drop("links", "their speed is 0", link.id);
      else if (link.capacity > 0) this.open.set(link.id, link);
      else report.drop("links", NO_CAPACITY, link.id);
    }
    if (this.open.size === 0)
      throw new InputError(`${network.path}: no link is open to the mode "car". Check the links' modes.`);
    for (const link of this.open.values()) {
      const { id, from, to } = link;
      // MATSim rounds a link's time down, and crossing its node takes a second.
      const fftt = Math.floor(link.length / Math.min(link.speed, topSpeed) + TOLERANCE) + 1;
      // An edge has whole lanes and cars of a fixed size, so its length is set to hold as many vehicles as the link.
      const length = link.length * (link.lanes / wholeLanes(link)) * (CELL_SIZE / network.cellSize) * storage;
      if (from !== to) this.#edges.push({ id, link, tail: from, head: to, fftt, length });
      else {
        const middle = this.#newNode(halfOf(id), link);
        const half = { link, fftt: Math.ceil(fftt / 2), length: length / 2 };
        this.#edges.push(
          { ...half, id: middle.id, tail: from, head: middle },
          { ...half, id, tail: middle, head: to },
        );
      }
    }
    this.#graph = networkOf(columnsOf(this.#edges), (index) => this.where(this.#edges[index ?? 0].id));
    this.#fastest = this.#edges.reduce(
      (most, { tail, head, fftt }) => Math.max(most, distance(tail, head) / fftt),
      1,
    );
    this.#describe(storage, report);
  }

  /**
   * The network for legs that start on these links. MATSim does not drive a leg's first link, but lets the vehicle
   * out at its end, at its capacity and under its turn bans. A copy of the link that takes a second does the same.
   */
  withStarts(starts: Iterable<Link>): Pick<InstanceData, "edges" | "turns" | "coordinates"> {
    const edges = [...this.#edges];
    for (const link of starts) {
      const tail = this.#newNode(startOf(link.id), link);
      edges.push({ id: tail.id, link, tail, head: link.to, fftt: 1, length: CELL_SIZE });
    }
    const nodes = new Map(edges.flatMap(({ tail, head }) => [tail, head]).map((node) => [node.id, node]));
    return { ...columnsOf(edges), coordinates: coordinatesOf([...nodes.values()], nodes) };
  }

  /** The edges that stand for a MATSim route. A first link other than `start` keeps its id, for the demand gate to name. */
  route(links: readonly string[], start: Link): string[] {
    const isLoop = (id: string): boolean =>
      this.#graph.edgeIndex.has(halfOf(id)) && !this.open.has(halfOf(id));
    return links.flatMap((id, at) =>
      at === 0 && id === start.id ? startOf(id) : isLoop(id) ? [halfOf(id), id] : id,
    );
  }

  /** `file:line` of an edge's link. */
  where(edge: string): string {
    const link = this.open.get(edge) ?? this.open.get(edge.slice(0, edge.lastIndexOf(":")))!;
    return `${this.network.path}:${link.line}`;
  }

  /** The positions of the trips that have no route. */
  stranded(trips: readonly { from: Link; to: Link }[]): Set<number> {
    const { edgeIndex, tail, head } = this.#graph;
    const firstEdge = Int32Array.from(trips, ({ from }) => edgeIndex.get(from.id)!);
    const lastEdge = Int32Array.from(trips, ({ to }) => edgeIndex.get(to.id)!);
    const ends = {
      firstEdge,
      lastEdge,
      origin: firstEdge.map((edge) => tail[edge]),
      dest: lastEdge.map((edge) => head[edge]),
    };
    const all = { ...this.#graph, ...ends, vehicleClass: new Int32Array(trips.length) };
    return new Set(outOfReach(all, tail.length).map(({ agent }) => agent));
  }

  /** The seconds from the end of one link to the end of another on empty roads, by A*. With no route, it is 0. */
  freeFlowTime(from: Link, to: Link): number {
    return getOrInsert(this.#times, `${from.id}\n${to.id}`, () => {
      const { start, items } = this.#graph.successors[0];
      const [first, last] = [from, to].map(({ id }) => this.#graph.edgeIndex.get(id)!);
      const times = new Float64Array(this.#edges.length).fill(-1);
      const heap = new Heap();
      times[first] = 0;
      heap.push(0, first);
      while (heap.size > 0 && times[last] < 0) {
        const edge = heap.pop();
        for (let at = start[edge]; at < start[edge + 1]; at++) {
          // The edges that reach a node leave the heap in order of time, so an edge's first time is its least.
          if (times[items[at]] >= 0) continue;
          const { fftt, head } = this.#edges[items[at]];
          times[items[at]] = times[edge] + fftt;
          heap.push(times[items[at]] + distance(head, to.to) / this.#fastest, items[at]);
        }
      }
      return Math.max(0, times[last]);
    });
  }

  #newNode(id: string, link: Link): NodeRow {
    const { nodes, links, path } = this.network;
    if (!nodes.has(id) && !links.has(id)) return { ...link.to, id };
    throw new InputError(
      `${path}:${link.line}: link ${quoted(link.id)} needs the id ${quoted(id)}, which another link or node has. Rename that one.`,
    );
  }

  #describe(storage: number, report: ImportReport): void {
    const { nodes, period, cellSize } = this.network;
    const links = [...this.open.values()];
    const mention = (topic: string, test: (link: Link) => boolean, text: string): void =>
      report.noteLinks(topic, links.filter(test), text);
    report.note(
      "times",
      "as in MATSim, a link takes its length over its speed, rounded down, and a second more",
    );
    const converted = period === 3600 ? "" : `, converted from a capperiod of ${grouped(period)} s`;
    report.note("capacity", `each link's own, in vehicles an hour${converted}`);
    mention(
      "capacity",
      ({ capacity }) => capacity === Infinity,
      `no limit became ${grouped(UNLIMITED)} an hour`,
    );
    mention(
      "lanes",
      (link) => link.lanes !== wholeLanes(link),
      "the lanes are rounded, and the length keeps the storage",
    );
    if (storage !== 1 || cellSize !== CELL_SIZE)
      report.note(
        "lengths",
        "scaled so that each link holds as many vehicles as in MATSim; its time is kept",
      );
    mention("links", ({ from, to }) => from === to, "a loop is driven as two edges, ID:half and ID");
    mention("turns", ({ bans }) => bans.some(({ length }) => length === 1), "the banned turns are kept");
    for (const { id, bans } of links) {
      const longer = bans.filter(({ length }) => length > 1).length;
      report.drop("turn bans", "they span several links, so routes may take those ways", id, longer);
    }
    const unused = [...nodes.keys()].filter((id) => !this.#graph.nodeIndex.has(id));
    report.drop("nodes", "no link for cars touches them", unused[0], unused.length);
  }
}

export function distance(a: Pick<NodeRow, "x" | "y">, b: Pick<NodeRow, "x" | "y">): number {
  return Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
}

function columnsOf(edges: readonly Edge[]): Pick<InstanceData, "edges" | "turns"> {
  const leaving = groupsOf(edges, ({ tail }) => tail);
  const turns = { from: [] as string[], to: [] as string[] };
  let banned = false;
  for (const { id, link, head } of edges) {
    for (const next of leaving.get(head) ?? []) {
      if (head === link.to && link.bans.some((ban) => ban.length === 1 && ban[0] === next.link.id))
        banned = true;
      else {
        turns.from.push(id);
        turns.to.push(next.id);
      }
    }
  }
  return {
    edges: {
      id: edges.map(({ id }) => id),
      tail: edges.map(({ tail }) => tail.id),
      head: edges.map(({ head }) => head.id),
      fftt: edges.map(({ fftt }) => fftt),
      lanes: edges.map(({ link }) => wholeLanes(link)),
      speed: edges.map(({ length, fftt }) => Math.max(length, MIN_LENGTH) / fftt),
      capacity: edges.map(({ link }) => (link.capacity < Infinity ? link.capacity : UNLIMITED)),
    },
    ...(banned && { turns }),
  };
}
