import { lazy } from "../base/async.ts";
import { CheckError, isSystemError, messageOf } from "../base/errors.ts";
import { ThreadFault } from "../certify/score.ts";
import { noMemo, type Workspace } from "../certify/workspace.ts";
import { Jobs } from "../exec/jobs.ts";
import type { Runner } from "../exec/step.ts";
import { mirrors } from "../fetch/locations.ts";
import type { Toolchain, Tree } from "../fetch/toolchain.ts";
import type { Digest } from "../hash/digest.ts";
import { jobsOf, type RunOptions } from "../pipeline/options.ts";
import { MemoryObjects, type Objects, type ObjectSource } from "../store/objects.ts";
import { withStore } from "../store/store.ts";
import { withAuditContext, type AuditContext, type Remade } from "./context.ts";
import type { UsedToolchain } from "./dependencies.ts";
import { evidenceIn, type Evidence } from "./evidence.ts";
import { RecordedRunner } from "./runners.ts";

/** The code that audits each method, and the versions of it that it knows. */
const METHODS = {
  equilibrium: {
    versions: [1, 2],
    load: async () => (await import("./remake-equilibrium.ts")).remakeEquilibrium,
  },
  counts: { versions: [1], load: async () => (await import("./remake-counts.ts")).remakeCounts },
  study: { versions: [1], load: async () => (await import("./remake-study.ts")).remakeStudy },
};

/** Makes the certificate again from its own record, with no engine and no cache. It must come out the same. */
export async function remakeFromRecord(context: AuditContext): Promise<Remade & { objects: ObjectSource }> {
  const { signal } = context.options;
  // A bad --jobs or TABENCH_MIRROR is refused before the `try`, where it would be blamed on the record.
  const jobs = new Jobs(jobsOf(context.options));
  mirrors();
  try {
    return await remake(context, new RecordedRunner(context.evidence), { jobs, replay: false });
  } catch (error) {
    const machineFault = isSystemError(error) || error instanceof ThreadFault;
    if (error instanceof CheckError || machineFault || signal?.aborted) throw error;
    // No engine ran, so what a build would blame on its input or its engine is a fault of the record.
    throw new CheckError(`no build could have given it. Making it again fails: ${messageOf(error)}`);
  } finally {
    await jobs.close();
  }
}

interface RemakeOptions {
  jobs: Jobs;
  replay: boolean;
  /** Where to keep all that is made. Without it, what a study's cells make is let go, cell by cell. */
  objects?: Objects;
}

export async function remake(
  context: AuditContext,
  runner: Runner,
  how: RemakeOptions,
): Promise<Remade & { objects: ObjectSource }> {
  const { evidence, used, options } = context;
  const { jobs, replay, objects = new MemoryObjects(evidence.source) } = how;
  const workspace: Workspace = {
    objects,
    runner,
    memo: noMemo,
    jobs,
    progress: options.onProgress ?? (() => {}),
    signal: options.signal,
  };
  const toolchains = Object.fromEntries(used.map((tool) => [tool.node.role, toolchainOf(context, tool)]));
  const { method, version } = evidence.head;
  if (!METHODS[method].versions.includes(version)) {
    throw new CheckError(
      `it is of version ${version} of its method, which this tabench does not know. Upgrade tabench.`,
    );
  }
  const remakeMethod = await METHODS[method].load();
  const remakePart = (part: Evidence): Promise<Remade> => {
    const own = used.filter(({ node }) => node.role in part.head.links.toolchains);
    return remake({ ...context, evidence: part, used: own }, runner, how);
  };
  const remade = await remakeMethod({ ...context, workspace, toolchains, replay, remakePart });
  if (remade.certificate === evidence.certificate) return { ...remade, objects };

  const { compareGraphs } = await import("./diff/diff.ts");
  const { changes } = await compareGraphs(evidence, { source: objects, certificate: remade.certificate });
  const heading = "it is not what its own record gives (recorded -> recomputed):";
  throw new CheckError([heading, ...changes].join("\n  "));
}

function toolchainOf({ evidence, dependencies }: AuditContext, used: UsedToolchain): Toolchain {
  const { digest, node, pin } = used;
  const tree = evidence.reached.find((reached) => reached.digest === node.links.tree)!.node as Tree;
  return {
    digest,
    node,
    pin,
    tree: () => Promise.resolve(tree),
    locate: lazy(() => dependencies.folder(used, tree)),
  };
}

/**
 * The notes that a build would have left, but for the solver's own account, from the record alone. They lie
 * in `objects`, in memory over `source`; `null` for a count task or a study. A record
 * that does not give its certificate is a `CheckError`.
 */
export function remakeNotes(
  source: ObjectSource,
  certificate: Digest,
  options: RunOptions = {},
): Promise<Remade & { objects: ObjectSource }> {
  return withStore(options, async (working) => {
    const evidence = await evidenceIn(source, certificate);
    return withAuditContext(working, evidence, { ...options, offline: true }, remakeFromRecord);
  });
}
