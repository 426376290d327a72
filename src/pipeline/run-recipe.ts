import { CheckError, FaultError } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import { CachingRunner, type CacheMode } from "../exec/runner.ts";
import type { Dependencies } from "../fetch/dependencies.ts";
import type { Sources } from "../formats/sources.ts";
import { jobsOf, requestOf, writesToCache, type BuildOptions } from "./options.ts";
import type { Built, Prepared, Recipe } from "./recipe.ts";
import { loadRecipe } from "./recipes.ts";
import type { Finished } from "./repeat.ts";
import { summarise } from "../results/summary.ts";
import type { Workshop } from "./workshop.ts";
import { noMemo, storeMemo } from "../certify/workspace.ts";

export async function prepareRecipe(
  dependencies: Dependencies,
  path: string,
  sources: Sources,
  options: BuildOptions,
): Promise<{ recipe: Recipe; prepared: Prepared }> {
  const recipe = await loadRecipe(path, sources);
  return { recipe, prepared: await recipe.prepare(requestOf(options), dependencies) };
}

export interface Listeners {
  onRuns?: (started: number) => void;
  progress?: Progress;
}

/** The long way: every step of the recipe, each from its own cache if it can be. */
export function runRecipe(
  workshop: Workshop,
  path: string,
  sources: Sources,
  options: BuildOptions,
  listeners: Listeners = {},
): Promise<Finished & { holds: Built["holds"] }> {
  return workshop.withDependencies(async (dependencies) => {
    const { prepared } = await prepareRecipe(dependencies, path, sources, options);
    return runPrepared(workshop, prepared, options, listeners);
  });
}

async function runPrepared(
  { site, cache }: Workshop,
  prepared: Prepared,
  options: BuildOptions,
  { onRuns, progress = site.store.progress }: Listeners,
): Promise<Finished & { holds: Built["holds"] }> {
  const { store, signal, timeoutSeconds } = site;
  const sharing = writesToCache(options);
  async function pass(mode: CacheMode): Promise<Built & Pick<Finished, "actions">> {
    const runner = new CachingRunner({ ...site, progress }, cache, mode);
    const memo = mode === "use" ? storeMemo(store, { afresh: sharing }) : noMemo;
    const built = await prepared
      .build({ objects: store, runner, memo, jobs: jobsOf(options), progress, signal, timeoutSeconds })
      .finally(() => onRuns?.(runner.started));
    return { ...built, actions: sharing ? [...runner.used] : undefined };
  }

  const { certificate, notes, holds, actions } = await pass("use");
  const summary = await summarise(store, certificate, notes);
  if (holds === "never") return { summary: { ...summary, certificate: null }, links: null, holds };
  if (options.check) {
    const again = await pass("compare");
    if (again.holds === "never") {
      throw new FaultError(
        "a replay outran replay_deadline_s when run again, so nothing was compared. Try a quieter machine, or fewer --jobs.",
      );
    }
    if (again.certificate !== certificate) {
      throw new CheckError(
        `${summary.scenario} gave ${certificate}, and ${again.certificate} when built again. Compare them with \`tabench diff\`.`,
      );
    }
  }
  return { summary, links: { certificate, notes }, holds, actions };
}
