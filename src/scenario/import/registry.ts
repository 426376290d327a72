// The formats that can be imported. The readers of SUMO's and MATSim's are large, so they load only when needed.
import { matsim } from "../../engines/matsim/engine.ts";
import type { Importer } from "./importer.ts";
import { matsimKeys, sumoKeys, type MatsimKeys, type SumoKeys } from "./keys.ts";
import { csv, gmns } from "./tables.ts";
import { tntp } from "./tntp.ts";

/** A SUMO network, simulated as it is, with the demand that comes with it. */
const importSumo: Importer<SumoKeys> = {
  format: "sumo",
  takes: "a SUMO .sumocfg, or a .net.xml with trips, flows, routes, or zones and a matrix",
  nativeFormat: "sumo",
  keys: sumoKeys,
  async recognise(files, context) {
    return files.some((file) => /\.(xml|sumocfg|sumo\.cfg)(\.gz)?$/i.test(file))
      ? (await import("./sumo/recognise.ts")).recogniseSumo(files, context)
      : undefined;
  },
  load: async (given, context) => (await import("./sumo/load.ts")).loadSumo(given, context),
};

/** A MATSim model's roads and car legs, which run on either engine. */
const importMatsim: Importer<MatsimKeys> = {
  format: "matsim",
  takes: "a MATSim config.xml, or its network with plans",
  engine: matsim,
  keys: matsimKeys,
  async recognise(files, context) {
    const candidates = files.filter((path) => /\.xml(\.gz)?$/i.test(path));
    return candidates.length > 0
      ? (await import("./matsim/files.ts")).recogniseMatsim(candidates, context)
      : undefined;
  },
  load: async (given, context) => (await import("./matsim/load.ts")).loadMatsim(given, context),
};

/** The formats, in the order in which `tabench new` tries them. */
export const importers: readonly Importer[] = [importSumo, importMatsim, tntp, gmns, csv];
