import type { Digest } from "../hash/digest.ts";
import { DamagedObject, getAnyNode, linksOf, type Link, type ObjectSource } from "./objects.ts";

export type Target = Pick<Link, "digest" | "to">;

interface Reach {
  digests: Digest[];
  /** Nodes that could not be read. What lies beneath them is unknown. */
  broken: DamagedObject[];
}

export function asNodes(digests: readonly Digest[]): Target[] {
  return digests.map((digest) => ({ digest, to: "node" }));
}

/** The links of a whole store. Unlike `closure` it goes on past damage, and reads each sound node only once. */
export class Graph {
  readonly #links = new Map<Digest, Target[]>();

  constructor(private readonly source: ObjectSource) {}

  async linksOf(digest: Digest): Promise<Target[] | DamagedObject> {
    try {
      if (!this.#links.has(digest)) this.#links.set(digest, linksOf(await getAnyNode(this.source, digest)));
      return this.#links.get(digest)!;
    } catch (error) {
      if (error instanceof DamagedObject) return error;
      throw error;
    }
  }

  /**
   * What `starts` lead to. Nodes in `walked` are passed over and the rest are added to it, so walks that share
   * it take linear time in all.
   */
  async reach(starts: readonly Target[], walked = new Set<Digest>()): Promise<Reach> {
    const digests = new Set<Digest>();
    const broken: DamagedObject[] = [];
    const pending = [...starts];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { digest, to } = next;
      if (walked.has(digest)) continue;
      digests.add(digest);
      if (to === "blob") continue;
      const links = await this.linksOf(digest);
      if (links instanceof DamagedObject) broken.push(links);
      else {
        walked.add(digest);
        for (const link of links) pending.push(link);
      }
    }
    return { digests: [...digests], broken };
  }

  /** A test of whether `holds` is true of a target and all beneath it. It caches its answers, so all calls together take linear time. */
  subgraphTest(holds: (digest: Digest) => boolean): (target: Target) => Promise<boolean> {
    const known = new Map<Digest, boolean>();
    const test = async ({ digest, to }: Target): Promise<boolean> => {
      if (!holds(digest)) return false;
      if (to === "blob") return true;
      if (!known.has(digest)) known.set(digest, await beneath(digest));
      return known.get(digest)!;
    };
    const beneath = async (digest: Digest): Promise<boolean> => {
      const links = await this.linksOf(digest);
      if (links instanceof DamagedObject) return false;
      for (const link of links) if (!(await test(link))) return false;
      return true;
    };
    return test;
  }
}
