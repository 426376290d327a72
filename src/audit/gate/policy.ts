import { existsSync } from "node:fs";
import { resolve as absolute, dirname } from "node:path";
import * as z from "zod";
import { InputError } from "../../base/errors.ts";
import { packagePath } from "../../base/package.ts";
import { quoted } from "../../base/text.ts";
import { Sources } from "../../formats/sources.ts";
import { requestShape } from "../../pipeline/request-schema.ts";
import { requestOf, type BuildRequest } from "../../pipeline/request.ts";
import { isScenarioFile } from "../../results/refs.ts";
import { readDocument } from "../../scenario/document.ts";
import { builtinNames } from "../../scenario/locate.ts";
import { isPath } from "../evidence.ts";
import { PUBLISHED_EXPECTATIONS } from "../expectations.ts";

const POLICY_FILES = ["tabench-policy.yaml", "tabench-policy.yml"];

const names = z.array(z.string()).default([]);

const rebuildSchema = z.strictObject({
  scenario: z.string(),
  name: z.string().optional(),
  ...requestShape("key"),
});

const policySchema = z.strictObject({
  expected: z.string().optional(),
  rebuild: z.array(z.union([z.string(), rebuildSchema])).default([]),
  verify: names,
  weak_pins: names,
  unpinned_toolchains: names,
  licences: z.array(z.string()).optional(),
  tolerance: z.number().min(0).max(1).default(1e-9),
});

export interface Rebuild {
  /** Its key among the expected results. */
  name: string;
  scenario: string;
  request: BuildRequest;
}

/** With every path resolved. */
export interface Policy extends Omit<z.infer<typeof policySchema>, "expected" | "rebuild"> {
  path: string;
  expected: string;
  rebuild: Rebuild[];
}

/** The named file, else `tabench-policy.yaml` in the current folder, else tabench's own. */
export async function readPolicy(option: string | undefined): Promise<Policy> {
  const sources = new Sources();
  const path = option ?? POLICY_FILES.find((name) => existsSync(name)) ?? packagePath(POLICY_FILES[0]);
  if (!/^[ \t]*[^\s#]/m.test(await sources.text(path))) {
    throw new InputError(
      `${path} is empty. A policy lists what to check, as in \`rebuild: [city.yaml]\`: see docs/ci.md.`,
    );
  }
  const document = await readDocument(sources, path);
  const policy = document.parse(policySchema);
  const resolve = (written: string): string => absolute(document.resolve(written));
  const seen = new Set<string>();
  const rebuild = policy.rebuild.map((entry, index): Rebuild => {
    const written = typeof entry === "string" ? { scenario: entry } : entry;
    const { scenario, name = scenario } = written;
    if (seen.has(name)) {
      throw new InputError(
        `${document.where("rebuild", index)}: ${quoted(name)} is listed twice. Give one its own name.`,
      );
    }
    seen.add(name);
    return {
      name,
      scenario: builtinNames().includes(scenario) ? scenario : resolve(scenario),
      request: requestOf(written, { spelling: "key", locate: resolve }),
    };
  });
  return {
    ...policy,
    path,
    expected: policy.expected ? resolve(policy.expected) : PUBLISHED_EXPECTATIONS,
    rebuild,
    verify: policy.verify.map((target) =>
      isPath(target, dirname(path)) || isScenarioFile(target) ? resolve(target) : target,
    ),
  };
}
