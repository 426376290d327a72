import { existsSync } from "node:fs";
import { sum } from "../base/arithmetic.ts";
import { InputError } from "../base/errors.ts";
import { getOrInsert } from "../base/maps.ts";
import type { Digest } from "../hash/digest.ts";
import { asNodes, Graph } from "../store/graph.ts";
import { checkAbort, entriesIn, filesIn, isEmpty, targetOf, type Entry } from "../store/inventory.ts";
import { checkObject, damageIn, getAnyNode } from "../store/objects.ts";
import { keptBy, listRoots, rootPath, type Root } from "../store/roots.ts";
import type { Store } from "../store/store.ts";
import { checkToolchains, type CheckedToolchain, type ToolchainOptions } from "./toolchains.ts";

export interface Findings {
  checked: { objects: number; bytes: number; entries: number; results: number; toolchains: number };
  formatDamaged: boolean;
  /** What is wrong with each damaged object, and the results that need it. */
  objects: Map<Digest, { problem: string; roots: Root[] }>;
  /** Entries that are garbled, or lead to the answer for another key. */
  entries: Entry[];
  /** Roots whose own file is damaged. */
  roots: Root[];
  toolchains: CheckedToolchain[];
}

/** Looks for damage, and writes nothing to the store. However often it is asked, it hashes a sound object once. */
export class Survey {
  readonly graph: Graph;
  readonly #sound = new Set<Digest>();
  #toolchains: CheckedToolchain[] | undefined;

  constructor(
    private readonly store: Store,
    private readonly options: ToolchainOptions,
  ) {
    this.graph = new Graph(store);
  }

  async findings(): Promise<Findings> {
    const { store, graph, options } = this;
    const objects: Findings["objects"] = new Map();
    const files = await filesIn(store, "objects", options.signal);
    for (const { key } of files) {
      const problem = await this.#problemWith(key);
      // An object that a gc has just deleted is not damage. If a result needs it, that is found below.
      if (problem && problem !== "is missing") objects.set(key, { problem, roots: [] });
    }
    const formatDamaged = store.format() === undefined && !isEmpty(store);
    if (formatDamaged && this.#sound.size === 0) {
      throw new InputError(`${store.folder} is not a tabench store. Check --store and TABENCH_STORE.`);
    }

    const roots = await listRoots(store);
    for (const root of roots) {
      const damage = await this.damageUnder(root);
      if (!existsSync(rootPath(store, root.certificate))) continue;
      for (const [digest, problem] of damage) {
        getOrInsert(objects, digest, () => ({ problem, roots: [] })).roots.push(root);
      }
    }

    const entries = await entriesIn(store, options.signal);
    const wrong: Entry[] = [];
    const walked = new Set<Digest>();
    for (const entry of entries) {
      if (!(await this.#answersItsKey(entry))) wrong.push(entry);
      // A log may outlive its action, and loses nothing by it.
      else if (entry.area !== "logs") {
        for (const digest of (await graph.reach(targetOf(entry), walked)).digests) {
          const problem = objects.has(digest) ? undefined : await this.#problemWith(digest);
          if (problem && existsSync(entry.path)) objects.set(digest, { problem, roots: [] });
        }
      }
    }

    if (!this.#toolchains || this.#toolchains.some(({ damage }) => damage)) {
      this.#toolchains = await checkToolchains([], options);
    }
    return {
      checked: {
        objects: files.length,
        bytes: sum(files.map(({ size }) => size)),
        entries: entries.length,
        results: roots.length,
        toolchains: this.#toolchains.length,
      },
      formatDamaged,
      objects,
      entries: wrong,
      roots: roots.filter(({ name }) => name === ""),
      toolchains: this.#toolchains.filter(({ damage }) => damage),
    };
  }

  /** The problem with each damaged object that can be reached from a root. */
  async damageUnder(root: Root): Promise<Map<Digest, string>> {
    const { digests, broken } = await this.graph.reach(asNodes(keptBy(root)));
    const damage = new Map(broken.map(({ digest, problem }) => [digest, problem]));
    for (const digest of digests) {
      const problem = await this.#problemWith(digest);
      if (problem) damage.set(digest, problem);
    }
    return damage;
  }

  async isSound(digest: Digest): Promise<boolean> {
    return (await this.#problemWith(digest)) === undefined;
  }

  async #problemWith(digest: Digest): Promise<string | undefined> {
    if (this.#sound.has(digest)) return undefined;
    await checkAbort(this.options.signal);
    const damage = await damageIn(checkObject(this.store, digest));
    if (!damage) this.#sound.add(digest);
    return damage?.problem;
  }

  /** A run names its action, and a memo its key. If the node is damaged, that is the node's fault. */
  async #answersItsKey({ area, key, target }: Entry): Promise<boolean> {
    if (!target) return false;
    if (area === "logs" || area === "downloads" || !(await this.isSound(target))) return true;
    const node = await getAnyNode(this.store, target).catch(() => undefined);
    if (!node) return !existsSync(this.store.pathOf("objects", target));
    return (area === "actions" ? node.links?.action : "key" in node && node.key) === key;
  }
}
