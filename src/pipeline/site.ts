import pLimit from "p-limit";
import type { Site } from "../exec/execute.ts";
import { localExecutor } from "../exec/local.ts";
import { SlurmExecutor } from "../exec/slurm/executor.ts";
import { sbatchArguments } from "../exec/slurm/settings.ts";
import type { Store } from "../store/store.ts";
import { executorOf, jobsOf, timeoutOf, type RunOptions } from "./options.ts";

/** Close its executor after use. */
export function openSite(store: Store, options: RunOptions): Site {
  const slots = pLimit(jobsOf(options));
  return {
    store,
    executor:
      executorOf(options) === "slurm" ? new SlurmExecutor(store, sbatchArguments(options)) : localExecutor,
    slots,
    timeoutSeconds: timeoutOf(options),
    signal: options.signal,
  };
}
