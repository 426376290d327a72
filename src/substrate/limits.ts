import type { Settings } from "./types.ts";

/** Every gate's tolerance, in seconds. */
export const TOLERANCE = 1e-6;

/**
 * A vehicle that has been blocked for this many seconds is in a gridlock. On roads scaled down for a sample, each
 * vehicle stands for several, and waits that many times as long for its turn.
 */
export function gridlockSeconds({ capacity_factor = 1 }: Pick<Settings, "capacity_factor">): number {
  return Math.round(900 / Math.min(capacity_factor, 1));
}

/** The largest instance that is accepted. */
export const LIMITS = {
  edges: 2_000_000,
  agents: 10_000_000,
  turns: 20_000_000,
  /** Edges times intervals. A replay's measurements and its field take about 50 bytes a cell. */
  cells: 50_000_000,
  horizon_s: 1_000_000,
  lanes: 4000,
  /** The least and the most. */
  capacity_factor: [0.001, 1000],
  classes: 100,
  seeds: 1000,
  draws: 1000,
  departure_jitter_s: 3600,
} as const;
