import * as z from "zod";
import { mapValues } from "../base/async.ts";
import { FaultError, messageOf, TabenchError } from "../base/errors.ts";
import { CANON_VERSION, type CanonicalForm } from "../canon/form.ts";
import type { Toolchains } from "../fetch/toolchain.ts";
import { digestOf, type Content, type Digest } from "../hash/digest.ts";
import { canonicalJson } from "../hash/json.ts";
import type { NodeDigest, ObjectSource } from "../store/objects.ts";
import { digestSchema, getNode, linkSchema, nodeSchema } from "../store/schema.ts";

/** The name of what to run, and the name of what one execution of it left. */
export type ActionDigest = NodeDigest<"action">;
export type RunDigest = NodeDigest<"run">;

/** Canonical, decompressed output files, by the paths that the step listed. */
export type Outputs = Readonly<Record<string, Content>>;

/** The program's standard streams, which a step may list among its outputs. */
export const STDOUT = ".stdout";
export const STDERR = ".stderr";

/** One run of a program, as an engine describes it. The fields down to `deadlineSeconds` make up its action. */
export interface Step<T> {
  toolchains: Toolchains;
  /** An argument or variable that starts with `{ROLE}/` gets that toolchain's folder. Other paths are relative. */
  argv: readonly string[];
  env?: Readonly<Record<string, string>>;
  inputs: Readonly<Record<string, Content>>;
  outputs: readonly string[];
  /** The instance's own limit. Outrunning it censors a replay; `--timeout` is always an error. */
  deadlineSeconds?: number;

  /** For people: "route 3/20". */
  label: string;
  /**
   * For a toolchain that has no program: a command of ours that runs `argv`. It is not hashed. If it is started with no
   * arguments, it must read the JSON array `[folder, ...argv]` from stdin.
   */
  launcher?: readonly string[];
  /** Arguments that leave the outputs unchanged. They go right after the program, unhashed. */
  speedArguments?: readonly string[];
  /** Two more such arguments, each to be followed by a path: to save start-up work, and to reuse it in this build. */
  warmStart?: { save: string; load: string };
  /** The limit when the user gives no `--timeout`. */
  timeoutSeconds?: number;
  canon: CanonicalForm;
  /** Parses the outputs, and throws if they are unusable. A run is cached only once this has passed. */
  read(outputs: Outputs): Promise<T>;
  /** What the program prints on stdout if a signal makes it stop early and still exit 0. */
  interrupted?: RegExp;
  /** Called once the program has been started. A run that comes from a cache starts none. */
  onLaunch?(): void;
  /** Explains a non-zero exit from the ends of the two streams. */
  diagnose?(exitCode: number, log: { stdout: string; stderr: string }): Diagnosis;
}

export interface Diagnosis {
  /** Only a failure that the inputs caused can censor a replay. */
  blame: "inputs" | "setup";
  cause: string;
}

export interface Ran<T> {
  /** The run node, which links to the action and the outputs. */
  run: RunDigest;
  outputs: Outputs;
  value: T;
}

export type Replayed<T> =
  | { outcome: "agreed"; runs: RunDigest[]; outputs: Outputs; value: T }
  /** `cause` is log text: show it, but keep it out of the graph. */
  | { outcome: "crashed"; runs: RunDigest[]; exitCode: number; cause: string }
  | { outcome: "late" };

/** The only way that an engine runs. A build's runner caches; an audit's looks the runs up in the record. */
export interface Runner {
  /** Any failure is thrown. */
  run<T>(step: Step<T>): Promise<Ran<T>>;
  /**
   * A run that may crash or come late. It is two separate executions, as attempts 1 and 2, unless `once` is set.
   * If they differ, that is thrown.
   */
  replay<T>(step: Step<T>, options?: { once?: boolean }): Promise<Replayed<T>>;
}

/** All that bears on a run's outcome, and nothing else: no absolute path, speed flag or `--timeout`. */
export const actionSchema = nodeSchema("action", {
  /** Trees, by role. */
  toolchains: z.record(z.string(), digestSchema),
  argv: z.array(z.string()),
  env: z.record(z.string(), z.string()),
  /** Named, not linked: an audit writes them again from the instance and the plans. */
  inputs: z.record(z.string(), digestSchema),
  outputs: z.array(z.string()),
  /** The stored outputs depend on how they were canonicalised. */
  canon: z.string(),
  /** Outrunning it is an outcome. */
  deadline_s: z.number().nullable(),
  /** 1 and 2 for the two replays, so that no cache can turn them into one; 0 for anything else. */
  attempt: z.int(),
});

/** One execution of an action. A crash has a non-zero exit code and no outputs. */
const runSchema = nodeSchema("run", {
  exit_code: z.int(),
  links: z.strictObject({ action: linkSchema<"action">() }),
  blobs: z.strictObject({ outputs: z.record(z.string(), digestSchema) }),
});

export type ActionNode = z.infer<typeof actionSchema>;
type RunNode = z.infer<typeof runSchema>;

export const REPLAY_ATTEMPTS = [1, 2] as const;

export interface Action {
  node: ActionNode;
  digest: ActionDigest;
}

export function actionOf(step: Step<unknown>, attempt: number): Action {
  const node: ActionNode = {
    kind: "action",
    version: 1,
    toolchains: pick(step.toolchains, (toolchain) => toolchain.node.links.tree),
    argv: [...step.argv],
    env: { ...step.env },
    inputs: pick(step.inputs, (input) => input.digest),
    outputs: [...step.outputs].sort(),
    canon: CANON_VERSION,
    deadline_s: step.deadlineSeconds ?? null,
    attempt,
  };
  return { node, digest: digestOf(canonicalJson(node)) as ActionDigest };
}

export function runNodeOf(action: ActionDigest, exitCode: number, outputs: Outputs): RunNode {
  const blobs = { outputs: pick(outputs, (output) => output.digest) };
  return { kind: "run", version: 1, exit_code: exitCode, links: { action }, blobs };
}

export async function openRun(
  source: ObjectSource,
  run: Digest,
): Promise<{ node: RunNode; outputs: Outputs }> {
  const node = await getNode(source, run, runSchema);
  return { node, outputs: await mapValues(node.blobs.outputs, (digest) => source.open(digest)) };
}

/** Exit 0 is not success: the outputs must parse. */
export async function readOutputs<T>(step: Step<T>, outputs: Outputs): Promise<T> {
  try {
    return await step.read(outputs);
  } catch (error) {
    throw error instanceof TabenchError ? error : unreadable(step, messageOf(error));
  }
}

export function unreadable(step: Step<unknown>, problem: string): FaultError {
  // An engine may exit 0 though its writes failed. A file that is whole and wrong is no fault of the disk's.
  const remedy = /cut short|not a whole gzip/.test(problem)
    ? "A full disk does that: see that it has room, and build again."
    : "If a second build fails in the same way, please report it with the scenario.";
  return new FaultError(
    `${step.label}: the engine exited 0, but its output cannot be used (${problem}). ${remedy}`,
  );
}

function pick<T>(record: Readonly<Record<string, T>>, digest: (value: T) => Digest): Record<string, Digest> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, digest(value)]));
}
