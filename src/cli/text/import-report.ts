import { basename } from "node:path";
import { counted } from "../../base/text.ts";
import type { NewScenarioResult } from "../../pipeline/new-scenario.ts";
import { tripCount } from "../../scenario/import/report.ts";
import { fact, style } from "../style.ts";

export function importReportText(result: NewScenarioResult): string {
  const { file, format, engine, nodes, edges, agents, notes, dropped, used_files, unused_files } = result;
  const names = (paths: string[]): string => paths.map((path) => basename(path)).join(", ");
  const topics = [...new Set(notes.map(({ topic }) => topic))];
  const losses = dropped.map(
    ({ what, count, reason, example }) =>
      `${tripCount(count)} ${what}: ${reason}${example === null ? "" : ` (first: ${example})`}`,
  );
  const size = `${counted(nodes, "node")}, ${counted(edges, "edge")} and ${counted(agents, "agent")}`;
  const shellWord = /^[\w./-]+$/.test(file) ? file : `'${file.replaceAll("'", "'\\''")}'`;
  return [
    `${style("bold", `Wrote ${file}`)}: ${size}, for ${engine}`,
    fact("read", `${names(used_files)} (${format})`),
    ...(unused_files.length > 0 ? [fact("not used", names(unused_files))] : []),
    ...topics.map((topic) =>
      fact(topic, ...notes.filter((note) => note.topic === topic).map(({ text }) => text)),
    ),
    fact("dropped", ...(losses.length > 0 ? losses : ["nothing"])),
    `Next: tabench build ${shellWord}`,
  ].join("\n");
}
