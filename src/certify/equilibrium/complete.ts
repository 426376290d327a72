// What a build derives from a scenario. An audit derives it again, and needs no scenario reader.
import type { Draft } from "../../engines/engine.ts";
import { engineNamed, nativeFormatOf, unsupported } from "../../engines/registry.ts";
import type { ChosenToolchains } from "../../fetch/toolchain.ts";
import { InstanceError } from "../../substrate/instance-error.ts";
import { buildInstance } from "../../substrate/instance.ts";
import type { Instance } from "../../substrate/types.ts";

/** Adds what is derived, never written: the engine's version and configuration, and any unpinned trees. */
export async function completeInstance(draft: Draft, toolchains: ChosenToolchains): Promise<Instance> {
  const engine = engineNamed(draft.settings.engine);
  const refusal = unsupported(engine, draft.settings.profile, draft.native && nativeFormatOf(draft.native));
  if (refusal) throw new InstanceError({ part: "settings", key: refusal.key }, refusal.message);
  const trees = Object.entries(toolchains).flatMap(([role, tool]) =>
    tool.pin ? [] : [[role, tool.node.links.tree] as const],
  );
  const instance = buildInstance({
    ...draft,
    settings: { ...draft.settings, ...(await engine.identify(draft, toolchains)) },
    toolchains: trees.length > 0 ? Object.fromEntries(trees) : undefined,
  });
  await engine.check(instance);
  return instance;
}
