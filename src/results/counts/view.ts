import { largest } from "../../base/arithmetic.ts";
import { counted, grouped, percent } from "../../base/text.ts";
import { GOOD_GEH } from "../../substrate/counts/task.ts";
import { makerName } from "../summary-base.ts";
import { datum, pick, strong, text, type Fact, type Text, type View } from "../view.ts";
import type { CountSummary, Reading, SensorSummary } from "./summary.ts";

/** Longer lists of days and sensors are cut, and left to `--json`. */
const LISTED = 40;
const LISTED_PAIRS = 10;
const DAYS_A_LINE = 4;
/** The trips of the last second never depart, so a backlog up to this share of the vehicles is not mentioned. */
const NOTABLE_BACKLOG = 0.01;

const CENSOR_MEANING =
  "The estimate is not a demand that can be simulated, so it has no score and stands unranked.";

export const nrmseText = (nrmse: number | null): string => cell(nrmse, 3);

export function countView(summary: CountSummary): View {
  const { censor, metrics, days, identifiability, origin } = summary;
  const { heldout_nrmse: score = null, obs_nrmse: training = null } = metrics;
  const size = [
    counted(identifiability.n_active_pairs, "pair"),
    counted(identifiability.n_train_sensors, "training sensor"),
  ];
  const maker =
    origin.source === "submitted"
      ? "submitted estimate"
      : (origin.estimator === "exec" ? makerName("exec", "estimator") : `estimator ${origin.estimator}`) +
        (origin.budget > 0 ? `, up to ${counted(origin.budget, "simulation")}` : "");
  const named =
    summary.label !== (origin.source === "estimator" ? makerName(origin.estimator, "estimator") : null);
  return {
    verdict: censor
      ? text`This estimate has ${strong("no score")}: it is not feasible.`
      : text`On ${counted(days.length, "held-out day")}, the simulated counts miss the real ones by ${strong(datum("metrics.heldout_nrmse", score!, (nrmse) => percent(nrmse, 1)))} of the mean count.`,
    about: [...size, maker],
    subject: ["Task", size.join(", ")],
    censor: censor && { message: censor.message, meaning: CENSOR_MEANING, advice: censor.advice },
    brief: censor ? [] : briefFacts(summary),
    facts: [...(censor ? [] : scoreFacts(summary)), demandFact(summary), estimateFact(summary)],
    standing: {
      engine: "Scored on held-out counts",
      measure: "Held-out NRMSE",
      entrant: named ? `${summary.label} (${maker})` : maker.replace(/^./, (first) => first.toUpperCase()),
      score,
      atFloor: false,
      shown: score === null ? "censored" : nrmseText(score),
      remark: training === null ? "" : `training ${nrmseText(training)}`,
      values: { heldout_nrmse: score, obs_nrmse: training },
    },
  };
}

function briefFacts({ metrics, days, training_days }: CountSummary): Fact[] {
  const range = `By day it runs from ${nrmseText(metrics.heldout_nrmse_min!)} to ${nrmseText(metrics.heldout_nrmse_max!)}.`;
  return [
    {
      label: "Held out",
      lines: [
        text`${strong(nrmseText(metrics.heldout_nrmse!))} is that share (NRMSE), on days kept back for scoring. A perfect fit is 0.`,
        days.length > 1 && range,
      ],
    },
    {
      label: "Training",
      lines: [
        `${nrmseText(metrics.obs_nrmse!)} on the ${counted(training_days.length, "day")} given for estimating.`,
      ],
    },
    {
      label: "Sensors",
      lines: [
        `${percent(metrics.heldout_geh_under_5!, 0)} of the held-out counts are matched well, for the size of their flow.`,
      ],
    },
  ];
}

function scoreFacts({ metrics, days, training_days, sensors }: CountSummary): Fact[] {
  const metric = (name: keyof typeof metrics, format: (value: number) => string = nrmseText): Text =>
    datum(`metrics.${name}`, metrics[name]!, format);
  const [seen, unseen] = (["obs_geh_under_5", "heldout_geh_under_5"] as const).map((name) =>
    metric(name, (share) => percent(share, 0)),
  );
  const range = text`which run from ${metric("heldout_nrmse_min")} to ${metric("heldout_nrmse_max")}`;
  const cells = days.slice(0, LISTED).map(({ date, nrmse }) => `${date} ${nrmseText(nrmse)} `);
  const rows = Array.from({ length: Math.ceil(cells.length / DAYS_A_LINE) }, (_, i) =>
    cells.slice(i * DAYS_A_LINE, (i + 1) * DAYS_A_LINE),
  );
  return [
    {
      label: "Held out",
      figure: strong(metric("heldout_nrmse")),
      qualifier: ["NRMSE, ", days.length > 1 ? [`the mean of ${days.length} days, `, range] : "on one day"],
      lines: [
        "NRMSE is a day's root mean squared count error as a share of its mean count: 0 is a perfect fit.",
      ],
    },
    {
      label: "Training",
      figure: metric("obs_nrmse"),
      qualifier: `NRMSE, on ${counted(training_days.length, "day")}`,
    },
    { label: "By day", rows, lines: [rest(days.length, "day")], only: "terminal" },
    {
      label: "GEH",
      figure: unseen,
      restated: true,
      lines: [
        text`Under ${String(GOOD_GEH)} for ${seen} of the training counts and ${unseen} of those held out.`,
        `GEH weighs a sensor's error by the size of its flow: under ${GOOD_GEH} is a good match.`,
      ],
    },
    sensors
      ? {
          label: "By sensor",
          rows: sensorRows(sensors),
          lines: [rest(sensors.length, "sensor")],
          only: "terminal",
        }
      : {
          label: "By sensor",
          lines: ["The pinned counts are not in this store. Building the scenario fetches them."],
        },
  ];
}

/** By the GEH of each sensor's worst day. */
export function worstFirst(sensors: readonly SensorSummary[]): SensorSummary[] {
  return sensors.toSorted((a, b) => worstGeh(b.readings) - worstGeh(a.readings));
}

function worstGeh(readings: readonly Reading[]): number {
  return largest(readings.map(({ geh }) => geh));
}

function sensorRows(sensors: SensorSummary[]): Text[][] {
  const cells = (readings: Reading[], split: Reading["split"]): string[] => {
    const own = readings.filter((reading) => reading.split === split);
    if (own.length === 0) return [cell(null), cell(null)];
    const counts = own.map(({ observed }) => observed).sort((a, b) => a - b);
    return [[...new Set([cell(counts[0]), cell(counts.at(-1)!)])].join("–"), cell(worstGeh(own), 1)];
  };
  const rows = worstFirst(sensors)
    .slice(0, LISTED)
    .map(({ link, simulated, readings }) => [
      ...[link, cell(simulated)],
      ...[...cells(readings, "training"), ...cells(readings, "heldout")],
    ]);
  return [["link", "simulated", "training", "worst GEH", "held out", "worst GEH"], ...rows];
}

function cell(value: number | null, decimals = 0): string {
  return value === null ? "-" : grouped(value, decimals);
}

function rest(total: number, noun: string): Text {
  return total > LISTED && `\`--json\` has all ${counted(total, noun)}.`;
}

function demandFact({ metrics, origin, progress, omitted_pairs, vehicles }: CountSummary): Fact {
  const maker =
    origin.source === "submitted"
      ? "submitted"
      : origin.estimator === "prior"
        ? "the task's prior"
        : `estimated here by ${origin.estimator === "exec" ? "a user's program" : origin.estimator}`;
  const { total_demand: total = null } = metrics;
  const backlog = vehicles ? vehicles.drawn - vehicles.departed : 0;
  const best = progress.reduce((least, { nrmse }) => Math.min(least, nrmse), Infinity);
  const lines = [
    `${total === null ? "The vector" : `${grouped(total)} vehicles`}: ${maker}.`,
    progress.length > 1 &&
      `In ${counted(progress.length, "simulation")}, its training NRMSE went from ${nrmseText(progress[0].nrmse)} to a best of ${nrmseText(best)}.`,
  ];
  const warnings = [
    backlog > Math.max(1, NOTABLE_BACKLOG * (vehicles?.drawn ?? 0)) &&
      `Of ${counted(vehicles!.drawn, "vehicle")}, ${grouped(backlog)} had not entered the network when the simulation ended.`,
    !!omitted_pairs && `The file omits ${counted(omitted_pairs, "pair")}, taken as 0.`,
  ];
  return { label: "Demand", lines, warnings };
}

function estimateFact({ estimate }: CountSummary): Fact | null {
  if (!estimate) return null;
  const listed = estimate.toSorted((a, b) => (b.flow ?? 0) - (a.flow ?? 0)).slice(0, LISTED_PAIRS);
  return {
    label: "Estimate",
    only: "page",
    rows: listed.map(({ fromTaz, toTaz, flow }) => [
      `${fromTaz} → ${toTaz}`,
      flow === null ? "not finite" : grouped(flow),
    ]),
    table: {
      name: "estimate",
      title: "The estimated demand",
      columns: [{ label: "Pair" }, { label: "Vehicles", style: "number" }],
      data: pick(estimate, "fromTaz", "toTaz", "flow"),
    },
    lines: [
      estimate.length > LISTED_PAIRS && `The largest ${LISTED_PAIRS} of ${counted(estimate.length, "pair")}.`,
    ],
  };
}
