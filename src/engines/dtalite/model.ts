// How the published method sets DTALite up, and the engine's own constants that it has to allow for.
import type { ChosenToolchain } from "../../fetch/toolchain.ts";
import { horizonOf } from "../../substrate/horizon.ts";
import type { Settings } from "../../substrate/types.ts";
import type { EngineIdentity } from "../engine.ts";

export const HOUR_S = 3600;
/** Scenario time 0 is this hour on the engine's clock. */
export const START_HOUR = 7;
export const STEP_S = 6;
/** For this many steps before any horizon, the engine lets ten times the flow through. */
const BOOST_STEPS = 720;
export const BOOST_S = BOOST_STEPS * STEP_S;

/** At this speed, a link's length in miles is its free-flow time in minutes. */
export const FREE_SPEED_MPH = 60;
export const LANE_CAPACITY_VPH = 600;
/** The static assignment that gives the first routes: its BPR curve, its iterations and its period. */
export const ASSIGNMENT = { alpha: 0.15, beta: 4, iterations: 20, hours: 1 };

/** The instance hash holds this text, so it must be the reference's. That is why it names Python calls that we never run. */
const SEMANTIC_CONFIG = [
  "dtalite-simulation",
  "sim=import DTALite; DTALite.simulation()",
  "assign=import DTALite; DTALite.assignment()",
  `t0=${START_HOUR * HOUR_S};step=${STEP_S};boostWindow=${BOOST_STEPS}`,
  `freeSpeed=${FREE_SPEED_MPH};capPerLane=${LANE_CAPACITY_VPH}`,
  `vdf=${ASSIGNMENT.alpha}:${ASSIGNMENT.beta}`,
  `assignIters=${ASSIGNMENT.iterations};assignPeriodH=${ASSIGNMENT.hours}`,
  "omp=1;lcg=time-step-keyed;seedable=false;macroreps=none",
].join(";");

/** The library states no version. An added one is identified by its tree, which is in the instance hash. */
export function identify({ pin }: ChosenToolchain): EngineIdentity {
  return { engine_version: pin?.version ?? "unpinned", semantic_config: SEMANTIC_CONFIG };
}

/** The scenario time from which the flow is ten times too high. */
export function boostStart(settings: Settings): number {
  return horizonOf(settings) - BOOST_S;
}
