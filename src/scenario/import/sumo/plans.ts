import { list, refuse, text, type Element } from "../../../engines/sumo/files/elements.ts";
import { NATIVE } from "../../../engines/sumo/native/files.ts";
import type { Sources } from "../../../formats/sources.ts";
import { collect } from "../../../hash/digest.ts";
import { parseJson } from "../../../hash/json.ts";
import type { InstanceData, Submission } from "../../../substrate/types.ts";
import { readUserFile } from "./confine.ts";
import { departuresOf, flowsIn, inSeconds, isFlow, vehicleId, within, type Span } from "./departures.ts";
import { RouteBook } from "./distributions.ts";

/** What an import did not make agents of: the vehicles with these ids, and all outside the span. */
export interface Unscored extends Span {
  ids: string[];
  /** Taken out by the scale, before routes were dealt. */
  thinned?: string[];
}

/**
 * The plans in a SUMO route file. For a native scenario, whose own route files may be handed in, the
 * vehicles that its import did not score are passed over, and departures are rounded as they were then.
 */
export async function readRoutes(
  sources: Sources,
  path: string,
  native?: InstanceData["native"],
): Promise<Submission> {
  const listed = native?.[NATIVE.unscored];
  const { ids, thinned, ...span }: Partial<Unscored> = listed
    ? (parseJson(await collect(listed.chunks())) as Unscored)
    : {};
  const [unscored, absent] = [new Set(ids), new Set(thinned)];
  const book = new RouteBook();
  const shared = new Map<string | undefined, string[]>();
  const plans: Submission = { agent: [], depart: [], route: [] };

  const add = (element: Element): void => {
    const departures = departuresOf(element, span);
    const [from, to] = departures ? within(element, departures, span) : [0, 1];
    let routes: (() => Element) | undefined;
    for (let i = from; i < to; i++) {
      const id = vehicleId(element, i);
      if (absent.has(id)) continue;
      if (unscored.has(id)) {
        // It took its turn in a distribution at the import, and the vehicles after it must get the same routes now.
        if (departures && book.knowsRouteOf(element)) (routes ??= book.routesOf(element))?.();
        continue;
      }
      if (!departures) refuse(element, "has no fixed departure. Write it in seconds.");
      routes ??=
        book.routesOf(element) ?? refuse(element, "has no route. Route the trips first, as duarouter does.");
      const route = routes();
      const edges = route.attributes.edges;
      if (!shared.has(edges)) shared.set(edges, list(route, "edges"));
      const time = departures.first + i * departures.every;
      // G2 compares departures more finely than SUMO's milliseconds.
      const written = isFlow(element) ? NaN : Number(text(element, "depart"));
      plans.agent.push(native || isFlow(element) ? id : element.attributes.id!);
      plans.depart.push(native || Number.isNaN(written) ? inSeconds(time) : written);
      plans.route.push(shared.get(edges)!);
    }
  };
  const waiting: Element[] = [];
  const take = (element: Element): void => {
    if (element.name === "route" || element.name === "routeDistribution") book.add(element);
    else if (element.name === "interval") flowsIn(element).forEach(take);
    else if (/^(vehicle|trip|flow)$/.test(element.name)) {
      if (book.knowsRouteOf(element)) add(element);
      else waiting.push(element);
    }
  };
  await readUserFile(sources, path, take);
  waiting.forEach(add);
  return plans;
}
