// The units of departures, windows and numbers of trips. One that is stated is converted or refused.
import { InputError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Columns, Table } from "../../formats/table.ts";
import { bracketed, factorNamed, unitOfCell, unitOfHeading, withUnits } from "./units.ts";

/** A column of times of day, under any of these names. */
export function timeColumn(names: string[]): { aliases: string[]; type: "seconds"; withUnit: true } {
  const aliases = [
    ...withUnits("time", names),
    ...names.flatMap((name) => [`${name}_hhmm`, `${name}_hhmmss`]),
  ];
  return { aliases, type: "seconds", withUnit: true };
}

/** The seconds in each field of a clock time, by the layout that a heading gives. */
const CLOCKS: [RegExp, number[]][] = [
  [/h([:.]?mm[:.]?ss|:m:s)\W*$/i, [3600, 60, 1]],
  [/h[:.]?mm\W*$/i, [3600, 60]],
  [/m[:.]?ss\W*$/i, [60, 1]],
];

/** A `timeColumn` in seconds, by the unit in each cell or else in the heading. A blank cell is NaN. */
export function secondsIn<C extends Columns>(table: Table<C>, key: keyof C & string): number[] {
  const heading = table.heading(key) ?? "";
  const [, clock] = CLOCKS.find(([layout]) => layout.test(heading)) ?? [];
  const stated = clock ? undefined : unitOfHeading("time", heading);
  if (stated && stated.factor === undefined) {
    throw new InputError(
      `${table.whereHeader}: ${quoted(stated.name)} in ${quoted(heading)} is not a known unit of time. ` +
        "Write s, ms, min, h, hhmm or hh:mm:ss there, or remove the brackets if the times are seconds or h:mm:ss.",
    );
  }
  const cells = table.cells(key);
  return (table.values[key] as number[]).map((value, row) => {
    if (Number.isNaN(value) || value === 0) return value;
    const cell = cells[row];
    const refuse = (fault: string): never => {
      throw new InputError(`${table.where(row)}: ${quoted(cell)} in ${quoted(heading)} ${fault}.`);
    };
    const own = unitOfCell("time", table, key, row);
    const factor = own ?? stated?.factor;
    if (cell.includes(":")) {
      if (cell.indexOf(":") !== cell.lastIndexOf(":")) return value;
      // The table has read two fields as hours and minutes.
      if (own === undefined && clock?.[0] === 60) return value / 60;
      return (factor ?? 3600) === 3600
        ? value
        : refuse("is ambiguous: it may be h:mm or m:ss. Write h:mm:ss, or a plain number");
    }
    if (own === undefined && clock) {
      const seconds = /[hm][:.][ms]/i.test(heading) ? NaN : packedClock(value, clock);
      return Number.isNaN(seconds)
        ? refuse("is not a time of that form. Correct the cell or the heading")
        : seconds;
    }
    return (factor ?? 1) === 1 ? value : Math.round(value * factor! * 1e6) / 1e6;
  });
}

/** The seconds in a clock time without its colons, such as 730 for half past seven, or NaN. */
function packedClock(digits: number, fields: number[]): number {
  if (!Number.isInteger(digits) || digits < 0) return NaN;
  return fields.reduce((sum, seconds, i) => {
    const upTo = Math.floor(digits / 100 ** (fields.length - 1 - i));
    return sum + (i === 0 ? upTo : upTo % 100 < 60 ? upTo % 100 : NaN) * seconds;
  }, 0);
}

const VEHICLES = "(?:veh|vehs|vehicles?|cars?|autos?|trips?|pcus?|pces?|count|number|no|n|#|1)";
const PLAIN_COUNT = new RegExp(`^${VEHICLES}(\\s*(/|per)\\s*(period|interval|window))?\\.?$`);
const RATE = new RegExp(`^(?:${VEHICLES}\\.?)?\\s*(?:/|per)\\s*(\\d*)[\\s-]*([a-z]+)$`);
const HOURLY_ENDINGS = ["vph", "vehh", "vehhr", "perhour", "vehperhour"];
const DAY_S = 86_400;

/** The seconds that a number of trips is for, if a word such as `veh/h` or `per 15 min` makes it a rate. */
export function rateSeconds(word: string): number | undefined {
  const spelled = word
    .toLowerCase()
    .replace(/^(vph|hourly)$/, "/h")
    .replace(/^(vpd|daily)$/, "/d");
  const [, times, unit = ""] = RATE.exec(spelled) ?? [];
  const seconds = /^(d|days?)$/.test(unit) ? DAY_S : factorNamed("time", unit);
  return (seconds && seconds * Number(times || 1)) || undefined;
}

/** `names`, and each of them as an hourly rate: `flow`, `flow_vph`, … */
export function withRates(names: string[]): string[] {
  return [...names, ...names.flatMap((name) => HOURLY_ENDINGS.map((ending) => `${name}_${ending}`))];
}

/** As `rateSeconds`, for the heading of a column of trips. Any other unit than vehicles is refused. */
export function rateOfHeading(heading: string, where: string): number | undefined {
  const words = bracketed(heading).filter((word) => !PLAIN_COUNT.test(word.toLowerCase()));
  const letters = heading.toLowerCase().replace(/[([].*|[^a-z]/g, "");
  if (words.length === 0 && HOURLY_ENDINGS.some((ending) => letters.endsWith(ending))) return 3600;
  const unknown = words.find((word, i) => i > 0 || rateSeconds(word) === undefined);
  if (unknown === undefined) return words.length > 0 ? rateSeconds(words[0]) : undefined;
  throw new InputError(
    `${where}: ${quoted(unknown)} in ${quoted(heading)} is not a known unit of trips. Write veh, or a rate such as ` +
      "veh/h or veh/15 min there, or remove the brackets if the numbers are vehicles.",
  );
}
