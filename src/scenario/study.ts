// A study's file: its keys, and the scenarios that its `vary` makes of those that it names.
import { isAbsolute } from "node:path";
import * as z from "zod";
import { InputError } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { grouped, quoted } from "../base/text.ts";
import type { Sources } from "../formats/sources.ts";
import { readDocument, type ScenarioDocument } from "./document.ts";
import { builtinNames, locateScenario } from "./locate.ts";

/** About as many as one bundle can list. */
export const MAX_CELLS = 500;

export const variedValue = z.union([
  z.number(),
  z.boolean(),
  z.string(),
  z.null(),
  z.array(z.number()),
  z.array(z.string()),
]);

/** The values that a cell's scenario has in place of its own, by dotted key. */
export type Varied = Record<string, z.infer<typeof variedValue>>;

/** Every key but `entrants` and their defaults, which are a build's options and so are the pipeline's to add. */
export const studyHeading = z.object({
  $schema: z.string().optional().describe("For editors; ignored"),
  task: z.literal("study").describe("Every entrant is certified on every scenario"),
  name: z.string().min(1).optional().describe("The name in results. Default: the file's"),
  description: z.string().optional().describe("Shown by tabench list. It is not hashed"),
  scenarios: z.array(z.string().min(1)).min(1).describe("Built-in scenarios' names, or scenario files"),
  vary: z
    .record(
      z.string(),
      z.array(variedValue).min(1).describe("Its values. A dot leads to an inner key, as in import.scale"),
    )
    .default({})
    .describe("Scenario keys, each with a list of values, as in import.scale: [0.05, 0.07]"),
});

export interface Variant {
  /** The place of its scenario in `scenarios`. */
  index: number;
  varied: Varied;
  document: ScenarioDocument;
}

/** Each scenario under each combination of values, in the order written. */
export async function readVariants(study: ScenarioDocument, sources: Sources): Promise<Variant[]> {
  const { scenarios, vary } = study.parse(studyHeading);
  const count = Object.values(vary).reduce((product, { length }) => product * length, scenarios.length);
  refuseTooManyCells(study, count);
  let combinations: Varied[] = [{}];
  for (const [key, values] of Object.entries(vary)) {
    checkVaried(study, key, values);
    combinations = combinations.flatMap((others) => values.map((value) => ({ ...others, [key]: value })));
  }

  const variants: Variant[] = [];
  for (const [index, written] of scenarios.entries()) {
    const where = study.where("scenarios", index);
    const document = await readDocument(sources, await pathOf(study, written, where, sources));
    if (document.task === "study")
      throw new InputError(`${where}: ${quoted(written)} is a study. List its scenarios in its place.`);
    for (const varied of combinations) {
      const changes = Object.entries(varied).map(([key, value]) => ({
        keys: key.split("."),
        value,
        where: study.where("vary", key),
      }));
      variants.push({ index, varied, document: document.changed(changes, study) });
    }
  }
  return variants;
}

export function refuseTooManyCells(study: ScenarioDocument, count: number): void {
  if (count <= MAX_CELLS) return;
  throw new InputError(
    `${study.path} has ${grouped(count)} cells or more, and the limit is ${MAX_CELLS}. Split it into several studies.`,
  );
}

async function pathOf(
  study: ScenarioDocument,
  written: string,
  where: string,
  sources: Sources,
): Promise<string> {
  if (builtinNames().includes(written)) return locateScenario(written);
  const path = study.resolve(written);
  if (await sources.exists(path)) return path;
  throw new InputError(
    `${where}: ${quoted(written)} is no built-in scenario, and there is no file ${path}.${didYouMean(written, builtinNames())} ` +
      "A path is relative to the study's file.",
  );
}

function checkVaried(study: ScenarioDocument, key: string, values: Varied[string][]): void {
  const fail = (problem: string): InputError => new InputError(`${study.where("vary", key)}: ${problem}`);
  if (key === "task" || key === "name") throw fail(`${quoted(key)} cannot be varied. List another scenario.`);
  const seen = new Set<string>();
  for (const value of values) {
    const text = JSON.stringify(value);
    if (seen.has(text)) throw fail(`${text} is listed twice. Remove one.`);
    seen.add(text);
    if ([value].flat().some((item) => typeof item === "string" && isAbsolute(item)))
      throw fail(`the certificate holds these values, so write ${text} relative to the study's file.`);
  }
}
