import { grouped } from "../../../base/text.ts";
import {
  amount,
  milliseconds,
  refuse,
  required,
  text,
  type Element,
} from "../../../engines/sumo/files/elements.ts";
import { LIMITS } from "../../../substrate/limits.ts";

/** The part of the day that is simulated, in milliseconds. */
export interface Span {
  begin?: number;
  end?: number;
}

/** When an element's vehicles leave, in milliseconds: the `i`th at `first + i * every`. */
interface Departures {
  first: number;
  every: number;
  count: number;
  /** Whether SUMO would draw the times at random. Ours are evenly spaced, at the same mean rate. */
  random: boolean;
}

const DAY = 86_400_000;
const HOUR = 3_600_000;

export function isFlow({ name }: Element): boolean {
  return /^(flow|personFlow|containerFlow)$/.test(name);
}

/** The flows of an `interval`, which lends them its times. */
export function flowsIn({ attributes: { begin, end }, children }: Element): Element[] {
  return children.map((flow) => ({ ...flow, attributes: { begin, end, ...flow.attributes } }));
}

/** The id that SUMO gives to an element's `i`th vehicle. */
export function vehicleId(element: Element, i: number): string {
  return isFlow(element) ? `${required(element, "id")}.${i}` : required(element, "id");
}

/** A departure in seconds, to the 0.01 s that SUMO's files keep. */
export function inSeconds(time: number): number {
  return Math.round(time / 10) / 100;
}

/** `undefined` for a vehicle that waits for a passenger, a container or a train to split. */
export function departuresOf(element: Element, span: Span): Departures | undefined {
  const key = isFlow(element) ? "begin" : "depart";
  const written = isFlow(element) ? (text(element, key) ?? "begin") : required(element, key);
  if (/^(triggered|containerTriggered|split)$/.test(written)) return undefined;
  const first = written === "begin" ? (span.begin ?? 0) : milliseconds(element, key)!;
  if (!isFlow(element)) return { first, every: 0, count: 1, random: false };

  const ownEnd = milliseconds(element, "end");
  if (ownEnd !== undefined && ownEnd < first) refuse(element, "ends before it begins. Correct its times.");
  const length = Math.max(0, (ownEnd ?? span.end ?? first + DAY) - first);
  const number = amount(element, "number");
  if (number !== undefined && !Number.isInteger(number))
    refuse(element, "has a fractional number. Round it.");
  const rate = rateOf(element);
  if (!rate && number === undefined) {
    refuse(element, "has no number, period, vehsPerHour or probability. Add one.");
  }
  const every = rate?.every ?? Math.floor(length / Math.max(1, number!));
  const fitting =
    rate && (number === undefined || ownEnd !== undefined) ? Math.ceil(length / every) : Infinity;
  if (every === Infinity) return { first, every: 0, count: 0, random: false };
  const count = Math.min(number ?? Infinity, fitting);
  return { first, every, count, random: rate?.random ?? false };
}

/** The numbers of the vehicles that depart within the span: from the first up to, but not including, the second. */
export function within(element: Element, { first, every, count }: Departures, span: Span): [number, number] {
  const before = (time: number): number =>
    time <= first ? 0 : Math.min(count, Math.ceil((time - first) / every));
  const [from, to] = [before(span.begin ?? 0), span.end === undefined ? count : before(span.end)];
  if (!(to - from <= LIMITS.agents)) {
    refuse(element, `has more than the limit of ${grouped(LIMITS.agents)} vehicles. Lower its rate.`);
  }
  return [from, Math.max(from, to)];
}

function rateOf(flow: Element): Pick<Departures, "every" | "random"> | undefined {
  const poisson = /^exp\((.*)\)$/.exec(text(flow, "period") ?? "")?.[1];
  const perSecond = amount(
    poisson ? { ...flow, attributes: { period: poisson } } : flow,
    poisson ? "period" : "probability",
  );
  if (perSecond !== undefined) return { every: 1000 / perSecond, random: true };
  const hourly = ["vehsPerHour", "perHour", "personsPerHour", "containersPerHour"].find((key) =>
    text(flow, key),
  );
  const every = hourly ? Math.round(HOUR / amount(flow, hourly)!) : milliseconds(flow, "period");
  return every === undefined ? undefined : { every, random: false };
}
