import { getOrInsert } from "../base/maps.ts";
import { codeFingerprint } from "../base/package.ts";
import type { Progress } from "../base/progress.ts";
import { Jobs } from "../exec/jobs.ts";
import type { Runner } from "../exec/step.ts";
import { digestOf, type Digest } from "../hash/digest.ts";
import { canonicalJson } from "../hash/json.ts";
import { getAnyNode, putNode, type GraphNode, type Objects } from "../store/objects.ts";
import type { Store } from "../store/store.ts";

/**
 * All that the certifier and the solvers can reach. A build gives it the store and real engines. An audit gives it the record
 * under review, so the code that makes a certificate is also the code that checks one.
 */
export interface Workspace {
  objects: Objects;
  runner: Runner;
  memo: Memo;
  jobs: Jobs;
  /** `--timeout`, for programs that a solver or an estimator starts itself. The runner applies it to engines. */
  timeoutSeconds?: number;
  /** The folder that paths in such a program's command are relative to. Default: the current one. */
  commandFolder?: string;
  progress: Progress;
  signal?: AbortSignal;
}

export interface Certified {
  certificate: Digest;
  /** A node of what the build learned beside the certificate. */
  notes: Digest;
  /**
   * `always`: the same files and request give it again, so a repeat build may skip every step.
   * `once`: a good certificate that must be worked out each time, as after a crash or a user's program.
   * `never`: a censor for time. It depends on the machine, so it is reported and gets no certificate.
   */
  holds: "always" | "once" | "never";
}

/** Caches a pure step by `key`, which must hold all of its inputs. `keep` says whether a result may be reused. */
export type Memo = <T extends GraphNode>(
  key: object,
  compute: () => Promise<T>,
  keep?: (node: T) => boolean,
) => Promise<T>;

export const noMemo: Memo = (_key, compute) => compute();

/** Our code is part of the key, so an upgrade re-scores, and never serves a stale score. */
export function memoKey(key: object): Digest {
  return digestOf(canonicalJson({ code: codeFingerprint(), key }));
}

/** The node filed under a key. This very code wrote it, so it needs no schema. */
export async function recall<T extends GraphNode>(store: Store, key: Digest): Promise<T | undefined> {
  const digest = await store.lookUp("memos", key);
  const node = digest && ((await getAnyNode(store, digest)) as T & { key: Digest });
  // An entry has no digest of its own, so the node names the key that it answers.
  return node?.key === key ? node : undefined;
}

export async function remember(store: Store, key: Digest, node: GraphNode): Promise<void> {
  await store.record("memos", key, await putNode(store, { ...node, key }));
}

/** With `afresh`, it fills the memos and serves none, so that the runner hears of every step. */
export function storeMemo(store: Store, { afresh = false } = {}): Memo {
  // The cells of a study ask for their instance's control at the same time.
  const underWay = new Map<Digest, Promise<GraphNode>>();
  return <T extends GraphNode>(parts: object, compute: () => Promise<T>, keep?: (node: T) => boolean) => {
    const key = memoKey(parts);
    async function obtain(): Promise<T> {
      const known = !afresh && (await recall<T>(store, key));
      if (known) return known;
      const node = await compute();
      if (keep?.(node) ?? true) await remember(store, key, node);
      return node;
    }
    return getOrInsert(underWay, key, () => obtain().finally(() => underWay.delete(key))) as Promise<T>;
  };
}
