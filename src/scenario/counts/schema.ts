// The keys of a count task's scenario file, and the defaults of its settings.
import * as z from "zod";
import { InputError } from "../../base/errors.ts";
import type { CountSettings } from "../../substrate/counts/task.ts";
import { parseDocument } from "../document.ts";
import type { TaskSpec } from "./spec.ts";

const file = (what: string): z.ZodString => z.string().min(1).describe(`${what}: a path, or pin:NAME`);

/** A week: od2trips and the edge data both grow with the time simulated. */
const MAX_SECONDS = 604_800;

const seconds = (what: string): z.ZodInt => z.int().min(0).max(MAX_SECONDS).describe(`${what}, in seconds`);

export const settingsSchema = z.strictObject({
  od_end_time: seconds("When the last vehicles depart (default: sensor_end_time)"),
  sim_end_time: seconds("When the simulation ends (default: with the sensor window)"),
  sensor_start_time: seconds("When counting starts (default 0)"),
  sensor_end_time: seconds("When counting ends (default: sim_end_time, or else an hour after it starts)"),
  od_bound_start: z
    .number()
    .min(0)
    .describe("The least flow that built-in estimators give a pair (default 0)"),
  od_bound_end: z.number().positive().nullable().describe("The most that they give (default: no limit)"),
  seed: z
    .int()
    .min(0)
    .max(2 ** 31 - 1)
    .describe("The seed of SUMO and of the estimators (default 0)"),
});

const days = (what: string): z.ZodType<string[] | Record<string, string>> =>
  z
    .union([z.array(z.string()), z.record(z.string(), file("That day's counts"))])
    .describe(`${what}: each day with its CSV file, or a list of days in the counts file`);

const heading = {
  $schema: z.string().optional().describe("For editors; it is ignored"),
  task: z.literal("counts").describe("Demand is estimated, and scored on held-out counts"),
  name: z.string().min(1).optional().describe("The name in results (default: the file's)"),
  description: z.string().optional().describe("A line for listings"),
};

export const countKeys = z.strictObject({
  ...heading,
  network: file("A SUMO network"),
  zones: file("A SUMO TAZ file").optional(),
  routes: file("A CSV file of fromTaz,toTaz,route_edges").optional(),
  additional: file("A SUMO additional file, with the vehicle type DEFAULT_VEHTYPE").optional(),
  pairs: file("A SUMO tazRelation file that lists the pairs (default: those of the prior)").optional(),
  prior: file("A CSV file of fromTaz,toTaz,flow"),
  counts: file("A CSV file of day,link_id,count for all days").optional(),
  other_days: z
    .enum(["refuse", "ignore"])
    .optional()
    .describe("What to do with days in counts that are not listed (default: refuse)"),
  training: days("The days that estimators see"),
  heldout: days("The days that score them"),
  config: file("A JSON file with any of the times and bounds, as BO4Mob has").optional(),
  ...settingsSchema.partial().shape,
});

/** A task that is listed and cannot be built. */
export const unavailableKeys = z.strictObject({
  ...heading,
  unavailable: z.string().describe("Why it is refused"),
});

const HOUR = 3600;

/** BO4Mob's files also hold the settings of its own optimiser, which are left out. */
const configSchema = z.object(settingsSchema.shape).omit({ seed: true }).partial();

export async function readConfig({ files }: TaskSpec): Promise<Partial<CountSettings>> {
  const file = files.get("config");
  return file ? parseDocument(await file.text(), file.label).parse(configSchema) : {};
}

/** The scenario's own keys, then its `config`, then the defaults. */
export function completeSettings(spec: TaskSpec, config: Partial<CountSettings>): CountSettings {
  const given = { ...config, ...spec.settings };
  const { sensor_start_time = 0, od_bound_start = 0, od_bound_end = null, seed = 0 } = given;
  const { sensor_end_time = given.sim_end_time ?? sensor_start_time + HOUR } = given;
  const { sim_end_time = sensor_end_time, od_end_time = sensor_end_time } = given;

  const insist = (holds: boolean, key: keyof CountSettings, rule: string): void => {
    if (!holds) throw new InputError(`${spec.where(key)}: ${key} must be ${rule}. Change one of them.`);
  };
  insist(
    sensor_end_time > sensor_start_time,
    "sensor_end_time",
    `after sensor_start_time (${sensor_start_time})`,
  );
  insist(sensor_end_time <= sim_end_time, "sensor_end_time", `at most sim_end_time (${sim_end_time})`);
  insist(
    od_end_time > 0 && od_end_time <= sim_end_time,
    "od_end_time",
    `from 1 to sim_end_time (${sim_end_time})`,
  );
  insist(
    (od_bound_end ?? Infinity) >= od_bound_start,
    "od_bound_end",
    `at least od_bound_start (${od_bound_start})`,
  );
  return {
    od_end_time,
    sim_end_time,
    sensor_start_time,
    sensor_end_time,
    od_bound_start,
    od_bound_end,
    seed,
  };
}
