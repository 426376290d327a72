// What a solver's scored days say of its routes: which to hand in, and whether a certificate would meet --max-gap.
import { largest, mean } from "../base/arithmetic.ts";
import type { Verdict } from "../certify/equilibrium/replay.ts";
import { moments, tQuantile } from "../substrate/means.ts";
import type { Routes } from "../substrate/types.ts";

/** Later routes were found with more days in hand, so earlier ones must have under this share of their excess. */
const CLEARLY_BETTER = 0.9;
/** The latest days from which a certificate's draws are predicted: at least, and at most. */
const LEAST_DAYS = 3;
const MOST_DAYS = 4;

type Day = Pick<Verdict, "censor" | "metrics">;

/** A censored day has an infinite excess. */
function excessOf({ metrics }: Day): number {
  return metrics.excess_s ?? Infinity;
}

/** A round is the days on which one set of routes was driven. */
export class TrackRecord {
  readonly #rounds: Day[][] = [];
  #best: { routes?: Routes; rating: number } = { rating: Infinity };
  /** Of the rounds that passed every gate, the one that was furthest from failing the resolution gate. */
  #safest: { routes?: Routes; delta: number } = { delta: Infinity };

  /** Routes are judged on their own days and those of the round before, so one lucky day cannot choose them. */
  get #recentDays(): Day[] {
    return this.#rounds.slice(-2).flat();
  }

  get #latestRating(): number {
    const days = this.#recentDays;
    return days.length > 1 ? mean(days.map(excessOf)) : Infinity;
  }

  add(routes: Routes, days: Day[]): void {
    this.#rounds.push(days);
    const rating = this.#latestRating;
    if (rating < this.#best.rating) this.#best = { routes, rating };
    const delta = largest(days.map(({ metrics }) => metrics.delta ?? Infinity));
    if (delta < this.#safest.delta) this.#safest = { routes, delta };
  }

  /** Whether any day of the latest round got a score. */
  get isScored(): boolean {
    return this.#rounds.at(-1)?.some(({ censor }) => !censor) ?? false;
  }

  /**
   * Earlier routes, if they did clearly better than the latest. Where `dt` is coarse, routes come closer to failing the
   * resolution gate as their gap falls, so once they do fail it, the best rated ones are not safe either.
   */
  get betterRoutes(): Routes | undefined {
    const tooCoarse = this.#recentDays.some(({ censor }) => censor?.gate === "resolution");
    if (!tooCoarse && this.#best.rating < CLEARLY_BETTER * this.#latestRating) return this.#best.routes;
    return tooCoarse || this.#rounds.at(-1)?.some(({ censor }) => censor) ? this.#safest.routes : undefined;
  }

  /**
   * Seconds that the top of a certificate's interval on the excess is unlikely to pass, for the latest routes. It is
   * the top of the 95% prediction interval for the mean of `draws` more days, plus the half width of theirs.
   */
  excessBound(draws: number): number {
    const days = this.#rounds.flat().slice(-MOST_DAYS).map(excessOf);
    const { length } = days;
    if (length < LEAST_DAYS || days.includes(Infinity)) return Infinity;
    const { mean, variance } = moments(days);
    const predicted = tQuantile(length - 1) * Math.sqrt(1 / length + 1 / draws);
    return mean + Math.sqrt(variance) * (predicted + tQuantile(Math.max(1, draws - 1)) / Math.sqrt(draws));
  }
}
