// A study's certificate: one node over the certificates of its cells. It holds no rank, since whoever reads it
// works the ranks out from those certificates.
import * as z from "zod";
import { CheckError } from "../base/errors.ts";
import { getOrInsert } from "../base/maps.ts";
import { byCodePoint, quoted } from "../base/text.ts";
import { digestOf, hexOf, type Digest } from "../hash/digest.ts";
import { MAX_CELLS, variedValue, type Varied } from "../scenario/study.ts";
import { putNode, type Objects } from "../store/objects.ts";
import { digestSchema as digest, getNode, nodeSchema } from "../store/schema.ts";
import type { Metrics } from "../substrate/metrics.ts";
import { countCertificateSchema } from "./counts/nodes.ts";
import { certificateSchema } from "./equilibrium/nodes.ts";
import { metricsSchema } from "./schema.ts";

const cellSchema = z.strictObject({
  scenario: z.string(),
  varied: z.record(z.string(), variedValue),
  label: z.string(),
  /** How many the solver or estimator ran; with a seed list, the most for one seed. `null` for a submission. */
  simulations: z.int().min(0).nullable(),
});

export const studySchema = nodeSchema("certificate", {
  method: z.literal("study"),
  name: z.string(),
  instance_hash: z.string(),
  /** A censored cell is a result, so a study is never censored. */
  status: z.literal("certified"),
  metrics: metricsSchema,
  /** In the order of `links.cells`. */
  cells: z.array(cellSchema).min(1).max(MAX_CELLS),
  links: z.strictObject({ cells: z.array(digest), toolchains: z.record(z.string(), digest) }),
}).refine(({ cells, links }) => cells.length === links.cells.length, "each cell must have one certificate");

/** The notes of each cell, in the same order. */
export const studyNotesSchema = nodeSchema("study-notes", {
  links: z.strictObject({ cells: z.array(digest) }),
});

export type StudyNode = z.infer<typeof studySchema>;
export type StudyNotesNode = z.infer<typeof studyNotesSchema>;
export type Cell = z.infer<typeof cellSchema>;
export type CertifiedCell = Cell & { certificate: Digest };

export function cellsOf({ cells, links }: StudyNode): CertifiedCell[] {
  return cells.map((cell, i) => ({ ...cell, certificate: links.cells[i] }));
}

/** "city, import.scale=0.05". */
export function instanceName({ scenario, varied }: { scenario: string; varied: Varied }): string {
  const keys = Object.keys(varied).sort(byCodePoint);
  return [scenario, ...keys.map((key) => `${key}=${String(varied[key])}`)].join(", ");
}

/** "city, import.scale=0.05: swap". No two cells of a study have the same. */
export function cellName(cell: Omit<Cell, "simulations">): string {
  return `${instanceName(cell)}: ${cell.label}`;
}

/** Names a study's instances, in any order and whatever its entrants. Studies that share it can be compared. */
export function studyHash(instanceHashes: Iterable<string>): string {
  return hexOf(digestOf(`tabench-study-v1;${[...new Set(instanceHashes)].sort().join()}`));
}

/** The study repeats these, so that `gate` can compare its scores on a platform where its digest differs. */
const SCORES = ["excess_s", "rg_d1", "rg_d1_mean", "heldout_nrmse"] as const;

const cellCertificate = z.discriminatedUnion("method", [certificateSchema, countCertificateSchema]);

/** Makes the certificate. It is a function of the cells, and refuses any that no study's file could give. */
export async function certifyStudy(
  objects: Objects,
  name: string,
  cells: readonly CertifiedCell[],
): Promise<Digest> {
  const metrics: Metrics = {};
  const toolchains = new Map<string, Digest>();
  const instances = new Map<string, string>();
  const names = new Set<string>();
  let censored = 0;
  for (const cell of cells) {
    const node = await getNode(objects, cell.certificate, cellCertificate);
    const fail = (problem: string): CheckError =>
      new CheckError(`the cell ${quoted(cellName(cell))} ${problem}.`);
    if (names.has(cellName(cell))) throw fail("is there twice");
    names.add(cellName(cell));
    if (node.name !== cell.scenario) throw fail(`has a certificate for ${quoted(node.name)}`);
    if (getOrInsert(instances, instanceName(cell), () => node.instance_hash) !== node.instance_hash)
      throw fail("is on another instance than those that it would be ranked with");
    for (const [role, toolchain] of Object.entries(node.links.toolchains)) {
      if (getOrInsert(toolchains, role, () => toolchain) !== toolchain)
        throw fail(`has another ${role} toolchain than the other cells`);
    }
    const origin = node.method === "counts" ? node.origin : node.plans;
    const budget = "budget" in origin ? origin.budget : "iterations" in origin ? origin.iterations : null;
    if (budget === null ? cell.simulations !== null : (cell.simulations ?? Infinity) > budget)
      throw fail("has a count of simulations that its certificate does not allow");

    if (node.status === "censored") censored++;
    for (const score of SCORES) metrics[`${score} of ${cellName(cell)}`] = node.metrics[score];
  }
  return putNode<StudyNode>(objects, {
    kind: "certificate",
    version: 1,
    method: "study",
    name,
    instance_hash: studyHash(instances.values()),
    status: "certified",
    metrics: { n_cells: cells.length, n_censored: censored, ...metrics },
    cells: cells.map(({ scenario, varied, label, simulations }) => ({
      scenario,
      varied,
      label,
      simulations,
    })),
    links: { cells: cells.map(({ certificate }) => certificate), toolchains: Object.fromEntries(toolchains) },
  });
}
