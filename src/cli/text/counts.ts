import { counted, grouped, percent } from "../../base/text.ts";
import { GEH_MEANING, NRMSE_MEANING } from "../../results/counts/wording.ts";
import type { CountSummary, SensorSummary } from "../../results/counts/summary.ts";
import { GOOD_GEH } from "../../substrate/counts/score.ts";
import { columns, style } from "../style.ts";
import { fact, headingText } from "./facts.ts";

/** Longer lists are cut, and left to `--json`. */
const LISTED = 40;
const DAYS_A_LINE = 4;
/** The trips of the last second never depart, which is no news. */
const NOTABLE_BACKLOG = 0.01;

const score = (nrmse: number | null): string => nrmse?.toFixed(3) ?? "-";

export function countText(summary: CountSummary): string {
  const { censor, caveats, identifiability } = summary;
  const { n_active_pairs, n_train_sensors } = identifiability;
  const size = `${counted(n_active_pairs, "pair")}, ${counted(n_train_sensors, "training sensor")}`;
  return [
    headingText(summary),
    "",
    ...(censor ? [fact("No score", censor.message, censor.advice)] : scoreFacts(summary)),
    fact("Demand", ...demandLines(summary)),
    ...(caveats.length > 0 ? [fact("Note", ...caveats)] : []),
    fact("Task", size, summary.instance_hash),
    fact("Certificate", summary.certificate!),
  ].join("\n");
}

function scoreFacts({ metrics, days, training_days, sensors }: CountSummary): string[] {
  const range = `${score(metrics.heldout_nrmse_min)} to ${score(metrics.heldout_nrmse_max)}`;
  const over = days.length > 1 ? `the mean of ${days.length} days, which run from ${range}` : "on one day";
  const cells = days.slice(0, LISTED).map(({ date, nrmse }) => `${date} ${score(nrmse)} `);
  const rows = Array.from({ length: Math.ceil(cells.length / DAYS_A_LINE) }, (_, i) =>
    cells.slice(i * DAYS_A_LINE, (i + 1) * DAYS_A_LINE),
  );
  const [seen, unseen] = [metrics.obs_geh_under_5, metrics.heldout_geh_under_5].map((share) =>
    percent(share!, 0),
  );
  return [
    fact("Held out", `${style("bold", score(metrics.heldout_nrmse))} NRMSE, ${over}`, NRMSE_MEANING),
    fact("Training", `${score(metrics.obs_nrmse)} NRMSE, on ${counted(training_days.length, "day")}`),
    fact("By day", columns(rows), ...rest(days.length, "day")),
    fact(
      "GEH",
      `Under ${GOOD_GEH} for ${seen} of the training counts and ${unseen} of those held out.`,
      GEH_MEANING,
    ),
    fact("By sensor", ...(sensors ? sensorLines(sensors) : ["The pinned counts are not in this store."])),
  ];
}

function sensorLines(sensors: SensorSummary[]): string[] {
  const worstFirst = sensors.toSorted((a, b) => (b.geh ?? -1) - (a.geh ?? -1));
  const cell = (value: number | null, decimals = 0): string =>
    value === null ? "-" : grouped(value, decimals);
  const rows = worstFirst
    .slice(0, LISTED)
    .map(({ link, simulated, observed, geh, heldout, heldout_geh }) => [
      link,
      ...[cell(simulated), cell(observed), cell(geh, 1), cell(heldout), cell(heldout_geh, 1)],
    ]);
  const header = ["link", "simulated", "training", "GEH", "held-out mean", "GEH"];
  return [columns([header, ...rows]), ...rest(sensors.length, "sensor")];
}

function rest(total: number, noun: string): string[] {
  return total > LISTED ? [`\`--json\` has all ${counted(total, noun)}.`] : [];
}

function demandLines({ metrics, origin, progress, omitted_pairs, vehicles }: CountSummary): string[] {
  const maker =
    origin.source === "submitted"
      ? "submitted"
      : origin.estimator === "prior"
        ? "the task's prior"
        : `estimated here by ${origin.estimator === "exec" ? "a user's program" : origin.estimator}`;
  const total = metrics.total_demand === null ? "The vector" : `${grouped(metrics.total_demand)} vehicles`;
  const lines = [`${total}: ${maker}.`];
  const backlog = vehicles ? vehicles.drawn - vehicles.departed : 0;
  if (vehicles && backlog > 1 && backlog > NOTABLE_BACKLOG * vehicles.drawn) {
    lines.push(`${grouped(backlog)} of them had not entered the network when the simulation ended.`);
  }
  if (progress.length > 1) {
    const best = progress.reduce((a, b) => (b.nrmse < a.nrmse ? b : a));
    lines.push(
      `In ${counted(progress.length, "simulation")}, its training NRMSE went from ${score(progress[0].nrmse)} ` +
        `to a best of ${score(best.nrmse)}.`,
    );
  }
  if (omitted_pairs) lines.push(`The file omits ${counted(omitted_pairs, "pair")}, taken as 0.`);
  return lines;
}
