import type { Argv, InferredOptionTypes, Options } from "yargs";
import type { RunOptions } from "../pipeline/options.ts";
import { NUMBER, TEXT, TEXTS } from "./command.ts";

export const RUN_OPTIONS = {
  jobs: {
    ...NUMBER,
    alias: "j",
    describe: "Processes and threads at a time [the cores available; 16 on Slurm]",
  },
  timeout: { ...NUMBER, describe: "Seconds that one engine run may take" },
  offline: { type: "boolean", describe: "Use no network; mirror and cache folders are still read" },
  toolchain: { ...TEXTS, describe: "An added toolchain, in place of a pin; once for each" },
  lock: { ...TEXT, describe: "Another lock file [TABENCH_LOCK]" },
} as const satisfies Record<string, Options>;

const SLURM_OPTIONS = {
  executor: { ...TEXT, choices: ["local", "slurm"], describe: "Where engines run [TABENCH_EXECUTOR]" },
  "slurm-partition": { ...TEXT, describe: "The jobs' partition" },
  "slurm-time": { ...TEXT, describe: "Each job's time limit, such as 2:00:00" },
  "slurm-memory": { ...TEXT, describe: "Each job's memory, such as 4G" },
  "slurm-option": { ...TEXTS, describe: "More for sbatch, as in --slurm-option=--qos=short; once for each" },
} as const satisfies Record<string, Options>;

const CACHE_OPTIONS = {
  cache: { ...TEXTS, describe: "A folder or URL to read runs from; once for each [TABENCH_CACHE]" },
  "cache-trust": {
    ...TEXTS,
    describe: "A public key whose entries count, or a folder [TABENCH_CACHE_TRUST]",
  },
  "cache-write": { ...TEXT, describe: "A folder or URL to send runs to [TABENCH_CACHE_WRITE]" },
  "cache-key": { ...TEXT, describe: "The private key that signs them [TABENCH_CACHE_KEY]" },
  "cache-timeout": { ...NUMBER, describe: "Seconds that a cache may stall [10]" },
} as const satisfies Record<string, Options>;

type RunArguments = InferredOptionTypes<typeof RUN_OPTIONS & typeof SLURM_OPTIONS>;
type CacheArguments = InferredOptionTypes<typeof CACHE_OPTIONS>;

/** The options of every command that can start an engine. */
export function withRunOptions<A>(yargs: Argv<A>): Argv<Omit<A, keyof RunArguments> & RunArguments> {
  return yargs
    .options({ ...RUN_OPTIONS, ...SLURM_OPTIONS })
    .group(Object.keys(RUN_OPTIONS), "Running engines:")
    .group(Object.keys(SLURM_OPTIONS), "On a cluster:");
}

/** For the commands that build. An audit never reads a cache. */
export function withCacheOptions<A>(yargs: Argv<A>): Argv<Omit<A, keyof CacheArguments> & CacheArguments> {
  return yargs.options(CACHE_OPTIONS).group(Object.keys(CACHE_OPTIONS), "Shared caches:");
}

export function runOptionsOf(args: RunArguments & Partial<CacheArguments>): RunOptions {
  const { jobs, timeout, offline, toolchain, lock, executor, cache } = args;
  return {
    jobs,
    timeout,
    offline,
    toolchains: toolchain,
    lock,
    executor,
    slurmPartition: args["slurm-partition"],
    slurmTime: args["slurm-time"],
    slurmMemory: args["slurm-memory"],
    slurmOptions: args["slurm-option"],
    cache,
    cacheTrust: args["cache-trust"],
    cacheWrite: args["cache-write"],
    cacheKey: args["cache-key"],
    cacheTimeout: args["cache-timeout"],
  };
}
