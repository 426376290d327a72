// A SUMO network: its edges, and which vehicle classes may drive where.
import { InputError } from "../../../base/errors.ts";
import { quoted } from "../../../base/text.ts";
import type { Chunks } from "../../../hash/digest.ts";
import { nearestOr } from "../../../substrate/ids.ts";
import { rowsFrom, type Rows } from "../../../substrate/rows.ts";
import {
  amount,
  childrenNamed,
  list,
  readElements,
  refuse,
  required,
  text,
  type Element,
  type ElementHandlers,
} from "./elements.ts";

/** Whether a vehicle class may use a lane. */
export type Permission = (vehicleClass: string) => boolean;

export interface Lane {
  id: string;
  speed: number;
  allows: Permission;
}

export interface Edge {
  id: string;
  from: string;
  to: string;
  /** The id of its edge type, or "". */
  type: string;
  length: number;
  lanes: Lane[];
  line: number;
}

/** A connection from one lane to another. A vehicle may take it only if every one of its `parts` allows its class. */
export interface Connection {
  from: number;
  to: number;
  parts: Permission[];
  fromLane: number;
  /** SUMO's letter for its right of way, which is a capital if it has priority. */
  state: string;
  /** The traffic light that controls it, and its place in that light's states. */
  signal?: { id: string; link: number };
  /** Its first lane inside the junction, if the network has those. */
  via?: string;
  /** Metres before the line from which a driver who gives way sees the other roads, if the file says. */
  visibility?: number;
}

/** A lane inside a junction. `next` is the one that continues it, past a place to wait. */
export interface InnerLane extends Lane {
  length: number;
  next?: string;
}

/** A `.net.xml`. */
export interface Network {
  file: string;
  /** The `<net>` element, without its children. */
  root: Element;
  edges: Edge[];
  edgeIndex: Map<string, number>;
  /** The edge of each lane, by the lane's id. */
  laneEdge: Map<string, number>;
  connections: Connection[];
  innerLanes: Map<string, InnerLane>;
  junctions: Map<string, { x: number; y: number }>;
  signals: Set<string>;
}

/** The number of the edge that an element names. */
export function edgeNamed({ edgeIndex }: Network, user: Element, id: string): number {
  return (
    edgeIndex.get(id) ??
    refuse(
      user,
      `names ${quoted(id)}, which is no edge of the network.${nearestOr(id, edgeIndex, "Correct it.")}`,
    )
  );
}

/** Junctions' insides, which no route lists. */
const INNER = new Set(["internal", "crossing", "walkingarea"]);

export interface NetworkOptions extends ElementHandlers {
  /** SUMO's `meso-ignore-lanes-by-vclass`: a lane that is only for these classes is closed, even to them. */
  closing?: readonly string[];
}

/** The handlers see the file's elements too, so that a caller who needs more of it reads it only once. */
export async function readNetwork(
  file: string,
  chunks: Chunks,
  { closing = ["pedestrian", "bicycle"], ...handlers }: NetworkOptions = {},
): Promise<Network> {
  const edges: Edge[] = [];
  const edgeIndex = new Map<string, number>();
  const laneEdge = new Map<string, number>();
  const innerLanes = new Map<string, InnerLane>();
  const connections: Connection[] = [];
  const junctions: Network["junctions"] = new Map();
  const signals = new Set<string>();

  const addEdge = (element: Element): void => {
    const lanes = childrenNamed(element, "lane");
    if (INNER.has(text(element, "function") ?? "")) {
      for (const lane of lanes) {
        const [id, speed, length] = [
          required(lane, "id"),
          Number(text(lane, "speed")),
          Number(text(lane, "length")),
        ];
        innerLanes.set(id, { id, speed, length, allows: permissionOf(lane, closing) });
      }
      return;
    }
    if (lanes.length === 0) refuse(element, "has no lane. Build the network with netconvert.");
    const id = required(element, "id");
    if (edgeIndex.has(id)) refuse(element, "is defined twice. Remove one.");
    edgeIndex.set(id, edges.length);
    for (const lane of lanes) laneEdge.set(required(lane, "id"), edges.length);
    const measure = (lane: Element, key: string): number =>
      amount(lane, key) ?? refuse(lane, `has no ${key}. Build the network with netconvert.`);
    edges.push({
      id,
      from: required(element, "from"),
      to: required(element, "to"),
      type: text(element, "type") ?? "",
      length: measure(lanes[0], "length"),
      lanes: lanes.map((lane) => ({
        id: required(lane, "id"),
        speed: measure(lane, "speed"),
        allows: permissionOf(lane, closing),
      })),
      line: element.line,
    });
  };

  const addConnection = (element: Element): void => {
    const ends = [required(element, "from"), required(element, "to")];
    const via = text(element, "via");
    const inner = innerLanes.get(`${ends[0]}_${text(element, "fromLane")}`);
    if (inner) inner.next = via;
    if (ends.some((id) => id.startsWith(":"))) return;
    const [from, to] = ends.map(
      (id) => edgeIndex.get(id) ?? refuse(element, `names ${quoted(id)}, which is no edge. Add it.`),
    );
    const lane = (edge: number, key: string): Permission =>
      edges[edge].lanes[Number(required(element, key))]?.allows ??
      refuse(element, `has a ${key} that its edge lacks. Build the network with netconvert.`);
    const inside = innerLanes.get(via ?? "")?.allows ?? permissionOf(element, closing);
    const signal = text(element, "tl");
    const link = Number(text(element, "linkIndex"));
    connections.push({
      from,
      to,
      parts: [lane(from, "fromLane"), inside, lane(to, "toLane")],
      fromLane: Number(text(element, "fromLane")),
      state: text(element, "state") ?? "M",
      // A link that a light leaves uncontrolled has the index -1.
      signal: signal !== undefined && link >= 0 ? { id: signal, link } : undefined,
      via,
      visibility: Number(text(element, "visibility")) || undefined,
    });
  };

  const each = (element: Element, root: Element): void => {
    handlers.each?.(element, root);
    if (element.name === "edge") addEdge(element);
    else if (element.name === "connection") addConnection(element);
    else if (element.name === "tlLogic") signals.add(required(element, "id"));
    else if (element.name === "junction" && text(element, "type") !== "internal") {
      const [x, y] = ["x", "y"].map((key) => Number(required(element, key)));
      if (!Number.isFinite(x + y)) refuse(element, "has an x or y that is no number. Correct it.");
      junctions.set(required(element, "id"), { x, y });
    }
  };
  const root = await readElements(file, chunks, { ...handlers, each });
  if (root.name !== "net" || edges.length === 0) {
    throw new InputError(
      `${file} is not a SUMO network with edges. Name the .net.xml that netconvert wrote.`,
    );
  }
  for (const { id, from, to, line } of edges) {
    const unknown = [from, to].find((node) => !junctions.has(node));
    if (unknown === undefined) continue;
    throw new InputError(
      `${file}:${line}: edge ${quoted(id)} names ${quoted(unknown)}, which is no junction. Correct it, or add the junction.`,
    );
  }
  return { file, root, edges, edgeIndex, laneEdge, connections, innerLanes, junctions, signals };
}

/** SUMO's class for a vehicle that may drive anywhere. */
export const ANY_CLASS = "ignoring";

/** Names of older versions, which SUMO still reads. */
const RENAMED = new Map([
  ["public_emergency", "emergency"],
  ["public_authority", "authority"],
  ["public_army", "army"],
  ["public_transport", "bus"],
  ["transport", "truck"],
  ["lightrail", "tram"],
  ["cityrail", "rail_urban"],
  ["rail_slow", "rail"],
]);

export function className(written: string): string {
  return RENAMED.get(written) ?? written;
}

const OPEN: Permission = () => true;
const CLOSED: Permission = (vehicleClass) => vehicleClass === ANY_CLASS;

function permissionOf(element: Element, closing: readonly string[]): Permission {
  const allowed = list(element, "allow");
  const allowing = allowed.length > 0;
  const named = (allowing ? allowed : list(element, "disallow")).map(className);
  if (named.length === 0) return OPEN;
  if (allowing && named.every((name) => closing.includes(name))) return CLOSED;
  if (!named.includes("all")) {
    return (vehicleClass) => vehicleClass === ANY_CLASS || named.includes(vehicleClass) === allowing;
  }
  if (named.length > 1)
    refuse(element, 'lists "all" among other classes, where SUMO ignores it. Keep one or the other.');
  return allowing ? OPEN : CLOSED;
}

/** The network as one vehicle class sees it, in the network's edge numbers. */
export interface ClassView {
  open: boolean[];
  successors: Rows;
}

/** SUMO finds no route over an edge of speed 0, so that is closed to every class. */
export function classView({ edges, connections }: Network, vehicleClass: string): ClassView {
  const open = edges.map(({ lanes }) => lanes.some((lane) => lane.speed > 0 && lane.allows(vehicleClass)));
  const next = edges.map((): number[] => []);
  for (const { from, to, parts } of connections) {
    if (!open[from] || !open[to] || next[from].includes(to)) continue;
    if (parts.every((allows) => allows(vehicleClass))) next[from].push(to);
  }
  return { open, successors: rowsFrom(next) };
}

/**
 * Refuses an edge that is open to a class and yet would hold its vehicles. SUMO takes an edge's speed from its
 * first lane, whoever may use that, and moves a vehicle that queues on another lane of speed 0 at 5 cm/s.
 */
export function refuseStoppedLanes(
  { file, edges }: Network,
  vehicleClass: string,
  { open }: ClassView,
): void {
  edges.forEach(({ id, lanes, line }, edge) => {
    const stopped = lanes.findIndex(
      ({ speed, allows }, i) => speed === 0 && (i === 0 || allows(vehicleClass)),
    );
    if (stopped < 0 || !open[edge]) return;
    throw new InputError(
      `${file}:${line}: lane ${stopped} of edge ${quoted(id)} has speed 0, so SUMO would hold up the vehicles that ` +
        'the other lanes let in. Give it a speed, and disallow="all" to close it.',
    );
  });
}
