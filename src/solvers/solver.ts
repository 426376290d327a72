import type { Curve } from "../certify/equilibrium/nodes.ts";
import type { Trial } from "../certify/equilibrium/trial.ts";
import type { Routes, Settings, Submission } from "../substrate/types.ts";

/** What a solver is asked to do. */
export interface Brief {
  /** The most simulations that it may run. A published profile counts as its tool does. */
  iterations: number;
  /** It may stop once it expects the plans to meet this `--max-gap`. */
  maxGap: number | null;
  /** Routes to start from, in place of all or nothing. */
  start?: Routes;
}

export interface Solution {
  plans: Submission;
  /** The gap by simulation, if the solver measured it. */
  curve: Curve;
  /** How many it ran, if that can be fewer than its `iterations`. */
  simulations?: number;
}

/** Finds route plans. It is untrusted: they are certified as anyone's would be. */
export interface Solver {
  /** As `--solver` takes it. */
  name: string;
  /**
   * Raise it whenever the solver may give other plans than it did in a release. `verify --replay` solves again only
   * with the revision that a certificate names. A published profile's solver is part of its method, and has none.
   */
  revision?: number;
  profile: Settings["profile"];
  /** The one engine whose own programs it runs. With none, it runs on any. */
  engine?: string;
  iterations: { least: number; default: number };
  /** A build loads only the code of the solver that it uses. */
  load(): Promise<SolverCode>;
}

export interface SolverCode {
  solve: (trial: Trial, brief: Brief) => Promise<Solution>;
  /** The negative control's plans, where the profile takes them from the engine's own router. */
  allOrNothing?: (trial: Trial) => Promise<Submission>;
}
