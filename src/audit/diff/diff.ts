import { mapValues } from "../../base/async.ts";
import { quoted } from "../../base/text.ts";
import { countCertificateSchema, taskSchema, type TaskNode } from "../../certify/counts/nodes.ts";
import { loadInstance } from "../../certify/equilibrium/instance-node.ts";
import { loadPlans } from "../../certify/equilibrium/plans-node.ts";
import { cellName, cellsOf, studySchema } from "../../certify/study.ts";
import { firstDifference } from "../../exec/first-difference.ts";
import { openRun, type Outputs } from "../../exec/step.ts";
import { toolchainSchema, treeSchema, type ToolchainNode } from "../../fetch/toolchain.ts";
import { shortDigest, type Digest } from "../../hash/digest.ts";
import { statusOf, type Mark } from "../../results/marks.ts";
import { marksIn, qualifiersOf, type Qualifiers } from "../../results/qualifiers.ts";
import { getAnyNode, linksOf, readObject, type GraphNode, type ObjectSource } from "../../store/objects.ts";
import { getNode } from "../../store/schema.ts";
import { withStore, type StoreOptions } from "../../store/store.ts";
import { vectorFromBytes } from "../../substrate/counts/task.ts";
import type { MetricName, Metrics } from "../../substrate/metrics.ts";
import { withEvidence, type CertificateIn, type Evidence } from "../evidence.ts";
import { abridged, changeText, fieldChanges, fieldLines, tableChanges } from "./fields.ts";
import { instanceChanges, plansChanges } from "./instance.ts";

export interface MetricChange {
  metric: string;
  from: number | null;
  to: number | null;
  change: number | null;
}

export interface Difference {
  a: DiffSide;
  b: DiffSide;
  same: boolean;
  /** The first stage at which they part; `null` if they are one certificate. */
  stage: Stage | null;
  /** What differs there, such as "lanes of a2: 1 -> 2". */
  changes: string[];
  /** Only those that moved. */
  metrics: MetricChange[];
}

interface DiffSide extends Qualifiers {
  scenario: string;
  certificate: Digest;
  status: "certified" | "censored" | "unchecked";
  marks: Mark[];
}

/** Explains why two certificates differ. Each is a REF or a bundle. Neither is audited. */
export function diff(first: string, second: string, options: StoreOptions = {}): Promise<Difference> {
  return withStore(options, (working) =>
    withEvidence(working, first, (a) =>
      withEvidence(working, second, async (b) => ({
        a: await sideOf(a),
        b: await sideOf(b),
        same: a.certificate === b.certificate,
        ...(await compareGraphs(a, b)),
        metrics: metricChanges(a.head.metrics, b.head.metrics),
      })),
    ),
  );
}

export function metricChanges(a: Metrics, b: Metrics): MetricChange[] {
  return fieldChanges(a, b).flatMap(({ key }) => {
    const [from, to] = [a, b].map((metrics) => metrics[key as MetricName] ?? null);
    return from === to
      ? []
      : [{ metric: key, from, to, change: from === null || to === null ? null : to - from }];
  });
}

async function sideOf({ source, head, certificate, origin }: Evidence): Promise<DiffSide> {
  return {
    scenario: head.name,
    certificate,
    status: statusOf(head.status, origin),
    marks: await marksIn(source, certificate, origin),
    ...(await qualifiersOf(source, certificate)),
  };
}

/** In the order of cause and effect. Each follows from those before it, so only the first to differ is told. */
const STAGES = ["inputs", "plans", "actions", "engine output", "results"] as const;

export type Stage = (typeof STAGES)[number];

/** Two nodes in the same place of their graphs, with other digests. */
interface Pair {
  path: string[];
  sides: { source: ObjectSource; digest: Digest; node: GraphNode }[];
}

type Explain = (pair: Pair) => Promise<string[]>;

/** Nodes of these kinds are compared whole, in the user's words. */
const EXPLAINERS = new Map<string, [Stage, Explain]>([
  ["instance", ["inputs", (pair) => both(pair, loadInstance, instanceChanges)]],
  ["count-task", ["inputs", (pair) => both(pair, loadTask, taskChanges)]],
  ["toolchain", ["inputs", toolchainChanges]],
  ["plans", ["plans", async (pair) => under(pair, await both(pair, loadPlans, plansChanges))]],
  ["action", ["actions", ownChanges]],
  ["run", ["engine output", runChanges]],
]);

/** Walks two graphs side by side, to the first stage at which they differ. */
export async function compareGraphs(
  a: CertificateIn,
  b: CertificateIn,
): Promise<{ stage: Stage | null; changes: string[] }> {
  const byCell = await compareCells(a, b);
  if (byCell) return byCell;
  const pairs = await pairsOf(a, b);
  for (const stage of STAGES) {
    const changes =
      stage === "inputs" && pairs[0] ? [...askedChanges(pairs[0]), ...(await vectorChanges(a, b))] : [];
    for (const pair of pairs) {
      const [left, right] = pair.sides.map(({ node }) => node.kind);
      const [own, explain] = (left === right && EXPLAINERS.get(left)) || ["results", ownChanges];
      // One seed or one replay tells the story; only inputs and results differ in separate ways.
      if (own !== stage || (changes.length > 0 && stage !== "inputs" && stage !== "results")) continue;
      changes.push(...(await explain(pair)));
    }
    if (changes.length > 0)
      return { stage, changes: stage === "results" ? abridged(changes) : [...new Set(changes)] };
  }
  if (pairs.length === 0) return { stage: null, changes: [] };
  return { stage: "results", changes: [`${placeOf(pairs.at(-1)!)} says the same in other bytes`] };
}

/** Two studies, cell by cell and by name. `undefined` if they are not studies, or have the same cells. */
async function compareCells(
  ...studies: [CertificateIn, CertificateIn]
): Promise<{ stage: Stage; changes: string[] } | undefined> {
  const [a, b] = await Promise.all(
    studies.map(async ({ source, certificate }) => {
      const node = studySchema.safeParse(await getAnyNode(source, certificate)).data;
      return node && new Map(cellsOf(node).map((cell) => [cellName(cell), { ...cell, source }]));
    }),
  );
  if (!a || !b) return undefined;
  const stages = new Set<Stage | null>();
  const changes: string[] = [];
  for (const name of new Set([...a.keys(), ...b.keys()])) {
    const [left, right] = [a.get(name), b.get(name)];
    const inner = left && right && (await compareGraphs(left, right));
    stages.add(inner ? inner.stage : "inputs");
    if (!inner) changes.push(`cell ${quoted(name)} ${left ? "removed" : "added"}`);
    else if (inner.stage) changes.push(`cell ${quoted(name)}:`, ...inner.changes.map((line) => `  ${line}`));
  }
  const stage = STAGES.find((stage) => stages.has(stage));
  return stage && { stage, changes };
}

/** Parents first, and the scored plans before the negative control's. */
async function pairsOf(a: CertificateIn, b: CertificateIn): Promise<Pair[]> {
  const pairs: Pair[] = [];
  const seen = new Set<string>();
  async function visit(path: string[], digests: Digest[]): Promise<void> {
    if (digests[0] === digests[1] || seen.has(digests.join())) return;
    seen.add(digests.join());
    const sides = await Promise.all(
      [a, b].map(async ({ source }, i) => ({
        source,
        digest: digests[i],
        node: await getAnyNode(source, digests[i]),
      })),
    );
    const kind = sides[0].node.kind;
    // A seed's instance differs as the certificate's own does, and by nothing else that an honest build writes.
    if (kind === "instance" && pairs.some((pair) => pair.sides[0].node.kind === kind)) return;
    pairs.push({ path, sides });
    if (kind === "toolchain" || seen.size > MAX_PAIRS) return;
    const [left, right] = sides.map(({ node }) => linksOf(node).filter(({ to }) => to === "node"));
    const others = new Map(right.map(({ name, digest }) => [name, digest]));
    for (const { name, digest } of left.sort((x, y) => rankOf(x.name) - rankOf(y.name))) {
      if (others.has(name)) await visit([...path, name], [digest, others.get(name)!]);
    }
  }
  await visit([], [a.certificate, b.certificate]);
  return pairs;
}

/** Far more than any honest graph has. Two crafted ones could pair each node with every other. */
const MAX_PAIRS = 20_000;

function rankOf(link: string): number {
  const rank = ["instance", "task", "scored", "plans"].indexOf(link);
  return rank < 0 ? 4 : rank;
}

/** What the user asked of the build, as the certificate itself records it. */
function askedChanges(root: Pair): string[] {
  const [a, b] = root.sides.map(({ node }) => {
    const { method, plans, origin } = node as Partial<Record<"method" | "plans" | "origin", unknown>>;
    return { method, plans, vector: origin };
  });
  return fieldChanges(a, b)
    .filter(({ from, to }) => (from ?? null) !== (to ?? null))
    .map(({ key, from, to }) =>
      changeText(key.replace(/\.source$/, "").replace(/^(plans|vector)\./, ""), from, to),
    );
}

async function both<T>(
  { sides: [a, b] }: Pair,
  load: (source: ObjectSource, digest: Digest) => Promise<T>,
  compare: (a: T, b: T) => string[] | Promise<string[]>,
): Promise<string[]> {
  return compare(await load(a.source, a.digest), await load(b.source, b.digest));
}

/** A node's own fields, and the links that only one side has or that lead to other bytes. */
function ownChanges(pair: Pair): Promise<string[]> {
  const shared = new Set(linksOf(pair.sides[0].node).map(({ name }) => name));
  const followed = new Set(
    linksOf(pair.sides[1].node)
      .filter(({ name, to }) => to === "node" && shared.has(name))
      .map(({ name }) => name),
  );
  const [a, b] = pair.sides.map(({ node }) => ({
    ...node,
    blobs: undefined,
    links: Object.fromEntries(
      linksOf(node).flatMap(({ name, digest }) => (followed.has(name) ? [] : [[name, digest]])),
    ),
  }));
  const suffix = pair.path.length > 0 ? ` of ${placeOf(pair)}` : "";
  return Promise.resolve(fieldLines(a, b, suffix).map((line) => line.replace(/^metrics\./, "")));
}

async function runChanges(pair: Pair): Promise<string[]> {
  const changes = await both(pair, openRun, async (a, b) => {
    if (a.node.exit_code !== b.node.exit_code)
      return [changeText("exit code", a.node.exit_code, b.node.exit_code)];
    const difference = await firstDifference(a.outputs, b.outputs);
    return difference ? [difference] : [];
  });
  return changes.map((change) => `${placeOf(pair)}: ${change}`);
}

async function toolchainChanges({ sides }: Pair): Promise<string[]> {
  const nodes = await Promise.all(
    sides.map(({ source, digest }) => getNode(source, digest, toolchainSchema)),
  );
  const [a, b] = await Promise.all(
    nodes.map(({ links }, i) => getNode(sides[i].source, links.tree, treeSchema)),
  );
  const [left, right] = [a, b].map(({ entries }) => ({
    content: entries.map((entry) => ("digest" in entry ? entry.digest : `link to ${entry.target}`)),
    executable: entries.map((entry) => "digest" in entry && entry.executable),
  }));
  const paths = [a, b].map(({ entries }) => entries.map(({ path }) => path));
  const label = ({ pin, links }: ToolchainNode): string =>
    pin
      ? `${pin.name} ${pin.version} (${pin.checksum.slice(0, 19)})`
      : `unpinned (tree ${shortDigest(links.tree)})`;
  return [
    `${nodes[0].role} toolchain: ${nodes.map(label).join(" -> ")}`,
    ...tableChanges("file", paths, left, right).map((line) => `  ${line}`),
  ];
}

function under(pair: Pair, changes: string[]): string[] {
  return changes.length > 0 ? [`${placeOf(pair)}:`, ...changes.map((line) => `  ${line}`)] : [];
}

function placeOf({ path }: Pair): string {
  return path.join("/") || "the certificate";
}

interface Task {
  node: TaskNode;
  files: Outputs;
}

async function loadTask(source: ObjectSource, digest: Digest): Promise<Task> {
  const node = await getNode(source, digest, taskSchema);
  return { node, files: await mapValues(node.blobs.files, (file) => source.open(file)) };
}

async function taskChanges(a: Task, b: Task): Promise<string[]> {
  const [left, right] = [a, b].map(({ node: { settings, training, heldout, pins } }) => ({
    written: { ...settings, training, heldout },
    pins: Object.fromEntries(Object.entries(pins).map(([key, { digest }]) => [`pinned ${key}`, digest])),
  }));
  const file = await firstDifference(a.files, b.files);
  return [
    ...fieldLines(left.written, right.written),
    ...abridged(fieldLines(left.pins, right.pins)),
    ...(file ? [`the task's files: ${file}`] : []),
  ];
}

/** Pairs go by their place in the task: their names may be in a pinned file, which a record does not hold. */
async function vectorChanges(...graphs: [CertificateIn, CertificateIn]): Promise<string[]> {
  const [a, b] = await Promise.all(
    graphs.map(async ({ source, certificate }) => {
      const node = countCertificateSchema.safeParse(await getAnyNode(source, certificate)).data;
      return node && vectorFromBytes(await readObject(source, node.blobs.vector));
    }),
  );
  if (!a || !b) return [];
  if (a.length !== b.length) return [changeText("pairs", a.length, b.length)];
  return abridged(
    [...a].flatMap((flow, i) => (Object.is(flow, b[i]) ? [] : [`flow of pair ${i + 1}: ${flow} -> ${b[i]}`])),
  );
}
