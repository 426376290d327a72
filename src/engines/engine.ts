import type { Runner } from "../exec/step.ts";
import type { Toolchains } from "../fetch/toolchain.ts";
import type { Instance, InstanceData, Settings } from "../substrate/types.ts";
import type { Simulator } from "./simulator.ts";

/** An instance before its engine has named its own version and configuration. */
export type Draft = Omit<InstanceData, "settings"> & {
  settings: Omit<Settings, "engine_version" | "semantic_config">;
};

/**
 * A simulator. It writes inputs, describes steps and reads outputs. Each step must follow from the
 * instance, the plans and the toolchains' listings alone, because `verify` derives them again with no engine.
 */
export interface Engine {
  /** As in a scenario's `engine` key. */
  readonly name: string;
  /** The toolchains that it needs. */
  readonly roles: readonly string[];
  /** The solver's iteration counts for the negative control's two states. `converged` is also the default. */
  iterations(profile: Settings["profile"]): { control: number; converged: number };
  /** `added` has only the toolchains that replace a pin, so that a dry run needs no download. */
  identify(draft: Draft, added: Toolchains): Promise<Pick<Settings, "engine_version" | "semantic_config">>;
  /** Throws `InstanceError` for what this engine cannot represent. */
  check(instance: Instance): void;
  /** Checks the engine's version (G0) and compiles the network. `instance` has the one seed to run. */
  open(instance: Instance, toolchains: Toolchains, runner: Runner): Promise<Simulator>;
}
