import { InputError } from "../base/errors.ts";
import { grouped } from "../base/text.ts";
import { engineNamed, roleNames } from "../engines/registry.ts";
import type { Sources } from "../formats/sources.ts";
import type { ScenarioDocument } from "../scenario/document.ts";
import { loadEquilibrium } from "../scenario/equilibrium.ts";
import { InstanceError } from "../substrate/instance-error.ts";
import { refuseOptions, type Recipe } from "./recipe.ts";
import { certify } from "../certify/equilibrium/certify.ts";
import { completeInstance, originOf } from "../certify/equilibrium/complete.ts";
import { storePlans } from "../certify/equilibrium/plans-node.ts";
import { solve } from "../solvers/solver.ts";
import { readSubmissions } from "./submissions.ts";
import { openStudy } from "../certify/equilibrium/trial.ts";

export async function equilibriumRecipe(document: ScenarioDocument, sources: Sources): Promise<Recipe> {
  const scenario = await loadEquilibrium(document, sources);
  const { draft, report } = scenario;
  const engine = engineNamed(draft.settings.engine);
  return {
    name: draft.settings.name,
    needs: { roles: roleNames(engine), files: [] },
    async prepare(request, dependencies) {
      refuseOptions(request, ["od", "estimator", "budget"], "a count task");
      const origin = originOf(request, engine, draft.settings.profile);
      const instance = await completeInstance(draft, await dependencies.chosen(roleNames(engine))).catch(
        (error: unknown) => {
          throw error instanceof InstanceError
            ? new InputError(`${scenario.where(error.place)}: ${error.message}`)
            : error;
        },
      );
      const submissions =
        request.plans === undefined ? [] : await readSubmissions(request.plans, instance, sources);
      return {
        hash: instance.hash,
        async build(workspace) {
          for (const { what, count, reason } of report.dropped) {
            workspace.progress({ type: "note", message: `left out: ${grouped(count)} ${what} (${reason})` });
          }
          const study = await openStudy(
            workspace,
            instance,
            await dependencies.toolchains(roleNames(engine)),
          );
          return certify(study, {
            origin,
            async plans(_state, trial, from) {
              if (from.source === "solver") {
                const { links, curve } = await solve(study, trial, from);
                return { plans: links.plans, curve };
              }
              const submission = submissions[study.trials.indexOf(trial)];
              return { plans: await storePlans(workspace.objects, instance, submission), curve: [] };
            },
          });
        },
      };
    },
  };
}
