// A request's keys as files hold them: a policy, a root's record and a study.
import * as z from "zod";
import { studyHeading } from "../scenario/study.ts";
import { REQUEST_OPTIONS } from "./request.ts";

/** Only with `programs` may a file name a program to run. */
export function requestShape(
  spelling: "name" | "key",
  { programs = false } = {},
): Record<string, z.ZodOptional> {
  return Object.fromEntries(
    REQUEST_OPTIONS.map((option) => {
      const text = z.string().min(1);
      const program = programs ? text : z.string().regex(/^[\w-]+$/, `must be a built-in ${option.name}`);
      const schema = { path: text, text, integer: z.int(), number: z.number(), program }[option.type];
      return [option[spelling], schema.optional().describe(option.describe)];
    }),
  );
}

const entrant = requestShape("key", { programs: true });

export const studyKeys = z.strictObject({
  ...studyHeading.shape,
  // The entrants that give none of their own take these.
  iterations: entrant.iterations,
  max_gap: entrant.max_gap,
  budget: entrant.budget,
  entrants: z
    .array(
      z.strictObject({
        ...entrant,
        only: z.array(z.string()).min(1).optional().describe("The scenarios that it is for. Default: all"),
      }),
    )
    .min(1)
    .describe("What is compared: each names a solver, plans, an estimator or an od"),
});

export type StudyKeys = z.infer<typeof studyKeys>;
