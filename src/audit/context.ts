// The record under audit, and the lock's pins that it was built from.
import { existsSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { allDone } from "../base/async.ts";
import { CheckError } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import { quoted } from "../base/text.ts";
import type { Workspace } from "../certify/workspace.ts";
import { withoutCredentials } from "../fetch/locations.ts";
import {
  pinsOfRole,
  readLock,
  strongDigest,
  withExtras,
  type Lock,
  type Pin,
  type ToolchainPin,
} from "../fetch/lock.ts";
import { toolchainSchema, treeSchema, type ToolchainNode, type Toolchains } from "../fetch/toolchain.ts";
import type { Digest } from "../hash/digest.ts";
import { executorOf, type RunOptions } from "../pipeline/options.ts";
import { randomName } from "../store/files.ts";
import { DamagedObject } from "../store/objects.ts";
import { getNode } from "../store/schema.ts";
import { Store } from "../store/store.ts";
import { AuditDependencies, type UsedToolchain } from "./dependencies.ts";
import { cellEvidence, type Evidence } from "./evidence.ts";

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
  /** Makes another certificate of the record again, with the same runner. */
  remakePart: (evidence: Evidence) => Promise<Remade>;
}

export interface Remade {
  certificate: Digest;
  /** What scoring learned beside the certificate. A count task's notes are all its estimator's, so it has none. */
  notes: Digest | null;
  /** False if the pinned bytes to score with are not here. */
  rescored: boolean;
  /** How many the built-in solver or estimator took, if it was run again. */
  simulations?: number;
  /** What the audit does and does not establish, as sentences for the user. */
  proved: string[];
  notProved: string[];
}

/** Holds each toolchain that claims a pin against the lock, on whichever platform it was used. */
export async function usedToolchains({ source, head }: Evidence, lock: Lock): Promise<UsedToolchain[]> {
  const used: UsedToolchain[] = [];
  for (const [role, digest] of Object.entries(head.links.toolchains)) {
    const node = await getNode(source, digest, toolchainSchema);
    if (node.role !== role) throw new DamagedObject(digest, `is not the ${quoted(role)} that it stands for`);
    const pin = node.pin ? lockedPin(node, node.pin, lock) : undefined;
    // A listing that the lock vouches for is one that we wrote.
    if (!pin?.toolchain.tree) await getNode(source, node.links.tree, treeSchema);
    used.push({ digest, node, pin });
  }
  return used;
}

function lockedPin(
  { role, links }: ToolchainNode,
  { name, version, checksum }: NonNullable<ToolchainNode["pin"]>,
  lock: Lock,
): ToolchainPin {
  const pins = pinsOfRole(lock, role).filter(
    (pin) => pin.name === name && pin.version === version && pin.checksum === checksum,
  );
  // Pins that share a first archive can differ in the others, and so in their trees.
  const pin =
    pins.find(({ toolchain }) => toolchain.tree === links.tree) ??
    pins.find(({ toolchain }) => !toolchain.tree) ??
    pins.at(0);
  if (!pin) {
    throw new CheckError(
      `it was built with ${name} ${version} (${checksum}), which ${lock.path} does not pin. ` +
        "If you trust another lock that does, name it with --lock.",
    );
  }
  if ((pin.toolchain.tree ?? links.tree) !== links.tree) {
    throw new CheckError(
      `its ${role} toolchain claims to be ${name} ${version}, but has other files: ` +
        `the tree ${links.tree}, where the lock has ${pin.toolchain.tree}.`,
    );
  }
  return pin;
}

export function unpinnedRoles(used: readonly UsedToolchain[]): string[] {
  return used.flatMap(({ node, pin }) => (pin ? [] : [node.role]));
}

export const SUPPLY_DATA =
  "`tabench fetch SCENARIO`, TABENCH_MIRROR or a bundle --with-pins supplies the data.";

/** The lock's entries for every file that a certificate was built from: its toolchains' archives, then its data. */
export async function usedPins(context: AuditContext): Promise<Pin[]> {
  return [...context.used.flatMap(({ pin }) => (pin ? withExtras(pin) : [])), ...(await usedData(context))];
}

/** The lock's entries for a count task's pinned files, superseded or not. */
export async function usedData({ evidence, lock }: Pick<AuditContext, "evidence" | "lock">): Promise<Pin[]> {
  if (evidence.head.method === "study") {
    const cells = await cellEvidence(evidence);
    return [...new Set((await allDone(cells.map(({ evidence }) => usedData({ evidence, lock })))).flat())];
  }
  if (evidence.head.method !== "counts") return [];
  const { countCertificateSchema, taskSchema } = await import("../certify/counts/nodes.ts");
  const { links } = await getNode(evidence.source, evidence.certificate, countCertificateSchema);
  const task = await getNode(evidence.source, links.task, taskSchema);
  const pins = Object.values(task.pins).map(({ name, digest }) => {
    const named = lock.pins.filter((pin) => !pin.toolchain && pin.name === name);
    const pin = named.find((candidate) => strongDigest(candidate) === digest);
    if (pin) return pin;
    throw new CheckError(
      named.length > 0
        ? `it was built with ${name} as ${digest}, and ${lock.path} pins other bytes.`
        : `it was built with ${quoted(name)}, which ${lock.path} does not pin. If you trust another lock that does, name it with --lock.`,
    );
  });
  return [...new Set(pins)];
}

/** Hex digits by algorithm: `sha256`, `md5` or both. */
export function checksumsOf({ checksum, sha256 }: Pin): Record<string, string> {
  const [algorithm, hex] = checksum.split(":");
  return { [algorithm]: hex, ...(sha256 && { sha256 }) };
}

/** A pin's sources as they may be published: in a lock of the user's own, a query can hold a token. */
export function publicSources({ sources }: Pin): string[] {
  return sources.map(withoutCredentials);
}
