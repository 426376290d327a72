// The SUMO files of a count task. An audit reads them too, so only what is under `vet` may refuse more than
// the first release did, and what is read from a file must not change.
import { InputError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { VEHICLE_TYPE, type Route, type WeightedEdge, type Zone } from "../../engines/sumo/counts/model.ts";
import {
  readElements,
  refuse,
  whereIs,
  type Element,
  type ElementHandlers,
} from "../../engines/sumo/files/elements.ts";
import { ANY_CLASS, className, readNetwork, type Network } from "../../engines/sumo/files/network.ts";
import { xml, xmlFile } from "../../formats/xml-writer.ts";
import type { Content } from "../../hash/digest.ts";
import { pairKey, pairName, type Pair } from "../../substrate/counts/task.ts";
import { onceEach, type Lookup, type TaskFile } from "./spec.ts";
import type { PairRow } from "./tables.ts";

async function readFile(file: TaskFile, handlers: ElementHandlers): Promise<void> {
  await readElements(file.label, (await file.open()).chunks(), handlers);
}

/** SUMO takes these from a network as readily as from an additional file. */
const DEMAND = new Set([
  ...["vehicle", "trip", "flow", "calibrator"],
  ...["person", "personFlow", "container", "containerFlow"],
]);

/** SUMO would read or write any file that an element names, and count its demand as the estimate's. */
function refuseTrafficOrFile(element: Element, vet = false): void {
  const { name, attributes } = element;
  if (DEMAND.has(name)) refuse(element, "adds traffic that is not in the estimate. Remove it.");
  if (vet && (name === "rerouter" || name === "vaporizer")) {
    refuse(
      element,
      "can divert or remove vehicles, so the counts would not be those of the estimate. Remove it.",
    );
  }
  const { file, href, output, dest, vehiclesFile, key } = attributes;
  const path = file ?? href ?? output ?? dest ?? vehiclesFile;
  if (path === undefined && !(name === "param" && /(^|[.-])(files?|output)$/.test(key ?? ""))) return;
  refuse(
    element,
    "names another file, which a certificate could not vouch for. Remove it, or paste in what it includes.",
  );
}

/** SUMO reads these files itself, and its ids are case-sensitive, so the spelling must match exactly. */
function withExactCase(lookup: Lookup, id: string, where: string): string {
  const found = lookup(id, where);
  if (found === id) return id;
  throw new InputError(`${where}: ${quoted(id)} is spelt ${quoted(found)} where it is defined. Correct it.`);
}

/** The ids that sensors, zones and routes may name and, to `vet` a task, the network itself. */
export async function readTaskNetwork(
  file: TaskFile,
  vet: boolean,
): Promise<{ edgeIds: string[]; network?: Network }> {
  const edgeIds: string[] = [];
  const opened = (element: Element): void => {
    refuseTrafficOrFile(element, vet);
    const { name, attributes } = element;
    if (name === "edge" && attributes.id && attributes.function !== "internal") edgeIds.push(attributes.id);
  };
  if (vet)
    return { edgeIds, network: await readNetwork(file.label, (await file.open()).chunks(), { opened }) };
  await readFile(file, { opened });
  return { edgeIds };
}

export async function readZones(file: TaskFile, edge: Lookup): Promise<Map<string, Zone>> {
  const zones = new Map<string, Zone>();
  const once = onceEach("Give each zone its own id.");
  let zone: Zone | undefined;
  await readFile(file, {
    opened(element) {
      refuseTrafficOrFile(element);
      const { name, attributes } = element;
      const { id = "", edges = "", weight = "1" } = attributes;
      const where = whereIs(element);
      const weighted = (id: string, weight: number): WeightedEdge => ({
        edge: withExactCase(edge, id, where),
        weight,
      });
      if (name === "taz") {
        once(id, `zone ${quoted(id)}`, where);
        const both = (edges.match(/\S+/g) ?? []).map((id) => weighted(id, 1));
        zones.set(id, (zone = { sources: both, sinks: [...both] }));
      } else if (zone && (name === "tazSource" || name === "tazSink")) {
        if (!(Number(weight) >= 0 && Number(weight) < Infinity)) {
          throw new InputError(`${where}: ${quoted(weight)} is no weight. Write a number, 0 or more.`);
        }
        const ends = name === "tazSource" ? zone.sources : zone.sinks;
        if (Number(weight) > 0) ends.push(weighted(id, Number(weight)));
      }
    },
  });
  if (zones.size === 0) throw new InputError(`${file.label} has no <taz>. Name a SUMO TAZ file.`);
  return zones;
}

/** The zones of a task that has only routes: od2trips needs some, though the routes replace what it draws. */
export function zonesOfRoutes(
  pairs: readonly Pair[],
  routes: readonly Route[],
): { zones: Map<string, Zone>; zoneFile: Content } {
  const zones = new Map(pairs.flat().map((id): [string, Zone] => [id, { sources: [], sinks: [] }]));
  pairs.forEach(([from, to], i) => {
    zones.get(from)!.sources[0] = { edge: routes[i].first, weight: 1 };
    zones.get(to)!.sinks[0] = { edge: routes[i].last, weight: 1 };
  });
  const lines = [...zones].flatMap(([id, { sources, sinks }]) => [
    xml`<taz id="${id}">`,
    ...sources.map(({ edge }) => xml`<tazSource id="${edge}" weight="1"/>`),
    ...sinks.map(({ edge }) => xml`<tazSink id="${edge}" weight="1"/>`),
    "</taz>",
  ]);
  return { zones, zoneFile: xmlFile(["<additional>", ...lines, "</additional>"]) };
}

/** The pairs of a tazRelation file, in its order. Its counts and times are not used. */
export async function readPairs(file: TaskFile, zone: Lookup): Promise<PairRow<null>[]> {
  const rows: PairRow<null>[] = [];
  const once = onceEach("List each pair once, in one interval.");
  await readFile(file, {
    opened(element) {
      if (element.name !== "tazRelation") return;
      const { from = "", to = "" } = element.attributes;
      const where = whereIs(element);
      const pair: Pair = [withExactCase(zone, from, where), withExactCase(zone, to, where)];
      once(pairKey(pair), `the pair ${pairName(pair)}`, where);
      rows.push({ pair, value: null, where });
    },
  });
  return rows;
}

/** Elements that only measure. The simulation has its own `edgeData`, which fits the sensor window. */
const OUTPUTS = new Set([
  ...["edgeData", "laneData", "routeProbe", "vTypeProbe", "timedEvent", "instantInductionLoop"],
  ...["inductionLoop", "e1Detector", "laneAreaDetector", "e2Detector", "entryExitDetector", "e3Detector"],
]);

/** The elements of an additional file, attribute for attribute and without its outputs, and the trips' class. */
export async function readAdditional(
  file: TaskFile | undefined,
  vet: boolean,
): Promise<{ additional: string[]; vehicleClass: string }> {
  let vehicleClass = "passenger";
  if (!file) return { additional: [], vehicleClass };
  const lines: string[] = [];
  const types: string[] = [];
  let signalLine = 0;
  let controlled = false;
  const add = (element: Element): void => {
    const { name, attributes, children, line } = element;
    refuseTrafficOrFile(element, vet);
    if (name === "tlLogic") signalLine ||= line;
    if (name === "meso" && attributes.junctionControl !== undefined) controlled = true;
    if (name === "vType" || name === "vTypeDistribution") {
      const { id = "", vClass = vehicleClass } = attributes;
      types.push(id);
      // A mix of types has no one class, so only its connections can be checked.
      if (id === VEHICLE_TYPE) vehicleClass = name === "vType" ? className(vClass) : ANY_CLASS;
    }
    const written = Object.entries(attributes).map(([key, value]) => xml` ${key}="${value!}"`);
    lines.push(`<${name}${written.join("")}>`);
    children.forEach(add);
    lines.push(`</${name}>`);
  };
  await readFile(file, { each: (element) => (OUTPUTS.has(element.name) ? undefined : add(element)) });
  if (types.length > 0 && !types.includes(VEHICLE_TYPE)) {
    throw new InputError(
      `${file.label}: no vehicle would have the type ${quoted(types[0])}. Give it the id ${VEHICLE_TYPE}.`,
    );
  }
  if (signalLine && !controlled) {
    throw new InputError(
      `${file.label}:${signalLine}: mesoscopic SUMO would ignore this signal program. Remove it, or add ` +
        '<type id="TYPE"><meso junctionControl="true"/></type> here for the type of each edge that it controls.',
    );
  }
  return { additional: lines, vehicleClass };
}
