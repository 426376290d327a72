// The one reader of MATSim's plans files, versions 4 to 6.
import { quoted } from "../../base/text.ts";
import { MalformedXml, readXml, type Attributes } from "../../formats/xml-reader.ts";
import type { Chunks } from "../../hash/digest.ts";
import { timeIn } from "./notation.ts";

/** Times are in seconds. What the file does not give is `undefined`, or NaN for a coordinate. */
export interface Activity {
  line: number;
  /** Whether it only joins two legs of one trip, as "car interaction" does. */
  isStage: boolean;
  link?: string;
  facility?: string;
  x: number;
  y: number;
  endTime?: number;
  duration?: number;
}

export interface Leg {
  line: number;
  mode: string;
  travelTime?: number;
  /** The text of its route, if it has one, and the links that the route names as its ends. */
  route?: string;
  startLink?: string;
  endLink?: string;
  /** The activities on either side, unless another leg is there. */
  from?: Activity;
  to?: Activity;
}

/** A person's selected plan. It has no elements if the person has no plan. */
export interface Plan {
  person: string;
  line: number;
  elements: (Activity | Leg)[];
  /** The number of the person's other plans. */
  unselected: number;
  /** Version 4 gives a route as the nodes between its first and last link. Later ones list the links. */
  listsNodes: boolean;
}

export const isLeg = (element: Activity | Leg): element is Leg => "mode" in element;
export const isCarLeg = (element: Activity | Leg): element is Leg => isLeg(element) && element.mode === "car";

/** As in MATSim, a person with no selected plan takes the first. Every problem is thrown as `MalformedXml`. */
export async function readSelectedPlans(chunks: Chunks, take: (plan: Plan) => void): Promise<void> {
  let root: string | undefined;
  let plan: Plan | undefined;
  let [plans, hasSelected, inRoute] = [0, false, false];
  /** Set while the plan that is being read is wanted. */
  let elements: Plan["elements"] | undefined;
  let leg: Leg | undefined;
  await readXml(chunks, {
    open(name, attributes, line) {
      if ((root ??= name) !== "population" && root !== "plans") {
        const problem = `a MATSim plans file starts with <population> or <plans>, not <${root}>`;
        throw new MalformedXml(line, problem, "Name a plans file.");
      }
      if (name === "person") {
        if (!attributes.id) throw new MalformedXml(line, "a <person> has no id", "Give it one.");
        plan = { person: attributes.id, line, elements: [], unselected: 0, listsNodes: root === "plans" };
        [plans, hasSelected] = [0, false];
      } else if (name === "plan" && plan) {
        const selected = attributes.selected?.trim().toLowerCase() === "yes";
        if (selected && hasSelected)
          throw new MalformedXml(line, `person ${quoted(plan.person)} has two selected plans`, "Select one.");
        hasSelected ||= selected;
        if (selected || plans === 0) Object.assign(plan, { line, elements: (elements = []) });
        plan.unselected = plans++;
      } else if (elements && (name === "activity" || name === "act")) {
        const activity = activityOf(attributes, line);
        elements.push(activity);
        if (leg) leg.to = activity;
        leg = undefined;
      } else if (elements && name === "leg") {
        const { mode } = attributes;
        if (!mode) throw new MalformedXml(line, "a <leg> has no mode", "Give it one.");
        leg = {
          line,
          mode: root === "plans" ? mode.toLowerCase() : mode,
          travelTime: timeIn(attributes, "trav_time", line),
          from: leg ? undefined : (elements.at(-1) as Activity | undefined),
        };
        elements.push(leg);
      } else if (leg && name === "route") {
        leg.route = "";
        leg.startLink = attributes.start_link;
        leg.endLink = attributes.end_link;
        leg.travelTime = timeIn(attributes, "trav_time", line) ?? leg.travelTime;
        inRoute = true;
      }
    },
    text(text) {
      if (inRoute && leg) leg.route += text;
    },
    close(name) {
      if (name === "route") inRoute = false;
      else if (name === "plan") elements = leg = undefined;
      else if (name === "person" && plan) {
        take(plan);
        plan = undefined;
      }
    },
  });
}

function activityOf(attributes: Attributes, line: number): Activity {
  return {
    line,
    isStage: attributes.type?.endsWith(" interaction") ?? false,
    link: attributes.link,
    facility: attributes.facility,
    x: Number(attributes.x || NaN),
    y: Number(attributes.y || NaN),
    endTime: timeIn(attributes, "end_time", line),
    duration: timeIn(attributes, "max_dur", line) ?? timeIn(attributes, "dur", line),
  };
}
