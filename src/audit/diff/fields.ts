import { quoted } from "../../base/text.ts";
import { isDigest, shortDigest } from "../../hash/digest.ts";

interface FieldChange {
  /** The keys down to the value, joined by dots. */
  key: string;
  from: unknown;
  to: unknown;
}

/** The most changes of one sort that are spelled out. */
const LISTED = 8;

/** The values that differ between two JSON objects. An array counts as one value. */
export function fieldChanges(a: object, b: object, prefix = ""): FieldChange[] {
  const [left, right] = [a, b].map((side) => new Map<string, unknown>(Object.entries(side)));
  return [...new Set([...left.keys(), ...right.keys()])].flatMap((name) => {
    const [key, from, to] = [prefix + name, left.get(name), right.get(name)];
    if (isObject(from) && isObject(to)) return fieldChanges(from, to, `${key}.`);
    return JSON.stringify(from) === JSON.stringify(to) ? [] : [{ key, from, to }];
  });
}

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** "lanes of a2: 1 -> 2". */
export function changeText(what: string, from: unknown, to: unknown): string {
  return `${what}: ${valueText(from)} -> ${valueText(to)}`;
}

export function fieldLines(a: object, b: object, suffix = ""): string[] {
  return fieldChanges(a, b).map(({ key, from, to }) => changeText(key + suffix, from, to));
}

/** The first few lines, and how many more there are. */
export function abridged(lines: readonly string[]): string[] {
  return lines.length <= LISTED + 1
    ? [...lines]
    : [...lines.slice(0, LISTED), `and ${lines.length - LISTED} more`];
}

function valueText(value: unknown): string {
  if (value === undefined || value === null) return "none";
  if (isDigest(value)) return shortDigest(value);
  if (typeof value === "string") return /^[^\s"]{1,80}$/.test(value) ? value : quoted(value);
  const text = Array.isArray(value)
    ? `[${value.slice(0, 100).map(valueText).join(", ")}]`
    : JSON.stringify(value);
  return text.length > 200 ? `${text.slice(0, 200)}…` : text;
}

type Columns = Record<string, readonly unknown[] | undefined>;

/** Compares two tables, given as columns, by the ids of their rows. */
export function tableChanges(
  noun: string,
  ids: readonly (readonly string[])[],
  a: Columns,
  b: Columns,
): string[] {
  const rows = new Map(ids[1].map((id, row) => [id, row]));
  const keys = [...new Set([...Object.keys(a), ...Object.keys(b)])];
  const lines: string[] = [];
  ids[0].forEach((id, row) => {
    const other = rows.get(id);
    if (other === undefined) return void lines.push(`${noun} ${valueText(id)} removed`);
    rows.delete(id);
    for (const key of keys) {
      const [from, to] = [a[key]?.[row], b[key]?.[other]];
      if (from !== to && JSON.stringify(from) !== JSON.stringify(to)) {
        lines.push(changeText(`${key} of ${valueText(id)}`, from, to));
      }
    }
  });
  for (const id of rows.keys()) lines.push(`${noun} ${valueText(id)} added`);
  if (lines.length === 0 && ids[0].some((id, row) => id !== ids[1][row]))
    return [`the ${noun}s are in another order`];
  return abridged(lines);
}
