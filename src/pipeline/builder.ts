// A build that `repeat.ts` cannot answer: load, then solve and certify, each step from its own cache if it can be.
import { allDone } from "../base/async.ts";
import { CheckError, FaultError } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import { noMemo, storeMemo, type Certified, type Workspace } from "../certify/workspace.ts";
import { roleNames } from "../engines/registry.ts";
import { NO_CACHES } from "../exec/cache/settings.ts";
import { SharedCaches } from "../exec/cache/shared.ts";
import type { RunnerOptions } from "../exec/execute.ts";
import { localExecutor } from "../exec/executor.ts";
import { Jobs } from "../exec/jobs.ts";
import { CachingRunner, type CacheMode } from "../exec/runner.ts";
import { SlurmExecutor } from "../exec/slurm/executor.ts";
import { sbatchArguments } from "../exec/slurm/settings.ts";
import { Dependencies } from "../fetch/dependencies.ts";
import { Sources } from "../formats/sources.ts";
import type { Digest } from "../hash/digest.ts";
import { summarise } from "../results/summary.ts";
import { readDocument, type ScenarioDocument } from "../scenario/document.ts";
import { locateScenario } from "../scenario/locate.ts";
import type { Store } from "../store/store.ts";
import {
  executorOf,
  jobsOf,
  timeoutOf,
  writesToCache,
  type BuildOptions,
  type RunOptions,
} from "./options.ts";
import type { Finished } from "./repeat.ts";
import { refuseOtherOptions, requestOf } from "./request.ts";
import type { Entry, Loaded, Needs, Task } from "./task.ts";

/** Builds the scenarios of one call, so that each action runs once and each toolchain is checked once. Close it after use. */
export class Builder {
  readonly cache: SharedCaches;
  readonly #running: RunnerOptions;
  #dependencies: Dependencies;

  constructor(
    private readonly store: Store,
    private readonly options: BuildOptions,
  ) {
    this.#running = runnerOptionsOf(store, options);
    this.cache = new SharedCaches(store, options.check ? NO_CACHES : options);
    this.#dependencies = new Dependencies(store, options, roleNames());
  }

  async build(path: string, sources: Sources, progress?: Progress): Promise<Finished> {
    const { store, options } = this;
    const dependencies = this.#dependencies;
    try {
      const { scenario, entry } = await loadScenario(path, options, sources, dependencies);
      const workspace = this.workspace("use", progress);
      const { certificate, notes, holds } = await entry.build(workspace, workspace);
      const summary = await summarise(store, certificate, notes);
      if (holds === "never") return { summary: { ...summary, certificate: null }, links: null, holds };
      if (options.check) {
        const uncached = this.workspace("compare", progress);
        checkSame(scenario.name, certificate, await entry.build(uncached, uncached));
      }
      const actions = writesToCache(options) ? [...workspace.runner.used] : undefined;
      return { summary, links: { certificate, notes }, holds, actions };
    } catch (error) {
      // Dependencies remember a failed download, and the next scenario should try it again.
      this.#dependencies = new Dependencies(store, options, roleNames());
      throw error;
    }
  }

  workspace(mode: CacheMode, progress = this.store.progress): Workspace & { runner: CachingRunner } {
    const { store, jobs, signal, timeoutSeconds } = this.#running;
    const runner = new CachingRunner({ ...this.#running, progress }, this.cache, mode);
    const memo = mode === "use" ? storeMemo(store, { afresh: writesToCache(this.options) }) : noMemo;
    return { objects: store, runner, memo, jobs, progress, signal, timeoutSeconds };
  }

  /** Cluster jobs are cancelled first, so that they do not hold nodes while uploads finish. */
  async close(): Promise<void> {
    const { executor, jobs } = this.#running;
    await allDone([executor.close(), jobs.close()]).finally(() => this.cache.close());
  }
}

/** Close its executor and its jobs after use. */
export function runnerOptionsOf(store: Store, options: RunOptions): RunnerOptions {
  const onCluster = executorOf(options) === "slurm";
  return {
    store,
    executor: onCluster ? new SlurmExecutor(store, sbatchArguments(options)) : localExecutor,
    jobs: new Jobs(jobsOf(options), onCluster),
    timeoutSeconds: timeoutOf(options),
    signal: options.signal,
  };
}

export async function loadScenario(
  path: string,
  options: BuildOptions,
  sources: Sources,
  dependencies: Dependencies,
): Promise<{ scenario: Loaded; entry: Entry }> {
  const document = await readDocument(sources, path);
  refuseOtherOptions(options, document.task);
  const scenario = await (await taskOf(document)).load(document, sources, dependencies);
  return { scenario, entry: await scenario.enter({ ...requestOf(options), programs: options.programs }) };
}

/** The toolchains and pinned files that building a scenario takes. */
export async function needsOf(scenario: string): Promise<Needs> {
  const sources = new Sources();
  const document = await readDocument(sources, locateScenario(scenario));
  return (await taskOf(document)).needs(document, sources);
}

/** Each kind of scenario loads only its own code. */
async function taskOf({ task }: ScenarioDocument): Promise<Task> {
  if (task === "study") return (await import("./study.ts")).study(taskOf);
  return task === "counts"
    ? (await import("./counts.ts")).counts
    : (await import("./equilibrium.ts")).equilibrium;
}

function checkSame(name: string, certificate: Digest, again: Certified): void {
  if (again.holds === "never") {
    throw new FaultError(
      "a replay outran replay_deadline_s when run again, so nothing was compared. Try a quieter machine, or fewer --jobs.",
    );
  }
  if (again.certificate === certificate) return;
  throw new CheckError(
    `${name} gave ${certificate}, and ${again.certificate} when built again. Compare them with \`tabench diff\`.`,
  );
}
