import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve as absolute } from "node:path";
import { Composer, isAlias, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, Parser, visit } from "yaml";
import type { CST, Document, Node } from "yaml";
import type * as z from "zod";
import { InputError, messageOf } from "../base/errors.ts";
import { byteSize, quoted } from "../base/text.ts";
import type { Sources } from "../formats/sources.ts";
import { explain, leaves, type KeyPath } from "./issues.ts";

const MAX_SCENARIO_BYTES = 8_000_000;
const MAX_NESTING = 32;
const MAX_ALIASES = 1000;
const TASKS = ["equilibrium", "counts", "study"] as const;

/** A scenario file, parsed but not yet checked against its task's keys. */
export interface ScenarioDocument {
  readonly path: string;
  readonly task: (typeof TASKS)[number];
  /** The checked value. Where the schema wants text, a plain `007` or `true` is text, as typed. */
  parse<T>(schema: z.ZodType<T>): T;
  /** `file:line` of the value at these keys, or of the nearest thing around it that is written. */
  where(...keys: KeyPath): string;
  /** How far into the file that is. A parsed map has lost its order if its keys are numbers. */
  offset(...keys: KeyPath): number;
  /** A path written in the file, which is relative to the file's folder. */
  resolve(path: string): string;
  /** This file with some values from the file `origin` in place of its own. Paths among them are relative to that. */
  changed(changes: readonly Change[], origin: ScenarioDocument): ScenarioDocument;
}

interface Change {
  keys: string[];
  value: unknown;
  /** `file:line`. */
  where: string;
}

export async function readDocument(sources: Sources, path: string): Promise<ScenarioDocument> {
  if ((await sources.bytes(path)).length > MAX_SCENARIO_BYTES) {
    throw new InputError(
      `${path} is over the limit of ${byteSize(MAX_SCENARIO_BYTES)} for a scenario file. ` +
        "Keep a large network or demand in files of its own: see `tabench new --help`.",
    );
  }
  return parseDocument(await sources.text(path), path);
}

/** `text` as the scenario file at `path`. */
export function parseDocument(text: string, path: string): ScenarioDocument {
  const lines = new LineCounter();
  const at = (offset = 0): string => `${path}:${lines.linePos(offset).line}`;
  const yaml = parseYaml(text.replace(/\r\n?/g, "\n"), lines, at);
  return documentOf(path, yaml, at, plainValue(yaml, at));
}

function documentOf(
  path: string,
  yaml: Document,
  at: (offset?: number) => string,
  value: Record<string, unknown>,
  changes: readonly Change[] = [],
  origin?: ScenarioDocument,
): ScenarioDocument {
  // A change accounts for its own value, and for any keys above it that the file does not have.
  const changeAt = (keys: KeyPath): Change | undefined =>
    changes.find(
      (change) =>
        change.keys.slice(0, keys.length).every((key, i) => key === String(keys[i])) &&
        (keys.length >= change.keys.length || find(yaml, keys).node === undefined),
    );
  const where = (...keys: KeyPath): string => changeAt(keys)?.where ?? at(find(yaml, keys).offset);

  if (value.task === undefined && "heldout" in value) {
    throw new InputError(`${where("heldout")}: only a count task has held-out days. Add "task: counts".`);
  }
  if (value.task === undefined && "entrants" in value) {
    throw new InputError(`${where("entrants")}: only a study has entrants. Add "task: study".`);
  }
  const task = TASKS.find((known) => known === (value.task ?? "equilibrium"));
  if (!task) {
    throw new InputError(
      `${where("task")}: this task is unknown. Write "equilibrium" (the default), "counts" or "study".`,
    );
  }

  function parse<T>(schema: z.ZodType<T>): T {
    let result = schema.safeParse(value, { reportInput: true });
    if (result.error) {
      for (const issue of leaves(result.error.issues)) {
        if (issue.code !== "invalid_type" || issue.expected !== "string" || changeAt(issue.path)) continue;
        const { node } = find(yaml, issue.path);
        if (isScalar(node) && node.source) assign(value, issue.path, node.source);
      }
      result = schema.safeParse(value, { reportInput: true });
    }
    if (!result.error) return result.data;
    throw new InputError(explain(result.error.issues, schema, value, where));
  }

  const resolve = (written: string): string => {
    if (isAbsolute(written)) return written;
    if (origin && changes.some(({ value }) => [value].flat().includes(written)))
      return origin.resolve(written);
    const linked = realFolder(path) !== absolute(dirname(path));
    return join(linked && written.includes("..") ? realFolder(path) : dirname(path), written);
  };
  const changed: ScenarioDocument["changed"] = (changes, origin) => {
    const values = changes.reduce((values, change) => withChange(values, change, path), value as unknown);
    return documentOf(path, yaml, at, values as typeof value, changes, origin);
  };
  const offset = (...keys: KeyPath): number => find(yaml, keys).offset ?? 0;
  return { path, task, parse, where, offset, resolve, changed };
}

/** It copies what lies on the way to the value, since aliases and other variants share it. */
function withChange(parent: unknown, change: Change, path: string, depth = 0): unknown {
  const { keys, value, where } = change;
  if (depth === keys.length) return value;
  const key = keys[depth];
  const inner = (child: unknown): unknown => withChange(child, change, path, depth + 1);
  if (Array.isArray(parent)) {
    if (/^\d+$/.test(key) && key in parent) return parent.with(Number(key), inner(parent[Number(key)]));
  } else if (parent && typeof parent === "object" && key !== "__proto__") {
    return { ...parent, [key]: inner(Reflect.get(parent, key)) };
  }
  const above = quoted(keys.slice(0, depth).join("."));
  const remedy = Array.isArray(parent)
    ? `${above} is a list, whose items are numbered from 0 to ${parent.length - 1}`
    : `it has no keys under ${above}`;
  throw new InputError(`${where}: ${quoted(keys.join("."))} cannot be set in ${path}: ${remedy}.`);
}

/** A file's folder past any symbolic links: `..` leads out of that one. It need not exist yet. */
export function realFolder(path: string): string {
  const folder = absolute(dirname(path));
  return existsSync(folder) ? realpathSync(folder) : join(realFolder(folder), basename(folder));
}

const REMEDIES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_INDENT: "Line it up with its neighbours, and close any { or [ above it.",
  MISSING_CHAR: "Close each quote and bracket, and put a space after each colon.",
};

function parseYaml(text: string, lines: LineCounter, at: (offset?: number) => string): Document {
  // The library's own steps, driven here so that deep nesting is refused before it is built.
  function* tokens(): Generator<CST.Token> {
    const parser = new Parser(lines.addNewLine);
    lines.addNewLine(0);
    for (const lexeme of new Lexer().lex(text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length > MAX_NESTING) {
        throw new InputError(
          `${at(parser.offset)}: values nest more than ${MAX_NESTING} deep. Check the brackets.`,
        );
      }
    }
    yield* parser.end();
  }
  // The library's check for repeated keys is quadratic, so `plainValue` makes it.
  const composer = new Composer({ stringKeys: true, uniqueKeys: false, merge: true, schema: "core" });
  const [yaml, ...more] = composer.compose(tokens(), true, text.length);
  const [problem] = [...yaml.errors, ...yaml.warnings];
  if (problem) {
    const remedy =
      REMEDIES[problem.code] ?? "Check the indentation, and quote text that holds : # { } [ ] or a comma.";
    throw new InputError(`${at(problem.pos[0])}: this is not valid YAML (${problem.message}). ${remedy}`);
  }
  const second = more.find(({ contents }) => isMap(contents) || isSeq(contents));
  if (second)
    throw new InputError(
      `${at(second.range[0])}: a second document starts here. Keep one scenario in a file.`,
    );
  return yaml;
}

function plainValue(yaml: Document, at: (offset?: number) => string): Record<string, unknown> {
  if (!isMap(yaml.contents)) {
    throw new InputError(
      `${at()}: this file is not a set of "key: value" lines. For a scenario, \`tabench new\` makes one from network files.`,
    );
  }
  let aliases = 0;
  visit(yaml, {
    Map(_, map) {
      const seen = new Set<string>();
      for (const { key } of map.items) {
        if (!isScalar(key)) continue;
        const name = String(key.source);
        if (seen.has(name))
          throw new InputError(`${at(key.range?.[0])}: ${quoted(name)} is given twice. Remove one.`);
        seen.add(name);
      }
    },
    Alias(_, alias, ancestors) {
      const fail = (problem: string): InputError => new InputError(`${at(alias.range?.[0])}: ${problem}`);
      if (++aliases > MAX_ALIASES) throw fail(`there are over ${MAX_ALIASES} aliases. Write the values out.`);
      if (ancestors.some((node) => isNode(node) && node.anchor === alias.source)) {
        throw fail(`*${alias.source} is inside its own anchor. Write the value out.`);
      }
    },
  });
  try {
    return yaml.toJS({ maxAliasCount: MAX_ALIASES }) as Record<string, unknown>;
  } catch (error) {
    throw new InputError(
      `${at()}: its aliases cannot be expanded (${messageOf(error)}). Write the values out.`,
    );
  }
}

/** The node at `keys` if there is one, and the offset of the deepest key or item that is written. */
function find(yaml: Document, keys: KeyPath): { node?: unknown; offset?: number } {
  let node: unknown = yaml.contents;
  let offset = yaml.contents?.range?.[0];
  for (const key of keys) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && item.key.value === key)
      : undefined;
    const written = (isSeq(node) ? node.items[key as number] : pair?.key) as Node | undefined;
    if (!written) return { offset };
    offset = written.range?.[0];
    node = pair ? pair.value : written;
    if (isAlias(node)) node = node.resolve(yaml);
  }
  return { node, offset };
}

function assign(root: object, keys: KeyPath, value: string): void {
  const parent = keys.slice(0, -1).reduce((object, key) => Reflect.get(object, key) as object, root);
  Reflect.set(parent, keys.at(-1)!, value);
}
