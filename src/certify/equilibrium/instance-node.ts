import * as z from "zod";
import { allDone, mapValues } from "../../base/async.ts";
import type { Digest } from "../../hash/digest.ts";
import type { Objects, ObjectSource } from "../../store/objects.ts";
import { digestSchema as digest, getJsonBlob, getNode, nodeSchema, putJsonBlob } from "../../store/schema.ts";
import type { Instance, InstanceData, Settings } from "../../substrate/types.ts";

const settingsSchema: z.ZodType<Settings> = z.strictObject({
  name: z.string(),
  family: z.string(),
  profile: z.enum(["published", "standard"]),
  method_version: z.literal(2).optional(),
  engine: z.string(),
  engine_version: z.string(),
  semantic_config: z.string(),
  seed: z.int(),
  seed_list: z.array(z.int()),
  dt: z.number(),
  n_intervals: z.int(),
  departure_quantum: z.number(),
  backlog_bound: z.number(),
  floor_seconds: z.number(),
  separation_factor: z.number().nullable(),
  replay_deadline_s: z.number(),
  canon_speed_mps: z.number(),
  r3_tolerance_s: z.number(),
  field_semantics: z.literal("raw"),
  completion_rule: z.literal("occupancy_aware"),
  origin_wait_convention: z.enum(["profile", "agent_symmetric"]),
  walk_bound: z.int(),
  walk_count_bound: z.int(),
  floor_gap: z.number().optional(),
  resolution_share: z.number().optional(),
  draws: z.int().optional(),
  departure_jitter_s: z.int().optional(),
  capacity_factor: z.number().optional(),
  junction_control: z.boolean().optional(),
  model: z.literal("micro").optional(),
});

/** The bulk lies in JSON blobs, which the seeds of a row share. */
export const instanceSchema = nodeSchema("instance", {
  hash: z.string(),
  settings: settingsSchema,
  n_edges: z.int(),
  n_agents: z.int(),
  unscored: z.strictObject({ background: z.number().min(0), dropped: z.number().min(0) }).optional(),
  toolchains: z.record(z.string(), digest).optional(),
  blobs: z.strictObject({
    network: digest,
    agents: digest,
    coordinates: digest.nullable(),
    native: z.record(z.string(), digest).optional(),
  }),
});

type InstanceNode = z.infer<typeof instanceSchema>;

const [texts, numbers] = [z.array(z.string()), z.array(z.number())];
const turns = z.strictObject({ from: texts, to: texts });
const networkSchema = z.strictObject({
  edges: z.strictObject({
    id: texts,
    tail: texts,
    head: texts,
    fftt: numbers,
    lanes: numbers,
    speed: numbers.optional(),
    capacity: z.array(z.number().nullable()).optional(),
  }),
  turns: turns.optional(),
  centroids: texts.optional(),
  classes: z.record(z.string(), turns).optional(),
});
const agentsSchema = z.strictObject({
  id: texts,
  origin: texts,
  dest: texts,
  depart: numbers,
  first_edge: texts.optional(),
  last_edge: texts.optional(),
  class: texts.optional(),
});
const coordinatesSchema = z.strictObject({ node: texts, x: numbers, y: numbers, geographic: z.boolean() });

/** Stores an instance's bulk. The function that it gives makes the node for that instance under any seed. */
export async function storeInstance(
  objects: Objects,
  data: InstanceData,
): Promise<(seeded: Instance) => InstanceNode> {
  const { edges, turns, centroids, classes, toolchains, unscored } = data;
  const [network, agents, coordinates, native] = await allDone([
    putJsonBlob(objects, { edges, turns, centroids, classes }),
    putJsonBlob(objects, data.agents),
    data.coordinates ? putJsonBlob(objects, data.coordinates) : null,
    data.native && mapValues(data.native, async (file) => (await objects.put(file.chunks())).digest),
  ]);
  return ({ hash, settings }) => ({
    kind: "instance",
    version: 1,
    hash,
    settings,
    n_edges: edges.id.length,
    n_agents: data.agents.id.length,
    unscored,
    toolchains,
    blobs: { network, agents, coordinates, native },
  });
}

/** The data is only as stored: `buildInstance` checks it. */
export async function loadInstance(source: ObjectSource, instance: Digest): Promise<InstanceData> {
  const { settings, unscored, toolchains, blobs } = await getNode(source, instance, instanceSchema);
  return {
    settings,
    unscored,
    toolchains,
    ...(await loadNetwork(source, instance)),
    agents: await getJsonBlob(source, blobs.agents, agentsSchema),
    native: blobs.native && (await mapValues(blobs.native, (file) => source.open(file))),
  };
}

/** An instance's roads and their places, without its demand. */
export async function loadNetwork(
  source: ObjectSource,
  instance: Digest,
): Promise<Pick<InstanceData, "edges" | "turns" | "centroids" | "classes" | "coordinates">> {
  const { blobs } = await getNode(source, instance, instanceSchema);
  return {
    ...(await getJsonBlob(source, blobs.network, networkSchema)),
    coordinates: blobs.coordinates
      ? await getJsonBlob(source, blobs.coordinates, coordinatesSchema)
      : undefined,
  };
}
