import { FaultError } from "../../base/errors.ts";
import { onSumoSurface } from "../../canon/sumo.ts";
import type { Runner } from "../../exec/step.ts";
import type { Toolchains } from "../../fetch/toolchain.ts";
import type { Instance } from "../../substrate/types.ts";
import { departureOrder } from "../ordering.ts";
import type { Simulator } from "../simulator.ts";
import { compileStep } from "./compile.ts";
import type { Context } from "./context.ts";
import { crossCheck } from "./cross-check.ts";
import { namesFor } from "./names.ts";
import { NATIVE } from "./native/files.ts";
import { nativeSurroundings } from "./native/surroundings.ts";
import { semanticConfig } from "./options.ts";
import { sumoPrograms } from "./program.ts";
import { publishedReplay } from "./published/replay.ts";
import { standardReplay } from "./standard/replay.ts";
import { compiledSurroundings, type Surroundings } from "./standard/surroundings.ts";
import { checkVersion } from "./version.ts";

export interface SumoSimulator extends Simulator {
  /** For solvers that run SUMO's own programs. */
  context: Context;
  surroundings: Surroundings;
}

export async function openSimulator(
  instance: Instance,
  toolchains: Toolchains,
  runner: Runner,
): Promise<SumoSimulator> {
  const { native } = instance.data;
  const { semantic_config, profile } = instance.settings;
  const options = semanticConfig(instance.settings, native !== undefined);
  if (semantic_config !== options) {
    throw new FaultError(
      `G0: the instance was made for the options ${semantic_config}, and this tabench runs SUMO with ${options}. ` +
        "Use the version of tabench that made it.",
    );
  }
  const names = namesFor(instance);
  const around = native ? await nativeSurroundings(instance) : compiledSurroundings(instance, names);
  const programs = await sumoPrograms(toolchains.sumo);
  const setup = await checkVersion(instance.settings.engine_version, toolchains.sumo, programs, runner);
  let network = native?.[NATIVE.network];
  if (!network) {
    const compiled = await runner.run(compileStep(instance, names, programs));
    setup.push(compiled.run);
    network = compiled.value;
  }
  const context: Context = { instance, programs, runner, names, network, order: departureOrder(instance) };
  return {
    context,
    surroundings: around,
    setup,
    caveats: around.caveats,
    replay(routes, day, teleportAfter) {
      const onDay = day === instance ? context : { ...context, instance: day, order: departureOrder(day) };
      return profile === "published"
        ? publishedReplay(onDay, routes)
        : standardReplay(onDay, around, routes, teleportAfter);
    },
    hashSurface: (outputs) =>
      Object.fromEntries(Object.entries(outputs).filter(([name]) => onSumoSurface(name))),
    async crossCheck(routes, trace, field) {
      if (!field.driving) return crossCheck(context, routes, trace, field);
      const { checkLoneDrives } = await import("./native/lone-drives.ts");
      return checkLoneDrives(context, around, routes, trace, field.driving);
    },
  };
}
