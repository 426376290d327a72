import * as z from "zod";
import type { Importer } from "../importer.ts";
import { commonKeys, unroutable } from "../keys.ts";
import type { SumoKeys } from "./config.ts";

const path = z.string().min(1);

const keys = z.strictObject({
  format: z.literal("sumo"),
  config: path
    .optional()
    .describe("a .sumocfg; network, routes and additional replace the files that it names"),
  network: path.optional().describe("the .net.xml"),
  routes: z.array(path).optional().describe("files of trips, flows or routed vehicles"),
  additional: z.array(path).optional().describe("files of vehicle types, signal programs, stops and zones"),
  demand: commonKeys.shape.demand.describe("OD matrices between zones, which add to the route files"),
  period: commonKeys.shape.period
    .unwrap()
    .optional()
    .describe("the seconds over which a matrix with no periods departs"),
  via: z
    .enum(["keep", "ignore"])
    .optional()
    .describe("ignore frees trips from their via edges, so that they are scored"),
  scale: z.number().positive().optional().describe("multiplies the demand"),
  unroutable,
});

/** A SUMO network, simulated as it is, with the demand that comes with it. */
export const importSumo: Importer<SumoKeys> = {
  format: "sumo",
  takes: "a SUMO .sumocfg, or a .net.xml with trips, flows, routes, or zones and a matrix",
  nativeFormat: "sumo",
  keys,
  async recognise(files, context) {
    return files.some((file) => /\.(xml|sumocfg|sumo\.cfg)(\.gz)?$/i.test(file))
      ? (await import("./recognise.ts")).recogniseSumo(files, context)
      : undefined;
  },
  load: async (given, context) => (await import("./load.ts")).loadSumo(given, context),
};
