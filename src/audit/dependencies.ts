import { existsSync } from "node:fs";
import { CheckError, FaultError } from "../base/errors.ts";
import { getOrInsert } from "../base/maps.ts";
import { checked, Mismatch } from "../fetch/checksum.ts";
import { strongDigest, THIS_PLATFORM, withExtras, type Pin, type ToolchainPin } from "../fetch/lock.ts";
import { allSupplied } from "../fetch/missing.ts";
import { objectOf, PinFetcher, unpackedPin } from "../fetch/pinned.ts";
import { differenceFrom, ToolchainFolder, walk } from "../fetch/toolchain-folder.ts";
import type { ToolchainNode, Tree } from "../fetch/toolchain.ts";
import { digestOf, type Content, type Digest } from "../hash/digest.ts";
import { canonicalJson } from "../hash/json.ts";
import type { RunOptions } from "../pipeline/options.ts";
import { pinsIn, type Bundle } from "../store/bundle/layout.ts";
import { DamagedObject, type ObjectSource } from "../store/objects.ts";
import type { Store } from "../store/store.ts";

/** A certificate's toolchain, with the lock's entry for it. */
export interface UsedToolchain {
  digest: Digest;
  node: ToolchainNode;
  /** Absent if it is unpinned. */
  pin?: ToolchainPin;
}

/** Pinned bytes and unpacked tools for an audit. The user's store is only read; all else goes to `scratch`. */
export class AuditDependencies {
  readonly #toolchainFolder: ToolchainFolder;
  readonly #fetcher: PinFetcher;
  readonly #found = new Map<Pin, Promise<Content>>();

  constructor(
    private readonly working: Store,
    readonly scratch: Store,
    private readonly bundle: Bundle | undefined,
    private readonly options: Pick<RunOptions, "offline" | "signal">,
  ) {
    this.#toolchainFolder = new ToolchainFolder(working);
    this.#fetcher = new PinFetcher(scratch, this.#toolchainFolder, options);
  }

  /** From the bundle, the store, a mirror or the pin's source. Throws `MissingPins` if none has them. */
  bytes(pin: Pin): Promise<Content> {
    return getOrInsert(this.#found, pin, () => this.#find(pin));
  }

  async #find(pin: Pin): Promise<Content> {
    const carried = await carriedPin(this.bundle, pin);
    if (carried) return carried;
    const digest = await objectOf(this.#toolchainFolder, pin);
    if (digest && (await this.working.has(digest))) return this.working.open(digest);
    return (digest ? undefined : await this.#imported(pin)) ?? this.#fetcher.bytes(pin, digest);
  }

  /** Finds an MD5-only pin that was imported from a bundle. It was never unpacked, so its SHA-256 is not on record. */
  async #imported(pin: Pin): Promise<Content | undefined> {
    const { filesIn } = await import("../store/inventory.ts");
    const marks = await filesIn(this.working, "downloads");
    return withChecksum(
      pin,
      this.working,
      marks.map(({ key }) => key),
    );
  }

  /** A folder with exactly the recorded files. It is the user's own or a locked pin's, never a stranger's. */
  async folder({ node, pin }: UsedToolchain, tree: Tree): Promise<string> {
    const { role, links } = node;
    if (pin && pin.platform !== "any" && pin.platform !== THIS_PLATFORM) {
      throw new FaultError(
        `its ${role} is for ${pin.platform}, and this is ${THIS_PLATFORM}. Replay it there.`,
      );
    }
    const folder = this.#toolchainFolder.filesOf(links.tree);
    // Another toolchain in the toolchain folder must not pass for the pin.
    const vouched =
      !pin || (pin.toolchain.tree ?? (await unpackedPin(this.#toolchainFolder, pin))?.tree) === links.tree;
    if (vouched && existsSync(folder)) {
      if (!(await differenceFrom(tree, folder, new Map(walk(folder)), () => false))) return folder;
    }
    if (!pin) {
      throw new FaultError(
        `it was built with an unpinned ${role} (tree ${links.tree}), of which there is no sound copy here. ` +
          "Get the same files from its author, and run `tabench toolchain add NAME DIR`.",
      );
    }
    const paths = await allSupplied(
      withExtras(pin).map(async (file) => {
        const { digest } = await this.scratch.put((await this.bytes(file)).chunks());
        return this.scratch.pathOf("objects", digest);
      }),
    );
    const { unpack } = await import("../fetch/unpack.ts");
    const fresh = this.scratch.scratchPath();
    const unpacked = await unpack(pin, paths, fresh, this.options.signal);
    if (digestOf(canonicalJson(unpacked)) === links.tree) return fresh;
    throw new CheckError(
      `its ${role} toolchain claims to be ${pin.name} ${pin.version}, but has other files.`,
    );
  }
}

export async function carriedPin(bundle: Bundle | undefined, pin: Pin): Promise<Content | undefined> {
  const strong = strongDigest(pin);
  if (strong) return bundle?.listed.has(strong) ? bundle.open(strong) : undefined;
  return bundle && withChecksum(pin, bundle, pinsIn(bundle));
}

/** A weak pin has no SHA-256 to look it up by, so each candidate is read. */
async function withChecksum(
  pin: Pin,
  source: ObjectSource,
  candidates: Digest[],
): Promise<Content | undefined> {
  for (const digest of candidates) {
    try {
      const content = await source.open(digest);
      for await (const chunk of checked(content.chunks(), { checksums: [pin.checksum] })) void chunk;
      return content;
    } catch (error) {
      if (!(error instanceof Mismatch || error instanceof DamagedObject)) throw error;
    }
  }
  return undefined;
}
