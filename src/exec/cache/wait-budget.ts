import { setMaxListeners } from "node:events";
import type { Chunks } from "../../hash/digest.ts";
import { CacheFault } from "./backend.ts";

const TICK_SECONDS = 0.1;
/** Each answer, and each byte moved, earns back some waiting time. So a cache that is this fast is never given up. */
const SECONDS_AN_ANSWER = 0.5;
const BYTES_A_SECOND = 100_000;
const PIECE_BYTES = 1 << 16;

/**
 * One allowance of waiting for all the requests to a cache, so silence, a trickle and many slow answers
 * all use it up. It counts timer ticks, so neither our own busy spells nor a laptop's sleep are charged.
 */
export class WaitBudget {
  /** Aborts with a `CacheFault` once the allowance is gone, or with the caller's signal. */
  readonly signal: AbortSignal;
  readonly #spent = new AbortController();
  #left: number;
  #waiting = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly seconds: number,
    signal?: AbortSignal,
  ) {
    this.#left = seconds;
    this.signal = AbortSignal.any([this.#spent.signal, ...(signal ? [signal] : [])]);
    setMaxListeners(0, this.signal);
  }

  /** Settles when the signal aborts, even if the request cannot be interrupted. */
  async wait<T>(request: () => Promise<T>): Promise<T> {
    const { signal } = this;
    signal.throwIfAborted();
    if (this.#waiting++ === 0) this.#timer = setInterval(() => this.#tick(), 1000 * TICK_SECONDS);
    let giveUp = (): void => {};
    try {
      return await new Promise<T>((resolve, reject) => {
        giveUp = () => reject(signal.reason as Error);
        signal.addEventListener("abort", giveUp);
        request().then(resolve, reject);
      });
    } finally {
      signal.removeEventListener("abort", giveUp);
      if (--this.#waiting === 0) clearInterval(this.#timer);
      this.#earn(SECONDS_AN_ANSWER);
    }
  }

  async *metered(chunks: Chunks): AsyncGenerator<Uint8Array, void> {
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
        const piece = chunk.subarray(at, at + PIECE_BYTES);
        this.#earn(piece.length / BYTES_A_SECOND);
        yield piece;
      }
    }
  }

  #earn(seconds: number): void {
    this.#left = Math.min(this.seconds, this.#left + seconds);
  }

  #tick(): void {
    this.#left -= TICK_SECONDS;
    if (this.#left <= 0)
      this.#spent.abort(new CacheFault(`it is too slow for --cache-timeout ${this.seconds}`));
  }
}
