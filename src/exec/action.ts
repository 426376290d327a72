import * as z from "zod";
import { mapValues } from "../base/async.ts";
import { FaultError, messageOf, TabenchError } from "../base/errors.ts";
import { CANON_VERSION } from "../canon/form.ts";
import { digestOf, type Digest } from "../hash/digest.ts";
import { canonicalJson } from "../hash/json.ts";
import type { ObjectSource } from "../store/objects.ts";
import { digestSchema, getNode, linkSchema, nodeSchema } from "../store/schema.ts";
import type { ActionDigest, Outputs, Step } from "./step.ts";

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
  return new FaultError(
    `${step.label}: the engine exited 0, but its output cannot be used (${problem}). ` +
      "Check that the disk has room, and build again.",
  );
}

function pick<T>(record: Readonly<Record<string, T>>, digest: (value: T) => Digest): Record<string, Digest> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, digest(value)]));
}
