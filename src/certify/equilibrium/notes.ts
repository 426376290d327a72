import * as z from "zod";
import { digestSchema as digest, nodeSchema } from "../../store/schema.ts";

const curve = z.array(
  z.strictObject({
    iteration: z.int(),
    rg_d1: z.number().nullable(),
    /** The gate that this iteration failed, if it has no gap. */
    censored_by: z.string().nullable(),
  }),
);

/** What scoring one seed learned beyond its evaluation. */
const seedNotes = z.strictObject({
  seed: z.int(),
  censor: z.strictObject({ message: z.string(), advice: z.string() }).nullable(),
  /** The solver's own account, which no audit checks. Empty for submitted plans. */
  curve,
});

/** Kept beside a certificate, by the root of the store that built it. */
export const notesSchema = nodeSchema("equilibrium-notes", {
  seeds: z.array(seedNotes),
  /** For the instance's own `seed`, if it has a score. */
  blobs: z.strictObject({
    /** An `Analysis`, as JSON. */
    analysis: digest.nullable(),
    /** The measured travel times, as float32s in the cells of `Measurements`. */
    travel_times: digest.nullable(),
  }),
});

export type Curve = z.infer<typeof curve>;
export type NotesNode = z.infer<typeof notesSchema>;
