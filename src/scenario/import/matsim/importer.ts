import * as z from "zod";
import { matsim } from "../../../engines/matsim/engine.ts";
import type { Importer } from "../importer.ts";
import { file, unroutable } from "../keys.ts";
import type { MatsimKeys } from "./files.ts";

const keys = z.strictObject({
  format: z.literal("matsim"),
  config: file.optional().describe("MATSim's config.xml; the other keys replace the files that it names"),
  network: file.optional().describe("The network"),
  plans: file.optional().describe("The population, whose selected plans give the trips"),
  facilities: file.optional().describe("Places the activities that name no link"),
  vehicles: file.optional().describe("The vehicle types"),
  unroutable,
});

/** A MATSim model's roads and car legs, which run on either engine. */
export const importMatsim: Importer<MatsimKeys> = {
  format: "matsim",
  takes: "a MATSim config.xml, or its network with plans",
  engine: matsim,
  keys,
  async recognise(files, context) {
    const candidates = files.filter((path) => /\.xml(\.gz)?$/i.test(path));
    return candidates.length > 0
      ? (await import("./files.ts")).recogniseMatsim(candidates, context)
      : undefined;
  },
  load: async (given, context) => (await import("./load.ts")).loadMatsim(given, context),
};
