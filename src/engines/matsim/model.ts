import type { Settings } from "../../substrate/types.ts";
import { START_SECONDS } from "./notation.ts";

/** Every constant that bears on MATSim's outcome. The writers and `semantic_config` both read it from here. */
interface Model {
  /** Vehicles an hour, on an edge with no capacity of its own. */
  laneCapacity: number;
  /** Names and weights. The order matters, and none may change a departure or a mode. */
  strategies: readonly (readonly [string, number])[];
  planMemory: number;
  /** Utility of an hour's travel, for every mode. */
  travelUtility: number;
  jvmFlags: readonly string[];
  /** Further parameters, by module. */
  parameters: Readonly<Record<string, Readonly<Record<string, string | number>>>>;
  /** Names the rules by which an instance becomes a network, if they are not the reference's. */
  networkRules?: string;
}

export const THREADS = 1;
export const ROUTER = "SpeedyALT";
export const REMOVE_STUCK = false;
/** Both the first and the last iteration of a replay. Replanning happens only between iterations. */
export const REPLAY_ITERATION = 0;
/** The activities before and after each trip, with their typical durations. */
export const ACTIVITIES = { home: "12:00:00", work: "08:00:00" };
/** MATSim fails unless all three are declared, though only cars run. */
export const MODES = ["car", "pt", "walk"];

const LOCALE = ["-Duser.language=en", "-Duser.country=US"];

export const MODELS: Readonly<Record<Settings["profile"], Model>> = {
  published: {
    laneCapacity: 600,
    strategies: [
      ["ChangeExpBeta", 0.7],
      ["ReRoute", 0.3],
    ],
    planMemory: 5,
    travelUtility: -6,
    jvmFlags: ["-Xmx1g", ...LOCALE],
    parameters: {},
  },
  standard: {
    // The usual saturation flow, and the capacity for which `tabench new` gives a lane by default.
    laneCapacity: 1800,
    strategies: [
      ["KeepLastSelected", 0.8],
      ["ReRoute", 0.2],
    ],
    planMemory: 1,
    travelUtility: -6,
    jvmFlags: LOCALE,
    parameters: {
      // Every trip is known to have a route, so the network need not be strongly connected.
      routing: { networkRouteConsistencyCheck: "disable" },
      travelTimeCalculator: { travelTimeBinSize: 120 },
    },
    networkRules: "private-ends,split-centroids,rounded-times",
  },
};

/** `release` and `jdk` name the two toolchains. */
export function semanticConfig(model: Model, release: string, jdk: string): string {
  const pairs = (entries: Iterable<readonly [string, string | number]>): string =>
    Array.from(entries, ([key, value]) => `${key}:${value}`).join(",");
  return [
    release,
    `threads=${THREADS}`,
    `jdk=${jdk}`,
    `capPerLane=${model.laneCapacity}`,
    `t0=${START_SECONDS}`,
    `strategies=${pairs(model.strategies)}`,
    `planMemory=${model.planMemory}`,
    `removeStuck=${REMOVE_STUCK}`,
    `replayIt=${REPLAY_ITERATION}`,
    `router=${ROUTER}`,
    `acts=${pairs(Object.entries(ACTIVITIES))}`,
    `modeUtl=${pairs(MODES.map((mode) => [mode, model.travelUtility]))}`,
    `jvm=${model.jvmFlags.join(",")}`,
    ...Object.entries(model.parameters).map(([name, values]) => `${name}=${pairs(Object.entries(values))}`),
    ...(model.networkRules ? [`network=${model.networkRules}`] : []),
  ].join(";");
}
