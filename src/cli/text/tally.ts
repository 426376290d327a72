import { counted, grouped } from "../../base/text.ts";
import type { SweepResult } from "../../pipeline/build.ts";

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
  return status === "certified" && max_gap_met === false ? "over --max-gap" : status;
}
