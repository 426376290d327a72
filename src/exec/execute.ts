import { setMaxListeners } from "node:events";
import { rmSync } from "node:fs";
import { allDone } from "../base/async.ts";
import { FaultError } from "../base/errors.ts";
import type { Exit } from "../base/process-group.ts";
import type { Progress } from "../base/progress.ts";
import { shortDigest } from "../hash/digest.ts";
import { putNode } from "../store/node.ts";
import type { Store } from "../store/store.ts";
import { runNodeOf, type Action } from "./action.ts";
import { diagnose } from "./diagnose.ts";
import type { Executor } from "./executor.ts";
import { Jobs } from "./jobs.ts";
import { saveLog, tailOf, type EngineLog } from "./logs.ts";
import { collectOutputs, prepareSandbox } from "./sandbox.ts";
import type { Outputs, RunDigest, Step } from "./step.ts";
import { warmStart } from "./warm-start.ts";

/** Where and how actions run. None of it reaches a digest. */
export interface RunnerOptions {
  store: Store;
  executor: Executor;
  /** The scenarios of a sweep share it. */
  jobs: Jobs;
  timeoutSeconds?: number;
  signal?: AbortSignal;
  /** In place of the store's, so that each scenario of a sweep can name itself. */
  progress?: Progress;
}

export function progressOf(options: RunnerOptions): Progress {
  return options.progress ?? options.store.progress;
}

export type Execution =
  | { outcome: "done"; run: RunDigest; outputs: Outputs }
  | { outcome: "crashed"; run: RunDigest; exitCode: number; cause: string }
  | { outcome: "late" };

/** Runs an action once, in a fresh folder, and stores its run. A fault of the set-up is thrown. */
export async function execute(
  options: RunnerOptions,
  step: Step<unknown>,
  action: Action,
): Promise<Execution> {
  const { store } = options;
  const folder = store.scratchPath();
  const timeout = options.timeoutSeconds ?? step.timeoutSeconds ?? Infinity;
  const deadline = step.deadlineSeconds ?? Infinity;
  try {
    const [{ exit, log }] = await allDone([
      options.jobs.engine(() => launch(options, step, action, folder, Math.min(timeout, deadline))),
      putNode(store, action.node),
    ]);
    await saveLog(store, action.digest, log);

    if (exit.reason === "limit") {
      if (deadline <= timeout) return { outcome: "late" };
      throw new FaultError(
        `${step.label} did not finish in ${timeout} s. Raise --timeout; finished steps are kept.`,
      );
    }
    if (step.interrupted?.test(log.stdout)) {
      throw failed(step, action, "it was stopped from outside by a signal. Build again to resume");
    }
    if (exit.reason === "exit" && exit.code === 0) {
      const outputs = await collectOutputs(step, folder, store);
      return { outcome: "done", run: await putNode(store, runNodeOf(action.digest, 0, outputs)), outputs };
    }
    const { blame, cause, exitCode } = diagnose(step, exit, log);
    if (blame === "setup") throw failed(step, action, cause);
    return {
      outcome: "crashed",
      run: await putNode(store, runNodeOf(action.digest, exitCode, {})),
      exitCode,
      cause,
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function failed(step: Step<unknown>, action: Action, cause: string): FaultError {
  const log = `tabench log ${shortDigest(action.digest)}`;
  return new FaultError(
    `${step.label} failed: ${cause.replace(/\.$/, "")}. \`${log}\` shows the engine's log.`,
  );
}

async function launch(
  options: RunnerOptions,
  step: Step<unknown>,
  action: Action,
  folder: string,
  limit: number,
): Promise<{ exit: Exit; log: EngineLog }> {
  const { store, executor, signal } = options;
  const progress = progressOf(options);
  signal?.throwIfAborted();
  // Each of `--jobs` launches listens, which is no leak.
  if (signal) setMaxListeners(0, signal);
  const command = await prepareSandbox(step, folder);
  const { attempt } = action.node;
  const label = attempt === 0 ? step.label : `${step.label}, run ${attempt}`;
  const id = action.digest;
  let started = performance.now();
  const seconds = (): number => (performance.now() - started) / 1000;
  let outcome: "ran" | "failed" = "failed";
  progress({ type: "start", id, label });
  const warm = warmStart(store, step, folder);
  try {
    const exiting = executor.launch({
      ...command,
      argv: command.argv.toSpliced(1, 0, ...warm.arguments),
      limitSeconds: limit === Infinity ? undefined : limit,
      signal,
      onStart: () => (started = performance.now()),
    });
    step.onLaunch?.();
    const exit = await exiting;
    if (exit.reason === "exit" && exit.code === 0) outcome = "ran";
    return {
      exit,
      log: { label, seconds: seconds(), stdout: tailOf(command.stdout), stderr: tailOf(command.stderr) },
    };
  } finally {
    warm.finish?.(outcome === "ran");
    progress({ type: "finish", id, label, outcome, seconds: seconds() });
  }
}
