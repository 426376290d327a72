// What is said about a result, as plain data. Each method makes a view from its summary, and the terminal and the
// page render it. A repeat build prints one, so a view may import nothing that parses or plots.
import { percent } from "../base/text.ts";
import type { Cell } from "../formats/table-writer.ts";

export interface View {
  /** The result in one sentence. */
  verdict: Text;
  /** Its size, its engine and what made it, in a few words each. */
  about: string[];
  /** What the instance hash is of, as a label and a line. */
  subject: [label: string, line: string];
  censor: { message: string; meaning: string; advice: string } | null;
  /** What follows the verdict in the terminal's short form. It explains every term that it uses. */
  brief: (Fact | Nothing)[];
  /** In the terminal's order. Use `factsFor` to get those that apply. */
  facts: (Fact | Nothing)[];
  standing: Standing;
}

export interface Fact {
  label: string;
  /** A key figure, which the page sets large and the terminal puts first. */
  figure?: Text;
  /** The words that run on from the figure, such as its unit and its interval. */
  qualifier?: Text;
  /** Whether the lines give the figure too, so that the terminal need not. */
  restated?: boolean;
  rows?: Text[][];
  /** What the page needs to show `rows` as a table, with the lines for its caption. It takes no `figure`. */
  table?: Table;
  /** Sentences. Backticks set what they enclose as code. */
  lines?: Text[];
  /** Sentences that qualify the result. They follow the lines, and stand alone in the short form. */
  warnings?: Text[];
  /** `terminal` is for what the page plots, and `page` for detail. Any other fact appears in both. */
  only?: "terminal" | "page";
}

export interface Table {
  /** Ends the name of its CSV file. */
  name: string;
  title: string;
  /** The page's section. By default it stands beside the metrics. */
  section?: string;
  columns: { label: string; style?: "number" | "extra" }[];
  /** The exact values of all its rows, listed or not. */
  data: Record<string, Cell>[];
}

/** A result's row on its instance's leaderboard. */
export interface Standing {
  /** Lower is better. `null` is unranked. */
  score: number | null;
  /** Half the width of the score's 95% interval over draws. It marks neighbours, and never changes a rank. */
  margin?: number;
  /** All such scores are too small to tell apart, so they tie for first. */
  atFloor: boolean;
  engine: string;
  /** The name of the score. */
  measure: string;
  /** What made the result. */
  entrant: string;
  shown: string;
  remark: string;
  /** For the CSV. */
  values: Record<string, Cell>;
}

/** Gives no text and no fact, so that either can be conditional. */
type Nothing = false | null | undefined;

export type Text =
  | string
  | Nothing
  | Text[]
  | { tone: "strong" | "quiet"; text: Text }
  | { outcome: "passed" | "failed" | "not reached" }
  /** A rounded number, with its exact value and its path in `show --json`. */
  | { shown: string; value: number; path: string };

/** A template tag for a sentence with numbers or emphasis in it. */
export function text(strings: TemplateStringsArray, ...parts: Text[]): Text {
  return strings.flatMap((string, i) => [string, parts[i] ?? null]);
}

export const strong = (text: Text): Text => ({ tone: "strong", text });
export const quiet = (text: Text): Text => ({ tone: "quiet", text });

export function datum(path: string, value: number, format: (value: number) => string = percent): Text {
  return { shown: format(value), value, path };
}

export function factsFor(place: "terminal" | "page", { facts }: View): Fact[] {
  return facts.flatMap((fact) =>
    fact && (fact.only ?? place) === place
      ? { ...fact, lines: [...(fact.lines ?? []), ...(fact.warnings ?? [])] }
      : [],
  );
}

export function warningsOf({ facts }: View): Text[] {
  return facts.flatMap((fact) => (fact && fact.warnings) || []).filter(Boolean);
}

/** Rows with only these keys, in this order, as a CSV file has them. */
export function pick<Row, Key extends keyof Row>(rows: readonly Row[], ...keys: Key[]): Pick<Row, Key>[] {
  return rows.map((row) => Object.fromEntries(keys.map((key) => [key, row[key]])) as Pick<Row, Key>);
}

/** Why a result has no score, as the last columns of a CSV file. */
export function censorCells({
  censor,
}: {
  censor: { gate: string; message: string } | null;
}): Record<string, Cell> {
  return { censored_by: censor?.gate ?? null, reason: censor?.message ?? null };
}
