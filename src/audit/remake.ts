import { lazy } from "../base/async.ts";
import { CheckError, isSystemError, messageOf } from "../base/errors.ts";
import { jobsOf } from "../pipeline/options.ts";
import { ThreadFault } from "../certify/score.ts";
import { noMemo, type Workspace } from "../certify/workspace.ts";
import type { Runner } from "../exec/step.ts";
import { mirrors } from "../fetch/locations.ts";
import type { Toolchain, Toolchains } from "../fetch/toolchain.ts";
import type { Digest } from "../hash/digest.ts";
import { MemoryObjects, type ObjectSource } from "../store/objects.ts";
import type { Tree } from "../store/tree.ts";
import type { AuditContext } from "./context.ts";
import { RecordedRunner } from "./runners.ts";
import type { UsedToolchain } from "./toolchains.ts";

/** What each kind of certificate is made again from. */
export interface Remaking extends AuditContext {
  workspace: Workspace;
  toolchains: Toolchains;
  /** Whether the runner starts real engines. */
  replay: boolean;
}

export interface Remade {
  certificate: Digest;
  /** What scoring learned beside the certificate. A count task's notes are all its estimator's, so it has none. */
  notes: Digest | null;
  /** False if the pinned bytes to score with are not here. */
  rescored: boolean;
  /** Sentences. */
  proved: string[];
  notProved: string[];
}

/** Makes the certificate again from its own record, with no engine and no cache. It must come out the same. */
export async function remakeFromRecord(context: AuditContext): Promise<Remade & { objects: ObjectSource }> {
  const { signal } = context.options;
  // The auditor's own slips come out here, or they would be blamed on the record.
  jobsOf(context.options);
  mirrors();
  try {
    return await remake(context, new RecordedRunner(context.evidence), false);
  } catch (error) {
    const machineFault = isSystemError(error) || error instanceof ThreadFault;
    if (error instanceof CheckError || machineFault || signal?.aborted) throw error;
    // No engine ran, so what a build would blame on its input or its engine is a fault of the record.
    throw new CheckError(`no build could have given it. Making it again fails: ${messageOf(error)}`);
  }
}

export async function remake(
  context: AuditContext,
  runner: Runner,
  replay: boolean,
): Promise<Remade & { objects: ObjectSource }> {
  const { evidence, used, options } = context;
  const objects = new MemoryObjects(evidence.source);
  const workspace: Workspace = {
    objects,
    runner,
    memo: noMemo,
    jobs: jobsOf(options),
    progress: options.onProgress ?? (() => {}),
    signal: options.signal,
  };
  const toolchains = Object.fromEntries(used.map((tool) => [tool.node.role, toolchainOf(context, tool)]));
  const method =
    evidence.head.method === "counts"
      ? (await import("./remake-counts.ts")).remakeCounts
      : (await import("./remake-equilibrium.ts")).remakeEquilibrium;
  const remade = await method({ ...context, workspace, toolchains, replay });
  if (remade.certificate === evidence.certificate) return { ...remade, objects };

  const { compareGraphs } = await import("./diff/graphs.ts");
  const { changes } = await compareGraphs(evidence, { source: objects, certificate: remade.certificate });
  const heading = "it is not what its own record gives (recorded -> recomputed):";
  throw new CheckError([heading, ...changes].join("\n  "));
}

function toolchainOf({ evidence, outside }: AuditContext, used: UsedToolchain): Toolchain {
  const { digest, node, pin } = used;
  const tree = evidence.reached.find((reached) => reached.digest === node.links.tree)!.node as Tree;
  return {
    digest,
    node,
    pin,
    tree: () => Promise.resolve(tree),
    locate: lazy(() => outside.folder(used, tree)),
  };
}
