// The plots and the map of an equilibrium certificate.
import * as Plot from "@observablehq/plot";
import { counted, grouped, percent, significant } from "../base/text.ts";
import { instanceSchema, loadNetwork } from "../certify/equilibrium/instance-node.ts";
import { certificateSchema, notesSchema, type Curve } from "../certify/equilibrium/nodes.ts";
import { NATIVE } from "../engines/sumo/native/files.ts";
import { parseJson } from "../hash/json.ts";
import type { EquilibriumSummary } from "../results/equilibrium/summary.ts";
import { ofDay, ofSeed } from "../results/equilibrium/view.ts";
import { intervalOf } from "../results/summary-base.ts";
import { pick } from "../results/view.ts";
import { solverFor } from "../solvers/registry.ts";
import { readObject } from "../store/objects.ts";
import { getNode } from "../store/schema.ts";
import type { Analysis } from "../substrate/types.ts";
import { section, type Exhibits } from "./exhibits.ts";
import { delayExhibits } from "./map/exhibits.ts";
import { sumoShapes } from "./map/geometry.ts";
import { clock, COLOUR, markup, type Markup, type Part } from "./markup.ts";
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
import type { Result } from "./result.ts";

export async function equilibriumFigures(
  result: Result<EquilibriumSummary>,
  exhibits: Exhibits,
): Promise<Part> {
  const { summary } = result;
  const breakdowns = [seedsFigure, iterationFigure, departureFigure]
    .map((figure) => figure(summary, exhibits))
    .filter(Boolean);
  // With an odd number of figures, the first has a row to itself, and need not match another's height.
  const first = gapFigure(summary, exhibits, { short: breakdowns.length % 2 === 0 });
  return [
    section(summary.censor ? "What was measured" : "The gap", first, ...breakdowns),
    section(`The network${ofDay(summary)}`, await delayMap(result, exhibits)),
  ];
}

/** Plans with no score have no measured times. */
async function delayMap(
  { source, digest, notes, summary }: Result<EquilibriumSummary>,
  exhibits: Exhibits,
): Promise<Part> {
  const times = notes && (await getNode(source, notes, notesSchema)).blobs.travel_times;
  if (!times) return null;
  const { links } = await getNode(source, digest, certificateSchema);
  const network = await loadNetwork(source, links.instance);
  // The instance keeps a SUMO network whole, so its shapes need no place of their own in a certificate.
  const native = (await getNode(source, links.instance, instanceSchema)).blobs.native?.[NATIVE.network];
  const shapes = native && (await sumoShapes(await source.open(native)));
  const { dt, n_intervals: intervals } = summary.settings;
  // Copied, because a view of floats must start on a multiple of four bytes.
  const seconds = new Float32Array(new Uint8Array(await readObject(source, times)).buffer);
  const measured = { seconds, freeFlow: network.edges.fftt, intervals, dt };
  return delayExhibits(exhibits, { ...network, shapes }, measured);
}

/** A summary lists only the pairs with most to gain, and the page's CSV has them all. */
export async function withAllPairs(result: Result<EquilibriumSummary>): Promise<EquilibriumSummary> {
  const { source, notes, summary } = result;
  const blob = notes && (await getNode(source, notes, notesSchema)).blobs.analysis;
  if (!blob || !summary.analysis) return summary;
  const { by_od } = parseJson(await readObject(source, blob)) as Analysis;
  return { ...summary, analysis: { ...summary.analysis, by_od } };
}

const GAP_AXIS = "Gap (% of travel time)";
const TIME_STEPS = [1, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];

/** Keeps a label legible where it crosses a line. */
const HALO = { fill: "currentColor", stroke: COLOUR.paper, strokeWidth: 4 };

interface GapBar {
  plans: string;
  rg_d1: number;
  own: boolean;
}

function gapFigure(summary: EquilibriumSummary, exhibits: Exhibits, { short }: { short: boolean }): Part {
  const { gap, control, metrics } = summary;
  if (gap === null) return null;
  const solver = control.converged_rg_d1;
  const bars = [
    { plans: "These plans", rg_d1: gap, own: true },
    { plans: "Exact replay", rg_d1: metrics.rg_d1_exact ?? null, own: false },
    { plans: "Built-in solver", rg_d1: solver === gap ? null : solver, own: false },
    { plans: "Control", rg_d1: control.control_rg_d1, own: false },
  ].filter((bar): bar is GapBar => bar.rg_d1 !== null);
  const floor = metrics.floor_gap ?? null;
  const at = { x: "rg_d1", y: "plans" };
  const text = (bar: GapBar): string => percent(bar.rg_d1);
  const picture = plotWithGapsOnX("The gap of these plans, against the floor and the control", floor, {
    height: short ? 90 + 40 * bars.length : PLOT_HEIGHT,
    marginLeft: 96,
    x: { domain: fromZero([...bars.map(({ rg_d1 }) => rg_d1), floor ?? 0], 1.22) },
    y: { domain: bars.map(({ plans }) => plans), padding: short ? 0.5 : 0.62 },
    marks: [
      rowNames(),
      Plot.barX(bars, { ...at, fill: ({ own }: GapBar) => (own ? COLOUR.accent : COLOUR.faint) }),
      Plot.text(bars, { ...at, text, dx: 6, textAnchor: "start", ...HALO }),
    ],
  });
  return exhibits.figure(picture, {
    name: "gap",
    title: floor === null ? "Against the control" : "Against the floor and the control",
    caption: [
      "The control is plans that ignore congestion, which should score worse.",
      !!floor && " Gaps in the shaded band are below the floor.",
    ],
    data: bars.map(({ plans, rg_d1, own }) => ({ plans, rg_d1, floor_gap: own ? floor : null })),
  });
}

function seedsFigure({ seeds, gap, metrics, censor, version }: EquilibriumSummary, exhibits: Exhibits): Part {
  if (seeds.length < 2) return null;
  const data = seeds.map(({ seed, metrics, censor }) => ({
    seed,
    rg_d1: metrics.rg_d1 ?? null,
    censored_by: censor?.gate ?? null,
  }));
  const rows = data.map(({ rg_d1, censored_by }, row) => ({ row, rg_d1, gate: censored_by }));
  const [scored, censored] = [rows.filter(({ gate }) => !gate), rows.filter(({ gate }) => gate)];
  const interval = intervalOf(metrics, "rg_d1");
  const mean = interval ? [{ ...interval, gap, row: seeds.length }] : [];
  const names = [...seeds.map(({ seed }) => `Seed ${seed}`), ...mean.map(() => "Mean, 95%")];
  const floor = metrics.floor_gap ?? null;
  const text = ({ gate }: { gate: string }): string => `censored (${gate})`;
  const picture = plotWithGapsOnX("The gap on each seed, with the mean and its 95% interval", floor, {
    height: Math.max(PLOT_HEIGHT, 74 + 20 * names.length),
    ...nameRoom(names),
    x: { domain: fromZero([...scored.map(({ rg_d1 }) => rg_d1 ?? 0), floor ?? 0, interval?.hi ?? 0], 1.15) },
    y: { type: "point", domain: [...names.keys()], padding: 0.6 },
    marks: [
      rowNames((row) => names[row]),
      Plot.dot(scored, { x: "rg_d1", y: "row", r: 3.5, fill: COLOUR.muted }),
      Plot.text(censored, { y: "row", text, frameAnchor: "left", dx: 6, fill: COLOUR.alert }),
      Plot.ruleY(mean, { y: "row", x1: "lo", x2: "hi", stroke: COLOUR.accent, strokeWidth: 2 }),
      Plot.dot(mean, { x: "gap", y: "row", r: 4.5, fill: COLOUR.accent }),
    ],
  });
  const caption = censor
    ? "One censored seed censors the row."
    : interval
      ? `The interval is a ${version === 1 ? "percentile bootstrap" : "t interval"} of the mean.`
      : "The sets of plans do not all differ, so there is no interval.";
  return exhibits.figure(picture, { name: "seeds", title: "By seed", caption, data });
}

function iterationFigure(summary: EquilibriumSummary, exhibits: Exhibits): Part {
  const { by_iteration: curve, metrics } = summary;
  if (curve.length < 2) return scoredStatesFigure(summary, exhibits);
  const [best] = curve.filter(({ rg_d1 }) => rg_d1 !== null).sort((a, b) => a.rg_d1! - b.rg_d1!);
  if (!best)
    return markup`<p class="quiet">None of the solver’s ${counted(curve.length, "iteration")}${ofSeed(summary)} passed the gates.</p>`;
  // Version 1's solvers kept their lowest gap. A later one may hand in any plans, even ones that it never simulated.
  const kept = summary.version === 1 ? best.iteration : null;
  const caption = [
    "The solver’s own account, which no audit checks. ",
    kept === null
      ? "Each point is one day, and the plans that it handed in may be none of these. "
      : "The ring marks the plans that were kept. ",
    curve.some(({ rg_d1 }) => rg_d1 === null) && "A cross marks an iteration that failed a gate.",
  ];
  const data = pick(curve, "iteration", "rg_d1", "censored_by");
  const picture = iterationPlot(curve, metrics.floor_gap ?? null, { kept, joined: true });
  return exhibits.figure(picture, {
    name: "iterations",
    title: `By iteration${ofSeed(summary)}`,
    caption,
    data,
  });
}

/** The published profile has no curve, but each state in its certificate is the solver's at a known iteration. */
function scoredStatesFigure(summary: EquilibriumSummary, exhibits: Exhibits): Part {
  const { plans, settings, control, gap, metrics, seeds } = summary;
  if (settings.profile !== "published" || plans.source !== "solver" || gap === null) return null;
  const fixed = solverFor(settings).iterations;
  const gaps = new Map([[fixed.least, control.control_rg_d1]]);
  if (settings.separation_factor !== null) gaps.set(fixed.default, control.converged_rg_d1);
  gaps.set(plans.iterations, gap);
  const data = [...gaps]
    .flatMap(([iteration, rg_d1]) => (rg_d1 === null ? [] : { iteration, rg_d1 }))
    .sort((a, b) => a.iteration - b.iteration);
  if (data.length < 2) return null;
  const title = `By iteration${seeds.length > 1 ? ", mean of seeds" : ""}`;
  const caption =
    "The published profile scores only these iterations, so no line joins them. The ring marks these plans. The standard profile scores every iteration.";
  const picture = iterationPlot(data, metrics.floor_gap ?? null, { kept: plans.iterations, joined: false });
  return exhibits.figure(picture, { name: "iterations", title, caption, data });
}

function iterationPlot(
  curve: Pick<Curve[number], "iteration" | "rg_d1">[],
  floor: number | null,
  { kept, joined }: { kept: number | null; joined: boolean },
): Markup {
  const scored = curve.filter(({ rg_d1 }) => rg_d1 !== null);
  const censored = curve.filter(({ rg_d1 }) => rg_d1 === null);
  const ringed = scored.filter(({ iteration }) => iteration === kept);
  const [first, last] = [curve[0].iteration, curve.at(-1)!.iteration];
  const ticks = joined ? wholeTicks(first, last) : curve.map(({ iteration }) => iteration);
  const at = { x: "iteration", y: "rg_d1" };
  const beside = { frameAnchor: "top-right", textAnchor: "start", lineAnchor: "middle", dx: 3 } as const;
  return plotWithGapsOnY("The gap by iteration of the solver", scored, floor, {
    x: { domain: [first, last], inset: 12 },
    // The crosses get a row above the scale, where they cannot be read as gaps.
    y: { insetTop: censored.length > 0 ? 18 : 0 },
    marks: [
      axisX("Iteration", { ticks, tickFormat: String }),
      joined ? Plot.line(curve, { ...at, stroke: COLOUR.accent, strokeWidth: 1.75 }) : null,
      curve.length <= 60 ? Plot.dot(scored, { ...at, r: joined ? 2.25 : 3.5, fill: COLOUR.accent }) : null,
      Plot.dot(ringed, { ...at, r: joined ? 5.5 : 7, stroke: COLOUR.accent }),
      Plot.dot(censored, {
        x: "iteration",
        frameAnchor: "top",
        stroke: COLOUR.alert,
        symbol: "times",
        r: 3.5,
      }),
      Plot.text(censored.length > 0 ? ["failed"] : [], { ...beside, fill: COLOUR.alert }),
    ],
  });
}

function departureFigure(summary: EquilibriumSummary, exhibits: Exhibits): Part {
  if (!summary.analysis) return null;
  const [slices, { dt }] = [summary.analysis.by_departure, summary.settings];
  const [first, last] = [slices[0].start_s, slices.at(-1)!.start_s + dt];
  const ticks = wholeTicks(first, last, TIME_STEPS);
  const step = ticks.every((time) => time % 60 === 0) ? 60 : 1;
  const inset = (last - first) / dt <= 70 ? 0.5 : 0;
  const bar = { x1: "start_s", x2: ({ start_s }: { start_s: number }) => start_s + dt, y: "rg_d1" };
  const picture = plotWithGapsOnY("The gap by time of departure", slices, summary.metrics.floor_gap ?? null, {
    x: { domain: [first, last] },
    marks: [
      axisX(`Departure time (${step === 60 ? "h:mm" : "h:mm:ss"})`, {
        ticks,
        tickFormat: (time: number) => clock(time, step),
      }),
      Plot.rectY(slices, { ...bar, fill: COLOUR.accent, insetLeft: inset, insetRight: inset }),
    ],
  });
  return exhibits.figure(picture, {
    name: "departures",
    title: `By departure time${ofDay(summary)}`,
    caption: `Each bar is the gap among those who leave in one ${grouped(dt)}\u00a0s interval.`,
    data: pick(slices, "start_s", "agents", "rg_d1"),
  });
}

const tickFormat = (share: number): string => significant(share * 100, 6);

/** Adds the axis of gaps, and the floor as a shaded band with a dashed edge. */
function plotWithGapsOnX(title: string, floor: number | null, options: Plot.PlotOptions): Markup {
  const floors = floor === null ? [] : [floor];
  const marks = [
    Plot.rect(floors, { x1: 0, x2: floors, fill: COLOUR.wash }),
    gridX(),
    axisX(GAP_AXIS, { tickFormat }),
    Plot.ruleX(floors, DASHED),
    Plot.text(floors, { ...ABOVE, x: floors, text: (gap: number) => `floor ${percent(gap)}` }),
    options.marks,
    zeroLine("x"),
  ];
  return plot(title, { ...options, marks });
}

/** The same, upright. A floor far above all the gaps would flatten them, so it is named and not drawn. */
function plotWithGapsOnY(
  title: string,
  points: readonly { rg_d1: number | null }[],
  floor: number | null,
  options: Plot.PlotOptions,
): Markup {
  const gaps = points.flatMap(({ rg_d1 }) => rg_d1 ?? []);
  const farAbove = floor !== null && floor > 5 * fromZero(gaps, 1)[1];
  const floors = floor === null || farAbove ? [] : [floor];
  const note = farAbove ? [`all below the floor, ${percent(floor)}`] : [];
  const beside = { frameAnchor: "right", textAnchor: "start", dx: 5, fill: COLOUR.muted } as const;
  const marks = [
    Plot.rect(floors, { y1: 0, y2: floors, fill: COLOUR.wash }),
    axisY(GAP_AXIS, { tickFormat }),
    Plot.text(note, { frameAnchor: "top-right", dy: -27, fill: COLOUR.muted }),
    options.marks,
    Plot.ruleY(floors, DASHED),
    Plot.text(floors, { ...beside, y: floors, text: () => "floor" }),
    zeroLine("y"),
  ];
  const y = { ...options.y, domain: fromZero([...gaps, ...floors], 1.12) };
  return plot(title, { ...options, marginRight: 38, marginLeft: 52, y, marks });
}
