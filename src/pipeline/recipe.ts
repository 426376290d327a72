import { InputError } from "../base/errors.ts";
import type { Dependencies } from "../fetch/dependencies.ts";
import type { Digest } from "../hash/digest.ts";
import type { Metrics, Submission } from "../substrate/types.ts";
import type { Workspace } from "../certify/workspace.ts";

/** The options that can change a result. A recipe refuses those that are not for its kind of scenario. */
export interface Request {
  /** Plans to certify in place of the solver's: a file, a folder of `seed-N` files, or one submission a seed. */
  plans?: string | Submission | Submission[];
  iterations?: number;
  /** Stop solving once the gap is at most this. The result says whether it was met. */
  maxGap?: number;
  /** A demand estimate to certify: a CSV file, or one flow for each of the task's pairs. */
  od?: string | number[];
  estimator?: string;
  /** The most simulations that an estimator may ask for. */
  budget?: number;
}

/** A loaded scenario, and how to certify it. */
export interface Recipe {
  name: string;
  /** Toolchains by role, and pinned files by name. */
  needs: { roles: readonly string[]; files: readonly string[] };
  /** Checks the scenario and the request, with no engine, and gives the instance or task hash. */
  prepare(request: Request, dependencies: Dependencies): Promise<Prepared>;
}

export interface Prepared {
  hash: string;
  build(workspace: Workspace): Promise<Built>;
}

export interface Built {
  certificate: Digest;
  /** A node of what the build learned beside the certificate. */
  notes: Digest;
  /**
   * `always`: the same files and request give it again, so a repeat build may skip the recipe.
   * `once`: a good certificate that must be worked out each time, as after a crash or a user's program.
   * `never`: a censor for time. It depends on the machine, so it is reported and gets no certificate.
   */
  holds: "always" | "once" | "never";
}

/** What every kind of result has. */
export interface SummaryBase {
  scenario: string;
  status: "certified" | "censored";
  certificate: Digest | null;
  instance_hash: string;
  metrics: Metrics;
  /** What a reader must know, in sentences. */
  caveats: string[];
}

/** An option that would be ignored is a mistake. `purpose` is the kind of scenario that does take it. */
export function refuseOptions(request: Request, keys: (keyof Request)[], purpose: string): void {
  const given = keys.find((key) => request[key] !== undefined);
  if (given === undefined) return;
  const flag = given.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`);
  throw new InputError(`--${flag} is for ${purpose}, which this scenario is not. Leave it out.`);
}
