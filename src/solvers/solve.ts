import { isDeepStrictEqual } from "node:util";
import { InputError } from "../base/errors.ts";
import type { PlanSets } from "../certify/equilibrium/certify.ts";
import type { PlansOrigin, SolverOrigin } from "../certify/equilibrium/nodes.ts";
import { storePlans } from "../certify/equilibrium/plans-node.ts";
import type { Plans } from "../certify/equilibrium/state.ts";
import type { Trial } from "../certify/equilibrium/trial.ts";
import { routesDigest } from "../substrate/draws.ts";
import { methodOf } from "../substrate/method.ts";
import type { Routes, Settings } from "../substrate/types.ts";
import { solverFor } from "./registry.ts";
import type { Solution, SolverCode } from "./solver.ts";

const MAX_ITERATIONS = 10_000;

/** Checks what is asked of the solver, and gives it as a certificate records it. */
export function solverOrigin(
  settings: Pick<Settings, "profile" | "engine">,
  { solver, iterations, maxGap }: { solver?: string; iterations?: number; maxGap?: number | null },
): SolverOrigin {
  const { name, revision, iterations: range } = solverFor(settings, solver);
  iterations ??= range.default;
  if (!Number.isInteger(iterations) || iterations < range.least || iterations > MAX_ITERATIONS) {
    throw new InputError(
      `--iterations is a whole number from ${range.least} to ${MAX_ITERATIONS} for ${name}.`,
    );
  }
  // The published solvers have no early stop, so there --max-gap only judges the result.
  if (settings.profile === "published") return { source: "solver", iterations, max_gap: null };
  // A budget that a solver cannot spend is not recorded, so that it cannot move the digest.
  if (range.default === 0) [iterations, maxGap] = [0, null];
  return { source: "solver", solver: name, revision, iterations, max_gap: maxGap ?? null };
}

/** `start` has passed G2. */
export function solve(trial: Trial, origin: SolverOrigin, start?: Routes): Promise<Plans> {
  const brief = { iterations: origin.iterations, maxGap: origin.max_gap, start };
  const key = { step: "solve", ...origin, start: start && routesDigest(start) };
  return remembered(trial, key, origin.solver, (solver) => solver.solve(trial, brief));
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
        remembered(trial, { step: "control" }, undefined, async (solver) => ({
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
  name: string | undefined,
  find: (solver: SolverCode) => Promise<Solution>,
): Promise<Plans> {
  const { workspace, instance } = trial;
  const { links, curve } = await workspace.memo({ on: trial.key, ...key }, async () => {
    const { plans, curve } = await find(await solverFor(instance.settings, name).load());
    const links = { plans: await storePlans(workspace.objects, instance, plans) };
    return { kind: "solution", version: 1, curve, links };
  });
  return { digest: links.plans, curve };
}
