import { counted, grouped, percent } from "../../base/text.ts";
import type { GateResult } from "../../results/equilibrium/gates.ts";
import type { EquilibriumSummary } from "../../results/equilibrium/summary.ts";
import { engineText, floorMeaning, GAP_MEANING, searchRemarks } from "../../results/equilibrium/wording.ts";
import { columns, style } from "../style.ts";
import { fact, headingText } from "./facts.ts";

const LISTED = 3;

export function equilibriumText(summary: EquilibriumSummary): string {
  const { settings, censor, control, caveats } = summary;
  const size = `${counted(summary.n_agents, "agent")}, ${counted(summary.n_edges, "edge")}`;
  return [
    headingText(summary),
    "",
    ...(censor
      ? [fact("No score", censor.message, ...(censor.advice ? [censor.advice] : []))]
      : scoreFacts(summary)),
    ...(summary.seeds.length > 1 ? [seedsFact(summary)] : []),
    fact("Control", control.label),
    fact("Gates", columns(summary.gates.map(gateRow))),
    // The published instances have one pair of places and two routes: there is nothing to break down.
    ...(settings.profile === "standard" ? breakdownFacts(summary) : []),
    ...(caveats.length > 0 ? [fact("Note", ...caveats)] : []),
    fact("Instance", `${size}; ${engineText(settings)}`, summary.instance_hash),
    fact("Certificate", summary.certificate ?? "none: a censor for time depends on the machine"),
  ].join("\n");
}

function scoreFacts(summary: EquilibriumSummary): string[] {
  const { gap, metrics } = summary;
  const [shown, floor] = [percent(gap!), percent(metrics.floor_gap!)];
  const { rg_d1_ci_lo: lo, rg_d1_ci_hi: hi } = metrics;
  const interval =
    typeof lo === "number" && typeof hi === "number" ? `, 95% interval ${percent(lo)} to ${percent(hi)}` : "";
  const mean = metrics.n_seeds ? `, the mean of ${metrics.n_seeds} seeds${interval}` : "";
  const lines = [
    `${style("bold", shown)} (frozen-field BR gap, RG_D1)${mean}`,
    GAP_MEANING,
    ...searchRemarks(summary),
  ];
  return [fact("Gap", ...lines), fact("Floor", `${floor}. ${floorMeaning(metrics)}`)];
}

function seedsFact({ seeds }: EquilibriumSummary): string {
  const rows = seeds.map(({ seed, metrics, censor }) => [
    String(seed),
    censor ? `censored (${censor.gate})` : percent(metrics.rg_d1!),
  ]);
  return fact("Seeds", columns(rows));
}

function gateRow({ gate, name, meaning, outcome }: GateResult): string[] {
  const mark = {
    passed: style("green", "pass"),
    failed: style("red", "FAIL"),
    "not reached": style("dim", "-"),
  }[outcome];
  return [mark, `${gate} ${name}`.trim(), style("dim", meaning)];
}

function breakdownFacts({ by_iteration: curve, analysis }: EquilibriumSummary): string[] {
  const gaps = curve.map(({ rg_d1, censored_by }) =>
    rg_d1 === null ? `(${censored_by})` : percent(rg_d1, 1),
  );
  const facts = gaps.length > 0 ? [fact("By iteration", gaps.join(" "))] : [];
  if (!analysis) return facts;
  const worst = analysis.by_departure.reduce((a, b) => (b.rg_d1 > a.rg_d1 ? b : a));
  const pairs = analysis.by_od.filter(({ gain_s }) => gain_s > 0).slice(0, LISTED);
  if (pairs.length === 0) return facts;
  const pairRows = pairs.map(({ origin, dest, agents, rg_d1 }) => [
    `${origin} -> ${dest}`,
    percent(rg_d1, 1),
    counted(agents, "agent"),
  ]);
  const gainRows = analysis.most_to_gain
    .slice(0, LISTED)
    .map(({ agent, cost_s, best_cost_s, best_route }) => {
      const route =
        best_route.length > 8 ? [...best_route.slice(0, 4), "…", ...best_route.slice(-3)] : best_route;
      return [agent, `${grouped(cost_s)} s -> ${grouped(best_cost_s)} s`, `by ${route.join(", ")}`];
    });
  return [
    ...facts,
    fact(
      "By departure",
      `Highest for those who leave from ${grouped(worst.start_s)} s: ${percent(worst.rg_d1, 1)}.`,
    ),
    fact("Worst pairs", columns(pairRows)),
    fact("Most to gain", columns(gainRows), "`--json` and `tabench report` have the full lists."),
  ];
}
