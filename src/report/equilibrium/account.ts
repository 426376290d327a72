import { counted, grouped, percent } from "../../base/text.ts";
import type { Curve } from "../../certify/equilibrium/notes.ts";
import type { EquilibriumSummary } from "../../results/equilibrium/summary.ts";
import { engineText, floorMeaning, GAP_MEANING, searchRemarks } from "../../results/equilibrium/wording.ts";
import { engineNamed } from "../../engines/registry.ts";
import { censorNotice, keyFigures, metricsTable, section, type Account } from "../blocks.ts";
import type { Exhibits } from "../exhibits.ts";
import { datum, prose } from "../format.ts";
import { markup, type Markup, type Part } from "../markup.ts";
import type { Result } from "../result.ts";
import { trafficSections } from "./traffic.ts";
import { departurePlot, gapPlot, iterationPlot, seedsPlot, type GapBar, type Interval } from "./plots.ts";

const CENSOR_MEANING =
  "A censor is a finding about the plans, not a fault of the tools. A score would mislead here, so there is none, and the result stands unranked.";

const CONTROL_MEANING = "Plans that ignore congestion, which should score worse.";

export async function equilibriumAccount(
  result: Result<EquilibriumSummary>,
  exhibits: Exhibits,
): Promise<Account> {
  const { summary } = result;
  const { censor, settings } = summary;
  const breakdowns = [seedsFigure, iterationFigure, departureFigure]
    .map((figure) => figure(summary, exhibits))
    .filter(Boolean);
  // With an odd number of figures, the first has a row to itself, and need not match another's height.
  const first = gapFigure(summary, exhibits, { low: breakdowns.length % 2 === 0 });
  return {
    facts: [
      engineText(settings),
      counted(summary.n_agents, "agent"),
      counted(summary.n_edges, "edge"),
      plansText(summary),
    ],
    verdict: verdict(summary),
    lead: censor ? censorNotice(CENSOR_MEANING, censor) : headline(summary),
    sections: [
      section(censor ? "What was measured" : "The gap", first, ...breakdowns),
      await trafficSections(result, exhibits),
      section("Gates and metrics", gatesTable(summary, exhibits), metricsTable(exhibits, summary.metrics)),
    ],
  };
}

export function plansText({ plans }: EquilibriumSummary): string {
  if (plans.source === "submitted") return "submitted plans";
  const iterations = counted(plans.iterations, "iteration");
  return plans.max_gap === null ? iterations : `up to ${iterations}, stopping at ${percent(plans.max_gap)}`;
}

export function intervalOf({ gap: mean, metrics }: EquilibriumSummary): Interval | null {
  const { rg_d1_ci_lo: lo, rg_d1_ci_hi: hi } = metrics;
  return typeof lo === "number" && typeof hi === "number" && mean !== null ? { lo, mean, hi } : null;
}

function verdict({ gap, metrics, censor, gates, seeds, control }: EquilibriumSummary): Markup {
  if (censor || gap === null) {
    const failed = gates.find(({ outcome }) => outcome === "failed");
    const gate = failed ? `the ${failed.name} gate${failed.gate && ` (${failed.gate})`}` : "a gate";
    const seed = seeds.length > 1 && ` on seed ${seeds.find((seed) => seed.censor)?.seed}`;
    return markup`These plans have <strong>no score</strong>: they fail ${gate}${seed}.`;
  }
  const where = metrics.sub_floor
    ? "too little to tell from equilibrium"
    : "so these plans fall short of equilibrium";
  // On an uncongested network any plans are near equilibrium, which must not read as a solver's merit.
  const easy = Boolean(metrics.sub_floor) && !control.separates && control.control_rg_d1 !== null;
  return markup`Drivers could save <strong>${datum("gap", gap)}</strong> of their travel time by rerouting, ${where}.${easy && " But plans that ignore congestion score much the same here."}`;
}

function headline(summary: EquilibriumSummary): Part {
  const { gap, metrics, control } = summary;
  const interval = intervalOf(summary);
  const spread = interval
    ? markup`, 95% interval ${datum("metrics.rg_d1_ci_lo", interval.lo)} to ${datum("metrics.rg_d1_ci_hi", interval.hi)}`
    : "";
  const seeds = metrics.n_seeds ? markup` The mean of ${metrics.n_seeds} seeds${spread}.` : "";
  return keyFigures([
    {
      label: "Gap",
      value: datum("gap", gap!),
      note: markup`What drivers would save if each took the fastest route while traffic stayed as it was (RG_D1).${seeds}`,
    },
    {
      label: "Floor",
      value: datum("metrics.floor_gap", metrics.floor_gap!),
      note: prose(floorMeaning(metrics)),
    },
    {
      label: "Control",
      value:
        control.control_rg_d1 === null ? "no score" : datum("control.control_rg_d1", control.control_rg_d1),
      note: `${CONTROL_MEANING} ${control.label.replace(/(\d)x\b/g, "$1×")}`,
    },
  ]);
}

function gapFigure(summary: EquilibriumSummary, exhibits: Exhibits, shape: { low: boolean }): Part {
  const { gap, control, metrics } = summary;
  if (gap === null) return null;
  const bars = [
    { plans: "These plans", rg_d1: gap, own: true },
    {
      plans: "Built-in solver",
      rg_d1: control.converged_rg_d1 === gap ? null : control.converged_rg_d1,
      own: false,
    },
    { plans: "Control", rg_d1: control.control_rg_d1, own: false },
  ].filter((bar): bar is GapBar => bar.rg_d1 !== null);
  const floor = metrics.floor_gap;
  return exhibits.figure(
    {
      name: "gap",
      title: "Against the floor and the control",
      caption: [markup`<b>The gap.</b> ${GAP_MEANING}`, ...searchRemarks(summary)].map(
        (sentence) => markup`<p>${sentence}</p>`,
      ),
      data: bars.map(({ plans, rg_d1, own }) => ({ plans, rg_d1, floor_gap: own ? floor : null })),
    },
    gapPlot(bars, floor, shape),
  );
}

function seedsFigure(summary: EquilibriumSummary, exhibits: Exhibits): Part {
  const { seeds, metrics, censor } = summary;
  if (seeds.length < 2) return null;
  const interval = intervalOf(summary);
  const caption = censor
    ? "One censored seed censors the row."
    : interval
      ? "The interval is a percentile bootstrap of the mean."
      : "The sets of plans do not all differ, so there is no interval.";
  const data = seeds.map(({ seed, metrics, censor }) => ({
    seed,
    rg_d1: metrics.rg_d1,
    censored_by: censor?.gate ?? null,
  }));
  return exhibits.figure(
    { name: "seeds", title: "By seed", caption, data },
    seedsPlot(seeds, metrics.floor_gap, interval),
  );
}

/** On the stochastic track, the breakdowns are of one seed. */
function ofSeed({ seeds, settings }: EquilibriumSummary): string {
  return seeds.length > 1 ? `, seed ${settings.seed}` : "";
}

function iterationFigure(summary: EquilibriumSummary, exhibits: Exhibits): Part {
  const { by_iteration: curve, metrics } = summary;
  if (curve.length < 2) return scoredStatesFigure(summary, exhibits);
  const [best] = curve.filter(({ rg_d1 }) => rg_d1 !== null).sort((a, b) => a.rg_d1! - b.rg_d1!);
  if (!best)
    return markup`<p class="quiet">None of the solver’s ${counted(curve.length, "iteration")}${ofSeed(summary)} passed the gates.</p>`;
  const caption = [
    "The solver’s own account, which no audit checks. The ring marks the plans that were kept. ",
    curve.some(({ rg_d1 }) => rg_d1 === null) && "A cross marks an iteration that failed a gate.",
  ];
  const data = curve.map(({ iteration, rg_d1, censored_by }) => ({ iteration, rg_d1, censored_by }));
  return exhibits.figure(
    { name: "iterations", title: `By iteration${ofSeed(summary)}`, caption, data },
    iterationPlot(curve, metrics.floor_gap, { kept: best.iteration, joined: true }),
  );
}

/** The published profile has no curve, but each state in its certificate is the solver's at a known iteration. */
function scoredStatesFigure(summary: EquilibriumSummary, exhibits: Exhibits): Part {
  const { plans, settings, control, gap, metrics, seeds } = summary;
  if (settings.profile !== "published" || plans.source !== "solver" || gap === null) return null;
  const fixed = engineNamed(settings.engine).iterations(settings.profile);
  const gaps = new Map([[fixed.control, control.control_rg_d1]]);
  if (settings.separation_factor !== null) gaps.set(fixed.converged, control.converged_rg_d1);
  gaps.set(plans.iterations, gap);
  const data = [...gaps]
    .flatMap(([iteration, rg_d1]) => (rg_d1 === null ? [] : { iteration, rg_d1 }))
    .sort((a, b) => a.iteration - b.iteration);
  if (data.length < 2) return null;
  const curve: Curve = data.map((point) => ({ ...point, censored_by: null }));
  const caption =
    "The published profile scores only these iterations, so no line joins them. The ring marks these plans. The standard profile scores every iteration.";
  return exhibits.figure(
    { name: "iterations", title: `By iteration${seeds.length > 1 ? ", mean of seeds" : ""}`, caption, data },
    iterationPlot(curve, metrics.floor_gap, { kept: plans.iterations, joined: false }),
  );
}

function departureFigure(summary: EquilibriumSummary, exhibits: Exhibits): Part {
  const { analysis, settings, metrics } = summary;
  if (!analysis) return null;
  return exhibits.figure(
    {
      name: "departures",
      title: `By departure time${ofSeed(summary)}`,
      caption: `Each bar is the gap among those who leave in one ${grouped(settings.dt)}\u00a0s interval.`,
      data: analysis.by_departure.map(({ start_s, agents, rg_d1 }) => ({ start_s, agents, rg_d1 })),
    },
    departurePlot(analysis.by_departure, settings.dt, metrics.floor_gap),
  );
}

function gatesTable({ gates }: EquilibriumSummary, exhibits: Exhibits): Markup {
  const data = gates.map(({ gate, name, meaning, outcome }) => ({ gate, name, meaning, outcome }));
  return exhibits.table({ name: "gates", title: "Gates, in order", data }, gates, [
    {
      label: "Gate",
      show: ({ gate, name, meaning }) =>
        markup`<b>${name}</b> <span class="quiet">${gate}</span><small>${meaning}</small>`,
    },
    {
      label: "Outcome",
      style: "number",
      show: ({ outcome }) => markup`<span class="outcome ${outcome.replace(" ", "-")}">${outcome}</span>`,
    },
  ]);
}
