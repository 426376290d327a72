// Rerouters that close edges or lanes for the whole run. A replay has no rerouters, so these closures are written into
// the network's lane permissions.
import { getOrInsert } from "../../../base/maps.ts";
import { counted, quoted } from "../../../base/text.ts";
import {
  amount,
  childrenNamed,
  flag,
  list,
  milliseconds,
  refuse,
  required,
  text,
  type Element,
} from "../../../engines/sumo/files/elements.ts";
import { className } from "../../../engines/sumo/files/network.ts";
import type { ImportReport } from "../report.ts";
import { departuresOf, isVehicle, type Span } from "./departures.ts";

/** The classes that may use a lane: only those named, or all but those. */
interface Classes {
  only: boolean;
  named: string[];
}

const CLOSING = /^closing(Lane)?Reroute$/;

export class Closures {
  /** The rerouters whose closures have been written into the network. */
  readonly rerouters = new Set<Element>();
  /** The closing elements, by their own name and the id that they close. */
  readonly #closing = new Map<string, Element[]>();
  readonly #applied = new Set<Element>();
  #edge = "";

  /** `traffic` holds the elements of each file. Other trips depart within the range that `others` gives. */
  constructor(
    definitions: readonly Element[],
    traffic: readonly Iterable<Element>[],
    others: () => [number, number],
    span: Span,
  ) {
    const rerouters = definitions.filter(({ name }) => name === "rerouter");
    if (rerouters.length === 0) return;
    const run = departureRange(traffic, others(), span);
    for (const rerouter of rerouters) {
      const closing = lastingClosures(rerouter, run);
      if (closing.length > 0) this.rerouters.add(rerouter);
      for (const element of closing) {
        getOrInsert(this.#closing, `${element.name} ${required(element, "id")}`, () => []).push(element);
      }
    }
  }

  /** Is given the network's elements as they open, and narrows the permissions of each lane that is closed. */
  apply(element: Element): void {
    if (this.#closing.size === 0) return;
    if (element.name === "edge") this.#edge = required(element, "id");
    if (element.name !== "lane") return;
    const closing = [`closingReroute ${this.#edge}`, `closingLaneReroute ${required(element, "id")}`].flatMap(
      (key) => this.#closing.get(key) ?? [],
    );
    if (closing.length === 0) return;
    for (const closure of closing) this.#applied.add(closure);
    const { only, named } = [element, ...closing].map(classesOf).reduce(common);
    const others = Object.entries(element.attributes).filter(
      ([key]) => key !== "allow" && key !== "disallow",
    );
    if (named.length > 0) others.push([only ? "allow" : "disallow", named.join(" ")]);
    else if (only) others.push(["disallow", "all"]);
    element.attributes = Object.fromEntries(others);
  }

  /** To be called once the network has been read. */
  finish(report: ImportReport): void {
    const all = [...this.#closing.values()];
    const unknown = all.flat().find((closure) => !this.#applied.has(closure));
    if (unknown) {
      refuse(
        unknown,
        `names no ${unknown.name === "closingReroute" ? "edge" : "lane"} of the network. Correct it.`,
      );
    }
    if (all.length === 0) return;
    report.note(
      "closures",
      `Rerouters close ${counted(all.length, "edge or lane", "edges or lanes")}, such as ` +
        `${quoted(required(all[0][0], "id"))}. Each is closed for the whole replay, and every driver knows of it.`,
    );
  }
}

function departureRange(
  traffic: readonly Iterable<Element>[],
  [earliest, latest]: [number, number],
  span: Span,
): [number, number] {
  for (const file of traffic) {
    for (const element of file) {
      const departures = isVehicle(element) ? departuresOf(element, span) : undefined;
      if (!departures?.count) continue;
      earliest = Math.min(earliest, departures.first);
      latest = Math.max(latest, departures.first + (departures.count - 1) * departures.every);
    }
  }
  return [earliest, latest];
}

/** A rerouter's closing elements, if it does nothing else, and does that for all vehicles while any departs. */
function lastingClosures(rerouter: Element, [earliest, latest]: [number, number]): Element[] {
  const selective =
    (amount(rerouter, "probability") ?? 1) < 1 ||
    ["vTypes", "timeThreshold"].some((key) => !/^0*(\.0*)?$/.test(text(rerouter, key) ?? "")) ||
    flag(rerouter, "off");
  const intervals = childrenNamed(rerouter, "interval");
  const lasts = (interval: Element): boolean =>
    (milliseconds(interval, "begin") ?? 0) <= earliest &&
    (milliseconds(interval, "end") ?? Infinity) > latest &&
    interval.children.every(({ name }) => CLOSING.test(name));
  return !selective && intervals.every(lasts) ? intervals.flatMap(({ children }) => children) : [];
}

function classesOf(element: Element): Classes {
  const only = text(element, "allow") !== undefined;
  const named = list(element, only ? "allow" : "disallow").map(className);
  // SUMO would leave a closed lane open to the class authority, but its mesoscopic model takes a lane's capacity
  // away only if no class may use it.
  if (named.length === 0) return { only: CLOSING.test(element.name), named };
  return named.includes("all") ? { only: !only, named: [] } : { only, named };
}

/** The vehicle classes that both `a` and `b` allow. */
function common(a: Classes, b: Classes): Classes {
  if (a.only) return { only: true, named: a.named.filter((name) => b.named.includes(name) === b.only) };
  return b.only ? common(b, a) : { only: false, named: [...new Set([...a.named, ...b.named])] };
}
