import { roleNames } from "../engines/registry.ts";
import { Dependencies, type DependencyOptions } from "../fetch/dependencies.ts";
import { forThisPlatform, isToolchainPin, readLock } from "../fetch/lock.ts";
import { allSupplied } from "../fetch/missing.ts";
import type { Digest } from "../hash/digest.ts";
import { retryOnDamage } from "../store/retry.ts";
import { withStore, type Store, type StoreOptions } from "../store/store.ts";
import { allNeeds, type Needs } from "./task.ts";

export type FetchOptions = StoreOptions & DependencyOptions;

export interface Fetched {
  toolchains: { role: string; pin: string | null; tree: Digest; folder: string }[];
  files: { name: string; digest: Digest; size: number }[];
}

/** Gets and checks all that the scenarios need to build offline. With none named, every pin for this platform. */
export function fetchPins(scenarios: readonly string[] = [], options: FetchOptions = {}): Promise<Fetched> {
  return withStore(options, (store) => retryOnDamage(store, () => supplyAll(store, scenarios, options)));
}

async function supplyAll(
  store: Store,
  scenarios: readonly string[],
  options: DependencyOptions,
): Promise<Fetched> {
  const needs = await Promise.all(scenarios.length > 0 ? scenarios.map(needsOf) : [everything(options.lock)]);
  const { roles, files: names } = allNeeds(needs);
  const dependencies = new Dependencies(store, options, roleNames());
  const ready = async (role: string): Promise<Fetched["toolchains"][number]> => {
    const toolchain = (await dependencies.toolchains([role]))[role];
    const { pin, links } = toolchain.node;
    const folder = await toolchain.locate();
    return { role, pin: pin && `${pin.name} ${pin.version}`, tree: links.tree, folder };
  };
  const [toolchains, files] = await allSupplied([allSupplied(roles.map(ready)), dependencies.files(names)]);
  return { toolchains, files: files.map(({ digest, size }, i) => ({ name: names[i], digest, size })) };
}

async function needsOf(scenario: string): Promise<Needs> {
  return (await import("./builder.ts")).needsOf(scenario);
}

async function everything(lock: string | undefined): Promise<Needs> {
  const pins = (await readLock(lock)).pins.filter((pin) => forThisPlatform([pin]));
  return {
    roles: pins.filter(isToolchainPin).map(({ toolchain }) => toolchain.role),
    files: pins.filter((pin) => !isToolchainPin(pin)).map(({ name }) => name),
  };
}
