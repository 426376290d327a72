import type { Outputs, Step } from "../exec/step.ts";
import type { Digest } from "../hash/digest.ts";
import type { FrozenField, Routes, Submission, Trace } from "../substrate/types.ts";

export interface Simulator {
  /** The runs that `open` made. Evaluations link to them. */
  readonly setup: Digest[];
  /** The built-in solver's states, in order. The published profile needs only the last; the standard one scores all. */
  solve(iterations: number): AsyncIterable<Iterate>;
  /** The engine runs that `solve` takes, if it is not one. Only the estimate of the time left uses it. */
  solverRuns?(iterations: number): number;
  /** The step that drives these routes with no replanning. */
  replay(routes: Routes): Step<Trace>;
  /** A replay's outputs under their names on the canonical hash's surface. */
  hashSurface(outputs: Outputs): Outputs;
  /** R3: holds our costs of the driven routes against a second account of them. */
  crossCheck(routes: Routes, trace: Trace, field: FrozenField): Promise<CrossCheck>;
  /** What a reader of the certificate must know, such as signals that were ignored. */
  readonly caveats: string[];
}

export interface Iterate {
  /** Counted as `--iterations` is: `solve(iteration)` would end here. */
  iteration: number;
  plans(): Promise<Submission>;
  /** The solver's own simulation of these plans, if it has the replay's options. */
  trace?(): Promise<Trace>;
}

export interface CrossCheck {
  runs: Digest[];
  /** For each agent, the absolute disagreement in seconds. */
  errors: Float64Array;
}
