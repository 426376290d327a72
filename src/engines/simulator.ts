import type { Outputs, RunDigest, Step } from "../exec/step.ts";
import type { FrozenField, Instance, Routes, Trace } from "../substrate/types.ts";

/** An engine, opened on one instance under one seed. */
export interface Simulator {
  /** The runs that `open` made. Evaluations link to them. */
  readonly setup: RunDigest[];
  /**
   * The step that drives these routes with no replanning. `day` is the instance, or one of its draws. Only a solver
   * gives `teleportAfter`: the seconds after which a blocked vehicle jumps ahead, in an engine that can gridlock.
   */
  replay(routes: Routes, day: Instance, teleportAfter?: number): Step<Trace>;
  /** A replay's outputs under their names on the canonical hash's surface. */
  hashSurface(outputs: Outputs): Outputs;
  /** R3: holds our costs of the driven routes against a second account of them. */
  crossCheck(routes: Routes, trace: Trace, field: FrozenField): Promise<CrossCheck>;
  /** What a reader of the certificate must know, such as signals that were ignored. */
  readonly caveats: string[];
}

export interface CrossCheck {
  runs: RunDigest[];
  /** For each agent, the absolute disagreement in seconds. */
  errors: Float64Array;
  /** How many agents were checked, if not all. The others have no error. */
  checked?: number;
}

/** The cross-check of an engine with no router to ask: the visits that make the field must add up to each trip's time. */
export function checkVisits(_routes: Routes, { visitTime, experienced, delay }: Trace): Promise<CrossCheck> {
  const errors = visitTime!.map((time, agent) => Math.abs(time - (experienced[agent] - delay[agent])));
  return Promise.resolve({ runs: [], errors });
}
