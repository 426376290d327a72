import type { Content } from "../../../hash/digest.ts";
import type { CountSettings, Pair } from "../../../substrate/counts/task.ts";

/** Every trip has this type, which the additional file may define. */
export const VEHICLE_TYPE = "DEFAULT_VEHTYPE";

/** Where a pair's trips start and end. SUMO chooses the way between, as traffic stands. */
export interface Route {
  first: string;
  last: string;
  /** The way that estimators assume, if the task gives one. */
  edges?: readonly string[];
}

export interface WeightedEdge {
  edge: string;
  weight: number;
}

export interface Zone {
  sources: WeightedEdge[];
  sinks: WeightedEdge[];
}

/** What SUMO needs to turn a demand vector into link counts. It holds no real count. */
export interface CountModel {
  settings: CountSettings;
  pairs: readonly Pair[];
  network: Content;
  /** A TAZ file, and what it holds. */
  zoneFile: Content;
  zones: ReadonlyMap<string, Zone>;
  /** One for each pair, in place of the edges that od2trips draws from its zones. */
  routes: readonly Route[] | undefined;
  /** The elements of the task's additional file, as XML, without its outputs. */
  additional: readonly string[];
}
