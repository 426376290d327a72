import { isDeepStrictEqual } from "node:util";
import { largest } from "../base/arithmetic.ts";
import { InputError } from "../base/errors.ts";
import type { PlanSets } from "../certify/equilibrium/certify.ts";
import type { PlansOrigin, SolverOrigin } from "../certify/equilibrium/nodes.ts";
import { storePlans } from "../certify/equilibrium/plans-node.ts";
import type { Plans, PlansBySeed } from "../certify/equilibrium/state.ts";
import type { Trial } from "../certify/equilibrium/trial.ts";
import { noMemo, type Memo } from "../certify/workspace.ts";
import { routesDigest } from "../substrate/draws.ts";
import { methodOf } from "../substrate/method.ts";
import type { Routes, Settings } from "../substrate/types.ts";
import { solverFor } from "./registry.ts";
import type { Solution, Solver } from "./solver.ts";

const MAX_ITERATIONS = 10_000;

/** Checks what is asked of the solver, and gives it as a certificate records it. */
export function solverOrigin(
  settings: Pick<Settings, "profile" | "engine">,
  { solver, iterations, maxGap }: { solver?: string; iterations?: number; maxGap?: number | null },
  program?: Solver,
): SolverOrigin {
  const { name, revision, iterations: range } = program ?? solverFor(settings, solver);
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
  return {
    source: "solver",
    solver: name,
    ...(revision && { revision }),
    iterations,
    max_gap: maxGap ?? null,
  };
}

/** `start` has passed G2. A user's `program` runs every time, since its command does not fix what it does. */
export function solve(trial: Trial, origin: SolverOrigin, start?: Routes, program?: Solver): Promise<Plans> {
  const brief = { iterations: origin.iterations, maxGap: origin.max_gap, start };
  const key = { step: "solve", ...origin, start: start && routesDigest(start) };
  const solver = program ?? solverFor(trial.instance.settings, origin.solver);
  const memo = program ? noMemo : trial.workspace.memo;
  return remembered(trial, memo, key, async () => (await solver.load()).solve(trial, brief));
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
        remembered(trial, trial.workspace.memo, { step: "control" }, async () => ({
          plans: await (await solverFor(settings).load()).allOrNothing!(trial),
          curve: [],
        })),
      );
  const usual = solverOrigin(settings, {});
  if (settings.separation_factor === null || isDeepStrictEqual(origin, usual)) return { control };
  return { control, converged: trials.map((trial) => solve(trial, usual)) };
}

async function remembered(
  trial: Trial,
  memo: Memo,
  key: object,
  find: () => Promise<Solution>,
): Promise<Plans> {
  const { workspace, instance } = trial;
  const { links, curve, simulations } = await memo({ on: trial.key, ...key }, async () => {
    const { plans, curve, simulations } = await find();
    const links = { plans: await storePlans(workspace.objects, instance, plans) };
    return { kind: "solution", version: 1, curve, simulations, links };
  });
  return { digest: links.plans, curve, simulations };
}

/** The most simulations that one seed's solve took. */
export async function simulationsOf(solved: PlansBySeed, { iterations }: SolverOrigin): Promise<number> {
  return largest((await Promise.all(solved)).map(({ simulations = iterations }) => simulations));
}
