// The plots and the map of an equilibrium certificate.
import * as Plot from "@observablehq/plot";
import { counted, grouped, percent, significant } from "../base/text.ts";
import { instanceSchema, loadNetwork } from "../certify/equilibrium/instance-node.ts";
import { certificateSchema, notesSchema, type Curve } from "../certify/equilibrium/nodes.ts";
import { NATIVE } from "../engines/sumo/native/files.ts";
import { parseJson } from "../hash/json.ts";
import type { EquilibriumSummary, SeedSummary } from "../results/equilibrium/summary.ts";
import { intervalOf, ofDay, ofSeed, type Interval } from "../results/equilibrium/view.ts";
import { pick } from "../results/view.ts";
import { solverFor } from "../solvers/registry.ts";
import { readObject } from "../store/objects.ts";
import { getNode } from "../store/schema.ts";
import type { Analysis } from "../substrate/types.ts";
import { section, type Exhibits } from "./exhibits.ts";
import { delayExhibits } from "./map/exhibits.ts";
import { sumoShapes } from "./map/geometry.ts";
import { clock, COLOUR, markup, type Markup, type Part } from "./markup.ts";
import { axisX, axisY, fromZero, gridX, nameRoom, plot, PLOT_HEIGHT, rowNames, wholeTicks } from "./plot.ts";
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
  const first = gapFigure(summary, exhibits, { low: breakdowns.length % 2 === 0 });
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
  return delayExhibits(
    exhibits,
    { ...network, shapes },
    { seconds, freeFlow: network.edges.fftt, intervals, dt },
  );
}

/** A summary lists only the pairs with most to gain, and the page's CSV has them all. */
export async function withAllPairs({
  source,
  notes,
  summary,
}: Result<EquilibriumSummary>): Promise<EquilibriumSummary> {
  const blob = notes && (await getNode(source, notes, notesSchema)).blobs.analysis;
  if (!blob || !summary.analysis) return summary;
  return {
    ...summary,
    analysis: { ...summary.analysis, ...(parseJson(await readObject(source, blob)) as Analysis) },
  };
}

function gapFigure(summary: EquilibriumSummary, exhibits: Exhibits, shape: { low: boolean }): Part {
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
  return exhibits.figure(gapPlot(bars, floor, shape), {
    name: "gap",
    title: floor === null ? "Against the control" : "Against the floor and the control",
    caption: [
      "The control is plans that ignore congestion, which should score worse.",
      !!floor && " Gaps in the shaded band are below the floor.",
    ],
    data: bars.map(({ plans, rg_d1, own }) => ({ plans, rg_d1, floor_gap: own ? floor : null })),
  });
}

function seedsFigure(summary: EquilibriumSummary, exhibits: Exhibits): Part {
  const { seeds, metrics, censor } = summary;
  if (seeds.length < 2) return null;
  const interval = intervalOf(summary);
  const caption = censor
    ? "One censored seed censors the row."
    : interval
      ? `The interval is a ${summary.version === 1 ? "percentile bootstrap" : "t interval"} of the mean.`
      : "The sets of plans do not all differ, so there is no interval.";
  const data = seeds.map(({ seed, metrics, censor }) => ({
    seed,
    rg_d1: metrics.rg_d1 ?? null,
    censored_by: censor?.gate ?? null,
  }));
  return exhibits.figure(seedsPlot(seeds, metrics.floor_gap ?? null, interval), {
    name: "seeds",
    title: "By seed",
    caption,
    data,
  });
}

function iterationFigure(summary: EquilibriumSummary, exhibits: Exhibits): Part {
  const { by_iteration: curve, metrics } = summary;
  if (curve.length < 2) return scoredStatesFigure(summary, exhibits);
  const [best] = curve.filter(({ rg_d1 }) => rg_d1 !== null).sort((a, b) => a.rg_d1! - b.rg_d1!);
  if (!best)
    return markup`<p class="quiet">None of the solver’s ${counted(curve.length, "iteration")}${ofSeed(summary)} passed the gates.</p>`;
  // Version 1's solvers kept their lowest gap. Now a solver may hand in any plans, even ones that it never simulated.
  const kept = summary.version === 1 ? best.iteration : null;
  const caption = [
    "The solver’s own account, which no audit checks. ",
    kept === null
      ? "Each point is one day, and the plans that it handed in may be none of these. "
      : "The ring marks the plans that were kept. ",
    curve.some(({ rg_d1 }) => rg_d1 === null) && "A cross marks an iteration that failed a gate.",
  ];
  const data = pick(curve, "iteration", "rg_d1", "censored_by");
  return exhibits.figure(iterationPlot(curve, metrics.floor_gap ?? null, { kept, joined: true }), {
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
  const curve: Curve = data.map((point) => ({ ...point, censored_by: null }));
  const caption =
    "The published profile scores only these iterations, so no line joins them. The ring marks these plans. The standard profile scores every iteration.";
  return exhibits.figure(
    iterationPlot(curve, metrics.floor_gap ?? null, { kept: plans.iterations, joined: false }),
    {
      name: "iterations",
      title: `By iteration${seeds.length > 1 ? ", mean of seeds" : ""}`,
      caption,
      data,
    },
  );
}

function departureFigure(summary: EquilibriumSummary, exhibits: Exhibits): Part {
  const { analysis, settings, metrics } = summary;
  if (!analysis) return null;
  return exhibits.figure(departurePlot(analysis.by_departure, settings.dt, metrics.floor_gap ?? null), {
    name: "departures",
    title: `By departure time${ofDay(summary)}`,
    caption: `Each bar is the gap among those who leave in one ${grouped(settings.dt)}\u00a0s interval.`,
    data: pick(analysis.by_departure, "start_s", "agents", "rg_d1"),
  });
}

const GAP_AXIS = "Gap (% of travel time)";
const TIME_STEPS = [1, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];

/** Keeps a label legible where it crosses a line. */
const HALO = { fill: "currentColor", stroke: COLOUR.paper, strokeWidth: 4 };

const tickFormat = (share: number): string => significant(share * 100, 6);

interface GapBar {
  plans: string;
  rg_d1: number;
  own: boolean;
}

function gapPlot(bars: GapBar[], floor: number | null, { low }: { low: boolean }): Markup {
  const height = low ? 90 + 40 * bars.length : PLOT_HEIGHT;
  const ends = bars.map(({ rg_d1 }) => rg_d1);
  const at = { x: "rg_d1", y: "plans" };
  return plot("The gap of these plans, against the floor and the control", {
    height,
    marginLeft: 96,
    x: { domain: fromZero([...ends, floor ?? 0], 1.22) },
    y: {
      domain: bars.map(({ plans }) => plans),
      padding: low ? 0.5 : 0.62,
    },
    marks: [
      floorBand("x", floor),
      gridX(),
      axisX(GAP_AXIS, { tickFormat }),
      rowNames(),
      floorLine("x", floor),
      Plot.barX(bars, { ...at, fill: ({ own }: GapBar) => (own ? COLOUR.accent : COLOUR.faint) }),
      Plot.text(bars, {
        ...at,
        text: (bar: GapBar) => percent(bar.rg_d1),
        dx: 6,
        textAnchor: "start",
        ...HALO,
      }),
      Plot.ruleX([0], { stroke: COLOUR.faint }),
    ],
  });
}

function seedsPlot(seeds: SeedSummary[], floor: number | null, interval: Interval | null): Markup {
  const rows = seeds.map(({ metrics, censor }, row) => ({ row, gap: metrics.rg_d1, gate: censor?.gate }));
  const mean = interval ? [{ ...interval, row: seeds.length }] : [];
  const scored = rows.filter(({ gate }) => !gate);
  const names = [...seeds.map(({ seed }) => `Seed ${seed}`), ...mean.map(() => "Mean, 95%")];
  return plot("The gap on each seed, with the mean and its 95% interval", {
    height: Math.max(PLOT_HEIGHT, 74 + 20 * names.length),
    ...nameRoom(names),
    x: { domain: fromZero([...scored.map(({ gap }) => gap ?? 0), floor ?? 0, interval?.hi ?? 0], 1.15) },
    y: { type: "point", domain: [...names.keys()], padding: 0.6 },
    marks: [
      floorBand("x", floor),
      gridX(),
      axisX(GAP_AXIS, { tickFormat }),
      rowNames((row) => names[row]),
      floorLine("x", floor),
      Plot.dot(scored, { x: "gap", y: "row", r: 3.5, fill: COLOUR.muted }),
      Plot.text(
        rows.filter(({ gate }) => gate),
        {
          y: "row",
          text: ({ gate }: { gate: string }) => `censored (${gate})`,
          frameAnchor: "left",
          dx: 6,
          fill: COLOUR.alert,
        },
      ),
      Plot.ruleY(mean, { y: "row", x1: "lo", x2: "hi", stroke: COLOUR.accent, strokeWidth: 2 }),
      Plot.dot(mean, { x: "mean", y: "row", r: 4.5, fill: COLOUR.accent }),
      Plot.ruleX([0], { stroke: COLOUR.faint }),
    ],
  });
}

function iterationPlot(
  curve: Curve,
  floorGap: number | null,
  { kept, joined }: { kept: number | null; joined: boolean },
): Markup {
  const scored = curve.filter(({ rg_d1 }) => rg_d1 !== null);
  const { domain, floor, marks } = gapScale(
    scored.map(({ rg_d1 }) => rg_d1!),
    floorGap,
  );
  const censored = curve.filter(({ rg_d1 }) => rg_d1 === null);
  const ringed = scored.filter(({ iteration }) => iteration === kept);
  const [first, last] = [curve[0].iteration, curve.at(-1)!.iteration];
  const ticks = joined ? wholeTicks(first, last) : curve.map(({ iteration }) => iteration);
  const at = { x: "iteration", y: "rg_d1" };
  const top = { x: "iteration", frameAnchor: "top", stroke: COLOUR.alert } as const;
  return plot("The gap by iteration of the solver", {
    marginRight: 38,
    marginLeft: 52,
    x: { domain: [first, last], inset: 12 },
    // The crosses get a row above the scale, where they cannot be read as gaps.
    y: {
      domain,
      insetTop: censored.length > 0 ? 18 : 0,
    },
    marks: [
      marks,
      axisX("Iteration", { ticks, tickFormat: String }),
      floorLine("y", floor),
      Plot.ruleY([0], { stroke: COLOUR.faint }),
      joined ? Plot.line(curve, { ...at, stroke: COLOUR.accent, strokeWidth: 1.75 }) : null,
      curve.length <= 60 ? Plot.dot(scored, { ...at, r: joined ? 2.25 : 3.5, fill: COLOUR.accent }) : null,
      Plot.dot(ringed, { ...at, r: joined ? 5.5 : 7, stroke: COLOUR.accent }),
      Plot.dot(censored, { ...top, symbol: "times", r: 3.5 }),
      Plot.text(censored.length > 0 ? ["failed"] : [], {
        frameAnchor: "top-right",
        textAnchor: "start",
        lineAnchor: "middle",
        dx: 3,
        fill: COLOUR.alert,
      }),
    ],
  });
}

function departurePlot(slices: Analysis["by_departure"], dt: number, floorGap: number | null): Markup {
  const { domain, floor, marks } = gapScale(
    slices.map(({ rg_d1 }) => rg_d1),
    floorGap,
  );
  const [first, last] = [slices[0].start_s, slices.at(-1)!.start_s + dt];
  const ticks = wholeTicks(first, last, TIME_STEPS);
  const step = ticks.every((time) => time % 60 === 0) ? 60 : 1;
  const inset = (last - first) / dt <= 70 ? 0.5 : 0;
  return plot("The gap by time of departure", {
    marginRight: 38,
    marginLeft: 52,
    x: { domain: [first, last] },
    y: { domain },
    marks: [
      marks,
      axisX(`Departure time (${step === 60 ? "h:mm" : "h:mm:ss"})`, {
        ticks,
        tickFormat: (time: number) => clock(time, step),
      }),
      Plot.rectY(slices, {
        x1: "start_s",
        x2: ({ start_s }: { start_s: number }) => start_s + dt,
        y: "rg_d1",
        fill: COLOUR.accent,
        insetLeft: inset,
        insetRight: inset,
      }),
      floorLine("y", floor),
      Plot.ruleY([0], { stroke: COLOUR.faint }),
    ],
  });
}

/** An upright scale of gaps. A floor far above them all would flatten them, so it is named and not drawn. */
function gapScale(
  gaps: number[],
  floor: number | null,
): { domain: [number, number]; floor: number | null; marks: Plot.Markish } {
  const [, most] = fromZero(gaps, 1);
  const drawn = floor !== null && floor > 5 * most ? null : floor;
  const note = drawn === floor ? [] : [`all below the floor, ${percent(floor!)}`];
  return {
    domain: fromZero([...gaps, drawn ?? 0], 1.12),
    floor: drawn,
    marks: [
      floorBand("y", drawn),
      axisY(GAP_AXIS, { tickFormat }),
      Plot.text(note, { frameAnchor: "top-right", dy: -27, fill: COLOUR.muted }),
    ],
  };
}

function floorBand(axis: "x" | "y", floor: number | null): Plot.Markish {
  return floor === null ? null : Plot.rect([0], { [`${axis}1`]: 0, [`${axis}2`]: floor, fill: COLOUR.wash });
}

/** Its label lies outside the frame, where no mark can cover it. */
function floorLine(axis: "x" | "y", floor: number | null): Plot.Markish {
  if (floor === null) return null;
  const line = { stroke: COLOUR.muted, strokeDasharray: "3 3" };
  const label = { [axis]: floor, fill: COLOUR.muted };
  return axis === "x"
    ? [
        Plot.ruleX([floor], line),
        Plot.text([`floor ${percent(floor)}`], {
          ...label,
          frameAnchor: "top",
          lineAnchor: "bottom",
          dy: -7,
        }),
      ]
    : [
        Plot.ruleY([floor], line),
        Plot.text(["floor"], { ...label, frameAnchor: "right", textAnchor: "start", dx: 5 }),
      ];
}
