import { setImmediate as nextTurn } from "node:timers/promises";
import { InputError } from "../base/errors.ts";
import { getOrInsert } from "../base/maps.ts";
import { quoted } from "../base/text.ts";
import { batchCount, problemOf, Responder, type Problem } from "../substrate/best-responses.ts";
import { tripKey } from "../substrate/reach.ts";
import { rowOf, rowsFrom } from "../substrate/rows.ts";
import type { FrozenField, Instance, Measurements, Routes } from "../substrate/types.ts";

/** Seconds: later than any real arrival. */
const NEVER = 1e9;
/** Batches between two chances for a signal to be heard. */
const TURN = 64;

type OnWalk = (agent: number, walk: number[]) => void;

async function search(problem: Problem, onWalk: OnWalk): Promise<void> {
  const unused = new Float64Array(problem.depart.length);
  const responder = new Responder(problem, { lower: unused, upper: unused }, (agent, trip) => {
    if (trip.upper < problem.driven[agent]) onWalk(agent, trip.walk.slice(0, trip.hops));
  });
  for (let batch = 0; batch < batchCount(problem); batch++) {
    responder.solve(batch);
    if (batch % TURN === TURN - 1) await nextTurn();
  }
}

/** All or nothing: each agent's fastest route on empty roads. */
export async function freeFlowRoutes(instance: Instance): Promise<Routes> {
  const { origin, data, settings } = instance;
  // One interval is the whole of a field that never changes.
  const timeless = { ...instance, settings: { ...settings, n_intervals: 1 } };
  const cost = Float64Array.from(data.edges.fftt);
  const none = { start: new Int32Array(origin.length + 1), items: new Int32Array(1) };
  const field = { cost, originWait: new Float64Array(cost.length) };
  const problem = problemOf(timeless, none, field, { travelTime: cost } as Measurements);

  const leaders = new Map<string, number>();
  const leader = origin.map((_, agent) => getOrInsert(leaders, tripKey(instance, agent), () => agent));
  const walks = new Map<number, number[]>();
  const order = problem.order.filter((agent) => leader[agent] === agent);
  await search({ ...problem, order, driven: problem.driven.fill(NEVER) }, (agent, walk) =>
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

/** The routes after the agents for which `looks` holds have moved to their best responses on `field`. */
export async function reroute(
  instance: Instance,
  routes: Routes,
  field: FrozenField,
  measurements: Measurements,
  looks: (agent: number) => boolean,
): Promise<Routes> {
  const problem = problemOf(instance, routes, field, measurements);
  const next: ArrayLike<number>[] = Array.from(problem.depart, (_, agent) => rowOf(routes, agent));
  const order = problem.order.filter(looks);
  // A good route will do, so nothing is spent on proving it the best.
  await search({ ...problem, order, budget: 0 }, (agent, walk) => (next[agent] = walk));
  return rowsFrom(next);
}
