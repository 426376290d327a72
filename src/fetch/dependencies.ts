import { lazy } from "../base/async.ts";
import { CheckError, InputError } from "../base/errors.ts";
import { getOrInsert } from "../base/maps.ts";
import { didYouMean } from "../base/suggest.ts";
import { quoted } from "../base/text.ts";
import { digestOf, type Content, type Digest } from "../hash/digest.ts";
import { canonicalJson, parseJson } from "../hash/json.ts";
import { putNode } from "../store/objects.ts";
import type { Store } from "../store/store.ts";
import {
  forThisPlatform,
  isToolchainPin,
  namingPins,
  pinsOfRole,
  readLock,
  strongDigest,
  THIS_PLATFORM,
  type Pin,
  type ToolchainPin,
} from "./lock.ts";
import { allSupplied, MissingPins } from "./missing.ts";
import { PinFetcher, unpackedPin } from "./pinned.ts";
import { ToolchainFolder, type Label } from "./toolchain-folder.ts";
import type { ChosenToolchains, Toolchain, ToolchainNode, Toolchains, Tree } from "./toolchain.ts";

export interface DependencyOptions {
  /** Use only the store and mirrors that are folders. */
  offline?: boolean;
  /** The lock file. Default: `TABENCH_LOCK`, else the one that ships with tabench. */
  lock?: string;
  /** Names given to `toolchain add`, to use in place of the pins for their roles. */
  toolchains?: string[];
  signal?: AbortSignal;
}

/** The label of the folder that was added under this name. */
async function labelNamed(toolchainFolder: ToolchainFolder, name: string): Promise<Label> {
  const names = await toolchainFolder.keys("names");
  const label = names.includes(name) ? await toolchainFolder.label("names", name) : undefined;
  if (label) return label;
  throw new InputError(
    `no toolchain is named ${quoted(name)} in ${toolchainFolder.path}.${didYouMean(name, names)} ` +
      "Add one with `tabench toolchain add NAME DIR`, or see `tabench toolchain list`.",
  );
}

/** The toolchains and pinned files that one call needs. Each is fetched and checked once, however often it is asked for. */
export class Dependencies {
  readonly #toolchainFolder: ToolchainFolder;
  readonly #fetcher: PinFetcher;
  readonly #lock = lazy(() => readLock(this.options.lock, this.knownRoles));
  readonly #named = lazy(() => this.#readNames());
  readonly #toolchains = new Map<string, Promise<Toolchain>>();
  readonly #files = new Map<string, Promise<Content>>();

  constructor(
    private readonly store: Store,
    private readonly options: DependencyOptions,
    private readonly knownRoles: readonly string[],
  ) {
    this.#toolchainFolder = new ToolchainFolder(store);
    this.#fetcher = new PinFetcher(store, this.#toolchainFolder, options);
  }

  /** For each role, the user's toolchain or else its pin. Nothing is downloaded. */
  async chosen(roles: readonly string[]): Promise<ChosenToolchains> {
    const named = await this.#named();
    const pinned = roles.filter((role) => !named.has(role));
    const added = await this.toolchains(roles.filter((role) => named.has(role)));
    return pinned.length === 0 ? added : { ...added, ...(await namingPins(await this.#lock(), pinned)) };
  }

  /** For each role, the user's toolchain or else this platform's pin, with its nodes in the store. */
  async toolchains(roles: readonly string[]): Promise<Toolchains> {
    const found = await allSupplied(
      roles.map((role) => getOrInsert(this.#toolchains, role, () => this.#supply(role))),
    );
    return Object.fromEntries(found.map((toolchain) => [toolchain.node.role, toolchain]));
  }

  /** Puts a certificate's lost toolchain node back in the store, even if its pin has since been superseded. */
  async restore(role: string, node: Digest): Promise<unknown> {
    for (const pin of pinsOfRole(await this.#lock(), role)) {
      const tree = pin.toolchain.tree ?? (await unpackedPin(this.#toolchainFolder, pin))?.tree;
      if (tree && digestOf(canonicalJson(nodeOf(role, pin, tree))) === node) return this.#pinned(pin);
    }
    return this.toolchains([role]);
  }

  /** Pinned data files, in the store. */
  files(names: readonly string[]): Promise<Content[]> {
    return allSupplied(names.map((name) => getOrInsert(this.#files, name, () => this.#file(name))));
  }

  /** What the lock says of a data file, with nothing fetched. */
  async describe(name: string): Promise<{ digest: Digest; size: number }> {
    const pin = await this.#filePin(name);
    // The lock's schema requires a SHA-256 and a size of every data file.
    return { digest: strongDigest(pin)!, size: pin.size! };
  }

  /** The terms and credit of these data files, each said once. */
  async credits(names: readonly string[]): Promise<string[]> {
    const pins = await Promise.all(names.map((name) => this.#filePin(name)));
    return [...new Set(pins.flatMap(({ credit }) => credit ?? []))];
  }

  async #file(name: string): Promise<Content> {
    return this.#fetcher.bytes(await this.#filePin(name));
  }

  async #filePin(name: string): Promise<Pin> {
    const { path, pins } = await this.#lock();
    const files = pins.filter((pin) => !isToolchainPin(pin));
    const pin = forThisPlatform(files.filter((file) => file.name === name));
    if (pin) return pin;
    const hint = didYouMean(name, files);
    throw new InputError(`${path} pins no file named ${quoted(name)}.${hint} See \`tabench pins\`.`);
  }

  async #readNames(): Promise<Map<string, { name: string; tree: Digest }>> {
    const byRole = new Map<string, { name: string; tree: Digest }>();
    for (const name of new Set(this.options.toolchains)) {
      const { role, tree } = await labelNamed(this.#toolchainFolder, name);
      const other = byRole.get(role)?.name;
      if (other !== undefined) {
        throw new InputError(
          `toolchains ${quoted(other)} and ${quoted(name)} are both a ${role}. Name only one.`,
        );
      }
      byRole.set(role, { name, tree });
    }
    return byRole;
  }

  async #supply(role: string): Promise<Toolchain> {
    this.#toolchainFolder.sweep();
    const named = (await this.#named()).get(role);
    if (named) {
      return this.#toolchain(role, undefined, named.tree, (damage) => {
        throw new CheckError(
          `toolchain ${quoted(named.name)} in ${this.#toolchainFolder.filesOf(named.tree)} is no longer what was added: ` +
            `${damage}. Add it again with \`tabench toolchain add ${named.name} DIR\`.`,
        );
      });
    }
    const lock = await this.#lock();
    const pin = forThisPlatform(pinsOfRole(lock, role));
    if (!pin) {
      const attempts = [{ place: lock.path, reason: `nothing is pinned for ${THIS_PLATFORM}` }];
      throw new MissingPins([{ name: role, role, attempts }]);
    }
    return this.#pinned(pin);
  }

  async #pinned(pin: ToolchainPin): Promise<Toolchain> {
    const tree = (await unpackedPin(this.#toolchainFolder, pin))?.tree ?? (await this.#fetcher.install(pin));
    return this.#toolchain(pin.toolchain.role, pin, tree, async (damage) => {
      const message = `the unpacked ${pin.name} ${pin.version} is not as pinned (${damage}), so it is being unpacked again`;
      this.store.warn(message);
      await this.#fetcher.install(pin);
    });
  }

  async #toolchain(
    role: string,
    pin: ToolchainPin | undefined,
    tree: Digest,
    repair: (damage: string) => Promise<void>,
  ): Promise<Toolchain> {
    const toolchainFolder = this.#toolchainFolder;
    const listing =
      (await toolchainFolder.listing(tree)) ??
      (await repair("its listing is damaged"), await toolchainFolder.listing(tree));
    if (!listing) throw lostRace(role);
    await this.store.put(listing);
    const node = nodeOf(role, pin, tree);
    return {
      digest: await putNode(this.store, node),
      node,
      pin,
      tree: lazy(() => Promise.resolve(parseJson(listing) as Tree)),
      locate: lazy(async () => {
        const damage = await toolchainFolder.damage(tree);
        if (damage === undefined) return toolchainFolder.filesOf(tree);
        await repair(damage);
        if ((await toolchainFolder.damage(tree)) !== undefined) throw lostRace(role);
        return toolchainFolder.filesOf(tree);
      }),
    };
  }
}

function nodeOf(role: string, pin: Pin | undefined, tree: Digest): ToolchainNode {
  const recorded = pin ? { name: pin.name, version: pin.version, checksum: pin.checksum } : null;
  return { kind: "toolchain", version: 1, role, pin: recorded, links: { tree } };
}

function lostRace(role: string): CheckError {
  return new CheckError(
    `the ${role} toolchain changed again as it was being repaired. Run the command again.`,
  );
}

/** All that a count task needs of the lock. An audit gives it from the pins that a record names. */
export type PinnedData = Pick<Dependencies, "describe" | "files">;
