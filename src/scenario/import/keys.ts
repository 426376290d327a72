import * as z from "zod";
import { LIMITS } from "../../substrate/limits.ts";

export const IMPORT_DEFAULTS = { scale: 1, period: 3600 } as const;

export const file = z.string().min(1);

/** Every format has this key. */
export const unroutable = z
  .enum(["drop"])
  .optional()
  .describe("drop leaves out the trips that have no route, however many they are");

/** The keys under `import:` that TNTP, GMNS and CSV share. */
export const commonKeys = z.strictObject({
  network: file.describe("The links"),
  demand: z
    .union([file, z.array(file)])
    .optional()
    .describe("An OD matrix or a list of trips; several add up"),
  nodes: file.optional().describe("Node coordinates, zones and centroids"),
  turns: file.optional().describe("At a node that it names, only its turns are allowed"),
  time_unit: z
    .union([z.enum(["s", "min", "h"]), z.number().positive()])
    .optional()
    .describe("Of free-flow times: s, min, h or a number of seconds"),
  length_unit: z.enum(["m", "km", "ft", "mi"]).optional().describe("Of link lengths: m, km, ft or mi"),
  speed_unit: z
    .enum(["m/s", "km/h", "mph", "ft/min"])
    .optional()
    .describe("Of free speeds: m/s, km/h, mph or ft/min"),
  lane_capacity: z
    .number()
    .positive()
    .optional()
    .describe("Capacities only count lanes, one for each this much, and the engine sets what a lane carries"),
  scale: z.number().positive().default(IMPORT_DEFAULTS.scale).describe("The share of the demand to simulate"),
  period: z
    .number()
    .min(1)
    .max(LIMITS.horizon_s)
    .default(IMPORT_DEFAULTS.period)
    .describe("A matrix's trips leave evenly over this many seconds"),
  cross_zones: z
    .boolean()
    .optional()
    .describe("Whether routes may pass through zones. Default: as the files say"),
  unroutable,
});

export type CommonKeys = z.infer<typeof commonKeys>;
