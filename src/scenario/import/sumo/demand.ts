import { counted, grouped } from "../../../base/text.ts";
import { amount, refuse, type Element } from "../../../engines/sumo/files/elements.ts";
import type { Network } from "../../../engines/sumo/files/network.ts";
import type { Sources } from "../../../formats/sources.ts";
import { LIMITS } from "../../../substrate/limits.ts";
import type { ImportReport } from "../report.ts";
import type { Access } from "./access.ts";
import { readUserFile } from "./confine.ts";
import type { Definitions } from "./definitions.ts";
import { departuresOf, flowsIn, inSeconds, vehicleId, within, type Span } from "./departures.ts";
import { JourneyReader, type Journey } from "./journey.ts";

/** What a vehicle may say that a replay honours, or that only draws it. */
const HONOURED =
  /^(id|type|route|depart|begin|end|number|period|vehsPerHour|perHour|probability|(from|to)(Junction|Taz)?|via|line|color)$/;

/** The vehicles of some additional files and route files. */
export class Demand {
  readonly journeys: Journey[] = [];
  /** The ids of the vehicles that were dropped, though they depart within the span. */
  readonly left: string[] = [];
  /** Those that a scale below 1 took out. They are dealt no route or type. */
  readonly thinned: string[] = [];
  readonly #reader: JourneyReader;
  /** Vehicles that name a type or a route from a later file. */
  readonly #waiting: Element[] = [];
  readonly #ignored = new Set<string>();
  readonly #counts = { read: 0, routed: 0, spaced: 0, rounded: 0 };

  constructor(
    network: Network,
    access: Access,
    private readonly definitions: Definitions,
    private readonly options: Span & { scale: number; ignoreVia: boolean },
    private readonly report: ImportReport,
  ) {
    this.#reader = new JourneyReader(network, definitions, (name) => access.view(name));
  }

  async read(sources: Sources, files: readonly string[]): Promise<void> {
    for (const file of files) await readUserFile(sources, file, (element) => this.#add(element));
    for (const element of this.#waiting) this.#addVehicles(element);
    this.#note();
  }

  #add(element: Element): void {
    const { name, attributes } = element;
    if (/^(vehicle|trip|flow)$/.test(name)) {
      const ready = this.definitions.knowsTypeOf(element) && this.definitions.routes.knowsRouteOf(element);
      if (ready) this.#addVehicles(element);
      else this.#waiting.push(element);
    } else if (/^(person|container)(Flow)?$/.test(name)) {
      const departures = departuresOf(element, this.options);
      const [from, to] = departures ? within(element, departures, this.options) : [0, 1];
      const what = `${name.replace("Flow", "")}s`;
      const trips = {
        what,
        count: to - from,
        reason: "only vehicles are simulated",
        example: attributes.id ?? null,
      };
      this.report.dropTrips("unsimulated", trips, this.options.scale);
    } else if (name === "interval") {
      for (const flow of flowsIn(element)) this.#add(flow);
    } else this.definitions.add(element);
  }

  #addVehicles(element: Element): void {
    const { scale } = this.options;
    const counts = this.#counts;
    const departures = departuresOf(element, this.options);
    if (!departures) {
      const count = amount(element, "number") ?? 1;
      return this.#drop(vehicleId(element, 0), "they wait for a passenger or a load to depart", count, scale);
    }
    const [from, to] = within(element, departures, this.options);
    const outside = "they depart outside the configuration's begin and end";
    this.report.drop(
      "vehicles",
      outside,
      vehicleId(element, from > 0 ? 0 : to),
      departures.count - (to - from),
    );
    if ((counts.read + to - from) * Math.max(1, scale) > LIMITS.agents) {
      refuse(
        element,
        `takes the demand past the limit of ${grouped(LIMITS.agents)} vehicles. Use less of it.`,
      );
    }
    const routes = this.definitions.routes.routesOf(element);
    if (this.options.ignoreVia && element.attributes.via) {
      this.#ignored.add("via");
      element = { ...element, attributes: { ...element.attributes, via: undefined } };
    }
    for (const key in element.attributes) if (!HONOURED.test(key)) this.#ignored.add(key);
    for (const { name } of element.children) if (name === "param") this.#ignored.add("<param>");

    for (let i = from; i < to; i++) {
      const id = vehicleId(element, i);
      const sinceFirst = i * departures.every;
      const time = departures.first + sinceFirst;
      const copies = Math.round((counts.read + 1) * scale) - Math.round(counts.read++ * scale);
      if (copies === 0) {
        this.thinned.push(id);
        this.report.drop("vehicles", `the demand is scaled by ${scale}`, id);
      }
      for (let copy = 0; copy < copies; copy++) {
        const vehicle = { id: copy === 0 ? id : `${id}.copy${copy}`, depart: inSeconds(time), sinceFirst };
        const journey = this.#reader.read(element, routes?.(), vehicle);
        if (!journey) {
          this.#drop(vehicle.id, "they name coordinates or via junctions; let duarouter match them to edges");
          continue;
        }
        this.journeys.push(journey);
        if (routes && !journey.bound) counts.routed++;
        if (departures.random) counts.spaced++;
        if (time % 10 !== 0) counts.rounded++;
      }
    }
  }

  #drop(id: string, reason: string, count = 1, scale = 1): void {
    this.left.push(id);
    this.report.dropTrips("unsimulated", { what: "vehicles", count, reason, example: id }, scale);
  }

  #note(): void {
    const held = this.journeys.some(({ bound }) => bound?.via.length);
    const { routed, spaced, rounded } = this.#counts;
    const note = (when: unknown, topic: string, text: string): void =>
      void (when && this.report.note(topic, text));
    note(
      routed,
      "routes",
      `${counted(routed, "vehicle")} came with a route, of which the first and last edge are kept. ` +
        "To certify those routes, give their file to --plans.",
    );
    note(
      spaced,
      "flows",
      `${counted(spaced, "vehicle")} of random flows depart evenly, at the flow's mean rate.`,
    );
    note(held, "via", 'To score the trips that have via edges, free them with "via: ignore" under import.');
    note(rounded, "rounding", `${counted(rounded, "departure")} rounded to 0.01 s.`);
    note(
      this.definitions.drewTypes,
      "types",
      "Vehicle types are dealt out in their distributions' proportions.",
    );
    note(
      this.#reader.drewZoneEdges,
      "zones",
      "Trips are dealt out by weight to their zones' edges that their class can use.",
    );
    note(
      this.#ignored.size,
      "ignored",
      `Vehicles drive their first and last edge whole, and these are ignored: ${[...this.#ignored].sort().join(", ")}.`,
    );
  }
}
