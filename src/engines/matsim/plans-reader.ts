import { getOrInsert } from "../../base/maps.ts";
import { quoted } from "../../base/text.ts";
import { MalformedXml, readXml, type Attributes } from "../../formats/xml-reader.ts";
import type { Chunks } from "../../hash/digest.ts";
import { TOLERANCE } from "../../substrate/limits.ts";
import { rowOf } from "../../substrate/rows.ts";
import type { Instance, Submission } from "../../substrate/types.ts";
import { engineId, engineIndex, isPrivateLink, parseTime, START_SECONDS } from "./notation.ts";

const WORDS = /[^ \t\r\n]+/g;

interface CarLeg {
  line: number;
  /** The text of its route, if it has one. */
  route?: string;
  /** The links of the activities before and after it. */
  from?: string;
  to?: string;
}

interface Plan {
  line: number;
  selected: boolean;
  /** Of the first activity. */
  activity?: Attributes;
  /** The link of the latest activity. */
  link?: string;
  legs: CarLeg[];
  /** Version 4 gives a route as the nodes between its first and last link. Later ones list the links. */
  listsNodes: boolean;
}

/**
 * Each person's selected plan in a MATSim plans file, in the instance's ids and on its clock. The file may
 * be a user's own, or come from a run that we set up. Every problem is thrown as `MalformedXml`.
 */
export async function readMatsimPlans(chunks: Chunks, instance: Instance): Promise<Submission> {
  const submission: Submission = { agent: [], depart: [], route: [] };
  const agentId = asTyped(instance.data.agents.id);
  const routeOf = routeParser(instance);
  const linksOf = nodeRouteParser(instance);
  await readSelectedPlans(chunks, (person, { line, activity, legs, listsNodes }) => {
    const depart = parseTime(activity?.end_time ?? "");
    if (Number.isNaN(depart)) {
      throw new MalformedXml(
        line,
        `the first activity of person ${quoted(person)} needs an end_time as HH:MM:SS`,
      );
    }
    if (legs.length > 1) {
      throw new MalformedXml(
        line,
        `person ${quoted(person)} has ${legs.length} car legs, and an agent makes one trip: give each trip its own person`,
      );
    }
    submission.agent.push(agentId(person));
    submission.depart.push(depart);
    const route = legs[0]?.route;
    submission.route.push(routeOf(route !== undefined && listsNodes ? linksOf(legs[0]) : (route ?? "")));
  });
  if (usesEngineClock(submission, instance))
    submission.depart = submission.depart.map((time) => time - START_SECONDS);
  return submission;
}

/** As in MATSim, a person with no selected plan takes the first. */
async function readSelectedPlans(chunks: Chunks, take: (person: string, plan: Plan) => void): Promise<void> {
  let root: string | undefined;
  let person: { id: string; line: number; chosen?: Plan } | undefined;
  let plan: Plan | undefined;
  let leg: CarLeg | undefined;
  let inRoute = false;
  await readXml(chunks, {
    open(name, attributes, line) {
      if ((root ??= name) !== "population" && root !== "plans") {
        throw new MalformedXml(
          line,
          `a MATSim plans file starts with <population> or <plans>, not <${root}>`,
        );
      }
      if (name === "person") {
        if (attributes.id === undefined) throw new MalformedXml(line, "a <person> has no id");
        person = { id: attributes.id, line };
      } else if (name === "plan" && person) {
        const selected = attributes.selected?.toLowerCase() === "yes";
        const wanted = !person.chosen || selected;
        if (selected && person.chosen?.selected) {
          throw new MalformedXml(line, `person ${quoted(person.id)} has two selected plans`);
        }
        plan = wanted
          ? (person.chosen = { line, selected, legs: [], listsNodes: root === "plans" })
          : undefined;
      } else if (plan && (name === "activity" || name === "act")) {
        plan.activity ??= attributes;
        plan.link = attributes.link;
        if (leg) leg.to = attributes.link;
        leg = undefined;
      } else if (plan && name === "leg") {
        const mode = plan.listsNodes ? attributes.mode?.toLowerCase() : attributes.mode;
        leg = mode === "car" ? { line, from: plan.link } : undefined;
        if (leg) plan.legs.push(leg);
      } else if (leg && name === "route") {
        leg.route ??= "";
        inRoute = true;
      }
    },
    text(text) {
      if (inRoute && leg) leg.route += text;
    },
    close(name) {
      if (name === "route") inRoute = false;
      else if (name === "plan") plan = leg = undefined;
      else if (name === "person" && person) {
        if (!person.chosen) throw new MalformedXml(person.line, `person ${quoted(person.id)} has no <plan>`);
        take(person.id, person.chosen);
        person = undefined;
      }
    },
  });
}

/** Undoes `engineId`. Any other id is left for the demand gate to judge. */
function asTyped(ids: readonly string[]): (id: string) => string {
  const index = engineIndex(ids);
  return (id) => ids[index.get(id) ?? -1] ?? id;
}

function routeParser(instance: Instance): (text: string) => readonly string[] {
  const edgeId = asTyped(instance.data.edges.id);
  const known = new Map<string, string[]>();
  function parse(text: string): string[] {
    const links = text.match(WORDS) ?? [];
    const isEnd = (at: number): boolean => at === 0 || at === links.length - 1;
    return links.filter((link, at) => !(isEnd(at) && isPrivateLink(link))).map(edgeId);
  }
  return (text) => getOrInsert(known, text, () => parse(text));
}

/** Turns a route of nodes into the text that later versions have for it. */
function nodeRouteParser({ data, nodeIds, outEdges, head }: Instance): (leg: CarLeg) => string {
  let nodeIndex: Map<string, number> | undefined;
  function linkBetween(from: string, to: string, line: number): string {
    const index = (nodeIndex ??= engineIndex(nodeIds));
    const [start, end] = [from, to].map((node) => index.get(node) ?? index.get(engineId(node)));
    const edges = start === undefined ? [] : rowOf(outEdges, start).filter((edge) => head[edge] === end);
    if (edges.length === 1) return engineId(data.edges.id[edges[0]]);
    const nodes = `from node ${quoted(from)} to node ${quoted(to)}`;
    throw new MalformedXml(
      line,
      edges.length === 0
        ? `a route of version 4 lists nodes, and no link leads ${nodes}`
        : `${edges.length} links lead ${nodes}, so this route is ambiguous: save the plans as version 6, which lists links`,
    );
  }
  return ({ line, route = "", from, to }) => {
    if (from === undefined || to === undefined)
      throw new MalformedXml(line, "a route of nodes needs a link on the activities before and after it");
    const nodes = route.match(WORDS) ?? [];
    if (nodes.length === 0 && from === to) return from;
    return [from, ...nodes.slice(1).map((node, i) => linkBetween(nodes[i], node, line)), to].join(" ");
  };
}

/** Departures are fixed by the instance, so they tell which clock a file is on. It is one clock for all. */
function usesEngineClock({ agent, depart }: Submission, instance: Instance): boolean {
  let lead = 0;
  agent.forEach((id, row) => {
    const late = depart[row] - instance.data.agents.depart[instance.agentIndex.get(id) ?? -1];
    if (Math.abs(late - START_SECONDS) <= TOLERANCE) lead++;
    else if (Math.abs(late) <= TOLERANCE) lead--;
  });
  return lead > 0;
}
