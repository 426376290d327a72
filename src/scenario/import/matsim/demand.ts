// From the selected plans of a MATSim population to trips, and from the plans of a run back to those trips.
import { counted, grouped, quoted } from "../../../base/text.ts";
import { isPrivateLink } from "../../../engines/matsim/notation.ts";
import type { ImportedTrips } from "../../../engines/matsim/plans-reader.ts";
import { isCarLeg, isLeg, type Activity, type Leg, type Plan } from "../../../engines/matsim/population.ts";
import { MalformedXml } from "../../../formats/xml-reader.ts";
import type { Fate, ImportReport } from "../report.ts";
import type { Config } from "./config.ts";
import type { Link } from "./network.ts";
import type { Places } from "./places.ts";
import type { Roads } from "./roads.ts";

const INTERPRETATIONS = ["tryEndTimeThenDuration", "minOfDurationAndEndTime", "endTimeOnly"] as const;

interface Trip {
  id: string;
  line: number;
  from: Link;
  to: Link;
  depart: number;
}

/** Car legs are counted from 1, whether they become agents or not. */
const agentId = (person: string, carLeg: number): string => `${person}_${carLeg + 1}`;

/** Collects the car legs of a population's selected plans as trips. */
export class MatsimDemand {
  #trips: Trip[] = [];
  /** Each person's car legs and activity times, as text. A run's plans must keep these, and may change only routes. */
  readonly #timetables = new Map<string, string>();
  readonly #interpretation: (typeof INTERPRETATIONS)[number];
  /** The modes that MATSim drives on the roads. */
  readonly #mainModes: string[];
  readonly #start: number;
  readonly #end: number;
  readonly #counts = { persons: 0, dependent: 0, untimed: 0 };

  constructor(
    config: Config,
    private readonly roads: Roads,
    private readonly places: Places,
    private readonly report: ImportReport,
  ) {
    this.#interpretation = config.choice("plans.activityDurationInterpretation", INTERPRETATIONS);
    const { mobsim } = config;
    this.#mainModes = (config.text(`${mobsim}.mainMode`) ?? "car").split(/\s*,\s*/);
    if (!this.#mainModes.includes("car"))
      config.refuse(
        `${mobsim}.mainMode`,
        'Only legs of the mode "car" are imported, and this model drives none. Add that mode.',
      );
    this.#start = config.time("qsim.startTime") ?? 0;
    this.#end = config.time(`${mobsim}.endTime`) || Infinity;
  }

  add(plan: Plan): void {
    const { person, elements, line } = plan;
    if (this.#timetables.has(person))
      throw new MalformedXml(line, `two persons have the id ${quoted(person)}`, "Give each its own.");
    this.#timetables.set(person, this.#timetable(plan));
    this.#counts.persons++;
    this.report.drop("plans", "they are not selected", person, plan.unselected);
    if (!elements.some(isLeg)) this.report.drop("persons", "they make no trip", person);
    for (const leg of elements.filter(isLeg)) if (!isCarLeg(leg)) this.#dropOtherMode(leg, person);

    // As in MATSim, an activity ends no earlier than it is reached, and a leg's dep_time plays no part.
    let now = this.#start;
    let [carLegs, dependent] = [0, false];
    /** The legs since the last fixed time that state no travel time. Finding one takes a search, so it is put off. */
    let untimed: Leg[] = [];
    for (const [index, element] of untilLastCarLeg(plan).entries()) {
      const { endTime = Infinity, duration = Infinity } = isLeg(element)
        ? { duration: 0 }
        : this.#limits(element);
      if (duration < Infinity) for (const leg of untimed) now += this.#estimate(leg);
      untimed = [];
      if (!isLeg(element)) {
        dependent = index > 0 && (now + duration < endTime || now > endTime);
        now = Math.max(now, Math.min(endTime, now + duration));
        continue;
      }
      if (isCarLeg(element)) this.#addTrip(agentId(person, carLegs++), element, Math.ceil(now), dependent);
      if (element.travelTime === undefined) untimed.push(element);
      else now += Math.max(0, element.travelTime);
    }
  }

  /** Ends the reading, and gives the trips that have a route. */
  finish(): Trip[] {
    const stranded = this.roads.stranded(this.#trips);
    for (const trip of stranded)
      this.#drop("unroutable", "no allowed route leads to their destination", this.#trips[trip].id);
    this.#trips = this.#trips.filter((_, trip) => !stranded.has(trip));

    const { report } = this;
    const { persons, dependent, untimed } = this.#counts;
    report.note(
      "demand",
      `${counted(persons, "person")} make ${counted(this.#trips.length, "agent")}: PERSON_1 is a selected plan's first car leg, and so on`,
    );
    report.note(
      "demand",
      "as in MATSim, a leg starts at the end of its first link: the edge LINK:start, of 1 s, stands for that",
    );
    const fixed = "the time follows from the planned arrival before it, and is now fixed";
    report.noteCount("departures", dependent, "car leg", fixed);
    const estimated = "with no trav_time, a car's time on empty roads gives the planned arrival";
    report.noteCount("departures", untimed, "leg", estimated);
    const nearest = "put on the link for cars that MATSim finds nearest";
    report.noteCount("places", this.places.snapped, "activity", nearest, "activities");
    return this.#trips;
  }

  /** A run changes travel times, and with them the later departures. Each of its legs keeps the scenario's. */
  importedTrips(): ImportedTrips {
    const trips = new Map(this.#trips.map((trip) => [trip.id, trip]));
    return (plan, linksOf, isAgent) => {
      const { person, line, elements } = plan;
      const legs = elements.filter(isCarLeg);
      const timetable = this.#timetables.get(person);
      if (isAgent && (timetable === undefined || isPrivateLink(legs[0]?.from?.link ?? ""))) return undefined;
      if (this.#timetable(plan) !== (timetable ?? "")) {
        throw new MalformedXml(
          line,
          `person ${quoted(person)} has other car legs or activity times than in the scenario, where only routes are free`,
          "If the run changed times or modes, make a scenario of its result: give `tabench new --from` the configuration and this file.",
        );
      }
      return legs.flatMap((leg, index) => {
        const agent = agentId(person, index);
        const trip = trips.get(agent);
        return trip ? { agent, depart: trip.depart, route: this.roads.route(linksOf(leg), trip.from) } : [];
      });
    };
  }

  /** Those of an activity's end time and duration that count. It ends at the earlier, and with neither it never ends. */
  #limits({ endTime, duration, isStage }: Activity): Pick<Activity, "endTime" | "duration"> {
    if (isStage) return { duration: duration ?? 0 };
    if (this.#interpretation === "minOfDurationAndEndTime") return { endTime, duration };
    return endTime !== undefined || this.#interpretation === "endTimeOnly" ? { endTime } : { duration };
  }

  /** MATSim writes whole seconds, and adds stages and walks as it routes. */
  #timetable(plan: Plan): string {
    return untilLastCarLeg(plan)
      .flatMap((element) => {
        if (isLeg(element)) return isCarLeg(element) ? "car" : [];
        const { endTime = NaN, duration = NaN } = this.#limits(element);
        return element.isStage ? [] : `${Math.floor(endTime)}/${Math.floor(duration)}`;
      })
      .join();
  }

  #estimate(leg: Leg): number {
    this.#counts.untimed++;
    const [from, to] = this.places.endsOf(leg);
    return from && to ? this.roads.freeFlowTime(from, to) : 0;
  }

  #addTrip(id: string, leg: Leg, depart: number, dependent: boolean): void {
    if (depart === Infinity) return this.#drop("unsimulated", "an activity before them never ends", id);
    if (depart > this.#end)
      return this.report.drop("car legs", `they leave after the run's endTime, ${grouped(this.#end)} s`, id);
    const [from, to] = this.places.endsOf(leg);
    if (!from || !to) return this.#drop("unroutable", "they do not start and end on links for cars", id);
    if (from === to) return this.#drop("unsimulated", "they start and end on one link", id);
    this.#trips.push({ id, line: leg.line, from, to, depart });
    if (dependent) this.#counts.dependent++;
  }

  #dropOtherMode({ mode, from, to }: Leg, person: string): void {
    if (/walk$/.test(mode) && (from?.isStage || to?.isStage))
      return this.report.drop("walks", "they only lead to or from a vehicle", person);
    const reason = this.#mainModes.includes(mode)
      ? "only cars are simulated, so the roads lack this traffic, which MATSim drives on them"
      : "only cars are simulated";
    this.report.dropTrips("unsimulated", { what: `${mode} legs`, count: 1, reason, example: person });
  }

  #drop(fate: Fate, reason: string, example: string): void {
    this.report.dropTrips(fate, { what: "car legs", count: 1, reason, example });
  }
}

function untilLastCarLeg({ elements }: Plan): Plan["elements"] {
  return elements.slice(0, elements.findLastIndex(isCarLeg) + 1);
}
