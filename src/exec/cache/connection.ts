import pLimit from "p-limit";
import { allDone } from "../../base/async.ts";
import { getOrInsert } from "../../base/maps.ts";
import { isWebUrl, withoutCredentials } from "../../fetch/locations.ts";
import { collect, contentOf, hexOf, shortDigest, type Chunks, type Digest } from "../../hash/digest.ts";
import { checkedContent, DamagedObject } from "../../store/objects.ts";
import type { Store } from "../../store/store.ts";
import type { ActionDigest } from "../step.ts";
import { CacheFault, folderBackend, webBackend, type CacheBackend, type Upload } from "./backend.ts";
import { entryWith, MAX_ENTRY_BYTES, parseEntry, type Keyring, type SignedRun } from "./entry.ts";
import { WaitBudget } from "./wait-budget.ts";

const objectName = (digest: Digest): string => `${hexOf(digest)}.object`;
const entryName = (action: ActionDigest): string => `${hexOf(action)}.entry`;

class TooLong extends Error {}

/**
 * One shared cache, for one call. Any fault of the cache counts as a miss, and each kind of fault gives one warning.
 */
export class Connection {
  readonly name: string;
  readonly #backend: CacheBackend;
  readonly #waitBudget: WaitBudget;
  /** Reads and writes queue apart, so that uploads never hold up a build that waits for an answer. */
  readonly #queues = { read: pLimit(8), write: pLimit(4) };
  readonly #warned = new Set<string>();
  /** Objects that it served wrongly. A writer replaces them, although they seem to be there. */
  readonly #damaged = new Set<Digest>();
  /** The two runs of a replay have the same outputs, which should travel once. */
  readonly #moving = { down: new Map<Digest, Promise<boolean>>(), up: new Map<Digest, Promise<boolean>>() };
  readonly #givenUp = { read: false, write: false };

  constructor(
    location: string,
    private readonly store: Store,
    timeoutSeconds: number,
    signal?: AbortSignal,
  ) {
    const web = isWebUrl(location);
    this.name = web ? withoutCredentials(location) : location;
    this.#waitBudget = new WaitBudget(timeoutSeconds, signal);
    this.#backend = (web ? webBackend : folderBackend)(location, this.#waitBudget.signal);
  }

  /** A trusted claim about the action, once all of its objects are in the store. */
  async download(action: ActionDigest, keyring: Keyring): Promise<SignedRun | undefined> {
    const claims = (await this.#attempt("read", () => this.#claims(action))) ?? [];
    const trusted = claims.filter((claim) => keyring.judge(action, claim) === "trusted");
    for (const claim of trusted) {
      const arrived = await allDone(
        claim.objects.map(
          async ({ digest, size }) => (await this.store.has(digest)) || this.fetch(digest, size),
        ),
      );
      if (arrived.every(Boolean)) return claim;
      if (!this.#givenUp.read && !claim.objects.some(({ digest }) => this.#damaged.has(digest))) {
        this.#warnOnce("missing", "lacks an object that one of its entries names, so that step is run again");
      }
    }
    if (trusted.length > 0 || claims.length === 0) return undefined;
    if (claims.some((claim) => keyring.judge(action, claim) === "forged")) {
      this.#warnOnce("forged", "has an entry whose signature does not hold. Such entries are ignored");
    } else {
      const key = claims[0].key.slice(0, 12);
      this.#warnOnce(
        "stranger",
        `has entries signed by a key that you do not trust (${key}). They are ignored`,
      );
    }
    return undefined;
  }

  /** Brings one object into the store, if the cache has its true bytes. */
  fetch(digest: Digest, maxBytes: number): Promise<boolean> {
    return this.#once("down", digest, () => this.#fetch(digest, maxBytes));
  }

  async #fetch(digest: Digest, maxBytes: number): Promise<boolean> {
    const keep = (chunks: Chunks): Promise<unknown> =>
      this.store.put(checkedContent(digest, maxBytes, () => chunks).chunks());
    try {
      return (await this.#attempt("read", () => this.#get(objectName(digest), maxBytes, keep))) !== undefined;
    } catch (error) {
      if (!(error instanceof DamagedObject || error instanceof TooLong)) throw error;
      this.#damaged.add(digest);
      this.#warnOnce("damaged", `served wrong bytes for object ${shortDigest(digest)}. They were not kept`);
      return false;
    }
  }

  /** Whether anything had to be sent. Objects go first, so that no reader meets an entry without them. */
  async upload(action: ActionDigest, claim: SignedRun, keyring: Keyring): Promise<boolean> {
    const sent = await this.#attempt("write", async () => {
      let changed = false;
      for (const { digest, size } of claim.objects) {
        if (await this.#once("up", digest, () => this.#send(digest, size))) changed = true;
      }
      const earlier = await this.#claims(action);
      const same = earlier.find(({ key, run }) => key === claim.key && run === claim.run);
      if (same && keyring.judge(action, same) !== "forged") return changed;
      await this.#put(entryName(action), contentOf(entryWith(claim, earlier)));
      return true;
    });
    return sent ?? false;
  }

  close(): Promise<void> {
    return this.#backend.close();
  }

  async #send(digest: Digest, size: number): Promise<boolean> {
    const name = objectName(digest);
    const there = await this.#waitBudget.wait(() => this.#backend.has(name, size));
    if (!this.#damaged.delete(digest) && there) return false;
    await this.#put(name, await this.store.open(digest));
    return true;
  }

  #once(direction: "down" | "up", digest: Digest, move: () => Promise<boolean>): Promise<boolean> {
    const moving = this.#moving[direction];
    return getOrInsert(moving, digest, () => move().finally(() => moving.delete(digest)));
  }

  async #claims(action: ActionDigest): Promise<SignedRun[]> {
    try {
      const bytes = await this.#get(entryName(action), MAX_ENTRY_BYTES, collect);
      const claims = bytes ? parseEntry(bytes) : [];
      if (claims) return claims;
    } catch (error) {
      if (!(error instanceof TooLong)) throw error;
    }
    this.#warnOnce(
      "garbled",
      "served something that is not an entry. It is ignored; check the cache's address",
    );
    return [];
  }

  #get<T>(name: string, maxBytes: number, read: (chunks: Chunks) => Promise<T>): Promise<T | undefined> {
    return this.#waitBudget.wait(() =>
      this.#backend.get(name, (chunks) => read(this.#waitBudget.metered(capped(chunks, maxBytes)))),
    );
  }

  #put(name: string, upload: Upload): Promise<void> {
    const chunks = (): Chunks => this.#waitBudget.metered(upload.chunks());
    return this.#waitBudget.wait(() => this.#backend.put(name, { size: upload.size, chunks }));
  }

  /** A cache that cannot be written may still be read. One that cannot be read is no use for either. */
  #attempt<T>(use: "read" | "write", act: () => Promise<T>): Promise<T | undefined> {
    return this.#queues[use](async () => {
      try {
        return this.#givenUp[use] ? undefined : await act();
      } catch (error) {
        if (!(error instanceof CacheFault)) throw error;
        if (!this.#givenUp[use]) {
          const verb = use === "read" ? "used" : "written";
          this.#warnOnce(error.message, `cannot be ${verb} (${error.message}). Going on without it`);
        }
        this.#givenUp[use] = this.#givenUp.write = true;
        return undefined;
      }
    });
  }

  #warnOnce(kind: string, what: string): void {
    if (this.#warned.has(kind)) return;
    this.#warned.add(kind);
    this.store.warn(`the cache ${this.name} ${what}.`);
  }
}

async function* capped(chunks: Chunks, maxBytes: number): AsyncGenerator<Uint8Array, void> {
  let size = 0;
  for await (const chunk of chunks) {
    if ((size += chunk.length) > maxBytes) throw new TooLong();
    yield chunk;
  }
}
