import type { Digest } from "../hash/digest.ts";
import { getAnyNode, type ObjectSource } from "../store/objects.ts";
import type { Labels } from "../store/roots.ts";
import { summariseLone, type LoneSummary } from "./lone.ts";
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

/** Puts that in place of the name that its certificate gives. */
export function labelled<T extends { label: string | null }>(result: T, labels: Labels = {}): T {
  return { ...result, label: labelOf(labels) ?? result.label };
}
