// Every object is named by its digest, so it does not matter who supplies a new copy: a wrong one mends nothing.
import { statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { withAuditContext, type Remade } from "../audit/context.ts";
import type { Head } from "../audit/evidence.ts";
import { remake } from "../audit/remake.ts";
import { CheckError, TabenchError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { roleNames } from "../engines/registry.ts";
import { SharedCaches } from "../exec/cache/shared.ts";
import { Dependencies } from "../fetch/dependencies.ts";
import { isToolchainPin, readLock } from "../fetch/lock.ts";
import { PinFetcher, pinnedObjects, unpackedPin } from "../fetch/pinned.ts";
import { ToolchainFolder } from "../fetch/toolchain-folder.ts";
import { Sources } from "../formats/sources.ts";
import { shortDigest, utf8, type Digest } from "../hash/digest.ts";
import { Builder } from "../pipeline/builder.ts";
import type { RunOptions } from "../pipeline/options.ts";
import { requestShape } from "../pipeline/request-schema.ts";
import type { BuildSource } from "../pipeline/request.ts";
import { publishedStore } from "../results/refs.ts";
import { putBack, setAside } from "../store/aside.ts";
import { fileChunks, randomName, unlinked } from "../store/files.ts";
import { asNodes, type Graph } from "../store/graph.ts";
import { entriesIn, filesIn, targetOf } from "../store/inventory.ts";
import {
  checkedContent,
  checkObject,
  damageIn,
  getAnyNode,
  MemoryObjects,
  type ObjectSource,
  type Reached,
} from "../store/objects.ts";
import { addRoot, listRoots, type Root } from "../store/roots.ts";
import { STORE_FORMAT, type Store } from "../store/store.ts";
import type { Findings, Survey } from "./survey.ts";

/** Mends what it can, the cheapest way first. */
export async function repair(
  store: Store,
  survey: Survey,
  found: Findings,
  options: RunOptions,
): Promise<void> {
  store.hold();
  if (found.formatDamaged) await store.write(join(store.folder, "format"), [utf8(`${STORE_FORMAT}\n`)]);
  const repairer = new Repairer(store, survey, options);
  try {
    await repairer.repairDependencies(found);
    for (const root of await listRoots(store)) {
      if (root.name === "" || !(await repairer.isWhole(root))) await repairer.repairResult(root);
    }
  } finally {
    await repairer.close();
  }
  await dropDamaged(store, survey, await survey.findings());
}

class Repairer {
  readonly #toolchainFolder: ToolchainFolder;
  readonly #caches: SharedCaches;

  constructor(
    private readonly store: Store,
    private readonly survey: Survey,
    private readonly options: RunOptions,
  ) {
    this.#toolchainFolder = new ToolchainFolder(store);
    this.#caches = new SharedCaches(store, options);
  }

  close(): Promise<void> {
    return this.#caches.close();
  }

  async isWhole(root: Root): Promise<boolean> {
    return (await this.survey.damageUnder(root)).size === 0;
  }

  async repairDependencies(found: Findings): Promise<void> {
    const fetcher = new PinFetcher(this.store, this.#toolchainFolder, this.options);
    const { pins } = await readLock(this.options.lock);
    for (const [digest, pin] of await pinnedObjects(pins, this.#toolchainFolder)) {
      if (found.objects.has(digest))
        await this.#attempt(`fetch ${pin.name}`, () => fetcher.bytes(pin, digest));
    }
    for (const { origin, name, tree } of found.toolchains) {
      if (origin === "unused") await this.#toolchainFolder.remove(tree);
      if (origin !== "pinned") continue;
      for (const pin of pins.filter(isToolchainPin)) {
        if ((await unpackedPin(this.#toolchainFolder, pin))?.tree === tree)
          await this.#attempt(`unpack ${name}`, () => fetcher.install(pin));
      }
    }
  }

  async repairResult(root: Root): Promise<void> {
    const { store, survey, options } = this;
    const title = root.name ? quoted(root.name) : shortDigest(root.certificate);
    const rootIsSound = root.name !== "";
    let remade: Awaited<ReturnType<typeof replay>> | undefined;
    if (!(await this.#copyInto(root)) || !rootIsSound) {
      remade = await this.#attempt(`replay ${title}`, () =>
        replay(store, root.certificate, survey.graph, options),
      );
      if (!(await this.#copyInto(root, remade?.objects))) {
        await this.#attempt(`build ${title} again`, () => rebuild(store, root, options));
      }
    }
    if (rootIsSound && (await this.isWhole(root))) return addRoot(store, root, { keepTime: true });
    if (!(await this.isWhole({ ...root, notes: null }))) return;

    // The certificate is whole, so its notes can be worked out again, except for the solver's gap by iteration. If the
    // root's own file was lost, the result counts as imported and unchecked until it is built or audited again.
    const { name } = (await getAnyNode(store, root.certificate)) as { name?: unknown };
    const restored = { ...root, name: root.name || String(name), notes: remade?.notes ?? null };
    await this.#copyInto(restored, remade?.objects);
    await addRoot(store, restored, { keepTime: true });
    store.warn(`${title} is whole, but its solver's own account is lost`);
  }

  /** A mended node shows what lies beneath it, which may be damaged too. Gives whether the root is then whole. */
  async #copyInto(root: Root, remade?: ObjectSource): Promise<boolean> {
    for (let mended = true; mended;) {
      const damage = await this.survey.damageUnder(root);
      if (damage.size === 0) return true;
      mended = false;
      for (const digest of damage.keys()) {
        // Sound bytes that are no node cannot be mended by the same bytes again.
        if (await this.survey.isSound(digest)) continue;
        await this.#copy(digest, remade);
        if (await this.survey.isSound(digest)) mended = true;
      }
    }
    return false;
  }

  async #copy(digest: Digest, remade?: ObjectSource): Promise<void> {
    const listing = await this.#toolchainFolder.listing(digest);
    if (listing) return void (await this.store.put(listing));
    for (const source of [...(remade ? [remade] : []), publishedStore()]) {
      if (!(await damageIn(source.open(digest).then((content) => this.store.put(content.chunks()))))) return;
    }
    await this.#caches.fetchObject(digest);
  }

  /** Tries one way of repair. If it fails, the reason is reported, so that the caller can try the next. */
  async #attempt<T>(what: string, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      this.options.signal?.throwIfAborted();
      if (!(error instanceof TabenchError)) throw error;
      this.store.warn(`could not ${what}: ${error.message}`);
      return undefined;
    }
  }
}

/** What no result needs is only a cache, and a miss makes it again. */
async function dropDamaged(store: Store, survey: Survey, left: Findings): Promise<void> {
  const whole = survey.graph.subgraphTest((digest) => !left.objects.has(digest));
  const wrong = new Set(left.entries.map(({ path }) => path));
  for (const entry of await entriesIn(store)) {
    const [target] = targetOf(entry);
    if (!entry.isFile) store.moveToLostAndFound(entry.path);
    else if (wrong.has(entry.path) || !target || !(await whole(target))) unlinked(entry.path);
  }
  for (const { key, path, isFile } of await filesIn(store, "objects")) {
    if (left.objects.get(key)?.roots.length !== 0) continue;
    if (isFile) await discard(key, path, store.pathOf("objects", key));
    else store.moveToLostAndFound(path);
  }
}

/** A build may replace a damaged object at any moment, so the file is set aside first, and deleted only if it is still damaged. */
async function discard(digest: Digest, path: string, home: string): Promise<void> {
  const aside = setAside(path, home, randomName());
  const size = aside && statSync(aside, { throwIfNoEntry: false })?.size;
  if (!aside || typeof size !== "number") return;
  const content = checkedContent(digest, size, () => fileChunks(aside, size));
  await checkObject({ open: () => Promise.resolve(content) }, digest).then(
    () => putBack(aside, home),
    () => unlinked(aside),
  );
}

/** Makes a result's objects again from its instance and plans. Engine runs go into the store; the rest is in `objects`. */
async function replay(
  store: Store,
  certificate: Digest,
  graph: Graph,
  options: RunOptions,
): Promise<Remade & { objects: ObjectSource }> {
  // A root is made only for a certificate, and `remake` holds it to its schema.
  const head = (await getAnyNode(store, certificate)) as Head;
  for (const [role, digest] of Object.entries(head.links.toolchains)) {
    if (!(await store.has(digest))) await new Dependencies(store, options, roleNames()).restore(role, digest);
  }
  // Only the toolchains are looked up here. All else is read as it is needed, or made anew.
  const reached: Reached[] = [];
  for (const digest of (await graph.reach(asNodes(Object.values(head.links.toolchains)))).digests) {
    reached.push({ digest, path: [], node: await getAnyNode(store, digest) });
  }
  const builder = new Builder(store, options);
  const evidence = { source: store, certificate, head, reached, origin: { origin: null } };
  const { runner, jobs } = builder.workspace("use");
  const how = { jobs, replay: false, objects: new MemoryObjects(store) };
  return withAuditContext(store, evidence, options, (context) => remake(context, runner, how)).finally(() =>
    builder.close(),
  );
}

const sourceSchema: z.ZodType<BuildSource> = z.object({
  path: z.string(),
  ...requestShape("name"),
  toolchains: z.array(z.string()).optional(),
  partial: z.never().optional(),
});

/**
 * Builds a result again from the files and options that built it, if they are unchanged. It touches no root, and
 * never runs a user's own solver or estimator.
 */
async function rebuild(store: Store, root: Root, options: RunOptions): Promise<void> {
  const source = sourceSchema.safeParse(root.source).data;
  if (!source) throw new CheckError("it was not built here from files and a built-in solver or estimator");
  const { path, ...request } = source;
  const builder = new Builder(store, { ...options, ...request, programs: false });
  const { links } = await builder.build(path, new Sources()).finally(() => builder.close());
  if (links?.certificate !== root.certificate) {
    throw new CheckError(`${path} now gives ${links ? shortDigest(links.certificate) : "no certificate"}`);
  }
}
