import { quoted } from "../../../base/text.ts";
import {
  amount,
  childrenNamed,
  list,
  refuse,
  required,
  text,
  whereIs,
  type Element,
} from "../../../engines/sumo/files/elements.ts";
import { className, type Network } from "../../../engines/sumo/files/network.ts";
import { BUILT_IN_CLASSES, DEFAULT_TYPE } from "../../../engines/sumo/files/vehicle-types.ts";
import { xmlFile } from "../../../formats/xml-writer.ts";
import type { Content } from "../../../hash/digest.ts";
import type { ImportReport } from "../report.ts";
import { confine, dropElement } from "./confine.ts";
import { RouteBook, Shares } from "./distributions.ts";

export interface VehicleType {
  /** "" for SUMO's default. */
  id: string;
  vehicleClass: string;
}

export const STOPPING_PLACES = ["busStop", "trainStop", "containerStop", "parkingArea", "chargingStation"];

/** All that additional files and route files define, other than traffic. */
export class Definitions {
  readonly routes = new RouteBook();
  /** Whether a vehicle type was drawn from a distribution. */
  drewTypes = false;
  readonly #lines: string[] = [];
  readonly #types = new Map<string, Element>();
  readonly #typeShares = new Map<string, Shares<Element>>();
  readonly #places = new Map<string, number>();
  readonly #zones = new Map<string, Element>();
  readonly #zoneShares = new Map<string, Shares<string>>();

  constructor(
    private readonly network: Network,
    private readonly report: ImportReport,
  ) {
    for (const [id, vClass] of Object.entries(BUILT_IN_CLASSES)) {
      this.#types.set(id, { name: "vType", attributes: { id, vClass }, children: [], file: "", line: 0 });
    }
  }

  add(element: Element): void {
    const { name } = element;
    if (name === "route" || name === "routeDistribution") this.routes.add(element);
    else if (name === "vType") this.#addType(element);
    else if (name === "vTypeDistribution") this.#addTypeDistribution(element);
    else if (name === "taz") this.#zones.set(required(element, "id"), element);
    else if (name === "tlLogic") this.#addSignalProgram(element);
    else if (STOPPING_PLACES.includes(name)) {
      this.#places.set(placeKey(name, required(element, "id")), this.edgeOfLane(element));
      this.#keep(element);
    } else if (/^(WAUT|wautJunction|type|preference|variableSpeedSign)$/.test(name)) this.#keep(element);
    else dropElement(this.report, element);
  }

  content(): Content {
    return xmlFile(["<additional>", ...this.#lines, "</additional>"]);
  }

  knowsTypeOf(vehicle: Element): boolean {
    const id = text(vehicle, "type") ?? DEFAULT_TYPE;
    return this.#types.has(id) || this.#typeShares.has(id);
  }

  /** Distributions are drawn here and not by SUMO, since a vehicle's class decides which routes it has. */
  drawType(vehicle: Element): VehicleType {
    const named = text(vehicle, "type") ?? DEFAULT_TYPE;
    const shares = this.#typeShares.get(named);
    if (shares) this.drewTypes = true;
    const id = shares ? required(shares.next(), "id") : named;
    const vehicleClass = className(text(this.#type(vehicle, id), "vClass") ?? "passenger");
    return { id: id === DEFAULT_TYPE ? "" : id, vehicleClass };
  }

  /** One of the edges where a zone's trips start or end, in proportion to their weights. */
  drawZoneEdge(
    user: Element,
    id: string,
    end: "tazSource" | "tazSink",
    isOpen: (edge: string) => boolean,
    vehicleClass: string,
  ): string {
    const key = `${end} ${vehicleClass} ${id}`;
    if (!this.#zoneShares.has(key)) {
      const zone = this.#zones.get(id) ?? undefinedIn(user, "zone", id);
      const all = [
        ...list(zone, "edges").map((edge) => ({ edge, weight: 1 })),
        ...childrenNamed(zone, end).map((child) => ({
          edge: required(child, "id"),
          weight: amount(child, "weight") ?? 1,
        })),
      ];
      // Zones drawn on a map hold footways and tracks too. With no open edge, the trip is dropped and counted later.
      const open = all.filter(({ edge, weight }) => weight > 0 && isOpen(edge));
      const members = open.length > 0 ? open : all;
      this.#zoneShares.set(
        key,
        new Shares(
          zone,
          members.map(({ edge }) => edge),
          members.map(({ weight }) => weight),
        ),
      );
    }
    return this.#zoneShares.get(key)!.next();
  }

  hasZone(id: string): boolean {
    return this.#zones.has(id);
  }

  edgeOfPlace(user: Element, kind: string, id: string): number {
    return this.#places.get(placeKey(kind, id)) ?? undefinedIn(user, kind, id);
  }

  edgeOfLane(user: Element): number {
    const lane = required(user, "lane");
    return (
      this.network.laneEdge.get(lane) ??
      refuse(user, `is on ${quoted(lane)}, which is no lane of the network. Correct it.`)
    );
  }

  #keep(element: Element): void {
    confine(element, this.#lines, this.report);
  }

  #type(user: Element, id: string): Element {
    return this.#types.get(id) ?? undefinedIn(user, "vehicle type", id);
  }

  #addType(element: Element): void {
    const id = required(element, "id");
    const earlier = this.#types.get(id);
    if (earlier?.file) refuse(element, `is already defined at ${whereIs(earlier)}. Remove one.`);
    // Older files put the driver's parameters in a child.
    const model = element.children.find(({ name }) => name.startsWith("carFollowing-"));
    const attributes = {
      ...element.attributes,
      ...(model && { carFollowModel: model.name.slice("carFollowing-".length), ...model.attributes }),
    };
    this.#keep({ ...element, attributes, children: element.children.filter((child) => child !== model) });
    const parent = text(element, "refId");
    const vClass = text(element, "vClass") ?? (parent && text(this.#type(element, parent), "vClass"));
    this.#types.set(id, { ...element, attributes: { ...attributes, vClass } });
  }

  #addTypeDistribution(element: Element): void {
    for (const member of childrenNamed(element, "vType")) if (text(member, "id")) this.#addType(member);
    const shares = Shares.of(element, "vTypes", "vType", (id) => this.#type(element, id));
    this.#typeShares.set(required(element, "id"), shares);
  }

  #addSignalProgram(element: Element): void {
    const children = element.children.filter((child) => {
      const namesDetector = child.name === "param" && this.network.laneEdge.has(text(child, "key") ?? "");
      if (namesDetector)
        this.report.drop("signals' own detectors", "SUMO places its default ones", whereIs(child));
      return !namesDetector;
    });
    this.#keep({ ...element, children });
  }
}

/** SUMO keeps bus stops and train stops in one list. */
function placeKey(kind: string, id: string): string {
  return `${kind === "trainStop" ? "busStop" : kind} ${id}`;
}

function undefinedIn(user: Element, noun: string, id: string): never {
  return refuse(user, `names the ${noun} ${quoted(id)}, which is not defined. Add the file that defines it.`);
}
