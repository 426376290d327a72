import { setImmediate as nextTurn } from "node:timers/promises";
import { allDone, lazy } from "../base/async.ts";
import { FaultError, messageOf } from "../base/errors.ts";
import { packagePath } from "../base/package.ts";
import type { Jobs } from "../exec/jobs.ts";
import {
  batchCount,
  mergeFindings,
  problemOf,
  Responder,
  type Brackets,
  type Findings,
  type OnWalk,
  type Problem,
} from "../substrate/best-responses.ts";
import { scoreOf, type Score } from "../substrate/gap.ts";
import type { Censor, FrozenField, Instance, Routes, Trace } from "../substrate/types.ts";
import type { Workspace } from "./workspace.ts";

/** A search that threads share. Each takes the next batch until there is none. */
export interface SharedSearch {
  problem: Problem;
  brackets: Brackets;
  /** One counter. */
  nextBatch: Int32Array;
}

/** A scoring thread died, as for want of memory. That says nothing about what was being scored. */
export class ThreadFault extends FaultError {}

/** A thread takes about this long to start and to compile the search, so each needs this much work left for it. */
const THREAD_PAYS_MS = 400;
/** How long to search before letting signals and engines' output in. */
const TURN_MS = 20;

/** RG_D1 of plans that passed the gates. */
export async function scorePlans(
  instance: Instance,
  routes: Routes,
  trace: Trace,
  field: FrozenField,
  { jobs, signal }: Pick<Workspace, "jobs" | "signal">,
  onWalk?: OnWalk,
): Promise<Score | { censor: Censor }> {
  const problem = problemOf(instance, routes, field, trace.measurements);
  const { brackets, findings } = await jobs.mainThread(() =>
    findBestResponses(problem, onWalk ? { onWalk, signal } : { jobs, signal }),
  );
  return scoreOf(instance, trace, field, problem, brackets, findings);
}

/** Other threads help with a long search if there are `jobs`. They cannot call `onWalk`, so it is one or the other. */
type SearchOptions = { signal?: AbortSignal } & (
  { jobs: Jobs; onWalk?: never } | { jobs?: never; onWalk: OnWalk }
);

export interface BestResponses {
  brackets: Brackets;
  findings: Findings;
}

/** Clocks and `jobs` decide only which thread searches for an agent, never what it finds. */
export async function findBestResponses(
  problem: Problem,
  { jobs, signal, onWalk }: SearchOptions,
): Promise<BestResponses> {
  const perAgent = (): Float64Array => new Float64Array(new SharedArrayBuffer(problem.driven.byteLength));
  const brackets = { lower: perAgent(), upper: perAgent() };
  const shared = { problem, brackets, nextBatch: new Int32Array(new SharedArrayBuffer(4)) };
  const responder = new Responder(problem, brackets, onWalk);
  const batches = batchCount(problem);
  const task = lazy(() => inSharedMemory(shared));
  /** The threads that got a slot in time. One that is still waiting for a slot is not waited for. */
  const helping: Promise<Findings>[] = [];
  async function help(): Promise<void> {
    if (Atomics.load(shared.nextBatch, 0) >= batches) return;
    helping.push(searchInThread(task(), jobs!, signal));
    await Promise.allSettled([helping.at(-1)]);
  }

  let asked = 0;
  let spent = 0;
  let turn = 0;
  try {
    for (let batch; (batch = Atomics.add(shared.nextBatch, 0, 1)) < batches;) {
      signal?.throwIfAborted();
      const began = performance.now();
      responder.solve(batch);
      turn += performance.now() - began;
      if (turn < TURN_MS) continue;
      spent += turn;
      turn = 0;
      // The first batches run before the code is compiled, and would overstate the rest.
      if (jobs && asked === 0 && spent > THREAD_PAYS_MS / 2) {
        const left = (spent / (batch + 1)) * (batches - batch - 1);
        const threads = Math.min(jobs.threads, Math.floor(left / THREAD_PAYS_MS));
        for (; asked < threads - 1; asked++) jobs.slot(help).catch(() => {});
      }
      await nextTurn();
    }
    return { brackets, findings: mergeFindings([responder.findings, ...(await allDone(helping))]) };
  } finally {
    Atomics.store(shared.nextBatch, 0, batches);
    await Promise.allSettled(helping);
  }
}

async function searchInThread(task: SharedSearch, jobs: Jobs, signal?: AbortSignal): Promise<Findings> {
  try {
    return await jobs.inThread<Findings>(packagePath("dist", "score.worker.js"), task, signal);
  } catch (error) {
    signal?.throwIfAborted();
    throw new ThreadFault(
      `A scoring thread failed: ${messageOf(error)}. Try --jobs 1, which needs less memory.`,
    );
  }
}

/** A copy whose typed arrays reach every thread without being copied again. */
function inSharedMemory<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(inSharedMemory) as T;
  if (!ArrayBuffer.isView(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, inSharedMemory(part)])) as T;
  }
  if (value.buffer instanceof SharedArrayBuffer) return value;
  const buffer = new SharedArrayBuffer(value.byteLength);
  new Uint8Array(buffer).set(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
  return new (value.constructor as new (buffer: SharedArrayBuffer) => T)(buffer);
}
