import { existsSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Content } from "../hash/content.ts";
import { digestOf, hexOf, type Digest } from "../hash/digest.ts";
import { canonicalJson } from "../hash/json.ts";
import type { Store } from "../store/store.ts";
import type { Downloads } from "./download.ts";
import { strongDigest, type Pin, type ToolchainPin } from "./lock.ts";
import { MissingPins } from "./missing.ts";
import type { Label, ToolchainFolder } from "./toolchain-folder.ts";

/** How long to wait for another process's download of the same pin before starting our own. */
const PATIENCE_MS = 120_000;

/** What was checked on the way to the toolchain folder, beside the digests in the label: so none vouches for an edited pin. */
function pinKey({ checksum, size, toolchain }: ToolchainPin): string {
  return hexOf(digestOf(canonicalJson({ checksum, size, ...toolchain, tree: undefined })));
}

/** The label of a pin that is already unpacked. */
export async function unpackedPin(
  toolchainFolder: ToolchainFolder,
  pin: ToolchainPin,
): Promise<Label | undefined> {
  const label = await toolchainFolder.label("pins", pinKey(pin));
  const agrees =
    label !== undefined &&
    label.tree === (pin.toolchain.tree ?? label.tree) &&
    label.archive === (strongDigest(pin) ?? label.archive);
  return agrees ? label : undefined;
}

/** Brings pins into the store and into the toolchain folder. The code for that is loaded only when one is lacking. */
export class PinFetcher {
  #downloads: Promise<Downloads> | undefined;
  #users = 0;

  constructor(
    private readonly store: Store,
    private readonly toolchainFolder: ToolchainFolder,
    private readonly options: { offline?: boolean; signal?: AbortSignal },
  ) {}

  /** The pin's bytes in the store. `digest` is where to look for them first. */
  async bytes(pin: Pin, digest: Digest | undefined = strongDigest(pin)): Promise<Content> {
    const { store } = this;
    const name = pin.toolchain ? `${pin.name} ${pin.version}` : pin.name;
    if (digest && (await store.has(digest))) return store.open(digest);
    if (digest && existsSync(store.pathOf("objects", digest))) {
      store.progress({
        type: "warning",
        message: `${name} is damaged in the store, so it is being fetched again`,
      });
    }
    const checksums = [pin.checksum, ...(pin.sha256 === undefined ? [] : [`sha256:${pin.sha256}`])];
    this.#users++;
    const downloads = await (this.#downloads ??= import("./download.ts").then(
      ({ Downloads }) => new Downloads(store, this.options),
    ));
    try {
      return await downloads.fetch({ name, checksums, size: pin.size, sources: pin.sources });
    } catch (error) {
      if (!(error instanceof MissingPins)) throw error;
      throw new MissingPins(error.missing.map((missing) => ({ ...missing, role: pin.toolchain?.role })));
    } finally {
      if (--this.#users === 0) {
        this.#downloads = undefined;
        await downloads.close();
      }
    }
  }

  /** Fetches and unpacks the pin, unless another process on this host does so meanwhile. */
  async install(pin: ToolchainPin): Promise<Digest> {
    const { store, toolchainFolder, options } = this;
    const key = pinKey(pin);
    // Only a courtesy, to save a download: two that unpack at once both succeed.
    const busy = (): boolean =>
      toolchainFolder
        .sweep()
        .some((folder) => basename(folder).startsWith(hostname()) && existsSync(join(folder, key)));
    if (busy()) {
      store.progress({ type: "note", message: `waiting for another build that is fetching ${pin.name}` });
      const deadline = Date.now() + PATIENCE_MS;
      while (busy() && Date.now() < deadline) await sleep(50, undefined, { signal: options.signal });
    }
    return toolchainFolder.withScratch(async (scratch) => {
      writeFileSync(join(scratch, key), "");
      const earlier = await unpackedPin(toolchainFolder, pin);
      if (earlier && (await toolchainFolder.damage(earlier.tree)) === undefined) return earlier.tree;
      const { digest: archive } = await this.bytes(pin, strongDigest(pin) ?? earlier?.archive);
      const { unpack } = await import("./unpack.ts");
      const path = store.pathOf("objects", archive);
      const tree = await toolchainFolder.install((folder) => unpack(pin, path, folder, options.signal));
      await toolchainFolder.setLabel("pins", key, { role: pin.toolchain.role, tree, archive });
      if (!strongDigest(pin)) {
        const message =
          `${pin.name} is pinned by MD5 alone. What arrived has the SHA-256 ${hexOf(archive)}. ` +
          `Once you trust it, \`tabench pins strengthen ${pin.name}\` writes that into the lock.`;
        store.progress({ type: "warning", message });
      }
      return tree;
    });
  }
}
