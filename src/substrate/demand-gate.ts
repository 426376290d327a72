import { counted, quoted } from "../base/text.ts";
import { TOLERANCE } from "./limits.ts";
import { rowHas } from "./rows.ts";
import type { Censor, Instance, Routes, Submission } from "./types.ts";

interface Fault {
  fault: string;
  advice: string;
}

const ONE_PLAN_EACH = "Give exactly one plan for each of the scenario's agents, under the same id.";

/**
 * G2, demand: exactly the instance's agents, each at its own departure, on a legal walk.
 *
 * A route may pass its destination and come back. It is charged in full, and the part up to the first
 * arrival is a walk that the best response tries, so the best response never costs more.
 */
export function checkDemand(
  instance: Instance,
  submission: Submission,
): { routes: Routes } | { censor: Censor } {
  const { id: ids, depart } = instance.data.agents;
  const censor = (id: string, { fault, advice }: Fault): { censor: Censor } => ({
    censor: { gate: "G2", offender: id, message: `Agent ${quoted(id)} ${fault}.`, advice },
  });

  const planOf = new Int32Array(ids.length).fill(-1);
  for (let plan = 0; plan < submission.agent.length; plan++) {
    const id = submission.agent[plan];
    const agent = ids[plan] === id ? plan : instance.agentIndex.get(id);
    if (agent === undefined) return censor(id, { fault: "is not in the scenario", advice: ONE_PLAN_EACH });
    if (planOf[agent] >= 0) return censor(id, { fault: "has two plans", advice: ONE_PLAN_EACH });
    planOf[agent] = plan;
  }
  if (submission.agent.length < ids.length) {
    const covered = `the plans cover ${counted(submission.agent.length, "agent")} of ${ids.length}`;
    return censor(ids[planOf.indexOf(-1)], { fault: `has no plan: ${covered}`, advice: ONE_PLAN_EACH });
  }

  const start = new Int32Array(ids.length + 1);
  for (let agent = 0; agent < ids.length; agent++) {
    start[agent + 1] = start[agent] + submission.route[planOf[agent]].length;
  }
  const routes = { start, items: new Int32Array(start[ids.length]) };
  for (let agent = 0; agent < ids.length; agent++) {
    const plan = planOf[agent];
    if (!(Math.abs(submission.depart[plan] - depart[agent]) <= TOLERANCE)) {
      const late =
        submission.depart[plan] > depart[agent]
          ? " A simulator's output has the times at which vehicles got in: with SUMO's --vehroute-output, add --vehroute-output.intended-depart."
          : "";
      return censor(ids[agent], {
        fault: `departs at ${submission.depart[plan]} s in the plans and at ${depart[agent]} s in the scenario`,
        advice: `Departures are fixed, and only routes are a solver's to choose. Keep the scenario's times.${late}`,
      });
    }
    const route = submission.route[plan];
    const fault = numberRoute(instance, route, routes, agent) ?? checkWalk(instance, route, routes, agent);
    if (fault) return censor(ids[agent], fault);
  }
  return { routes };
}

/** Fills the agent's row of `routes`. */
function numberRoute(
  instance: Instance,
  route: readonly string[],
  routes: Routes,
  agent: number,
): Fault | undefined {
  const bound = instance.settings.walk_bound;
  if (route.length === 0)
    return { fault: "has an empty route", advice: "List its edges, from origin to destination." };
  if (route.length > bound) {
    return {
      fault: `has a route of ${route.length} edges, and walk_bound is ${bound}`,
      advice: "Shorten the route, or raise walk_bound in the scenario.",
    };
  }
  for (let hop = 0; hop < route.length; hop++) {
    const edge = instance.edgeIndex.get(route[hop]);
    if (edge === undefined) {
      return {
        fault: `drives on ${quoted(route[hop])}, which is no edge of the network`,
        advice: "Write routes with the scenario's edge ids.",
      };
    }
    routes.items[routes.start[agent] + hop] = edge;
  }
  return undefined;
}

function checkWalk(
  instance: Instance,
  route: readonly string[],
  routes: Routes,
  agent: number,
): Fault | undefined {
  const { tail, head, nodeIds, firstEdge, lastEdge, origin, dest, data } = instance;
  const { items } = routes;
  const begin = routes.start[agent];
  const first = items[begin];
  const last = items[begin + route.length - 1];
  const advice = "A route lists every edge in order, from the agent's origin to its destination.";
  if (tail[first] !== origin[agent]) {
    const fault = `starts at ${quoted(nodeIds[tail[first]])}, not at its origin ${quoted(data.agents.origin[agent])}`;
    return { fault, advice };
  }
  if (firstEdge[agent] >= 0 && first !== firstEdge[agent]) {
    const fault = `starts on ${quoted(route[0])}, not on its first edge ${quoted(data.edges.id[firstEdge[agent]])}`;
    return { fault, advice };
  }
  const successors = instance.successors[instance.vehicleClass[agent]];
  for (let at = begin + 1; at < begin + route.length; at++) {
    if (!rowHas(successors, items[at - 1], items[at]))
      return badTurn(instance, agent, items[at - 1], items[at], advice);
  }
  if (head[last] !== dest[agent]) {
    const fault = `ends at ${quoted(nodeIds[head[last]])}, not at its destination ${quoted(data.agents.dest[agent])}`;
    return { fault, advice };
  }
  if (lastEdge[agent] >= 0 && last !== lastEdge[agent]) {
    const fault = `ends on ${quoted(route.at(-1)!)}, not on its last edge ${quoted(data.edges.id[lastEdge[agent]])}`;
    return { fault, advice };
  }
  return undefined;
}

function badTurn({ data }: Instance, agent: number, from: number, to: number, advice: string): Fault {
  const { id, tail, head } = data.edges;
  const turn = `goes from ${quoted(id[from])} to ${quoted(id[to])}`;
  if (head[from] !== tail[to]) return { fault: `${turn}, which do not meet`, advice };
  if (data.centroids?.includes(head[from])) {
    return {
      fault: `${turn}, through the centroid ${quoted(head[from])}`,
      advice:
        "A route may start or end at a centroid, and never cross one. Have the solver route around them.",
    };
  }
  const vehicleClass = data.agents.class?.[agent];
  return {
    fault: `${turn}, a turn that is not allowed${vehicleClass ? ` for the class ${quoted(vehicleClass)}` : ""}`,
    advice: "Give the solver the network's turns, or add this one to the scenario.",
  };
}

/** The plans that drive `routes`. `checkDemand` turns them back. */
export function submissionOf(instance: Instance, routes: Routes): Submission {
  const { agents, edges } = instance.data;
  return {
    agent: agents.id,
    depart: agents.depart,
    route: agents.id.map((_, agent) => {
      const first = routes.start[agent];
      const route = new Array<string>(routes.start[agent + 1] - first);
      for (let hop = 0; hop < route.length; hop++) route[hop] = edges.id[routes.items[first + hop]];
      return route;
    }),
  };
}
