// From a file's links, in its own units, to the instance's edges.
import { InputError } from "../../base/errors.ts";
import { counted, quoted } from "../../base/text.ts";
import type { InstanceData } from "../../substrate/types.ts";
import type { CommonKeys } from "./keys.ts";
import { checkPlausible, median, rangeText, type Factors, type Measured } from "./plausible.ts";
import type { ImportReport } from "./report.ts";
import { askForUnits, chooseUnit, type Quantity, type StatedUnit, type Unit } from "./units.ts";

/** A directed link as its file gives it. A number that is not given is NaN. */
export interface Link {
  id: string;
  tail: string;
  head: string;
  time: number;
  length: number;
  speed: number;
  /** The units that its own cells state, as in `25 mph`. They win over those of the whole file. */
  units?: Factors;
  lanes: number;
  /** In vehicles an hour, of all lanes together unless `Links.capacityPerLane` is set. */
  capacity: number;
  /** Whether the file calls it a centroid connector. */
  connector: boolean;
  /** The straight line between its nodes, in metres, where they have longitudes and latitudes. */
  straight?: number;
  /** Its row or line, for `Links.where`. */
  row: number;
}

export interface Links {
  path: string;
  links: Link[];
  /** The links that the reader left out. Turns and trips may still name them and their nodes. */
  closed: Pick<Link, "id" | "tail" | "head">[];
  stated: Partial<Record<Quantity, StatedUnit>>;
  /** Whether a capacity is that of one lane, which says nothing of how many there are. */
  capacityPerLane?: boolean;
  /** The heading of the capacities, if it says that they are not by the hour. */
  capacityNotHourly?: string;
  where: (row: number) => string;
}

/** At the default speed this makes an edge of 0.14 m, about the shortest that SUMO keeps. */
export const MIN_FFTT_S = 0.01;
const MIN_LENGTH_M = 0.12;
const MAX_INSTANT_SHARE = 0.9;
/** Simulated cars reach 55 m/s at most, so a faster edge would not be driven in its free-flow time. */
const SPEED_RANGE_MPS = [1, 50];

/** Names the links of a file that has no ids. */
export function linkNamer(report: ImportReport): (tail: string, head: string) => string {
  report.note("ids", "a link is named TAIL_HEAD, and a second one between the same nodes TAIL_HEAD_2");
  const copies = new Map<string, number>();
  return (tail, head) => {
    const name = `${tail}_${head}`;
    const copy = (copies.get(name) ?? 0) + 1;
    copies.set(name, copy);
    return copy === 1 ? name : `${name}_${copy}`;
  };
}

export function edgesOf(
  source: Links,
  keys: CommonKeys,
  canonSpeed: number,
  report: ImportReport,
): Omit<InstanceData["edges"], "lanes"> {
  const { links } = source;
  const measured = measure(source, keys, report);
  const [slowest, fastest] = SPEED_RANGE_MPS;
  const fftt = measured.seconds.map((seconds) => Math.max(seconds, MIN_FFTT_S));
  const known = (i: number): boolean =>
    measured.speeds[i] * measured.seconds[i] >= MIN_LENGTH_M && measured.seconds[i] >= MIN_FFTT_S;
  const speed = measured.speeds.map((own, i) =>
    known(i) ? Math.min(Math.max(own, slowest), fastest) : canonSpeed,
  );
  const anyKnown = links.some((_, i) => known(i));

  const raised = links.filter((_, i) => measured.seconds[i] < MIN_FFTT_S);
  const clamped = links.filter((_, i) => known(i) && speed[i] !== measured.speeds[i]);
  const lengthless = links.filter((_, i) => !known(i) && measured.seconds[i] >= MIN_FFTT_S);
  report.noteLinks("rounding", raised, `a zero free-flow time became ${MIN_FFTT_S} s, at ${canonSpeed} m/s`);
  report.noteLinks(
    "rounding",
    clamped,
    `the speed was brought within ${slowest} to ${fastest} m/s by changing the length; the time is kept`,
  );
  if (anyKnown) report.noteLinks("speeds", lengthless, `no length, so driven at ${canonSpeed} m/s`);
  else report.note("speeds", `unknown, so every link is driven at ${canonSpeed} m/s and keeps its time`);

  return {
    id: links.map(({ id }) => id),
    tail: links.map(({ tail }) => tail),
    head: links.map(({ head }) => head),
    fftt,
    ...(anyKnown && { speed }),
  };
}

/** Times and speeds in SI units. A link's own time wins over its length and speed. */
function measure({ path, links, stated, where }: Links, keys: CommonKeys, report: ImportReport): Measured {
  for (const link of links) {
    const negative = (["time", "length", "speed"] as const).find((key) => link[key] < 0);
    if (negative)
      throw new InputError(`${where(link.row)}: the ${negative} is ${link[negative]}. Make it 0 or more.`);
    if (Number.isNaN(link.time) && !((link.length >= 0 || link.straight) && link.speed > 0)) {
      throw new InputError(
        `${where(link.row)}: link ${quoted(link.id)} has no free-flow time. Give it one, or a length and a speed above 0.`,
      );
    }
  }
  refuseInstantLinks(path, links);
  const lengthsAreTimes =
    !stated.length?.factor && links.every(({ length, time, units }) => length === time && !units?.length);
  const ignored = lengthsAreTimes && keys.length_unit === undefined;
  if (ignored) report.note("units", "lengths only repeat the times, and are not used");
  const needed: Record<Quantity, boolean> = {
    time: links.some(({ time, units }) => time >= 0 && !units?.time),
    length: !ignored && links.some(({ length, units }) => length > 0 && !units?.length),
    speed: links.some(
      ({ time, length, speed, units }) =>
        speed > 0 && !units?.speed && (Number.isNaN(time) || Number.isNaN(length)),
    ),
  };

  const units: Partial<Record<Quantity, Unit>> = {};
  const unstated: Quantity[] = [];
  for (const quantity of ["time", "length", "speed"] as const) {
    const given = keys[`${quantity}_unit`];
    const own = links.filter((link) => link.units?.[quantity]).length;
    report.noteCount("units", own, "link", `the ${quantity} is in the unit that its cell states`);
    if (!needed[quantity]) {
      if (given !== undefined) report.note("units", `${quantity}_unit is not needed for these links`);
      continue;
    }
    const unit = chooseUnit(path, quantity, given, stated[quantity]);
    if (unit) report.note("units", `${quantity} in ${(units[quantity] = unit).name}, by ${unit.by}`);
    else unstated.push(quantity);
  }
  if (unstated.length > 0) throw askForUnits(path, unstated);

  const hint =
    lengthsAreTimes && !ignored
      ? " These lengths only repeat the times, so --length-unit can be left out."
      : "";
  const measured = checkPlausible(path, units, (factors) => inUnits(links, factors), hint);
  const lengthless = links.filter(({ time, length }) => Number.isNaN(time) && Number.isNaN(length)).length;
  if (lengthless > 0)
    report.note(
      "times",
      `${counted(lengthless, "link")} with no length: the straight line between the nodes is used`,
    );
  const kmh = measured.speeds.map((speed) => speed * 3.6);
  if (median(measured.seconds) > 0)
    report.note("times", `free flow takes ${rangeText(measured.seconds, "s", 1)}`);
  if (median(kmh) > 0) report.note("speeds", rangeText(kmh, "km/h", 1));
  return measured;
}

/** Connectors may take no time. Where nearly the whole network takes none, its times were never filled in. */
function refuseInstantLinks(path: string, links: Link[]): void {
  const lengthOf = (some: Link[]): number => some.reduce((sum, { length }) => sum + (length || 0), 0);
  const roads = links.filter(({ connector }) => !connector);
  const instant = roads.filter(({ time }) => time === 0);
  const none = links.length > 0 && links.every(({ time }) => time === 0);
  if (!none && lengthOf(instant) <= MAX_INSTANT_SHARE * lengthOf(roads)) return;
  const which = none
    ? "every link has"
    : `links that make up over ${100 * MAX_INSTANT_SHARE}% of the network's length have`;
  throw new InputError(
    `${path}: ${which} a free-flow time of 0, so trips would take no time. Fill in the times. ` +
      "In a CSV table you may also leave them blank, and give lengths and speeds.",
  );
}

function inUnits(links: Link[], factors: Factors): Measured {
  const factor = (link: Link, quantity: Quantity): number =>
    link.units?.[quantity] ?? factors[quantity] ?? NaN;
  const metres = (link: Link): number =>
    Number.isNaN(link.length) ? link.straight! : link.length && link.length * factor(link, "length");
  const speed = (link: Link): number => link.speed * factor(link, "speed");
  const seconds = links.map((link) =>
    link.time >= 0 ? link.time * factor(link, "time") : metres(link) / speed(link),
  );
  return {
    seconds,
    speeds: links.map((link, i) =>
      link.time >= 0 && link.length >= 0 ? metres(link) / seconds[i] : speed(link),
    ),
    detour: median(links.map((link) => (link.length * factor(link, "length")) / (link.straight ?? NaN))),
  };
}
