import { isDeepStrictEqual } from "node:util";
import { InputError } from "../base/errors.ts";
import type { PlanSets } from "../certify/equilibrium/certify.ts";
import type { PlansOrigin, SolverOrigin } from "../certify/equilibrium/nodes.ts";
import { storePlans } from "../certify/equilibrium/plans-node.ts";
import type { Plans } from "../certify/equilibrium/state.ts";
import type { Trial } from "../certify/equilibrium/trial.ts";
import { isOutdated, methodOf } from "../substrate/method.ts";
import type { Settings } from "../substrate/types.ts";
import type { Solution, Solver, SolverCode } from "./solver.ts";

const MAX_ITERATIONS = 10_000;

/** An instance gets the first that fits it. */
const SOLVERS: readonly Solver[] = [
  {
    name: "gawron",
    profile: "published",
    engine: "eclipse-sumo",
    iterations: { least: 1, default: 20 },
    load: () => import("./dua-iterate.ts"),
  },
  {
    name: "matsim",
    profile: "published",
    engine: "matsim",
    iterations: { least: 0, default: 10 },
    load: async () => (await import("./matsim.ts")).published,
  },
  {
    name: "matsim",
    revision: 1,
    profile: "standard",
    engine: "matsim",
    iterations: { least: 0, default: 20 },
    load: async () => (await import("./matsim.ts")).standard,
  },
  {
    name: "swap",
    revision: 1,
    profile: "standard",
    iterations: { least: 1, default: 20 },
    load: () => import("./swap.ts"),
  },
];

export function solverFor({ profile, engine }: Pick<Settings, "profile" | "engine">): Solver {
  return SOLVERS.find((solver) => solver.profile === profile && (solver.engine ?? engine) === engine)!;
}

/** Checks what is asked of the solver, and gives it as a certificate records it. */
export function solverOrigin(
  settings: Pick<Settings, "profile" | "engine">,
  { iterations, maxGap }: { iterations?: number; maxGap?: number | null },
): SolverOrigin {
  const { name, revision, iterations: range } = solverFor(settings);
  iterations ??= range.default;
  if (!Number.isInteger(iterations) || iterations < range.least || iterations > MAX_ITERATIONS) {
    throw new InputError(
      `--iterations is a whole number from ${range.least} to ${MAX_ITERATIONS} on ${settings.engine}.`,
    );
  }
  // The published solvers have no early stop, so there --max-gap only judges the result.
  if (settings.profile === "published") return { source: "solver", iterations, max_gap: null };
  return { source: "solver", solver: name, revision, iterations, max_gap: maxGap ?? null };
}

/** Whether this release still has the solver that a certificate's plans are said to come from. */
export function hasSolver(settings: Settings, origin: PlansOrigin): boolean {
  const { solver, revision } = origin.source === "solver" ? origin : {};
  if (settings.profile === "published") return solver === undefined;
  const known = solverFor(settings);
  return !isOutdated(settings) && known.name === solver && known.revision === revision;
}

export function solve(trial: Trial, { iterations, max_gap }: SolverOrigin): Promise<Plans> {
  const budget = { iterations, maxGap: max_gap };
  return remembered(trial, { step: "solve", ...budget }, (solver) => solver.solve(trial, budget));
}

/** The negative control's plans. One that only labels is held against the scored plans, and so needs no solve. */
export function solveControl(
  trials: readonly Trial[],
  origin: PlansOrigin,
): Pick<PlanSets, "control" | "converged"> {
  const { settings } = trials[0].instance;
  const control = methodOf(settings).ownControl
    ? undefined
    : trials.map((trial) =>
        remembered(trial, { step: "control" }, async (solver) => ({
          plans: await solver.allOrNothing!(trial),
          curve: [],
        })),
      );
  const usual = solverOrigin(settings, {});
  if (settings.separation_factor === null || isDeepStrictEqual(origin, usual)) return { control };
  return { control, converged: trials.map((trial) => solve(trial, usual)) };
}

async function remembered(
  trial: Trial,
  key: object,
  find: (solver: SolverCode) => Promise<Solution>,
): Promise<Plans> {
  const { workspace, instance } = trial;
  const { links, curve } = await workspace.memo({ on: trial.key, ...key }, async () => {
    const { plans, curve } = await find(await solverFor(instance.settings).load());
    const links = { plans: await storePlans(workspace.objects, instance, plans) };
    return { kind: "solution", version: 1, curve, links };
  });
  return { digest: links.plans, curve };
}
