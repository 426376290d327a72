import { setMaxListeners } from "node:events";
import { mkdirSync, rmSync, statSync } from "node:fs";
import { constants } from "node:os";
import { dirname, join, relative } from "node:path";
import { allDone, mapValues } from "../base/async.ts";
import { errorCode, FaultError, messageOf, TabenchError } from "../base/errors.ts";
import { getOrInsert } from "../base/maps.ts";
import type { Exit } from "../base/process-group.ts";
import type { Progress } from "../base/progress.ts";
import { canonicalBytes } from "../canon/form.ts";
import { shortDigest } from "../hash/digest.ts";
import { fileChunks, writeChunks } from "../store/files.ts";
import { putNode, type Objects } from "../store/objects.ts";
import type { Store } from "../store/store.ts";
import type { Executor, Launch } from "./executor.ts";
import { Jobs } from "./jobs.ts";
import { saveLog, tailOf, type EngineLog } from "./logs.ts";
import {
  runNodeOf,
  STDERR,
  STDOUT,
  unreadable,
  type Action,
  type Diagnosis,
  type Outputs,
  type RunDigest,
  type Step,
} from "./step.ts";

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
    const run = await putNode(store, runNodeOf(action.digest, exitCode, {}));
    return { outcome: "crashed", run, exitCode, cause };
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
      argv: [...(step.launcher ?? []), ...command.argv.toSpliced(1, 0, ...warm.arguments)],
      launcher: step.launcher,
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

/** Signals that a program brings on itself. Any other came from outside, and says nothing about the plans. */
const CRASH_SIGNALS = new Set(["SIGSEGV", "SIGABRT", "SIGFPE"]);

/** These go before an engine's own diagnosis, which could take them for a fault of the files that it was reading. */
const MACHINE_FAULTS = [
  {
    sign: /No space left on device|Disk quota exceeded/,
    fault: "the disk is full",
    remedy: "Free some space and build again",
  },
  {
    sign: /bad_alloc|Cannot allocate memory|OutOfMemoryError|Could not reserve enough space|insufficient memory for/,
    fault: "it ran out of memory",
    remedy: "Lower --jobs, or use a smaller instance or a machine with more memory",
  },
];

/** Why a process failed, and whether its inputs or the set-up are to blame. */
function diagnose(
  step: Step<unknown>,
  exit: Exclude<Exit, { reason: "limit" }>,
  log: Pick<EngineLog, "stdout" | "stderr">,
): Diagnosis & { exitCode: number } {
  const exitCode = exit.reason === "exit" ? exit.code : 128 + constants.signals[exit.signal];
  const setup = (cause: string): Diagnosis & { exitCode: number } => ({ blame: "setup", cause, exitCode });
  if (exit.reason === "signal" && !CRASH_SIGNALS.has(exit.signal)) {
    const hint = exit.signal === "SIGKILL" ? ", perhaps for lack of memory" : "";
    return setup(`it was ended from outside by ${exit.signal}${hint}. Build again to resume`);
  }
  const lines = `${log.stderr}\n${log.stdout}`.split("\n");
  for (const { sign, fault, remedy } of MACHINE_FAULTS) {
    const line = lines.find((line) => sign.test(line));
    if (line) return setup(`${fault} (${line.trim()}). ${remedy}`);
  }
  const own = step.diagnose?.(exitCode, log);
  if (own?.blame === "setup") return setup(own.cause);
  const lastLine = (log.stderr.trim() || log.stdout.trim()).split("\n").at(-1) || "it printed nothing";
  // The shell's codes for a program that is missing or cannot be run.
  if (exitCode === 126 || exitCode === 127) return setup(`it could not start (${lastLine})`);
  return { blame: "inputs", cause: own?.cause ?? lastLine, exitCode };
}

/** Fills a new folder with copies of the step's inputs, and gives the command to run in it. */
async function prepareSandbox(
  step: Step<unknown>,
  folder: string,
): Promise<Omit<Launch, "limitSeconds" | "signal">> {
  const tools = await mapValues(step.toolchains, (toolchain) => toolchain.locate());
  const resolve = (text: string): string =>
    text.replace(/^\{(\w+)\}(?=\/)/, (whole, role: string) => tools[role] ?? whole);

  mkdirSync(folder);
  for (const [name, content] of Object.entries(step.inputs)) {
    const path = join(folder, name);
    if (!path.startsWith(`${folder}/`)) throw new Error(`input ${name} is outside the sandbox`);
    mkdirSync(dirname(path), { recursive: true });
    await writeChunks(path, content.chunks());
  }
  const [program, ...rest] = step.argv.map(resolve);
  return {
    label: step.label,
    folder,
    argv: [program, ...(step.speedArguments ?? []), ...rest],
    env: await mapValues(step.env ?? {}, resolve),
    stdout: join(folder, STDOUT),
    stderr: join(folder, STDERR),
  };
}

/** Stores the canonical form of each output. */
function collectOutputs(step: Step<unknown>, folder: string, objects: Objects): Promise<Outputs> {
  const paths = Object.fromEntries(step.outputs.map((name) => [name, join(folder, name)]));
  return mapValues(paths, async (path, name) => {
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    if (size === undefined) throw unreadable(step, `${name} is missing`);
    try {
      return await objects.put(canonicalBytes(step.canon, name, fileChunks(path, size)));
    } catch (error) {
      const code = errorCode(error);
      if (code?.startsWith("Z_")) throw unreadable(step, `${name} is not a whole gzip file`);
      // What is neither the system's error nor ours is the canonical form's refusal of the file.
      throw code || error instanceof TabenchError ? error : unreadable(step, `${name}: ${messageOf(error)}`);
    }
  });
}

/** For one call's store, by toolchains: the file to load, or `null` while a run is still to write it. */
const snapshots = new WeakMap<Store, Map<string, string | null>>();

/**
 * The arguments with which a run in `folder` saves or loads its program's start-up work. One run saves it,
 * and none loads it before that one has succeeded. The file goes with the call's temporary files, so no
 * unhashed code is ever carried from one build to the next.
 */
function warmStart(
  store: Store,
  step: Step<unknown>,
  folder: string,
): { arguments: string[]; finish?(succeeded: boolean): void } {
  if (!step.warmStart) return { arguments: [] };
  const files = getOrInsert(snapshots, store, () => new Map());
  const key = String(Object.values(step.toolchains).map(({ digest }) => digest));
  const saved = files.get(key);
  if (saved !== undefined) return { arguments: saved ? [step.warmStart.load + relative(folder, saved)] : [] };

  const file = store.scratchPath();
  files.set(key, null);
  return {
    arguments: [step.warmStart.save + relative(folder, file)],
    finish: (succeeded) => void (succeeded ? files.set(key, file) : files.delete(key)),
  };
}
