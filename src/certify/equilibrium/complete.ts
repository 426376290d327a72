// What a build derives from a scenario and a request. An audit derives it again, and needs no scenario reader.
import { InputError } from "../../base/errors.ts";
import type { Draft, Engine } from "../../engines/engine.ts";
import { engineNamed, nativeFormatOf, unsupported } from "../../engines/registry.ts";
import type { ChosenToolchains } from "../../fetch/toolchain.ts";
import { InstanceError } from "../../substrate/instance-error.ts";
import { buildInstance } from "../../substrate/instance.ts";
import type { Instance, Settings } from "../../substrate/types.ts";
import type { Request } from "../../pipeline/recipe.ts";
import type { PlansOrigin } from "./nodes.ts";

const MAX_ITERATIONS = 10_000;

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

/** Where a request's plans come from, as the certificate records it. */
export function originOf(
  { plans, iterations, maxGap }: Request,
  engine: Engine,
  profile: Settings["profile"],
): PlansOrigin {
  if (maxGap !== undefined && !(maxGap >= 0 && maxGap <= 1)) {
    throw new InputError("--max-gap is a share from 0 to 1. For 2%, write 0.02.");
  }
  if (plans !== undefined) {
    if (iterations !== undefined)
      throw new InputError("--plans replaces the solver, so leave out --iterations.");
    return { source: "submitted" };
  }
  const { control, converged } = engine.iterations(profile);
  iterations ??= converged;
  if (!Number.isInteger(iterations) || iterations < control || iterations > MAX_ITERATIONS) {
    throw new InputError(
      `--iterations is a whole number from ${control} to ${MAX_ITERATIONS} on ${engine.name}.`,
    );
  }
  // The published solver has no early stop, so there --max-gap only judges the result.
  return { source: "solver", iterations, max_gap: profile === "standard" ? (maxGap ?? null) : null };
}
