// A study's part of the page: for each instance, its table, and one plot of all its entrants.
import * as Plot from "@observablehq/plot";
import { largest } from "../base/arithmetic.ts";
import { groupsOf } from "../base/maps.ts";
import { significant } from "../base/text.ts";
import { instanceName } from "../certify/study.ts";
import type { StudyRow } from "../results/study/summary.ts";
import { gapOf, resultColumns, tableData } from "../results/study/table.ts";
import type { Exhibits } from "./exhibits.ts";
import { censorNote } from "./leaderboard.ts";
import { COLOUR, digestButton, markup, shortened, type Markup, type Part } from "./markup.ts";
import { axisX, axisY, fromZero, plot, PLOT_HEIGHT, wholeTicks } from "./plot.ts";

export function studySections(rows: readonly StudyRow[], exhibits: Exhibits): Part {
  return [...groupsOf(rows, instanceName)].map(([name, cells], i) => {
    const columns = resultColumns(cells).map(({ label, number, show }) => ({
      label,
      style: number ? ("number" as const) : undefined,
      show: (row: StudyRow) => [
        row.rank === 1 ? markup`<b>${show(row)}</b>` : show(row),
        !number && markup`<small>${row.made_by}</small>${censorNote(row)}`,
      ],
    }));
    const table = exhibits.table(
      { name: `table-${i + 1}`, title: "Results", data: tableData(cells) },
      cells,
      [
        ...columns,
        {
          label: "Certificate",
          style: "number extra",
          show: ({ certificate }) => digestButton(certificate!),
        },
      ],
    );
    const figure = convergenceFigure(cells, `convergence-${i + 1}`, exhibits);
    return markup`<section><h3>${name}</h3><div class="leaderboard">${table}</div><div class="pair">${figure}</div></section>\n`;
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
  const series = cells.map((row): Point[] => {
    const { label, curve, simulations, metrics } = row;
    const value = counts ? (metrics.obs_nrmse ?? null) : gapOf(row);
    const score = { label, simulation: simulations ?? 0, value, certified: 1 };
    return [...curve.map((point) => ({ label, ...point, certified: 0 })), ...(value === null ? [] : [score])];
  });
  const drawn = series.filter((points) => points.some(({ value }) => value !== null));
  if (drawn.length === 0) return null;
  return exhibits.figure(convergencePlot(drawn, counts), {
    name,
    title: "Convergence by simulation",
    caption:
      "A line is the entrant’s own account, which no audit checks, and not every solver keeps one. " +
      "A large mark is the certified score, at the simulations used. A submission counts as using none.",
    data: drawn.flat().map(({ value, ...point }) => ({ ...point, [counts ? "obs_nrmse" : "rg_d1"]: value })),
  });
}

/** Their counts have no common factor, so 35 entrants differ, and the marks tell them apart in grey print too. */
const COLOURS = [COLOUR.accent, COLOUR.alert, COLOUR.ink, COLOUR.delay3, COLOUR.delay1];
const SYMBOLS = ["circle", "square", "triangle", "diamond", "star", "cross", "wye"] as const;

const LEGEND_ROW = 18;
const LEGEND_COLUMN = 190;
const LEGEND_LETTERS = 24;

/** The powers of ten around values that a linear scale would crowd at its foot. */
function decades(values: readonly number[]): number[] | undefined {
  const [least, most] = [values.reduce((a, b) => Math.min(a, b)), largest(values)];
  if (!(least > 0 && most > 20 * least)) return undefined;
  const [low, high] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
  return Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i));
}

function convergencePlot(series: Point[][], counts: boolean): Markup {
  const points = series.flat();
  const last = Math.max(1, largest(points.map(({ simulation }) => simulation)));
  const values = points.flatMap(({ value }) => value ?? []);
  const ticks = decades(values);
  const legend = LEGEND_ROW * Math.ceil(series.length / 2);
  const at = { x: "simulation", y: "value" };
  const marks = series.flatMap((own, i) => {
    const colour = COLOURS[i % COLOURS.length];
    const mark = { fill: colour, symbol: SYMBOLS[i % SYMBOLS.length] };
    const [dx, dy] = [(i % 2) * LEGEND_COLUMN, 60 + LEGEND_ROW * (i >> 1)];
    const key = { frameAnchor: "bottom-left", dx, dy } as const;
    const curve = own.filter(({ certified }) => !certified);
    const label = shortened(own[0].label, LEGEND_LETTERS);
    return [
      Plot.line(curve, { ...at, stroke: colour, strokeWidth: 1.5 }),
      curve.length <= 60 ? Plot.dot(curve, { ...at, ...mark, r: 2 }) : null,
      Plot.dot(own.slice(curve.length), { ...at, ...mark, r: 5, stroke: COLOUR.paper, strokeWidth: 1 }),
      Plot.dot([label], { ...key, ...mark, r: 4 }),
      Plot.text([label], { ...key, dx: dx + 10, textAnchor: "start", lineAnchor: "middle" }),
    ];
  });
  const tickFormat = (value: number): string => significant(counts ? value : value * 100, 6);
  return plot("Each entrant’s score by simulation", {
    height: PLOT_HEIGHT + legend + 12,
    marginBottom: 56 + legend,
    marginLeft: 52,
    x: { domain: [0, last], inset: 12 },
    y: ticks ? { type: "log", domain: [ticks[0], ticks.at(-1)!] } : { domain: fromZero(values) },
    marks: [
      axisY(counts ? "Training NRMSE" : "Gap (% of travel time)", { tickFormat, ticks }),
      axisX("Simulations", { ticks: wholeTicks(0, last), tickFormat: String }),
      Plot.ruleY([0], { stroke: COLOUR.faint }),
      ...marks,
    ],
  });
}
