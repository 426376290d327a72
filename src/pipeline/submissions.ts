import * as z from "zod";
import { InputError } from "../base/errors.ts";
import type { Sources } from "../formats/sources.ts";
import type { Instance, Submission } from "../substrate/types.ts";
import type { Request } from "./recipe.ts";

const numbers = z.array(z.number());
const submissionSchema = z
  .object({
    agent: z.array(z.string()),
    depart: numbers,
    route: z.array(z.array(z.string())),
    experienced: z.object({ arrival: numbers, time: numbers, delay: numbers }).optional(),
  })
  .refine(
    ({ agent, depart, route, experienced }) =>
      [depart, route, ...Object.values(experienced ?? {})].every((column) => column.length === agent.length),
    "its arrays must all have one entry for each agent",
  );

/** The user's plans: one submission for each seed that the instance runs. */
export async function readSubmissions(
  plans: NonNullable<Request["plans"]>,
  instance: Instance,
  sources: Sources,
): Promise<Submission[]> {
  const seeds = instance.settings.seed_list;
  if (typeof plans === "string") {
    const { readPlans, readSeedPlans } = await import("../scenario/plans.ts");
    return seeds.length > 0
      ? readSeedPlans(sources, plans, instance)
      : [await readPlans(sources, plans, instance)];
  }
  const given = Array.isArray(plans) ? plans : [plans];
  const wanted = Math.max(seeds.length, 1);
  if (given.length !== wanted) {
    throw new InputError(
      `plans: give one submission for each seed, in the order of seed_list: ${wanted}, not ${given.length}.`,
    );
  }
  for (const submission of given) {
    const issue = submissionSchema.safeParse(submission).error?.issues[0];
    if (issue) throw new InputError(`${["plans", ...issue.path].join(".")}: ${issue.message}.`);
  }
  return given;
}
