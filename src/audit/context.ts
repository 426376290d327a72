import { existsSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Progress } from "../base/progress.ts";
import type { Workspace } from "../certify/workspace.ts";
import { readLock, type Lock } from "../fetch/lock.ts";
import type { Toolchains } from "../fetch/toolchain.ts";
import type { Digest } from "../hash/digest.ts";
import { executorOf, type RunOptions } from "../pipeline/options.ts";
import { randomName } from "../store/files.ts";
import { Store } from "../store/store.ts";
import type { Evidence } from "./evidence.ts";
import { AuditDependencies } from "./dependencies.ts";
import { usedToolchains, type UsedToolchain } from "./toolchains.ts";

/** The record under audit, and what it is held against. */
export interface AuditContext {
  evidence: Evidence;
  lock: Lock;
  used: UsedToolchain[];
  dependencies: AuditDependencies;
  options: RunOptions;
}

/** Holds the record's toolchains against the lock. Whatever `use` must write goes to a temporary store. */
export async function withAuditContext<T>(
  working: Store,
  evidence: Evidence,
  options: RunOptions & { replay?: boolean },
  use: (context: AuditContext) => Promise<T>,
): Promise<T> {
  const lock = await readLock(options.lock);
  const used = await usedToolchains(evidence, lock);
  // A store makes its folder on first use, so an audit that needs none also runs where nothing is writable.
  // A cluster's nodes share the working store's file system, and not our temporary folder.
  const onCluster = options.replay && executorOf(options) === "slurm";
  const folder = onCluster ? working.scratchPath() : join(tmpdir(), `tabench-audit-${randomName()}`);
  // Reading a mirror's files is no download worth telling of.
  const progress: Progress = (event) =>
    options.offline && event.type === "download" ? undefined : options.onProgress?.(event);
  const scratch = new Store(folder, progress);
  try {
    const dependencies = new AuditDependencies(working, scratch, evidence.bundle, options);
    return await use({ evidence, lock, used, dependencies, options });
  } finally {
    scratch.close();
    if (existsSync(folder)) rmSync(folder, { recursive: true, force: true });
  }
}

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
