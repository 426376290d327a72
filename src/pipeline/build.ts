import { setMaxListeners } from "node:events";
import { resolve } from "node:path";
import pLimit from "p-limit";
import { allDone } from "../base/async.ts";
import { countRuns, type Progress } from "../base/progress.ts";
import { roleNames } from "../engines/registry.ts";
import { Sources } from "../formats/sources.ts";
import { labelled, marked, type Summary } from "../results/summary.ts";
import { locateScenario } from "../scenario/locate.ts";
import { retryOnDamage } from "../store/retry.ts";
import { addRoot, readRoot } from "../store/roots.ts";
import { withStore, type Store } from "../store/store.ts";
import type { Builder } from "./builder.ts";
import { checkOptions, jobsOf, writesToCache, type BuildOptions } from "./options.ts";
import { recallBuild, rememberBuild, repeatKey, type Finished } from "./repeat.ts";
import { labelsOf, sourceOf, type BuildSource } from "./request.ts";
import { withPrefix, type EarlyCensor, type Needs } from "./task.ts";

export type BuildResult = Summary & {
  /** The engine processes that this call started. In a sweep, a shared run counts for the scenario that started it. */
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
  needs: Needs;
  /** A study's cells, by name. */
  cells?: string[];
  /** What a build would censor in the plans or the estimate before it ran anything. Later gates need the engine. */
  censor: EarlyCensor | null;
  engine_runs: 0;
}

/**
 * Certifies a built-in scenario, by name, or a scenario file. A censor is a result, with `status` "censored".
 * A refused instance, bad input or a fault is thrown as a `TabenchError`.
 */
export function build(scenario: string, options: BuildOptions = {}): Promise<BuildResult> {
  return withBuilds(options, (buildOne) => buildOne(scenario, false));
}

/** Builds scenarios side by side, past any that fail. `onResult` hears of each, in the order given. */
export function buildAll(
  scenarios: readonly string[],
  options: BuildOptions = {},
  onResult?: (result: SweepResult) => void | Promise<void>,
): Promise<SweepResult[]> {
  return withBuilds(options, async (buildOne) => {
    const admit = pLimit(jobsOf(options));
    const pending = scenarios.map((scenario) =>
      admit(buildOne, scenario, scenarios.length > 1).then(
        (result) => ({ scenario, result }),
        (error: unknown) => ({ scenario, error }),
      ),
    );
    async function tellInOrder(): Promise<void> {
      for (const result of pending) await onResult?.(await result);
    }
    // Even if `onResult` throws, the store must stay open until every build has ended.
    const [results] = await allDone([Promise.all(pending), tellInOrder()]);
    return results;
  });
}

/** Checks a scenario, and any plans or estimate, and gives its hash, with no engine. */
export function dryRun(scenario: string, options: BuildOptions = {}): Promise<DryRun> {
  return withStore(options, async (store) => {
    checkOptions(options);
    const { loadScenario } = await import("./builder.ts");
    const { Dependencies } = await import("../fetch/dependencies.ts");
    const dependencies = new Dependencies(store, options, roleNames());
    const loaded = await loadScenario(locateScenario(scenario), options, new Sources(), dependencies);
    const { name, hash, needs } = loaded.scenario;
    return {
      scenario: name,
      status: "dry-run",
      certificate: null,
      instance_hash: hash,
      needs,
      cells: loaded.entry.cells,
      censor: await loaded.entry.censor(),
      engine_runs: 0,
    };
  });
}

/** With `named`, its progress says which scenario it belongs to. */
type BuildOne = (scenario: string, named: boolean) => Promise<BuildResult>;

function withBuilds<T>(given: BuildOptions, use: (buildOne: BuildOne) => Promise<T>): Promise<T> {
  // Every scenario, download and thread listens for an abort. Node would warn of a leak, so the limit is lifted on a signal of our own.
  const options = { ...given, signal: given.signal && AbortSignal.any([given.signal]) };
  if (options.signal) setMaxListeners(0, options.signal);
  return withStore(options, async (store) => {
    checkOptions(options);
    // A repeat build never loads the builder's code.
    let builder: Promise<Builder> | undefined;
    const open = (): Promise<Builder> =>
      (builder ??= import("./builder.ts").then(({ Builder }) => new Builder(store, options)));
    try {
      return await use(buildsIn(store, options, open));
    } finally {
      await (await builder)?.close();
    }
  });
}

function buildsIn(store: Store, options: BuildOptions, builder: () => Promise<Builder>): BuildOne {
  async function finish(
    source: BuildSource | undefined,
    path: string,
    progress: Progress,
  ): Promise<Finished> {
    const key = source && (await repeatKey(store, source, options.lock));
    const known = key && !options.check && (await recallBuild(store, key));
    if (known && !writesToCache(options)) return known;
    store.hold();
    if (known && known.actions) {
      await (await builder()).cache.share(known.actions);
      return known;
    }
    const sources = new Sources();
    const finished = await (await builder()).build(path, sources, progress);
    if (key && finished.holds === "always") await rememberBuild(store, key, sources, finished);
    return finished;
  }

  return async (scenario, named) => {
    options.signal?.throwIfAborted();
    const path = locateScenario(scenario);
    const { progress, runs } = countRuns(named ? withPrefix(scenario, store.progress) : store.progress);
    const summary = await retryOnDamage(store, async () => {
      const source = sourceOf(path, options);
      const { summary, links } = await finish(source, path, progress);
      const labels = await labelsOf(options);
      if (links) {
        // Building a result again does not take away the label that it was given.
        labels.label ??= readRoot(store, links.certificate)?.label;
        const root = { name: summary.scenario, ...links, ...labels };
        await addRoot(store, {
          ...root,
          origin: "built",
          source: source ?? { path: resolve(path), partial: true },
        });
      }
      return marked(labelled(summary, labels), { origin: "built" });
    });
    const result: BuildResult = { ...summary, engine_runs: runs() };
    if (options.maxGap !== undefined && summary.method === "equilibrium") {
      const gap = summary.metrics.rg_d1_bound ?? summary.gap;
      result.max_gap_met = gap !== null && gap <= options.maxGap;
    }
    return result;
  };
}
