/** What one replay scores. docs/method.md defines each. */
type ReplayMetric =
  | "feasible"
  | "rg_d1"
  | "rg_d1_lower"
  | "n_unresolved"
  | "floor_gap"
  | "sub_floor"
  | "n_improvers"
  | "tstt"
  | "mean_backlog"
  | "max_backlog"
  | "delta"
  | "r3_mean_s"
  | "r3_max_s";

/** What version 2 of the standard method adds. */
type DrawMetric =
  | "excess_s"
  | "excess_s_lower"
  | "excess_s_ci_lo"
  | "excess_s_ci_hi"
  | "mean_trip_s"
  | "mean_trip_s_exact"
  | "control_mean_trip_s"
  | "rg_d1_exact"
  | "rg_d1_bound"
  | "n_draws";

/** What a row of seeds adds. */
type RowMetric =
  | "rg_d1_mean"
  | "rg_d1_lower_mean"
  | "rg_d1_ci_lo"
  | "rg_d1_ci_hi"
  | "ci_level"
  | "n_seeds"
  | "mean_backlog_mean"
  | "max_backlog_max"
  | "delta_mean"
  | "delta_max";

/** docs/counts.md defines each. */
type CountMetric =
  | "od_feasible"
  | "total_demand"
  | "obs_nrmse"
  | "obs_geh_under_5"
  | "heldout_nrmse"
  | "heldout_nrmse_min"
  | "heldout_nrmse_max"
  | "heldout_geh_under_5"
  | "n_heldout_dates"
  | `heldout_nrmse_on_${string}`;

/** A study also repeats each cell's scores, as in "excess_s of city: swap". */
type StudyMetric = "n_cells" | "n_censored" | `${string} of ${string}`;

export type MetricName = ReplayMetric | DrawMetric | RowMetric | CountMetric | StudyMetric;

/** A certificate's numbers. Those of another method are absent, and a score that does not exist is `null`. */
export type Metrics = { [Name in MetricName]?: number | null };

export function metricEntries(metrics: Metrics): [MetricName, number | null][] {
  return Object.entries(metrics) as [MetricName, number | null][];
}
