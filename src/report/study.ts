// A study's part of the page: for each instance, its table, and one plot of all its entrants.
import * as Plot from "@observablehq/plot";
import { largest } from "../base/arithmetic.ts";
import { groupsOf } from "../base/maps.ts";
import { percent, significant } from "../base/text.ts";
import { instanceName } from "../certify/study.ts";
import { nrmseText } from "../results/counts/view.ts";
import type { StudyRow } from "../results/study/summary.ts";
import { resultColumns, tableData } from "../results/study/table.ts";
import { gapOf } from "../results/summary-base.ts";
import type { Exhibits } from "./exhibits.ts";
import { censorNote } from "./leaderboard.ts";
import { COLOUR, digestButton, markup, shortened, type Markup, type Part } from "./markup.ts";
import { axisX, axisY, fromZero, plot, textWidth, wholeTicks, zeroLine } from "./plot.ts";

export function studySections(rows: readonly StudyRow[], exhibits: Exhibits): Part {
  return [...groupsOf(rows, instanceName)].map(([name, cells], i) => {
    const columns = resultColumns(cells).map(({ label, number, show }, column) => ({
      label,
      style: number ? ("number" as const) : undefined,
      show: (row: StudyRow) => [
        row.rank === 1 ? markup`<b>${show(row)}</b>` : show(row),
        column === 0 && markup`<small>${row.made_by}</small>${censorNote(row)}`,
      ],
    }));
    const exhibit = { name: `table-${i + 1}`, title: "Results", data: tableData(cells) };
    const table = exhibits.table(exhibit, cells, [
      ...columns,
      { label: "Certificate", style: "number extra", show: ({ certificate }) => digestButton(certificate!) },
    ]);
    const figure = convergenceFigure(cells, `convergence-${i + 1}`, exhibits);
    return markup`<section><h3>${name}</h3><div class="leaderboard">${table}</div>${figure}</section>\n`;
  });
}

interface Point {
  label: string;
  simulation: number;
  value: number | null;
  /** 1 for the certificate's score, and 0 for the entrant's own account. */
  certified: number;
}

function convergenceFigure(cells: readonly StudyRow[], name: string, exhibits: Exhibits): Part {
  const counts = cells[0].method === "counts";
  const series = cells.map(({ label, curve, simulations, metrics }): Point[] => {
    const value = counts ? (metrics.obs_nrmse ?? null) : gapOf(metrics);
    const score = { label, simulation: simulations ?? 0, value, certified: 1 };
    return [...curve.map((point) => ({ label, ...point, certified: 0 })), ...(value === null ? [] : [score])];
  });
  const drawn = series.filter((points) => points.some(({ value }) => value !== null));
  if (drawn.length === 0) return null;
  const silent = drawn.flatMap(([{ label, simulation, certified }]) =>
    certified && simulation > 0 ? label : [],
  );
  return exhibits.figure(convergencePlot(drawn, counts), {
    name,
    title: "Convergence by simulation",
    caption:
      "A large mark is the certified score, at the simulations used, and a submission counts as using none. " +
      "A solid line is the entrant’s own account, which no audit checks." +
      (silent.length > 0 ? ` These have no such line: ${silent.join("; ")}.` : ""),
    data: drawn.flat().map(({ value, ...point }) => ({ ...point, [counts ? "obs_nrmse" : "rg_d1"]: value })),
  });
}

/** Five colours and seven symbols cycle through 35 different pairs. The symbols also work in grey print. */
const COLOURS = [COLOUR.accent, COLOUR.alert, COLOUR.ink, COLOUR.delay3, COLOUR.delay1];
const SYMBOLS = ["circle", "square", "triangle", "diamond", "star", "cross", "wye"] as const;

const LABEL_ROW = 19;
const LABEL_LETTERS = 40;
const FRAME = { width: 340, top: 30, bottom: 44, left: 52 };
/** The room for the lines that lead from the frame to the labels. */
const LEADER = 40;

/** Values of many sizes get a tick at each power of ten. Below the lowest, the scale runs straight down to 0. */
function valueScale(values: readonly number[]): { y: Plot.ScaleOptions; ticks?: number[] } {
  const most = largest(values);
  const least = values.reduce((a, b) => (b > 0 ? Math.min(a, b) : a), most);
  if (most <= 20 * least) return { y: { type: "linear", domain: fromZero(values) } };
  const high = Math.ceil(Math.log10(most));
  const low = Math.max(high - 4, Math.floor(Math.log10(least)));
  const ticks = Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i));
  const y = { type: "symlog", constant: ticks[0] / 2, domain: [0, ticks.at(-1)!] } as const;
  return { y, ticks: [0, ...ticks] };
}

/** Scores often coincide, so the marks are hollow, and each entrant is named beside the frame, in order of score. */
function convergencePlot(series: Point[][], counts: boolean): Markup {
  const points = series.flat();
  const last = Math.max(1, largest(points.map(({ simulation }) => simulation)));
  const { y, ticks } = valueScale(points.flatMap(({ value }) => value ?? []));
  const height = Math.max(320, FRAME.top + FRAME.bottom + LABEL_ROW * series.length);
  const scale = Plot.scale({ y: { ...y, range: [height - FRAME.bottom, FRAME.top] } });
  const ends = series.map((own) => own.findLast(({ value }) => value !== null)!);
  const heights = spread(
    ends.map(({ value }) => scale.apply(value) as number),
    height - FRAME.bottom,
  );
  const labels = ends.map(({ label, value, certified }) => {
    const score = !certified ? "no score" : counts ? nrmseText(value) : percent(value!);
    return `${shortened(label, LABEL_LETTERS)}, ${score}`;
  });
  const at = { x: "simulation", y: "value" };
  const marks = series.flatMap((own, i) => {
    const stroke = COLOURS[i % COLOURS.length];
    const mark = { stroke, strokeWidth: 1.5, symbol: SYMBOLS[i % SYMBOLS.length] };
    const curve = own.filter(({ certified }) => !certified);
    const key = { simulation: last * (1 + LEADER / FRAME.width), value: scale.invert!(heights[i]) as number };
    return [
      Plot.line([ends[i], { ...ends[i], simulation: last }, key], {
        ...at,
        stroke,
        strokeWidth: 1,
        strokeDasharray: "1 3",
      }),
      Plot.line(curve, { ...at, stroke, strokeWidth: 1.5 }),
      curve.length <= 60 ? Plot.dot(curve, { ...at, fill: stroke, r: 2 }) : null,
      Plot.dot(own.slice(curve.length), { ...at, ...mark, r: 5.5 }),
      Plot.dot([key], { ...at, ...mark, r: 3.5, dx: 6 }),
      Plot.text([key], { ...at, text: () => labels[i], dx: 18, textAnchor: "start" }),
    ];
  });
  const tickFormat = (value: number): string => significant(counts ? value : value * 100, 6);
  const marginRight = LEADER + 18 + largest(labels.map(textWidth));
  return plot("Each entrant’s score by simulation", {
    width: FRAME.left + FRAME.width + marginRight,
    height,
    marginTop: FRAME.top,
    marginBottom: FRAME.bottom,
    marginLeft: FRAME.left,
    marginRight,
    x: { domain: [0, last], insetLeft: 12 },
    y,
    marks: [
      axisY((counts ? "Training NRMSE" : "Gap (% of travel time)") + (ticks ? ", log scale" : ""), {
        tickFormat,
        ticks,
      }),
      axisX("Simulations", { ticks: wholeTicks(0, last), tickFormat: String }),
      zeroLine("y"),
      ...marks,
    ],
  });
}

/** Moves labels' heights on the page apart, in their order, and none below `foot`. */
function spread(heights: readonly number[], foot: number): number[] {
  const order = [...heights.keys()].sort((a, b) => heights[a] - heights[b]);
  const moved = [...heights];
  let free = 0;
  order.forEach((label, place) => {
    moved[label] = Math.min(Math.max(heights[label], free), foot - LABEL_ROW * (order.length - 1 - place));
    free = moved[label] + LABEL_ROW;
  });
  return moved;
}
