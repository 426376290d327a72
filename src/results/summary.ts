import type { Digest } from "../hash/digest.ts";
import { getAnyNode, type ObjectSource } from "../store/objects.ts";
import type { Labels } from "../store/roots.ts";
import type { CountSummary } from "./counts/summary.ts";
import type { EquilibriumSummary } from "./equilibrium/summary.ts";

/** A certificate as `build` and `show` give it. `method` tells the kinds apart. */
export type Summary = EquilibriumSummary | CountSummary;

export async function summarise(
  source: ObjectSource,
  certificate: Digest,
  notes: Digest | null,
): Promise<Summary> {
  const node = await getAnyNode(source, certificate);
  return "method" in node && node.method === "counts"
    ? (await import("./counts/summary.ts")).summariseCounts(source, certificate, notes)
    : (await import("./equilibrium/summary.ts")).summariseEquilibrium(source, certificate, notes);
}

/** Puts what the user calls a result in place of the name that its certificate gives. */
export function labelled<T extends { label: string | null }>(result: T, { label, file }: Labels = {}): T {
  return { ...result, label: label ?? file ?? result.label };
}
