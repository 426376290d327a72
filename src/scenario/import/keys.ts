// The keys under `import:`, for each format. Each description is that key's comment in a new scenario file.
import * as z from "zod";
import { LIMITS } from "../../substrate/limits.ts";

export const IMPORT_DEFAULTS = { scale: 1, period: 3600 } as const;

const file = z.string().min(1);

/** Every format has this key. */
const unroutable = z
  .enum(["drop"])
  .optional()
  .describe("drop leaves out the trips that have no route, however many they are");

/** The keys that TNTP, GMNS and CSV share. */
const commonKeys = z.strictObject({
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

export const tntpKeys = commonKeys.extend({ format: z.literal("tntp") });

const tableKeys = commonKeys.extend({
  default_speed: z
    .number()
    .positive()
    .optional()
    .describe("For links with no speed or time, in the unit of speed"),
  use_groups: file.optional().describe("The uses that each group in allowed_uses stands for"),
  use_definitions: file.optional().describe("Tells which uses are cars"),
});

export const csvKeys = tableKeys.extend({ format: z.literal("csv") });

export const gmnsKeys = tableKeys.extend({
  format: z.literal("gmns"),
  config: file.optional().describe("The units, unless they are set here"),
});

export const sumoKeys = z.strictObject({
  format: z.literal("sumo"),
  config: file
    .optional()
    .describe("a .sumocfg; network, routes and additional replace the files that it names"),
  network: file.optional().describe("the .net.xml"),
  routes: z.array(file).optional().describe("files of trips, flows or routed vehicles"),
  additional: z.array(file).optional().describe("files of vehicle types, signal programs, stops and zones"),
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

export const matsimKeys = z.strictObject({
  format: z.literal("matsim"),
  config: file.optional().describe("MATSim's config.xml; the other keys replace the files that it names"),
  network: file.optional().describe("The network"),
  plans: file.optional().describe("The population, whose selected plans give the trips"),
  facilities: file.optional().describe("Places the activities that name no link"),
  vehicles: file.optional().describe("The vehicle types"),
  unroutable,
});

export type CommonKeys = z.infer<typeof commonKeys>;
export type TableKeys = z.infer<typeof tableKeys>;
export type SumoKeys = z.infer<typeof sumoKeys>;
export type MatsimKeys = z.infer<typeof matsimKeys>;
