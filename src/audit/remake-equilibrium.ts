import { CheckError } from "../base/errors.ts";
import { counted } from "../base/text.ts";
import { certify } from "../certify/equilibrium/certify.ts";
import { loadInstance } from "../certify/equilibrium/instance-node.ts";
import { certificateSchema, controlSchema } from "../certify/equilibrium/nodes.ts";
import { loadPlans, storePlans } from "../certify/equilibrium/plans-node.ts";
import { completeInstance, originOf } from "../certify/equilibrium/complete.ts";
import { solve } from "../solvers/solver.ts";
import { evaluationsOf } from "../results/equilibrium/summary.ts";
import { openStudy } from "../certify/equilibrium/trial.ts";
import { engineNamed, roleNames } from "../engines/registry.ts";
import { getNode } from "../store/schema.ts";
import { plansChanges } from "./diff/plans.ts";
import type { Remade, Remaking } from "./remake.ts";

export async function remakeEquilibrium({
  evidence,
  workspace,
  toolchains,
  replay,
}: Remaking): Promise<Remade> {
  const { source } = evidence;
  const { links, plans: claimed } = await getNode(source, evidence.certificate, certificateSchema);
  const states = { scored: links.scored, ...(await getNode(source, links.control, controlSchema)).links };
  const draft = await loadInstance(source, links.instance);
  const engine = engineNamed(draft.settings.engine);
  for (const role of roleNames(engine)) {
    if (!toolchains[role]) throw new CheckError(`it names no ${role} toolchain.`);
  }
  const instance = await completeInstance(draft, toolchains);
  const study = await openStudy(workspace, instance, toolchains);
  const origin =
    claimed.source === "submitted"
      ? claimed
      : originOf(
          { iterations: claimed.iterations, maxGap: claimed.max_gap ?? undefined },
          engine,
          draft.settings.profile,
        );

  const built = await certify(study, {
    origin,
    async plans(state, trial, from) {
      const { seed } = trial.instance.settings;
      const evaluation = (await evaluationsOf(source, states[state])).find((found) => found.seed === seed);
      if (!evaluation)
        throw new CheckError(`the instance runs seed ${seed}, which the ${state} plans leave out.`);
      // Stored again, so that plans in another order cannot pass for other plans.
      const recorded = await loadPlans(source, evaluation.links.plans);
      const plans = await storePlans(workspace.objects, instance, recorded);
      if (replay && from.source === "solver") {
        const solved = (await solve(study, trial, from)).links.plans;
        if (solved !== plans) {
          const changes = plansChanges(recorded, await loadPlans(workspace.objects, solved));
          throw new CheckError(
            [
              `the ${state} plans for seed ${seed} are not the built-in solver's (recorded -> solved):`,
              ...changes,
            ].join("\n  "),
          );
        }
      }
      return { plans, curve: [] };
    },
  });

  const seeds = study.trials.length > 1 ? `, on each of ${counted(study.trials.length, "seed")}` : "";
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
