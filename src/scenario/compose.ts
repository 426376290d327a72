// Writes the text of a scenario file for a user's network and demand.
import { join, relative, resolve, sep } from "node:path";
import { stringify } from "yaml";
import type * as z from "zod";
import { InputError } from "../base/errors.ts";
import type { Engine } from "../engines/engine.ts";
import { ENGINES } from "../engines/registry.ts";
import { remedyForMissing, type Sources } from "../formats/sources.ts";
import { DEFAULT_SEED as seed } from "./defaults.ts";
import { realFolder } from "./document.ts";
import type { ImportFlags, Importer, Model, RecogniseContext } from "./import/importer.ts";
import { importers } from "./import/registry.ts";
import { settingKeys } from "./schema.ts";

const MAX_FILES = 1000;
const ON_ONE_LINE = {
  collectionStyle: "flow",
  flowCollectionPadding: false,
  blockQuote: false,
  lineWidth: 0,
} as const;

interface Composed {
  format: string;
  engine: Engine;
  text: string;
  /** Every file that `from` names or holds. */
  files: string[];
}

/** The top-level keys that the user chose. */
interface Chosen {
  name: string;
  engine?: Engine;
  capacity_factor?: number;
  model?: Model;
}

export async function composeScenario(
  path: string,
  from: readonly string[],
  { name, engine: chosen, capacity_factor, model }: Chosen,
  flags: ImportFlags,
  sources: Sources,
): Promise<Composed> {
  const files = await filesIn(from, sources);
  const folder = realFolder(path);
  const context: RecogniseContext = {
    sources,
    named: (file) => from.includes(file),
    relative: (file) => relative(folder, resolve(file)).replaceAll(sep, "/"),
  };
  for (const importer of importers) {
    const found = await importer.recognise(files, context);
    if (!found) continue;
    const engine = chosen ?? importer.engine ?? ENGINES[0];
    const keys = { ...found.keys, ...checkedFlags(flags, importer) };
    const settings = {
      name,
      engine: engine.name,
      seed,
      seed_list: engine.defaults.seedList?.(seed),
      capacity_factor,
      ...found.settings,
      ...(model && { model }),
      // The microscopic model always has junction control.
      ...(model === "micro" && { junction_control: undefined }),
    };
    return { format: importer.format, engine, text: scenarioText(importer, settings, keys), files };
  }
  const formats = importers.map(({ takes }) => `\n  ${takes}`).join("");
  throw new InputError(
    `There is no road network in ${from.join(", ")}. Give --from one of these, gzipped or not:${formats}`,
  );
}

async function filesIn(paths: readonly string[], sources: Sources): Promise<string[]> {
  const files = new Map<string, string>();
  for (const path of paths) {
    if (!(await sources.exists(path)))
      throw new InputError(`${path}: no such file or folder. ${remedyForMissing(path)}`);
    const names = await sources.list(path);
    if (!names) files.set(resolve(path), path);
    else if (names.length > MAX_FILES)
      throw new InputError(`${path} holds over ${MAX_FILES} files. Name the ones to use.`);
    for (const file of names?.filter((name) => !/^[.~]/.test(name)).map((name) => join(path, name)) ?? []) {
      // One that cannot be read stays in, so that it is reported as unused.
      const isFolder = await sources.list(file).catch(() => undefined);
      if (!isFolder && !files.has(resolve(file))) files.set(resolve(file), file);
    }
  }
  return [...files.values()];
}

function checkedFlags(flags: ImportFlags, { keys, format }: Importer): ImportFlags {
  const given = Object.entries(flags).filter(([, value]) => value !== undefined);
  for (const [key, value] of given) {
    const flag = `--${key.replaceAll("_", "-")}`;
    const schema = keys.shape[key] as z.ZodType | undefined;
    if (!schema) throw new InputError(`${flag} does not apply to the ${format} format. Leave it out.`);
    const issue = schema.safeParse(value).error?.issues[0];
    if (issue) throw new InputError(`${flag} cannot be ${value} (${issue.message}). ${schema.description}.`);
  }
  return Object.fromEntries(given);
}

function scenarioText(importer: Importer, settings: object, keys: object): string {
  const block = (values: object, shape: z.ZodRawShape, indent: string): string[] =>
    Object.entries(values).flatMap(([key, value]) => {
      if (value === undefined) return [];
      const line = `${indent}${key}: ${stringify(value, ON_ONE_LINE).trim()}`;
      const comment = key !== "name" && key !== "format" && (shape[key] as z.ZodType).description;
      return comment ? `${line.padEnd(30)}  # ${comment}` : line;
    });
  return [
    "# A tabench scenario. Its files are read at each build, by paths relative to this file.",
    ...block(settings, settingKeys.shape, ""),
    "import:",
    ...block(keys, importer.keys.shape, "  "),
    "# Other keys, such as dt and n_intervals, have defaults: see docs/scenarios.md.",
    "",
  ].join("\n");
}
