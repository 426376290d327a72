import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import type { Piscina } from "piscina";

/** The limit that `--jobs` sets. Engine processes and searching threads take their slots from it alike. Close it after use. */
export class Jobs {
  readonly #slots: LimitFunction;
  /**
   * Engines wait here first, so that few of them are ever in the queue for a slot. A search then goes ahead
   * of the rest, and finished replays do not pile up in memory while they wait to be scored.
   */
  readonly #engines: LimitFunction;
  readonly #mainThread = pLimit(1);
  #pool: Promise<Piscina> | undefined;

  /** Engines on a `cluster` may wait hours in its queue and use no core here, so searches do not wait for them. */
  constructor(
    readonly count: number,
    private readonly cluster = false,
  ) {
    this.#slots = pLimit(count);
    this.#engines = pLimit(count);
  }

  /** The main thread and the pool's. On a cluster, `count` is far more than this machine has cores for. */
  get threads(): number {
    return Math.min(this.count, availableParallelism());
  }

  engine<T>(run: () => Promise<T>): Promise<T> {
    return this.#engines(() => (this.cluster ? run() : this.#slots(run)));
  }

  /** Work on the main thread takes turns, since two slots there would keep only one core busy. */
  mainThread<T>(work: () => Promise<T>): Promise<T> {
    return this.#mainThread(() => this.#slots(work));
  }

  /** For work that calls `inThread`. */
  slot<T>(work: () => Promise<T>): Promise<T> {
    return this.#slots(work);
  }

  /** Runs a worker file's function. The pool starts on first use, and its threads keep their compiled code. */
  async inThread<Result>(filename: string, task: unknown, signal?: AbortSignal): Promise<Result> {
    // Its size is fixed, because piscina never settles a task that waits for a thread which dies as it starts.
    const size = this.threads - 1;
    this.#pool ??= import("piscina").then(
      ({ Piscina }) => new Piscina({ minThreads: size, maxThreads: size, execArgv: [] }),
    );
    try {
      return (await (await this.#pool).run(task, { filename, signal })) as Result;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    const pool = this.#pool;
    this.#pool = undefined;
    await (await pool)?.destroy();
  }
}
