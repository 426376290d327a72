import type { Runner } from "../exec/step.ts";
import type { ChosenToolchains, Toolchains } from "../fetch/toolchain.ts";
import type { Content } from "../hash/digest.ts";
import type { Instance, InstanceData, Settings, Submission } from "../substrate/types.ts";
import type { Simulator } from "./simulator.ts";

/** An instance before its engine has named its own version and configuration. */
export type Draft = Omit<InstanceData, "settings"> & {
  settings: Omit<Settings, "engine_version" | "semantic_config">;
};

export type EngineIdentity = Pick<Settings, "engine_version" | "semantic_config">;

/** A toolchain that an engine needs, and how a folder or an archive of it is recognised. */
export interface Role {
  /** As in a pin's `toolchain.role`. */
  readonly name: string;
  /** Its name in messages. */
  readonly title: string;
  /** A folder is one if it holds any of these files. In a file's name, `-VERSION` stands for any version or none. */
  readonly markers: readonly string[];
  /** Whether a marker is a program, and so must be executable. */
  readonly executable: boolean;
  /** Folders at the top of a wheel from which its programs may load libraries. A wheel of that name may bring one. */
  readonly libraries?: readonly string[];
}

/**
 * An engine's descriptor. Every command loads it, so it reaches the engine's code through `import()` alone.
 * That code writes inputs, describes steps and reads outputs. Each step must follow from the instance,
 * the plans and the toolchains' listings alone, because `verify` derives them again with no engine.
 */
export interface Engine {
  /** As an instance records it. A scenario may give this or an alias, in any letter case. */
  readonly name: string;
  readonly aliases: readonly string[];
  readonly roles: readonly Role[];
  /** `true` for a profile that it can run. For any other, `lacking` is a sentence that says why not. */
  readonly profiles: Readonly<Record<Settings["profile"], true | { lacking: string }>>;
  /** The formats whose files it runs as they are, each with the file that marks an instance as being in it. */
  readonly nativeFormats: Readonly<Record<string, string>>;
  /** Whether a road with no `capacity` of its own carries less once it has jammed, so that a jam feeds itself. */
  readonly capacityDrop: boolean;
  /** Whether the negative control raises each gap to its floor before it compares them, as it does for any row of seeds. */
  readonly separatesAtFloor?: boolean;
  readonly defaults: {
    /** Absent if one seed is enough. */
    seedList?(seed: number): number[];
    /** In seconds. Absent if it is the coarsest grid that the departures fit. */
    readonly departureQuantum?: number;
  };
  /** Names the engine from its pins and from the listings of added toolchains, so that nothing is downloaded. */
  identify(draft: Draft, toolchains: ChosenToolchains): Promise<EngineIdentity>;
  /** Throws `InstanceError` for what this engine cannot represent. */
  check(instance: Instance): Promise<void>;
  /** Checks the engine's version (G0) and compiles the network. `instance` has the one seed to run. */
  open(instance: Instance, toolchains: Toolchains, runner: Runner): Promise<Simulator>;
  /**
   * The files, by name, with which the engine's own tools can route the agents. They have the user's ids as far as
   * the engine allows, and `--plans` must take what those tools write. It simulates nothing.
   */
  userFiles(
    instance: Instance,
    toolchains: () => Promise<Toolchains>,
    runner: Runner,
  ): Promise<Record<string, Content>>;
  /** Reads a table of routes that its own tools write. For any other text it gives `undefined`. */
  readPlans?(text: string, path: string, instance: Instance): Promise<Submission | undefined>;
}
