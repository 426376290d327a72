import { routeArrival } from "./field.ts";
import { TOLERANCE } from "./limits.ts";
import { endEdges, targetOf, type Trips } from "./reach.ts";
import { groupBy, sortedBy } from "./rows.ts";
import { BestWalk } from "./search/best-walk.ts";
import { costTable, EdgePrices, type CostTable } from "./search/cost-table.ts";
import { Goal } from "./search/goal.ts";
import { searchGraph, type SearchGraph } from "./search/graph.ts";
import type { Prices } from "./search/prices.ts";
import { Trip } from "./search/trip.ts";
import { TurnPrices, turnTable, type TurnTable } from "./search/turn-prices.ts";
import type { FrozenField, Instance, Measurements, Routes } from "./types.ts";
import { intervalAt } from "./visits.ts";

/** Agents in a batch: the unit of work that a thread takes. */
const BATCH = 256;
const MOST_TO_GAIN = 20;

/** Everything that the search reads, in typed arrays and numbers alone, so that threads can share it. */
export interface Problem {
  trips: Omit<Trips, "successors">;
  depart: Float64Array;
  routes: Routes;
  /** When each agent's own route arrives, on the field. */
  driven: Float64Array;
  /** The agents, with those of one class and destination together. */
  order: Int32Array;
  graphs: SearchGraph[];
  table: CostTable | TurnTable;
  /** In the field's own cells; empty where the convention charges no wait. */
  waits: { dt: number; n_intervals: number; cells: Float64Array };
  walkBound: number;
  budget: number;
}

/** By agent: a bracket on the earliest arrival, which has no width where the search finished. */
export interface Brackets {
  lower: Float64Array;
  upper: Float64Array;
}

/** What a responder saw on the best walks of its batches. */
export interface Findings {
  hops: number;
  measuredHops: number;
  /** The largest gains first. */
  gains: { agent: number; gain: number; walk: number[] }[];
}

/** Without `measurements`, nothing counts as measured. With `looks`, only those agents are priced and searched for. */
export function problemOf(
  instance: Instance,
  routes: Routes,
  field: FrozenField,
  measurements?: Measurements,
  looks?: (agent: number) => boolean,
): Problem {
  const { settings, origin, dest, firstEdge, lastEdge, vehicleClass, outEdges, inEdges, head } = instance;
  const trips = { origin, dest, firstEdge, lastEdge, vehicleClass, outEdges, inEdges };
  const depart = new Float64Array(instance.data.agents.depart);
  const charged = settings.origin_wait_convention === "profile";
  const waits = {
    dt: settings.dt,
    n_intervals: settings.n_intervals,
    cells: charged ? field.originWait : new Float64Array(0),
  };
  const driven = new Float64Array(depart.length);
  const targets = new Int32Array(depart.length);
  for (let agent = 0; agent < depart.length; agent++) {
    targets[agent] = targetOf(trips, agent);
    if (looks && !looks(agent)) continue;
    const enter = entryTime(waits, routes.items[routes.start[agent]], depart[agent]);
    driven[agent] = routeArrival(instance, field, routes, agent, enter);
  }
  const { driving } = field;
  const byTarget = groupBy(targets, instance.nodeIds.length + head.length).items;
  return {
    trips,
    depart,
    routes,
    driven,
    order: sortedBy(looks ? byTarget.filter(looks) : byTarget, vehicleClass, instance.successors.length),
    graphs: instance.successors.map((successors) => searchGraph(head, successors, { byEdge: !!driving })),
    table: driving
      ? turnTable(driving, measurements?.travelTime)
      : costTable(instance, field.cost, measurements?.travelTime),
    waits,
    walkBound: settings.walk_bound,
    budget: settings.walk_count_bound,
  };
}

function entryTime({ dt, n_intervals, cells }: Problem["waits"], edge: number, depart: number): number {
  return cells.length === 0
    ? depart
    : depart + cells[edge * n_intervals + intervalAt(dt, n_intervals, depart)];
}

export function batchCount(problem: Problem): number {
  return Math.ceil(problem.order.length / BATCH);
}

export function mergeFindings(parts: readonly Findings[]): Findings {
  return {
    hops: parts.reduce((sum, part) => sum + part.hops, 0),
    measuredHops: parts.reduce((sum, part) => sum + part.measuredHops, 0),
    gains: largest(parts.flatMap((part) => part.gains)),
  };
}

function largest(gains: Findings["gains"]): Findings["gains"] {
  return gains.sort((a, b) => b.gain - a.gain || a.agent - b.agent).slice(0, MOST_TO_GAIN);
}

/** Sees each agent's best walk, which the next agent's overwrites. */
export type OnWalk = (agent: number, trip: Trip) => void;

/** Finds best responses a batch at a time. A batch's results do not depend on which batches came before. */
export class Responder {
  readonly findings: Findings = { hops: 0, measuredHops: 0, gains: [] };
  private readonly problem: Problem;
  private readonly brackets: Brackets;
  private readonly prices: Prices;
  private readonly trip: Trip;
  private readonly onWalk?: OnWalk;
  private current?: { graph: SearchGraph; goal: Goal; bestWalk: BestWalk };

  constructor(problem: Problem, brackets: Brackets, onWalk?: OnWalk) {
    this.onWalk = onWalk;
    this.problem = problem;
    this.brackets = brackets;
    const { table } = problem;
    this.prices = "driving" in table ? new TurnPrices(table.driving, table.measured) : new EdgePrices(table);
    this.trip = new Trip(problem.walkBound);
  }

  solve(batch: number): void {
    const { order, trips } = this.problem;
    const agents = order.subarray(batch * BATCH, (batch + 1) * BATCH);
    const alike = (a: number, b: number): boolean =>
      targetOf(trips, a) === targetOf(trips, b) && trips.vehicleClass[a] === trips.vehicleClass[b];
    for (let begin = 0, end = 1; begin < agents.length; begin = end++) {
      while (end < agents.length && alike(agents[begin], agents[end])) end++;
      this.solveAlike(agents.subarray(begin, end));
    }
  }

  /** The agents share a class and a destination. */
  private solveAlike(agents: Int32Array): void {
    const { trips, graphs, table, driven, depart, budget } = this.problem;
    const graph = graphs[trips.vehicleClass[agents[0]]];
    if (this.current?.graph !== graph) {
      const goal = new Goal(graph, this.prices, table.cheapest);
      this.current = { graph, goal, bestWalk: new BestWalk(goal, this.trip, budget) };
    }
    const { goal, bestWalk } = this.current;
    let longest = 0;
    for (const agent of agents) longest = Math.max(longest, driven[agent] - depart[agent]);
    goal.aim(endEdges(trips, agents[0]), longest + 1);
    for (const agent of agents) {
      this.begin(agent);
      bestWalk.search();
      this.record(agent);
    }
  }

  /** The walk to beat is the agent's own route. */
  private begin(agent: number): void {
    const { trip } = this;
    const { trips, waits, depart, routes, driven } = this.problem;
    const { start, items } = trips.outEdges;
    const fixed = trips.firstEdge[agent];
    const origin = trips.origin[agent];
    this.prices.setAgent(agent);
    trip.firstCount = 0;
    for (let at = start[origin]; at < start[origin + 1]; at++) {
      if (fixed >= 0 && items[at] !== fixed) continue;
      trip.firstEdges[trip.firstCount] = items[at];
      trip.firstEntries[trip.firstCount++] = entryTime(waits, items[at], depart[agent]);
    }
    trip.hops = 0;
    for (let at = routes.start[agent]; at < routes.start[agent + 1]; at++)
      trip.walk[trip.hops++] = routes.items[at];
    trip.upper = driven[agent];
  }

  private record(agent: number): void {
    const { trip, findings } = this;
    const { driven } = this.problem;
    this.onWalk?.(agent, trip);
    this.brackets.lower[agent] = trip.lower;
    this.brackets.upper[agent] = trip.upper;

    findings.measuredHops += this.prices.measuredHops(trip.walk, trip.hops, trip.entryOf(trip.walk[0]));
    findings.hops += trip.hops;

    const gain = driven[agent] - trip.upper;
    if (gain > TOLERANCE && gain >= (findings.gains[MOST_TO_GAIN - 1]?.gain ?? 0)) {
      findings.gains = largest([...findings.gains, { agent, gain, walk: trip.walk.slice(0, trip.hops) }]);
    }
  }
}
