import { percent } from "../base/text.ts";
import type { Curve } from "../certify/equilibrium/nodes.ts";
import { judge } from "../certify/equilibrium/replay.ts";
import type { Trial } from "../certify/equilibrium/trial.ts";
import { checkDemand } from "../substrate/demand-gate.ts";
import { routesDigest } from "../substrate/draws.ts";
import type { Submission, Trace } from "../substrate/types.ts";
import type { Solution } from "./solver.ts";

type Point = Curve[number];

/** The gap can rise again, so every iteration is scored and the best is kept. If all are censored, the last stands. */
export class BestPlans {
  readonly #curve: Curve = [];
  #best: { plans: Submission; gap: number } | undefined;

  constructor(private readonly trial: Trial) {}

  /** `trace` is the solver's own simulation of the plans, with the replay's options. */
  async consider(iteration: number, plans: Submission, trace: () => Promise<Trace>): Promise<void> {
    const point = { iteration, ...(await measure(this.trial, plans, trace)) };
    this.#curve.push(point);
    const gap = point.rg_d1 ?? Infinity;
    if (!this.#best || gap < this.#best.gap || this.#best.gap === Infinity) this.#best = { plans, gap };
    const result = point.rg_d1 === null ? `no gap (${point.censored_by} fails)` : `gap ${percent(gap)}`;
    const { seed, seed_list } = this.trial.instance.settings;
    const which = seed_list.length > 0 ? `seed ${seed}, ` : "";
    this.trial.workspace.progress({ type: "note", message: `${which}iteration ${iteration}: ${result}` });
  }

  meets(maxGap: number | null): boolean {
    return maxGap !== null && this.#best !== undefined && this.#best.gap <= maxGap;
  }

  solution(): Solution {
    return { plans: this.#best!.plans, curve: this.#curve };
  }
}

async function measure(
  trial: Trial,
  submission: Submission,
  trace: () => Promise<Trace>,
): Promise<Omit<Point, "iteration">> {
  const demand = checkDemand(trial.instance, submission);
  // The walk bound can be tighter than the routes that an engine's router finds.
  if ("censor" in demand) return { rg_d1: null, censored_by: demand.censor.gate };
  const { routes } = demand;
  const driven = routesDigest(routes);
  const { point } = await trial.workspace.memo({ step: "measure", on: trial.key, driven }, async () => {
    const driving = { day: trial.instance, routes };
    const { censor, metrics } = await judge(trial.workspace, driving, await trace(), { exempt: false });
    const point = { rg_d1: metrics.rg_d1 ?? null, censored_by: censor?.gate ?? null };
    return { kind: "measure", version: 1, point };
  });
  return point;
}
