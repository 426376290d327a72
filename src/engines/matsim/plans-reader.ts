import { getOrInsert } from "../../base/maps.ts";
import { quoted } from "../../base/text.ts";
import { MalformedXml, readXml, type Attributes } from "../../formats/xml-reader.ts";
import type { Chunks } from "../../hash/digest.ts";
import { TOLERANCE } from "../../substrate/limits.ts";
import type { Instance, Submission } from "../../substrate/types.ts";
import { engineIndex, isPrivateLink, parseTime, START_SECONDS } from "./notation.ts";

interface Plan {
  line: number;
  selected: boolean;
  /** Of the first activity. */
  activity?: Attributes;
  /** The text of each car leg's route. */
  routes: string[];
}

/**
 * Each person's selected plan in a MATSim plans file, in the instance's ids and on its clock. The file may
 * be a user's own, or come from a run that we set up. Every problem is thrown as `MalformedXml`.
 */
export async function readMatsimPlans(chunks: Chunks, instance: Instance): Promise<Submission> {
  const submission: Submission = { agent: [], depart: [], route: [] };
  const agentId = asTyped(instance.data.agents.id);
  const routeOf = routeParser(instance);
  await readSelectedPlans(chunks, (person, { line, activity, routes }) => {
    const depart = parseTime(activity?.end_time ?? "");
    if (Number.isNaN(depart)) {
      throw new MalformedXml(
        line,
        `the first activity of person ${quoted(person)} needs an end_time as HH:MM:SS`,
      );
    }
    if (routes.length > 1) {
      throw new MalformedXml(
        line,
        `person ${quoted(person)} has ${routes.length} car legs, and an agent makes one trip: give each trip its own person`,
      );
    }
    submission.agent.push(agentId(person));
    submission.depart.push(depart);
    submission.route.push(routeOf(routes[0] ?? ""));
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
  let byCar = false;
  let inRoute = false;
  await readXml(chunks, {
    open(name, attributes, line) {
      if ((root ??= name) !== "population") {
        throw new MalformedXml(
          line,
          `a MATSim plans file (version 5 or 6) starts with <population>, not <${root}>`,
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
        plan = wanted ? (person.chosen = { line, selected, routes: [] }) : undefined;
      } else if (plan && (name === "activity" || name === "act")) {
        plan.activity ??= attributes;
      } else if (plan && name === "leg") {
        byCar = attributes.mode === "car";
        if (byCar) plan.routes.push("");
      } else if (plan && name === "route") {
        inRoute = byCar;
      }
    },
    text(text) {
      if (inRoute && plan) plan.routes[plan.routes.length - 1] += text;
    },
    close(name) {
      if (name === "route") inRoute = false;
      else if (name === "leg") byCar = false;
      else if (name === "plan") plan = undefined;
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
    const links = text.match(/[^ \t\r\n]+/g) ?? [];
    const isEnd = (at: number): boolean => at === 0 || at === links.length - 1;
    return links.filter((link, at) => !(isEnd(at) && isPrivateLink(link))).map(edgeId);
  }
  return (text) => getOrInsert(known, text, () => parse(text));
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
