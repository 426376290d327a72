import type { Content, Digest } from "../hash/digest.ts";
import type { Driving, MeasuredDriving } from "./driving.ts";
import type { Rows } from "./rows.ts";

/** An instance's scalar fields, under the names that scenario files and the method use. */
export interface Settings {
  name: string;
  family: string;
  profile: "published" | "standard";
  /** The version of the standard method. Absent for version 1, and in the published profile. */
  method_version?: 2;
  engine: string;
  engine_version: string;
  semantic_config: string;
  seed: number;
  /** Empty on the deterministic track. */
  seed_list: number[];
  dt: number;
  n_intervals: number;
  departure_quantum: number;
  backlog_bound: number;
  /** Sets the floor and the resolution gate in the published profile. */
  floor_seconds: number;
  /** `null`, in the standard profile only, makes the negative control a label that never refuses. */
  separation_factor: number | null;
  replay_deadline_s: number;
  canon_speed_mps: number;
  r3_tolerance_s: number;
  field_semantics: "raw";
  completion_rule: "occupancy_aware";
  origin_wait_convention: "profile" | "agent_symmetric";
  walk_bound: number;
  walk_count_bound: number;
  /** Standard profile: the floor on the gap, and the most that `delta` may be as a share of the mean trip. */
  floor_gap?: number;
  resolution_share?: number;
  /** Version 2: the ordinary days that each seed's plans are replayed on, and the most that one moves a departure. */
  draws?: number;
  departure_jitter_s?: number;
  /** Version 2: scales every edge's flow and storage, for a sample of the demand. */
  capacity_factor?: number;
  /** Native SUMO networks: whether signals and right of way are simulated. */
  junction_control?: boolean;
  /** Version 2, native SUMO networks: vehicles follow each other and change lanes. Absent, roads are queues. */
  model?: "micro";
}

/** Allowed turns, as pairs of edge ids. */
export interface TurnList {
  from: string[];
  to: string[];
}

/** An instance in parallel arrays of plain values: what a scenario gives and what the store holds. */
export interface InstanceData {
  settings: Settings;
  edges: {
    id: string[];
    tail: string[];
    head: string[];
    fftt: number[];
    lanes: number[];
    /** An edge's length is `fftt` times its `speed`, which defaults to `canon_speed_mps`. */
    speed?: number[];
    /** Version 2: vehicles an hour, on all of its lanes together. `null` leaves it to the engine. */
    capacity?: (number | null)[];
  };
  /** Absent: every turn is allowed. */
  turns?: TurnList;
  /** Nodes that a route may start or end at, and never cross. */
  centroids?: string[];
  /** Vehicle classes with turns of their own, in place of `turns`. */
  classes?: Record<string, TurnList>;
  agents: {
    id: string[];
    origin: string[];
    dest: string[];
    depart: number[];
    /** Edge-to-edge trips: the route starts on `first_edge` and ends on first reaching `last_edge`. "" is free. */
    first_edge?: string[];
    last_edge?: string[];
    /** A key of `classes`, or "" for `turns`. */
    class?: string[];
  };
  /** Version 2: the trips in the user's files that are not agents. Those of a matrix may be fractional. */
  unscored?: { background: number; dropped: number };
  /** Files that the engine uses as they are, by name. Only the engine reads them; their digests are hashed. */
  native?: Record<string, Content>;
  /** The trees of unpinned toolchains, by role. */
  toolchains?: Record<string, Digest>;
  /** Where nodes are, for maps. Not in the instance hash, and never given to an engine. */
  coordinates?: { node: string[]; x: number[]; y: number[]; geographic: boolean };
}

/** Checked data with integer ids. Edges and agents are numbered in the order of `data`. */
export interface Instance {
  readonly data: InstanceData;
  readonly settings: Settings;
  readonly hash: string;
  /** Sorted by code point. */
  readonly nodeIds: readonly string[];
  readonly edgeIndex: ReadonlyMap<string, number>;
  readonly agentIndex: ReadonlyMap<string, number>;
  readonly tail: Int32Array;
  readonly head: Int32Array;
  readonly origin: Int32Array;
  readonly dest: Int32Array;
  /** By agent; -1 is free. */
  readonly firstEdge: Int32Array;
  readonly lastEdge: Int32Array;
  /** By agent, an index into `successors`. */
  readonly vehicleClass: Int32Array;
  /** For each node, the edges that leave it and the edges that reach it. */
  readonly outEdges: Rows;
  readonly inEdges: Rows;
  /**
   * For each edge, the edges that may follow it, in rising order, after turns and centroids.
   * Class 0 is `turns`; the keys of `classes` follow, sorted by code point.
   */
  readonly successors: readonly Rows[];
}

/** Route plans as they were handed in, by a user or by a built-in solver. Nothing here is checked yet. */
export interface Submission {
  agent: string[];
  depart: number[];
  /** Edge ids. Agents with the same route may share one array. */
  route: (readonly string[])[];
  /** What the solver claims that each agent experienced, to be held against the replay. */
  experienced?: { arrival: number[]; time: number[]; delay: number[] };
}

/** Plans that passed G2: a row of edges for each of the instance's agents. */
export type Routes = Rows;

/** What a replay measured, in cell `edge * n_intervals + interval`. */
export interface Measurements {
  /** The mean travel time; NaN where nothing was measured. */
  travelTime: Float64Array;
  /** Positive where the record shows the edge occupied. */
  occupancy: Float32Array;
  inflow: Int32Array;
  outflow: Int32Array;
}

/** A replay as read from the engine's output, in scenario time. Arrays are by agent; NaN is "never". */
export interface Trace {
  /** The scheduled departure, as the engine had it. */
  depart: Float64Array;
  /** The wait from then until entering the first edge. */
  delay: Float64Array;
  arrival: Float64Array;
  /** Door to door, the delay included. */
  experienced: Float64Array;
  /** The routes really driven, if the engine reports them. */
  driven?: Routes;
  /** The edge that each agent was on at the horizon, or -1, if the engine reports it. */
  stuckOn?: Int32Array;
  /** The sum of each agent's visits, or NaN if they are not contiguous, where the field is built from visits. */
  visitTime?: Float64Array;
  /** How many times a blocked vehicle jumped ahead, in a solver's run that allows it. */
  teleports?: number;
  /** The most seconds by which the engine's rounding can start a trip early. Default: 0. */
  earlyStart?: number;
  /** Present if the traffic met a known fault of the engine, so that it cannot be scored. */
  censor?: Censor;
  measurements: Measurements;
  /** Present where vehicles differ or meet signals, and the method prices each driver. */
  driving?: MeasuredDriving;
}

/** Why plans get no score. It is a returned value, never thrown, and holds no log text. */
export interface Censor {
  gate: "G1" | "G2" | "G3" | "G4" | "resolution" | "score" | "crash" | "deadline";
  /** The first agent or edge that failed the gate. */
  offender: string | null;
  message: string;
  /** What to change. */
  advice: string;
}

/** The cost of entering each edge in each interval, and the wait to start on it, in `Measurements`' cells. */
export interface FrozenField {
  cost: Float64Array;
  originWait: Float64Array;
  /** If present, it prices the routes, and `cost` is only the mean over all vehicles. */
  driving?: Driving;
}

/** Where the gap comes from. It is reported beside a certificate and never gates. */
export interface Analysis {
  br_coverage: number;
  mean_trip_s: number;
  by_departure: { start_s: number; agents: number; rg_d1: number }[];
  /** Every pair, the one with most time to gain first. */
  by_od: { origin: string; dest: string; agents: number; rg_d1: number; gain_s: number }[];
  most_to_gain: {
    agent: string;
    cost_s: number;
    best_cost_s: number;
    route: string[];
    best_route: string[];
  }[];
}
