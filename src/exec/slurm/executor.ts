import { setTimeout as sleep } from "node:timers/promises";
import { FaultError, messageOf } from "../../base/errors.ts";
import type { Exit } from "../../base/process-group.ts";
import type { ProgressEvent } from "../../base/progress.ts";
import type { Store } from "../../store/store.ts";
import type { Executor, Launch } from "../executor.ts";
import { cancel, causeOfEnd, exitOf, isOver, statuses, type JobStatus } from "./commands.ts";
import { Spool } from "./spool.ts";

/** Another job is asked for only once a task has waited this long, so short tasks share a few jobs. */
const GROW_AFTER_MS = 2000;
const SUBMIT_EVERY_MS = 1000;
const AFTER_REFUSAL_MS = 60_000;
/** Long enough for a solver to score one iteration and send the next. */
const IDLE_MS = 60_000;
/** A job takes no new task once it has used this share of its time limit. */
const RETIRE_AT = 0.5;
/** How long a cancelled job gets to say that its processes are gone. */
const CANCEL_GRACE_MS = 10_000;

interface Task {
  launch: Launch;
  since: number;
  resolve(exit: Exit): void;
  reject(error: unknown): void;
}

/** A job that runs tasks one after another. */
interface Pilot {
  name: string;
  /** Slurm's, once sbatch has answered. */
  id?: string;
  state: "queued" | "up" | "leaving";
  /** When it last changed state or finished a task. */
  since: number;
  spent: number;
  tasksSent: number;
  task?: Task;
}

/** Runs commands in a pool of Slurm jobs, through a spool in the store. The pool never outgrows the tasks in hand. */
export class SlurmExecutor implements Executor {
  readonly #pilots = new Map<string, Pilot>();
  readonly #reported = new Set<string>();
  #waiting: Task[] = [];
  #spool: Spool | undefined;
  #timer: NodeJS.Timeout | undefined;
  #submission: Promise<void> | undefined;
  #submitted = 0;
  #lastEvent = 0;
  #nextSubmission = 0;
  #nextPoll = 0;

  constructor(
    private readonly store: Store,
    private readonly sbatchArguments: readonly string[],
  ) {}

  async launch(launch: Launch): Promise<Exit> {
    const { signal } = launch;
    signal?.throwIfAborted();
    this.#spool ??= new Spool(this.store.scratchPath());
    const wake = (): void => this.#schedule(0);
    signal?.addEventListener("abort", wake);
    try {
      return await new Promise<Exit>((resolve, reject) => {
        this.#waiting.push({ launch, since: performance.now(), resolve, reject });
        wake();
      });
    } finally {
      signal?.removeEventListener("abort", wake);
      signal?.throwIfAborted();
    }
  }

  async close(): Promise<void> {
    const spool = this.#spool;
    if (!spool) return;
    this.#spool = undefined;
    clearTimeout(this.#timer);
    await this.#submission;
    // Dismissed jobs end as COMPLETED, and none is still writing when the spool goes.
    const leaving = new Set<string>();
    try {
      for (const pilot of this.#pilots.values()) {
        if (pilot.state === "up") spool.send(pilot.name, ++pilot.tasksSent);
        if (pilot.state !== "queued") leaving.add(pilot.name);
      }
      for (let polls = 0; leaving.size > 0 && polls < 100; polls++) {
        await sleep(20);
        for (const { pilot, event } of spool.takeReports()) if (event === "gone") leaving.delete(pilot);
      }
    } catch {
      // The disk is full or the spool is gone. Cancelling needs neither.
    }
    await spool.cancelAll();
    spool.remove();
  }

  #schedule(ms: number): void {
    clearTimeout(this.#timer);
    if (this.#spool) this.#timer = setTimeout(() => this.#tick(), ms);
  }

  #tick(): void {
    try {
      this.#readReports();
      this.#dropAborted();
      this.#assign();
      this.#grow();
      if (performance.now() >= this.#nextPoll) void this.#poll();
    } catch (error) {
      for (const task of this.#waiting.splice(0)) task.reject(error);
      for (const { task } of this.#pilots.values()) task?.reject(error);
    }
    // Looks less often as a task runs on: a shared file system is not to be hammered.
    const quiet = performance.now() - this.#lastEvent;
    if (this.#pilots.size + this.#waiting.length > 0) this.#schedule(Math.min(1000, 10 + quiet / 20));
  }

  #readReports(): void {
    for (const { pilot: name, event } of this.#spool!.takeReports()) {
      const pilot = this.#pilots.get(name);
      if (!pilot) continue;
      pilot.since = this.#lastEvent = performance.now();
      if (event === "gone") this.#lose(pilot);
      else if (event === "up") pilot.state = "up";
      else {
        pilot.task?.resolve(exitOf(event));
        pilot.task = undefined;
      }
    }
  }

  #dropAborted(): void {
    this.#waiting = this.#waiting.filter((task) => {
      if (task.launch.signal?.aborted) task.reject(task.launch.signal.reason);
      return !task.launch.signal?.aborted;
    });
    const doomed: Pilot[] = [];
    for (const pilot of this.#pilots.values()) {
      if (pilot.state === "up" && pilot.task?.launch.signal?.aborted) doomed.push(pilot);
      else if (pilot.state === "leaving" && performance.now() - pilot.since > CANCEL_GRACE_MS)
        this.#lose(pilot);
    }
    for (const pilot of doomed) this.#leave(pilot);
    this.#cancel(doomed);
  }

  #assign(): void {
    const idle = [...this.#pilots.values()].filter(({ state, task }) => state === "up" && !task);
    // The most recently used goes first, so that spare ones stay idle and leave.
    for (const pilot of idle.sort((a, b) => b.since - a.since)) {
      const retired = pilot.spent >= RETIRE_AT && pilot.tasksSent > 0;
      const task = retired ? undefined : this.#waiting.at(0);
      if (!task && !retired && performance.now() - pilot.since < IDLE_MS) continue;
      this.#spool!.send(pilot.name, pilot.tasksSent + 1, task?.launch);
      pilot.tasksSent++;
      if (task) {
        pilot.task = this.#waiting.shift();
        this.#lastEvent = performance.now();
        task.launch.onStart?.();
      } else this.#leave(pilot);
    }
  }

  #grow(): void {
    const now = performance.now();
    const live = this.#live();
    const queued = live.filter(({ state }) => state === "queued").length;
    if (this.#submission || this.#waiting.length <= queued) return;
    if (live.length > 0 && (now < this.#nextSubmission || now - this.#waiting[0].since < GROW_AFTER_MS))
      return;
    const pilot: Pilot = {
      name: String(++this.#submitted),
      state: "queued",
      since: now,
      spent: 0,
      tasksSent: 0,
    };
    this.#pilots.set(pilot.name, pilot);
    this.#submission = this.#spool!.submit(pilot.name, this.sbatchArguments)
      .then(
        (id) => {
          pilot.id = id;
          this.#lastEvent = performance.now();
          this.#nextSubmission = this.#lastEvent + SUBMIT_EVERY_MS;
          this.#reportOnce(id, { type: "note", message: `submitted Slurm job ${id}` });
        },
        (error: unknown) => {
          this.#pilots.delete(pilot.name);
          const remedy = "Check the --slurm options, and that this machine can submit jobs";
          this.#refused(`no Slurm job could be submitted: ${messageOf(error)}. ${remedy}.`);
        },
      )
      .finally(() => (this.#submission = undefined));
  }

  /** Asks Slurm, for the ends that a job cannot report: a lost node, SIGKILL, or never starting. */
  async #poll(): Promise<void> {
    const asked = [...this.#pilots.values()].filter(({ id }) => id !== undefined);
    if (asked.length === 0) return;
    this.#nextPoll = Infinity;
    try {
      const jobs = await statuses(this.#spool!.jobName);
      if (!this.#spool) return;
      this.#readReports();
      for (const pilot of asked.filter(({ name }) => this.#pilots.has(name))) {
        const status = jobs.get(pilot.id!);
        pilot.spent = status?.spent ?? 0;
        if (isOver(status)) {
          if (status?.state === "PENDING") this.#cancel([pilot]);
          this.#lose(pilot, status);
        } else if (status?.state === "PENDING" && status.reason !== "None") {
          this.#reportOnce(status.reason, {
            type: "note",
            message: `waiting in Slurm's queue (${status.reason})`,
          });
        }
      }
    } catch (error) {
      // Jobs run on while the controller restarts.
      this.#reportOnce("poll", {
        type: "warning",
        message: `${messageOf(error)}. Still waiting for the jobs.`,
      });
    } finally {
      // Soon after a submission, which may be hopeless; then seldom, to spare the controller.
      const now = performance.now();
      this.#nextPoll = now + Math.min(15_000, Math.max(2000, (now - this.#nextSubmission) / 2));
    }
  }

  #lose(pilot: Pilot, status?: JobStatus): void {
    this.#pilots.delete(pilot.name);
    const cameUp = pilot.state !== "queued";
    if (cameUp && !pilot.task) return;
    const what = `Slurm job ${pilot.id ?? this.#spool!.jobName} ${causeOfEnd(status, this.#spool!.log(pilot.name), cameUp)}.`;
    if (pilot.task) pilot.task.reject(new FaultError(`${pilot.task.launch.label} did not finish: ${what}`));
    else this.#refused(what);
  }

  /** A limit on a user's jobs only stops the pool from growing. With no job left, the waiting tasks fail. */
  #refused(message: string): void {
    this.#nextSubmission = performance.now() + AFTER_REFUSAL_MS;
    if (this.#live().length > 0)
      this.#reportOnce("refused", { type: "warning", message: `${message} The other jobs go on.` });
    else for (const task of this.#waiting.splice(0)) task.reject(new FaultError(message));
  }

  #leave(pilot: Pilot): void {
    pilot.state = "leaving";
    pilot.since = this.#lastEvent = performance.now();
  }

  /** If this fails, `close` tries again, and a job also ends once the beat stops. */
  #cancel(pilots: Pilot[]): void {
    const ids = pilots.flatMap(({ id }) => id ?? []);
    if (ids.length > 0) cancel(ids).catch(() => {});
  }

  #live(): Pilot[] {
    return [...this.#pilots.values()].filter(({ state }) => state !== "leaving");
  }

  #reportOnce(kind: string, event: ProgressEvent): void {
    if (!this.#reported.has(kind)) this.store.progress(event);
    this.#reported.add(kind);
  }
}
