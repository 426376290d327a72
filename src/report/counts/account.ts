import { counted, grouped, percent } from "../../base/text.ts";
import { GEH_MEANING, NRMSE_MEANING } from "../../results/counts/wording.ts";
import type { CountSummary, SensorSummary } from "../../results/counts/summary.ts";
import { dayMetric, GOOD_GEH } from "../../substrate/counts/score.ts";
import { censorNotice, keyFigures, metricsTable, section, type Account, type Standing } from "../blocks.ts";
import type { Exhibits } from "../exhibits.ts";
import { datum, nrmseText } from "../format.ts";
import { markup, type Markup, type Part } from "../markup.ts";
import { daysPlot, gehPlot, progressPlot, scatterPlot } from "./plots.ts";

const PLOTTED_SENSORS = 30;
const LISTED_PAIRS = 10;

const CENSOR_MEANING =
  "The estimate is not a demand that can be simulated, so it has no score and stands unranked.";
const NO_DATA =
  "The observed counts are pinned files that this store does not hold, so the sensors are not plotted. Building the scenario fetches them.";

export function countAccount(summary: CountSummary, exhibits: Exhibits): Account {
  const { censor, metrics, identifiability, sensors, days } = summary;
  const facts = [
    counted(identifiability.n_active_pairs, "pair"),
    counted(identifiability.n_train_sensors, "training sensor"),
    originText(summary),
  ];
  // The days have a figure of their own.
  const overall = Object.fromEntries(
    Object.entries(metrics).filter(([name]) => !days.some(({ date }) => name === dayMetric(date))),
  );
  const tables = section(
    summary.estimate ? "Estimate and metrics" : "Metrics",
    estimateTable(summary, exhibits),
    metricsTable(exhibits, overall),
  );
  if (censor) {
    const verdict = markup`This estimate has <strong>no score</strong>: it is not feasible.`;
    return { facts, verdict, lead: censorNotice(CENSOR_MEANING, censor), sections: tables };
  }
  const miss = datum("metrics.heldout_nrmse", metrics.heldout_nrmse!, (nrmse) => percent(nrmse, 1));
  return {
    facts,
    verdict: markup`On ${counted(days.length, "held-out day")}, the simulated counts miss the real ones by <strong>${miss}</strong> of the mean count.`,
    lead: headline(summary),
    sections: [
      section(
        "The fit",
        sensors && scatterFigure(sensors, exhibits),
        daysFigure(summary, exhibits),
        sensors ? gehFigure(sensors, exhibits) : markup`<p class="quiet">${NO_DATA}</p>`,
        progressFigure(summary, exhibits),
      ),
      tables,
    ],
  };
}

export function countStanding(summary: CountSummary): Standing {
  const { heldout_nrmse: score = null, obs_nrmse: training = null } = summary.metrics;
  return {
    engine: "Scored on held-out counts",
    measure: "Held-out NRMSE",
    entrant: originText(summary).replace(/^./, (first) => first.toUpperCase()),
    score,
    atFloor: false,
    shown: score === null ? "censored" : nrmseText(score),
    remark: training === null ? "" : `training ${nrmseText(training)}`,
    values: { heldout_nrmse: score, obs_nrmse: training },
  };
}

function originText({ origin }: CountSummary): string {
  if (origin.source === "submitted") return "submitted estimate";
  const budget = origin.budget > 0 ? `, up to ${counted(origin.budget, "simulation")}` : "";
  return `${origin.estimator === "exec" ? "a user’s estimator" : `estimator ${origin.estimator}`}${budget}`;
}

function headline({ metrics }: CountSummary): Markup {
  const nrmse = (name: string): Markup => datum(`metrics.${name}`, metrics[name]!, nrmseText);
  const share = (value: number): string => percent(value, 0);
  return keyFigures([
    {
      label: "Held-out NRMSE",
      value: nrmse("heldout_nrmse"),
      note: markup`The error as a share of the mean count, on days hidden from the estimator. The days range from ${nrmse("heldout_nrmse_min")} to ${nrmse("heldout_nrmse_max")}.`,
    },
    {
      label: "Training NRMSE",
      value: nrmse("obs_nrmse"),
      note: "On the counts that the estimator could see.",
    },
    {
      label: `Counts with GEH under ${GOOD_GEH}`,
      value: datum("metrics.heldout_geh_under_5", metrics.heldout_geh_under_5!, share),
      note: markup`The usual test of a good fit, on the held-out days; ${datum("metrics.obs_geh_under_5", metrics.obs_geh_under_5!, share)} in training.`,
    },
  ]);
}

function scatterFigure(sensors: SensorSummary[], exhibits: Exhibits): Markup {
  const caption = "Each sensor’s count, as a mean over days. A perfect fit lies on the dashed line.";
  const data = sensors.map(({ link, simulated, observed, heldout }) => ({
    link,
    simulated,
    observed,
    heldout,
  }));
  return exhibits.figure(
    { name: "counts", title: "Simulated against observed", caption, data },
    scatterPlot(sensors),
  );
}

function daysFigure({ days, metrics }: CountSummary, exhibits: Exhibits): Markup {
  const data = days.map(({ date, nrmse }) => ({ date, nrmse }));
  return exhibits.figure(
    { name: "days", title: "By held-out day", caption: NRMSE_MEANING, data },
    daysPlot(days, metrics.heldout_nrmse!),
  );
}

function gehFigure(sensors: SensorSummary[], exhibits: Exhibits): Markup {
  const badness = ({ geh, heldout_geh }: SensorSummary): number => heldout_geh ?? geh ?? 0;
  const worst = [...sensors].sort((a, b) => badness(b) - badness(a));
  const cut =
    worst.length > PLOTTED_SENSORS && ` These are the worst ${PLOTTED_SENSORS} of ${grouped(worst.length)}.`;
  const data = worst.map(({ link, geh, heldout_geh }) => ({ link, geh, heldout_geh }));
  return exhibits.figure(
    { name: "geh", title: "GEH by sensor", caption: [GEH_MEANING, cut], data },
    gehPlot(worst.slice(0, PLOTTED_SENSORS)),
  );
}

function progressFigure({ progress }: CountSummary, exhibits: Exhibits): Part {
  if (progress.length < 2) return null;
  const caption =
    "A dot for each simulation, and a line for the best so far. This is the estimator’s own account, which no audit checks.";
  const data = progress.map(({ simulation, nrmse }) => ({ simulation, nrmse }));
  return exhibits.figure(
    { name: "progress", title: "The estimator’s progress", caption, data },
    progressPlot(progress),
  );
}

function estimateTable({ estimate }: CountSummary, exhibits: Exhibits): Part {
  if (!estimate) return null;
  const data = estimate.map(({ fromTaz, toTaz, flow }) => ({ fromTaz, toTaz, flow }));
  const largest = [...data].sort((a, b) => (b.flow ?? 0) - (a.flow ?? 0)).slice(0, LISTED_PAIRS);
  const caption =
    data.length > LISTED_PAIRS && `The largest ${LISTED_PAIRS} of ${counted(data.length, "pair")}.`;
  return exhibits.table({ name: "estimate", title: "The estimated demand", caption, data }, largest, [
    { label: "Pair", show: ({ fromTaz, toTaz }) => `${fromTaz} → ${toTaz}` },
    {
      label: "Vehicles",
      style: "number",
      show: ({ flow }) => (flow === null ? "not finite" : grouped(flow)),
    },
  ]);
}
