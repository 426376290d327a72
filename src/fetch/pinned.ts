import { existsSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { digestOf, hexOf, type Content, type Digest } from "../hash/digest.ts";
import { canonicalJson } from "../hash/json.ts";
import type { Store } from "../store/store.ts";
import type { Downloads } from "./download.ts";
import { isToolchainPin, strongDigest, withExtras, type Pin, type ToolchainPin } from "./lock.ts";
import { allSupplied } from "./missing.ts";
import type { Label, ToolchainFolder } from "./toolchain-folder.ts";

/** How long to wait for another process's download of the same pin before starting our own. */
const MAX_WAIT_MS = 120_000;

/**
 * The key under which a pin's label is filed. It covers each field that unpacking checked, other than those that the
 * label holds itself. So a pin that has been edited finds no label, and is checked again.
 */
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

/** The object that holds a pin's bytes. For a pin by MD5 it is known only once the pin has been unpacked. */
export async function objectOf(toolchainFolder: ToolchainFolder, pin: Pin): Promise<Digest | undefined> {
  return (
    strongDigest(pin) ??
    (isToolchainPin(pin) ? (await unpackedPin(toolchainFolder, pin))?.archive : undefined)
  );
}

/** Every file of the pins, by the object that holds it. */
export async function pinnedObjects(
  pins: readonly Pin[],
  toolchainFolder: ToolchainFolder,
): Promise<Map<Digest, Pin>> {
  const objects = new Map<Digest, Pin>();
  for (const pin of pins.flatMap(withExtras)) {
    const digest = await objectOf(toolchainFolder, pin);
    if (digest) objects.set(digest, pin);
  }
  return objects;
}

/** Brings pins into the store and into the toolchain folder. The code for that is loaded only when a pin is missing. */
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
      store.warn(`${name} is damaged in the store, so it is being fetched again`);
    }
    const checksums = [pin.checksum, ...(pin.sha256 === undefined ? [] : [`sha256:${pin.sha256}`])];
    this.#users++;
    const downloads = await (this.#downloads ??= import("./download.ts").then(
      ({ Downloads }) => new Downloads(store, this.options),
    ));
    try {
      const { size, sources, toolchain } = pin;
      return await downloads.fetch({ name, checksums, size, sources, role: toolchain?.role });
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
    // This only saves a download. Two processes that unpack the same pin at once both succeed.
    const busy = (): boolean =>
      toolchainFolder
        .sweep()
        .some((folder) => basename(folder).startsWith(hostname()) && existsSync(join(folder, key)));
    if (busy()) {
      store.progress({ type: "note", message: `waiting for another build that is fetching ${pin.name}` });
      const deadline = Date.now() + MAX_WAIT_MS;
      while (busy() && Date.now() < deadline) await sleep(50, undefined, { signal: options.signal });
    }
    return toolchainFolder.withScratch(async (scratch) => {
      writeFileSync(join(scratch, key), "");
      const earlier = await unpackedPin(toolchainFolder, pin);
      if (earlier && (await toolchainFolder.damage(earlier.tree)) === undefined) return earlier.tree;
      const archives = await allSupplied(
        withExtras(pin).map((file) => this.bytes(file, strongDigest(file) ?? earlier?.archive)),
      );
      const archive = archives[0].digest;
      const { unpack } = await import("./unpack.ts");
      const paths = archives.map(({ digest }) => store.pathOf("objects", digest));
      const tree = await toolchainFolder.install((folder) => unpack(pin, paths, folder, options.signal));
      await toolchainFolder.setLabel("pins", key, { role: pin.toolchain.role, tree, archive });
      if (!strongDigest(pin)) {
        const message =
          `${pin.name} is pinned by MD5 alone. What arrived has the SHA-256 ${hexOf(archive)}. ` +
          `Once you trust it, \`tabench pins strengthen ${pin.name}\` writes that into the lock.`;
        store.warn(message);
      }
      return tree;
    });
  }
}
