import { allDone, lazy } from "../../base/async.ts";
import { engineNamed, roleNames } from "../../engines/registry.ts";
import type { Simulator } from "../../engines/simulator.ts";
import type { Toolchains } from "../../fetch/toolchain.ts";
import type { Digest } from "../../hash/digest.ts";
import { putNode } from "../../store/objects.ts";
import { withSeed } from "../../substrate/instance.ts";
import type { Instance } from "../../substrate/types.ts";
import type { Workspace } from "../workspace.ts";
import { storeInstance } from "./instance-node.ts";

/** An instance under one seed, ready to simulate. */
export interface Trial {
  workspace: Workspace;
  instance: Instance;
  /** The instance's node. */
  digest: Digest;
  /** Whether this is the scenario's own `seed`, whose instance the certificate names. */
  primary: boolean;
  /** Those of the engine's roles. */
  toolchains: Toolchains;
  /** Opened on first use: a cached result needs no engine. */
  simulator(): Promise<Simulator>;
  /** Starts the memo key of every step on this trial. */
  key: Digest[];
}

/** Stores an instance, and gives a trial for each of its seeds. */
export async function openTrials(
  workspace: Workspace,
  instance: Instance,
  available: Toolchains,
): Promise<Trial[]> {
  const { objects, runner } = workspace;
  const { seed, seed_list } = instance.settings;
  const engine = engineNamed(instance.settings.engine);
  const toolchains = Object.fromEntries(roleNames(engine).map((role) => [role, available[role]]));
  const nodeOf = await storeInstance(objects, instance.data);
  const seeded = seed_list.length > 0 ? seed_list.map((seed) => withSeed(instance, seed)) : [instance];
  return allDone(
    seeded.map(async (instance): Promise<Trial> => {
      const digest = await putNode(objects, nodeOf(instance));
      return {
        workspace,
        instance,
        digest,
        primary: instance.settings.seed === seed,
        toolchains,
        simulator: lazy(() => engine.open(instance, toolchains, runner)),
        key: [digest, ...Object.values(toolchains).map(({ digest }) => digest)],
      };
    }),
  );
}
