import { allDone } from "../base/async.ts";
import { FaultError } from "../base/errors.ts";
import { actionOf, readOutputs, REPLAY_ATTEMPTS, type Action } from "./action.ts";
import { failed, type Execution } from "./execute.ts";
import { firstDifference } from "./first-difference.ts";
import type { ActionDigest, Ran, Replayed, RunDigest, Runner, Step } from "./step.ts";

type Obtained = Execution & { action: Action };

/** What a run and a pair of replays must satisfy, wherever they come from. Each action is obtained once. */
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

  async replay<T>(step: Step<T>): Promise<Replayed<T>> {
    const [a, b] = await allDone(REPLAY_ATTEMPTS.map((attempt) => this.#once(step, attempt)));
    if (a.outcome === "late" || b.outcome === "late") return { outcome: "late" };
    const runs = [a.run, b.run];
    if (a.outcome === "crashed" && b.outcome === "crashed" && a.exitCode === b.exitCode) {
      return { outcome: "crashed", runs, exitCode: a.exitCode, cause: a.cause };
    }
    if (a.outcome === "crashed") throw replaysDiffer(step, `only one failed this way: ${a.cause}`);
    if (b.outcome === "crashed") throw replaysDiffer(step, `only one failed this way: ${b.cause}`);
    const difference = await firstDifference(a.outputs, b.outputs);
    if (difference) throw replaysDiffer(step, difference);
    const value = await readOutputs(step, a.outputs);
    await allDone([a, b].map(async ({ action, run }) => this.keep?.(action, run)));
    return { outcome: "agreed", runs, outputs: a.outputs, value };
  }

  #once(step: Step<unknown>, attempt: number): Promise<Obtained> {
    const action = actionOf(step, attempt);
    if (!this.#obtained.has(action.digest)) {
      const obtained = this.obtain(step, action).then((execution) => ({ ...execution, action }));
      this.#obtained.set(action.digest, obtained);
    }
    return this.#obtained.get(action.digest)!;
  }
}

function replaysDiffer(step: Step<unknown>, difference: string): FaultError {
  return new FaultError(
    `G1: the two runs of ${step.label} differ: ${difference}\n` +
      "The engine must be deterministic, so there is no certificate. Check the toolchain and the machine.",
  );
}
