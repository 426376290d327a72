import { percent } from "../../base/text.ts";
import type { ListedResult, Listing } from "../../results/list.ts";
import { shortDigest } from "../../hash/digest.ts";
import { columns, style } from "../style.ts";

export function listingText({ scenarios, results }: Listing): string {
  const rows = results.map((result) => [
    result.scenario,
    shortDigest(result.certificate),
    result.status,
    headline(result),
    result.origin === "imported" ? "imported" : "",
  ]);
  return [
    style("bold", "Built-in scenarios"),
    columns(
      scenarios.map(({ name, description }) => [name, description]),
      "  ",
    ),
    "",
    style("bold", "Results, the latest first"),
    rows.length > 0 ? columns(rows, "  ") : "  None yet. Try `tabench build sumo-duaiterate-ref`.",
  ].join("\n");
}

export function headline({ metrics }: Pick<ListedResult, "metrics">): string {
  const gap = metrics.rg_d1 ?? metrics.rg_d1_mean;
  if (typeof gap === "number") return `gap ${percent(gap)}${metrics.sub_floor ? " (<= floor)" : ""}`;
  return typeof metrics.heldout_nrmse === "number"
    ? `held-out NRMSE ${metrics.heldout_nrmse.toFixed(3)}`
    : "";
}
