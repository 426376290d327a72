import { counted, duration, grouped, percent } from "../../base/text.ts";
import type { TripCounts } from "../../certify/equilibrium/nodes.ts";
import type { MetricName } from "../../substrate/metrics.ts";
import { intervalOf, makerName } from "../summary-base.ts";
import {
  datum,
  pick,
  quiet,
  strong,
  text,
  type Fact,
  type Standing,
  type Table,
  type Text,
  type View,
} from "../view.ts";
import type { EquilibriumSummary } from "./summary.ts";

const LISTED = 5;
/** Two gaps are far apart if one is twice the other, and they differ by more than this. */
const FAR_APART = 0.01;

const CENSOR_MEANING =
  "A censor is a finding about the plans, not a fault of the tools. A score would mislead here, so there is none, and the result stands unranked.";

export function equilibriumView(summary: EquilibriumSummary): View {
  const { censor, settings } = summary;
  const [version] = settings.engine_version.split(";");
  const named = version.startsWith(settings.engine) ? version : `${settings.engine} ${version}`;
  const engine = settings.model ? `${named}, microscopic` : named;
  const size = [counted(summary.n_agents, "agent"), counted(summary.n_edges, "edge")];
  const trips = summary.trips && { label: "Trips", lines: [`${tripsText(summary.trips, summary.status)}.`] };
  return {
    verdict: verdict(summary),
    about: [engine, ...size, plansText(summary)],
    subject: ["Instance", `${size.join(", ")}; ${engine}`],
    censor: censor && { message: censor.message, meaning: CENSOR_MEANING, advice: censor.advice },
    brief: censor ? [] : [briefGap(summary), briefControl(summary), someUnscored(summary.trips) && trips],
    facts: [
      !censor && gapFact(summary),
      ...drawFacts(summary),
      trips,
      floorFact(summary),
      summary.seeds.length > 1 && seedsFact(summary),
      controlFact(summary),
      gatesFact(summary),
      ...breakdownFacts(summary),
    ],
    standing: standing(summary, engine),
  };
}

/** With several seeds the breakdowns are of one, which their titles name. */
export function ofSeed({ seeds, settings }: EquilibriumSummary): string {
  return seeds.length > 1 ? `, seed ${settings.seed}` : "";
}

/** With draws, the breakdowns of the traffic are of the first. */
export function ofDay(summary: EquilibriumSummary): string {
  return ofSeed(summary) + (summary.metrics.n_draws ? ", first draw" : "");
}

export function someUnscored(trips: TripCounts | null): trips is TripCounts {
  return trips !== null && trips.background + trips.dropped > 0;
}

export function tripsText({ scored, background, dropped }: TripCounts, status: string): string {
  const all = scored + background + dropped;
  const fate = status === "censored" ? "to be scored" : "scored";
  if (all === scored) return `${counted(all, "trip")}, all ${fate}`;
  const count = (trips: number): string => grouped(trips, Number.isInteger(trips) ? 0 : 1);
  return `${count(all)} trips: ${count(scored)} ${fate}, ${count(background)} run as background, ${count(dropped)} left out`;
}

function plansText({ plans }: EquilibriumSummary): string {
  if (plans.source === "submitted") return "submitted plans";
  const iterations = counted(plans.iterations, "iteration");
  const budget =
    plans.max_gap === null ? iterations : `up to ${iterations}, stopping at ${percent(plans.max_gap)}`;
  return [plans.solver && makerName(plans.solver, "solver"), budget, plans.start && "from given plans"]
    .filter(Boolean)
    .join(", ");
}

function entrant(summary: EquilibriumSummary): string {
  const { label, plans } = summary;
  if (label === null) return "Submitted plans";
  return plans.source === "solver" && plans.solver && label === makerName(plans.solver, "solver")
    ? plansText(summary)
    : `${label} (${plansText(summary)})`;
}

function verdict({ gap, metrics, censor, gates, seeds, control }: EquilibriumSummary): Text {
  if (censor || gap === null) {
    const failed = gates.find(({ outcome }) => outcome === "failed");
    const gate = failed ? `the ${failed.name} gate${failed.gate && ` (${failed.gate})`}` : "a gate";
    const seed = seeds.length > 1 && ` on seed ${seeds.find((seed) => seed.censor)?.seed}`;
    return text`These plans have ${strong("no score")}: they fail ${gate}${seed}.`;
  }
  const saving = text`Drivers could save ${strong(datum("gap", gap))} of their travel time by rerouting`;
  // Where any plans are near equilibrium, that must not read as a solver's merit.
  const alike = !control.separates && control.control_rg_d1 !== null;
  if (typeof metrics.excess_s === "number") {
    const each = text`${datum("metrics.excess_s", metrics.excess_s, duration)} of a mean trip of ${datum("metrics.mean_trip_s", metrics.mean_trip_s!, duration)}`;
    return text`${saving}: ${each}.${alike && " These plans are not clearly better than plans that ignore congestion."}`;
  }
  const where = metrics.sub_floor
    ? "too little to tell from equilibrium"
    : "so these plans fall short of equilibrium";
  return text`${saving}, ${where}.${!!metrics.sub_floor && alike && " But plans that ignore congestion score much the same here."}`;
}

function briefGap({ gap, metrics, control }: EquilibriumSummary): Fact {
  const interval = intervalOf(metrics, "rg_d1");
  const days = metrics.n_draws && `${counted(metrics.n_draws, "simulated day")} (draws)`;
  const samples = [metrics.n_seeds && counted(metrics.n_seeds, "random seed"), days].filter(Boolean);
  const spread = interval ? `; 95% interval ${percent(interval.lo)} to ${percent(interval.hi)}` : "";
  const floor = (metrics.sub_floor || !control.separates) && metrics.floor_gap;
  return {
    label: "Gap",
    lines: [
      text`${strong(percent(gap!))} is that share, if travel times stay as simulated. At equilibrium it is 0.`,
      samples.length > 0 && `It is the mean over ${samples.join(" and ")}${spread}.`,
      !!floor && `Gaps under ${percent(floor)} (the floor) are too small to tell apart here, so they tie.`,
    ],
  };
}

function briefControl({ control: { control_rg_d1: gap, separates, label } }: EquilibriumSummary): Fact {
  const bad = "Plans that ignore congestion";
  const line =
    gap === null
      ? `${bad} gridlock or fail another check, so they give no score to compare with.`
      : separates
        ? `${bad} do worse, as they should: their gap is ${percent(gap)}.`
        : `${bad} (all-or-nothing) should do clearly worse, or a low gap says little about a solver. ${label}`;
  return { label: "Compared", lines: [line] };
}

function gapFact({ gap, metrics, analysis, by_iteration, version }: EquilibriumSummary): Fact {
  const interval = intervalOf(metrics, "rg_d1");
  const spread =
    interval &&
    text`, 95% interval ${datum("metrics.rg_d1_ci_lo", interval.lo)} to ${datum("metrics.rg_d1_ci_hi", interval.hi)}`;
  const tooCoarse = by_iteration.filter(({ censored_by }) => censored_by === "resolution").length;
  const samples = metrics.n_seeds
    ? counted(metrics.n_seeds, "seed")
    : metrics.n_draws && counted(metrics.n_draws, "draw");
  const { n_unresolved: capped, rg_d1_lower: least } = metrics;
  const coverage = analysis?.br_coverage ?? 1;
  return {
    label: "Gap",
    figure: strong(datum("gap", gap!)),
    qualifier: ["(frozen-field BR gap, RG_D1)", !!samples && [`, the mean of ${samples}`, spread]],
    lines: [
      "The share of their travel time that drivers could save by rerouting, if the times measured in the replay stayed as they are. At equilibrium it is 0.",
    ],
    warnings: [
      !!capped &&
        typeof least === "number" &&
        `The search for best routes was capped for ${counted(capped, "agent")}: the exact gap is from ${percent(least, 3)} to ${percent(gap!, 3)}.`,
      coverage < 1 &&
        version === 1 &&
        `${percent(coverage, 1)} of the hops on the best routes had a measured time. An empty road counts at free flow, which overstates the gap where it would have delays, as at signals.`,
      tooCoarse > 0 &&
        `${counted(tooCoarse, "iteration")} could not be kept, as time was cut too coarsely to score them. A shorter \`dt\` in the scenario may give a lower gap.`,
    ],
  };
}

/** The facts of a score over draws. */
function drawFacts({ metrics, settings }: EquilibriumSummary): Fact[] {
  if (typeof metrics.excess_s !== "number") return [];
  const seconds = (name: MetricName): Text => datum(`metrics.${name}`, metrics[name]!, duration);
  const control =
    typeof metrics.control_mean_trip_s === "number"
      ? text`take ${seconds("control_mean_trip_s")}`
      : "have no score";
  const [exact, drawn] = [metrics.rg_d1_exact!, metrics.rg_d1!];
  const moved = settings.departure_jitter_s !== 0;
  const farApart =
    moved && Math.abs(exact - drawn) > FAR_APART && Math.max(exact, drawn) > 2 * Math.min(exact, drawn);
  const exactGap = text`With the exact departures the gap is ${datum("metrics.rg_d1_exact", exact)}.`;
  return [
    {
      label: "Excess",
      figure: strong(seconds("excess_s")),
      qualifier: text`a driver, 95% interval ${seconds("excess_s_ci_lo")} to ${seconds("excess_s_ci_hi")}`,
      lines: ["The time that a driver could save, on average. Results are ranked by it."],
    },
    { label: "Mean trip", figure: seconds("mean_trip_s"), lines: [text`All-or-nothing plans ${control}.`] },
    {
      label: "Draws",
      lines: [
        moved &&
          `Each moves every departure by up to ${settings.departure_jitter_s} s, and has its own seed.`,
        moved && !farApart && exactGap,
      ],
      warnings: [
        !moved &&
          strong(
            "The draws differ only in their seeds, as departure_jitter_s is 0. Nothing shows that the gap holds if anyone leaves a second later.",
          ),
        farApart && [
          exactGap,
          strong(
            exact < drawn
              ? " That is far lower: these plans are near equilibrium only if everyone leaves on the very second."
              : " That is far higher: the exact departures are an unusually bad day for these plans.",
          ),
        ],
      ],
    },
  ];
}

function floorFact({ metrics, settings }: EquilibriumSummary): Fact | null {
  if (typeof metrics.floor_gap !== "number") return null;
  const meaning = metrics.sub_floor
    ? `The gap is below ${settings.profile === "published" ? "what this instance can resolve" : "the scenario's floor_gap"}, so it ranks as "<= floor", tied with all such results.`
    : "Smaller gaps are tied. This one is not shown to be below it.";
  return { label: "Floor", figure: datum("metrics.floor_gap", metrics.floor_gap), lines: [meaning] };
}

function seedsFact({ seeds }: EquilibriumSummary): Fact {
  const rows = seeds.map(({ seed, metrics, censor }) => [
    String(seed),
    censor ? `censored (${censor.gate})` : percent(metrics.rg_d1!),
  ]);
  return { label: "Seeds", rows, only: "terminal" };
}

function controlFact({ censor, version, control: { control_rg_d1: gap, label } }: EquilibriumSummary): Fact {
  // Beside censored plans, the control's gap would be taken for theirs. Version 2 judges the control by its excess.
  const figure =
    !censor && version === 1 && (gap === null ? "no score" : datum("control.control_rg_d1", gap));
  return { label: "Control", figure, restated: true, lines: [label] };
}

function gatesFact({ gates }: EquilibriumSummary): Fact {
  const columns = [{ label: "Outcome" }, { label: "Gate" }, { label: "Passes if" }];
  const data = pick(gates, "gate", "name", "meaning", "outcome");
  return {
    label: "Gates",
    rows: gates.map(({ gate, name, meaning, outcome }) => [
      { outcome },
      `${gate} ${name}`.trim(),
      quiet(meaning),
    ]),
    table: { name: "gates", title: "Gates, in order", columns, data },
  };
}

function breakdownFacts(summary: EquilibriumSummary): View["facts"] {
  const { by_iteration: curve, analysis, settings } = summary;
  const gaps = curve.map(({ rg_d1, censored_by }) =>
    rg_d1 === null ? `(${censored_by})` : percent(rg_d1, 1),
  );
  // The published instances have one pair of places and two routes, so the terminal does not break them down.
  const published = settings.profile === "published";
  const iterations: Fact = { label: "By iteration", lines: [gaps.join(" ")], only: "terminal" };
  const facts = !published && gaps.length > 0 ? [iterations] : [];
  if (!analysis) return facts;

  const { by_od: pairs, n_od_pairs: total, most_to_gain: agents } = analysis;
  const gaining = pairs.filter(({ gain_s }) => gain_s > 0).length;
  const listed = Math.min(LISTED, gaining || LISTED);
  const only = published || gaining === 0 ? "page" : undefined;
  const section = `Who could gain${ofDay(summary)}`;
  const worst = analysis.by_departure.reduce((a, b) => (b.rg_d1 > a.rg_d1 ? b : a));
  const highest = `Highest for those who leave from ${grouped(worst.start_s)} s: ${percent(worst.rg_d1, 1)}.`;
  // The page says this in its titles.
  const oneDay = ofDay(summary) && `This and the next two are of one day${ofDay(summary).replace(",", ":")}.`;
  const numbers = (...labels: string[]): Table["columns"] =>
    labels.map((label) => ({ label, style: "number" }));
  const minutes = (time: number): string => `${grouped(time / 60, pairs[0].gain_s < 600 ? 1 : 0)} min`;
  const seconds = (time: number): string => `${grouped(time)} s`;
  return [
    ...facts,
    !only && { label: "By departure", lines: [highest, oneDay], only: "terminal" },
    {
      label: "Worst pairs",
      only,
      rows: pairs
        .slice(0, listed)
        .map(({ origin, dest, agents, rg_d1, gain_s }, i) => [
          `${origin} → ${dest}`,
          datum(`analysis.by_od.${i}.agents`, agents, grouped),
          datum(`analysis.by_od.${i}.rg_d1`, rg_d1, (gap) => percent(gap, 1)),
          datum(`analysis.by_od.${i}.gain_s`, gain_s, minutes),
        ]),
      table: {
        name: "pairs",
        title: "Worst origin–destination pairs",
        section,
        columns: [{ label: "Pair" }, ...numbers("Agents", "Gap", "To gain")],
        data: pick(pairs, "origin", "dest", "agents", "rg_d1", "gain_s"),
      },
      lines: [
        total > LISTED &&
          listed === LISTED &&
          `The ${LISTED} of ${counted(total, "pair")} with the most time to gain.`,
      ],
    },
    agents.length > 0 && {
      label: "Most to gain",
      only,
      rows: agents
        .slice(0, LISTED)
        .map(({ agent, cost_s, best_cost_s, best_route: route }, i) => [
          agent,
          datum(`analysis.most_to_gain.${i}.cost_s`, cost_s, seconds),
          datum(`analysis.most_to_gain.${i}.best_cost_s`, best_cost_s, seconds),
          quiet((route.length > 8 ? [...route.slice(0, 4), "…", ...route.slice(-3)] : route).join(", ")),
        ]),
      table: {
        name: "agents",
        title: "Agents with the most to gain",
        section,
        columns: [{ label: "Agent" }, ...numbers("As driven", "Best route"), { label: "By", style: "extra" }],
        data: agents.map(({ agent, cost_s, best_cost_s, route, best_route }) => {
          return { agent, cost_s, best_cost_s, route: route.join(" "), best_route: best_route.join(" ") };
        }),
      },
      lines: ["`--json` and the report's CSV have both routes of each agent."],
    },
  ];
}

function standing(summary: EquilibriumSummary, engine: string): Standing {
  const { gap, metrics, censor, ranked } = summary;
  const { floor_gap = null, sub_floor = null, mean_trip_s = null } = metrics;
  const atFloor = Boolean(sub_floor);
  const [gapEnds, excessEnds] = [intervalOf(metrics, "rg_d1"), intervalOf(metrics, "excess_s")];
  const byExcess = summary.version === 2;
  const score = byExcess ? (metrics.excess_s ?? null) : gap;
  const format = byExcess ? duration : percent;
  const ends = byExcess ? excessEnds : gapEnds;
  const excess = { excess_s: score, excess_s_ci_lo: ends?.lo ?? null, excess_s_ci_hi: ends?.hi ?? null };
  const remarks = [
    censor && `fails ${censor.gate}`,
    atFloor && `measured ${percent(gap!)}, floor ${percent(floor_gap!)}`,
    ends && `95%: ${format(ends.lo)} to ${format(ends.hi)}`,
    byExcess && !censor && `gap ${percent(gap!)}; mean trip ${duration(mean_trip_s!)}`,
    !censor && !ranked && "the sets of plans repeat",
  ];
  return {
    engine,
    measure: byExcess ? "Excess" : "Gap",
    entrant: entrant(summary),
    score: ranked ? score : null,
    margin: score !== null && excessEnds ? excessEnds.hi - score : undefined,
    atFloor,
    shown: score === null ? "censored" : atFloor ? "≤ floor" : format(score),
    remark: remarks.filter(Boolean).join("; "),
    values: {
      ...(byExcess && { ...excess, mean_trip_s }),
      rg_d1: gap,
      ci_lo: gapEnds?.lo ?? null,
      ci_hi: gapEnds?.hi ?? null,
      floor_gap,
      sub_floor,
    },
  };
}
