// From the selected plans of a MATSim file to routes for an instance's agents.
import { getOrInsert } from "../../base/maps.ts";
import { quoted } from "../../base/text.ts";
import { MalformedXml } from "../../formats/xml-reader.ts";
import type { Chunks } from "../../hash/digest.ts";
import { TOLERANCE } from "../../substrate/limits.ts";
import { rowOf } from "../../substrate/rows.ts";
import type { Instance, Submission } from "../../substrate/types.ts";
import { engineId, engineIndex, isPrivateLink, START_SECONDS } from "./notation.ts";
import { isCarLeg, isLeg, readSelectedPlans, type Leg, type Plan } from "./population.ts";

const WORDS = /[^ \t\r\n]+/g;

interface Trip {
  agent: string;
  depart: number;
  route: readonly string[];
}

/**
 * For a scenario that was imported from MATSim's files: the trips of a plan of the user's own model. `isAgent` says
 * that the person has an agent's id. It gives `undefined` for a plan that is already one agent's one trip.
 */
export type ImportedTrips = (
  plan: Plan,
  linksOf: (leg: Leg) => string[],
  isAgent: boolean,
) => Trip[] | undefined;

/**
 * Each person's selected plan in a MATSim plans file, in the instance's ids and on its clock. The file may
 * be a user's own, or come from a run that we set up. Every problem is thrown as `MalformedXml`.
 */
export async function readMatsimPlans(
  chunks: Chunks,
  instance: Instance,
  importedTrips?: ImportedTrips,
): Promise<Submission> {
  const submission: Submission = { agent: [], depart: [], route: [] };
  const agentId = asTyped(instance.data.agents.id);
  const edgeId = asTyped(instance.data.edges.id);
  const fromNodes = nodeRouteParser(instance);
  const known = new Map<string, string[]>();
  await readSelectedPlans(chunks, (plan) => {
    const textOf = (leg?: Leg): string =>
      leg?.route === undefined ? "" : plan.listsNodes ? fromNodes(leg) : leg.route;
    const agent = agentId(plan.person);
    function oneTrip(): Trip {
      const depart = departureOf(plan);
      const text = textOf(plan.elements.find(isCarLeg));
      return { agent, depart, route: getOrInsert(known, text, () => withoutPrivateEnds(text).map(edgeId)) };
    }
    const linksOf = (leg: Leg): string[] => wordsOf(textOf(leg)).map(edgeId);
    for (const trip of importedTrips?.(plan, linksOf, instance.agentIndex.has(agent)) ?? [oneTrip()]) {
      submission.agent.push(trip.agent);
      submission.depart.push(trip.depart);
      submission.route.push(trip.route);
    }
  });
  if (usesEngineClock(submission, instance))
    submission.depart = submission.depart.map((time) => time - START_SECONDS);
  return submission;
}

/** Refuses a plan that is not one trip. */
function departureOf({ person, line, elements }: Plan): number {
  const refuse = (fault: string, remedy: string): never => {
    throw new MalformedXml(line, `person ${quoted(person)} ${fault}`, remedy);
  };
  const [first] = elements;
  const legs = elements.filter(isCarLeg).length;
  if (!first) refuse("has no <plan>, or an empty one", "Give it a plan with one car leg.");
  if (legs > 1) refuse(`has ${legs} car legs, and an agent makes one trip`, "Give each trip its own person.");
  const endTime = isLeg(first) ? undefined : first.endTime;
  return endTime ?? refuse("needs an end_time on its first activity", "Add it, as HH:MM:SS.");
}

/** Undoes `engineId`. Any other id is left for the demand gate to judge. */
function asTyped(ids: readonly string[]): (id: string) => string {
  const index = engineIndex(ids);
  return (id) => ids[index.get(id) ?? -1] ?? id;
}

function wordsOf(text: string): string[] {
  return text.match(WORDS) ?? [];
}

function withoutPrivateEnds(text: string): string[] {
  return wordsOf(text).filter((link, at, { length }) => (at > 0 && at < length - 1) || !isPrivateLink(link));
}

/** Turns a route of nodes into the text that later versions have for it. */
function nodeRouteParser({ data, nodeIds, outEdges, head }: Instance): (leg: Leg) => string {
  let nodeIndex: Map<string, number> | undefined;
  function linkBetween(from: string, to: string, line: number): string {
    const index = (nodeIndex ??= engineIndex(nodeIds));
    const [start, end] = [from, to].map((node) => index.get(node) ?? index.get(engineId(node)));
    const edges = start === undefined ? [] : rowOf(outEdges, start).filter((edge) => head[edge] === end);
    if (edges.length === 1) return engineId(data.edges.id[edges[0]]);
    const nodes = `from node ${quoted(from)} to node ${quoted(to)}`;
    if (edges.length === 0)
      throw new MalformedXml(
        line,
        `a route of version 4 lists nodes, and no link leads ${nodes}`,
        "Mend the route.",
      );
    const remedy = "Save the plans as version 6, which lists links.";
    throw new MalformedXml(line, `${edges.length} links lead ${nodes}, so this route is ambiguous`, remedy);
  }
  return ({ line, route = "", ...leg }) => {
    const [from, to] = [leg.from?.link, leg.to?.link];
    if (from === undefined || to === undefined) {
      const problem = "a route of nodes needs a link on the activities before and after it";
      throw new MalformedXml(line, problem, "Add their links.");
    }
    const nodes = wordsOf(route);
    if (nodes.length === 0 && from === to) return from;
    return [from, ...nodes.slice(1).map((node, i) => linkBetween(nodes[i], node, line)), to].join(" ");
  };
}

/** Whether a file's times are on the engine's clock. The instance's fixed departures tell, by a majority of agents. */
function usesEngineClock({ agent, depart }: Submission, instance: Instance): boolean {
  let lead = 0;
  agent.forEach((id, row) => {
    const late = depart[row] - instance.data.agents.depart[instance.agentIndex.get(id) ?? -1];
    if (Math.abs(late - START_SECONDS) <= TOLERANCE) lead++;
    else if (Math.abs(late) <= TOLERANCE) lead--;
  });
  return lead > 0;
}
