import { xml, xmlFile } from "../../formats/xml-writer.ts";
import type { Content } from "../../hash/digest.ts";
import { horizonOf } from "../../substrate/horizon.ts";
import type { Settings } from "../../substrate/types.ts";
import { ACTIVITIES, MODELS, MODES, REMOVE_STUCK, REPLAY_ITERATION, ROUTER, THREADS } from "./model.ts";
import { engineTime } from "./notation.ts";

type Parameters = Readonly<Record<string, string | number | boolean>>;

/** The whole configuration: none of it ever comes from a solver. */
export function configFile(
  settings: Settings,
  lastIteration: number,
  overwriteFiles = "deleteDirectoryIfExists",
): Content {
  const model = MODELS[settings.profile];
  const factor = settings.capacity_factor;
  const scoring = [
    ...Object.entries(ACTIVITIES).flatMap(([activityType, typicalDuration]) =>
      parameterSet("activityParams", { activityType, typicalDuration }),
    ),
    ...MODES.flatMap((mode) =>
      parameterSet("modeParams", {
        mode,
        marginalUtilityOfTraveling_util_hr: model.travelUtility.toFixed(1),
      }),
    ),
  ];
  const modules = [
    configModule("global", {
      randomSeed: settings.seed,
      coordinateSystem: "Atlantis",
      numberOfThreads: THREADS,
    }),
    configModule("network", { inputNetworkFile: "network.xml" }),
    configModule("plans", { inputPlansFile: "plans.xml" }),
    configModule("controller", {
      outputDirectory: "out",
      firstIteration: REPLAY_ITERATION,
      lastIteration,
      overwriteFiles,
      writeEventsInterval: 1,
      // The standard solver's routes are read from its events, and its plans only at the end.
      writePlansInterval: settings.profile === "published" ? 1 : 0,
      createGraphsInterval: 0,
      writeTripsInterval: 0,
      writeSnapshotsInterval: 0,
      routingAlgorithmType: ROUTER,
    }),
    configModule("qsim", {
      startTime: engineTime(0),
      endTime: engineTime(horizonOf(settings)),
      numberOfThreads: THREADS,
      removeStuckVehicles: REMOVE_STUCK,
      ...(factor !== undefined && { flowCapacityFactor: factor, storageCapacityFactor: factor }),
    }),
    configModule("eventsManager", { numberOfThreads: THREADS }),
    configModule("scoring", {}, parameterSet("scoringParameters", {}, scoring)),
    configModule(
      "replanning",
      { maxAgentPlanMemorySize: model.planMemory },
      model.strategies.flatMap(([strategyName, weight]) =>
        parameterSet("strategysettings", { strategyName, weight }),
      ),
    ),
    ...Object.entries(model.parameters).map(([name, parameters]) => configModule(name, parameters)),
  ];
  return xmlFile([
    '<!DOCTYPE config SYSTEM "http://www.matsim.org/files/dtd/config_v2.dtd">',
    "<config>",
    ...indented(modules.flat()),
    "</config>",
  ]);
}

function configModule(name: string, parameters: Parameters, children: string[] = []): string[] {
  return [xml`<module name="${name}">`, ...body(parameters, children), "</module>"];
}

function parameterSet(type: string, parameters: Parameters, children: string[] = []): string[] {
  return [xml`<parameterset type="${type}">`, ...body(parameters, children), "</parameterset>"];
}

function body(parameters: Parameters, children: string[]): string[] {
  const own = Object.entries(parameters).map(
    ([name, value]) => xml`<param name="${name}" value="${String(value)}"/>`,
  );
  return indented([...own, ...children]);
}

function indented(lines: string[]): string[] {
  return lines.map((line) => `\t${line}`);
}
