// A certificate's graph has too many objects to draw, so like ones are gathered into stages.
import { counted } from "../base/text.ts";
import { taskSchema } from "../certify/counts/nodes.ts";
import { toolchainSchema } from "../fetch/toolchain.ts";
import type { Digest } from "../hash/digest.ts";
import type { Reached } from "../store/closure.ts";
import { linksOf, type GraphNode } from "../store/node.ts";

export interface Stage {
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
export function pinnedFiles(node: GraphNode | undefined): { name: string; digest: Digest }[] {
  return node?.kind === "count-task" ? Object.values(taskSchema.parse(node).pins) : [];
}

/** From the pins to the certificate, which is the graph's last object. */
export function stagesOf(graph: readonly Reached[]): Stage[] {
  const nodes = new Map(graph.flatMap(({ digest, node }) => (node ? [[digest, node] as const] : [])));
  const stages = new Map<string, Omit<Stage, "from"> & { order: number; needs: Set<string> }>();
  const seen = new Map<Digest, string>();
  const pinned: string[] = [];

  function visit(digest: Digest): string {
    const node = nodes.get(digest)!;
    const key = node.kind === "toolchain" ? digest : node.kind;
    if (seen.has(digest)) return key;
    seen.set(digest, key);
    if (!stages.has(key)) {
      const [title, detail] = KINDS.get(key) ?? [node.kind, ""];
      stages.set(key, {
        title,
        detail,
        digests: [],
        order: [...KINDS.keys()].indexOf(key),
        needs: new Set(),
      });
    }
    const stage = stages.get(key)!;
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
      stages.set("data", {
        title: "Pinned data",
        detail: "Named by the task",
        digests: files,
        order: -1,
        needs: new Set(),
      });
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
