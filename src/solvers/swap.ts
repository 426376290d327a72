import { allDone } from "../base/async.ts";
import type { Trial } from "../certify/equilibrium/trial.ts";
import { freeFlowRoutes, reroute } from "../certify/reroute.ts";
import { submissionOf } from "../substrate/demand-gate.ts";
import { uniform } from "../substrate/draws.ts";
import { frozenField } from "../substrate/field.ts";
import type { Routes, Trace } from "../substrate/types.ts";
import { BestPlans } from "./best-plans.ts";
import type { Budget, Solution } from "./solver.ts";

/**
 * Simulates with the replay's own options, then moves some agents to their best responses on the field.
 * The more an agent would save, the likelier it moves, so the steps shrink as the gap does.
 */
export async function solve(trial: Trial, { iterations, maxGap }: Budget): Promise<Solution> {
  const { instance, workspace } = trial;
  let routes = await workspace.jobs.mainThread(() => freeFlowRoutes(instance));
  // With one iteration there is nothing to choose between, and so nothing to simulate.
  if (iterations === 1) return { plans: submissionOf(instance, routes), curve: [] };

  workspace.progress({ type: "expect", runs: iterations });
  const best = new BestPlans(trial);
  let scoreLast: (() => Promise<void>) | undefined;
  for (let iteration = 1; ; iteration++) {
    const driven = routes;
    const trace = await simulate(trial, driven, `simulate ${iteration}/${iterations}`, scoreLast);
    const score = (): Promise<void> =>
      best.consider(iteration, submissionOf(instance, driven), () => Promise.resolve(trace));
    // With no stopping rule, these routes are scored while the next are simulated.
    if (maxGap === null && iteration < iterations) scoreLast = score;
    else await score();
    if (iteration === iterations || best.meets(maxGap)) return best.solution();

    const lot = (agent: number): number => uniform(instance.settings.seed, iteration, agent);
    const share = Math.min(0.5, 2 / (iteration + 2));
    routes = await workspace.jobs.mainThread(() =>
      reroute(instance, driven, frozenField(instance, driven, trace), trace.measurements, {
        looks: (agent) => lot(agent) < share,
        takes: (agent, saving) => lot(agent) < saving * 2 * share,
      }),
    );
  }
}

/** `meanwhile` begins once the engine has started, as work on this thread would hold up its start. */
async function simulate(
  trial: Trial,
  routes: Routes,
  label: string,
  meanwhile?: () => Promise<void>,
): Promise<Trace> {
  let onLaunch!: () => void;
  const launched = new Promise<void>((resolve) => (onLaunch = resolve));
  const step = (await trial.simulator()).replay(routes, trial.instance);
  const running = trial.workspace.runner.run({ ...step, label, onLaunch });
  const [{ value }] = await allDone([running, Promise.race([launched, running]).then(meanwhile)]);
  return value;
}
