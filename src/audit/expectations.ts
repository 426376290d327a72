import * as z from "zod";
import { InputError, messageOf } from "../base/errors.ts";
import { packagePath } from "../base/package.ts";
import { byCodePoint } from "../base/text.ts";
import { metricsSchema } from "../certify/schema.ts";
import { THIS_PLATFORM, type Pin } from "../fetch/lock.ts";
import { Sources } from "../formats/sources.ts";
import type { Digest } from "../hash/digest.ts";
import { borrowsName, type Named } from "../results/marks.ts";
import { digestSchema } from "../store/schema.ts";
import type { Head } from "./evidence.ts";

export const PUBLISHED_EXPECTATIONS = packagePath("store", "expected.json");

const resultSchema = z.strictObject({
  name: z.string(),
  /** The digest is expected only here. Elsewhere, the hash and the metrics are. */
  platform: z.string(),
  certificate: digestSchema,
  instance_hash: z.string(),
  status: z.enum(["certified", "censored"]),
  metrics: metricsSchema,
});

const fileSchema = z.strictObject({
  version: z.literal(1),
  scenarios: z.array(resultSchema),
  pins: z.record(z.string(), z.string()),
});

export type ExpectedResult = z.infer<typeof resultSchema>;

/** What was accepted last: results by name, and `pinState` by `pinName`. */
export interface Expectations {
  scenarios: Map<string, ExpectedResult>;
  pins: Map<string, string>;
}

export function pinName({ name, version, checksum, platform, superseded }: Pin): string {
  const label = superseded ? `superseded ${name} ${version} ${checksum}` : name;
  return platform === "any" ? label : `${label} (${platform})`;
}

/** All of a pin that decides which files a build gets. */
export function pinState({ version, checksum, sha256, toolchain }: Pin): string {
  const extras = toolchain?.extras?.map((extra) => extra.checksum).join();
  const fields = Object.entries({ sha256, extras, root: toolchain?.root, tree: toolchain?.tree });
  return [version, checksum, ...fields.flatMap(([key, value]) => (value ? `${key}=${value}` : []))].join(" ");
}

export function expectedResult(name: string, certificate: Digest, head: Head): ExpectedResult {
  const { instance_hash, status, metrics } = head;
  return { name, platform: THIS_PLATFORM, certificate, instance_hash, status, metrics };
}

/** `undefined` if there is no such file. */
export async function readExpectations(path: string): Promise<Expectations | undefined> {
  const sources = new Sources();
  if (!(await sources.exists(path))) return undefined;
  const text = await sources.text(path);
  try {
    const { scenarios, pins } = fileSchema.parse(JSON.parse(text), { jitless: true });
    return {
      scenarios: new Map(scenarios.map((result) => [result.name, result])),
      pins: new Map(Object.entries(pins)),
    };
  } catch (error) {
    const issue = error instanceof z.ZodError && error.issues[0];
    const problem = issue ? `${issue.path.join(".")}: ${issue.message}` : messageOf(error);
    throw new InputError(`${path} is not a file of expected results (${problem}). Restore it.`);
  }
}

/** What tabench publishes under a scenario's name. */
export async function publishedResult(name: string): Promise<ExpectedResult | undefined> {
  return (await readExpectations(PUBLISHED_EXPECTATIONS))?.scenarios.get(name);
}

export function expectationsText(results: readonly ExpectedResult[], pins: readonly Pin[]): string {
  const file: z.infer<typeof fileSchema> = {
    version: 1,
    scenarios: results.toSorted((a, b) => byCodePoint(a.name, b.name)),
    pins: Object.fromEntries(pins.map((pin) => [pinName(pin), pinState(pin)])),
  };
  return `${JSON.stringify(file, null, 2)}\n`;
}

/** What an audit does not prove of a result that borrows a built-in's name. */
export function borrowedName(result: Named): string[] {
  if (!borrowsName(result)) return [];
  return [
    `That this is the published ${result.scenario}. It is NOT: it has that name, but another instance hash.`,
  ];
}
