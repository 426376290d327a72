// A certificate's graph on the page. It has too many objects to draw, so like ones are gathered into stages.
import { getOrInsert } from "../base/maps.ts";
import { counted } from "../base/text.ts";
import { taskSchema } from "../certify/counts/nodes.ts";
import { toolchainSchema } from "../fetch/toolchain.ts";
import type { Digest } from "../hash/digest.ts";
import { linksOf, type GraphNode, type Reached } from "../store/objects.ts";
import type { Exhibits } from "./exhibits.ts";
import { digestButton, markup, type Markup } from "./markup.ts";
import type { Result } from "./result.ts";

/** The style sheet gives each stage this height, so that the lines meet their rows. */
export const STAGE_HEIGHT = 56;
const LANE_WIDTH = 16;

export function provenanceSection({ graph, summary }: Result, exhibits: Exhibits): Markup {
  const stages = stagesOf(graph);
  const items = stages.map(({ title, detail, digests, from }) => {
    const needs = from.map((i) => stages[i].title).join(", ");
    return markup`<li><div><b>${title}</b><small>${detail}</small>${needs && markup`<span class="spoken">Made from: ${needs}.</span>`}</div>${digests.length === 1 && digestButton(digests[0])}</li>\n`;
  });
  const data = graph
    .map(({ digest, path, node }) => ({ path: path.join("/") || ".", kind: node?.kind ?? "blob", digest }))
    .reverse();
  for (const { name, digest } of graph.flatMap(({ node }) => pinnedFiles(node)))
    data.push({ path: name, kind: "pin", digest });
  const objects = exhibits.table({ name: "objects", title: "By the links that lead to them", data }, data, [
    { label: "Path from the certificate", show: ({ path }) => markup`<code>${path}</code>` },
    { label: "Kind", style: "extra", show: ({ kind }) => kind },
    { label: "Digest", style: "number", show: ({ digest }) => digestButton(digest) },
  ]);
  return markup`<section><h3>Provenance</h3>
<div class="atlas"><div class="graph">${lines(stages)}<ol>${items}</ol></div>
<div class="aside"><p>Each object is named by its SHA-256, and names what it was made from. Change one byte anywhere, and the certificate’s digest changes.</p>
<p><span class="on-screen">Choose a digest to copy all of it. </span><code>tabench show</code> prints any object but a pin.</p>
<p>Results can be compared only if they have the same instance hash: ${digestButton(summary.instance_hash)}</p></div></div>
<details class="objects"><summary>All ${counted(data.length, "object")}</summary>${objects}</details></section>\n`;
}

/** As in a commit graph: a stage's line runs down a lane of its own, and bends into each stage that needs it. */
function lines(stages: readonly Stage[]): Markup {
  const lastUse = stages.map((_, i) =>
    Math.max(
      i,
      stages.findLastIndex(({ from }) => from.includes(i)),
    ),
  );
  const lanes: number[] = [];
  stages.forEach((_, i) => {
    let lane = 0;
    while (lanes.some((taken, earlier) => taken === lane && lastUse[earlier] > i)) lane++;
    lanes.push(lane);
  });
  const x = (i: number): number => 7 + lanes[i] * LANE_WIDTH;
  const y = (i: number): number => (i + 0.5) * STAGE_HEIGHT;
  const bend = STAGE_HEIGHT * 0.7;
  const links = stages.flatMap(({ from }, i) =>
    from.map(
      (k) =>
        `M${x(k)} ${y(k)}V${y(i) - bend}C${x(k)} ${y(i) - bend / 2} ${x(i)} ${y(i) - bend / 2} ${x(i)} ${y(i)}`,
    ),
  );
  const dots = stages.map((_, i) => markup`<circle cx="${x(i)}" cy="${y(i)}" r="5"/>`);
  return markup`<svg aria-hidden="true" width="${14 + Math.max(...lanes) * LANE_WIDTH}" height="${stages.length * STAGE_HEIGHT}"><path d="${links.join("")}"/>${dots}</svg>`;
}

interface Stage {
  title: string;
  detail: string;
  digests: string[];
  /** The earlier stages that it links to, by index. */
  from: number[];
}

/** The title and meaning of each kind of node, in the order of a build. */
const KINDS = new Map<string, [string, string]>([
  ["instance", ["Instance", "Network and demand"]],
  ["count-task", ["Task", "Pairs and settings"]],
  ["plans", ["Plans", "A route for each agent"]],
  ["run", ["Engine runs", "Commands and outputs"]],
  ["evaluation", ["Evaluation", "Gates and score"]],
  ["row", ["Row", "All seeds together"]],
  ["cross-check", ["Cross-check", "The costs, a second way"]],
  ["control", ["Negative control", "Bad plans, scored alike"]],
  ["certificate", ["Certificate", "Names all of the above"]],
]);

/** These are part of the node that links to them. */
const FOLDED = new Set(["action", "tree"]);

/** The pinned data that a node names. A store need not hold it, so it is not in the graph. */
function pinnedFiles(node: GraphNode | undefined): { name: string; digest: Digest }[] {
  return node?.kind === "count-task" ? Object.values(taskSchema.parse(node).pins) : [];
}

/** From the pins to the certificate, which is the graph's last object. */
function stagesOf(graph: readonly Reached[]): Stage[] {
  const nodes = new Map(graph.flatMap(({ digest, node }) => (node ? [[digest, node] as const] : [])));
  type Gathered = Omit<Stage, "from"> & { order: number; needs: Set<string> };
  const stages = new Map<string, Gathered>();
  function stageOf(key: string, [title, detail]: [string, string]): Gathered {
    const order = [...KINDS.keys()].indexOf(key);
    return getOrInsert(stages, key, () => ({ title, detail, digests: [], order, needs: new Set<string>() }));
  }
  const seen = new Map<Digest, string>();
  const pinned: string[] = [];

  function visit(digest: Digest): string {
    const node = nodes.get(digest)!;
    const key = node.kind === "toolchain" ? digest : node.kind;
    if (seen.has(digest)) return key;
    seen.set(digest, key);
    const stage = stageOf(key, KINDS.get(key) ?? [node.kind, ""]);
    stage.digests.push(digest);
    if (node.kind === "toolchain") {
      const { role, pin } = toolchainSchema.parse(node);
      stage.title = pin ? `${pin.name} ${pin.version}` : role;
      stage.detail = pin ? "Pinned by this checksum" : "An unpinned folder";
      if (pin) stage.digests = [pin.checksum];
      pinned.push(key);
    }
    const files = pinnedFiles(node).map((pin) => pin.digest);
    if (files.length > 0) {
      stageOf("data", ["Pinned data", "Named by the task"]).digests = files;
      stage.needs.add("data");
    }
    const links = linksOf(node).filter(
      ({ to, digest }) => to === "node" && !FOLDED.has(nodes.get(digest)!.kind),
    );
    // The control comes last, and what only it links to stays inside it.
    for (const link of links.sort((a, b) => Number(a.name === "control") - Number(b.name === "control"))) {
      const target = node.kind === "control" ? seen.get(link.digest) : visit(link.digest);
      if (target && target !== key) stage.needs.add(target);
    }
    return key;
  }
  visit(graph.at(-1)!.digest);
  // An action names its toolchains' trees, with no link.
  for (const key of pinned) stages.get("run")?.needs.add(key);

  const ordered = [...stages].sort(([, a], [, b]) => a.order - b.order);
  const keys = ordered.map(([key]) => key);
  const reaches = (key: string, target: string): boolean =>
    [...stages.get(key)!.needs].some(
      (next) => keys.indexOf(next) < keys.indexOf(key) && (next === target || reaches(next, target)),
    );
  return ordered.map(([, { title, detail, digests, needs }]) => ({
    title,
    detail: digests.length > 1 ? `${detail}; ${counted(digests.length, "object")}` : detail,
    digests,
    // A link that others imply is left out.
    from: [...needs]
      .filter((key) => ![...needs].some((other) => reaches(other, key)))
      .map((key) => keys.indexOf(key)),
  }));
}
