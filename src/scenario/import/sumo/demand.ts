import { counted, grouped } from "../../../base/text.ts";
import { amount, refuse, required, text, type Element } from "../../../engines/sumo/files/elements.ts";
import type { Network } from "../../../engines/sumo/files/network.ts";
import { keptAttributes } from "../../../engines/sumo/native/files.ts";
import { LIMITS } from "../../../substrate/limits.ts";
import type { Sources } from "../../../formats/sources.ts";
import type { ImportReport } from "../report.ts";
import type { Access } from "./access.ts";
import { readUserFile } from "./confine.ts";
import type { Definitions } from "./definitions.ts";
import {
  departuresOf,
  isFlow,
  isVehicle,
  OUTSIDE_SPAN,
  startOf,
  stepFrom,
  vehicleId,
  type Departures,
  type Pace,
  type Span,
} from "./departures.ts";
import { JourneyReader, type Journey } from "./journey.ts";
import { loadAsSumoDoes, trafficOf, type LoadingOptions, type Traffic } from "./loading.ts";
import type { Matrices } from "./matrices.ts";
import { PackedElements } from "./packed.ts";
import type { Expansion } from "./plans.ts";

const TRAVELLER = /^(person|container)(Flow)?$/;

const UNSORTED =
  "SUMO passes over them, as they depart before something above them in their file; " +
  "sort the file, or set route-steps to 0 in the configuration";

/** The attributes of a vehicle that a replay obeys, or that affect only how it is drawn. */
const HONOURED =
  /^(id|type|route|depart|begin|end|number|period|vehsPerHour|perHour|probability|(from|to)(Junction|Taz)?|via|line|color)$/;

/** All files are held at once, because SUMO reads its route files side by side. */
interface DemandFiles {
  /** All that is not traffic. */
  definitions: Element[];
  /** The traffic of each additional file, and of each route file. */
  additional: Iterable<Element>[];
  routes: Iterable<Element>[];
  /** The latest start, if every file is in order of starts. */
  sortedUpTo: number | undefined;
}

export async function readDemandFiles(
  sources: Sources,
  { additional, routes }: { additional: string[]; routes: string[] },
  span: Span,
): Promise<DemandFiles> {
  const definitions: Element[] = [];
  const traffic = [];
  let [sorted, latest] = [true, 0];
  for (const file of [...additional, ...routes]) {
    const packed = new PackedElements(file);
    let last = 0;
    await readUserFile(sources, file, (element) => {
      if (!isVehicle(element) && !TRAVELLER.test(element.name)) return void definitions.push(element);
      packed.push(element);
      const start = startOf(element, span) ?? last;
      sorted &&= start >= last;
      last = start;
    });
    traffic.push(packed);
    latest = Math.max(latest, last);
  }
  return {
    definitions,
    additional: traffic.splice(0, additional.length),
    routes: traffic,
    sortedUpTo: sorted ? latest : undefined,
  };
}

interface DemandOptions extends LoadingOptions {
  scale: number;
  /** What SUMO puts between a vehicle's id and the number of its copy. */
  scaleSuffix?: string;
  ignoreVia: boolean;
  micro: boolean;
}

/** The vehicles that SUMO would insert from some additional files and route files, and the trips of some matrices. */
export class SumoDemand {
  readonly journeys: Journey[] = [];
  /** The ids of the vehicles that were dropped, though they depart within the span. */
  readonly droppedIds: string[] = [];
  readonly expansion: Required<Expansion> = { thinned: [], copies: [], paces: [], cut: [] };
  readonly #reader: JourneyReader;
  readonly #ignored = new Set<string>();
  readonly #counts = { read: 0, routed: 0, spaced: 0, rounded: 0, unsorted: 0 };
  /** The ids that a copy may not take. */
  readonly #taken = new Set<string | undefined>();

  constructor(
    network: Network,
    access: Access,
    private readonly definitions: Definitions,
    private readonly options: DemandOptions,
    private readonly report: ImportReport,
  ) {
    this.#reader = new JourneyReader(network, definitions, (name) => access.view(name));
  }

  read(files: DemandFiles, matrices: Matrices): void {
    for (const element of files.definitions) this.definitions.add(element);
    const { scale, end = Infinity } = this.options;
    // SUMO loads sorted, unscaled demand unchanged, so such demand needs no pass that imitates its loading.
    const loadsUnchanged =
      scale === 1 &&
      !this.definitions.scalesTypes &&
      stepFrom(files.sortedUpTo ?? Infinity, this.options) < end;
    const loaded = loadsUnchanged ? undefined : this.#load(files);
    const all = [...files.additional, ...files.routes];
    if (loaded?.some(({ copies }) => copies > 1)) {
      for (const file of all) {
        for (const element of file) if (isVehicle(element)) this.#taken.add(text(element, "id"));
      }
    }
    let next = 0;
    this.#eachTimed(all, (element, pace, departures) => {
      const traffic = loaded?.[next++] ?? { copies: 1, unsorted: false };
      if (isVehicle(element)) this.#addVehicles(element, pace, departures, traffic);
      else this.#dropTravellers(element, departures);
    });
    const reserved = [...this.droppedIds, ...this.expansion.thinned];
    matrices.addTo(this.journeys, reserved, this.#reader);
    this.#note();
  }

  /** What becomes of each element of traffic when SUMO loads it, in the files' order. */
  #load({ additional, routes }: DemandFiles): Traffic[] {
    const files = [...additional, ...routes];
    const lists = files.map((): Traffic[] => []);
    this.#eachTimed(files, (element, { scale }, departures, file) =>
      lists[file].push(trafficOf(element, scale, departures, this.options)),
    );
    loadAsSumoDoes(lists.slice(0, additional.length).flat(), lists.slice(additional.length), this.options);
    return lists.flat();
  }

  #eachTimed(
    files: readonly Iterable<Element>[],
    each: (element: Element, pace: Pace, departures: Departures | undefined, file: number) => void,
  ): void {
    let phase = 0;
    for (const [file, elements] of files.entries()) {
      for (const element of elements) {
        const vehicle = isVehicle(element);
        const pace = vehicle
          ? { scale: this.options.scale * this.definitions.scaleOf(element), phase }
          : { scale: 1, phase: 0 };
        const departures = departuresOf(element, this.options, pace);
        if (vehicle && departures) phase = departures.nextPhase;
        each(element, pace, departures, file);
      }
    }
  }

  #dropTravellers(element: Element, departures: Departures | undefined): void {
    const trips = {
      what: `${element.name.replace("Flow", "")}s`,
      count: departures?.count ?? 1,
      reason: "only vehicles are simulated",
      example: element.attributes.id ?? null,
    };
    this.report.dropTrips("unsimulated", trips, this.options.scale);
  }

  #addVehicles(
    element: Element,
    pace: Pace,
    departures: Departures | undefined,
    { copies, unsorted }: Pick<Traffic, "copies" | "unsorted">,
  ): void {
    const [counts, id] = [this.#counts, required(element, "id")];
    if (!departures) {
      const reason = "they wait for a passenger or a load to depart";
      return this.#drop(vehicleId(element, 0), reason, amount(element, "number") ?? 1, pace.scale);
    }
    const { first, every, count, early, late } = departures;
    this.report.drop("vehicles", OUTSIDE_SPAN, id, early + late);
    if ((counts.read += count * copies) > LIMITS.agents) {
      refuse(
        element,
        `takes the demand past the limit of ${grouped(LIMITS.agents)} vehicles. Use less of it.`,
      );
    }
    const ids = this.#idsOf(element, count, copies);
    this.#recordExpansion(element, pace, departures, ids);
    if (unsorted && !this.options.keepUnsorted) {
      for (const id of ids) this.expansion.thinned.push(id);
      const trips = { what: "vehicles", count: ids.length, reason: UNSORTED, example: id };
      return this.report.dropTrips("unsimulated", trips, isFlow(element) ? 1 : pace.scale);
    }
    if (unsorted) counts.unsorted += ids.length;
    const routes = this.definitions.routes.routesOf(element);
    if (this.options.ignoreVia && element.attributes.via) {
      this.#ignored.add("via");
      element = { ...element, attributes: { ...element.attributes, via: undefined } };
    }
    for (const { name } of element.children) if (name === "param") this.#ignored.add("<param>");

    const start = startOf(element, this.options)!;
    let kept: Journey["attributes"];
    ids.forEach((id, i) => {
      const time = first + i * every;
      const journey = this.#reader.read(element, routes, id, time, time - start);
      if (!journey) {
        return this.#drop(id, "they name coordinates or via junctions; let duarouter match them to edges");
      }
      if (this.options.micro) {
        const atJunction = {
          depart: typeof journey.from === "string",
          arrival: typeof journey.to === "string",
        };
        journey.attributes = kept ??= keptAttributes(element, atJunction);
      }
      this.journeys.push(journey);
      if (routes && !journey.bound) counts.routed++;
      if (departures.random) counts.spaced++;
      if (time % 10 !== 0) counts.rounded++;
    });
    if (ids.length === 0) return;
    for (const key in element.attributes) if (!HONOURED.test(key) && !kept?.[key]) this.#ignored.add(key);
  }

  /** The ids of a flow's vehicles, or of a single vehicle and its copies. */
  #idsOf(element: Element, count: number, copies: number): string[] {
    const ids: string[] = [];
    while (copies > 0 && ids.length < count) ids.push(vehicleId(element, ids.length));
    for (let number = 1; ids.length < count * copies; number++) {
      const id = `${ids[0]}${this.options.scaleSuffix ?? "."}${number}`;
      if (!this.#taken.has(id)) ids.push(id);
      this.#taken.add(id);
    }
    return ids;
  }

  /** Keeps what is needed to expand the element in the same way when its file is read as plans. */
  #recordExpansion(element: Element, pace: Pace, departures: Departures, ids: string[]): void {
    const { first, every, count, early, random } = departures;
    const [id, { thinned, copies, paces, cut }] = [required(element, "id"), this.expansion];
    if (isFlow(element)) {
      if (pace.scale !== 1 || (random && pace.phase > 0)) paces.push([id, pace]);
      else if (early > 0 && count > 0 && !random) cut.push([id, { first, every, early }]);
    } else if (ids.length > 1) copies.push([id, ids.slice(1)]);
    else if (ids.length < count) {
      thinned.push(id);
      this.report.drop("vehicles", `the demand is scaled by ${pace.scale}`, id);
    }
  }

  #drop(id: string, reason: string, count = 1, scale = 1): void {
    this.droppedIds.push(id);
    this.report.dropTrips("unsimulated", { what: "vehicles", count, reason, example: id }, scale);
  }

  #note(): void {
    const { report, definitions } = this;
    const { routed, spaced, rounded, unsorted } = this.#counts;
    const note = (topic: string, count: number, noun: string, text: string): void => {
      if (count > 0) report.note(topic, `${counted(count, noun)} ${text}`);
    };
    note(
      "routes",
      routed,
      "vehicle",
      "came with a route, of which the first and last edge are kept. To certify those routes, give their file to --plans.",
    );
    note("flows", spaced, "vehicle", "of random flows depart evenly, at the flow's mean rate.");
    const kept = "out of order by departure: kept, as by duarouter. Plain SUMO would pass over them.";
    note("order", unsorted, "vehicle", kept);
    if (this.journeys.some(({ bound }) => bound?.via.length))
      report.note(
        "via",
        'To score the trips that have via edges, free them with "via: ignore" under import.',
      );
    note("rounding", rounded, "departure", "rounded to 0.01 s.");
    if (definitions.drewTypes)
      report.note("types", "Vehicle types are dealt out in their distributions' proportions.");
    if (definitions.zones.dealt)
      report.note("zones", "Trips are dealt out by weight to their zones' edges that their class can use.");
    if (this.#ignored.size > 0) {
      const these = this.options.micro
        ? "These"
        : "Vehicles drive their first and last edge whole, and these";
      report.note("ignored", `${these} are ignored: ${[...this.#ignored].sort().join(", ")}.`);
    }
  }
}
