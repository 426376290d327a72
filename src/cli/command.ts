// How a command is declared, and the options that commands share.
import type { ArgumentsCamelCase, Argv, CommandModule, InferredOptionTypes, Options } from "yargs";
import type { Context, GlobalArguments, Terminal } from "./terminal.ts";

/** The shapes of an option that takes a value, and of a positional that must be given. */
export const TEXT = { type: "string", requiresArg: true } as const;
export const TEXTS = { ...TEXT, array: true } as const;
export const NUMBER = { type: "number", requiresArg: true } as const;
export const OUTPUT = { ...TEXT, alias: "o" } as const;
export const VERBOSE = { type: "boolean", describe: "Also print the gates and the breakdowns" } as const;
export const REQUIRED = { type: "string", demandOption: true } as const;

/** The positional of a command that reads one result from the store. */
export const REF = {
  ...REQUIRED,
  describe: "A scenario name, a label, a digest or a unique prefix",
} as const;

interface Definition<A> {
  command: string;
  describe: string;
  /** Each is a command line after `tabench`, and what it does. */
  examples: [string, string][];
  options: (yargs: Argv<GlobalArguments>) => Argv<A>;
  /**
   * Gives the exit code, 0 if none. It imports what it needs itself, so other commands do not load that.
   * A flag has the name of the library's option, so `args` can be passed on as the options of a call.
   */
  run: (args: ArgumentsCamelCase<A> & Context, terminal: Terminal) => Promise<number | void>;
}

export type Command = CommandModule<GlobalArguments, GlobalArguments>;

export function defineCommand<A extends GlobalArguments>(definition: Definition<A>): Command {
  const { command, describe, examples, options, run } = definition;
  return {
    command,
    describe,
    builder: (yargs) =>
      options(withoutEagerHelp(yargs)).example(examples.map(([line, what]) => [`$0 ${line}`, what] as const)),
    handler: async (args) => {
      const { inTerminal } = await import("./terminal.ts");
      // A flag that is given once for each value is singular, and the library's list is plural.
      const lists = { toolchains: args.toolchain, slurmOptions: args.slurmOption };
      process.exitCode = await inTerminal(args, (context, terminal) =>
        run(Object.assign({}, args as ArgumentsCamelCase<A>, lists, context), terminal),
      );
    },
  };
}

interface YargsInternals {
  getInternalMethods(): { getUsageInstance(): { cacheHelpMessage(): void } };
}

/** yargs lays out a command's whole help on every run, in case it fails later. We never print that, and it costs 20 ms. */
function withoutEagerHelp<A>(yargs: Argv<A>): Argv<A> {
  (yargs as unknown as YargsInternals).getInternalMethods().getUsageInstance().cacheHelpMessage = () => {};
  return yargs;
}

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
