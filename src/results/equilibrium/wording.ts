// Sentences that the terminal and the report both use.
import { counted, percent } from "../../base/text.ts";
import type { Metrics, Settings } from "../../substrate/types.ts";
import type { EquilibriumSummary } from "./summary.ts";

export const GAP_MEANING =
  "The share of their travel time that drivers could save by rerouting, if the times measured in the replay stayed as they are. At equilibrium it is 0.";

export function floorMeaning({ sub_floor }: Metrics): string {
  return sub_floor
    ? 'The gap is below what this instance can resolve, so it ranks as "<= floor", tied with all such results.'
    : "Smaller gaps cannot be told apart. This gap is above it.";
}

/** What qualifies the searches behind a gap. */
export function searchRemarks({ gap, metrics, analysis, by_iteration }: EquilibriumSummary): string[] {
  const remarks: string[] = [];
  if (metrics.n_unresolved && typeof metrics.rg_d1_lower === "number") {
    remarks.push(
      `The search was capped for ${counted(metrics.n_unresolved, "agent")}: the exact gap is from ${percent(metrics.rg_d1_lower, 3)} to ${percent(gap!, 3)}.`,
    );
  }
  if (analysis && analysis.br_coverage < 1) {
    remarks.push(
      `${percent(analysis.br_coverage, 1)} of the hops on the best routes had a measured time. ` +
        "An empty road counts at free flow, which overstates the gap where it would have delays, as at signals.",
    );
  }
  const blurred = by_iteration.filter(({ censored_by }) => censored_by === "resolution").length;
  if (blurred > 0) {
    remarks.push(
      `${counted(blurred, "iteration")} failed the resolution gate and could not be kept. A shorter dt may give a lower gap.`,
    );
  }
  return remarks;
}

export function engineText({ engine, engine_version }: Settings): string {
  const [version] = engine_version.split(";");
  return version.startsWith(engine) ? version : `${engine} ${version}`;
}
