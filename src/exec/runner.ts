import { allDone } from "../base/async.ts";
import { CheckError } from "../base/errors.ts";
import type { Store } from "../store/store.ts";
import { ActionRunner } from "./action-runner.ts";
import { openRun, type Action } from "./action.ts";
import { execute, progressOf, type Execution, type RunnerOptions } from "./execute.ts";
import { firstDifference } from "./first-difference.ts";
import type { ActionDigest, Outputs, RunDigest, Step } from "./step.ts";

/** Leads from an action to its run. A run that it gives is in the store, sound, with its outputs. */
export interface ActionCache {
  lookUp(action: ActionDigest): Promise<RunDigest | undefined>;
  /** Hears of every run that proved usable, those that it gave included. */
  record(action: ActionDigest, run: RunDigest): Promise<void>;
}

export function storeCache(store: Store): ActionCache {
  const filed = new Map<ActionDigest, RunDigest | undefined>();
  return {
    async lookUp(action) {
      const run = (await store.lookUp("actions", action)) as RunDigest | undefined;
      filed.set(action, run);
      return run;
    },
    async record(action, run) {
      if (filed.get(action) !== run) await store.record("actions", action, run);
      filed.set(action, run);
    },
  };
}

/** `use` serves and fills the cache. `compare` runs everything, and fails where the cache has another result. */
export type CacheMode = "use" | "compare";

/** By cache, so that the scenarios of a sweep wait for each other's runs in place of repeating them. */
const underWay = new WeakMap<ActionCache, Map<ActionDigest, Promise<Execution>>>();

/** Runs steps for one build. */
export class CachingRunner extends ActionRunner {
  /** The processes that it has started. */
  started = 0;
  /** The actions whose runs it has used, from wherever they came. */
  readonly used = new Set<ActionDigest>();

  constructor(
    private readonly options: RunnerOptions,
    private readonly cache: ActionCache = storeCache(options.store),
    private readonly mode: CacheMode = "use",
  ) {
    super();
    if (!underWay.has(cache)) underWay.set(cache, new Map());
  }

  protected async obtain(step: Step<unknown>, action: Action): Promise<Execution> {
    this.options.signal?.throwIfAborted();
    if (this.mode === "compare") return this.#compare(step, action);
    const executions = underWay.get(this.cache)!;
    const shared = executions.get(action.digest);
    if (shared && (await this.#isSound(action, await shared)))
      return this.#reused(step, action, await shared);
    const execution = this.#lookUp(action).then((earlier) =>
      earlier ? this.#reused(step, action, { outcome: "done", ...earlier }) : this.#execute(step, action),
    );
    executions.set(action.digest, execution);
    // A later scenario gets a try of its own at what failed or came late.
    const forget = (): void => void executions.delete(action.digest);
    execution.then(({ outcome }) => outcome === "late" && forget(), forget);
    return execution;
  }

  protected override async keep({ digest }: Action, run: RunDigest): Promise<void> {
    if (this.mode === "compare") return;
    this.used.add(digest);
    await this.cache.record(digest, run);
  }

  async #compare(step: Step<unknown>, action: Action): Promise<Execution> {
    const earlier = await this.#lookUp(action);
    const execution = await this.#execute(step, action);
    if (earlier && execution.outcome === "done") {
      const difference = await firstDifference(earlier.outputs, execution.outputs);
      if (difference) throw new CheckError(`${step.label} gave other output when run again: ${difference}`);
    }
    return execution;
  }

  /** What an earlier scenario stored may have been damaged since. */
  async #isSound(action: Action, execution: Execution): Promise<boolean> {
    if (execution.outcome === "late") return true;
    const outputs = execution.outcome === "done" ? Object.values(execution.outputs) : [];
    const digests = [action.digest, execution.run, ...outputs.map(({ digest }) => digest)];
    return (await allDone(digests.map((digest) => this.options.store.has(digest)))).every(Boolean);
  }

  #execute(step: Step<unknown>, action: Action): Promise<Execution> {
    this.started++;
    return execute(this.options, step, action);
  }

  #reused({ label }: Step<unknown>, action: Action, execution: Execution): Execution {
    progressOf(this.options)({ type: "finish", id: action.digest, label, outcome: "cached", seconds: 0 });
    return execution;
  }

  async #lookUp(action: Action): Promise<{ run: RunDigest; outputs: Outputs } | undefined> {
    const run = await this.cache.lookUp(action.digest);
    if (!run) return undefined;
    const { node, outputs } = await openRun(this.options.store, run);
    // An entry has no digest of its own, so one that was overwritten could name another action's run.
    return node.links.action === action.digest && node.exit_code === 0 ? { run, outputs } : undefined;
  }
}
