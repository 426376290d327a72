import yargs from "yargs";
import { packageVersion } from "../base/package.ts";
import { TEXT } from "./command.ts";
import { commands } from "./commands/index.ts";
import { checkWords, failUsage, type Declared } from "./usage.ts";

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
  .check((_args, declared) => complete !== undefined || checkWords(words, declared as unknown as Declared))
  .completion("completion", "Print a completion script for bash, zsh or fish", complete)
  .version(packageVersion())
  .alias("h", "help")
  .wrap(Math.min(110, process.stdout.columns || 110))
  .fail((message, error) => failUsage(words, message ?? error.message))
  .parseAsync();
