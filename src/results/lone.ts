// The kinds of result that are scored on one instance, and so can be ranked and be a study's cells.
import type { Digest } from "../hash/digest.ts";
import { getAnyNode, type ObjectSource } from "../store/objects.ts";
import type { CountSummary } from "./counts/summary.ts";
import type { EquilibriumSummary } from "./equilibrium/summary.ts";

export type LoneSummary = EquilibriumSummary | CountSummary;

export async function summariseLone(
  source: ObjectSource,
  certificate: Digest,
  notes: Digest | null,
): Promise<LoneSummary> {
  const node = await getAnyNode(source, certificate);
  return "method" in node && node.method === "counts"
    ? (await import("./counts/summary.ts")).summariseCounts(source, certificate, notes)
    : (await import("./equilibrium/summary.ts")).summariseEquilibrium(source, certificate, notes);
}
