import type { PlansOrigin } from "./nodes.ts";
import type { State } from "./state.ts";
import type { Study } from "./trial.ts";

/** The labels are in certificates, and so are fixed. Their sentences are not. */
const SENTENCES = new Map([
  [
    "unpinned toolchain",
    "Built with an unpinned toolchain: only someone with the same files can reproduce it.",
  ],
  ["submitted plans", "The plans were submitted, not solved here."],
  ["single seed", "One seed was run: the spread over seeds was not measured."],
  [
    "repeated plans",
    "The submitted sets of plans do not all differ, so there is no interval and the row is unranked.",
  ],
  ["signals ignored", "The network's signals were ignored. Set `junction_control: true` to simulate them."],
  ["background traffic", "Some vehicles ran as background traffic: they load the roads but are not scored."],
]);

export function caveatsOf({ instance, toolchains }: Study, origin: PlansOrigin, scored: State): string[] {
  const applies = {
    "unpinned toolchain": Object.values(toolchains).some(({ node }) => node.pin === null),
    "submitted plans": origin.source === "submitted",
    "single seed": instance.settings.seed_list.length === 0,
    "repeated plans": !scored.censor && scored.node.metrics.rg_d1_ci_lo === null,
  };
  const own = Object.entries(applies).flatMap(([label, holds]) => (holds ? [label] : []));
  return [...new Set([...own, ...scored.evaluations.flatMap(({ caveats }) => caveats)])];
}

export function explainCaveat(label: string): string {
  return SENTENCES.get(label) ?? label;
}
