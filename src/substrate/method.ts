// The versions of the equilibrium method. They share all of their code but for the choices named here. A
// released row never changes: test/released holds certificates that every later release must verify.
import type { Settings } from "./types.ts";

export interface Method {
  /** As a certificate records it. */
  version: 1 | 2;
  /** Whether an edge that nobody enters is still known to hold the vehicles that are on it. */
  keepsQueues: boolean;
  /** Whether the negative control, whose plans are meant to be bad, skips the backlog and resolution gates. */
  exemptsControl: boolean;
  /** Whether the certifier finds the control's plans itself. If not, they are the built-in solver's first. */
  ownControl: boolean;
  /** Whether the score is the mean over draws, and is judged by its excess. If not, it is one exact replay's gap. */
  draws: boolean;
  /**
   * Whether a replay ends once a vehicle has been stuck for long. If not, it goes on to the horizon. SUMO's traffic
   * differs slightly between the two, because watching for gridlock wakes blocked vehicles at other times.
   */
  stopsAtGridlock: boolean;
  /** Whether each driver is priced by its own speed and the lights that it meets. If not, all pay an edge's mean time. */
  pricesDrivers: boolean;
}

const PUBLISHED: Method = {
  version: 1,
  keepsQueues: false,
  exemptsControl: false,
  ownControl: false,
  draws: false,
  stopsAtGridlock: false,
  pricesDrivers: false,
};
const STANDARD_1: Method = { ...PUBLISHED, keepsQueues: true, exemptsControl: true };
const STANDARD_2: Method = {
  ...STANDARD_1,
  version: 2,
  ownControl: true,
  draws: true,
  stopsAtGridlock: true,
  pricesDrivers: true,
};

export function methodOf({ profile, method_version }: Pick<Settings, "profile" | "method_version">): Method {
  if (profile === "published") return PUBLISHED;
  return method_version === 2 ? STANDARD_2 : STANDARD_1;
}

/** Whether a build would now use a later version. Such a certificate still verifies. */
export function isOutdated(settings: Pick<Settings, "profile" | "method_version">): boolean {
  return methodOf(settings) === STANDARD_1;
}
