import { resolve } from "node:path";
import { requestOf, type BuildOptions } from "./options.ts";
import type { Request } from "./recipe.ts";

/** What a root was built from, so that a repair can build it again from any folder. */
export interface BuildSource extends Pick<Request, "iterations" | "maxGap" | "estimator" | "budget"> {
  path: string;
  plans?: string;
  od?: string;
  toolchains?: string[];
}

/** `undefined` if the build cannot be done again from files: plans or flows were given as values. */
export function sourceOf(path: string, options: BuildOptions): BuildSource | undefined {
  const { plans, od, estimator, ...numbers } = requestOf(options);
  if (typeof plans === "object" || typeof od === "object") return undefined;
  if (Object.values(numbers).some((value) => !Number.isFinite(value ?? 0))) return undefined;
  // A command line may hold a secret, and a repair must not run one that it found in a shared folder.
  if (estimator?.startsWith("exec:")) return undefined;
  const files = { path: resolve(path), plans: plans && resolve(plans), od: od && resolve(od) };
  return { ...files, ...numbers, estimator, toolchains: options.toolchains };
}
