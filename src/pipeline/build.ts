import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import type { Progress } from "../base/progress.ts";
import { roleNames } from "../engines/registry.ts";
import { Sources } from "../formats/sources.ts";
import { locateScenario } from "../scenario/locate.ts";
import { despiteDamage } from "../store/retry.ts";
import { addRoot } from "../store/roots.ts";
import { withStore, type Store } from "../store/store.ts";
import { checkOptions, jobsOf, writesToCache, type BuildOptions } from "./options.ts";
import type { Recipe } from "./recipe.ts";
import { recallBuild, rememberBuild, repeatKey, type Finished } from "./repeat.ts";
import type { Listeners } from "./run-recipe.ts";
import { sourceOf } from "./source.ts";
import type { Summary } from "../results/summary.ts";
import type { Workshop } from "./workshop.ts";

export type BuildResult = Summary & {
  /** The engine processes that this call started. */
  engine_runs: number;
  /** With `maxGap`: whether there is a gap, and it is at most that. */
  max_gap_met?: boolean;
};

export type SweepResult = { scenario: string } & ({ result: BuildResult } | { error: unknown });

export interface DryRun {
  scenario: string;
  status: "dry-run";
  certificate: null;
  instance_hash: string;
  needs: Recipe["needs"];
  engine_runs: 0;
}

/**
 * Certifies a built-in scenario, by name, or a scenario file. A censor is a result, with `status` "censored".
 * A refused instance, bad input or a fault is thrown as a `TabenchError`.
 */
export function build(scenario: string, options: BuildOptions = {}): Promise<BuildResult> {
  return withBuilder(options, (buildOne) => buildOne(scenario, false));
}

/** Builds scenarios side by side, past any that fail. `onResult` hears of each, in the order given. */
export function buildAll(
  scenarios: readonly string[],
  options: BuildOptions = {},
  onResult?: (result: SweepResult) => void | Promise<void>,
): Promise<SweepResult[]> {
  return withBuilder(options, async (buildOne) => {
    const admit = pLimit(jobsOf(options));
    const pending = scenarios.map((scenario) =>
      admit(buildOne, scenario, scenarios.length > 1).then(
        (result) => ({ scenario, result }),
        (error: unknown) => ({ scenario, error }),
      ),
    );
    for (const result of pending) await onResult?.(await result);
    return Promise.all(pending);
  });
}

/** Checks a scenario and gives its hash, with no engine. */
export function dryRun(scenario: string, options: BuildOptions = {}): Promise<DryRun> {
  return withStore(options, async (store) => {
    checkOptions(options);
    const { prepareRecipe } = await import("./run-recipe.ts");
    const { Dependencies } = await import("../fetch/dependencies.ts");
    const { recipe, prepared } = await prepareRecipe(
      new Dependencies(store, options, roleNames()),
      locateScenario(scenario).path,
      new Sources(),
      options,
    );
    const { name, needs } = recipe;
    return {
      scenario: name,
      status: "dry-run",
      certificate: null,
      instance_hash: prepared.hash,
      needs,
      engine_runs: 0,
    };
  });
}

/** With `named`, its progress says which scenario it belongs to. */
type Builder = (scenario: string, named: boolean) => Promise<BuildResult>;

function withBuilder<T>(given: BuildOptions, use: (buildOne: Builder) => Promise<T>): Promise<T> {
  // Every scenario, download and thread listens for an abort. That is no leak, so they get a signal of our own.
  const options = { ...given, signal: given.signal && AbortSignal.any([given.signal]) };
  if (options.signal) setMaxListeners(0, options.signal);
  return withStore(options, async (store) => {
    checkOptions(options);
    let workshop: Promise<Workshop> | undefined;
    const open = (): Promise<Workshop> =>
      (workshop ??= import("./workshop.ts").then(({ Workshop }) => new Workshop(store, options)));
    try {
      return await use(builder(store, options, open));
    } finally {
      await (await workshop)?.close();
    }
  });
}

function builder(store: Store, options: BuildOptions, workshop: () => Promise<Workshop>): Builder {
  async function finish(path: string, listeners: Listeners): Promise<Finished> {
    const key = await repeatKey(store, path, options);
    const known = key && !options.check && (await recallBuild(store, key));
    if (known && !writesToCache(options)) return known;
    store.hold();
    if (known && known.actions) {
      await (await workshop()).share(known.actions);
      return known;
    }
    const { runRecipe } = await import("./run-recipe.ts");
    const sources = new Sources();
    const finished = await runRecipe(await workshop(), path, sources, options, listeners);
    if (key && finished.holds === "always") await rememberBuild(store, key, sources, finished);
    return finished;
  }

  return async (scenario, named) => {
    options.signal?.throwIfAborted();
    const { path } = locateScenario(scenario);
    let engineRuns = 0;
    const listeners: Listeners = {
      onRuns: (runs) => (engineRuns += runs),
      progress: named ? naming(scenario, store.progress) : store.progress,
    };
    const summary = await despiteDamage(store, async () => {
      const { summary, links } = await finish(path, listeners);
      const source = sourceOf(path, options);
      if (links) await addRoot(store, { name: summary.scenario, origin: "built", ...links, source });
      return summary;
    });
    const result: BuildResult = { ...summary, engine_runs: engineRuns };
    if (options.maxGap !== undefined && summary.method === "equilibrium") {
      result.max_gap_met = summary.gap !== null && summary.gap <= options.maxGap;
    }
    return result;
  };
}

function naming(scenario: string, progress: Progress): Progress {
  return (event) => {
    if ("label" in event) progress({ ...event, label: `${scenario}: ${event.label}` });
    else if ("message" in event) progress({ ...event, message: `${scenario}: ${event.message}` });
    else progress(event);
  };
}
