import * as Plot from "@observablehq/plot";
import { grouped } from "../base/text.ts";
import type { CountSummary, Reading, SensorSummary } from "../results/counts/summary.ts";
import { nrmseText, worstFirst } from "../results/counts/view.ts";
import { GOOD_GEH } from "../substrate/counts/task.ts";
import { section, type Exhibits } from "./exhibits.ts";
import { COLOUR, type Markup, type Part } from "./markup.ts";
import {
  ABOVE,
  axisX,
  axisY,
  DASHED,
  fromZero,
  gridX,
  nameRoom,
  plot,
  PLOT_HEIGHT,
  rowNames,
  wholeTicks,
  zeroLine,
} from "./plot.ts";

const PLOTTED_SENSORS = 30;

/** The plots of a count certificate that has a score. */
export function countFigures(summary: CountSummary, exhibits: Exhibits): Part {
  const { censor, metrics, sensors, days, progress } = summary;
  if (censor) return null;
  return section(
    "The fit",
    sensors &&
      exhibits.figure(scatterPlot(sensors), {
        name: "counts",
        title: "Simulated against observed",
        caption: "A mark for each sensor on each day. A perfect fit lies on the dashed line.",
        data: readingsOf(sensors),
      }),
    exhibits.figure(daysPlot(days, metrics.heldout_nrmse!), {
      name: "days",
      title: "By held-out day",
      data: days,
    }),
    sensors && gehFigure(sensors, exhibits),
    progress.length > 1 &&
      exhibits.figure(progressPlot(progress), {
        name: "progress",
        title: "The estimator’s progress",
        caption:
          "A dot for each simulation, and a line for the best so far. This is the estimator’s own account, which no audit checks.",
        data: progress,
      }),
  );
}

type SensorDay = Pick<SensorSummary, "link" | "simulated"> & Pick<Reading, keyof Reading>;

function readingsOf(sensors: readonly SensorSummary[]): SensorDay[] {
  return sensors.flatMap(({ link, simulated, readings }) =>
    readings.map((reading) => ({ link, simulated, ...reading })),
  );
}

function gehFigure(sensors: SensorSummary[], exhibits: Exhibits): Markup {
  const worst = worstFirst(sensors);
  return exhibits.figure(gehPlot(worst.slice(0, PLOTTED_SENSORS)), {
    name: "geh",
    title: "GEH by sensor",
    caption: [
      "A mark for each day. Sensors are in the order of their worst day, and the shaded band is a good match.",
      worst.length > PLOTTED_SENSORS &&
        ` These are the worst ${PLOTTED_SENSORS} of ${grouped(worst.length)}.`,
    ],
    data: readingsOf(worst),
  });
}

const NRMSE_AXIS = "NRMSE (error ÷ mean count)";

/** Filled and hollow, so the two series differ in more than colour. */
const TRAINING = { r: 3.5, fill: COLOUR.accent };
const HELD_OUT = { r: 3.75, stroke: COLOUR.alert, strokeWidth: 1.25 };

/** A dot for each reading, with the legend. */
function readingDots(readings: SensorDay[], place: Plot.DotOptions): Plot.Markish {
  const dots = (split: Reading["split"], look: Plot.DotOptions): Plot.Markish =>
    Plot.dot(
      readings.filter((reading) => reading.split === split),
      { ...place, ...look },
    );
  const at = (dx: number): Plot.DotOptions & Plot.TextOptions => ({ frameAnchor: "top-right", dy: -21, dx });
  const label = { textAnchor: "start", lineAnchor: "middle", fill: COLOUR.muted } as const;
  return [
    dots("heldout", HELD_OUT),
    dots("training", TRAINING),
    Plot.dot([0], { ...TRAINING, ...at(-150), x: null, y: null }),
    Plot.text(["training"], { ...at(-141), ...label }),
    Plot.dot([0], { ...HELD_OUT, ...at(-68), x: null, y: null }),
    Plot.text(["held out"], { ...at(-59), ...label }),
  ];
}

function scatterPlot(sensors: SensorSummary[]): Markup {
  const readings = readingsOf(sensors);
  const domain = fromZero(readings.flatMap(({ simulated, observed }) => [simulated, observed]));
  const ticks = { tickFormat: (count: number) => (Number.isInteger(count) ? grouped(count) : "") };
  return plot("Simulated against observed counts, a point for each sensor on each day", {
    height: 360,
    marginLeft: 56,
    marginRight: 24,
    x: { domain },
    y: { domain },
    marks: [
      gridX(),
      axisY("Simulated (vehicles)", ticks),
      axisX("Observed (vehicles)", ticks),
      Plot.line(domain, { x: (end: number) => end, y: (end: number) => end, ...DASHED }),
      readingDots(readings, { x: "observed", y: "simulated" }),
    ],
  });
}

function daysPlot(days: CountSummary["days"], mean: number): Markup {
  const rows = days.map(({ nrmse }, row) => ({ row, nrmse }));
  const errors = days.map(({ nrmse }) => nrmse ?? 0);
  // A long run of days is drawn in the same room, with only some of them named.
  const every = Math.ceil(days.length / 24);
  return plot("NRMSE on each held-out day", {
    height: 74 + 22 * Math.min(24, Math.max(2, days.length)),
    ...nameRoom(days.map(({ date }) => date)),
    x: { domain: fromZero(errors, 1.1) },
    y: { domain: rows.map(({ row }) => row), padding: 0.4 },
    marks: [
      gridX(),
      axisX(NRMSE_AXIS),
      rowNames((row) => (row % every ? "" : days[row].date)),
      Plot.barX(rows, { x: "nrmse", y: "row", fill: COLOUR.accent }),
      Plot.ruleX([mean], { ...DASHED, stroke: COLOUR.ink }),
      Plot.text([`mean ${nrmseText(mean)}`], { ...ABOVE, x: mean }),
      zeroLine("x"),
    ],
  });
}

function gehPlot(sensors: SensorSummary[]): Markup {
  const readings = readingsOf(sensors);
  const links = sensors.map(({ link }) => link);
  return plot("GEH at each sensor on each day", {
    height: Math.max(PLOT_HEIGHT, 74 + 20 * links.length),
    ...nameRoom(links),
    x: { domain: fromZero([GOOD_GEH, ...readings.map(({ geh }) => geh)], 1.1) },
    y: { type: "point", domain: links, padding: 0.6 },
    marks: [
      Plot.rect([0], { x1: 0, x2: GOOD_GEH, fill: COLOUR.wash }),
      Plot.gridY({ stroke: COLOUR.rule, strokeOpacity: 1 }),
      axisX("GEH (of hourly flows)"),
      rowNames(),
      Plot.ruleX([GOOD_GEH], DASHED),
      zeroLine("x"),
      readingDots(readings, { x: "geh", y: "link" }),
    ],
  });
}

function progressPlot(progress: CountSummary["progress"]): Markup {
  const errors = progress.map(({ nrmse }) => nrmse);
  let least = Infinity;
  const best = progress.map((point) => ({ ...point, nrmse: (least = Math.min(least, point.nrmse)) }));
  const at = { x: "simulation", y: "nrmse" };
  return plot("The training NRMSE of each of the estimator’s simulations", {
    marginLeft: 48,
    x: { domain: [1, progress.length], inset: 12 },
    y: { domain: fromZero(errors, 1.12) },
    marks: [
      axisY(`Training ${NRMSE_AXIS}`),
      axisX("Simulation", { ticks: wholeTicks(1, progress.length), tickFormat: String }),
      zeroLine("y"),
      Plot.line(best, { ...at, curve: "step-after", stroke: COLOUR.accent, strokeWidth: 1.75 }),
      Plot.dot(progress, { ...at, r: 2.75, fill: COLOUR.muted }),
    ],
  });
}
