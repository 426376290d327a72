import { CsvError, Parser } from "csv-parse";
import { parse } from "csv-parse/sync";
import { pipeline } from "node:stream/promises";
import { InputError, tolerantly } from "../base/errors.ts";
import { counted, grouped, quoted } from "../base/text.ts";
import type { Sources } from "./sources.ts";
import {
  cellNumber,
  clockSeconds,
  decimalMarkOf,
  nonFiniteNumber,
  splitUnit,
  type DecimalMark,
} from "./table-numbers.ts";
import { unguarded } from "./table-writer.ts";

const MAX_ROWS = 10_000_000;
const SLICE = 1 << 16;
const SEPARATORS = [",", ";", "\t", "|"];
const MAX_TITLE_LINES = 100;
const MAX_HEADER_LENGTH = 100_000;
const CSV_OPTIONS = { trim: true, relax_quotes: true, relax_column_count: true } as const;

interface Column {
  /** Other names for it, best first. Case, spaces, punctuation and a unit in brackets do not count. */
  aliases?: readonly string[];
  /** Text if absent. "seconds" is a number, `h:mm` or `h:mm:ss`. */
  type?: "number" | "seconds";
  /** The column may be absent, and its cells blank. */
  optional?: boolean;
  /** The column must be there, but its cells may be blank. */
  blank?: boolean;
  /** Ids that may have been through a column of floats: if all of them are like `12.0`, they are read as `12`. */
  wholeIds?: boolean;
  /** `NaN` is a blank cell, as in GMNS. That is the default for numbers that may be blank. */
  nanIsBlank?: boolean;
  /** A number may be followed by its unit, which the caller must then apply. */
  withUnit?: boolean;
  /** Cells such as `nan`, `#N/A` and `inf` are read, for the caller to judge. */
  nonFinite?: boolean;
}

export type Columns = Readonly<Record<string, Column>>;

type Cells<C extends Column> = C extends { type: string } ? number[] : string[];

export interface Table<C extends Columns> {
  readonly path: string;
  /** The number of rows, without the header and empty rows. It may be 0. */
  readonly length: number;
  /** The cells by column. A blank one, or one of an absent column, is "" or NaN. */
  readonly values: { [K in keyof C]: Cells<C[K]> };
  /** A column's cells as the file has them. An absent column has none. */
  readonly cells: (key: keyof C & string) => readonly string[];
  /** The unit that follows the number in a cell of a `withUnit` column, or "". */
  readonly unit: (key: keyof C & string, row: number) => string;
  /** The column's name as the file has it, or `undefined` if it is absent. */
  readonly heading: (key: keyof C & string) => string | undefined;
  /** The line of the file on which each row starts. */
  readonly lines: number[];
  /** `file:line` of a row. */
  readonly where: (row: number) => string;
  readonly whereHeader: string;
  /** The headings of the columns that were not asked for. */
  readonly unused: string[];
}

/** A line of the file, split as if it were the header. */
interface HeaderLine {
  separator: string;
  cells: string[];
  line: number;
  /** Where the line starts in the text. */
  offset: number;
}

interface Header extends HeaderLine {
  /** The position of each column that was found. */
  index: Map<string, number>;
}

/** Reads the named columns of a CSV file as people save it. Other columns are ignored. */
export async function readTable<const C extends Columns>(
  sources: Sources,
  path: string,
  columns: C,
): Promise<Table<C>> {
  return parseTable(await sources.text(path), path, columns);
}

/** `text` as the table at `path`. */
export async function parseTable<const C extends Columns>(
  text: string,
  path: string,
  columns: C,
): Promise<Table<C>> {
  return tableBelow(findHeader(text, path, columns), text, path, columns);
}

/** A table with names down its first column and numbers under every other heading, as a matrix has. */
export async function parseGrid(
  text: string,
  path: string,
  found: HeaderLine,
): Promise<{ rows: string[]; columns: string[]; values: number[][]; lines: number[] }> {
  const names = found.cells.slice(0, found.cells.findLastIndex(Boolean) + 1);
  const columns = Object.fromEntries<Column>(
    names.map((_, at) => [at, at === 0 ? {} : { type: "number", optional: true }]),
  );
  const index = new Map(names.map((_, at) => [String(at), at]));
  const { values, lines } = await tableBelow({ ...found, index }, text, path, columns);
  const [rows, ...numbers] = Object.values(values) as unknown as [string[], ...number[][]];
  return { rows, columns: names.slice(1), values: numbers, lines };
}

async function tableBelow<const C extends Columns>(
  header: Header,
  text: string,
  path: string,
  columns: C,
): Promise<Table<C>> {
  const { cells, lines } = await readRows(text, path, header);
  const where = (row: number): string => `${path}:${lines[row]}`;
  const heading = (key: string): string | undefined => header.cells[header.index.get(key) ?? -1];
  /** The cells without their units, and blank in place of a NaN that means blank. */
  const bare = new Map(cells);
  const hasUnits = new Set<string>();
  for (const [key, column] of cells) {
    const { type, optional, blank, nanIsBlank = type && (optional || blank), withUnit } = columns[key];
    if (!(nanIsBlank || withUnit) || !column.some((cell) => /[\p{L}.]$/u.test(cell))) continue;
    const known = nanIsBlank ? column.map((cell) => (/^nan$/i.test(cell) ? "" : cell)) : column;
    bare.set(key, withUnit ? known.map((cell) => splitUnit(cell)[0]) : known);
    if (withUnit) hasUnits.add(key);
  }
  const numeric = [...bare].filter(([key]) => columns[key].type).map(([, column]) => column);

  const used = new Set(header.index.values());
  const values: Record<string, string[] | number[]> = {};
  for (const [key, { type, optional, blank, wholeIds }] of Object.entries(columns)) {
    const column = bare.get(key);
    const empty = optional || blank ? -1 : column!.indexOf("");
    if (empty >= 0) {
      throw new InputError(
        `${where(empty)}: ${quoted(heading(key)!)} is empty. Fill it in, or remove the row if it is a note or a total.`,
      );
    }
    if (!column) values[key] = type ? lines.map(() => NaN) : lines.map(() => "");
    else if (wholeIds && column.every((cell) => /^(\d+\.0)?$/.test(cell)))
      values[key] = column.map((cell) => cell.slice(0, -2));
    else if (!type) values[key] = column.map(unguarded);
    else {
      const at = (row: number): string =>
        `${where(row)}: ${quoted(cells.get(key)![row])} in ${quoted(heading(key)!)}`;
      values[key] = toNumbers(column, columns[key], numeric, header.separator, at);
    }
  }
  return {
    path,
    length: lines.length,
    values: values as Table<C>["values"],
    cells: (key) => cells.get(key) ?? [],
    unit: (key, row) => (hasUnits.has(key) ? splitUnit(cells.get(key)![row])[1] : ""),
    heading,
    lines,
    where,
    whereHeader: `${path}:${header.line}`,
    unused: header.cells.filter((cell, at) => cell !== "" && !used.has(at)),
  };
}

async function readRows(
  text: string,
  path: string,
  header: Header,
): Promise<{ cells: Map<string, string[]>; lines: number[] }> {
  const cells = new Map([...header.index.keys()].map((key) => [key, [] as string[]]));
  const kept = [...header.index].map(([key, at]) => ({ at, column: cells.get(key)! }));
  const width = header.cells.findLastIndex(Boolean) + 1;
  const quotes = text.includes('"');
  const lines: number[] = [];
  // Lines are counted here: asking the parser for them would double its time.
  let next = header.line;
  let lastWidth = width;
  let shortRows = 0;

  const take = (record: string[]): void => {
    const line = next++;
    if (quotes) for (const cell of record) next += cell.match(/\r\n?|\n/g)?.length ?? 0;
    const filled = record.findLastIndex(Boolean) + 1;
    lastWidth = width;
    if (line === header.line || filled === 0 || (filled === 1 && width > 1 && record[0][0] === "#")) return;
    if (filled > width) {
      throw new InputError(
        `${path}:${line}: the row has ${counted(filled, "cell")} and the header ${width}. ` +
          `Put quotes around a cell that holds ${quoted(header.separator)}.`,
      );
    }
    if (lines.push(line) > MAX_ROWS) {
      throw new InputError(`${path} has more than the limit of ${grouped(MAX_ROWS)} rows. Use an extract.`);
    }
    lastWidth = record.length;
    if (lastWidth < width) shortRows++;
    for (const { at, column } of kept) column.push(record[at] ?? "");
  };

  const bytes = Buffer.from(text.slice(header.offset));
  const slices = Array.from({ length: Math.ceil(bytes.length / SLICE) }, (_, i) =>
    bytes.subarray(i * SLICE, (i + 1) * SLICE),
  );
  const parser = new Parser({
    ...CSV_OPTIONS,
    delimiter: header.separator,
    record_delimiter: text.includes("\r") ? ["\r\n", "\n", "\r"] : "\n",
  });
  parser.on("data", (record: string[]) => {
    try {
      if (!parser.destroyed) take(record);
    } catch (error) {
      parser.destroy(error as Error);
    }
  });
  try {
    await pipeline(slices, parser);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const unclosed = error.code === "CSV_QUOTE_NOT_CLOSED";
    throw new InputError(
      unclosed
        ? `${path}:${next}: a quote opens and never closes. Close it or remove it.`
        : `${path}:${header.line - 1 + Number(error.lines)}: text follows a closing quote. Quote the whole cell, and double the quotes inside it.`,
    );
  }
  if (lastWidth < width && !/[\r\n]/.test(text.at(-1)!)) {
    const remedy =
      shortRows > 1
        ? "End the row with a line break if it is whole"
        : "The row is cut short: complete it, or copy the file again";
    throw new InputError(
      `${path}:${lines.at(-1)}: the file ends after ${lastWidth} of this row's ${width} cells. ${remedy}.`,
    );
  }
  return { cells, lines };
}

/** `numeric` holds all columns of numbers, which show the decimal mark if this one does not. */
function toNumbers(
  column: string[],
  { type, nonFinite }: Column,
  numeric: string[][],
  separator: string,
  at: (row: number) => string,
): number[] {
  let shown: ReturnType<typeof decimalMarkOf> | "neither";
  let row = 0;
  const markFor = (cell: string): DecimalMark => {
    shown ??= decimalMarkOf([column]) ?? decimalMarkOf(numeric) ?? "neither";
    if (shown === "." || shown === ",") return shown;
    // Semicolons are what a spreadsheet writes where the point marks thousands.
    if (shown === "neither" && separator !== ";" && cell.includes(".")) return ".";
    const [whole, decimal] = [cell.replace(/[.,]/, ""), cell.replace(",", ".")];
    throw new InputError(
      `${at(row)} is ambiguous: its mark may be for thousands or for decimals. Write ${whole} or ${decimal}0.`,
    );
  };
  const numbers: number[] = [];
  for (; row < column.length; row++) {
    const cell = column[row];
    const value = type === "seconds" && cell.includes(":") ? clockSeconds(cell) : cellNumber(cell, markFor);
    const special = nonFinite && Number.isNaN(value) ? nonFiniteNumber(cell) : undefined;
    if (Number.isNaN(value) && cell !== "" && special === undefined) {
      const wanted =
        type === "seconds" ? "a time. Write seconds or h:mm:ss" : "a number. Write one such as 12.5";
      throw new InputError(`${at(row)} is not ${wanted}.`);
    }
    numbers.push(special ?? value);
  }
  return numbers;
}

function plainName(name: string): string {
  return name.toLowerCase().replace(/\([^()]*\)|\[[^[\]]*\]|[^\p{L}\p{N}]/gu, "");
}

/** `wanted` holds each column's key and plain names. */
function positions(cells: string[], wanted: [string, string[]][]): Map<string, number> {
  const names = cells.map(plainName);
  const index = new Map<string, number>();
  for (const [key, aliases] of wanted) {
    const name = aliases.find((alias) => names.includes(alias));
    if (name !== undefined) index.set(key, names.indexOf(name));
  }
  return index;
}

function splitLine(line: string, delimiter: string): string[] {
  if (!line.includes('"')) return line.split(delimiter).map((cell) => cell.trim());
  return tolerantly(() => parse(line, { ...CSV_OPTIONS, delimiter })[0]) ?? [];
}

function missing(header: Header, columns: Columns): string[] {
  return Object.keys(columns).filter((key) => !columns[key].optional && !header.index.has(key));
}

/** Each of the first lines as a header would be, under each separator. */
function* topLines(text: string): Generator<HeaderLine[]> {
  let line = 0;
  for (const { 1: content, index: offset } of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    if (++line > MAX_TITLE_LINES || content.length > MAX_HEADER_LENGTH) return;
    if (/^"?sep=/i.test(content)) continue;
    // All the separators that a line lacks read it alike, so the first stands for them.
    const lacking = SEPARATORS.find((separator) => !content.includes(separator));
    yield SEPARATORS.filter((separator) => separator === lacking || content.includes(separator)).map(
      (separator) => ({ separator, cells: splitLine(content, separator), line, offset }),
    );
  }
}

const filled = ({ cells }: { cells: string[] }): number => cells.filter(Boolean).length;

/** The first line that names every required column, or else the one that comes nearest. */
function bestHeader(text: string, columns: Columns): Header | undefined {
  // A title may be one word that is also a column's name.
  const enough = Math.min(2, Object.keys(columns).length);
  const wanted = Object.entries(columns).map(([key, { aliases = [] }]): [string, string[]] => [
    key,
    [key, ...aliases].map(plainName),
  ]);
  let best: Header | undefined;
  for (const readings of topLines(text)) {
    for (const reading of readings) {
      const index = positions(reading.cells, wanted);
      const lead = index.size - (best?.index.size ?? 0) || filled(reading) - (best ? filled(best) : 0);
      if (lead > 0) best = { ...reading, index };
    }
    if (best && best.index.size >= enough && missing(best, columns).length === 0) break;
  }
  return best;
}

/** The header of a table whose names are not known: the first line with two headings after its corner. */
export function firstWideLine(text: string): HeaderLine | undefined {
  for (const readings of topLines(text)) {
    const [widest] = readings.sort((a, b) => filled(b) - filled(a));
    if (widest.cells[1] && widest.cells[2]) return widest;
  }
  return undefined;
}

/** Whether the text is a table with these columns. */
export function hasColumns(text: string, columns: Columns): boolean {
  const header = bestHeader(text, columns);
  return header !== undefined && missing(header, columns).length === 0;
}

/** Finds the header below any title rows, and with it the separator. */
function findHeader(text: string, path: string, columns: Columns): Header {
  const header = bestHeader(text, columns);
  const required = Object.keys(columns).filter((key) => !columns[key].optional);
  if (!header)
    throw new InputError(
      `${path}:1: the file has no header. Start it with: ${(required.length > 0 ? required : Object.keys(columns)).join(",")}`,
    );
  const where = `${path}:${header.line}`;
  const [absent] = missing(header, columns);
  if (absent !== undefined) {
    const { aliases = [] } = columns[absent];
    const others = aliases.length > 0 ? ` (or ${aliases.slice(0, 4).join(", ")})` : "";
    throw new InputError(
      `${where}: there is no column ${quoted(absent)}${others} in ${quoted(header.cells.join(", "))}. ` +
        `Add or rename it: the header needs ${required.join(", ")}.`,
    );
  }
  const names = header.cells.map(plainName);
  for (const at of header.index.values()) {
    if (names.lastIndexOf(names[at]) === at) continue;
    throw new InputError(
      `${where}: two columns are named ${quoted(header.cells[at])}. Remove or rename one.`,
    );
  }
  return header;
}
