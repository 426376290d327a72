// Turns the schema's complaints about a scenario file into messages with a line and a remedy.
import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { didYouMean } from "../base/suggest.ts";
import { grouped, quoted } from "../base/text.ts";

export type KeyPath = readonly PropertyKey[];
type Issue = z.core.$ZodIssue;

const MAX_SHOWN = 5;
const DERIVED = ["engine_version", "semantic_config"];
const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "a set of keys and values",
  record: "a set of keys and values",
};

/** The issues, with those of a union's alternatives in place of the union's own. */
export function leaves(issues: readonly Issue[]): Issue[] {
  return issues.flatMap((issue) =>
    issue.code === "invalid_union" && issue.errors.length > 0
      ? leaves(issue.errors.flat()).map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }))
      : [issue],
  );
}

/** One line for each of the first few problems. */
export function explain(
  issues: readonly Issue[],
  schema: z.ZodType,
  value: unknown,
  where: (...keys: KeyPath) => string,
): string {
  // A misspelt key also shows as a missing one, so unknown keys are reported alone.
  const unknown = issues.filter((issue) => issue.code === "unrecognized_keys");
  const chosen = unknown.length > 0 ? unknown : issues;
  const lines = chosen.slice(0, MAX_SHOWN).flatMap((issue) => {
    const { keys, description } = schemaAt(schema, value, issue.path);
    if (issue.code !== "unrecognized_keys") return `${where(...issue.path)}: ${problem(issue, description)}`;
    return issue.keys
      .slice(0, MAX_SHOWN)
      .map((key) => `${where(...issue.path, key)}: ${unknownKey(key, keys)}`);
  });
  if (chosen.length > MAX_SHOWN) lines.push(`… and ${grouped(chosen.length - MAX_SHOWN)} more.`);
  return lines.join("\n");
}

function unknownKey(key: string, known: string[]): string {
  if (DERIVED.includes(key)) return `${quoted(key)} is derived from the engine, never written. Remove it.`;
  const glued = /^\w+[:=]/.test(key) ? ' Write "key: value", with a space after the colon.' : "";
  return `unknown key ${quoted(key)}.${glued || didYouMean(key, known) || ` The keys here are: ${known.join(", ")}.`}`;
}

function problem(issue: Issue, description: string | undefined): string {
  const name = toDotPath(issue.path) || "the scenario";
  const { input } = issue;
  const about = description ? ` (${description})` : "";
  const oneOf = (choices: readonly unknown[], given: unknown): string => {
    const names = choices.map(String);
    const hint = typeof given === "string" ? didYouMean(given, names) : "";
    return `${name} is ${shown(given)}, but must be ${names.map(quoted).join(" or ")}.${hint}`;
  };
  switch (issue.code) {
    case "invalid_type": {
      if (input === undefined) return `${name} is missing. Add it${about}.`;
      const unquote =
        typeof input === "string" && issue.expected !== "string" && /^([\d.]+|true|false)$/.test(input);
      const remedy = unquote
        ? "Remove the quotes"
        : `Write ${KINDS[issue.expected] ?? issue.expected}${about}`;
      return `${name} is ${shown(input)}. ${remedy}.`;
    }
    case "invalid_value":
      return oneOf(issue.values, input);
    case "too_small":
    case "too_big": {
      const small = issue.code === "too_small";
      const bound = issue.inclusive ? (small ? "at least" : "at most") : small ? "above" : "below";
      const limit = `${bound} ${small ? issue.minimum : issue.maximum}`;
      if (typeof input === "number") return `${name} is ${input}, but must be ${limit}. Change it${about}.`;
      return `${name} is ${shown(input)}, but its length must be ${limit}. Change it${about}.`;
    }
    case "invalid_union":
      if (issue.discriminator && "options" in issue) {
        return oneOf(issue.options as unknown[], Reflect.get(input as object, issue.discriminator));
      }
      return `${name} is ${shown(input)}, which is none of its forms. Change it${about}.`;
    default:
      return `${name}: ${issue.message}`;
  }
}

function shown(value: unknown): string {
  if (value === undefined) return "missing";
  if (value === null || value === "") return "empty";
  if (Array.isArray(value)) return `a list of ${grouped(value.length)}`;
  if (typeof value === "string") return quoted(value);
  return typeof value === "number" || typeof value === "boolean" ? String(value) : KINDS.object;
}

/** What the schema allows at `path`, following the branches that `value` takes. */
function schemaAt(schema: unknown, value: unknown, path: KeyPath): { keys: string[]; description?: string } {
  if (!(schema instanceof z.ZodType)) return { keys: [] };
  const child = (key: PropertyKey): unknown =>
    (value as Record<PropertyKey, unknown> | null | undefined)?.[key];
  const description = schema.description
    ?.replace(/\.$/, "")
    .replace(/^[A-Z](?=[a-z ])/, (c) => c.toLowerCase());
  const through = (inner: unknown): ReturnType<typeof schemaAt> => {
    const found = schemaAt(inner, value, path);
    return path.length === 0 && description ? { ...found, description } : found;
  };
  if ("innerType" in schema.def) return through(schema.def.innerType);
  if (schema instanceof z.ZodPipe) return through(schema.in);
  if (schema instanceof z.ZodDiscriminatedUnion) {
    const tag = schema.def.discriminator;
    const options = schema.options as z.ZodObject<Record<string, z.ZodType>>[];
    return through(options.find((option) => option.shape[tag].safeParse(child(tag)).success));
  }
  const shape = schema instanceof z.ZodObject ? (schema.shape as Record<PropertyKey, unknown>) : {};
  if (path.length === 0) return { keys: Object.keys(shape), description };
  const inner =
    schema instanceof z.ZodArray
      ? schema.element
      : schema instanceof z.ZodRecord
        ? schema.valueType
        : shape[path[0]];
  return schemaAt(inner, child(path[0]), path.slice(1));
}
