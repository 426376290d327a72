import type { Engine } from "../engine.ts";
import { checkForSumo } from "./check.ts";
import { semanticConfig } from "./options.ts";
import { openSimulator } from "./simulator.ts";
import { versionOf } from "./version.ts";

/** Eclipse SUMO's mesoscopic simulator. */
export const sumo: Engine = {
  name: "eclipse-sumo",
  roles: ["sumo"],
  iterations: () => ({ control: 1, converged: 20 }),
  identify: async ({ settings, native }, added) => ({
    engine_version: await versionOf(added.sumo),
    semantic_config: semanticConfig(settings, native !== undefined),
  }),
  check: checkForSumo,
  open: openSimulator,
};
