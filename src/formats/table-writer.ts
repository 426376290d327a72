export type Cell = string | number | boolean | null;

/** A spreadsheet would run such text as a formula, so it gets an apostrophe in front. */
const FORMULA = /^'*[=+\-@\t\r]/;

/** Takes off the apostrophe that `csvText` put before a would-be formula. */
export function unguarded(text: string): string {
  return text[0] === "'" && FORMULA.test(text) ? text.slice(1) : text;
}

/** After a minus sign, a formula can call nothing without one of these marks. */
const HARMLESS = /^-[^(|!]*$/;

/** `forPrograms` leaves ids such as SUMO's `-12#0` as they are, so that a program finds them again in a route. */
export function csvCell(cell: Cell, { forPrograms = false } = {}): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = FORMULA.test(cell) && !(forPrograms && HARMLESS.test(cell)) ? `'${cell}` : cell;
  return /[",;\t\r\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Rows as CSV, the header first. Text stays text in a spreadsheet, and `readTable` gives it back as it was. */
export function csvText(rows: Iterable<readonly Cell[]>): string {
  let text = "";
  for (const row of rows) text += `${row.map((cell) => csvCell(cell)).join(",")}\n`;
  return text;
}
