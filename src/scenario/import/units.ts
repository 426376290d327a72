import { InputError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Columns, Table } from "../../formats/table.ts";

/** Each unit in seconds, metres or m/s. */
export const UNITS = {
  time: { s: 1, min: 60, h: 3600 },
  length: { m: 1, km: 1000, ft: 0.3048, mi: 1609.344 },
  speed: { "m/s": 1, "km/h": 1 / 3.6, mph: 0.44704, "ft/min": 0.00508 },
} as const;

export type Quantity = keyof typeof UNITS;

/** Files may state these too, though no option offers them. */
const FACTORS: Record<Quantity, Record<string, number>> = { ...UNITS, time: { ...UNITS.time, ms: 0.001 } };

/** The units that may end a column's name. */
const ENDINGS: Record<Quantity, string[]> = {
  time: ["s", "sec", "seconds", "min", "minutes", "h", "hours", "ms"],
  length: ["m", "meters", "metres", "km", "ft", "feet", "mi", "miles"],
  speed: ["mps", "kmh", "kph", "kmph", "mph"],
};

const SPELLINGS: Record<Quantity, Record<string, RegExp>> = {
  time: {
    ms: /^(ms|msecs?|millis(econds?)?)$/,
    s: /^(s|secs?|seconds?)$/,
    min: /^(mins?|minutes?)$/,
    h: /^(h|hrs?|hours?)$/,
  },
  length: {
    m: /^(m|met(er|re)s?)$/,
    km: /^(km|kilomet(er|re)s?)$/,
    ft: /^(ft|foot|feet)$/,
    mi: /^(mi|miles?)$/,
  },
  speed: {
    "m/s": /^(m\/s|mps)$/,
    "km/h": /^(km\/hr?|kmh|kph|kmph)$/,
    mph: /^(mph|mi\/h)$/,
    "ft/min": /^ft\/min$/,
  },
};

/** A unit that a file states, and where. */
export interface StatedUnit {
  name: string;
  by: string;
  /** Absent if we do not know the unit. */
  factor?: number;
}

export type Unit = Required<StatedUnit>;

function nameOf(quantity: Quantity, word: string): string | undefined {
  const spelling = word
    .trim()
    .toLowerCase()
    .replace(/^in |\.$| (after|since|from|past) midnight$/g, "");
  return Object.entries(SPELLINGS[quantity]).find(([, pattern]) => pattern.test(spelling))?.[0];
}

/** The seconds, metres or m/s in a unit, however it is spelled. */
export function factorNamed(quantity: Quantity, word: string): number | undefined {
  return FACTORS[quantity][nameOf(quantity, word) ?? ""];
}

export function unitNamed(quantity: Quantity, word: string, by: string): StatedUnit | undefined {
  return word === ""
    ? undefined
    : { name: nameOf(quantity, word) ?? word, by, factor: factorNamed(quantity, word) };
}

const BRACKETS = /[([]([^()[\]]*)[)\]]/g;

/** The words in a heading's brackets. */
export function bracketed(heading: string): string[] {
  return Array.from(heading.matchAll(BRACKETS), ([, word]) => word.trim()).filter(Boolean);
}

/** The unit in a heading such as `Length (ft)`, `length_km` or `lengthKm`. Any word in brackets counts as one. */
export function unitOfHeading(quantity: Quantity, heading = ""): StatedUnit | undefined {
  const name = heading.replace(BRACKETS, "").trim();
  const letters = name.toLowerCase().replace(/[^a-z]/g, "");
  // One letter is a unit only where it stands apart, or "times" would be in seconds.
  const apart = /([^a-zA-Z][a-zA-Z]|[a-z][A-Z])$/.test(name);
  const endings = ENDINGS[quantity]
    .filter((ending) => letters.endsWith(ending) && (ending.length > 1 || apart))
    .sort((a, b) => b.length - a.length);
  const words = [...bracketed(heading), ...endings];
  const word = words.find((word) => nameOf(quantity, word)) ?? words[0] ?? "";
  return unitNamed(quantity, word, `the heading ${quoted(heading.trim())}`);
}

/** The factor of the unit in a cell such as `25 mph`, if it has one. One that we do not know is refused. */
export function unitOfCell<C extends Columns>(
  quantity: Quantity,
  table: Table<C>,
  key: keyof C & string,
  row: number,
): number | undefined {
  const word = table.unit(key, row);
  const factor = word === "" ? undefined : factorNamed(quantity, word);
  if (word === "" || factor !== undefined) return factor;
  throw new InputError(
    `${table.where(row)}: ${quoted(table.cells(key)[row])} in ${quoted(table.heading(key)!)} is not in a known unit of ` +
      `${quantity}. Convert it to one of ${Object.keys(FACTORS[quantity]).join(", ")}.`,
  );
}

/** `names`, and each of them with a unit on its end: `length`, `length_m`, … */
export function withUnits(quantity: Quantity, names: string[]): string[] {
  return [...names, ...names.flatMap((name) => ENDINGS[quantity].map((ending) => `${name}_${ending}`))];
}

/** How the user sets a unit, both when making a scenario and in one that exists. */
function unitOption(quantity: Quantity): string {
  const choices = [...Object.keys(UNITS[quantity]), ...(quantity === "time" ? ["SECONDS"] : [])];
  return `--${quantity}-unit ${choices.join("|")} (in a scenario file, ${quantity}_unit)`;
}

/** The user's word wins over the file's. A unit is never guessed. */
export function chooseUnit(
  path: string,
  quantity: Quantity,
  given: string | number | undefined,
  stated: StatedUnit | undefined,
): Unit | undefined {
  if (given !== undefined) {
    const overruled = stated && stated.name !== given ? `, although ${stated.by} says ${stated.name}` : "";
    const by = `${quantity}_unit${overruled}`;
    if (typeof given === "number") return { name: `units of ${given} s`, factor: given, by };
    return { name: given, factor: FACTORS[quantity][given], by };
  }
  if (stated === undefined) return undefined;
  if (stated.factor !== undefined) return { ...stated, factor: stated.factor };
  throw new InputError(
    `${path}: ${stated.by} says ${quoted(stated.name)}, which is not a known unit of ${quantity}. ` +
      `Convert the values, or give ${unitOption(quantity)}.`,
  );
}

export function askForUnits(path: string, quantities: Quantity[]): InputError {
  const options = quantities.map(unitOption).join(" and ");
  return new InputError(`${path} does not state its unit of ${quantities.join(" or of ")}. Give ${options}.`);
}
