import { InputError } from "../../../base/errors.ts";
import { grouped, significant } from "../../../base/text.ts";
import { matsim } from "../../../engines/matsim/engine.ts";
import { readSelectedPlans } from "../../../engines/matsim/population.ts";
import { blameUserXml } from "../../../formats/xml-reader.ts";
import { LIMITS } from "../../../substrate/limits.ts";
import type { Imported, LoadContext } from "../importer.ts";
import type { MatsimKeys } from "../keys.ts";
import { Config } from "./config.ts";
import { MatsimDemand } from "./demand.ts";
import { headOf, type Kind } from "./files.ts";
import { readNetwork } from "./network.ts";
import { Places, readFacilities, type PlacesFile } from "./places.ts";
import { Roads, startOf } from "./roads.ts";
import { DEFAULT_CAR, readCarType } from "./vehicles.ts";

const VEHICLE_SOURCES = ["defaultVehicle", "modeVehicleTypesFromVehiclesData", "fromVehiclesData"];

export async function loadMatsim(keys: MatsimKeys, context: LoadContext): Promise<Imported> {
  const { sources, report, settings, resolve, whereKey } = context;
  if (settings.profile === "published") {
    throw new InputError(
      `${whereKey("format")}: the published profile has no capacities, which a MATSim network needs. Use "profile: standard".`,
    );
  }
  const config = await Config.read(sources, keys.config && resolve(keys.config));
  config.reportLeftOut(report);
  async function pathOf(kind: Exclude<Kind, "config">): Promise<string> {
    if (keys[kind]) return resolve(keys[kind]);
    const name = config.file(kind);
    const path = name && (await sources.find(name, config.path));
    if (path) return path;
    const fault = name ? `its ${kind} file, ${name}, does not exist` : `there is no ${kind} file`;
    throw new InputError(
      `${config.path || whereKey("format")}: ${fault}. Give one to --from (in a scenario file, as ${kind} under import).`,
    );
  }

  const hasTypes =
    keys.vehicles || config.choice("qsim.vehiclesSource", VEHICLE_SOURCES) !== "defaultVehicle";
  const car = hasTypes ? await readCarType(sources, await pathOf("vehicles"), report) : DEFAULT_CAR;
  const flowKey = `${config.mobsim}.flowCapacityFactor`;
  const flow = (config.factor(flowKey) * car.flowEfficiency) / car.pce;
  const storage = config.factor(`${config.mobsim}.storageCapacityFactor`) / car.pce;
  const [least, most] = LIMITS.capacity_factor;
  if (settings.capacity_factor === undefined && config.text(flowKey) && !(flow >= least && flow <= most)) {
    config.refuse(
      flowKey,
      `Flow can be scaled by ${least} to ${grouped(most)}. Change it, or give --capacity-factor (in a scenario file, capacity_factor).`,
    );
  }
  describeFactors(flow, storage, keys, context);
  if (settings.engine !== matsim.name) {
    report.note(
      "queues",
      "MATSim queues vehicles on a link that lacks capacity, and SUMO on the links before it, where they hold up other turns too. " +
        `So gaps differ, and "engine: ${matsim.name}" is the model's own`,
    );
  }
  const network = await readNetwork(sources, await pathOf("network"));
  const roads = new Roads(network, { topSpeed: car.topSpeed, storage: storage / flow }, report);

  // MATSim converts each file's coordinates to the configuration's system, and takes one that states none to be in it.
  const systemOf = async (kind: Kind, path: string): Promise<string | undefined> =>
    (await headOf(await sources.bytes(path))).system ??
    config.text(`${kind}.inputCRS`) ??
    config.text("global.coordinateSystem");
  const system = await systemOf("network", network.path);
  async function placesFile(kind: "plans" | "facilities"): Promise<PlacesFile> {
    const path = await pathOf(kind);
    const own = await systemOf(kind, path);
    const differs =
      own && system && own.toLowerCase() !== system.toLowerCase() && ![own, system].includes("Atlantis");
    return { path, otherSystem: differs ? `${own}, while the network's are in ${system}` : undefined };
  }
  const plans = await placesFile("plans");
  const hasFacilities = keys.facilities || config.file("facilities");
  const facilities = hasFacilities
    ? await readFacilities(sources, await placesFile("facilities"))
    : undefined;
  const demand = new MatsimDemand(config, roads, new Places(roads, plans, facilities), report);
  await readSelectedPlans([await sources.bytes(plans.path)], (plan) => demand.add(plan)).catch(
    (error: unknown) => blameUserXml(plans.path, error),
  );
  const trips = demand.finish();
  if (trips.length === 0) {
    throw new InputError(
      `${plans.path}: no car leg is left${report.whyDropped(/ legs$/)}. ` +
        'Give plans with legs of the mode "car" from one link to another.',
    );
  }

  const graph = roads.withStarts(new Set(trips.map(({ from }) => from)));
  const starts = trips.map(({ from }) => startOf(from.id));
  return {
    ...graph,
    agents: {
      id: trips.map(({ id }) => id),
      origin: starts,
      dest: trips.map(({ to }) => to.to.id),
      depart: trips.map(({ depart }) => depart),
      first_edge: [...starts],
      last_edge: trips.map(({ to }) => to.id),
    },
    defaults: flow === 1 ? {} : { capacity_factor: flow },
    importedTrips: demand.importedTrips(),
    where(place) {
      if (place.part === "settings" || place.index === undefined) return undefined;
      if (place.part === "agents") return `${plans.path}:${trips[place.index].line}`;
      return place.part === "edges" ? roads.where(graph.edges.id[place.index]) : network.path;
    },
  };
}

function describeFactors(
  flow: number,
  storage: number,
  keys: MatsimKeys,
  { report, settings }: LoadContext,
): void {
  const factor = settings.capacity_factor ?? flow;
  const shown = (value: number): string => significant(value, 6);
  if (factor !== 1 || storage !== 1 || flow !== 1) {
    const replaced = factor === flow ? "" : `; capacity_factor replaces the model's ${shown(flow)}`;
    report.note(
      "capacity",
      `flow is scaled by ${shown(factor)} and storage by ${shown((factor * storage) / flow)}${replaced}`,
    );
  } else if (!keys.config) {
    report.note(
      "capacity",
      "not scaled, as there is no config. If the plans are a sample, give --capacity-factor",
    );
  }
}
