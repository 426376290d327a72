// The published solver for DTALite: the engine's static assignment, then the method of successive averages.
import { InputError } from "../base/errors.ts";
import { groupsOf } from "../base/maps.ts";
import { byCodePoint } from "../base/text.ts";
import type { Trial } from "../certify/equilibrium/trial.ts";
import type { DtaliteSimulator } from "../engines/dtalite/simulator.ts";
import { digestOf } from "../hash/digest.ts";
import { submissionOf } from "../substrate/demand-gate.ts";
import { frozenField, routeArrival } from "../substrate/field.ts";
import { rowOf, rowsFrom } from "../substrate/rows.ts";
import type { FrozenField, Instance, Routes } from "../substrate/types.ts";
import { intervalOf } from "../substrate/visits.ts";
import { Simulations, type Simulation } from "./simulations.ts";
import type { SolverCode } from "./solver.ts";

const LEAST_GAIN_S = 1e-9;

export const published: SolverCode = {
  async allOrNothing(trial) {
    trial.workspace.progress({ type: "expect", runs: 1 });
    return submissionOf(trial.instance, await assignedRoutes(trial));
  },

  async solve(trial, { iterations }) {
    const { instance, workspace } = trial;
    const simulations = new Simulations(trial, iterations);
    let routes = await assignedRoutes(trial);
    let scoreLast: (() => Promise<unknown>) | undefined;
    while (simulations.left > 0) {
      const simulation = await simulations.run(routes, { exact: true, meanwhile: scoreLast });
      const { censor } = simulation.trace;
      if (censor) {
        throw new InputError(
          `${instance.settings.name} is refused, as the solver's simulation ${simulation.number} cannot be used: ` +
            `${censor.message} ${censor.advice}`,
        );
      }
      const field = frozenField(instance, routes, simulation.trace);
      scoreLast = () => simulations.score(simulation, { field });
      routes = await workspace.jobs.mainThread(() => Promise.resolve(nextRoutes(simulation, field)));
    }
    await scoreLast?.();
    return simulations.solution(routes);
  },
};

async function assignedRoutes(trial: Trial): Promise<Routes> {
  const simulator = (await trial.simulator()) as DtaliteSimulator;
  return (await trial.workspace.runner.run(simulator.assignment())).value;
}

/** After simulation n, one in n + 1 of each pair's agents that could gain takes its best route. Hashes say which. */
function nextRoutes({ day: instance, routes, number }: Simulation, field: FrozenField): Routes {
  const { origin, dest, data, hash } = instance;
  const next: ArrayLike<number>[] = Array.from(origin, (_, agent) => rowOf(routes, agent));
  const improvers = data.agents.id.flatMap((id, agent) => {
    const route = betterRoute(instance, field, routes, agent);
    return route ? { agent, route, rank: digestOf(`${hash};msa;${number - 1};${id}`) } : [];
  });
  for (const pair of groupsOf(improvers, ({ agent }) => `${origin[agent]} ${dest[agent]}`).values()) {
    const moving = Math.floor(pair.length * (1 / (number + 1)) + 0.5);
    pair.sort((a, b) => byCodePoint(a.rank, b.rank));
    for (const { agent, route } of pair.slice(0, moving)) next[agent] = route;
  }
  return rowsFrom(next);
}

/**
 * The agent's best route, if that beats its own. Times are whole seconds, so routes often tie, and the certifier's
 * search may take any of them. This one tries walks in the reference's order, last edge first, to get its plans.
 * Past `walk_count_bound` walks it keeps the best so far.
 */
function betterRoute(
  instance: Instance,
  field: FrozenField,
  routes: Routes,
  agent: number,
): number[] | undefined {
  const { settings, data, origin, dest, head, outEdges } = instance;
  const depart = data.agents.depart[agent];
  const cell = (edge: number, time: number): number =>
    edge * settings.n_intervals + intervalOf(settings, time);
  const start = (edge: number): number => depart + field.originWait[cell(edge, depart)];

  let arrival = routeArrival(instance, field, routes, agent, start(routes.items[routes.start[agent]]));
  arrival -= LEAST_GAIN_S;
  let best: number[] | undefined;
  let budget = settings.walk_count_bound;
  const walk: number[] = [];
  function extend(node: number, time: number): void {
    for (let at = outEdges.start[node + 1] - 1; at >= outEdges.start[node] && budget-- > 0; at--) {
      const edge = outEdges.items[at];
      const enter = walk.length === 0 ? start(edge) : time;
      const exit = enter + field.cost[cell(edge, enter)];
      if (exit >= arrival) continue;
      walk.push(edge);
      if (head[edge] === dest[agent]) [best, arrival] = [[...walk], exit];
      else if (walk.length < settings.walk_bound) extend(head[edge], exit);
      walk.pop();
    }
  }
  extend(origin[agent], depart);
  return best;
}
