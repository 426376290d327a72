// What a MATSim configuration says of the traffic, and a report of each part of it that is not simulated.
import { InputError } from "../../../base/errors.ts";
import { quoted } from "../../../base/text.ts";
import { timeIn } from "../../../engines/matsim/notation.ts";
import type { Sources } from "../../../formats/sources.ts";
import { blameUserXml, type Attributes } from "../../../formats/xml-reader.ts";
import type { ImportReport } from "../report.ts";
import { numberIn, readMatsimFile, type Kind } from "./files.ts";

const FILE_PARAMETERS = {
  network: "network.inputNetworkFile",
  plans: "plans.inputPlansFile",
  facilities: "facilities.inputFacilitiesFile",
  vehicles: "vehicles.vehiclesFile",
};

/** Parameters that shape traffic, with the only value that is simulated, which is MATSim's default. */
const FIXED = {
  "controller.mobsim": "qsim",
  "qsim.timeStepSize": "1",
  "qsim.trafficDynamics": "queue",
  "qsim.linkDynamics": "FIFO",
  "qsim.stuckTime": "10",
  "qsim.removeStuckVehicles": "false",
  "qsim.vehicleBehavior": "teleport",
  "qsim.insertingWaitingVehiclesBeforeDrivingVehicles": "true",
  "qsim.nodeTransitionLogic": "emptyBufferAfterBufferRandomDistribution_dontBlockNode",
  "qsim.pcuThresholdForFlowCapacityEasing": "0",
  "routing.accessEgressType": "none",
};

/** Parameters that switch on or name something which is not simulated, with what follows from that. */
const LEFT_OUT = [
  [
    "network.inputChangeEventsFile",
    "network change files",
    "links keep their capacity, speed and lanes all day",
  ],
  ["network.laneDefinitionsFile", "lane files", "each link is one queue, whatever the turn"],
  ["signalsystems.useSignalsystems", "signal plans", "junctions have no signals"],
  ["roadpricing.tollLinksFile", "toll files", "routes are judged by their time alone"],
  ["transit.useTransit", "transit schedules", "buses and trams take no room on the roads"],
];

/** MATSim's older names of modules. */
const ALIASES = new Map([
  ["controler", "controller"],
  ["planscalcroute", "routing"],
  ["planCalcScore", "scoring"],
  ["strategy", "replanning"],
]);

/** MATSim's own modules, and those of `LEFT_OUT`. Any other is for code that may change the traffic. */
const KNOWN_MODULES = new RegExp(
  "^(global|controller|qsim|counts|scoring|network|plans|households|eventsManager|parallelEventHandling|facilities|" +
    "replanning|travelTimeCalculator|scenario|routing|timeAllocationMutator|vspExperimental|transit|linkStats|" +
    "transitRouter|subtourModeChoice|vehicles|changeMode|hermes|replanningAnnealer|planInheritance|jdeqsim|" +
    "ptCounts|swissRailRaptor|signalsystems|roadpricing)$",
  "i",
);

/** The parameters of a configuration, each under `module.name`. With no file, all have MATSim's defaults. */
export class Config {
  readonly #parameters = new Map<string, { value: string; line: number }>();
  readonly #modules = new Set<string>();

  private constructor(readonly path: string) {}

  static async read(sources: Sources, path?: string): Promise<Config> {
    const config = new Config(path ?? "");
    if (path === undefined) return config;
    let [module, depth] = ["", 0];
    await readMatsimFile(sources, path, "config", {
      open(element, { name = "", value = "" }, line) {
        depth++;
        if (element === "module") config.#modules.add((module = ALIASES.get(name) ?? name));
        // Deeper parameters belong to a parameterset. MATSim writes "null" for one that is not set.
        else if (element === "param" && depth === 3 && !/^\s*(null)?\s*$/.test(value))
          config.#parameters.set(`${module}.${name}`, { value: value.trim(), line });
      },
      close: () => depth--,
    });
    return config;
  }

  text(key: string): string | undefined {
    return this.#parameters.get(key)?.value;
  }

  time(key: string): number | undefined {
    return this.#parsed(key, timeIn);
  }

  /** 1 unless it is set. */
  factor(key: string): number {
    const value = this.#parsed(key, numberIn) ?? 1;
    return value > 0 && value < Infinity ? value : this.refuse(key, "Make it a number above 0.");
  }

  /** The first of the choices is the default. */
  choice<T extends string>(key: string, choices: readonly T[]): T {
    const value = this.text(key) ?? choices[0];
    return choices.find((choice) => choice === value) ?? this.refuse(key, `Make it ${choices.join(" or ")}.`);
  }

  /** The module that holds the capacity factors, the main modes and the end time. Each mobsim has its own. */
  get mobsim(): string {
    const name = this.text("controller.mobsim");
    return name === "hermes" ? name : "qsim";
  }

  /** The name as it is written, which is relative to the configuration. */
  file(kind: Exclude<Kind, "config">): string | undefined {
    const key = FILE_PARAMETERS[kind];
    const name = this.text(key);
    if (name === undefined) return undefined;
    const instead = `give it to --from too (in a scenario file, as ${kind} under import).`;
    if (/^\w{2,}:\//.test(name))
      this.refuse(key, `That is a URL, which is not fetched. Download the file, and ${instead}`);
    if (/\.(zst|lz4|bz2|pb|pbf)$/i.test(name))
      this.refuse(key, `Only XML is read, plain or gzipped. Convert the file, and ${instead}`);
    return name;
  }

  refuse(key: string, remedy: string): never {
    throw new InputError(`${this.#where(key)}: ${key} is ${quoted(this.text(key)!)}. ${remedy}`);
  }

  reportLeftOut(report: ImportReport): void {
    for (const [key, what, effect] of LEFT_OUT) {
      if (!/^false$/i.test(this.text(key) ?? "false")) report.drop(what, effect, this.#where(key));
    }
    for (const [key, simulated] of Object.entries(FIXED)) {
      const value = this.text(key) ?? simulated;
      const same = /^\d/.test(simulated)
        ? this.time(key) === undefined || this.time(key) === Number(simulated)
        : value.toLowerCase() === simulated.toLowerCase();
      if (!same)
        report.drop("settings", `${key} is ${value}, and only ${simulated} is simulated`, this.#where(key));
    }
    for (const module of this.#modules) {
      if (!KNOWN_MODULES.test(module))
        report.drop("modules", `${quoted(module)} is not simulated`, this.path);
    }
  }

  #parsed<T>(key: string, parse: (attributes: Attributes, key: string, line: number) => T): T | undefined {
    const parameter = this.#parameters.get(key);
    try {
      return parameter && parse({ [key]: parameter.value }, key, parameter.line);
    } catch (error) {
      return blameUserXml(this.path, error);
    }
  }

  #where(key: string): string {
    return `${this.path}:${this.#parameters.get(key)!.line}`;
  }
}
