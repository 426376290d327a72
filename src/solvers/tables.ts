// What a user's solver is told of an instance and of a simulation, as CSV in the user's ids. `tabench inputs`,
// `tabench simulate` and `--solver exec:` all write these tables, and docs/own-solver.md describes them.
import { byCodePoint } from "../base/text.ts";
import type { DrivenDay } from "../certify/equilibrium/replay.ts";
import { findBetterWalks } from "../certify/reroute.ts";
import type { Workspace } from "../certify/workspace.ts";
import { csvCell, type Cell } from "../formats/table-writer.ts";
import { utf8, type Chunks } from "../hash/digest.ts";
import { routeText } from "../scenario/plans.ts";
import { problemOf } from "../substrate/best-responses.ts";
import { frozenField } from "../substrate/field.ts";
import { scoreOf } from "../substrate/gap.ts";
import { checkReplay } from "../substrate/replay-gates.ts";
import { rowOf } from "../substrate/rows.ts";
import type { Censor, FrozenField, Instance, Routes, Trace } from "../substrate/types.ts";

/** Files by name. Each is made as it is read, so a large one is never in memory whole. */
export type Tables = Record<string, Chunks>;

export const BEST_RESPONSES = "best-responses.csv";
export const SIMULATION_TABLES = ["field.csv", "trips.csv", "volumes.csv", BEST_RESPONSES] as const;

const CHUNK_LENGTH = 1 << 18;

export function instanceTables(instance: Instance): Tables {
  const { edges, agents } = instance.data;
  const { first_edge, last_edge } = agents;
  const { capacity_factor = 1 } = instance.settings;
  return {
    "edges.csv": table(
      "edge,from,to,fftt,lanes,capacity",
      rows(edges.id, (id, i) => [
        id,
        edges.tail[i],
        edges.head[i],
        edges.fftt[i],
        edges.lanes[i],
        (edges.capacity?.[i] ?? 0) * capacity_factor || null,
      ]),
    ),
    "turns.csv": table("from,to,class", turnLines(instance)),
    "agents.csv": table(
      "agent,origin,dest,depart,first_edge,last_edge,class",
      rows(agents.id, (id, i) => [
        ...[id, agents.origin[i], agents.dest[i], agents.depart[i]],
        ...[first_edge?.[i] ?? null, last_edge?.[i] ?? null, agents.class?.[i] ?? null],
      ]),
    ),
  };
}

function* turnLines({ data, successors }: Instance): Generator<string> {
  const { id } = data.edges;
  const classes = ["", ...Object.keys(data.classes ?? {}).sort(byCodePoint)];
  for (const [number, turns] of successors.entries()) {
    for (const edge of id.keys()) {
      for (const next of rowOf(turns, edge)) yield line([id[edge], id[next], classes[number]]);
    }
  }
}

/** Routes as `--plans` reads them. */
export function plansTable(instance: Instance, routes: Routes): Chunks {
  const plan = planWriter(instance);
  return table(
    "agent,depart,route",
    rows(instance.data.agents.id, (_, agent) => plan(agent, rowOf(routes, agent))),
  );
}

function planWriter({ data }: Instance): (agent: number, route: ArrayLike<number>) => Cell[] {
  const words = data.edges.id.map((id) => routeText([id]));
  return (agent, route) => {
    let text = words[route[0]];
    for (let hop = 1; hop < route.length; hop++) text += ` ${words[route[hop]]}`;
    return [data.agents.id[agent], data.agents.depart[agent], text];
  };
}

export interface Observation {
  tables: Tables;
  /** The first gate that this day fails. The tables are there all the same. */
  censor: Censor | null;
  /** `null` after a censor, or without best responses. */
  gap: number | null;
  /** Whether a route costs the sum of the field's times. It does not where each driver has prices of its own. */
  costs_from_field: boolean;
}

/** The tables of a simulation of `instance`, on itself or on one of its draws. */
export async function observe(
  workspace: Workspace,
  instance: Instance,
  { day, routes, trace }: DrivenDay & { trace: Trace },
  { bestResponses }: { bestResponses: boolean },
): Promise<Observation> {
  const field = frozenField(day, routes, trace);
  const censor = checkReplay(day, undefined, routes, trace, field, { exempt: false }) ?? null;
  const tables: Tables = {
    "field.csv": table("edge,start,end,time,origin_wait", fieldLines(day, field)),
    "trips.csv": table("agent,depart,origin_wait,arrival,time,stuck_on", tripLines(day, trace)),
    "volumes.csv": table("edge,start,end,entered,left", volumeLines(day, trace)),
  };
  const observed = { tables, censor, gap: null, costs_from_field: !field.driving };
  if (!bestResponses) return observed;

  const problem = problemOf(day, routes, field, trace.measurements);
  const { depart, driven } = problem;
  const better = new Map<number, number[]>();
  // In a jam, proving a route the best can take very long, and there is no gap for it to serve.
  const budget = censor?.gate === "G3" ? 0 : problem.budget;
  const { brackets, findings } = await workspace.jobs.mainThread(() =>
    findBetterWalks({ ...problem, budget }, (agent, walk) => better.set(agent, walk), workspace.signal),
  );

  // The departures are the scenario's and not the day's, so that the table is a set of plans as it stands.
  const plan = planWriter(instance);
  const ownWait = day.settings.origin_wait_convention === "agent_symmetric";
  tables[BEST_RESPONSES] = table(
    "agent,depart,route,cost,driven_cost",
    rows(day.data.agents.id, (_, agent) => {
      const cost = (arrival: number): number =>
        ((ownWait && trace.delay[agent]) || 0) + (arrival - depart[agent]);
      const route = better.get(agent) ?? rowOf(routes, agent);
      return [...plan(agent, route), cost(brackets.upper[agent]), cost(driven[agent])];
    }),
  );
  const score = censor ? { censor } : scoreOf(day, trace, field, problem, brackets, findings);
  return { ...observed, ...("censor" in score ? score : { gap: score.metrics.rg_d1! }) };
}

function fieldLines(day: Instance, { cost, originWait }: FrozenField): Iterable<string> {
  const { fftt } = day.data.edges;
  return cellLines(day, (cell, edge) =>
    cost[cell] !== fftt[edge] || originWait[cell] !== 0 ? `${cost[cell]},${originWait[cell]}` : undefined,
  );
}

function volumeLines(day: Instance, { measurements: { inflow, outflow } }: Trace): Iterable<string> {
  return cellLines(day, (cell) =>
    inflow[cell] || outflow[cell] ? `${inflow[cell]},${outflow[cell]}` : undefined,
  );
}

/** A line for each edge and interval that has `values`. Most of a horizon is empty road, which gets none. */
function* cellLines(
  { data, settings: { dt, n_intervals } }: Instance,
  values: (cell: number, edge: number) => string | undefined,
): Generator<string> {
  const spans = Array.from(
    { length: n_intervals },
    (_, interval) => `${interval * dt},${(interval + 1) * dt}`,
  );
  for (const [edge, id] of data.edges.id.entries()) {
    const name = line([id]);
    for (let interval = 0; interval < n_intervals; interval++) {
      const text = values(edge * n_intervals + interval, edge);
      if (text) yield `${name},${spans[interval]},${text}`;
    }
  }
}

function tripLines({ data }: Instance, { delay, arrival, experienced, stuckOn }: Trace): Iterable<string> {
  // Engines keep times to a millisecond or coarser, so further digits are only the error of a subtraction.
  const time = (seconds: number): Cell => (Number.isNaN(seconds) ? null : Math.round(seconds * 1e6) / 1e6);
  return rows(data.agents.id, (id, agent) => [
    id,
    ...[data.agents.depart[agent], delay[agent], arrival[agent], experienced[agent]].map(time),
    data.edges.id[stuckOn?.[agent] ?? -1] ?? null,
  ]);
}

function* rows(ids: readonly string[], cells: (id: string, index: number) => Cell[]): Generator<string> {
  for (let index = 0; index < ids.length; index++) yield line(cells(ids[index], index));
}

function line(cells: readonly Cell[]): string {
  return cells.map((cell) => csvCell(cell, { forPrograms: true })).join(",");
}

function* table(header: string, lines: Iterable<string>): Generator<Uint8Array> {
  let text = `${header}\n`;
  for (const next of lines) {
    text += `${next}\n`;
    if (text.length < CHUNK_LENGTH) continue;
    yield utf8(text);
    text = "";
  }
  yield utf8(text);
}
