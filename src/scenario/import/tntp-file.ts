// What the TNTP files have in common: a block of <TAGS>, comments after ~, and rows that end in ;.
import { InputError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { cellNumber, decimalMarkOf } from "../../formats/table-numbers.ts";

export interface Line {
  text: string;
  line: number;
}

export interface TntpFile {
  /** By upper-case name. */
  tags: Map<string, Line>;
  comments: Line[];
  rows: Line[];
  number: NumberReader;
}

export function splitTntp(text: string, path: string): TntpFile {
  const file: TntpFile = { tags: new Map(), comments: [], rows: [], number: numberReader(path) };
  const lines = text.split(/\r\n?|\n/);
  lines.forEach((raw, i) => {
    const line = i + 1;
    const trimmed = raw.replaceAll('"', "").trim();
    const tag = trimmed[0] === "<" && /^<([^>]*)>(.*)/.exec(trimmed);
    if (tag) {
      // Whatever stands above the first tag is a title.
      if (file.tags.size === 0) file.rows = [];
      file.tags.set(tag[1].trim().toUpperCase(), { text: tag[2], line });
    } else if (/^[~#]/.test(trimmed)) file.comments.push({ text: trimmed.slice(1), line });
    else if (/[^\s;,]/.test(trimmed)) file.rows.push({ text: trimmed.split("~", 1)[0], line });
  });
  return file;
}

/** A row's cells. Commas separate them only where white space and semicolons do not, as they may be decimal marks. */
export function cellsOf(text: string): string[] {
  const cells = text.split(/[\s;]+/).filter(Boolean);
  return cells.length > 1 && !/,\s|,;?$/.test(text) ? cells : text.split(/[\s;,]+/).filter(Boolean);
}

/** A row's fields between single tabs, or else semicolons or commas. Unlike `cellsOf`, it keeps empty ones. */
export function fieldsOf(text: string): string[] {
  const row = text.replace(/^[\s;,]+|[\t;,]? *;\s*$/g, "");
  const separator = ["\t", ";", ","].find((mark) => row.includes(mark)) ?? "\t";
  return row.split(separator).map((field) => field.trim());
}

export function isBlank(cell = ""): boolean {
  return cell === "" || /^nan$/i.test(cell);
}

type NumberReader = (cell: string, line: number) => number;

/** Reads the numbers of one file. The point in `1.234` is a decimal one, but is refused beside decimal commas. */
export function numberReader(path: string): NumberReader {
  let doubtful: Line | undefined;
  let commaLine: number | undefined;
  return (cell, line) => {
    const value = cellNumber(cell, () => {
      doubtful ??= { text: cell, line };
      if (cell.includes(".")) return ".";
      throw new InputError(
        `${path}:${line}: ${quoted(cell)} is ambiguous: its comma may be for thousands or for decimals. Write a decimal point.`,
      );
    });
    if (Number.isNaN(value))
      throw new InputError(`${path}:${line}: ${quoted(cell)} is not a number. Correct it.`);
    if (cell.includes(",") && decimalMarkOf([[cell]]) === ",") commaLine ??= line;
    if (!doubtful || !commaLine) return value;
    throw new InputError(
      `${path}:${doubtful.line}: ${quoted(doubtful.text)} is ambiguous: line ${commaLine} has a decimal comma, so this point ` +
        `may be for thousands. Write ${doubtful.text.replace(".", "")} or ${doubtful.text}0.`,
    );
  };
}

export function tagNumber({ tags, number }: TntpFile, name: string): number | undefined {
  const tag = tags.get(name);
  const cell = tag && /[^\s;,]+(,\d+)?/.exec(tag.text)?.[0];
  return cell ? number(cell, tag.line) : undefined;
}

/** Node numbers are integers, so `01` and `1.0` are node 1. */
export function tntpNode(cell: string): string {
  return /^0\d|[.,]0*$/.test(cell) ? cell.replace(/^0+(?=\d)|[.,]0*$/g, "") : cell;
}
