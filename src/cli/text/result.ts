import { counted, grouped, oneLine, percent } from "../../base/text.ts";
import { shortDigest } from "../../hash/digest.ts";
import type { BuildResult, SweepResult } from "../../pipeline/build.ts";
import type { BuildOptions } from "../../pipeline/options.ts";
import { countView } from "../../results/counts/view.ts";
import { equilibriumView } from "../../results/equilibrium/view.ts";
import type { LoneSummary } from "../../results/lone.ts";
import { shownStatus } from "../../results/marks.ts";
import type { StudySummary } from "../../results/study/summary.ts";
import { allColumns, sizeText, tableNotes } from "../../results/study/table.ts";
import type { Summary } from "../../results/summary.ts";
import { factsFor, warningsOf, type Fact, type Text, type View } from "../../results/view.ts";
import { columns, fact, paragraph, style } from "../style.ts";

/** The verdict, what qualifies it and what to do next. A censored result, or `verbose`, gets every fact. */
export function summaryText(summary: Summary, { verbose = false } = {}): string {
  const { scenario, label, status, marks, censor, caveats, instance_hash, certificate } = summary;
  const full = verbose || censor !== null;
  const { lead, facts, warnings, subject } =
    summary.method === "study" ? studyFacts(summary) : loneFacts(summary, full);
  const colour = status === "censored" ? "red" : marks.length > 0 ? "yellow" : "green";
  const notes = [...warnings, ...caveats];
  return [
    `${style("bold", oneLine(scenario))}: ${style(colour, shownStatus(summary))}`,
    ...(lead ? [lead] : []),
    "",
    ...(label !== null && full ? [fact("Label", label)] : []),
    ...(censor ? [factText({ label: "No score", lines: [censor.message, censor.advice] })] : []),
    ...facts,
    ...(notes.length > 0 ? [fact("Note", ...notes)] : []),
    full ? fact(...subject, instance_hash) : fact(...subject),
    fact("Certificate", certificate ?? "none: a censor for time depends on the machine"),
    ...(full ? [] : [fact("Next", nextSteps(summary))]),
  ].join("\n");
}

function nextSteps(summary: Summary): string {
  const ref = shortDigest(summary.certificate!);
  if (summary.marks.includes("unchecked"))
    return columns([[`tabench verify ${ref}`, "audit it, before you rely on it"]]);
  const [flag, gives] = {
    equilibrium: ["--verbose", "its checks, and who could gain"],
    counts: ["--verbose", "each day and each sensor"],
    study: ["--table csv", "exact values, and why a cell has none"],
  }[summary.method];
  return columns([
    ...(couldImprove(summary) ? [["build it again with more --iterations", "to try for a lower gap"]] : []),
    [`tabench show ${ref} ${flag}`, gives],
    [`tabench report ${ref} -o report.html`, "a page of plots"],
  ]);
}

/** Whether a solver here spent its budget, and left a gap that the simulation can resolve. */
function couldImprove(summary: Summary): boolean {
  if (summary.method !== "equilibrium" || summary.marks.includes("imported")) return false;
  const { plans, metrics } = summary;
  const spent = plans.source === "solver" && plans.iterations > 0 && plans.max_gap === null;
  // Engines count whole seconds.
  return spent && !metrics.sub_floor && (metrics.excess_s ?? Infinity) >= 1;
}

interface Facts {
  lead?: string;
  facts: string[];
  /** Those that are not among the facts. */
  warnings: string[];
  subject: View["subject"];
}

function loneFacts(summary: LoneSummary, full: boolean): Facts {
  const view = summary.method === "counts" ? countView(summary) : equilibriumView(summary);
  const lead = paragraph(styled([summary.marks.includes("unchecked") && "Its claim: ", view.verdict]));
  if (full)
    return { lead, facts: factsFor("terminal", view).map(factText), warnings: [], subject: view.subject };
  return {
    lead,
    facts: view.brief.flatMap((fact) => (fact ? factText(fact) : [])),
    warnings: warningsOf(view).map(styled),
    subject: ["Scored", `${view.standing.entrant}; ${view.subject[1]}`],
  };
}

const TERMS = {
  equilibrium:
    "The gap is the share of their travel time that drivers could save by rerouting. An excess is the same in seconds.",
  counts: "NRMSE is the error of the simulated counts, as a share of the mean real count.",
};

function studyFacts(summary: StudySummary): Facts {
  const shown = allColumns(summary.rows);
  const body = summary.rows.map((row) =>
    shown.map(({ show }) => (row.rank === 1 ? style("bold", show(row)) : show(row))),
  );
  const table = columns([shown.map(({ label }) => label), ...body], "  ");
  const methods = new Set(summary.rows.flatMap(({ method }) => method ?? []));
  const terms = [...methods].map((method) => TERMS[method]);
  if (summary.rows.some(({ censor }) => censor))
    terms.push("A censored cell failed the check named, and has no score.");
  const facts = [table, "", fact("Table", ...terms, ...tableNotes(summary))];
  return { facts, warnings: [], subject: ["Study", sizeText(summary)] };
}

function factText({ label, figure, qualifier, restated, rows, table, lines = [] }: Fact): string {
  const opening = figure && !restated && (qualifier ? [figure, " ", qualifier, "\n"] : [figure, ". "]);
  // Numbers need their columns named, and words do not.
  const head = table?.columns.some(({ style }) => style === "number")
    ? [table.columns.map(({ label }) => label)]
    : [];
  const body = [rows && columns([...head, ...rows.map((row) => row.map(styled))]), ...lines.map(styled)];
  return fact(label, (styled(opening) + body.filter(Boolean).join("\n")).trimEnd());
}

const MARKS = { passed: ["green", "pass"], failed: ["red", "FAIL"], "not reached": ["dim", "-"] } as const;

function styled(text: Text): string {
  if (!text || typeof text === "string") return text || "";
  if (Array.isArray(text)) return text.map(styled).join("");
  if ("tone" in text) return style(text.tone === "strong" ? "bold" : "dim", styled(text.text));
  return "outcome" in text ? style(MARKS[text.outcome][0], MARKS[text.outcome][1]) : text.shown;
}

export function buildText(
  result: BuildResult,
  { check, maxGap, verbose }: BuildOptions & { verbose?: boolean },
): string {
  const runs =
    result.engine_runs === 0 ? "No engine was started." : `${counted(result.engine_runs, "engine run")}.`;
  const lines = [
    summaryText(result, { verbose: verbose || result.max_gap_met === false }),
    "",
    check && result.certificate ? `${runs} A second build, with no cache, agreed.` : runs,
  ];
  if (maxGap !== undefined && result.status === "certified") {
    const limit = `--max-gap ${maxGap} (${percent(maxGap)})`;
    const bound = result.metrics.rg_d1_bound;
    const subject = typeof bound === "number" ? `The gap's upper bound, ${percent(bound)},` : "The gap";
    lines.push(
      result.max_gap_met ? `${subject} meets ${limit}.` : style("red", `${subject} is above ${limit}.`),
    );
  }
  return lines.join("\n");
}

const MAX_NAMED = 10;

/** Closes a sweep, and names the scenarios that need a second look. */
export function tallyText(outcomes: readonly SweepResult[], engineRuns: number): string {
  const groups = (["certified", "over --max-gap", "censored", "failed"] as const)
    .map((verdict) => ({
      verdict,
      names: outcomes.filter((each) => verdictOf(each) === verdict).map(({ scenario }) => scenario),
    }))
    .filter(({ names }) => names.length > 0);
  const counts = groups.map(({ verdict, names }) => `${grouped(names.length)} ${verdict}`);
  const lists = groups
    .filter(({ verdict }) => verdict !== "certified")
    .map(({ verdict, names }) => {
      const more = names.length > MAX_NAMED ? ` and ${grouped(names.length - MAX_NAMED)} more` : "";
      return `\n  ${verdict}: ${names.slice(0, MAX_NAMED).join(", ")}${more}`;
    });
  return `${counted(outcomes.length, "scenario")}: ${counts.join(", ")}; ${counted(engineRuns, "engine run")}${lists.join("")}`;
}

function verdictOf(outcome: SweepResult): "certified" | "over --max-gap" | "censored" | "failed" {
  if ("error" in outcome) return "failed";
  const { status, max_gap_met } = outcome.result;
  if (status === "censored") return status;
  return max_gap_met === false ? "over --max-gap" : "certified";
}
