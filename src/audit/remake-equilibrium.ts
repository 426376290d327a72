import { allDone } from "../base/async.ts";
import { CheckError } from "../base/errors.ts";
import { getOrInsert } from "../base/maps.ts";
import { counted } from "../base/text.ts";
import { certify, type PlanSets } from "../certify/equilibrium/certify.ts";
import { completeInstance } from "../certify/equilibrium/complete.ts";
import { loadInstance } from "../certify/equilibrium/instance-node.ts";
import { certificateSchema, controlSchema } from "../certify/equilibrium/nodes.ts";
import { loadPlans, storePlans } from "../certify/equilibrium/plans-node.ts";
import type { Plans, PlansBySeed } from "../certify/equilibrium/state.ts";
import { openTrials, type Trial } from "../certify/equilibrium/trial.ts";
import { engineNamed, roleNames } from "../engines/registry.ts";
import type { Digest } from "../hash/digest.ts";
import { evaluationsOf } from "../results/equilibrium/summary.ts";
import { OUTDATED } from "../results/summary-base.ts";
import { canSolveAgain, USER_PROGRAM } from "../solvers/registry.ts";
import { simulationsOf, solve, solveControl, solverOrigin } from "../solvers/solve.ts";
import { getNode } from "../store/schema.ts";
import { isOutdated, methodOf } from "../substrate/method.ts";
import type { Remade, Remaking } from "./context.ts";
import { plansChanges } from "./diff/instance.ts";

export async function remakeEquilibrium({
  evidence,
  workspace,
  toolchains,
  replay,
}: Remaking): Promise<Remade> {
  const { source } = evidence;
  const { links, plans: origin } = await getNode(source, evidence.certificate, certificateSchema);
  const states = { scored: links.scored, ...(await getNode(source, links.control, controlSchema)).links };
  const draft = await loadInstance(source, links.instance);
  const engine = engineNamed(draft.settings.engine);
  for (const role of roleNames(engine)) {
    if (!toolchains[role]) throw new CheckError(`it names no ${role} toolchain.`);
  }
  const instance = await completeInstance(draft, toolchains);
  const trials = await openTrials(workspace, instance, toolchains);

  // Plans are stored again, so that the same ones in another order cannot pass for others. Seeds may share them.
  const stored = new Map<Digest, Promise<Digest>>();
  const storeAgain = (plans: Digest): Promise<Digest> =>
    getOrInsert(stored, plans, async () =>
      storePlans(workspace.objects, instance, await loadPlans(source, plans)),
    );
  function recorded(state: keyof typeof states): PlansBySeed {
    const evaluations = evaluationsOf(source, states[state]);
    return trials.map(async ({ instance: { settings } }) => {
      const evaluation = (await evaluations).find(({ seed }) => seed === settings.seed);
      if (!evaluation)
        throw new CheckError(`the instance runs seed ${settings.seed}, which the ${state} plans leave out.`);
      return { digest: await storeAgain(evaluation.links.plans) };
    });
  }
  const ownConverged =
    instance.settings.separation_factor !== null &&
    (origin.source === "submitted" || states.converged !== states.scored);
  const { ownControl, draws } = methodOf(instance.settings);
  const sets: PlanSets = {
    origin,
    scored: recorded("scored"),
    control: ownControl ? undefined : recorded("control"),
    converged: ownConverged ? recorded("converged") : undefined,
  };
  const [solvedAgain, built] = await allDone([replay && solveAgain(trials, sets), certify(trials, sets)]);

  const seeds = trials.length > 1 ? `, on each of ${counted(trials.length, "seed")}` : "";
  const proved = [
    `Each engine run has the inputs that the instance and the plans give${seeds}.`,
    "The gates, the scores and the negative control follow from the engine's recorded output.",
    ...(draws ? ["The draws are those that the instance and the routes give."] : []),
  ];
  const notProved = [
    ...(isOutdated(instance.settings) ? [`That the gap holds on another day. ${OUTDATED}`] : []),
    ...(draws ? ["That its maker did not try many plans, and keep those whose draws were lucky."] : []),
  ];
  const byProgram = origin.source === "solver" && origin.solver === USER_PROGRAM;
  if (byProgram)
    notProved.push(
      "How the plans were found, or with how many simulations: they came from a user's program.",
    );
  const solved = [
    origin.source === "solver" && !byProgram && "the plans",
    !ownControl && "the negative control's plans",
  ]
    .filter(Boolean)
    .join(" and ");
  if (solvedAgain) proved.push(`The built-in solver gives ${solved} as recorded.`);
  else if (solved) {
    const why = canSolveAgain(instance.settings, origin)
      ? "--replay solves again."
      : origin.source === "solver" && origin.start
        ? "It started from given plans, which the certificate does not hold."
        : "This release cannot run that solve again.";
    notProved.push(`That ${solved} are the built-in solver's. ${why}`);
  }
  return {
    ...built,
    rescored: true,
    simulations: solvedAgain ? solvedAgain.simulations : undefined,
    proved,
    notProved,
  };
}

/** Holds plans that are said to be a solver's to that solver, if this release has it. No score depends on this. */
async function solveAgain(
  trials: readonly Trial[],
  recorded: PlanSets,
): Promise<false | Pick<Remade, "simulations">> {
  const { origin } = recorded;
  const { workspace, instance } = trials[0];
  if (!canSolveAgain(instance.settings, origin)) return false;
  const asked =
    origin.source === "solver" && solverOrigin(instance.settings, { ...origin, maxGap: origin.max_gap });
  const scored = asked ? trials.map((trial) => solve(trial, asked)) : recorded.scored;
  // Only the published profile says whose plans the negative control has.
  const { control = [], converged = scored } =
    instance.settings.profile === "published" ? solveControl(trials, origin) : { converged: [] };
  const claimed = { control: [], ...recorded, converged: recorded.converged ?? recorded.scored };

  const compare = async (
    state: "scored" | "control" | "converged",
    solving: Promise<Plans>,
    i: number,
  ): Promise<void> => {
    const sides = await allDone([claimed[state][i], solving]);
    if (sides[0].digest === sides[1].digest) return;
    const [theirs, ours] = await allDone(sides.map(({ digest }) => loadPlans(workspace.objects, digest)));
    const heading = `the ${state} plans for seed ${trials[i].instance.settings.seed} are not the built-in solver's (recorded -> solved):`;
    throw new CheckError([heading, ...plansChanges(theirs, ours)].join("\n  "));
  };
  await allDone([
    ...scored.map((plans, i) => compare("scored", plans, i)),
    ...control.map((plans, i) => compare("control", plans, i)),
    ...converged.map((plans, i) => compare("converged", plans, i)),
  ]);
  return asked ? { simulations: await simulationsOf(scored, asked) } : {};
}
