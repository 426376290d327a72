// The keys of an equilibrium scenario. Ranges are left to the instance's own checks, which hold for every source.
import * as z from "zod";
import { canonicalEngineName, ENGINE_NAMES } from "../engines/registry.ts";
import { importers } from "./import/registry.ts";

const id = z.string().min(1);
const node = (what: string): z.ZodString => id.describe(what);
const optional = <T extends z.ZodType>(schema: T, what: string): z.ZodOptional<T> =>
  schema.optional().describe(what);

const edge = z.strictObject({
  id: id.describe("The edge's name"),
  tail: node("The node that it leaves"),
  head: node("The node that it enters"),
  fftt: z.number().describe("Free-flow travel time, in seconds"),
  lanes: z.int().describe("The number of lanes"),
  speed: optional(z.number(), "Free speed in m/s; the length is fftt times this. Default: canon_speed_mps"),
  capacity: optional(
    z.number(),
    "Standard profile: vehicles an hour on all lanes together; 0 closes the edge. Default: the engine's own",
  ),
});

const trip = { origin: node("The node where the trip starts"), dest: node("The node where it ends") };

const agent = z.strictObject({
  id: id.describe("The agent's name"),
  ...trip,
  depart: z.number().describe("The departure time, in seconds"),
});

const flow = z.strictObject({
  ...trip,
  count: z.int().min(1).describe("The number of agents"),
  start: z.number().default(0).describe("The first departure, in seconds"),
  every: z.number().min(0).describe("The seconds between departures"),
  together: z.int().min(1).default(1).describe("The agents that leave at each departure"),
});

export const settingKeys = z.strictObject({
  name: optional(id, "A label. Default: the file's name without its extension"),
  family: optional(id, "A label shared by related instances. Default: name"),
  profile: z
    .enum(["standard", "published"])
    .default("standard")
    .describe("standard suits real networks; published reproduces TABenchmark"),
  engine: z
    .preprocess(
      (name) => (typeof name === "string" ? canonicalEngineName(name) : name),
      z.enum(ENGINE_NAMES).default(ENGINE_NAMES[0]),
    )
    .describe(ENGINE_NAMES.join(" or ")),
  seed: optional(z.int(), "The engine's random seed"),
  seed_list: optional(z.array(z.int()), "Five or more seeds, seed among them, for the stochastic track"),
  dt: optional(z.number(), "The length of a field interval, in seconds"),
  n_intervals: optional(z.int(), "The number of intervals; the horizon is dt times this"),
  departure_quantum: optional(z.number(), "The grid that departures sit on, in seconds"),
  backlog_bound: optional(z.number(), "The longest wait to enter the network, in seconds"),
  floor_seconds: optional(z.number(), "Published profile: the field's resolution, in seconds"),
  floor_gap: optional(z.number(), "Standard profile: gaps below this are tied. Default: none are"),
  draws: optional(
    z.int(),
    "Standard profile: the ordinary days to replay on. Default: 8, or 1 for each listed seed",
  ),
  departure_jitter_s: optional(
    z.int(),
    "Standard profile: the most that a draw moves a departure, in seconds. Default: 5",
  ),
  capacity_factor: optional(
    z.number(),
    "Standard profile: scales every edge's flow and storage, for a sample of the demand",
  ),
  resolution_share: optional(
    z.number(),
    "Standard profile: the most that delta may be, as a share of the mean trip",
  ),
  separation_factor: optional(
    z.number().nullable(),
    "Refuse the instance unless bad plans score this many times worse",
  ),
  replay_deadline_s: optional(
    z.number(),
    "Plans whose replay takes longer than this many seconds are censored",
  ),
  canon_speed_mps: optional(z.number(), "The speed of an edge that has none of its own, in m/s"),
  r3_tolerance_s: optional(z.number(), "The cross-check's limit, in seconds"),
  field_semantics: optional(z.enum(["raw"]), "Only raw"),
  completion_rule: optional(z.enum(["occupancy_aware"]), "Only occupancy_aware"),
  origin_wait_convention: optional(
    z.enum(["profile", "agent_symmetric"]),
    "How the wait to depart is charged",
  ),
  walk_bound: optional(z.int(), "The most edges in a route"),
  walk_count_bound: optional(z.int(), "The cap on one search's work; past it the gap is a proven bracket"),
  model: optional(
    z.enum(["micro", "meso"]),
    "SUMO networks: micro follows each vehicle, and meso, the default, runs much faster as queues",
  ),
  junction_control: optional(z.boolean(), "SUMO networks: false ignores signals and right of way"),
});

type ImportKeys = z.ZodObject<{ format: z.ZodString }>;
const formats = importers.map(({ keys }) => keys) as unknown as [ImportKeys, ...ImportKeys[]];

export const equilibriumKeys = settingKeys.extend({
  $schema: optional(z.string(), "For editors; ignored"),
  task: optional(z.literal("equilibrium"), "The default task"),
  description: optional(z.string(), "Shown by tabench list. It is not hashed"),
  import: optional(z.discriminatedUnion("format", formats), "A network and demand kept in their own files"),
  edges: optional(z.array(edge), "The network, as a list of directed edges"),
  turns: optional(z.array(z.tuple([id, id])), "The allowed turns, as [from edge, to edge]. Default: all"),
  centroids: optional(z.array(id), "Nodes that a route may start or end at, and never cross"),
  agents: optional(z.array(agent), "Trips, one by one"),
  flows: optional(z.array(flow), "Trips at even intervals, named v0, v1, … in order"),
});

export type WrittenSettings = z.infer<typeof settingKeys>;
export type EquilibriumKeys = z.infer<typeof equilibriumKeys>;
