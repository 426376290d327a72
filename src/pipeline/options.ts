import { availableParallelism } from "node:os";
import { InputError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { cacheSettings, requireKeys, type CacheOptions } from "../exec/cache/settings.ts";
import { sbatchArguments, type SlurmOptions } from "../exec/slurm/settings.ts";
import type { DependencyOptions } from "../fetch/dependencies.ts";
import type { StoreOptions } from "../store/store.ts";
import { checkLabel, type BuildRequest } from "./request.ts";

/** Where and how engines run. None of it reaches a digest. */
export interface RunOptions extends StoreOptions, DependencyOptions, CacheOptions, SlurmOptions {
  /** Default: `TABENCH_EXECUTOR`, else "local". */
  executor?: "local" | "slurm";
  /** Processes at a time, and threads as far as there are cores. Default: the cores available; on Slurm, 16. */
  jobs?: number;
  /** Seconds that any one engine run may take. Running out is an error, never a censor. */
  timeout?: number;
}

export interface BuildOptions extends RunOptions, BuildRequest {
  /** Build again with no cache, and fail if anything comes out differently. */
  check?: boolean;
  /** `false` refuses a study whose file names a program to run. */
  programs?: boolean;
}

/** A fair share of a cluster, and no more scenarios at once than a login node can hold. */
const SLURM_JOBS = 16;

export function executorOf(options: RunOptions): "local" | "slurm" {
  const executor = options.executor ?? (process.env.TABENCH_EXECUTOR || "local");
  if (executor === "local" || executor === "slurm") return executor;
  throw new InputError(`--executor (or TABENCH_EXECUTOR) is local or slurm, not ${quoted(executor)}.`);
}

export function jobsOf(options: RunOptions): number {
  const { jobs = executorOf(options) === "slurm" ? SLURM_JOBS : availableParallelism() } = options;
  if (!Number.isInteger(jobs) || jobs < 1) throw new InputError("--jobs is a whole number, 1 or more.");
  return jobs;
}

export function timeoutOf({ timeout }: RunOptions): number | undefined {
  if (timeout !== undefined && !(timeout > 0))
    throw new InputError("--timeout is a number of seconds above 0.");
  return timeout;
}

export function writesToCache(options: BuildOptions): boolean {
  return !options.check && cacheSettings(options).write !== undefined;
}

/** Bad options are refused even when the result is cached and they would go unused. */
export function checkOptions(options: BuildOptions): void {
  checkLabel(options.label);
  jobsOf(options);
  timeoutOf(options);
  if (executorOf(options) === "slurm") sbatchArguments(options);
  if (!options.check) requireKeys(cacheSettings(options));
}
