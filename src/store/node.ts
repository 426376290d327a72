import { byteSize } from "../base/text.ts";
import { collect } from "../hash/content.ts";
import { isDigest, type Digest } from "../hash/digest.ts";
import { canonicalJson, parseJson } from "../hash/json.ts";
import { DamagedObject, type Objects, type ObjectSource } from "./objects.ts";

/** Digests under names, at most two levels deep. */
export type Links = Record<string, Digest | null | Digest[] | Record<string, Digest>>;

/**
 * Canonical JSON that links to other nodes under `links` and to plain bytes under `blobs`. A digest
 * anywhere else only names something, which the store need not hold: a pinned file, or an action's input.
 */
export interface GraphNode {
  kind: string;
  version: number;
  links?: Links;
  blobs?: Links;
}

export interface Link {
  /** Such as "instance" or "replays.1". */
  name: string;
  digest: Digest;
  to: "node" | "blob";
}

export const MAX_NODE_BYTES = 32_000_000;

declare const kind: unique symbol;

/** The digest of a node of one kind, which the compiler will not take for another kind's. */
export type NodeDigest<Kind extends string> = Digest & { readonly [kind]: Kind };

export async function putNode<T extends GraphNode>(
  objects: Objects,
  node: T,
): Promise<NodeDigest<T["kind"]>> {
  return (await objects.put(canonicalJson(node))).digest as NodeDigest<T["kind"]>;
}

/** Reads a node of any kind. To read one kind with its fields checked, see `getNode`. */
export async function getAnyNode(source: ObjectSource, digest: Digest): Promise<GraphNode> {
  const content = await source.open(digest);
  if (content.size > MAX_NODE_BYTES) {
    throw new DamagedObject(digest, `is over the limit of ${byteSize(MAX_NODE_BYTES)} for a node`);
  }
  const bytes = await collect(content.chunks());
  try {
    const node = parseJson(bytes) as GraphNode;
    if (typeof node.kind === "string" && Number.isInteger(node.version) && linksOf(node)) return node;
  } catch {
    // Not JSON, or its links are malformed.
  }
  throw new DamagedObject(digest, "is not a node");
}

export function linksOf(node: GraphNode): Link[] {
  return [...flatten(node.links, "node"), ...flatten(node.blobs, "blob")];
}

function flatten(links: Links | undefined, to: Link["to"]): Link[] {
  return Object.entries(links ?? {})
    .flatMap(([name, value]): [string, unknown][] => {
      if (typeof value === "string") return [[name, value]];
      return Object.entries(value ?? {}).map(([key, digest]) => [`${name}.${key}`, digest]);
    })
    .map(([name, digest]) => {
      if (!isDigest(digest)) throw new TypeError(`link ${name} is not a digest`);
      return { name, digest, to };
    });
}
