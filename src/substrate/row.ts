import { sum } from "../base/arithmetic.ts";
import { bootstrapInterval, CI_LEVEL } from "./bootstrap.ts";
import type { MetricName, Metrics } from "./metrics.ts";
import type { Settings } from "./types.ts";

const NO_SCORE: Metrics = {
  feasible: 0,
  rg_d1_mean: null,
  rg_d1_ci_lo: null,
  rg_d1_ci_hi: null,
  floor_gap: null,
  sub_floor: null,
};

/**
 * The stochastic track's score, from each seed's metrics in the order of `seed_list`. A seed that is not
 * `feasible` leaves the row with no score: a mean of the rest would let a solver choose its seeds.
 */
export function rowMetrics(
  settings: Settings,
  perSeed: readonly Metrics[],
  { interval }: { interval: boolean },
): Metrics {
  if (perSeed.some(({ feasible }) => feasible !== 1)) return { ...NO_SCORE, n_seeds: perSeed.length };
  const column = (name: MetricName): number[] => perSeed.map((metrics) => metrics[name] ?? NaN);
  const mean = (name: MetricName): number => sum(column(name)) / perSeed.length;
  const bounds = interval ? bootstrapInterval(column("rg_d1"), settings.seed_list[0]) : undefined;
  const floorGap = settings.floor_gap ?? mean("floor_gap");
  return {
    feasible: 1,
    rg_d1_mean: mean("rg_d1"),
    rg_d1_lower_mean: mean("rg_d1_lower"),
    rg_d1_ci_lo: bounds?.lo ?? null,
    rg_d1_ci_hi: bounds?.hi ?? null,
    n_unresolved: sum(column("n_unresolved")),
    floor_gap: floorGap,
    sub_floor: Number(mean("rg_d1") < floorGap),
    mean_backlog_mean: mean("mean_backlog"),
    max_backlog_max: Math.max(...column("max_backlog")),
    delta_mean: mean("delta"),
    delta_max: Math.max(...column("delta")),
    n_seeds: perSeed.length,
    ci_level: CI_LEVEL,
  };
}
