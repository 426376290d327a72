import { join } from "node:path";
import { completeInstance } from "../../src/certify/equilibrium/complete.ts";
import { newScenario } from "../../src/pipeline/new-scenario.ts";
import { Sources } from "../../src/formats/sources.ts";
import { readDocument } from "../../src/scenario/document.ts";
import { loadEquilibrium } from "../../src/scenario/equilibrium.ts";
import { folder } from "../support/harness.ts";
import { shippedPins } from "../support/lock.ts";

export async function instanceAt(path) {
  const sources = new Sources();
  const { draft } = await loadEquilibrium(await readDocument(sources, path), sources);
  return completeInstance(draft, await shippedPins(draft));
}

export function instanceOf(text) {
  return instanceAt(join(folder({ "s.yaml": text }), "s.yaml"));
}

/** `new` on a folder of `files`, or on a path. It gives the report and what a build then loads. */
export async function imported(files, options = {}) {
  const path = join(folder(), "city.yaml");
  const report = await newScenario(path, {
    from: [typeof files === "string" ? files : folder(files)],
    ...options,
  });
  const instance = await instanceAt(path);
  const dropped = report.dropped.map(({ count, what, reason }) => `${Math.round(count)} ${what}: ${reason}`);
  return { report, dropped, instance, ...instance.data };
}
