import type { Certified, Workspace } from "../certify/workspace.ts";
import { Dependencies } from "../fetch/dependencies.ts";
import { Sources } from "../formats/sources.ts";
import type { Summary } from "../results/summary.ts";
import type { ScenarioDocument } from "../scenario/document.ts";
import type { BuildRequest } from "./request.ts";

/** Toolchains by role, and pinned files by name. */
export interface Needs {
  roles: readonly string[];
  files: readonly string[];
}

/** A scenario and a request that have passed every check that needs no engine. */
export interface Loaded {
  name: string;
  /** The instance's hash, or the count task's. */
  hash: string;
  needs: Needs;
  /** What a build would censor in the user's plans or estimate, as far as that is known with no engine. */
  censor(): Promise<EarlyCensor | null>;
}

export type EarlyCensor = NonNullable<Summary["censor"]>;

/** One kind of scenario. equilibrium.ts and counts.ts are the two. */
export interface Task<Scenario extends Loaded = Loaded> {
  needs(document: ScenarioDocument, sources: Sources): Needs;
  load(
    document: ScenarioDocument,
    request: BuildRequest,
    sources: Sources,
    dependencies: Dependencies,
  ): Promise<Scenario>;
  /** Solves or estimates, unless the request brought the answer, and certifies. */
  build(scenario: Scenario, workspace: Workspace, dependencies: Dependencies): Promise<Certified>;
}
