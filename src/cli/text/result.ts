import { counted, percent } from "../../base/text.ts";
import type { BuildResult } from "../../pipeline/build.ts";
import type { BuildOptions } from "../../pipeline/options.ts";
import type { Summary } from "../../results/summary.ts";
import { style } from "../style.ts";
import { countText } from "./counts.ts";
import { equilibriumText } from "./equilibrium.ts";

export function summaryText(summary: Summary): string {
  return summary.method === "counts" ? countText(summary) : equilibriumText(summary);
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
    lines.push(result.max_gap_met ? `The gap meets ${limit}.` : style("red", `The gap is above ${limit}.`));
  }
  return lines.join("\n");
}
