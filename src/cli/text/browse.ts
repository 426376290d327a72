// What `list`, `show --graph` and `diff` print.
import type { Difference, MetricChange } from "../../audit/diff/diff.ts";
import { byteSize, counted, duration, oneLine, percent, significant } from "../../base/text.ts";
import { shortDigest, type Digest } from "../../hash/digest.ts";
import { someUnscored, tripsText } from "../../results/equilibrium/view.ts";
import type { ListedResult, Listing } from "../../results/list.ts";
import { shownStatus } from "../../results/marks.ts";
import type { Qualifiers } from "../../results/qualifiers.ts";
import type { ShownObject } from "../../results/show.ts";
import { gapOf } from "../../results/summary-base.ts";
import { linksOf } from "../../store/objects.ts";
import { columns, style } from "../style.ts";

export function listingText({ scenarios, results }: Listing): string {
  const builtIn = scenarios.map(({ name, description }) => [name, description]);
  const rows = results.map((result) => [
    oneLine(result.scenario),
    shortDigest(result.certificate),
    shownStatus(result),
    headline(result),
    result.label ?? "",
  ]);
  return [
    style("bold", "Built-in scenarios"),
    columns(builtIn, "  "),
    "",
    style("bold", "Results, the latest first"),
    rows.length > 0 ? columns(rows, "  ") : "  None yet. Try `tabench build sumo-duaiterate-ref`.",
  ].join("\n");
}

export function headline({ metrics, outdated, trips }: Pick<ListedResult, "metrics"> & Qualifiers): string {
  if (typeof metrics.n_cells === "number")
    return `a study of ${counted(metrics.n_cells, "cell")}${metrics.n_censored ? `, ${metrics.n_censored} censored` : ""}`;
  const gap = gapOf(metrics);
  if (gap !== null) {
    const excess = typeof metrics.excess_s === "number" ? `, excess ${duration(metrics.excess_s)}` : "";
    return `gap ${percent(gap)}${excess}${metrics.sub_floor ? " (<= floor)" : ""}${qualifierText({ outdated, trips }, "certified")}`;
  }
  return typeof metrics.heldout_nrmse === "number"
    ? `held-out NRMSE ${metrics.heldout_nrmse.toFixed(3)}`
    : qualifierText({ outdated, trips }, "censored").trimStart();
}

export function objectText({ digest, size, node }: ShownObject): string {
  return node ? JSON.stringify(node, null, 2) : `${digest} is a blob of ${byteSize(size)}.`;
}

/** The graph as a tree, from its first object. A node that is reached twice is opened only the first time. */
export function graphText(objects: ShownObject[]): string {
  const byDigest = new Map(objects.map((object) => [object.digest, object]));
  const opened = new Set<Digest>();
  const rows: string[][] = [];
  function add(name: string, digest: Digest, branch: string, indent: string): void {
    const { node, size } = byDigest.get(digest)!;
    const links = node ? linksOf(node) : [];
    const again = links.length > 0 && opened.has(digest);
    const what = node?.kind ?? byteSize(size);
    rows.push([branch + name, shortDigest(digest), what, again ? style("dim", "as above") : ""]);
    if (again) return;
    opened.add(digest);
    links.forEach((link, i) => {
      const last = i === links.length - 1;
      add(link.name, link.digest, indent + (last ? "└─ " : "├─ "), indent + (last ? "   " : "│  "));
    });
  }
  add(objects[0].node?.kind ?? "blob", objects[0].digest, "", "");
  return columns(rows);
}

export function differenceText({ a, b, same, stage, changes, metrics }: Difference): string {
  if (same) return `Both are the same certificate, ${a.certificate}: ${shownStatus(a)}.`;
  const sides = Object.entries({ A: a, B: b }).map(([letter, side]) => [
    letter,
    oneLine(side.scenario),
    shortDigest(side.certificate),
    shownStatus(side) + qualifierText(side, side.status),
  ]);
  return [
    columns(sides),
    "",
    style("bold", `They first differ in their ${stage}`),
    ...changes.map((change) => change.replace(/^/gm, "  ")),
    "",
    ...(metrics.length > 0
      ? [style("bold", "Metrics"), columns(metrics.map(metricRow), "  ")]
      : ["No metric changed."]),
  ].join("\n");
}

function metricRow({ metric, from, to, change }: MetricChange): string[] {
  const shown = (value: number | null): string => (value === null ? "none" : significant(value, 6));
  const step = change === null ? "" : `(${change > 0 ? "+" : ""}${shown(change)})`;
  return [metric, shown(from), "->", shown(to), step];
}

/** A parenthesis that must follow a score wherever it is shown. It is empty if there is nothing to say. */
function qualifierText({ outdated, trips }: Qualifiers, status: string): string {
  if (outdated) return " (one exact replay: build it again)";
  return someUnscored(trips) ? ` (${tripsText(trips, status)})` : "";
}
