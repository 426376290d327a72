import { sum } from "../../../base/arithmetic.ts";
import { InputError } from "../../../base/errors.ts";
import { grouped } from "../../../base/text.ts";
import { openRun, type Runner, type Step } from "../../../exec/step.ts";
import { readXml } from "../../../formats/xml-reader.ts";
import { xml, xmlFile } from "../../../formats/xml-writer.ts";
import type { Chunks, Content, Digest } from "../../../hash/digest.ts";
import type { ObjectSource } from "../../../store/objects.ts";
import { pairKey, type CountSettings, type LinkCounts } from "../../../substrate/counts/task.ts";
import type { SumoPrograms } from "../program.ts";
import { VEHICLE_TYPE, type CountModel } from "./model.ts";

/** The files of a simulation's two steps. */
export const FILES = {
  zones: "taz.xml",
  demand: "od.xml",
  drawn: "od2trips.xml",
  network: "net.xml",
  trips: "trips.xml",
  additional: "additional.xml",
  edgeData: "edge_data.xml",
} as const;

/** Unless `--timeout` says otherwise. Running out of time is no result, so it is not part of the action. */
export const DEFAULT_TIMEOUT_SECONDS = 3600;

/** od2trips writes about 170 bytes a vehicle, and would fill the disk for a mistyped flow. */
const MAX_VEHICLES = 5_000_000;

interface Simulation {
  /** od2trips, then sumo. No demand needs no run. */
  runs: Digest[];
  counts: LinkCounts;
}

/** One mesoscopic simulation of feasible flows. Any failure of the engine is thrown. */
export async function simulate(
  { programs, runner }: { programs: SumoPrograms; runner: Runner },
  model: CountModel,
  flows: Float64Array,
  label: string,
): Promise<Simulation> {
  const vehicles = sum(flows);
  if (vehicles === 0) return { runs: [], counts: new Map() };
  if (vehicles > MAX_VEHICLES) {
    throw new InputError(
      `The flows for ${label} add up to ${grouped(vehicles)} vehicles, over the limit of ` +
        `${grouped(MAX_VEHICLES)}. Check their unit: a flow is the vehicles of one pair until od_end_time.`,
    );
  }
  const drawn = await runner.run(drawStep(programs, model, flows, label));
  const driven = await runner.run(driveStep(programs, model, drawn.value, label));
  return { runs: [drawn.run, driven.run], counts: driven.value };
}

export function drawArguments(): string[] {
  return [
    ...["--spread.uniform", "--taz-files", FILES.zones],
    ...["--tazrelation-files", FILES.demand, "-o", FILES.drawn],
  ];
}

/** Any routing option would change the counts. */
export function driveArguments({ sim_end_time, seed }: CountSettings): string[] {
  return [
    ...["--mesosim", "true", "--net-file", FILES.network, "--routes", FILES.trips],
    ...["-b", "0", "-e", String(sim_end_time), "--additional-files", FILES.additional],
    ...["--ignore-route-errors", "true", "--xml-validation", "never", "--no-warnings"],
    ...["--seed", String(seed)],
  ];
}

/** od2trips spreads each flow over its period. The step's value is the trip file for sumo. */
function drawStep(
  programs: SumoPrograms,
  model: CountModel,
  flows: Float64Array,
  label: string,
): Step<Content> {
  const demand = xmlFile([
    xml`<data><interval id="${VEHICLE_TYPE}" begin="0" end="${model.settings.od_end_time}">`,
    ...model.pairs.map(([from, to], i) => xml`<tazRelation from="${from}" to="${to}" count="${flows[i]}"/>`),
    "</interval></data>",
  ]);
  return programs("od2trips", {
    label: `od2trips for ${label}`,
    arguments: drawArguments(),
    speedArguments: ["--no-step-log"],
    timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
    inputs: { [FILES.zones]: model.zoneFile, [FILES.demand]: demand },
    outputs: [FILES.drawn],
    read: (outputs) => tripFile(model, outputs[FILES.drawn]),
  });
}

function driveStep(
  programs: SumoPrograms,
  model: CountModel,
  trips: Content,
  label: string,
): Step<LinkCounts> {
  const { settings } = model;
  // BO4Mob's five minutes, or less if the sensor window would cut an interval.
  const period = [settings.sensor_start_time, settings.sensor_end_time].reduce(commonDivisor, 300);
  const additional = xmlFile([
    "<additional>",
    ...model.additional,
    xml`<edgeData id="counts" period="${period}" file="${FILES.edgeData}" excludeEmpty="true"/>`,
    "</additional>",
  ]);
  return programs("sumo", {
    label: `sumo for ${label}`,
    arguments: driveArguments(settings),
    speedArguments: ["--no-step-log"],
    timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
    inputs: { [FILES.network]: model.network, [FILES.trips]: trips, [FILES.additional]: additional },
    outputs: [FILES.edgeData],
    read: (outputs) => readLinkCounts(outputs[FILES.edgeData], settings),
  });
}

function commonDivisor(a: number, b: number): number {
  return b === 0 ? a : commonDivisor(b, a % b);
}

/** Sums `arrived` and `left` over the intervals inside the sensor window, which they must fill. */
export async function readLinkCounts(edgeData: Content, settings: CountSettings): Promise<LinkCounts> {
  const { sensor_start_time: start, sensor_end_time: stop } = settings;
  const counts = new Map<string, number>();
  let inside = false;
  let covered = 0;
  await readXml(edgeData.chunks(), {
    open(name, { id, begin, end, arrived = "0", left = "0" }) {
      if (name === "interval") {
        inside = Number(begin) >= start && Number(end) <= stop;
        if (inside) covered += Number(end) - Number(begin);
      } else if (name === "edge" && inside) {
        const count = Number(arrived) + Number(left);
        if (id === undefined || !Number.isSafeInteger(count)) throw new Error(`edge ${id} has no count`);
        if (count > 0) counts.set(id, (counts.get(id) ?? 0) + count);
      }
    },
  });
  if (covered !== stop - start) throw new Error(`it covers ${covered} s of a window of ${stop - start} s`);
  return counts;
}

export interface Departures {
  /** The trips that od2trips made of the flows. */
  drawn: number;
  /** Those that had entered the network when the simulation ended. The rest were queueing for it. */
  departed: number;
}

/** What became of a simulation's demand, from its two recorded runs. */
export async function departuresOf(source: ObjectSource, runs: readonly Digest[]): Promise<Departures> {
  const tally = { drawn: 0, departed: 0 };
  for (const run of runs) {
    const outputs: Partial<Record<string, Content>> = (await openRun(source, run)).outputs;
    const [trips, edgeData] = [outputs[FILES.drawn], outputs[FILES.edgeData]];
    for await (const text of trips ? wholeTags(trips.chunks()) : []) {
      tally.drawn += text.match(/<trip /g)?.length ?? 0;
    }
    for await (const text of edgeData ? wholeTags(edgeData.chunks()) : []) {
      for (const [, vehicles] of text.matchAll(/ departed="(\d+)"/g)) tally.departed += Number(vehicles);
    }
  }
  return tally;
}

/**
 * od2trips writes one such line a vehicle, with nothing escaped. An XML parser would take a twentieth of
 * the simulation's own time over them.
 */
const TRIP = /<trip (?:id="(\d+)" depart="(\d+\.\d\d)"([^>]*)\/>)?/g;

/** What od2trips drew as sumo's input: stably sorted by departure, and on the task's routes if it has any. */
async function tripFile(model: CountModel, drawn: Content): Promise<Content> {
  const endingOf = endings(model);
  const [ids, departs]: number[][] = [[], []];
  const ends: string[] = [];
  for await (const text of wholeTags(drawn.chunks())) {
    for (const [, id, depart, rest] of text.matchAll(TRIP)) {
      if (id === undefined) throw new Error("a trip is not in the form that od2trips writes");
      ids.push(Number(id));
      departs.push(Number(depart));
      ends.push(endingOf(rest));
    }
  }
  const order = [...ids.keys()].sort((a, b) => departs[a] - departs[b]);
  function* lines(): Generator<string, void> {
    yield "<routes>";
    for (const i of order) yield `<trip id="${ids[i]}" depart="${departs[i].toFixed(2)}" ${ends[i]}`;
    yield "</routes>";
  }
  return xmlFile(lines());
}

/** Turns a drawn trip's attributes after `depart` into those for sumo. Many trips share them, so each is done once. */
function endings({ pairs, routes }: CountModel): (attributes: string) => string {
  const index = new Map(pairs.map((pair, i) => [pairKey(pair), i]));
  const known = new Map<string, string>();
  return (attributes) => {
    let ending = known.get(attributes);
    if (ending !== undefined) return ending;
    const given = new Map(
      Array.from(attributes.matchAll(/(\w+)="([^"]*)"/g), ([, key, value]) => [key, value]),
    );
    const i = index.get(pairKey([given.get("fromTaz")!, given.get("toTaz")!]));
    if (i === undefined) throw new Error("a trip is not of this task");
    const { first, last } = routes?.[i] ?? { first: given.get("from")!, last: given.get("to")! };
    ending =
      xml`from="${first}" to="${last}" type="${VEHICLE_TYPE}" ` +
      xml`fromTaz="${pairs[i][0]}" toTaz="${pairs[i][1]}" departLane="best"/>`;
    known.set(attributes, ending);
    return ending;
  };
}

/** The file's text in pieces that each end before a tag. Throws if the file is cut short. */
async function* wholeTags(chunks: Chunks): AsyncGenerator<string, void> {
  const decoder = new TextDecoder();
  let last = "";
  for await (const chunk of chunks) {
    const text = last + decoder.decode(chunk, { stream: true });
    const cut = Math.max(0, text.lastIndexOf("<"));
    yield text.slice(0, cut);
    last = text.slice(cut);
  }
  if (!/^<(\/(routes|meandata)|routes[^>]*\/)>\s*$/.test(last)) throw new Error("it is cut short");
}
