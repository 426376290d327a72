// A wrong unit gives a network that simulates well and means nothing, so it is refused.
import { InputError } from "../../base/errors.ts";
import { grouped, significant } from "../../base/text.ts";
import { UNITS, type Quantity, type Unit } from "./units.ts";

export interface Measured {
  seconds: number[];
  /** In m/s; NaN where unknown. */
  speeds: number[];
  /** The median of a link's length over the straight line between its nodes; NaN if unknown. */
  detour: number;
}

export type Factors = Partial<Record<Quantity, number>>;

// Bounds on the median link. Single links may lie far outside them, as connectors do.
const SPEED_KMH = [6, 140];
const TIME_S = [0.2, 3600];

/** The values that are positive and finite, in order. */
function sortedPositive(values: readonly number[]): Float64Array {
  return new Float64Array(values.filter((value) => value > 0 && value < Infinity)).sort();
}

/** The median of the values that are positive and finite, or NaN if none is. */
export function median(values: readonly number[]): number {
  const sorted = sortedPositive(values);
  return sorted[sorted.length >> 1] ?? NaN;
}

/** Describes the same values as "30 to 50 km/h, median 40". */
export function rangeText(values: readonly number[], unit: string, decimals = 0): string {
  const sorted = sortedPositive(values);
  const at = (index: number): string => grouped(sorted.at(index) ?? NaN, decimals);
  return `${at(0)} to ${at(-1)} ${unit}, median ${at(sorted.length >> 1)}`;
}

function fault({ seconds, speeds }: Measured): string | undefined {
  const [speed, time] = [median(speeds) * 3.6, median(seconds)];
  const shown = (value: number): string => (value < 100 ? significant(value, 2) : grouped(value));
  if (speed < SPEED_KMH[0] || speed > SPEED_KMH[1]) {
    return `the median link has a speed of ${shown(speed)} km/h, outside ${SPEED_KMH.join(" to ")}`;
  }
  if (time < TIME_S[0] || time > TIME_S[1]) {
    return `the median link takes ${shown(time)} s at free speed, outside ${TIME_S.join(" to ")}`;
  }
  return undefined;
}

/**
 * Speeds cannot tell feet from metres, but coordinates can: a link is about 1.1 times its straight line. If no
 * unit gives that, the coordinates are only a sketch and prove nothing.
 */
function mapFault(detour: number, factor = NaN): string | undefined {
  const fits = (other: number): boolean => Math.abs((detour * other) / factor - 1.1) < 0.15;
  if (fits(factor) || !Object.values(UNITS.length).some(fits) || (detour > 1 && detour < 2)) return undefined;
  return `the median link is ${significant(detour, 2)} times as long as the straight line between its nodes`;
}

/** Each way to give the quantities other named units, those with fewest changes first. */
function alternatives(factors: Factors): { factors: Factors; flags: string[] }[] {
  let found = [{ factors, flags: [] as string[] }];
  for (const quantity of Object.keys(factors) as Quantity[]) {
    const changed = found.flatMap((base) =>
      Object.entries<number>(UNITS[quantity])
        .filter(([, factor]) => factor !== factors[quantity])
        .map(([name, factor]) => ({
          factors: { ...base.factors, [quantity]: factor },
          flags: [...base.flags, `--${quantity}-unit ${name}`],
        })),
    );
    found = [...found, ...changed];
  }
  return found.slice(1).sort((a, b) => a.flags.length - b.flags.length);
}

/** The links measured in `units`. If they are implausible as roads, the refusal names the units that would fit. */
export function checkPlausible(
  path: string,
  units: Partial<Record<Quantity, Unit>>,
  measure: (factors: Factors) => Measured,
  hint: string,
): Measured {
  const chosen = Object.entries(units) as [Quantity, Unit][];
  const factors = Object.fromEntries(chosen.map(([quantity, { factor }]) => [quantity, factor]));
  const measured = measure(factors);
  const found = fault(measured) ?? mapFault(measured.detour, factors.length);
  if (!found) return measured;
  if (chosen.length === 0)
    throw new InputError(
      `${path}: in the units that its cells state, ${found}. That is implausible for a road. Check them.`,
    );

  const fitting: string[][] = [];
  for (const other of alternatives(factors)) {
    if (other.flags.length > (fitting[0]?.length ?? 2)) break;
    const result = measure(other.factors);
    if (!fault(result) && !mapFault(result.detour, other.factors.length)) fitting.push(other.flags);
  }
  const assumed = chosen.map(([quantity, { name, by }]) => `${quantity} in ${name} (by ${by})`).join(" and ");
  const remedy =
    fitting.length > 0
      ? `Give the right unit: ${fitting.map((flags) => flags.join(" ")).join(", or ")} would fit.`
      : `Check ${chosen.map(([quantity]) => `--${quantity}-unit`).join(" and ")}.`;
  const custom = fitting.length === 0 && units.time ? " A unit of time may be any number of seconds." : "";
  throw new InputError(
    `${path}: with ${assumed}, ${found}. That is implausible for a road. ${remedy}${custom}${hint}`,
  );
}
