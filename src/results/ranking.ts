import type { Standing } from "./view.ts";

type Entrant = Pick<Standing, "score" | "atFloor" | "margin">;

export interface Rank {
  /** `null` is unranked. */
  rank: number | null;
  tied: boolean;
  /** Whether the draws cannot tell it from the entrant just above it. */
  closeToPrevious: boolean;
  /** Whether it is behind the best, and the draws cannot tell it from one that is. */
  closeToBest: boolean;
}

/** Best first, the unranked last. Equals share a rank, and the next rank skips past them: 1, 1, 3. */
export function ranked<E extends Entrant>(entrants: readonly E[]): (E & Rank)[] {
  const key = ({ score, atFloor }: Entrant): number =>
    score === null ? Infinity : atFloor ? -Infinity : score;
  const sorted = [...entrants].sort((a, b) =>
    key(a) === key(b) ? (a.score ?? 0) - (b.score ?? 0) : key(a) - key(b),
  );
  const keys = sorted.map(key);
  const best = sorted.filter((_, i) => keys[i] === keys[0]);
  return sorted.map((entrant, i) => {
    const first = keys.indexOf(keys[i]);
    const rank = entrant.score === null ? null : first + 1;
    const closeToPrevious = i > 0 && first === i && !distinguishable(sorted[i - 1], entrant);
    const closeToBest = first > 0 && best.some((leader) => !distinguishable(leader, entrant));
    const tied = rank !== null && keys[first + 1] === keys[i];
    return { ...entrant, rank, tied, closeToPrevious, closeToBest };
  });
}

/**
 * Draws follow from the routes, so two sets of plans have independent ones, and no pairs. The margin of their
 * difference is the root of the summed squares: Welch's t test, with the degrees of freedom of one sample, which
 * keeps its level whatever the two variances.
 */
function distinguishable(a: Entrant, b: Entrant): boolean {
  if (a.score === null || b.score === null || a.margin === undefined || b.margin === undefined) return true;
  return Math.abs(a.score - b.score) > Math.hypot(a.margin, b.margin);
}
