import type { Digest } from "../hash/digest.ts";
import { getAnyNode, type ObjectSource } from "../store/objects.ts";
import type { Labels, Origin } from "../store/roots.ts";
import { summariseLone, type LoneSummary } from "./lone.ts";
import { explainMarks, marksOf, statusOf } from "./marks.ts";
import type { StudySummary } from "./study/summary.ts";

/** A certificate as `build` and `show` give it. `method` tells the kinds apart. */
export type Summary = LoneSummary | StudySummary;

export async function summarise(
  source: ObjectSource,
  certificate: Digest,
  notes: Digest | null,
): Promise<Summary> {
  const node = await getAnyNode(source, certificate);
  return "method" in node && node.method === "study"
    ? (await import("./study/summary.ts")).summariseStudy(source, certificate, notes)
    : summariseLone(source, certificate, notes);
}

/** What the user calls a result, if anything. */
export function labelOf({ label, file }: Labels): string | undefined {
  return label ?? file;
}

/** The user's label replaces the name of the solver or estimator, which is all that a certificate has. */
export function labelled<T extends { label: string | null }>(result: T, labels: Labels = {}): T {
  return { ...result, label: labelOf(labels) ?? result.label };
}

/** Adds the marks and their sentences to a summary, and takes the ranks from one that is unchecked. */
export function marked(summary: Summary, origin: Origin): Summary {
  const marks = marksOf(origin, summary, summary.method === "study" ? summary.rows : []);
  const status = statusOf(summary.status, origin);
  const unranked = status === "unchecked";
  const added = { status, marks, caveats: [...explainMarks(marks), ...summary.caveats] };
  if (summary.method === "counts") return { ...summary, ...added };
  if (summary.method === "equilibrium") return { ...summary, ...added, ranked: summary.ranked && !unranked };
  const rows = summary.rows.map((row) => ({
    ...row,
    status: statusOf(row.status, origin),
    marks: marksOf(origin, row),
    ...(unranked && { rank: null, close_to_best: false }),
  }));
  return { ...summary, ...added, rows };
}
