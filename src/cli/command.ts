// How a command is declared, and the options that commands share.
import type {
  ArgumentsCamelCase,
  Argv,
  CommandModule,
  InferredOptionTypes,
  Options,
  PositionalOptions,
} from "yargs";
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

type Flags = Record<string, Options>;

interface Definition<P extends Flags, O extends Flags> {
  command: string;
  describe: string;
  /** Each is a command line after `tabench`, and what it does. */
  examples: [string, string][];
  positionals?: P;
  options?: O;
  subcommands?: Command[];
  /**
   * Gives the exit code, 0 if none. It imports what it needs itself, so other commands do not load that.
   * A flag has the name of the library's option, so `args` can be passed on as the options of a call.
   */
  run: (args: NoInfer<Arguments<P & O>>, terminal: Terminal) => Promise<number | void>;
}

type Arguments<F extends Flags> = ArgumentsCamelCase<InferredOptionTypes<F>> & Context;

export type Command = CommandModule<GlobalArguments, GlobalArguments> & { options: Flags };

export function defineCommand<
  const P extends Flags = Record<never, never>,
  const O extends Flags = Record<never, never>,
>(definition: Definition<P, O>): Command {
  const { command, describe, examples, positionals = {}, options = {}, subcommands = [], run } = definition;
  return {
    command,
    describe,
    options,
    builder(yargs) {
      skipEagerHelp(yargs);
      for (const [name, shape] of Object.entries(positionals))
        yargs.positional(name, shape as PositionalOptions);
      for (const [line, what] of examples) yargs.example(`$0 ${line}`, what);
      return yargs.command(subcommands).options(options);
    },
    async handler(args) {
      const { inTerminal } = await import("./terminal.ts");
      // A flag that is given once for each value is singular, and the library's list is plural.
      const lists = { toolchains: args.toolchain, slurmOptions: args.slurmOption };
      process.exitCode = await inTerminal(args, (context, terminal) =>
        run({ ...args, ...lists, ...context } as unknown as Arguments<P & O>, terminal),
      );
    },
  };
}

interface YargsInternals {
  getInternalMethods(): { getUsageInstance(): { cacheHelpMessage(): void } };
}

/** yargs lays out a command's whole help on every run, in case it fails later. We never print that, and it costs 20 ms. */
function skipEagerHelp(yargs: Argv<GlobalArguments>): void {
  (yargs as unknown as YargsInternals).getInternalMethods().getUsageInstance().cacheHelpMessage = () => {};
}

/** Lists the options under a heading of their own in `--help`. */
function inGroup<const F extends Flags>(group: string, flags: F): F {
  return Object.fromEntries(Object.entries(flags).map(([name, shape]) => [name, { ...shape, group }])) as F;
}

export const LOCK = { ...TEXT, describe: "Another lock file [TABENCH_LOCK]" } as const;
export const OFFLINE = {
  type: "boolean",
  describe: "Use no network; mirror and cache folders are still read",
} as const;
export const TOOLCHAIN = {
  ...TEXTS,
  describe: "An added toolchain, in place of a pin; once for each",
} as const;

/** The options of every command that can start an engine. */
export const RUN_OPTIONS = {
  ...inGroup("Running engines:", {
    jobs: {
      ...NUMBER,
      alias: "j",
      describe: "Processes and threads at a time [the cores available; 16 on Slurm]",
    },
    timeout: { ...NUMBER, describe: "Seconds that one engine run may take" },
    offline: OFFLINE,
    toolchain: TOOLCHAIN,
    lock: LOCK,
  }),
  ...inGroup("On a cluster:", {
    executor: { ...TEXT, choices: ["local", "slurm"], describe: "Where engines run [TABENCH_EXECUTOR]" },
    "slurm-partition": { ...TEXT, describe: "The jobs' partition" },
    "slurm-time": { ...TEXT, describe: "Each job's time limit, such as 2:00:00" },
    "slurm-memory": { ...TEXT, describe: "Each job's memory, such as 4G" },
    "slurm-option": {
      ...TEXTS,
      describe: "More for sbatch, as in --slurm-option=--qos=short; once for each",
    },
  }),
};

/** For a command that works from a certificate, which names its own toolchains. */
export const AUDIT_OPTIONS = { ...RUN_OPTIONS, toolchain: { ...TOOLCHAIN, hidden: true } };

/** For the commands that build. An audit never reads a cache. */
export const CACHE_OPTIONS = inGroup("Shared caches:", {
  cache: { ...TEXTS, describe: "A folder or URL to read runs from; once for each [TABENCH_CACHE]" },
  "cache-trust": {
    ...TEXTS,
    describe: "A public key whose entries count, or a folder [TABENCH_CACHE_TRUST]",
  },
  "cache-write": { ...TEXT, describe: "A folder or URL to send runs to [TABENCH_CACHE_WRITE]" },
  "cache-key": { ...TEXT, describe: "The private key that signs them [TABENCH_CACHE_KEY]" },
  "cache-timeout": { ...NUMBER, describe: "Seconds that a cache may stall [10]" },
});
