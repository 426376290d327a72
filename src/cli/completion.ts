import type { FallbackCompletionFunction } from "yargs";
import { publishedStore } from "../results/refs.ts";
import { builtinNames } from "../scenario/locate.ts";
import { listRoots } from "../store/roots.ts";
import { withStore } from "../store/store.ts";
import type { Command } from "./command.ts";

/** A name from someone else's bundle is offered only if a shell would take it as it is. */
const PLAIN_WORD = /^\w[\w.+-]*$/;

/**
 * Completes the last of `words` where yargs cannot: a scenario, a REF, or an option's file. An empty list lets
 * the shell complete file names. Names are looked up first, because yargs does not wait for a completer.
 */
export async function completer(
  commands: readonly Command[],
  words: readonly string[],
): Promise<FallbackCompletionFunction> {
  const [current = "", previous = ""] = [...words].reverse();
  const command = words
    .slice(0, -1)
    .flatMap((word) => commands.filter(({ command }) => String(command).split(" ")[0] === word))
    .at(0);
  const usage = String(command?.command);
  const store = words.includes("--store") ? words[words.indexOf("--store") + 1] : undefined;
  const names = /[<[]scenario/.test(usage)
    ? builtinNames()
    : /[<[](ref|target|a>)/.test(usage)
      ? await resultNames(store).catch(() => [])
      : undefined;
  const isValue = takesValue(command, previous);

  function refine(offered: string[]): string[] {
    // yargs would also offer the alias -j as --j.
    if (current.startsWith("-")) return offered.filter((word) => !/^--\w(?![\w-])/.test(word));
    if (!command && !isValue) return offered;
    if (names && !isValue) return names.filter((name) => name.startsWith(current));
    // What is left are subcommands and an option's choices.
    return command ? offered.filter((word) => !word.startsWith("-")) : [];
  }
  return (_current, _argv, defaults, done) =>
    void defaults((_error, offered = []) => void done(refine(offered)));
}

function takesValue(command: Command | undefined, word: string): boolean {
  if (!word.startsWith("-") || word.includes("=") || word === "--json") return false;
  if (!command) return word === "--store";
  return command.options[word.replace(/^-+/, "")]?.type !== "boolean";
}

function resultNames(store: string | undefined): Promise<string[]> {
  return withStore({ store }, async (working) => {
    const roots = [...(await listRoots(working)), ...(await listRoots(publishedStore()))];
    const names = roots.flatMap(({ name, label }) => [name, label ?? name]);
    return [...new Set(names)].filter((name) => PLAIN_WORD.test(name)).sort();
  });
}
