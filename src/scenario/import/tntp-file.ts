// What the TNTP files have in common: a block of <TAGS>, comments after ~, and rows that end in ;.
import { InputError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { cellNumber } from "../../formats/table-numbers.ts";

export interface Line {
  text: string;
  line: number;
}

export interface TntpFile {
  /** By upper-case name. */
  tags: Map<string, Line>;
  comments: Line[];
  rows: Line[];
}

export function splitTntp(text: string): TntpFile {
  const file: TntpFile = { tags: new Map(), comments: [], rows: [] };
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

export function tntpNumber(cell: string, path: string, line: number): number {
  const value = cellNumber(cell, () => {
    if (cell.includes(".")) return ".";
    throw new InputError(
      `${path}:${line}: ${quoted(cell)} is ambiguous: its comma may be for thousands or for decimals. Write a decimal point.`,
    );
  });
  if (Number.isNaN(value))
    throw new InputError(`${path}:${line}: ${quoted(cell)} is not a number. Correct it.`);
  return value;
}

export function tagNumber(file: TntpFile, name: string, path: string): number | undefined {
  const tag = file.tags.get(name);
  const cell = tag && /[^\s;,]+(,\d+)?/.exec(tag.text)?.[0];
  return cell ? tntpNumber(cell, path, tag.line) : undefined;
}

/** Node numbers are integers, so `01` and `1.0` are node 1. */
export function tntpNode(cell: string): string {
  return /^0\d|[.,]0*$/.test(cell) ? cell.replace(/^0+(?=\d)|[.,]0*$/g, "") : cell;
}
