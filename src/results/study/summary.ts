import type { TabenchError } from "../../base/errors.ts";
import { groupsOf } from "../../base/maps.ts";
import { cellsOf, instanceName, studyNotesSchema, studySchema, type Cell } from "../../certify/study.ts";
import type { Digest } from "../../hash/digest.ts";
import type { ObjectSource } from "../../store/objects.ts";
import { getNode } from "../../store/schema.ts";
import type { Metrics } from "../../substrate/metrics.ts";
import { countView } from "../counts/view.ts";
import { equilibriumView, someUnscored, tripsText } from "../equilibrium/view.ts";
import { summariseLone, type LoneSummary } from "../lone.ts";
import type { Mark } from "../marks.ts";
import type { Qualifiers } from "../qualifiers.ts";
import { ranked } from "../ranking.ts";
import { pooled, type SummaryBase } from "../summary-base.ts";
import type { Standing } from "../view.ts";

export interface StudyRow extends Cell {
  /** `error` is only among the rows of a study that failed. */
  status: SummaryBase["status"] | "error";
  marks: Mark[];
  certificate: Digest | null;
  method: LoneSummary["method"] | null;
  instance_hash: string | null;
  /** What its certificate says made it, whatever its label. */
  made_by: string | null;
  metrics: Metrics;
  /** Among the cells of its instance. `null` is unranked. */
  rank: number | null;
  /** Whether it is behind the best, but by less than the draws can show. */
  close_to_best: boolean;
  /** Whether the negative control scores clearly worse. `null` unless both have a score. */
  separates: boolean | null;
  censor: LoneSummary["censor"];
  caveats: string[];
  trips: Qualifiers["trips"];
  /** The gap, or the training NRMSE, by simulation. It is known only in the store that built the study. */
  curve: { simulation: number; value: number | null }[];
  error?: string;
  exit_code?: number;
}

export interface StudySummary extends SummaryBase {
  method: "study";
  /** That of a cell which was censored for time, and so leaves the study with no certificate. */
  censor: LoneSummary["censor"];
  /** In the order of the study's file. */
  rows: StudyRow[];
}

export async function summariseStudy(
  source: ObjectSource,
  digest: Digest,
  notesDigest: Digest | null,
): Promise<StudySummary> {
  const node = await getNode(source, digest, studySchema);
  const notes = notesDigest && (await getNode(source, notesDigest, studyNotesSchema));
  const rows = await rowsOf(
    source,
    cellsOf(node).map((cell, i) => ({ ...cell, notes: notes?.links.cells[i] ?? null })),
  );
  const censor = rows.find(({ certificate }) => certificate === null)?.censor ?? null;
  return {
    scenario: node.name,
    label: null,
    method: "study",
    status: censor ? "censored" : "certified",
    marks: [],
    certificate: digest,
    instance_hash: node.instance_hash,
    metrics: node.metrics,
    censor,
    caveats: [
      ...pooled(rows.map(({ caveats }) => caveats)),
      ...new Set(rows.flatMap(unscoredTrips)),
      ...tooEasy(rows),
    ],
    rows,
  };
}

export function unscoredTrips(row: Cell & Pick<Qualifiers, "trips">): string[] {
  return someUnscored(row.trips) ? [`${instanceName(row)} has ${tripsText(row.trips, "certified")}.`] : [];
}

/** A sentence for each instance on which no entrant clearly beats the negative control. */
function tooEasy(rows: readonly StudyRow[]): string[] {
  const compared = rows.filter(({ separates }) => separates !== null);
  return [...groupsOf(compared, instanceName)].flatMap(([name, cells]) =>
    cells.some(({ separates }) => separates)
      ? []
      : `On ${name}, no entrant clearly beats plans that ignore congestion, so the ranks there say little.`,
  );
}

type Outcome = Cell & ({ certificate: Digest; notes: Digest | null } | { error: TabenchError });

/** Reads each cell's certificate, and ranks it among those of its instance. */
export async function rowsOf(source: ObjectSource, cells: readonly Outcome[]): Promise<StudyRow[]> {
  const rows: StudyRow[] = [];
  const standings: (Standing & { row: StudyRow })[] = [];
  for (const cell of cells) {
    const { scenario, varied, label, simulations } = cell;
    const known = { scenario, varied, label, simulations, marks: [], rank: null, close_to_best: false };
    if ("error" in cell) {
      rows.push({ ...known, ...NO_RESULT, error: cell.error.message, exit_code: cell.error.exitCode });
      continue;
    }
    const summary = await summariseLone(source, cell.certificate, cell.notes);
    const { standing } = summary.method === "counts" ? countView(summary) : equilibriumView(summary);
    const row = { ...known, ...resultOf(summary), made_by: standing.entrant };
    rows.push(row);
    standings.push({ ...standing, row });
  }
  for (const group of groupsOf(standings, ({ row }) => row.instance_hash + instanceName(row)).values()) {
    for (const { row, rank, closeToBest } of ranked(group))
      Object.assign(row, { rank, close_to_best: closeToBest });
  }
  return rows;
}

type Result = Omit<StudyRow, keyof Cell | "marks" | "rank" | "close_to_best">;

const NO_RESULT: Result = {
  status: "error",
  certificate: null,
  method: null,
  instance_hash: null,
  made_by: null,
  metrics: {},
  separates: null,
  censor: null,
  caveats: [],
  trips: null,
  curve: [],
};

function resultOf(summary: LoneSummary): Result {
  const { status, method, instance_hash, metrics, censor, caveats } = summary;
  const certificate = censor?.gate === "deadline" ? null : summary.certificate;
  const common = { ...NO_RESULT, status, certificate, method, instance_hash, metrics, censor, caveats };
  if (summary.method === "counts") {
    const curve = summary.progress.map(({ simulation, nrmse }) => ({ simulation, value: nrmse }));
    return { ...common, curve };
  }
  const { trips, by_iteration, control } = summary;
  const separates = censor || control.control_rg_d1 === null ? null : control.separates;
  const curve = by_iteration.map(({ iteration, rg_d1 }) => ({ simulation: iteration, value: rg_d1 }));
  return { ...common, separates, trips, curve };
}
