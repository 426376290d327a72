import { byteSize, counted, oneLine } from "../../base/text.ts";
import { isDigest, shortDigest } from "../../hash/digest.ts";
import { UNUSED_DAYS } from "../../store/gc/plan.ts";
import type { CheckReport, Damage } from "../../upkeep/check.ts";
import type { GcReport } from "../../upkeep/gc.ts";
import { columns, style } from "../style.ts";

export function gcText(report: GcReport): string {
  const { dry_run, freed, kept } = report;
  const [removed, gone, stays] = dry_run
    ? ["Would remove", "Would free", "Would keep"]
    : ["Removed", "Freed", "Kept"];
  const parts = [
    counted(freed.objects, "object"),
    counted(freed.entries, "cache entry", "cache entries"),
    counted(freed.leftovers, "leftover folder"),
  ];
  const rows: [number, string, string][] = [
    [kept.results, counted(report.results, "result"), "until `gc --remove NAME`"],
    [kept.in_use, "running builds", "until they end"],
    [kept.downloads, "downloads", "until --max-size needs the room"],
    [kept.steps, "cached steps and logs", `until unused for ${UNUSED_DAYS} days, or --max-size`],
  ];
  const lines = [
    ...report.removed.map(
      ({ scenario, certificate }) => `${removed} ${oneLine(scenario)} ${shortDigest(certificate)}.`,
    ),
    `${gone} ${byteSize(freed.bytes)}: ${parts.join(", ")}.`,
    `${stays} ${byteSize(kept.total)} in ${report.store}`,
    columns(
      rows
        .filter(([bytes]) => bytes > 0)
        .map(([bytes, what, why]) => [byteSize(bytes), what, style("dim", why)]),
      "  ",
    ),
  ];
  if (report.toolchain_bytes > 0) {
    lines.push(
      `Unpacked toolchains take ${byteSize(report.toolchain_bytes)} more; see \`tabench toolchain\`.`,
    );
  }
  if (!report.fits) {
    const what = kept.in_use > 0 ? "Results and running builds" : "Results";
    const message = `${what} alone exceed --max-size ${byteSize(report.max_size!)}. Give some up with --remove.`;
    lines.push(style("yellow", message));
  }
  return lines.filter(Boolean).join("\n");
}

/** A failing disk can damage thousands. `--json` lists them all. */
const LISTED = 20;

export function checkText({ store, checked, mended, damage }: CheckReport): string {
  const parts = [
    `${counted(checked.objects, "object")} (${byteSize(checked.bytes)})`,
    counted(checked.entries, "cache entry", "cache entries"),
    counted(checked.results, "result"),
    counted(checked.toolchains, "toolchain"),
  ];
  const lines = [`Checked ${store}: ${parts.join(", ")}.`];
  if (mended.length > 0) lines.push(style("green", "Mended:"), ...listed(mended));
  for (const remedy of new Set(damage.map(({ remedy }) => remedy))) {
    lines.push(style("red", "Damaged:"), ...listed(damage.filter((one) => one.remedy === remedy)), remedy);
  }
  if (damage.length === 0) lines.push(style("green", "The store is sound."));
  return lines.join("\n");
}

function listed(all: readonly Damage[]): string[] {
  const lines = all.slice(0, LISTED).map(({ kind, subject, problem, results }) => {
    const names = results.map(({ scenario, certificate }) => scenario || shortDigest(certificate));
    const harm = names.length > 0 ? `; part of ${[...new Set(names)].join(", ")}` : "";
    const what =
      kind === "format" ? "the format file" : `${kind} ${isDigest(subject) ? shortDigest(subject) : subject}`;
    return `  ${what} ${problem}${harm}`;
  });
  return all.length > LISTED ? [...lines, `  and ${counted(all.length - LISTED, "other")}`] : lines;
}
