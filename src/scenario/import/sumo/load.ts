import { InputError } from "../../../base/errors.ts";
import { counted, grouped } from "../../../base/text.ts";
import { whereIs } from "../../../engines/sumo/files/elements.ts";
import type { Network } from "../../../engines/sumo/files/network.ts";
import { attributesFile, closingClasses, NATIVE } from "../../../engines/sumo/native/files.ts";
import { contentOf } from "../../../hash/digest.ts";
import type { Imported, LoadContext } from "../importer.ts";
import { IMPORT_DEFAULTS, type SumoKeys } from "../keys.ts";
import type { Fate, ImportReport } from "../report.ts";
import { Access } from "./access.ts";
import { backgroundFile } from "./background.ts";
import { Closures } from "./closures.ts";
import { readConfig, type Config } from "./config.ts";
import { readUserNetwork } from "./confine.ts";
import { Definitions } from "./definitions.ts";
import { readDemandFiles, SumoDemand } from "./demand.ts";
import { graphOf } from "./graph.ts";
import type { Journey } from "./journey.ts";
import { Matrices } from "./matrices.ts";
import type { Unscored } from "./plans.ts";

const REDEALS = 20;
/** Measured on Bologna, with steps of a second. */
const MICRO_SECONDS_A_VEHICLE = 0.002;

export async function loadSumo(keys: SumoKeys, context: LoadContext): Promise<Imported> {
  const { sources, report, settings, resolve, whereKey } = context;
  const { model = "meso" } = settings;
  const micro = model === "micro";
  const config: Config = keys.config
    ? await readConfig(sources, resolve(keys.config), keys, report, model)
    : { options: [] };
  const networkFile = keys.network ? resolve(keys.network) : config.network;
  if (!networkFile) {
    throw new InputError(
      `${whereKey("format")}: there is no network. Add network, or a config with a net-file.`,
    );
  }
  if (keys.period !== undefined && keys.demand === undefined) {
    throw new InputError(`${whereKey("period")}: a period is for a matrix, and there is none. Leave it out.`);
  }
  const additional = keys.additional?.map(resolve) ?? config.additional ?? [];
  const routes = keys.routes?.map(resolve) ?? config.routes ?? [];
  const files = await readDemandFiles(sources, { additional, routes }, config);
  const scale = keys.scale ?? config.scale ?? 1;
  const matrices = new Matrices({ ...config, scale, period: keys.period ?? IMPORT_DEFAULTS.period }, report);
  for (const file of [keys.demand ?? []].flat()) await matrices.read(sources, resolve(file));
  const traffic = [...files.additional, ...files.routes];
  const closures = new Closures(files.definitions, traffic, () => matrices.departureRange(), config);
  const { network, content, zones } = await readUserNetwork(
    sources,
    networkFile,
    closingClasses(config.options, micro),
    closures,
    report,
  );
  const definitions = new Definitions(network, closures.rerouters, report);
  for (const zone of zones) definitions.add(zone);
  const access = new Access(network);
  // Without a configuration there is no run of SUMO to follow, and the files may be meant for a router.
  const options = { ...config, scale, micro, ignoreVia: keys.via === "ignore", keepUnsorted: !keys.config };
  const demand = new SumoDemand(network, access, definitions, options, report);
  demand.read(files, matrices);

  const { scored, background, droppedIds } = classify(demand.journeys, access, report);
  if (scored.length === 0) {
    throw new InputError(
      `${whereKey("format")}: no vehicle is free to choose its route, so there is nothing to certify` +
        `${report.whyDropped(/^(vehicles|persons)/)}. ` +
        (background.length > 0
          ? 'Add trips that make no stops, or write "via: ignore" under import.'
          : "Add trips, flows or routes, or zones and a matrix, or raise the scale."),
    );
  }
  const { kept, ...graph } = graphOf(network, access, scored);
  const junctionControl = settings.junction_control ?? config.junctionControl ?? true;
  describe(network, kept.length, junctionControl, report);
  const steps = 1000 / (config.step ?? 1000);
  const vehicleSteps = (scored.length + background.length) * steps;
  report.note("model", modelNote(micro, keys.config !== undefined && !config.mesosim, vehicleSteps));
  const ids = [...demand.droppedIds, ...droppedIds, ...background.map(({ id }) => id)];
  const unscored: Unscored = { begin: config.begin, end: config.end, step: config.step, ids };
  for (const [key, list] of Object.entries(demand.expansion)) {
    if (list.length > 0) Object.assign(unscored, { [key]: list });
  }
  const noisy = junctionControl || !config.options.some((option) => /^default\.speeddev=[0.]+$/.test(option));
  return {
    ...graph,
    native: {
      [NATIVE.network]: content,
      [NATIVE.definitions]: definitions.content(),
      [NATIVE.agentTypes]: contentOf(scored.map(({ type }) => type.id).join("\n")),
      ...(micro && { [NATIVE.agentAttributes]: attributesFile(scored.map(({ attributes }) => attributes)) }),
      [NATIVE.options]: contentOf(config.options.join("\n")),
      [NATIVE.unscored]: contentOf(JSON.stringify(unscored)),
      ...(background.length > 0 && { [NATIVE.background]: backgroundFile(network, background) }),
    },
    defaults: {
      junction_control: junctionControl,
      // Signals and random driver speeds make two vehicles of one interval differ more.
      ...(noisy && { resolution_share: 0.1 }),
      // A run of Bologna's 8,622 agents takes up to 20 s, and several times that in a gridlock. They get 5,000 s.
      ...(micro && {
        replay_deadline_s: Math.ceil(steps * (600 + demand.journeys.length / 2 + kept.length / 5)),
      }),
      ...(config.seed !== undefined && { seed: config.seed }),
    },
    where(place) {
      if (place.part === "settings" || place.index === undefined) return undefined;
      if (place.part === "agents") return whereIs(scored[place.index]);
      return place.part === "edges"
        ? whereIs({ file: network.file, line: kept[place.index].line })
        : network.file;
    },
  };
}

/** Each journey is scored, runs in the background, or is left out. */
function classify(
  journeys: readonly Journey[],
  access: Access,
  report: ImportReport,
): { scored: Journey[]; background: Journey[]; droppedIds: string[] } {
  const scored: Journey[] = [];
  const background: Journey[] = [];
  const droppedIds: string[] = [];
  const drop = (fate: Fate, journey: Journey, reason: string): void => {
    droppedIds.push(journey.id);
    const example = journey.ofMatrix ? whereIs(journey) : journey.id;
    report.dropTrips(fate, { what: "vehicles", count: 1, reason, example });
  };
  const stranded = strandedAmong(
    journeys.filter(({ bound }) => !bound),
    access,
  );
  for (const journey of journeys) {
    const ends = journey.bound && access.endsOf(journey);
    if (ends) {
      background.push({ ...journey, from: ends[0], to: ends[1] });
      const reason = `they ${journey.bound!.reason}, so they run as background traffic`;
      report.dropTrips("background", { what: "vehicles' scores", count: 1, reason, example: journey.id });
    } else if (journey.withinZone && stranded.has(journey)) {
      drop("unsimulated", journey, "they stay within a zone whose edges do not lead to each other");
    } else if (journey.bound || stranded.has(journey)) {
      const reason = `the network has no way for class ${journey.type.vehicleClass} to make their trip`;
      drop("unroutable", journey, reason);
    } else if (typeof journey.from === "string" && journey.from === journey.to) {
      drop("unsimulated", journey, "they start and end at one junction");
    } else scored.push(journey);
  }
  return { scored, background, droppedIds };
}

/**
 * The journeys that have no route. SUMO routes a zone's trip by whichever of its edges connect, so a trip whose
 * edges do not connect is given others, up to `REDEALS` times.
 */
function strandedAmong(journeys: readonly Journey[], access: Access): Set<Journey> {
  const stranded = access.stranded(journeys);
  for (let deal = 0; deal < REDEALS; deal++) {
    const zonal = [...stranded].filter(({ redeal }) => redeal);
    if (zonal.length === 0) break;
    for (const journey of zonal) Object.assign(journey, journey.redeal!());
    const still = access.stranded(zonal);
    for (const journey of zonal) if (!still.has(journey)) stranded.delete(journey);
  }
  return stranded;
}

/** `vehicleSteps` is the number of vehicles times the steps in a second. */
function modelNote(micro: boolean, configIsMicro: boolean, vehicleSteps: number): string {
  if (!micro)
    return `Mesoscopic${configIsMicro ? ', though the configuration is microscopic. "model: micro" follows it' : ""}.`;
  const seconds = Math.ceil(vehicleSteps * MICRO_SECONDS_A_VEHICLE);
  return (
    `Microscopic: about ${grouped(seconds)} s of CPU a run, if trips last five minutes. By default a certificate takes ` +
    '12 runs, and solving 20 more. "model: meso" is about ten times as fast, but its traffic is not the same.'
  );
}

function describe(
  { edges, signals }: Network,
  kept: number,
  junctionControl: boolean,
  report: ImportReport,
): void {
  report.note("units", "Metres and seconds, as SUMO has them. The network is simulated as it is.");
  if (kept < edges.length) {
    report.note(
      "edges",
      `${counted(edges.length - kept, "edge")} closed to every scored vehicle: no route uses them.`,
    );
  }
  const what = `${signals.size > 0 ? `${counted(signals.size, "signal")} and ` : ""}right of way`;
  report.note(
    "junctions",
    junctionControl
      ? `Simulated: ${what}.`
      : `Ignored: ${what}. Set junction_control to true to simulate them.`,
  );
}
