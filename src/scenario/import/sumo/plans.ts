import { getOrInsert } from "../../../base/maps.ts";
import { list, refuse, required, text, type Element } from "../../../engines/sumo/files/elements.ts";
import { NATIVE } from "../../../engines/sumo/native/files.ts";
import type { Sources } from "../../../formats/sources.ts";
import { collect } from "../../../hash/digest.ts";
import { parseJson } from "../../../hash/json.ts";
import type { InstanceData, Submission } from "../../../substrate/types.ts";
import { readUserFile } from "./confine.ts";
import {
  departuresOf,
  inSeconds,
  isFlow,
  isVehicle,
  vehicleId,
  type Departures,
  type Pace,
  type Span,
} from "./departures.ts";
import { RouteBook } from "./distributions.ts";

/** How an import turned elements into vehicles, where an element alone does not tell. Each list is by element id. */
export interface Expansion {
  /** The vehicles that SUMO does not load, for a scale below 1 or a file out of order. They were dealt no route. */
  thinned?: string[];
  /** The ids of the copies that a scale made of a single vehicle. */
  copies?: [string, string[]][];
  paces?: [string, Pace][];
  /** The flows that began before the span. */
  cut?: [string, Cut][];
}

type Cut = Pick<Departures, "first" | "every" | "early">;

/** What an import did not make agents of: the vehicles with these ids, and all outside the span. */
export interface Unscored extends Span, Expansion {
  ids: string[];
}

/**
 * The plans in a SUMO route file. For a native scenario, whose own route files may be handed in, flows and
 * copies are expanded as at its import, the vehicles that it did not score are passed over, and departures are
 * rounded as they were then.
 */
export async function readRoutes(
  sources: Sources,
  path: string,
  native?: InstanceData["native"],
): Promise<Submission> {
  const listed = native?.[NATIVE.unscored];
  const record: Partial<Unscored> = listed ? (parseJson(await collect(listed.chunks())) as Unscored) : {};
  const [unscored, absent] = [new Set(record.ids), new Set(record.thinned)];
  const [copies, paces, cut] = [new Map(record.copies), new Map(record.paces), new Map(record.cut)];
  const book = new RouteBook();
  const shared = new Map<string | undefined, string[]>();
  const plans: Submission = { agent: [], depart: [], route: [] };
  const copyRows = new Set<number>();

  const add = (element: Element): void => {
    const own = required(element, "id");
    const departures = departuresOf(element, record, paces.get(own));
    if (departures?.count === 0) return;
    const ids = isFlow(element)
      ? Array.from({ length: departures?.count ?? 1 }, (_, i) => vehicleId(element, i))
      : [departures ? asSumoNumbers(own, departures.first, cut) : own, ...(copies.get(own) ?? [])];
    const routes = book.knowsRouteOf(element) ? book.routesOf(element) : undefined;
    ids.forEach((id, i) => {
      if (id === undefined || absent.has(id)) return;
      // An unscored vehicle took its turn in a distribution at the import, so it must take one now too.
      const dealt = departures && routes?.next();
      if (unscored.has(id)) return;
      if (!departures) refuse(element, "has no fixed departure. Write it in seconds.");
      const route =
        dealt ??
        book.routesOf(element)?.next() ??
        refuse(element, "has no route. Route the trips first, as duarouter does.");
      const time = departures.first + i * departures.every;
      // G2 compares departures more finely than SUMO's milliseconds.
      const written = isFlow(element) ? NaN : Number(text(element, "depart"));
      if (i > 0 && !isFlow(element)) copyRows.add(plans.agent.length);
      plans.agent.push(native || isFlow(element) ? id : element.attributes.id!);
      plans.depart.push(native || Number.isNaN(written) ? inSeconds(time) : written);
      plans.route.push(getOrInsert(shared, route.attributes.edges, () => list(route, "edges")));
    });
  };
  // Routes are dealt in the file's order, so all vehicles wait behind one whose route comes later.
  const waiting: Element[] = [];
  await readUserFile(sources, path, (element) => {
    if (element.name === "route" || element.name === "routeDistribution") book.add(element);
    else if (!isVehicle(element)) return;
    else if (waiting.length === 0 && book.knowsRouteOf(element)) add(element);
    else waiting.push(element);
  });
  waiting.forEach(add);
  return withoutListedCopies(plans, copyRows);
}

/**
 * SUMO numbers a flow's vehicles from the first that it inserts, and duarouter from the flow's own begin. The
 * departure tells which of them wrote `id`. `undefined` for a vehicle from before the span.
 */
function asSumoNumbers(id: string, time: number, cut: ReadonlyMap<string, Cut>): string | undefined {
  const [, flowId = "", number] = /^(.*)\.(\d+)$/.exec(id) ?? [];
  const flow = cut.get(flowId);
  if (!flow) return id;
  const i = Number(number) - flow.early;
  if (inSeconds(flow.first + i * flow.every) !== inSeconds(time)) return id;
  return i < 0 ? undefined : `${flowId}.${i}`;
}

/** A copy follows its original only if the file does not list it, as the output of a scaled run does. */
function withoutListedCopies(plans: Submission, copyRows: ReadonlySet<number>): Submission {
  if (copyRows.size === 0) return plans;
  const listed = new Set(plans.agent.filter((_, row) => !copyRows.has(row)));
  const stays = (_: unknown, row: number): boolean => !copyRows.has(row) || !listed.has(plans.agent[row]);
  return {
    agent: plans.agent.filter(stays),
    depart: plans.depart.filter(stays),
    route: plans.route.filter(stays),
  };
}
