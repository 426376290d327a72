// The two textbook solvers, as yardsticks. Neither is tuned.
import { reroute } from "../certify/reroute.ts";
import { uniform } from "../substrate/draws.ts";
import { frozenField } from "../substrate/field.ts";
import { firstRoutes, Simulations, type Simulation } from "./simulations.ts";
import type { SolverCode } from "./solver.ts";

/** Every agent on its fastest route through empty roads. It simulates nothing, so it keeps any start as it is. */
export const allOrNothing: SolverCode = {
  solve: async (trial, brief) => new Simulations(trial, 0).solution(await firstRoutes(trial, brief)),
};

/** The method of successive averages: after simulation n, one agent in n + 1 takes its best response. */
export const msa: SolverCode = {
  async solve(trial, brief) {
    const { instance, workspace } = trial;
    const simulations = new Simulations(trial, brief.iterations);
    let routes = await firstRoutes(trial, brief);
    let unscored: Simulation | undefined;
    const scoreLast = async (): Promise<unknown> => unscored && simulations.score(unscored);
    while (simulations.left > 0) {
      const simulation = await simulations.run(routes, { exact: true, meanwhile: scoreLast });
      const { number, trace } = (unscored = simulation);
      routes = await workspace.jobs.mainThread(() =>
        reroute(
          instance,
          simulation.routes,
          frozenField(instance, simulation.routes, trace),
          trace.measurements,
          (agent) => uniform(instance.settings.seed, number, agent) < 1 / (number + 1),
        ),
      );
    }
    await scoreLast();
    return simulations.solution(routes);
  },
};
