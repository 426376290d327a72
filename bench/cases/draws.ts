// Whether a certificate's interval means what it says, and what a gridlock costs.
import { join } from "node:path";
import { sum } from "../../src/base/arithmetic.ts";
import { getOrInsert } from "../../src/base/maps.ts";
import { percent, significant } from "../../src/base/text.ts";
import { build, newScenario, showPlans } from "../../src/index.ts";
import type { Metrics } from "../../src/substrate/metrics.ts";
import type { Submission } from "../../src/substrate/types.ts";
import { ratio, scratch, sharedPath, type Figure } from "../support.ts";

const SETS = 20;

const NETWORKS = {
  "bologna-acosta": { model: "meso" as const },
  "sioux-falls": { timeUnit: 36, laneCapacity: 5000, scale: 0.07 },
};

export default async function run(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [name, options] of Object.entries(NETWORKS)) {
    const store = process.env.TABENCH_STORE ?? scratch();
    const scenario = join(scratch(), `${name}.yaml`);
    await newScenario(scenario, { from: [sharedPath("networks", name)], ...options });
    const runs: { label: string; seconds: number }[] = [];
    const solved = await build(scenario, {
      store,
      onProgress: (event) => event.type === "finish" && runs.push(event),
    });
    if (solved.method !== "equilibrium" || solved.gap === null) throw new Error(`${name} has no score`);
    figures.push(await coverage(name, scenario, store, await showPlans(solved.certificate!, { store })));

    // The control's is the one replay that runs once.
    const [control, clear] = ["replay", "replay, run 1"].map(
      (wanted) => runs.find(({ label }) => label === wanted)?.seconds,
    );
    if (solved.control.control_rg_d1 === null && control && clear)
      figures.push(ratio(`${name}: a gridlocked simulation / a clear one`, control, clear, { atMost: 5 }));
  }
  return figures;
}

/** Plans that differ in one driver are as good as the same, and have independent draws. */
async function coverage(name: string, scenario: string, store: string, plans: Submission): Promise<Figure> {
  const scores: Metrics[] = [];
  for (const route of oneDriverChanged(plans)) {
    scores.push((await build(scenario, { store, plans: { ...plans, route } })).metrics);
    if (scores.length === SETS) break;
  }
  const scored = scores.filter(({ feasible }) => feasible === 1);
  const mean = sum(scored.map(({ rg_d1 }) => rg_d1!)) / scored.length;
  const misses = scored.map(({ rg_d1_ci_lo, rg_d1_ci_hi }) =>
    Math.max(0, rg_d1_ci_lo! - mean, mean - rg_d1_ci_hi!),
  );
  const worst = significant(100 * Math.max(...misses), 2);
  return {
    what: `${name}: of ${SETS} intervals, those that hold the mean of all their draws`,
    value: misses.filter((miss) => miss === 0).length,
    atLeast: 17,
    detail: `mean gap ${percent(mean)}; worst miss ${worst} points; ${scores.length - scored.length} censored`,
  };
}

/** Each time, another agent takes the route of an earlier one that has the same first and last edge. */
function* oneDriverChanged({ route: routes }: Submission): Generator<Submission["route"]> {
  const first = new Map<string, readonly string[]>();
  for (const [agent, route] of routes.entries()) {
    const other = getOrInsert(first, `${route[0]} ${route.at(-1)}`, () => route);
    if (String(other) !== String(route)) yield routes.with(agent, other);
  }
}
