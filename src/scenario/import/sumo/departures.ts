// When the vehicles of a `vehicle`, `trip` or `flow` depart, by SUMO's own arithmetic. Times are in milliseconds.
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

/** The part of the day that is simulated. SUMO's steps are at `begin`, `begin + step` and so on, before `end`. */
export interface Span {
  begin?: number;
  end?: number;
  step?: number;
}

/** What a flow's times depend on, beside its own attributes and the span. */
export interface Pace {
  /** The configuration's scale times that of the flow's vehicle type. */
  scale: number;
  /** How long a random flow waits for its first vehicle, as a share of the time between two. */
  phase: number;
}

/** The vehicles that depart within the span: the `i`th at `first + i * every`. */
export interface Departures {
  first: number;
  every: number;
  count: number;
  /** How many more would depart before the span, and how many after it. */
  early: number;
  late: number;
  /** Whether SUMO discards the element as soon as it has read it, since nothing of it is left at the begin. */
  spent: boolean;
  /** Whether SUMO would draw the times at random. Ours are evenly spaced, at the same mean rate. */
  random: boolean;
  /** The phase for the next random flow, which makes up for the fraction of a vehicle that this one was off by. */
  nextPhase: number;
}

export const OUTSIDE_SPAN = "they depart outside the configuration's begin and end";

const DAY = 86_400_000;
const DEFAULT_STEP = 1000;
/** Keeps a mean that is whole but for rounding error from gaining a vehicle. */
const SLACK = 1e-9;

export function isFlow({ name }: Element): boolean {
  return /^(flow|personFlow|containerFlow)$/.test(name);
}

export function isVehicle({ name }: Element): boolean {
  return /^(vehicle|trip|flow)$/.test(name);
}

/** The id of a flow's `i`th vehicle within the span, or a single vehicle's own. */
export function vehicleId(element: Element, i: number): string {
  return isFlow(element) ? `${required(element, "id")}.${i}` : required(element, "id");
}

/** A departure in seconds, to the 0.01 s that SUMO's files keep. */
export function inSeconds(time: number): number {
  return Math.round(time / 10) / 100;
}

/** The first step at or after `time`. */
export function stepFrom(time: number, { begin = 0, step = DEFAULT_STEP }: Span): number {
  return begin + Math.max(0, Math.ceil((time - begin) / step)) * step;
}

/** The last step before `time`. */
export function stepBefore(time: number, span: Span): number {
  return stepFrom(time, span) - (span.step ?? DEFAULT_STEP);
}

/** SUMO rounds a departure up to a multiple of the step, and inserts the vehicle only if a step is still to come then. */
function lastDeparture(span: Span): number {
  const { end, step = DEFAULT_STEP } = span;
  return end === undefined ? Infinity : Math.floor(stepBefore(end, span) / step) * step;
}

/** Whether SUMO would insert a single vehicle that departs at `time`. */
export function departsWithin(time: number, span: Span): boolean {
  return time >= (span.begin ?? 0) && time <= lastDeparture(span);
}

/** How many of some evenly spaced vehicles depart at or before `time`. */
export function departedBy(
  time: number,
  { first, every, count }: Pick<Departures, "first" | "every" | "count">,
): number {
  if (time < first) return 0;
  return every === 0 ? count : Math.min(count, Math.floor((time - first) / every) + 1);
}

/** A vehicle's `depart` or a flow's `begin`; `undefined` if it waits for a passenger, a container or a train to split. */
export function startOf(element: Element, span: Span): number | undefined {
  const key = isFlow(element) ? "begin" : "depart";
  const written = isFlow(element) ? (text(element, key) ?? "begin") : required(element, key);
  if (/^(triggered|containerTriggered|split)$/.test(written)) return undefined;
  return written === "begin" ? (span.begin ?? 0) : milliseconds(element, key);
}

/** `undefined` if the element has no start. A scale does not copy a single vehicle here: see `loadAsSumoDoes`. */
export function departuresOf(
  element: Element,
  span: Span,
  pace: Pace = { scale: 1, phase: 0 },
): Departures | undefined {
  const start = startOf(element, span);
  if (start === undefined) return undefined;
  const spent = start < (span.begin ?? 0);
  const early = Number(spent);
  const all = isFlow(element)
    ? { ...flowFrom(start, element, span, pace), late: 0 }
    : {
        first: start,
        every: 0,
        count: 1 - early,
        early,
        late: 0,
        spent,
        random: false,
        nextPhase: pace.phase,
      };
  const count = departedBy(lastDeparture(span), all);
  if (!(count <= LIMITS.agents)) {
    refuse(element, `has more than the limit of ${grouped(LIMITS.agents)} vehicles. Lower its rate.`);
  }
  return count === all.count ? all : { ...all, count, late: all.count - count };
}

/** A flow's vehicles from the span's begin to the flow's own end. */
function flowFrom(
  start: number,
  flow: Element,
  span: Span,
  { scale, phase }: Pace,
): Omit<Departures, "late"> {
  const ownEnd = milliseconds(flow, "end");
  if (ownEnd !== undefined && ownEnd < start) refuse(flow, "ends before it begins. Correct its times.");
  const number = amount(flow, "number");
  if (number !== undefined && !Number.isInteger(number)) refuse(flow, "has a fractional number. Round it.");
  const rate = rateOf(flow);
  if (!rate && number === undefined) {
    refuse(flow, "has no number, period, vehsPerHour or probability. Add one.");
  }
  const endless = rate && number !== undefined && (ownEnd === undefined || rate.kind === "poisson");
  const end = endless ? Infinity : Math.max(start, ownEnd ?? span.end ?? start + DAY);
  const period = rate?.period ?? Math.floor((end - start) / Math.max(1, number!));
  const random = rate !== undefined && rate.kind !== "even";
  const common = { first: start, every: 0, count: 0, early: 0, spent: false, random, nextPhase: phase };
  if (period === Infinity) return common;

  const total = number ?? Math.ceil((end - start) / period);
  const begin = Math.max(start, span.begin ?? 0);
  // SUMO passes over the vehicles before its begin at the flow's own rate, and scales only what is left. A
  // flow by probability starts to count its number at the begin.
  const skips = begin > start && !(rate?.kind === "probability" && number !== undefined);
  const early = skips ? Math.min(total, Math.ceil((begin - start) / period)) : 0;
  if (early === total || scale === 0) return { ...common, early, spent: early === total };
  const wanted = Math.max(0, Math.round(total * scale) - early);
  if (!random) {
    const paced = { first: start + early * period, every: Math.floor(period / scale), count: wanted };
    return { ...common, ...paced, early, count: departedBy(stepFrom(end, span), paced) };
  }

  const every = period / scale;
  const mean = Math.max(0, end - begin) / every;
  const fitting = (wait: number): number => Math.max(0, Math.ceil(mean - wait - SLACK));
  if (number !== undefined) {
    // A vehicle that a scale below 1 takes out of a flow by probability still uses up one of its scaled number.
    const kept = rate.kind === "probability" ? Math.round(wanted * Math.min(1, scale)) : wanted;
    return { ...common, first: begin, every, early, count: Math.min(kept, fitting(0)) };
  }
  const count = fitting(phase);
  const nextPhase = phase + count - mean;
  return {
    ...common,
    first: begin + phase * every,
    every,
    count,
    early,
    nextPhase: nextPhase > SLACK ? nextPhase : 0,
  };
}

/** The mean time between a flow's vehicles, and how SUMO spaces them. */
function rateOf(flow: Element): { period: number; kind: "even" | "probability" | "poisson" } | undefined {
  const poisson = /^exp\((.*)\)$/.exec(text(flow, "period") ?? "")?.[1];
  if (poisson) {
    return {
      period: 1000 / amount({ ...flow, attributes: { period: poisson } }, "period")!,
      kind: "poisson",
    };
  }
  const probability = amount(flow, "probability");
  if (probability !== undefined) return { period: 1000 / probability, kind: "probability" };
  const hourly = ["vehsPerHour", "perHour", "personsPerHour", "containersPerHour"].find((key) =>
    text(flow, key),
  );
  const period = hourly ? Math.round((3600 / amount(flow, hourly)!) * 1000) : milliseconds(flow, "period");
  return period === undefined ? undefined : { period, kind: "even" };
}
