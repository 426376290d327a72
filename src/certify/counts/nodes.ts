// The nodes of a count certificate. They hold numbers and fixed labels, never sentences, and never a real
// count: a pinned file is only named, so a store of these may be published.
import * as z from "zod";
import { settingsSchema } from "../../scenario/counts/schema.ts";
import { digestSchema as digest, nodeSchema } from "../../store/schema.ts";
import { metricsSchema } from "../schema.ts";

export const taskSchema = nodeSchema("count-task", {
  hash: z.string(),
  heldout_digest: z.string(),
  settings: settingsSchema,
  training: z.array(z.string()).min(1),
  heldout: z.array(z.string()).min(1),
  n_pairs: z.int(),
  n_train_sensors: z.int(),
  /** Pinned files, by the keys of `TaskSpec.files`. */
  pins: z.record(z.string(), z.strictObject({ name: z.string(), digest, size: z.int() })),
  /** The user's own files, by the same keys. Tables are in one spelling, however they were saved. */
  blobs: z.strictObject({ files: z.record(z.string(), digest) }),
});

const origin = z.discriminatedUnion("source", [
  /** `estimator` is a built-in's name, or "exec": a command holds paths, and says nothing sure of its program. */
  z.strictObject({ source: z.literal("estimator"), estimator: z.string(), budget: z.int().min(0) }),
  z.strictObject({ source: z.literal("submitted") }),
]);

export const countCertificateSchema = nodeSchema("certificate", {
  method: z.literal("counts"),
  name: z.string(),
  instance_hash: z.string(),
  status: z.enum(["certified", "censored"]),
  origin,
  metrics: metricsSchema,
  caveats: z.array(z.string()),
  links: z.strictObject({
    task: digest,
    /** od2trips, then sumo; none for a vector that is censored or all zeros. */
    runs: z.array(digest),
    toolchains: z.record(z.string(), digest),
  }),
  blobs: z.strictObject({
    /** One float64 for each pair, as it was given. */
    vector: digest,
    /** The simulated counts, as a JSON object by edge. `null` if censored. */
    link_counts: digest.nullable(),
  }),
});

/** The estimator's own account, and what the submitted file left out. No audit checks these. */
export const countNotesSchema = nodeSchema("count-notes", {
  /** The training NRMSE of each of its simulations, in order. */
  training_nrmse: z.array(z.number()),
  omitted_pairs: z.int(),
  /** The days as the task's file lists them. The first release did not record this. */
  day_order: z.array(z.string()).optional(),
});

export type TaskNode = z.infer<typeof taskSchema>;
export type VectorOrigin = z.infer<typeof origin>;
export type CountCertificateNode = z.infer<typeof countCertificateSchema>;
export type CountNotesNode = z.infer<typeof countNotesSchema>;
