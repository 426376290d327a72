// The order in which SUMO loads traffic. It decides which vehicles a scale copies or takes out, and which
// are passed over because their file is not sorted.
import { text, type Element } from "../../../engines/sumo/files/elements.ts";
import {
  departedBy,
  isFlow,
  isVehicle,
  startOf,
  stepBefore,
  stepFrom,
  type Departures,
  type Span,
} from "./departures.ts";

/** What loading needs of a vehicle, a person, a container or a flow of them. One is held for each, so it is small. */
export interface Traffic {
  kind: "single" | "flow" | "traveller";
  scale: number;
  /** The departures of a flow of vehicles. */
  flow: Departures | undefined;
  spent: boolean;
  /** The time by which it is sorted in its file, if it gives one. */
  start: number | undefined;
  /** Whether it serves a public transport line, which may be listed ahead of its time. */
  onLine: boolean;
  /** How many vehicles the scale makes of a single one. Loading sets it. */
  copies: number;
  /** Whether SUMO comes to it too late, behind a later departure in its route file. Loading sets it. */
  unsorted: boolean;
}

export interface LoadingOptions extends Span {
  /** SUMO's `route-steps`: how far ahead it reads route files, in milliseconds. With 0 it reads them whole. */
  lookAhead?: number;
  /** Whether unsorted traffic is loaded all the same, as it is by duarouter. */
  keepUnsorted: boolean;
}

const DEFAULT_LOOK_AHEAD = 200_000;

export function trafficOf(
  element: Element,
  scale: number,
  departures: Departures | undefined,
  span: Span,
): Traffic {
  const kind = !isVehicle(element) ? "traveller" : isFlow(element) ? "flow" : "single";
  const timed = text(element, isFlow(element) ? "begin" : "depart") !== "begin";
  return {
    kind,
    scale,
    flow: kind === "flow" ? departures : undefined,
    spent: departures?.spent ?? false,
    start: timed ? startOf(element, span) : undefined,
    onLine: text(element, "line") !== undefined,
    copies: 1,
    unsorted: false,
  };
}

/** Sets each element's `copies` and `unsorted`. `routes` holds the traffic of each route file. */
export function loadAsSumoDoes(
  additional: readonly Traffic[],
  routes: readonly (readonly Traffic[])[],
  options: LoadingOptions,
): void {
  const { begin = 0, end = Infinity, lookAhead = DEFAULT_LOOK_AHEAD } = options;
  const flows: Departures[] = [];
  let singles = 0;
  /** SUMO makes a flow's vehicles as they depart, so those of earlier steps count as loaded. */
  let fromFlows: number | undefined = 0;
  let running = 0;
  let now = begin;

  /** Whether SUMO keeps anything of it. */
  const load = (traffic: Traffic): boolean => {
    const { kind, flow, scale } = traffic;
    if (flow) flows.push(flow);
    if (kind !== "single") return true;
    if (Number.isInteger(scale)) traffic.copies = scale;
    else {
      fromFlows ??= flows
        .slice(0, running)
        .reduce((sum, flow) => sum + departedBy(stepBefore(now, options), flow), 0);
      traffic.copies = quota(scale, singles + fromFlows);
    }
    singles += Math.max(1, traffic.copies);
    return traffic.copies > 0;
  };

  for (const traffic of lookAhead > 0 ? additional : [...additional, ...routes.flat()]) {
    if (!traffic.spent) load(traffic);
  }
  let files = lookAhead > 0 ? routes.map((list) => ({ list, next: 0, latest: -1 })) : [];
  let horizon = begin;
  while (files.length > 0) {
    for (const file of files) {
      while (file.latest <= horizon && file.next < file.list.length) {
        const traffic = file.list[file.next++];
        const { start, spent, onLine } = traffic;
        if (spent) continue;
        traffic.unsorted = now >= end || (start !== undefined && start < file.latest);
        if (traffic.unsorted && !options.keepUnsorted) continue;
        if (load(traffic) && start !== undefined && !onLine) file.latest = Math.max(file.latest, start);
      }
    }
    files = files.filter(({ latest }) => latest > horizon);
    const due = Math.min(...files.map(({ latest }) => latest));
    now = stepFrom(due, options);
    horizon = Math.max(due + lookAhead, now);
    [fromFlows, running] = [undefined, flows.length];
  }
}

/** How many vehicles SUMO makes of one, when it has loaded `before` others. It keeps a scale to thousandths. */
function quota(scale: number, before: number): number {
  const whole = Math.floor(scale);
  const thousandths = Math.round((scale - whole) * 1000);
  const turn = scale > 1 ? Math.floor((before + 1) / scale) : before;
  return whole + Number((turn * thousandths) % 1000 < thousandths);
}
