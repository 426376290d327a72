// Renders a result's view: its key figures and other facts under the verdict, and its tables after the plots.
import { getOrInsert } from "../base/maps.ts";
import { grouped, significant } from "../base/text.ts";
import { datum, factsFor, type Fact, type Text, type View } from "../results/view.ts";
import { dayMetric } from "../substrate/counts/task.ts";
import { metricEntries, type Metrics } from "../substrate/metrics.ts";
import { section, type Exhibits } from "./exhibits.ts";
import { markup, prose, rich, type Markup, type Part } from "./markup.ts";

export function leadingFacts(view: View): Part {
  const { censor } = view;
  const facts = factsFor("page", view).filter(({ table }) => !table);
  const failure: Fact[] = censor
    ? [
        { label: "What happened", lines: [censor.message] },
        { label: "What it means", lines: [censor.meaning] },
        ...(censor.advice ? [{ label: "What to do", lines: [censor.advice] }] : []),
      ]
    : [];
  const [key, other] = [facts.filter(({ figure }) => figure), facts.filter(({ figure }) => !figure)];
  return [factList("censor", failure), factList("key-figures", key), factList("other-facts", other)];
}

function factList(kind: string, facts: Fact[]): Part {
  const items = facts.map(({ label, figure, qualifier, rows = [], lines = [] }) => {
    const notes = [qualifier, ...rows.map((row) => row.map((cell) => [cell, " "])), ...lines].filter(Boolean);
    const value = figure && markup`<dd class="value">${rich(figure)}</dd>`;
    return markup`<div><dt>${label}</dt>${value}${notes.map((note) => markup`<dd>${rich(note, prose)}</dd>`)}</div>`;
  });
  return items.length > 0 && markup`<dl class="${kind}">${items}</dl>\n`;
}

export function tableSections(view: View, metrics: Metrics, exhibits: Exhibits): Part {
  const sections = new Map<string, Markup[]>();
  const besideMetrics = new Map<string, Markup>();
  for (const { label, table, rows = [], lines = [] } of factsFor("page", view)) {
    if (!table) continue;
    const caption = lines.some(Boolean) && lines.map((line) => line && markup`<p>${rich(line, prose)}</p>`);
    const columns = table.columns.map((column, i) => ({ ...column, show: (row: Text[]) => rich(row[i]) }));
    const drawn = exhibits.table({ ...table, caption }, rows, columns);
    if (table.section) getOrInsert(sections, table.section, () => []).push(drawn);
    else besideMetrics.set(label, drawn);
  }
  const last = besideMetrics.size > 0 ? `${[...besideMetrics.keys()].join(", ")} and metrics` : "Metrics";
  sections.set(last, [...besideMetrics.values(), metricsTable(exhibits, metrics)]);
  return [...sections].map(([title, tables]) => section(title, ...tables));
}

function metricsTable(exhibits: Exhibits, metrics: Metrics): Markup {
  const data = metricEntries(metrics)
    // Each day's score is in the figure of days.
    .filter(([metric]) => !metric.startsWith(dayMetric("")))
    .map(([metric, value]) => ({ metric, value }));
  const rounded = (value: number): string =>
    Number.isInteger(value) || Math.abs(value) >= 1e5 ? grouped(value) : significant(value, 6);
  return exhibits.table({ name: "metrics", title: "The certificate’s metrics", data }, data, [
    {
      label: "Name",
      show: ({ metric }) => markup`<code>${metric}</code><small>${meaningOf(metric)}</small>`,
    },
    {
      label: "Value",
      style: "number",
      show: ({ metric, value }) =>
        value === null ? "none" : rich(datum(`metrics.${metric}`, value, rounded)),
    },
  ]);
}

/** The metrics in a few words each, for a reader who has not read docs/method.md or docs/counts.md. */
const MEANINGS = new Map(
  Object.entries({
    feasible: "1 if every gate passed",
    rg_d1: "The gap, as a share",
    rg_d1_lower: "The least that the gap can be",
    rg_d1_ci_lo: "The low end of the mean gap’s 95% interval",
    rg_d1_ci_hi: "The high end of that interval",
    rg_d1_exact: "The gap with the exact departures",
    rg_d1_bound: "What --max-gap and a floor are held against",
    excess_s: "Time that a driver could save, on average (s)",
    excess_s_lower: "The least that the excess can be (s)",
    excess_s_ci_lo: "The low end of the excess’s 95% interval (s)",
    excess_s_ci_hi: "The high end of that interval (s)",
    mean_trip_s: "Mean trip (s)",
    mean_trip_s_exact: "Mean trip with the exact departures (s)",
    control_mean_trip_s: "Mean trip of all-or-nothing plans (s)",
    ci_level: "The level of the intervals",
    n_draws: "Ordinary days that were replayed",
    floor_gap: "The floor, as a share",
    sub_floor: "1 if the gap is below the floor",
    tstt: "Total travel time (s)",
    n_improvers: "Agents who have a faster route",
    n_unresolved: "Agents whose search for one was capped",
    n_seeds: "Seeds that were run",
    mean_backlog: "Mean wait to enter the network (s)",
    max_backlog: "Longest wait to enter the network (s)",
    delta: "Mean error of the frozen times on a trip (s)",
    r3_mean_s: "Mean disagreement in the cross-check (s)",
    r3_max_s: "Largest disagreement in the cross-check (s)",

    od_feasible: "1 if the estimate can be simulated",
    total_demand: "Vehicles in the estimate",
    n_heldout_dates: "Days hidden from the estimator",
    heldout_nrmse: "Mean error on the held-out days",
    heldout_nrmse_min: "Error on the best held-out day",
    heldout_nrmse_max: "Error on the worst held-out day",
    heldout_geh_under_5: "Share of held-out counts that fit well",
    obs_nrmse: "Mean error on the training days",
    obs_geh_under_5: "Share of training counts that fit well",
  }),
);

function meaningOf(metric: string): string | undefined {
  const [, name, statistic] = /^(.*)_(mean|max)$/.exec(metric) ?? [];
  const perSeed = MEANINGS.get(name);
  return (
    MEANINGS.get(metric) ?? (perSeed && `${perSeed}; ${statistic === "max" ? "worst seed" : "mean of seeds"}`)
  );
}
