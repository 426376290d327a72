import { quoted } from "../../../base/text.ts";
import {
  amount,
  childrenNamed,
  list,
  milliseconds,
  refuse,
  text,
  type Element,
} from "../../../engines/sumo/files/elements.ts";
import { edgeNamed, type ClassView, type Network } from "../../../engines/sumo/files/network.ts";
import { STOPPING_PLACES, type Definitions, type VehicleType } from "./definitions.ts";
import { inSeconds } from "./departures.ts";
import type { Shares } from "./distributions.ts";
import type { ZoneEdge } from "./zones.ts";

/** Where a trip starts or ends: on one of the network's edges, by its number, or at a junction, by its id. */
export type End = number | string;

/** One vehicle of the demand. */
export interface Journey {
  id: string;
  depart: number;
  type: VehicleType;
  from: End;
  to: End;
  file: string;
  line: number;
  /** Microscopic: how it enters and leaves the network, as its own attributes say. */
  attributes?: Record<string, string>;
  /** Only for a vehicle that is not free to choose its route. */
  bound?: Bound;
  /** Only for a trip from or to a zone: picks its first and last edge again. */
  redeal?: () => Pick<Journey, "from" | "to">;
  withinZone?: boolean;
  /** Whether it comes from a matrix, so that its id is in no file. */
  ofMatrix?: boolean;
}

interface Bound {
  reason: string;
  /** Whether it drives as the scored vehicles do, so that its times may count towards the field. */
  measured: boolean;
  /** Its whole route, if the files give one. */
  route?: number[];
  via: number[];
  stops: Stop[];
}

interface Stop {
  edge: number;
  attributes: Record<string, string>;
}

const MAX_ROUTE_EDGES = 100_000;

/** Attributes that name places which only duarouter can match to edges. */
const NEEDS_MATCHING = /^(from|to|via)(XY|LonLat)$|^viaJunctions$/;

/** Classes that keep to tracks or water, or go so slowly that cars' travel times do not hold for them. */
const NOT_LIKE_CARS =
  /^(rail.*|tram|subway|cable_car|ship|aircraft|drone|container|bicycle|moped|scooter|wheelchair|pedestrian)$/;

/** A stop keeps no trigger: passengers are not simulated, so the vehicle would wait for ever. */
const STOP_KEYS = [
  ...STOPPING_PLACES,
  "lane",
  "edge",
  "startPos",
  "endPos",
  "friendlyPos",
  "parking",
  "speed",
];

/** Reads where the vehicles of `vehicle`, `trip` and `flow` elements go. */
export class JourneyReader {
  constructor(
    readonly network: Network,
    readonly definitions: Definitions,
    private readonly viewOf: (vehicleClass: string) => ClassView,
  ) {}

  /**
   * One vehicle of an element, or `undefined` if its ends are coordinates. It departs at `time`, which is
   * `sinceFirst` after its flow's first departure. Both are in milliseconds.
   */
  read(
    element: Element,
    routes: Shares<Element> | undefined,
    id: string,
    time: number,
    sinceFirst: number,
  ): Journey | undefined {
    const depart = inSeconds(time);
    const route = routes?.next();
    const type = this.definitions.drawType(element, routes && routes.choices.length > 1 ? route : undefined);
    const edges = route && this.#routeEdges(route);
    const via = edges ? [] : list(element, "via").map((edge) => this.#edge(element, edge));
    // The times of a named route's stops count from each vehicle's departure.
    const routeShift = route && text(route, "id") ? depart * 1000 : sinceFirst;
    const stops = [
      ...(route ? childrenNamed(route, "stop").map((stop) => this.#stop(stop, routeShift)) : []),
      ...childrenNamed(element, "stop").map((stop) => this.#stop(stop, sinceFirst)),
    ];
    if (!edges && Object.keys(element.attributes).some((key) => NEEDS_MATCHING.test(key))) return undefined;
    const missing = (key: string): never => refuse(element, `has no route and no ${key}. Add one of them.`);
    const deal = (): Pick<Journey, "from" | "to"> => {
      if (edges) return { from: edges[0], to: edges[edges.length - 1] };
      const source = this.#zoneEdge(element, "from", type);
      const from = source?.edge ?? this.#end(element, "from") ?? stops[0]?.edge ?? missing("from");
      const sink = this.#zoneEdge(element, "to", type, source);
      return { from, to: sink?.edge ?? this.#end(element, "to") ?? stops.at(-1)?.edge ?? missing("to") };
    };
    const { from, to } = deal();
    const journey: Journey = { id, depart, type, from, to, file: element.file, line: element.line };
    if (!edges && (text(element, "fromTaz") || text(element, "toTaz"))) {
      journey.redeal = deal;
      journey.withinZone = text(element, "fromTaz") === text(element, "toTaz");
    }

    const bind = (reason: string, measured: boolean): Journey => ({
      ...journey,
      bound: { reason, measured, route: edges, via, stops },
    });
    if (NOT_LIKE_CARS.test(type.vehicleClass)) return bind(`are of class ${type.vehicleClass}`, false);
    if (stops.length > 0) return bind("make stops", false);
    if (text(element, "line")) return bind("serve a public transport line", true);
    if (via.length > 0) return bind("must pass via edges", true);
    if (edges && edges.length > 1 && from === to) return bind("drive a circuit", true);
    if (route && amount(route, "repeat")) return bind("drive a circuit", true);
    return journey;
  }

  #edge(user: Element, id: string): number {
    return edgeNamed(this.network, user, id);
  }

  #routeEdges(route: Element): number[] {
    const edges = list(route, "edges").map((id) => this.#edge(route, id));
    if (edges.length === 0) refuse(route, "has no edges. Add them.");
    const laps = 1 + (amount(route, "repeat") ?? 0);
    if (laps === 1) return edges;
    if (laps * edges.length > MAX_ROUTE_EDGES) refuse(route, "repeats too often. Lower repeat.");
    return Array.from({ length: laps }, () => edges).flat();
  }

  /** `undefined` if the trip names an edge there, or no zone, or a junction as its zone. */
  #zoneEdge(
    element: Element,
    key: "from" | "to",
    { vehicleClass }: VehicleType,
    source?: ZoneEdge,
  ): ZoneEdge | undefined {
    const [zone, { zones }] = [text(element, `${key}Taz`), this.definitions];
    if (zone === undefined || text(element, key) !== undefined) return undefined;
    if (!zones.has(zone) && this.network.junctions.has(zone)) return undefined;
    const { open } = this.viewOf(vehicleClass);
    const end = key === "from" ? "tazSource" : "tazSink";
    return zones.deal(element, zone, end, { vehicleClass, open }, source);
  }

  #end(element: Element, key: "from" | "to"): End | undefined {
    const edge = text(element, key);
    if (edge !== undefined) return this.#edge(element, edge);
    const { junctions } = this.network;
    const junction = text(element, `${key}Junction`) ?? text(element, `${key}Taz`);
    if (junction === undefined || junctions.has(junction)) return junction;
    return refuse(element, `names ${quoted(junction)}, which is no junction of the network. Correct it.`);
  }

  #stop(stop: Element, shift: number): Stop {
    const attributes: Record<string, string> = {};
    for (const key of STOP_KEYS) if (text(stop, key)) attributes[key] = text(stop, key)!;
    const until = milliseconds(stop, "until");
    if (until !== undefined) attributes.until = String(Math.round(until + shift) / 1000);
    if (!attributes.speed) attributes.duration = String((milliseconds(stop, "duration") ?? 0) / 1000);
    const place = STOPPING_PLACES.find((kind) => kind in attributes);
    if (place) return { edge: this.definitions.edgeOfPlace(stop, place, attributes[place]), attributes };
    const edge = attributes.edge ? this.#edge(stop, attributes.edge) : this.definitions.edgeOfLane(stop);
    return { edge, attributes };
  }
}
