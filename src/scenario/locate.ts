import { readdirSync, statSync } from "node:fs";
import { InputError } from "../base/errors.ts";
import { packagePath } from "../base/package.ts";
import { didYouMean } from "../base/suggest.ts";
import { quoted } from "../base/text.ts";

export function builtinNames(): string[] {
  return readdirSync(packagePath("scenarios"))
    .filter((file) => file.endsWith(".yaml"))
    .map((file) => file.slice(0, -".yaml".length))
    .sort();
}

/** A built-in's name wins over a file of that name, which `./NAME` still reaches. */
export function locateScenario(nameOrPath: string): string {
  const names = builtinNames();
  if (names.includes(nameOrPath)) return packagePath("scenarios", `${nameOrPath}.yaml`);
  const looksLikePath = /[/.]/.test(nameOrPath);
  if (looksLikePath || statSync(nameOrPath, { throwIfNoEntry: false })) return nameOrPath;
  const hint = didYouMean(nameOrPath, names);
  throw new InputError(
    `${quoted(nameOrPath)} is neither a built-in scenario nor a file.${hint} \`tabench list\` names the built-in ones.`,
  );
}
