import { getOrInsert } from "../../base/maps.ts";
import type { Runner } from "../../exec/step.ts";
import { xml, xmlFile } from "../../formats/xml-writer.ts";
import type { Chunks, Content, Digest } from "../../hash/digest.ts";
import { routesDigest } from "../../substrate/draws.ts";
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

const knownTexts = new WeakMap<Routes, { names: Names; digest: Digest; texts: string[] }>();

/**
 * Each agent's route as SUMO writes it. Every draw writes the same routes and reads them back, so the texts are kept,
 * and agents on one route share a string. The digest keeps routes that were changed in place from getting old texts.
 */
export function routeTexts({ instance, names }: Context, routes: Routes): readonly string[] {
  const digest = routesDigest(routes);
  const known = knownTexts.get(routes);
  if (known?.names === names && known.digest === digest) return known.texts;
  const { start, items } = routes;
  const spaced = instance.data.edges.id.map((_, edge) => ` ${names.edges.name(edge)}`);
  const distinct = new Map<string, string>();
  const texts = instance.data.agents.id.map((_, agent) => {
    let text = names.edges.name(items[start[agent]]);
    for (let at = start[agent] + 1; at < start[agent + 1]; at++) text += spaced[items[at]];
    return getOrInsert(distinct, text, () => text);
  });
  knownTexts.set(routes, { names, digest, texts });
  return texts;
}

type Described = Pick<Surroundings, "typeOf" | "attributesOf">;

/** An agent's type and other attributes, each after a space. */
function vehicleText({ typeOf, attributesOf }: Described, agent: number): string {
  const type = typeOf?.(agent);
  let text = type ? ` type="${type}"` : "";
  if (attributesOf)
    for (const [key, value] of Object.entries(attributesOf(agent))) text += ` ${key}="${value}"`;
  return text;
}

type Travellers = Pick<Context, "instance" | "names" | "order">;

/** A file of the agents' trips, for a router. */
export function tripsFile(context: Travellers, around: Described): Content {
  return xmlFile(tripLines(context, around));
}

function* tripLines({ instance, names, order }: Travellers, around: Described): Generator<string> {
  const end = (side: "from" | "to", edge: number, node: number): string =>
    edge < 0 ? xml`${side}Junction="${names.nodes.name(node)}"` : xml`${side}="${names.edges.name(edge)}"`;
  yield "<routes>";
  for (const agent of order) {
    const start = xml`id="${names.agents.name(agent)}" depart="${instance.data.agents.depart[agent].toFixed(2)}"`;
    const from = end("from", instance.firstEdge[agent], instance.origin[agent]);
    const to = end("to", instance.lastEdge[agent], instance.dest[agent]);
    yield `<trip ${start}${vehicleText(around, agent)} ${from} ${to}/>`;
  }
  yield "</routes>";
}

/** The lines of a route file. */
function* planLines(context: Context, routes: Routes, around: Described = {}): Generator<string> {
  const { depart } = context.instance.data.agents;
  const texts = routeTexts(context, routes);
  yield "<routes>";
  for (const agent of context.order) {
    // Most departures are whole seconds, and `toFixed` is slow.
    const time = Number.isInteger(depart[agent]) ? `${depart[agent]}.00` : depart[agent].toFixed(2);
    const vehicle = `<vehicle id="${context.names.agents.name(agent)}" depart="${time}"${vehicleText(around, agent)}>`;
    yield `${vehicle}<route edges="${texts[agent]}"/></vehicle>`;
  }
  yield "</routes>";
}

/**
 * A route file. A step lives until its outputs have been read, and its file takes 90 MB for a million agents. So the
 * bytes are left to the garbage collector, and are written again if they are needed after it has taken them.
 */
export function planFile(context: Context, routes: Routes, around?: Described): Content {
  const write = (): Content => xmlFile(planLines(context, routes, around));
  const first = write();
  const { digest, size } = first;
  const kept = new WeakRef(first);
  function chunks(): Chunks {
    const file = kept.deref() ?? write();
    if (file.digest !== digest) throw new Error("the routes were changed while their step was waiting");
    return file.chunks();
  }
  return { digest, size, chunks };
}
