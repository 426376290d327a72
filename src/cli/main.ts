import yargs from "yargs";
import { packageVersion } from "../base/package.ts";
import { TEXT } from "./command.ts";
import { commands } from "./commands/index.ts";
import { guardStdout } from "./stdout.ts";

guardStdout();
const words = process.argv.slice(2);
const complete =
  words[0] === "--get-yargs-completions"
    ? await (await import("./completion.ts")).completer(commands, words.slice(1))
    : undefined;

await yargs(words)
  .scriptName("tabench")
  .locale("en")
  .usage("Reproducible builds and checkable certificates for traffic simulation.\n\n$0 COMMAND [OPTIONS]")
  // A REF such as 0012e4 is text, not a number.
  .parserConfiguration({
    "parse-numbers": false,
    "parse-positional-numbers": false,
    "greedy-arrays": false,
    "dot-notation": false,
  })
  .option("json", { type: "boolean", default: false, describe: "Print results as JSON" })
  .option("store", { ...TEXT, describe: "The working store's folder [TABENCH_STORE]" })
  .command(commands)
  .demandCommand(1, "Name a command.")
  .recommendCommands()
  .strict()
  .check((_args, declared) => complete !== undefined || checkWords(declared as unknown as Declared))
  .completion("completion", "Print a completion script for bash, zsh or fish", complete)
  .version(packageVersion())
  .alias("h", "help")
  .wrap(Math.min(110, process.stdout.columns || 110))
  .fail((message, error) => failUsage(message ?? error.message))
  .parseAsync();

/** What yargs knows of a command's options. */
interface Declared {
  string: string[];
  number: string[];
  array: string[];
  alias: Record<string, string[]>;
}

/**
 * Throws for slips that yargs lets through. It reads the words as typed: once parsed, an unset shell
 * variable is a 0 or a default, and `--iterations 5 --iterations 1` is 6.
 */
function checkWords({ string, number, array, alias }: Declared): true {
  const valued = new Set([...string, ...number]);
  const given = new Set<string>();
  for (const [i, word] of words.entries()) {
    if (word === "--") break;
    if (word.trim() === "" || /^--[\w-]+=$/.test(word)) {
      const place = word.trim() ? `of ${word.slice(0, -1)}` : `after ${words[i - 1] ?? "tabench"}`;
      throw new Error(`The argument ${place} is empty. Is a shell variable unset?`);
    }
    const typed = /^--([\w-]+)|^-([a-z])/.exec(word)?.slice(1).join("");
    if (!typed) continue;
    if (typed.startsWith("no-") && valued.has(typed.slice(3))) throw new Error(`Unknown argument: ${typed}`);
    const name = Object.keys(alias).find((key) => alias[key].includes(typed)) ?? typed;
    if (given.has(name)) throw new Error(`Give --${name} only once.`);
    if (valued.has(name) && !array.includes(name)) given.add(name);
  }
  return true;
}

/** Ends the process as for any bad input, with a line of JSON if that was asked for. */
function failUsage(message: string): never {
  process.stderr.write(
    `error: ${message}\nRun \`tabench --help\` or \`tabench COMMAND --help\` for usage.\n`,
  );
  if (words.includes("--json")) {
    process.stdout.write(`${JSON.stringify({ status: "error", error: message, exit_code: 2 })}\n`);
  }
  process.exit(2);
}
