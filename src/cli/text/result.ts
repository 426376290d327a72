import { counted, grouped, percent } from "../../base/text.ts";
import type { BuildResult, SweepResult } from "../../pipeline/build.ts";
import type { BuildOptions } from "../../pipeline/options.ts";
import { countView } from "../../results/counts/view.ts";
import { equilibriumView } from "../../results/equilibrium/view.ts";
import type { LoneSummary } from "../../results/lone.ts";
import { shownStatus } from "../../results/marks.ts";
import type { StudySummary } from "../../results/study/summary.ts";
import { allColumns, sizeText, tableNotes } from "../../results/study/table.ts";
import type { Summary } from "../../results/summary.ts";
import { factsFor, type Fact, type Text, type View } from "../../results/view.ts";
import { columns, fact, style } from "../style.ts";

export function summaryText(summary: Summary): string {
  const { scenario, label, status, marks, censor, caveats, instance_hash, certificate } = summary;
  const { subject, facts } = summary.method === "study" ? studyFacts(summary) : loneFacts(summary);
  return [
    `${style("bold", scenario)}: ${style(status === "censored" ? "red" : marks.length > 0 ? "yellow" : "green", shownStatus(summary))}`,
    "",
    ...(label === null ? [] : [fact("Label", label)]),
    ...(censor ? [factText({ label: "No score", lines: [censor.message, censor.advice] })] : []),
    ...facts,
    ...(caveats.length > 0 ? [fact("Note", ...caveats)] : []),
    fact(...subject, instance_hash),
    fact("Certificate", certificate ?? "none: a censor for time depends on the machine"),
  ].join("\n");
}

interface Facts {
  subject: View["subject"];
  facts: string[];
}

function loneFacts(summary: LoneSummary): Facts {
  const view = summary.method === "counts" ? countView(summary) : equilibriumView(summary);
  return { subject: view.subject, facts: factsFor("terminal", view).map(factText) };
}

function studyFacts(summary: StudySummary): Facts {
  const shown = allColumns(summary.rows);
  const body = summary.rows.map((row) =>
    shown.map(({ show }) => (row.rank === 1 ? style("bold", show(row)) : show(row))),
  );
  const table = columns([shown.map(({ label }) => label), ...body], "  ");
  return { subject: ["Study", sizeText(summary)], facts: [table, "", fact("Table", ...tableNotes(summary))] };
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

export function buildText(result: BuildResult, { check, maxGap }: BuildOptions): string {
  const runs =
    result.engine_runs === 0 ? "No engine was started." : `${counted(result.engine_runs, "engine run")}.`;
  const lines = [
    summaryText(result),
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
