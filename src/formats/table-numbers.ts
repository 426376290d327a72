const PLAIN = /^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$/;
/** Reads as a whole number with a thousands mark, and just as well as a decimal. */
const EITHER = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
const WITH_POINT = /^[+-]?(\d*|[1-9]\d{0,2}([,'’\s]\d{3})+)(\.\d*)?([eE][+-]?\d+)?$/;
const WITH_COMMA = /^[+-]?(\d*|[1-9]\d{0,2}([.'’\s]\d{3})+)(,\d*)?([eE][+-]?\d+)?$/;
const CLOCK = /^(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?$/;

export type DecimalMark = "." | ",";

/** The one decimal mark that these cells show beyond doubt; "both" if they disagree. */
export function decimalMarkOf(columns: readonly (readonly string[])[]): DecimalMark | "both" | undefined {
  let point = false;
  let comma = false;
  for (const cells of columns) {
    for (const cell of cells) {
      if (!/[.,]/.test(cell) || EITHER.test(cell)) continue;
      if (WITH_POINT.test(cell)) point = true;
      else if (WITH_COMMA.test(cell)) comma = true;
    }
  }
  return point && comma ? "both" : point ? "." : comma ? "," : undefined;
}

/** A number as programs write it, or NaN. `Number` alone would take "", "0x10" and "Infinity". */
function plainNumber(text: string): number {
  const value = PLAIN.test(text) ? Number(text) : NaN;
  return Number.isFinite(value) ? value : NaN;
}

/** A number as people and spreadsheets write it, or NaN. `markFor` is asked only about the likes of "1,234". */
export function cellNumber(cell: string, markFor: (cell: string) => DecimalMark): number {
  const either = cell.length > 4 && EITHER.test(cell);
  const plain = either ? NaN : plainNumber(cell);
  if (!Number.isNaN(plain)) return plain;
  const text = cell.replace("−", "-");
  const mark = either ? markFor(cell) : WITH_POINT.test(text) ? "." : WITH_COMMA.test(text) ? "," : undefined;
  if (mark === undefined) return NaN;
  return plainNumber(text.replace(mark === "." ? /[,'’\s]/g : /[.'’\s]/g, "").replace(",", "."));
}

/** A cell such as `25 mph` as its number and its unit. The unit is "" if no word follows a digit. */
export function splitUnit(cell: string): [number: string, unit: string] {
  const at = /(?<=\d\s?)\p{L}[\p{L}/]*\.?$/u.exec(cell)?.index ?? cell.length;
  return [cell.slice(0, at).trimEnd(), cell.slice(at)];
}

/** The seconds in `h:mm` or `h:mm:ss`, or NaN. */
export function clockSeconds(text: string): number {
  const [, hours, minutes, seconds = "0"] = CLOCK.exec(text) ?? [];
  return Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds.replace(",", "."));
}

/** NaN or an infinity, for the ways in which programs write them. */
export function nonFiniteNumber(cell: string): number | undefined {
  if (/^([+-]?nan|#?n\/?a)$/i.test(cell)) return NaN;
  if (!/^[+-]?inf(inity)?$/i.test(cell) && !PLAIN.test(cell)) return undefined;
  return cell[0] === "-" ? -Infinity : Infinity;
}
