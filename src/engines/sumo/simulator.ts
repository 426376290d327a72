import { FaultError } from "../../base/errors.ts";
import { onSumoSurface } from "../../canon/sumo.ts";
import type { Runner } from "../../exec/step.ts";
import type { Toolchain, Toolchains } from "../../fetch/toolchain.ts";
import type { Content } from "../../hash/content.ts";
import type { Digest } from "../../hash/digest.ts";
import type { Instance, Routes } from "../../substrate/types.ts";
import { departureOrder } from "../departure-order.ts";
import type { Simulator } from "../simulator.ts";
import { compileStep } from "./compile.ts";
import type { Context } from "./context.ts";
import { crossCheck } from "./cross-check.ts";
import { namesFor } from "./names.ts";
import { NATIVE } from "./native/files.ts";
import { nativeSurroundings } from "./native/surroundings.ts";
import { semanticConfig } from "./options.ts";
import { sumoPrograms } from "./program.ts";
import { duaIterate } from "./published/dua-iterate.ts";
import { publishedReplay } from "./published/replay.ts";
import { standardReplay } from "./standard/replay.ts";
import { swapRoutes } from "./standard/solver.ts";
import { compiledSurroundings } from "./standard/surroundings.ts";
import { checkVersion } from "./version.ts";

export async function openSimulator(
  instance: Instance,
  toolchains: Toolchains,
  runner: Runner,
): Promise<Simulator> {
  const { native } = instance.data;
  const { semantic_config, profile } = instance.settings;
  const options = semanticConfig(instance.settings, native !== undefined);
  if (semantic_config !== options) {
    throw new FaultError(
      `G0: the instance was made for the options ${semantic_config}, and this tabench runs SUMO with ${options}. ` +
        "Use the version of tabench that made it.",
    );
  }
  const around = native ? await nativeSurroundings(instance) : compiledSurroundings();
  const { context, setup } = await prepare(instance, toolchains.sumo, runner);
  const common: Omit<Simulator, "solve" | "replay"> = {
    setup,
    caveats: around.caveats,
    hashSurface: (outputs) =>
      Object.fromEntries(Object.entries(outputs).filter(([name]) => onSumoSurface(name))),
    crossCheck: (routes, trace, field) => crossCheck(context, routes, trace, field),
  };
  if (profile === "published") {
    return {
      ...common,
      solve: (iterations) => duaIterate(context, iterations),
      solverRuns: (iterations) => 2 * iterations - 1,
      replay: (routes) => publishedReplay(context, routes),
    };
  }
  const replay = (routes: Routes): ReturnType<Simulator["replay"]> => standardReplay(context, around, routes);
  return {
    ...common,
    solve: (iterations) => swapRoutes(context, replay, iterations),
    solverRuns: (iterations) => (iterations === 1 ? 0 : iterations),
    replay,
  };
}

async function prepare(
  instance: Instance,
  toolchain: Toolchain,
  runner: Runner,
): Promise<{ context: Context; setup: Digest[] }> {
  const programs = await sumoPrograms(toolchain);
  const setup = await checkVersion(instance.settings.engine_version, toolchain, programs, runner);
  const names = namesFor(instance);
  let network: Content | undefined = instance.data.native?.[NATIVE.network];
  if (!network) {
    const compiled = await runner.run(compileStep(instance, names, programs));
    setup.push(compiled.run);
    network = compiled.value;
  }
  return { context: { instance, programs, runner, names, network, order: departureOrder(instance) }, setup };
}
