import { sum } from "../base/arithmetic.ts";
import { FaultError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { analyse, type Costs } from "./analysis.ts";
import type { Brackets, Findings, Problem } from "./best-responses.ts";
import { TOLERANCE } from "./limits.ts";
import type { Metrics } from "./metrics.ts";
import { fieldError } from "./replay-gates.ts";
import { SEARCH_VERSION } from "./search/best-walk.ts";
import type { Analysis, Censor, FrozenField, Instance, Trace } from "./types.ts";

export interface Score {
  metrics: Metrics;
  analysis: Analysis;
  /** The search's version, if an agent is unresolved: only then do the numbers depend on it. */
  search: string | null;
}

/** Turns finished best responses into RG_D1. Every sum is in the order of the instance's agents. */
export function scoreOf(
  instance: Instance,
  trace: Trace,
  field: FrozenField,
  problem: Problem,
  brackets: Brackets,
  findings: Findings,
): Score | { censor: Censor } {
  const { settings } = instance;
  const symmetric = settings.origin_wait_convention === "agent_symmetric";
  const costsOf = (arrivals: Float64Array): Float64Array => {
    const costs = new Float64Array(arrivals.length);
    for (let agent = 0; agent < costs.length; agent++) {
      costs[agent] = (symmetric ? trace.delay[agent] : 0) + (arrivals[agent] - problem.depart[agent]);
    }
    return costs;
  };
  const costs: Costs = {
    driven: costsOf(problem.driven),
    best: costsOf(brackets.lower),
    found: costsOf(brackets.upper),
  };

  const count = costs.driven.length;
  let improvers = 0;
  let unresolved = 0;
  let maxBacklog = 0;
  for (let agent = 0; agent < count; agent++) {
    const gain = costs.driven[agent] - costs.best[agent];
    if (!(gain >= -TOLERANCE)) {
      throw new FaultError(
        `The best response of agent ${quoted(instance.data.agents.id[agent])} costs ${costs.best[agent]} s, ` +
          `more than the ${costs.driven[agent]} s of its own route. The search is at fault; please report it.`,
      );
    }
    if (gain > TOLERANCE) improvers++;
    if (brackets.lower[agent] < brackets.upper[agent]) unresolved++;
    maxBacklog = Math.max(maxBacklog, trace.delay[agent]);
  }

  const tstt = sum(costs.driven);
  if (tstt <= TOLERANCE) {
    const message = "The routes cost no time at all, so there is no share of it to save.";
    return {
      censor: { gate: "score", offender: null, message, advice: "Check the unit of the edges' fftt." },
    };
  }
  const gap = (tstt - sum(costs.best)) / tstt;
  const floorGap = settings.floor_gap ?? settings.floor_seconds / (tstt / count);
  return {
    metrics: {
      feasible: 1,
      rg_d1: gap,
      rg_d1_lower: (tstt - sum(costs.found)) / tstt,
      n_unresolved: unresolved,
      floor_gap: floorGap,
      sub_floor: Number(gap < floorGap),
      n_improvers: improvers,
      tstt,
      mean_backlog: sum(trace.delay) / count,
      max_backlog: maxBacklog,
      delta: fieldError(instance, problem.routes, trace, field).delta,
    },
    analysis: analyse(instance, problem.routes, costs, findings),
    search: unresolved > 0 ? SEARCH_VERSION : null,
  };
}
