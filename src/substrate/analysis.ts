import { sum } from "../base/arithmetic.ts";
import type { Findings } from "./best-responses.ts";
import { groupBy, rowOf, sortedBy } from "./rows.ts";
import type { Analysis, Instance, Routes } from "./types.ts";
import { intervalOf } from "./visits.ts";

/** By agent: its own route's cost, the proven least cost, and the cost of the best route found. */
export interface Costs {
  driven: Float64Array;
  best: Float64Array;
  found: Float64Array;
}

export function analyse(instance: Instance, routes: Routes, costs: Costs, findings: Findings): Analysis {
  const { agents, edges } = instance.data;
  return {
    // The reference takes this of the driven routes, where it is always 1. Ours is of the best walks. It depends on how
    // ties are broken, so it stays out of the certificate.
    br_coverage: findings.measuredHops / findings.hops,
    mean_trip_s: sum(costs.driven) / costs.driven.length,
    by_departure: byDeparture(instance, costs),
    by_od: byPair(instance, costs),
    most_to_gain: findings.gains.map(({ agent, walk }) => ({
      agent: agents.id[agent],
      cost_s: costs.driven[agent],
      best_cost_s: costs.found[agent],
      route: Array.from(rowOf(routes, agent), (edge) => edges.id[edge]),
      best_route: walk.map((edge) => edges.id[edge]),
    })),
  };
}

function gapOf(agents: Int32Array, { driven, best }: Costs): { rg_d1: number; gain_s: number } {
  let total = 0;
  let gain = 0;
  for (let i = 0; i < agents.length; i++) {
    total += driven[agents[i]];
    gain += driven[agents[i]] - best[agents[i]];
  }
  return { rg_d1: total > 0 ? gain / total : 0, gain_s: gain };
}

function byDeparture({ data, settings, origin }: Instance, costs: Costs): Analysis["by_departure"] {
  const intervals = origin.map((_, agent) => intervalOf(settings, data.agents.depart[agent]));
  const groups = groupBy(intervals, settings.n_intervals);
  const rows: Analysis["by_departure"] = [];
  for (let interval = 0; interval < settings.n_intervals; interval++) {
    const agents = rowOf(groups, interval);
    if (agents.length === 0) continue;
    rows.push({ start_s: interval * settings.dt, agents: agents.length, rg_d1: gapOf(agents, costs).rg_d1 });
  }
  return rows;
}

function byPair({ nodeIds, origin, dest }: Instance, costs: Costs): Analysis["by_od"] {
  const order = sortedBy(groupBy(dest, nodeIds.length).items, origin, nodeIds.length);
  const rows: Analysis["by_od"] = [];
  for (let begin = 0, end = 1; begin < order.length; begin = end++) {
    const [from, to] = [origin[order[begin]], dest[order[begin]]];
    while (end < order.length && origin[order[end]] === from && dest[order[end]] === to) end++;
    const { rg_d1, gain_s } = gapOf(order.subarray(begin, end), costs);
    rows.push({ origin: nodeIds[from], dest: nodeIds[to], agents: end - begin, rg_d1, gain_s });
  }
  return rows.sort((a, b) => b.gain_s - a.gain_s);
}
