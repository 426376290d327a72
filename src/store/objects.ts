// Objects by digest, the nodes among them, and the graph that their links make.
import { CheckError, tolerantly } from "../base/errors.ts";
import { byteSize } from "../base/text.ts";
import {
  collect,
  contentOf,
  Hasher,
  isDigest,
  type Chunks,
  type Content,
  type Digest,
} from "../hash/digest.ts";
import { canonicalJson, parseJson } from "../hash/json.ts";

/** Anything that objects can be read from: a store, a bundle, a cache. */
export interface ObjectSource {
  /** Throws `DamagedObject` if the object is missing. Reading it throws the same if its bytes are wrong. */
  open(digest: Digest): Promise<Content>;
}

export interface Objects extends ObjectSource {
  put(data: Uint8Array | Chunks): Promise<Content>;
}

export class DamagedObject extends CheckError {
  constructor(
    readonly digest: Digest,
    readonly problem: string,
  ) {
    super(`object ${digest} ${problem}`);
  }
}

/** The damage that a check finds, as a value. Any other failure is thrown on. */
export async function damageIn(check: Promise<unknown>): Promise<DamagedObject | undefined> {
  try {
    await check;
    return undefined;
  } catch (error) {
    if (error instanceof DamagedObject) return error;
    throw error;
  }
}

export async function readObject(source: ObjectSource, digest: Digest): Promise<Uint8Array> {
  return collect((await source.open(digest)).chunks());
}

/** Content whose every reading is checked. The last chunk is held back until the digest is known to match. */
export function checkedContent(digest: Digest, size: number, read: () => Chunks): Content {
  async function* chunks(): AsyncGenerator<Uint8Array, void> {
    const hasher = new Hasher();
    let last: Uint8Array | undefined;
    for await (const chunk of read()) {
      if (last) yield last;
      hasher.update(chunk);
      last = chunk;
    }
    if (hasher.digest() !== digest) throw new DamagedObject(digest, "does not match its digest");
    if (last) yield last;
  }
  return { digest, size, chunks };
}

/** Reads through to `below` and keeps what is written in memory: for work that must leave no trace. */
export class MemoryObjects implements Objects {
  readonly #written = new Map<Digest, Content>();

  constructor(private readonly below?: ObjectSource) {}

  async open(digest: Digest): Promise<Content> {
    const content = this.#written.get(digest) ?? (await this.below?.open(digest));
    if (!content) throw new DamagedObject(digest, "is missing");
    return content;
  }

  async put(data: Uint8Array | Chunks): Promise<Content> {
    const content = contentOf(data instanceof Uint8Array ? data : await collect(data));
    this.#written.set(content.digest, content);
    return content;
  }
}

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
  const node = tolerantly(() => parseJson(bytes) as GraphNode);
  const linked = node && tolerantly(() => linksOf(node));
  if (linked && typeof node.kind === "string" && Number.isInteger(node.version)) return node;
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

export interface Reached {
  digest: Digest;
  /** The link names that first led here from the root, such as ["scored", "replays.0"]. */
  path: string[];
  /** Absent for a blob. */
  node?: GraphNode;
}

/** Honest graphs are under ten links deep. */
const MAX_DEPTH = 32;

/** Every object that `root` leads to, each after all that it links to. Nodes are checked; blobs are not read. */
export async function closure(source: ObjectSource, root: Digest): Promise<Reached[]> {
  const reached = new Map<Digest, Reached>();
  async function visit(digest: Digest, path: string[]): Promise<void> {
    if (path.length > MAX_DEPTH) throw new DamagedObject(digest, `lies more than ${MAX_DEPTH} links deep`);
    const node = await getAnyNode(source, digest);
    for (const link of linksOf(node)) {
      const known = reached.get(link.digest);
      const linkPath = [...path, link.name];
      if (link.to === "node" && !known?.node) await visit(link.digest, linkPath);
      else if (!known) reached.set(link.digest, { digest: link.digest, path: linkPath });
    }
    reached.set(digest, { digest, path, node });
  }
  await visit(root, []);
  return [...reached.values()];
}

/** `closure`, with every blob read and checked too. Throws `DamagedObject` for the first that is wrong. */
export async function checkClosure(source: ObjectSource, root: Digest): Promise<Reached[]> {
  const reached = await closure(source, root);
  await checkBlobs(source, reached);
  return reached;
}

export async function checkBlobs(source: ObjectSource, reached: readonly Reached[]): Promise<void> {
  for (const { digest, node } of reached) {
    if (!node) await checkObject(source, digest);
  }
}

export async function checkObject(source: ObjectSource, digest: Digest): Promise<void> {
  for await (const chunk of (await source.open(digest)).chunks()) void chunk;
}
