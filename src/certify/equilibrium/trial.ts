import { allDone, lazy } from "../../base/async.ts";
import type { Engine } from "../../engines/engine.ts";
import type { Simulator } from "../../engines/simulator.ts";
import { engineNamed, roleNames } from "../../engines/registry.ts";
import type { Toolchains } from "../../fetch/toolchain.ts";
import type { Digest } from "../../hash/digest.ts";
import { putNode } from "../../store/node.ts";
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
  /** Opened on first use: a cached result needs no engine. */
  simulator(): Promise<Simulator>;
  /** Starts the memo key of every step on this trial. */
  key: Digest[];
}

/** An instance with its tools, and a trial for each of its seeds. */
export interface Study {
  workspace: Workspace;
  instance: Instance;
  digest: Digest;
  engine: Engine;
  toolchains: Toolchains;
  trials: Trial[];
}

export async function openStudy(
  workspace: Workspace,
  instance: Instance,
  toolchains: Toolchains,
): Promise<Study> {
  const { objects, runner } = workspace;
  const engine = engineNamed(instance.settings.engine);
  const nodeOf = await storeInstance(objects, instance.data);
  const { seed_list } = instance.settings;
  const seeded = seed_list.length > 0 ? seed_list.map((seed) => withSeed(instance, seed)) : [instance];
  const trials = await allDone(
    seeded.map(async (instance): Promise<Trial> => {
      const digest = await putNode(objects, nodeOf(instance));
      const simulator = lazy(() => engine.open(instance, toolchains, runner));
      return {
        workspace,
        instance,
        digest,
        simulator,
        key: [digest, ...roleNames(engine).map((role) => toolchains[role].digest)],
      };
    }),
  );
  return {
    workspace,
    instance,
    digest: await putNode(objects, nodeOf(instance)),
    engine,
    toolchains,
    trials,
  };
}
