import type { Progress } from "../base/progress.ts";
import type { Certified, Workspace } from "../certify/workspace.ts";
import type { Dependencies } from "../fetch/dependencies.ts";
import type { Sources } from "../formats/sources.ts";
import type { CountSummary } from "../results/counts/summary.ts";
import type { EquilibriumSummary } from "../results/equilibrium/summary.ts";
import type { ScenarioDocument } from "../scenario/document.ts";
import type { BuildRequest } from "./request.ts";

/** Toolchains by role, and pinned files by name. */
export interface Needs {
  roles: readonly string[];
  files: readonly string[];
}

/** One kind of scenario: equilibrium.ts, counts.ts or study.ts. */
export interface Task {
  needs(document: ScenarioDocument, sources: Sources): Needs | Promise<Needs>;
  load(document: ScenarioDocument, sources: Sources, dependencies: Dependencies): Promise<Loaded>;
}

/** A scenario that has passed every check that needs no engine. Any number of requests can share it. */
export interface Loaded {
  name: string;
  /** The hash of the instance, the count task or the study's instances. */
  hash: string;
  needs: Needs;
  /** Checks a request, and reads the files that it names. */
  enter(request: BuildRequest & { programs?: boolean }): Promise<Entry>;
}

export interface Entry {
  /** A study's cells, by name. */
  cells?: string[];
  /** What a build would censor in the user's plans or estimate, as far as that is known with no engine. */
  censor(): Promise<EarlyCensor | null>;
  /**
   * Solves or estimates, unless the request brought the answer, and certifies. What all entries on the scenario
   * need is done once for each `shared` workspace, and the rest in the entry's `own`.
   */
  build(own: Workspace, shared: Workspace): Promise<Built>;
}

export interface Built extends Certified {
  /** How many the solver or the estimator ran. Absent if there was none. */
  simulations?: number;
}

export type EarlyCensor = NonNullable<(EquilibriumSummary | CountSummary)["censor"]>;

export function allNeeds(needs: readonly Needs[]): Needs {
  return {
    roles: [...new Set(needs.flatMap(({ roles }) => roles))],
    files: [...new Set(needs.flatMap(({ files }) => files))],
  };
}

/** Progress that says which of several builds it belongs to. */
export function withPrefix(name: string, progress: Progress): Progress {
  return (event) => {
    if ("label" in event) progress({ ...event, label: `${name}: ${event.label}` });
    else if ("message" in event) progress({ ...event, message: `${name}: ${event.message}` });
    else progress(event);
  };
}
