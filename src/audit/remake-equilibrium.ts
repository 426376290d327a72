import { allDone } from "../base/async.ts";
import { CheckError } from "../base/errors.ts";
import { counted } from "../base/text.ts";
import { certify, type PlanSets } from "../certify/equilibrium/certify.ts";
import { completeInstance } from "../certify/equilibrium/complete.ts";
import { loadInstance } from "../certify/equilibrium/instance-node.ts";
import { certificateSchema, controlSchema } from "../certify/equilibrium/nodes.ts";
import { loadPlans, storePlans } from "../certify/equilibrium/plans-node.ts";
import type { Plans, PlansBySeed } from "../certify/equilibrium/state.ts";
import { openTrials, type Trial } from "../certify/equilibrium/trial.ts";
import { engineNamed, roleNames } from "../engines/registry.ts";
import { evaluationsOf } from "../results/equilibrium/summary.ts";
import { getNode } from "../store/schema.ts";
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

  const recorded = (state: keyof typeof states): PlansBySeed =>
    trials.map(async ({ instance: { settings } }) => {
      const evaluation = (await evaluationsOf(source, states[state])).find(
        ({ seed }) => seed === settings.seed,
      );
      if (!evaluation)
        throw new CheckError(`the instance runs seed ${settings.seed}, which the ${state} plans leave out.`);
      // Stored again, so that plans in another order cannot pass for other plans.
      const plans = await loadPlans(source, evaluation.links.plans);
      return { digest: await storePlans(workspace.objects, instance, plans) };
    });
  const ownConverged =
    instance.settings.separation_factor !== null &&
    (origin.source === "submitted" || states.converged !== states.scored);
  const sets: PlanSets = {
    origin,
    scored: recorded("scored"),
    control: recorded("control"),
    converged: ownConverged ? recorded("converged") : undefined,
  };
  const [, built] = await allDone([replay && solveAgain(trials, sets), certify(trials, sets)]);

  const seeds = trials.length > 1 ? `, on each of ${counted(trials.length, "seed")}` : "";
  const solved =
    origin.source === "solver" ? "the plans, and the negative control's," : "the negative control's plans";
  return {
    ...built,
    rescored: true,
    proved: [
      `Each engine run has the inputs that the instance and the plans give${seeds}.`,
      "The gates, the scores and the negative control follow from the engine's recorded output.",
      ...(replay ? [`The built-in solver gives ${solved} as recorded.`] : []),
    ],
    notProved: replay ? [] : [`That ${solved} are the built-in solver's. --replay solves again.`],
  };
}

/** No score depends on this. It shows that plans which are said to be a solver's are that solver's. */
async function solveAgain(trials: readonly Trial[], recorded: PlanSets): Promise<void> {
  const { solve, solveControl, solverOrigin } = await import("../solvers/solve.ts");
  const { origin } = recorded;
  const { workspace, instance } = trials[0];
  const asked =
    origin.source === "solver" &&
    solverOrigin(instance.settings, { iterations: origin.iterations, maxGap: origin.max_gap });
  const scored = asked ? trials.map((trial) => solve(trial, asked)) : recorded.scored;
  const { control, converged = scored } = solveControl(trials, origin);
  const claimed = { ...recorded, converged: recorded.converged ?? recorded.scored };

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
}
