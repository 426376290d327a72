import { matsimForm } from "../../canon/matsim.ts";
import type { Runner, Step } from "../../exec/step.ts";
import type { Toolchains } from "../../fetch/toolchain.ts";
import type { Content } from "../../hash/digest.ts";
import type { Instance, Routes } from "../../substrate/types.ts";
import { checkVisits, type Simulator } from "../simulator.ts";
import { configFile } from "./config.ts";
import { readEvents, traceOf } from "./events.ts";
import { networkFile, plansFile, readBack } from "./inputs.ts";
import { checkJava, matsimCommand } from "./java.ts";
import { REPLAY_ITERATION } from "./model.ts";
import { roadNetwork } from "./network.ts";

const EVENTS = "output_events.xml.gz";
const NETWORK = "output_network.xml.gz";
/** The configuration's echo is among them, as the engine's own record that it did not replan. */
const HASH_SURFACE = [EVENTS, NETWORK, "output_plans.xml.gz", "output_config.xml"];

export interface MatsimSimulator extends Simulator {
  /** For solvers: MATSim's own replanning up to an iteration. The solver adds the outputs that it wants to read. */
  replanning(lastIteration: number, start?: Routes): Omit<Step<unknown>, "outputs" | "canon" | "read">;
}

export async function openSimulator(
  instance: Instance,
  toolchains: Toolchains,
  runner: Runner,
): Promise<MatsimSimulator> {
  const { settings } = instance;
  const command = await matsimCommand(instance, toolchains);
  const version = await checkJava(instance, toolchains.jdk, runner);
  const network = roadNetwork(instance);
  const networkXml = networkFile(settings.name, network);
  const inputs = (day: Instance, lastIteration: number, routes?: Routes): Record<string, Content> => ({
    "config.xml": configFile(day.settings, lastIteration),
    "network.xml": networkXml,
    "plans.xml": plansFile(day, network, routes),
  });

  return {
    setup: [version],
    caveats: [],
    replanning: (lastIteration, start) => ({
      ...command(lastIteration + 1),
      label: `solve to iteration ${lastIteration}, seed ${settings.seed}`,
      inputs: inputs(instance, lastIteration, start),
    }),
    replay: (routes, day) => ({
      ...command(1),
      label: `replay, seed ${settings.seed}`,
      inputs: inputs(day, REPLAY_ITERATION, routes),
      outputs: HASH_SURFACE.map((name) => `out/${name}`),
      deadlineSeconds: settings.replay_deadline_s,
      canon: matsimForm,
      async read(outputs) {
        await readBack(network, outputs[`out/${NETWORK}`]);
        return traceOf(day, await readEvents(outputs[`out/${EVENTS}`].chunks(), day));
      },
    }),
    hashSurface: (outputs) => Object.fromEntries(HASH_SURFACE.map((name) => [name, outputs[`out/${name}`]])),
    // Visits come from vehicles' link events, and trip times from persons' events.
    crossCheck: checkVisits,
  };
}

/** One iteration of agents with no routes, in which MATSim routes them. */
export function userFiles(instance: Instance): Record<string, Content> {
  const network = roadNetwork(instance);
  return {
    "network.xml": networkFile(instance.settings.name, network),
    "plans.xml": plansFile(instance, network),
    // A replay's setting would delete any folder named `out` that the user has there.
    "config.xml": configFile(instance.settings, REPLAY_ITERATION, "failIfDirectoryExists"),
  };
}
