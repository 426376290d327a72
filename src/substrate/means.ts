// Scores over several replays: a seed's draws, and a row's seeds.
import { mean, sum } from "../base/arithmetic.ts";
import { bootstrapInterval, CI_LEVEL } from "./bootstrap.ts";
import { methodOf } from "./method.ts";
import type { MetricName, Metrics } from "./metrics.ts";
import type { Settings } from "./types.ts";

/** Student's t at 97.5%, for 1 to 9 degrees of freedom. Certificates hold what follows from these digits. */
const T_QUANTILES = [12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.306, 2.2622];

/** Past the table it is the Cornish-Fisher series, which uses only arithmetic that every machine rounds alike. */
export function tQuantile(freedom: number): number {
  return (
    T_QUANTILES[freedom - 1] ?? 1.959964 + (2.372272 + (2.822499 + 2.55585 / freedom) / freedom) / freedom
  );
}

/** The mean and the sample variance of two or more values. */
export function moments(values: readonly number[]): { mean: number; variance: number } {
  const centre = mean(values);
  const squares = sum(values.map((value) => (value - centre) * (value - centre)));
  return { mean: centre, variance: squares / (values.length - 1) };
}

/** The 95% t interval of the mean of values that cannot be negative. One value has none. */
function tInterval(values: readonly number[]): [number, number] | [null, null] {
  const { length } = values;
  if (length < 2) return [null, null];
  const { mean, variance } = moments(values);
  const half = tQuantile(length - 1) * Math.sqrt(variance / length);
  return [Math.max(0, mean - half), mean + half];
}

type Statistic<T = number> = (name: MetricName) => T;

function statisticsOf(samples: readonly Metrics[]): {
  column: Statistic<number[]>;
  total: Statistic;
  mean: Statistic;
  most: Statistic;
} {
  const column = (name: MetricName): number[] => samples.map((metrics) => metrics[name] ?? NaN);
  const total = (name: MetricName): number => sum(column(name));
  return {
    column,
    total,
    mean: (name) => total(name) / samples.length,
    most: (name) => Math.max(...column(name)),
  };
}

/** One replay's score, with the seconds that an agent takes and could save, on average. */
export function withExcess(metrics: Metrics, agents: number): Metrics {
  const trip = metrics.tstt! / agents;
  return {
    ...metrics,
    // A floor is held against the certificate's score, and not against one replay's.
    floor_gap: null,
    sub_floor: null,
    mean_trip_s: trip,
    excess_s: metrics.rg_d1! * trip,
    excess_s_lower: metrics.rg_d1_lower! * trip,
  };
}

/** The score over draws. `exact` holds the exact replay's metrics, or for a row the mean of its seeds'. */
export function meanOfDraws(draws: readonly Metrics[], exact: Metrics): Metrics {
  const { column, mean, total, most } = statisticsOf(draws);
  const [gap, excess] = [tInterval(column("rg_d1")), tInterval(column("excess_s"))];
  const means = [
    "rg_d1",
    "rg_d1_lower",
    "excess_s",
    "excess_s_lower",
    "mean_trip_s",
    "tstt",
    "n_improvers",
    "mean_backlog",
    "delta",
  ] as const;
  return {
    feasible: 1,
    ...Object.fromEntries(means.map((name) => [name, mean(name)])),
    rg_d1_ci_lo: gap[0],
    rg_d1_ci_hi: gap[1],
    excess_s_ci_lo: excess[0],
    excess_s_ci_hi: excess[1],
    ci_level: CI_LEVEL,
    n_draws: draws.length,
    n_unresolved: total("n_unresolved"),
    max_backlog: most("max_backlog"),
    floor_gap: null,
    sub_floor: null,
    rg_d1_exact: exact.rg_d1,
    mean_trip_s_exact: exact.mean_trip_s,
  };
}

const NO_ROW_SCORE: Metrics = {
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
  const n_seeds = perSeed.length;
  if (perSeed.some(({ feasible }) => feasible !== 1)) return { ...NO_ROW_SCORE, n_seeds };
  const { column, mean, total, most } = statisticsOf(perSeed);
  const row = {
    feasible: 1,
    rg_d1_mean: mean("rg_d1"),
    rg_d1_lower_mean: mean("rg_d1_lower"),
    n_unresolved: total("n_unresolved"),
    mean_backlog_mean: mean("mean_backlog"),
    max_backlog_max: most("max_backlog"),
    delta_mean: mean("delta"),
    delta_max: most("delta"),
    n_seeds,
    ci_level: CI_LEVEL,
  };
  if (methodOf(settings).draws) {
    // The control has no draws, so its seeds' scores are the exact ones.
    const drawn = perSeed[0].n_draws !== undefined;
    const exact = drawn
      ? { rg_d1: mean("rg_d1_exact"), mean_trip_s: mean("mean_trip_s_exact") }
      : { rg_d1: mean("rg_d1"), mean_trip_s: mean("mean_trip_s") };
    return { ...row, ...meanOfDraws(perSeed, exact), n_draws: drawn ? total("n_draws") : 0 };
  }
  const bounds = interval ? bootstrapInterval(column("rg_d1"), settings.seed_list[0]) : undefined;
  const floor = settings.floor_gap ?? mean("floor_gap");
  return {
    ...row,
    rg_d1_ci_lo: bounds?.lo ?? null,
    rg_d1_ci_hi: bounds?.hi ?? null,
    floor_gap: floor,
    sub_floor: Number(row.rg_d1_mean < floor),
  };
}

/**
 * What `--max-gap` and a floor are held against: the top of the excess's interval, as a share of the shorter of the
 * two mean trips. A needless jam lengthens the plans' own trips, but not the control's.
 */
export function gapBound(settings: Settings, plans: Metrics, control: Metrics): Metrics {
  const { floor_gap = null } = settings;
  const control_mean_trip_s = control.mean_trip_s ?? null;
  const bound = plans.excess_s_ci_hi! / Math.min(plans.mean_trip_s!, control_mean_trip_s ?? Infinity);
  const sub_floor = floor_gap === null ? null : Number(bound < floor_gap);
  return { control_mean_trip_s, rg_d1_bound: bound, floor_gap, sub_floor };
}
