// What a solver's scored days say of its routes: which to hand in, and whether a certificate would meet --max-gap.
import { sum } from "../base/arithmetic.ts";
import { moments, tQuantile } from "../substrate/means.ts";
import type { Routes } from "../substrate/types.ts";

/** Later routes were found with more days in hand, so earlier ones must have under this share of their excess. */
const CLEARLY_BETTER = 0.9;
/** The latest days from which a certificate's draws are predicted: at least, and at most. */
const LEAST_DAYS = 3;
const MOST_DAYS = 4;

/** A round is the days on which one set of routes was driven. A censored day has an infinite excess. */
export class TrackRecord {
  readonly #rounds: number[][] = [];
  #best: { routes?: Routes; rating: number } = { rating: Infinity };
  #latestRating = Infinity;
  /** The last routes that passed every gate on all of their own days. */
  #passed: Routes | undefined;

  /** Routes are rated on their own days and those of the round before, so one lucky day cannot choose them. */
  add(routes: Routes, excess: number[]): void {
    const days = [...(this.#rounds.at(-1) ?? []), ...excess];
    this.#rounds.push(excess);
    if (excess.every(Number.isFinite)) this.#passed = routes;
    this.#latestRating = days.length > 1 ? sum(days) / days.length : Infinity;
    if (this.#latestRating < this.#best.rating) this.#best = { routes, rating: this.#latestRating };
  }

  /** Whether any day of the latest round got a score. */
  get isScored(): boolean {
    return this.#rounds.at(-1)?.some(Number.isFinite) ?? false;
  }

  /** Earlier routes, if they did clearly better than the latest. Passing the gates, where the latest do not, is enough. */
  get betterRoutes(): Routes | undefined {
    if (this.#best.rating < CLEARLY_BETTER * this.#latestRating) return this.#best.routes;
    return this.#rounds.at(-1)?.includes(Infinity) ? this.#passed : undefined;
  }

  /**
   * Seconds that the top of a certificate's interval on the excess is unlikely to pass, for the latest routes. It is
   * the top of the 95% prediction interval for the mean of `draws` more days, plus the half width of theirs.
   */
  excessBound(draws: number): number {
    const days = this.#rounds.flat().slice(-MOST_DAYS);
    const { length } = days;
    if (length < LEAST_DAYS || days.includes(Infinity)) return Infinity;
    const { mean, variance } = moments(days);
    const predicted = tQuantile(length - 1) * Math.sqrt(1 / length + 1 / draws);
    return mean + Math.sqrt(variance) * (predicted + tQuantile(Math.max(1, draws - 1)) / Math.sqrt(draws));
  }
}
