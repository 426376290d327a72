import type { Attested } from "../../audit/attest.ts";
import type { GateCheck } from "../../audit/gate/checks.ts";
import type { GateReport } from "../../audit/gate/gate.ts";
import type { Audit } from "../../audit/verify.ts";
import { counted, oneLine } from "../../base/text.ts";
import { explainMarks, type Mark } from "../../results/marks.ts";
import { fact, style } from "../style.ts";
import { headline } from "./browse.ts";

function verdictOf({ status, replayed }: Audit): string {
  return {
    verified: `${style("green", "verified")} (${replayed ? "replayed on the engine" : "re-scored, not replayed"})`,
    "as-published": `${style("yellow", "as published, NOT re-scored")} (its pinned data is not here)`,
    incomplete: `${style("red", "INCOMPLETE: its scores were NOT checked")} (its pinned data is not here)`,
  }[status];
}

/** Names come from the record under audit, so `oneLine` keeps them from adding lines to the verdict. */
export function auditText(audit: Audit): string {
  return [
    `${style("bold", oneLine(audit.scenario))}: ${verdictOf(audit)}`,
    "",
    fact(
      "Claim",
      [audit.outcome, headline(audit)].filter(Boolean).join(audit.outcome === "censored" ? " " : ": "),
    ),
    ...notes(audit.marks),
    ...bullets("Proved", audit.proved),
    ...bullets("Not proved", audit.not_proved),
    fact("Instance", audit.instance_hash),
    fact("Certificate", audit.certificate),
  ].join("\n");
}

export function attestedText({ scenario, certificate, file, keyid, marks, not_proved }: Attested): string {
  return [
    `Wrote ${file}: the provenance of ${oneLine(scenario)}`,
    fact("Certificate", certificate),
    fact("Key", keyid),
    ...notes(marks),
    ...bullets("Not proved", not_proved),
  ].join("\n");
}

function notes(marks: Mark[]): string[] {
  return marks.length > 0 ? [fact("Note", ...explainMarks(marks))] : [];
}

function bullets(label: string, sentences: string[]): string[] {
  return sentences.length > 0 ? [fact(label, ...sentences.map((sentence) => `- ${oneLine(sentence)}`))] : [];
}

export function gateText({ status, policy, checks, updated }: GateReport): string {
  const bad = counted(checks.filter(({ outcome }) => outcome === status).length, "check");
  const verdict = {
    passed: style("green", "The gate passed."),
    failed: style("red", `The gate failed: ${bad} did not hold.`),
    error: style("red", `The gate did not pass: ${bad} could not be made.`),
  }[status];
  return [
    ...checks.map(gateCheckText),
    "",
    `${verdict} Policy: ${policy}`,
    ...(updated ? [`Wrote ${updated}.`] : []),
  ].join("\n");
}

function gateCheckText({ group, name, outcome, reason }: GateCheck): string {
  const mark = {
    passed: style("green", "pass     "),
    tolerated: style("yellow", "tolerated"),
    failed: style("red", "FAIL     "),
    error: style("red", "ERROR    "),
  }[outcome];
  return `${mark}  ${group.padEnd(7)}  ${name}: ${reason}`.replaceAll("\n", `\n${" ".repeat(22)}`);
}
