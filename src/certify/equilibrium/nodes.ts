// The nodes of an equilibrium certificate. They hold numbers and fixed labels, never sentences, so that
// better wording cannot move a digest.
import * as z from "zod";
import { quoted } from "../../base/text.ts";
import { digestSchema as digest, linkSchema, nodeSchema } from "../../store/schema.ts";
import type { State } from "../../substrate/control.ts";
import type { Censor } from "../../substrate/types.ts";
import { metricsSchema } from "../schema.ts";

const runs = z.array(linkSchema<"run">());

const censor = z
  .strictObject({
    gate: z.enum(["G1", "G2", "G3", "G4", "resolution", "score", "crash", "deadline"]),
    offender: z.string().nullable(),
  })
  .nullable();

/** One set of plans on one seed. */
export const evaluationSchema = nodeSchema("evaluation", {
  seed: z.int(),
  censor,
  metrics: metricsSchema,
  canonical_hash: z.string().nullable(),
  /** The search's version, if it left any agent with a bracket in place of an exact cost. */
  search: z.string().nullable(),
  caveats: z.array(z.string()),
  /** Version 2: each draw's own outcome, in the order of `links.draws`. A draw that came late has no run. */
  draws: z.array(z.strictObject({ seed: z.int(), censor, metrics: metricsSchema })).optional(),
  /** Plans that fail G2 are not replayed, so they have no runs. */
  links: z.strictObject({
    instance: digest,
    plans: digest,
    setup: runs,
    replays: runs,
    draws: runs.optional(),
  }),
});

/** The stochastic track's evaluations, one for each listed seed. */
const rowSchema = nodeSchema("row", {
  censor,
  metrics: metricsSchema,
  links: z.strictObject({ evaluations: z.array(digest) }),
});

export const stateSchema = z.discriminatedUnion("kind", [evaluationSchema, rowSchema]);

export const crossCheckSchema = nodeSchema("cross-check", {
  r3_mean_s: z.number(),
  r3_max_s: z.number(),
  links: z.strictObject({ evaluation: digest, runs }),
});

export const controlSchema = nodeSchema("control", {
  control_rg_d1: z.number().nullable(),
  converged_rg_d1: z.number().nullable(),
  separation: z.number().nullable(),
  separates: z.boolean(),
  links: z.strictObject({ control: digest, converged: digest }),
});

const plansOrigin = z.discriminatedUnion("source", [
  z.strictObject({
    source: z.literal("solver"),
    /** Version 2: the solver's name, and which of its revisions it was. */
    solver: z.string().optional(),
    revision: z.int().optional(),
    /** Names the routes that it started from, if the user gave any. */
    start: digest.optional(),
    iterations: z.int(),
    max_gap: z.number().nullable(),
  }),
  z.strictObject({ source: z.literal("submitted") }),
]);

export const certificateSchema = nodeSchema("certificate", {
  method: z.literal("equilibrium"),
  name: z.string(),
  instance_hash: z.string(),
  status: z.enum(["certified", "censored"]),
  plans: plansOrigin,
  metrics: metricsSchema,
  caveats: z.array(z.string()),
  links: z.strictObject({
    instance: digest,
    scored: digest,
    cross_checks: z.array(digest),
    control: digest,
    toolchains: z.record(z.string(), digest),
  }),
}).extend({
  /** The version of its method. */
  version: z.literal([1, 2]),
  /** Version 2: what became of the trips in the user's files. */
  trips: z.strictObject({ scored: z.int(), background: z.number(), dropped: z.number() }).optional(),
});

export type EvaluationNode = z.infer<typeof evaluationSchema>;
export type RowNode = z.infer<typeof rowSchema>;
export type StateNode = z.infer<typeof stateSchema>;
export type CrossCheckNode = z.infer<typeof crossCheckSchema>;
export type ControlNode = z.infer<typeof controlSchema>;
export type PlansOrigin = z.infer<typeof plansOrigin>;
export type SolverOrigin = Extract<PlansOrigin, { source: "solver" }>;
export type TripCounts = NonNullable<CertificateNode["trips"]>;
export type CertificateNode = z.infer<typeof certificateSchema>;

/** A censor from its node alone, as for an imported certificate, which has no notes. */
export function bareCensor({ gate, offender }: NonNullable<StateNode["censor"]>): Censor {
  return {
    gate,
    offender,
    message: `The plans fail ${gate}${offender ? ` at ${quoted(offender)}` : ""}.`,
    advice: "",
  };
}

/** A state as the negative control takes it. */
export function outcomeOf({ censor, metrics }: StateNode): State {
  return censor ? { censor: bareCensor(censor) } : { metrics };
}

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
  /** The terms and credit of the pinned data that it was built from. */
  credits: z.array(z.string()).optional(),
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
