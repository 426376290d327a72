import { styleText } from "node:util";

type Format = "bold" | "dim" | "red" | "green" | "yellow";

/** Colours text for a terminal. In a pipe, or under `NO_COLOR`, it stays plain. */
export function style(format: Format, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  const coloured = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  return coloured ? styleText(format, text, { validateStream: false }) : text;
}

/** Replaces control characters, which a stranger's bundle or log could use to redraw the screen. Our colours stay. */
export function printable(text: string): string {
  // eslint-disable-next-line no-control-regex
  return text.replace(/\x1b(?!\[(?:1|2|22|3[1239])m)|[\x00-\x08\x0b-\x1a\x1c-\x1f\x7f-\x9f]/g, "\ufffd");
}

/** Rows of cells as aligned columns, two spaces apart. */
export function columns(rows: readonly (readonly string[])[], indent = ""): string {
  // eslint-disable-next-line no-control-regex
  const width = (cell: string): number => cell.replace(/\x1b\[\d+m/g, "").length;
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, i) => (widths[i] = Math.max(widths[i] ?? 0, width(cell))));
  const pad = (cell: string, i: number): string => cell + " ".repeat(widths[i] - width(cell));
  return rows.map((row) => (indent + row.map(pad).join("  ")).trimEnd()).join("\n");
}

const LABEL_WIDTH = 13;
const TEXT_WIDTH = 84;

/** A label, with its lines beside it. Long lines wrap under themselves. */
export function fact(label: string, ...lines: string[]): string {
  const wrapped = lines.flatMap((line) => line.split("\n")).flatMap((line) => wrap(line, TEXT_WIDTH));
  return wrapped
    .map((line, i) => `  ${(i === 0 ? label : "").padEnd(LABEL_WIDTH)}${line}`.trimEnd())
    .join("\n");
}

/** Text with no label, as wide as a fact. */
export function paragraph(text: string): string {
  return wrap(text, 2 + LABEL_WIDTH + TEXT_WIDTH).join("\n");
}

function wrap(line: string, width: number): string[] {
  const space = line.lastIndexOf(" ", width);
  // A line with a run of spaces is a row of a table, and stays whole.
  if (line.length <= width || space <= 0 || line.includes("  ")) return [line];
  const indent = line.startsWith("- ") ? "  " : "";
  return [line.slice(0, space), ...wrap(line.slice(space + 1), width).map((rest) => indent + rest)];
}
