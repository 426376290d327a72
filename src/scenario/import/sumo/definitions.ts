import { getOrInsert } from "../../../base/maps.ts";
import { quoted } from "../../../base/text.ts";
import {
  amount,
  childrenNamed,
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
import { Zones } from "./zones.ts";

export interface VehicleType {
  /** "" for SUMO's default. */
  id: string;
  vehicleClass: string;
}

export const STOPPING_PLACES = ["busStop", "trainStop", "containerStop", "parkingArea", "chargingStation"];

/** All that additional files and route files define, other than traffic. */
export class Definitions {
  readonly routes = new RouteBook();
  readonly zones: Zones;
  /** Whether a vehicle type was drawn from a distribution. */
  drewTypes = false;
  /** Whether any vehicle type has a `scale`. */
  scalesTypes = false;
  readonly #lines: string[] = [];
  readonly #types = new Map<string, Element>();
  readonly #typeShares = new Map<string, Shares<Element>>();
  readonly #scales = new Map<string, number>();
  readonly #places = new Map<string, number>();

  constructor(
    private readonly network: Network,
    /** The rerouters whose closures are in the network. */
    private readonly closing: ReadonlySet<Element>,
    private readonly report: ImportReport,
  ) {
    this.zones = new Zones(network);
    for (const [id, vClass] of Object.entries(BUILT_IN_CLASSES)) {
      this.#types.set(id, { name: "vType", attributes: { id, vClass }, children: [], file: "", line: 0 });
    }
  }

  add(element: Element): void {
    const { name } = element;
    if (name === "route" || name === "routeDistribution") this.routes.add(element);
    else if (name === "vType") this.#addType(element);
    else if (name === "vTypeDistribution") this.#addTypeDistribution(element);
    else if (name === "taz") this.zones.add(element);
    else if (name === "tlLogic") this.#addSignalProgram(element);
    else if (STOPPING_PLACES.includes(name)) {
      this.#places.set(placeKey(name, required(element, "id")), this.edgeOfLane(element));
      this.#keep(element);
    } else if (/^(WAUT|wautJunction|type|preference|variableSpeedSign)$/.test(name)) this.#keep(element);
    else if (!this.closing.has(element)) dropElement(this.report, element);
  }

  content(): Content {
    return xmlFile(["<additional>", ...this.#lines, "</additional>"]);
  }

  /** The `scale` of a vehicle's type, by which SUMO multiplies the traffic of that type. */
  scaleOf(vehicle: Element): number {
    const named = text(vehicle, "type") ?? DEFAULT_TYPE;
    return getOrInsert(this.#scales, named, () => {
      const [scale, ...others] = this.#typesNamed(vehicle, named).choices.map(
        (type) => amount(type, "scale") ?? 1,
      );
      if (others.every((other) => other === scale)) return scale;
      return refuse(
        vehicle,
        `has the type ${quoted(named)}, whose members differ in scale, so SUMO would insert a random number ` +
          "of vehicles. Give them one scale, and set their shares with probability.",
      );
    });
  }

  /**
   * Distributions are drawn here and not by SUMO, since a vehicle's class decides which routes it has.
   * `drawnRoute` is the vehicle's route, if that came from a distribution too.
   */
  drawType(vehicle: Element, drawnRoute?: Element): VehicleType {
    const named = text(vehicle, "type") ?? DEFAULT_TYPE;
    const shares = this.#typeShares.get(named);
    if (shares) this.drewTypes = true;
    const type = shares?.next(drawnRoute) ?? this.#type(vehicle, named);
    const id = required(type, "id");
    return {
      id: id === DEFAULT_TYPE ? "" : id,
      vehicleClass: className(text(type, "vClass") ?? "passenger"),
    };
  }

  hasType(id: string): boolean {
    return this.#types.has(id) || this.#typeShares.has(id);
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

  #typesNamed(user: Element, id: string): Shares<Element> {
    return this.#typeShares.get(id) ?? Shares.only(this.#type(user, id));
  }

  #addType(element: Element): void {
    const id = required(element, "id");
    const earlier = this.#types.get(id);
    if (earlier?.file) refuse(element, `is already defined at ${whereIs(earlier)}. Remove one.`);
    // Older files put the driver's parameters in a child.
    const model = element.children.find(({ name }) => name.startsWith("carFollowing-"));
    const attributes: Record<string, string | undefined> = {
      ...element.attributes,
      ...(model && { carFollowModel: model.name.slice("carFollowing-".length), ...model.attributes }),
    };
    this.scalesTypes ||= text(element, "scale") !== undefined;
    // The agents are already scaled, so a replay must not scale them again.
    delete attributes.scale;
    this.#keep({ ...element, attributes, children: element.children.filter((child) => child !== model) });
    this.#types.set(id, element);
  }

  #addTypeDistribution(element: Element): void {
    for (const member of childrenNamed(element, "vType")) if (text(member, "id")) this.#addType(member);
    const shares = Shares.of(element, "vType", (id) => this.#typesNamed(element, id));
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
