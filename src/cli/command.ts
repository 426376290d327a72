import type { ArgumentsCamelCase, Argv, CommandModule } from "yargs";
import type { Context, GlobalArguments, Terminal } from "./terminal.ts";

/** The shapes of an option that takes a value, and of a positional that must be given. */
export const TEXT = { type: "string", requiresArg: true } as const;
export const TEXTS = { ...TEXT, array: true } as const;
export const NUMBER = { type: "number", requiresArg: true } as const;
export const OUTPUT = { ...TEXT, alias: "o" } as const;
export const REQUIRED = { type: "string", demandOption: true } as const;

/** The positional of a command that reads one result from the store. */
export const REF = { ...REQUIRED, describe: "A scenario name, a digest or a unique prefix" } as const;

interface Definition<A> {
  command: string;
  describe: string;
  /** Each is a command line after `tabench`, and what it does. */
  examples: [string, string][];
  options: (yargs: Argv<GlobalArguments>) => Argv<A>;
  /** Gives the exit code, 0 if none. It imports what it needs itself, so other commands do not load that. */
  run: (args: ArgumentsCamelCase<A>, context: Context, terminal: Terminal) => Promise<number | void>;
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
      process.exitCode = await inTerminal(args, (context, terminal) =>
        run(args as ArgumentsCamelCase<A>, context, terminal),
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
