// The O-format and V-format matrices of PTV Visum and Vissim, read as SUMO's od2trips reads them.
import { InputError } from "../../base/errors.ts";
import { counted, grouped, quoted } from "../../base/text.ts";
import type { Demand } from "./importer.ts";
import type { ImportReport } from "./report.ts";
import { numberReader, type Line } from "./tntp-file.ts";

/** After the format's letter, M says that a vehicle type follows, and N that no period does. */
const HEADER = /^[ \t]*\$([OV])([MNR]*)(?=[;\s]|$)/m;

export function looksLikePtv(text: string): boolean {
  return HEADER.test(text.slice(0, 10_000));
}

export function ptvDemand(text: string, path: string, report: ImportReport): Demand {
  const [header, ...rest] = linesOf(text, path);
  const [, format, options] = HEADER.exec(header.text)!;
  let [at, read] = [header, 0];
  const refuse = (fault: string): never => {
    throw new InputError(`${path}:${at.line}: ${fault}.`);
  };
  const next = (what: string): string[] => {
    if (read === rest.length)
      refuse(`the matrix ends before ${what}. Add what is missing, or copy the file again`);
    at = rest[read++];
    return at.text.split(/\s+/);
  };
  const exactly = (count: number, what: string): string[] => {
    const words = next(what);
    return words.length === count
      ? words
      : refuse(`${quoted(at.text)} is not ${what}. Correct it, or add that line`);
  };
  /** A list may take several lines, and ends where a line does. */
  const listOf = (count: number, what: string, each: (word: string, i: number) => void): void => {
    for (let i = 0; i < count;) {
      const words = next(`all of ${what}`);
      if (i + words.length > count)
        refuse(`${what} do not come to ${count}, one for each zone. Correct them`);
      for (const word of words) each(word, i++);
    }
  };
  const readNumber = numberReader(path);
  const number = (word: string): number => readNumber(word, at.line);

  if (options.includes("N"))
    refuse("this matrix has no period. Take the N out, and add a period and a factor");
  const type = options.includes("M") ? exactly(1, 'a vehicle type, such as "4"')[0] : undefined;
  const [begin, end] = exactly(2, 'a period, such as "7.00 8.30"').map((word) => {
    const [, hours, minutes] =
      /^(\d+)[.,:]([0-5]?\d)$/.exec(word) ??
      refuse(`${quoted(word)} is not hours and minutes. Write 7.30 for half past seven`);
    const seconds = Number(hours) * 3600 + Number(minutes) * 60;
    if (/^[1-9]$/.test(minutes)) {
      report.note("units", `${word} in ${path} is read as ${hours}:0${minutes}, as od2trips reads it`);
    }
    return seconds;
  });
  if (end <= begin) refuse("the period must end after it begins. Correct it; hours may go past 24");
  const factor = number(exactly(1, 'a factor, such as "1.00"')[0]);
  if (factor < 0) refuse("the factor must be 0 or more. Correct it");

  const demand: Demand = { path, origin: [], dest: [], count: [], lines: [], zonal: true };
  const add = (origin: string, dest: string, word: string): void => {
    const count = number(word) * factor;
    if (count === 0) return;
    demand.origin.push(origin);
    demand.dest.push(dest);
    demand.count.push(count);
    demand.lines.push(at.line);
  };
  if (format === "O") {
    while (read < rest.length) {
      const [origin, dest, count] = exactly(3, "an origin, a destination and a number of trips");
      add(origin, dest, count);
    }
  } else {
    const size = number(exactly(1, "the number of zones")[0]);
    if (!Number.isInteger(size) || size < 1) refuse(`there cannot be ${grouped(size, 2)} zones. Correct it`);
    const zones = new Set<string>();
    listOf(size, "the zones' names", (zone) =>
      zones.has(zone) ? refuse(`the zone ${quoted(zone)} is listed twice. Correct it`) : zones.add(zone),
    );
    const names = [...zones];
    for (const origin of names) {
      listOf(size, `the trips from ${quoted(origin)}`, (word, i) => add(origin, names[i], word));
    }
    at = rest[read];
    if (at)
      refuse(
        `the matrix has more rows than its ${counted(size, "zone")}. Correct that number, or remove them`,
      );
  }
  const column = <T>(value: T): T[] => demand.lines.map(() => value);
  return { ...demand, begin: column(begin), end: column(end), ...(type && { type: column(type) }) };
}

/** The lines from the header on, without comments, and without the zones' long names that Visum adds at the end. */
function linesOf(text: string, path: string): Line[] {
  const all = text.split(/\r\n?|\n/).map((raw, i) => ({ text: raw.trim(), line: i + 1 }));
  const lines = all
    .slice(all.findIndex(({ text }) => HEADER.test(text)))
    .filter(({ text }) => text !== "" && text[0] !== "*");
  const second = lines.slice(1).find(({ text }) => HEADER.test(text));
  if (second)
    throw new InputError(`${path}:${second.line}: a second matrix starts here. Give each its own file.`);
  const names = lines.findIndex(({ text }) => /^\$NAMES\b/.test(text));
  return names < 0 ? lines : lines.slice(0, names);
}
