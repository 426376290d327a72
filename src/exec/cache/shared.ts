import { mkdir } from "node:fs/promises";
import { allDone, lazy } from "../../base/async.ts";
import { messageOf } from "../../base/errors.ts";
import { counted } from "../../base/text.ts";
import { MAX_UNSIZED_BYTES } from "../../fetch/checksum.ts";
import { isWebUrl } from "../../fetch/locations.ts";
import { digestOf, type Digest } from "../../hash/digest.ts";
import { closure, getAnyNode, putNode, type GraphNode } from "../../store/objects.ts";
import type { Store } from "../../store/store.ts";
import { storeCache, type ActionCache } from "../runner.ts";
import type { ActionDigest, RunDigest } from "../step.ts";
import { Connection } from "./connection.ts";
import { Keyring, type SignedRun } from "./entry.ts";
import { cacheSettings, requireKeys, type CacheOptions, type CacheSettings } from "./settings.ts";

/**
 * Records a run that came from a shared cache, with the claim that it came under, so that it is passed on under that
 * claim. Our key signs only runs that are filed under `actions`, and this one is not. So if this node is lost, the run
 * is downloaded again, and is never signed as ours.
 */
interface BorrowedNode extends GraphNode {
  key: Digest;
  claim: SignedRun;
}

const borrowedKey = (action: ActionDigest): Digest => digestOf(`borrowed ${action}`);

/** The store's own action cache, with the shared caches behind it. Close it after use. */
export class SharedCaches implements ActionCache {
  readonly #settings: CacheSettings;
  readonly #local: ActionCache;
  readonly #readers: Connection[];
  readonly #writer: Connection | undefined;
  readonly #uploads = new Map<ActionDigest, Promise<boolean>>();
  readonly #borrowed = new Map<ActionDigest, { claim: SignedRun; filed: boolean }>();
  readonly #downloaded = new Map<Connection, number>();
  readonly #keyring = lazy(async () => {
    const { write } = this.#settings;
    requireKeys(this.#settings);
    const keyring = await Keyring.read(this.#settings);
    // A new folder is not a fault to warn of. If it cannot be made, the first write says why.
    if (write !== undefined && !isWebUrl(write)) await mkdir(write, { recursive: true }).catch(() => {});
    return keyring;
  });

  constructor(
    private readonly store: Store,
    private readonly options: CacheOptions,
  ) {
    const { read, write, timeoutSeconds } = (this.#settings = cacheSettings(options));
    const connect = (location: string): Connection =>
      new Connection(location, store, timeoutSeconds, options.signal);
    this.#local = storeCache(store);
    this.#readers = read.map(connect);
    this.#writer = write === undefined ? undefined : (this.#readers[read.indexOf(write)] ?? connect(write));
  }

  async lookUp(action: ActionDigest): Promise<RunDigest | undefined> {
    const keyring = await this.#keyring();
    const stored = await this.#stored(action);
    if (stored) return stored;
    for (const cache of this.#readers) {
      const claim = await cache.download(action, keyring);
      if (!claim) continue;
      this.#borrowed.set(action, { claim, filed: false });
      this.#downloaded.set(cache, (this.#downloaded.get(cache) ?? 0) + 1);
      return claim.run;
    }
    return undefined;
  }

  /** The upload goes on behind the build, and `close` waits for it. */
  async record(action: ActionDigest, run: RunDigest): Promise<void> {
    const found = this.#borrowed.get(action);
    const borrowed = found?.claim.run === run ? found : undefined;
    if (!borrowed) await this.#local.record(action, run);
    else if (!borrowed.filed) {
      const key = borrowedKey(action);
      const node: BorrowedNode = { kind: "borrowed", version: 1, key, claim: borrowed.claim, links: { run } };
      await this.store.record("memos", key, await putNode(this.store, node));
      borrowed.filed = true;
    }
    const writer = this.#writer;
    const keyring = await this.#keyring();
    if (!writer || this.#uploads.has(action)) return;
    const upload = Promise.resolve(borrowed?.claim ?? this.#sign(action, run, keyring))
      .then((claim) => writer.upload(action, claim, keyring))
      .catch((error: unknown) => {
        const message = `a run could not be sent to the cache ${writer.name}: ${messageOf(error)}.`;
        if (!this.options.signal?.aborted) this.store.warn(message);
        return false;
      });
    this.#uploads.set(action, upload);
  }

  /** Uploads the runs of these actions that the store still has. */
  async share(actions: readonly ActionDigest[]): Promise<void> {
    for (const action of actions) {
      const run = await this.#stored(action);
      if (run) await this.record(action, run);
    }
  }

  /** Brings one object into the store from the first cache that has it. Its digest checks it, so no key is needed. */
  async fetchObject(digest: Digest): Promise<boolean> {
    for (const cache of this.#readers) if (await cache.fetch(digest, MAX_UNSIZED_BYTES)) return true;
    return false;
  }

  async close(): Promise<void> {
    const sent = (await allDone([...this.#uploads.values()])).filter(Boolean).length;
    for (const cache of new Set([...this.#readers, this.#writer])) await cache?.close();
    const note = (message: string): void => this.store.progress({ type: "note", message });
    for (const [{ name }, runs] of this.#downloaded)
      note(`took ${counted(runs, "run")} from the cache ${name}`);
    if (sent > 0) note(`sent ${counted(sent, "run")} to the cache ${this.#writer!.name}`);
  }

  async #stored(action: ActionDigest): Promise<RunDigest | undefined> {
    const own = await this.#local.lookUp(action);
    if (own) return own;
    const key = borrowedKey(action);
    const memo = await this.store.lookUp("memos", key);
    const node = memo && ((await getAnyNode(this.store, memo)) as BorrowedNode);
    if (node?.key !== key) return undefined;
    this.#borrowed.set(action, { claim: node.claim, filed: true });
    return node.claim.run;
  }

  /** An action only names its inputs and toolchains, so no pinned byte is among a run's objects. */
  async #sign(action: ActionDigest, run: RunDigest, keyring: Keyring): Promise<SignedRun> {
    const { store } = this;
    const objects = await allDone(
      (await closure(store, run)).map(async ({ digest }) => ({
        digest,
        size: (await store.open(digest)).size,
      })),
    );
    return keyring.sign(action, { run, objects });
  }
}
