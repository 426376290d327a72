import type { Runner } from "../../exec/step.ts";
import type { Content } from "../../hash/digest.ts";
import type { Instance, Routes } from "../../substrate/types.ts";
import type { Names } from "./names.ts";
import type { SumoPrograms } from "./program.ts";
import type { Surroundings } from "./standard/surroundings.ts";

/** What the steps of one instance share. */
export interface Context {
  instance: Instance;
  programs: SumoPrograms;
  runner: Runner;
  names: Names;
  network: Content;
  /** The agents in the order of departure, which SUMO's route files must have. */
  order: Int32Array;
}

export const PLANS = "plans.rou.xml";

/** An agent's route as SUMO writes it. */
export function routeText({ names }: Context, routes: Routes, agent: number): string {
  let text = names.edges.name(routes.items[routes.start[agent]]);
  for (let at = routes.start[agent] + 1; at < routes.start[agent + 1]; at++) {
    text += ` ${names.edges.name(routes.items[at])}`;
  }
  return text;
}

type Described = Pick<Surroundings, "typeOf" | "attributesOf">;

/** An agent's type and other attributes, each after a space. */
export function vehicleText({ typeOf, attributesOf }: Described, agent: number): string {
  const type = typeOf?.(agent);
  let text = type ? ` type="${type}"` : "";
  if (attributesOf)
    for (const [key, value] of Object.entries(attributesOf(agent))) text += ` ${key}="${value}"`;
  return text;
}

/** The lines of a route file. */
export function* planLines(context: Context, routes: Routes, around: Described = {}): Generator<string> {
  const { depart } = context.instance.data.agents;
  yield "<routes>";
  for (const agent of context.order) {
    const start = `id="${context.names.agents.name(agent)}" depart="${depart[agent].toFixed(2)}"`;
    const route = `<route edges="${routeText(context, routes, agent)}"/>`;
    yield `<vehicle ${start}${vehicleText(around, agent)}>${route}</vehicle>`;
  }
  yield "</routes>";
}
