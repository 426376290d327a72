import { InputError } from "../base/errors.ts";
import { getOrInsert } from "../base/maps.ts";
import { quoted } from "../base/text.ts";
import { problemOf, type Problem } from "../substrate/best-responses.ts";
import { tripKey } from "../substrate/reach.ts";
import { rowOf, rowsFrom } from "../substrate/rows.ts";
import type { FrozenField, Instance, Measurements, Routes } from "../substrate/types.ts";
import { findBestResponses, type BestResponses } from "./score.ts";

/** Seconds: later than any real arrival. */
const NEVER = 1e9;

/** Searches on this thread alone, and gives `onBetter` the best walk of each agent that has a better one. */
export function findBetterWalks(
  problem: Problem,
  onBetter: (agent: number, walk: number[]) => void,
  signal?: AbortSignal,
): Promise<BestResponses> {
  return findBestResponses(problem, {
    signal,
    onWalk(agent, { upper, walk, hops }) {
      if (upper < problem.driven[agent]) onBetter(agent, walk.slice(0, hops));
    },
  });
}

/** All or nothing: each agent's fastest route on empty roads. */
export async function freeFlowRoutes(instance: Instance): Promise<Routes> {
  const { origin, data, settings } = instance;
  // One interval is the whole of a field that never changes.
  const timeless = { ...instance, settings: { ...settings, n_intervals: 1 } };
  const cost = Float64Array.from(data.edges.fftt);
  const none = { start: new Int32Array(origin.length + 1), items: new Int32Array(1) };
  const field = { cost, originWait: new Float64Array(cost.length) };
  const problem = problemOf(timeless, none, field);

  const leaders = new Map<string, number>();
  const leader = origin.map((_, agent) => getOrInsert(leaders, tripKey(instance, agent), () => agent));
  const walks = new Map<number, number[]>();
  const order = problem.order.filter((agent) => leader[agent] === agent);
  await findBetterWalks({ ...problem, order, driven: problem.driven.fill(NEVER) }, (agent, walk) =>
    walks.set(agent, walk),
  );
  return rowsFrom(
    Array.from(leader, (agent) => {
      const walk = walks.get(agent);
      if (walk) return walk;
      throw new InputError(
        `No route was found for agent ${quoted(data.agents.id[agent])} within walk_bound. Raise it.`,
      );
    }),
  );
}

/** Gives `onBetter` a better walk on `field` for each agent that has one, of those for which `looks` holds. */
export async function lookForBetter(
  instance: Instance,
  routes: Routes,
  field: FrozenField,
  measurements: Measurements | undefined,
  looks: (agent: number) => boolean,
  onBetter: (agent: number, walk: number[]) => void,
): Promise<void> {
  const problem = problemOf(instance, routes, field, measurements, looks);
  // A good route will do, so nothing is spent on proving it the best.
  await findBetterWalks({ ...problem, budget: 0 }, onBetter);
}

/** The routes after the agents for which `looks` holds have moved to their best responses on `field`. */
export async function reroute(
  instance: Instance,
  routes: Routes,
  field: FrozenField,
  measurements: Measurements,
  looks: (agent: number) => boolean,
): Promise<Routes> {
  const next: ArrayLike<number>[] = Array.from(instance.origin, (_, agent) => rowOf(routes, agent));
  await lookForBetter(instance, routes, field, measurements, looks, (agent, walk) => (next[agent] = walk));
  return rowsFrom(next);
}
