import type { Trial } from "../certify/equilibrium/trial.ts";
import { reroute } from "../certify/reroute.ts";
import { uniform } from "../substrate/draws.ts";
import { frozenField } from "../substrate/field.ts";
import type { FrozenField } from "../substrate/types.ts";
import { firstRoutes, Simulations } from "./simulations.ts";
import type { Brief, Solution } from "./solver.ts";

/** The weight of the latest day in the running mean of the fields. */
const WEIGHT = 0.3;

/**
 * Simulates a fresh day each time, then moves some agents to their best responses on the running mean of the fields.
 * The more an agent would save, the likelier it moves, so the steps shrink as the gap does.
 */
export async function solve(trial: Trial, brief: Brief): Promise<Solution> {
  const { instance, workspace } = trial;
  const simulations = new Simulations(trial, brief.iterations);
  let routes = await firstRoutes(trial, brief);
  let mean: FrozenField | undefined;
  for (;;) {
    const simulation = await simulations.run(routes);
    const { metrics } = await simulations.score(simulation);
    const met = brief.maxGap !== null && (metrics.rg_d1 ?? Infinity) <= brief.maxGap / 2;
    if (met || simulations.left === 0) return simulations.solution(routes);

    const { number, day, trace } = simulation;
    const field = frozenField(day, routes, trace);
    for (const key of ["cost", "originWait"] as const) {
      mean?.[key].forEach((old, cell) => (field[key][cell] = old + WEIGHT * (field[key][cell] - old)));
    }
    mean = field;
    const lot = (agent: number): number => uniform(instance.settings.seed, number, agent);
    const share = Math.min(0.5, 2 / (number + 2));
    routes = await workspace.jobs.mainThread(() =>
      reroute(instance, simulation.routes, field, trace.measurements, {
        looks: (agent) => lot(agent) < share,
        takes: (agent, saving) => lot(agent) < saving * 2 * share,
      }),
    );
  }
}
