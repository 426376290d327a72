import { allDone } from "../base/async.ts";
import { CheckError, FaultError } from "../base/errors.ts";
import { getOrInsert } from "../base/maps.ts";
import type { Store } from "../store/store.ts";
import { execute, failed, progressOf, type Execution, type RunnerOptions } from "./execute.ts";
import { firstDifference } from "./first-difference.ts";
import {
  actionOf,
  openRun,
  readOutputs,
  REPLAY_ATTEMPTS,
  type Action,
  type ActionDigest,
  type Outputs,
  type Ran,
  type Replayed,
  type RunDigest,
  type Runner,
  type Step,
} from "./step.ts";

type Obtained = Execution & { action: Action };

/** Checks runs and pairs of replays. A subclass says where they come from, and is asked once for each action. */
export abstract class ActionRunner implements Runner {
  readonly #obtained = new Map<ActionDigest, Promise<Obtained>>();

  protected abstract obtain(step: Step<unknown>, action: Action): Promise<Execution>;

  /** Hears of a run once its outputs have been read back and, for a replay, agree with the other's. */
  protected keep?(action: Action, run: RunDigest): Promise<void>;

  async run<T>(step: Step<T>): Promise<Ran<T>> {
    const result = await this.#once(step, 0);
    if (result.outcome === "crashed") throw failed(step, result.action, result.cause);
    if (result.outcome === "late") {
      throw new FaultError(
        `${step.label} outran replay_deadline_s (${step.deadlineSeconds} s). Raise that limit.`,
      );
    }
    const value = await readOutputs(step, result.outputs);
    await this.keep?.(result.action, result.run);
    return { run: result.run, outputs: result.outputs, value };
  }

  async replay<T>(step: Step<T>, { once = false } = {}): Promise<Replayed<T>> {
    const results = await allDone((once ? [0] : REPLAY_ATTEMPTS).map((attempt) => this.#once(step, attempt)));
    const [a, b = a] = results;
    if (a.outcome === "late" || b.outcome === "late") return { outcome: "late" };
    const runs = once ? [a.run] : [a.run, b.run];
    if (a.outcome === "crashed" && b.outcome === "crashed" && a.exitCode === b.exitCode) {
      return { outcome: "crashed", runs, exitCode: a.exitCode, cause: a.cause };
    }
    if (a.outcome === "crashed") throw replaysDiffer(step, `only one failed this way: ${a.cause}`);
    if (b.outcome === "crashed") throw replaysDiffer(step, `only one failed this way: ${b.cause}`);
    const difference = await firstDifference(a.outputs, b.outputs);
    if (difference) throw replaysDiffer(step, difference);
    const value = await readOutputs(step, a.outputs);
    await allDone(runs.map(async (run, i) => this.keep?.(results[i].action, run)));
    return { outcome: "agreed", runs, outputs: a.outputs, value };
  }

  #once(step: Step<unknown>, attempt: number): Promise<Obtained> {
    const action = actionOf(step, attempt);
    const obtain = async (): Promise<Obtained> => ({ ...(await this.obtain(step, action)), action });
    return getOrInsert(this.#obtained, action.digest, obtain);
  }
}

function replaysDiffer(step: Step<unknown>, difference: string): FaultError {
  return new FaultError(
    `G1: the two runs of ${step.label} differ: ${difference}\n` +
      "The engine must be deterministic, so there is no certificate. Check the toolchain and the machine.",
  );
}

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
  /** The actions whose runs it has used, from wherever they came. */
  readonly used = new Set<ActionDigest>();

  constructor(
    private readonly options: RunnerOptions,
    private readonly cache: ActionCache = storeCache(options.store),
    private readonly mode: CacheMode = "use",
  ) {
    super();
  }

  protected async obtain(step: Step<unknown>, action: Action): Promise<Execution> {
    this.options.signal?.throwIfAborted();
    if (this.mode === "compare") return this.#compare(step, action);
    const executions = getOrInsert(underWay, this.cache, () => new Map());
    const shared = executions.get(action.digest);
    if (shared && (await this.#isSound(action, await shared)))
      return this.#reused(step, action, await shared);
    const execution = this.#lookUp(action).then((earlier) =>
      earlier
        ? this.#reused(step, action, { outcome: "done", ...earlier })
        : execute(this.options, step, action),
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
    const execution = await execute(this.options, step, action);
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
