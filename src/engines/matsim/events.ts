import { quoted } from "../../base/text.ts";
import { lineBatches } from "../../canon/matsim.ts";
import { utf8, type Chunks } from "../../hash/digest.ts";
import type { Instance, Routes, Trace } from "../../substrate/types.ts";
import { VisitLog } from "../../substrate/visits.ts";
import { engineIndex, isPrivateLink, START_SECONDS } from "./notation.ts";

/** The time of what did not happen. NaN would make each list of visits a slower array of floats. */
export const NEVER = -1;

/** What one agent did, in whole seconds of scenario time. */
export interface Journey {
  depart: number;
  arrival: number;
  /** Triples of edge, entry time and exit time, in the order driven. */
  visits: number[];
}

export function traceOf(instance: Instance, journeys: readonly Journey[]): Trace {
  const log = new VisitLog(instance);
  const seconds = (time: number | undefined): number => (time === undefined || time === NEVER ? NaN : time);
  journeys.forEach(({ visits }, agent) => {
    for (let at = 0; at < visits.length; at += 3)
      log.add(agent, visits[at], visits[at + 1], seconds(visits[at + 2]));
  });
  const depart = Float64Array.from(journeys, (journey) => seconds(journey.depart));
  const arrival = Float64Array.from(journeys, (journey) => seconds(journey.arrival));
  return {
    depart,
    delay: depart.map((time, agent) => seconds(journeys[agent].visits[1]) - time),
    arrival,
    experienced: arrival.map((time, agent) => time - depart[agent]),
    driven: drivenRoutes(journeys),
    stuckOn: Int32Array.from(journeys, ({ arrival, visits }) =>
      arrival === NEVER ? (visits.at(-3) ?? -1) : -1,
    ),
    visitTime: log.visitTime(),
    measurements: log.measurements(),
  };
}

export function drivenRoutes(journeys: readonly Journey[]): Routes {
  const start = new Int32Array(journeys.length + 1);
  journeys.forEach(({ visits }, agent) => (start[agent + 1] = start[agent] + visits.length / 3));
  const items = new Int32Array(start[journeys.length]);
  journeys.forEach(({ visits }, agent) => {
    for (let at = 0; at < visits.length; at += 3) items[start[agent] + at / 3] = visits[at];
  });
  return { start, items };
}

const PACKED_BATCH = 4096;

/**
 * Journeys in a twentieth of the space of their events: a JSON line for each agent, with its departure, its
 * arrival and its visits, in which each time counts from the one before.
 */
export function* packJourneys(journeys: readonly Journey[]): Generator<Uint8Array, void> {
  function line({ depart, arrival, visits }: Journey): string {
    const numbers = [depart, arrival];
    for (let at = 0, last = depart; at < visits.length; last = visits[at + 2], at += 3) {
      numbers.push(visits[at], visits[at + 1] - last, visits[at + 2] - visits[at + 1]);
    }
    return `${JSON.stringify(numbers)}\n`;
  }
  for (let at = 0; at < journeys.length; at += PACKED_BATCH) {
    yield utf8(
      journeys
        .slice(at, at + PACKED_BATCH)
        .map(line)
        .join(""),
    );
  }
}

export async function unpackJourneys(chunks: Chunks): Promise<Journey[]> {
  const journeys: Journey[] = [];
  for await (const lines of lineBatches(chunks)) {
    for (const line of lines.filter(Boolean)) {
      const numbers = JSON.parse(line) as number[];
      const [depart, arrival] = numbers;
      const visits = numbers.slice(2);
      for (let at = 0, last = depart; at < visits.length; at += 3) {
        visits[at + 1] += last;
        last = visits[at + 2] += visits[at + 1];
      }
      journeys.push({ depart, arrival, visits });
    }
  }
  return journeys;
}

// The order in which one vehicle's events of one second happened. The canonical form sorts them otherwise.
const [DEPARTS, ENTERS_TRAFFIC, LEAVES_LINK, ENTERS_LINK, LEAVES_TRAFFIC, ARRIVES] = [0, 1, 2, 3, 4, 5];

const KINDS = new Map([
  ["departure", DEPARTS],
  ["vehicle enters traffic", ENTERS_TRAFFIC],
  ["left link", LEAVES_LINK],
  ["entered link", ENTERS_LINK],
  ["vehicle leaves traffic", LEAVES_TRAFFIC],
  ["arrival", ARRIVES],
]);

/**
 * Streams an events file into a journey for each agent. MATSim writes one event a line and our ids need no
 * unescaping, so this scans lines, which is several times faster than parsing XML.
 */
export async function readEvents(chunks: Chunks, instance: Instance): Promise<Journey[]> {
  const agents = engineIndex(instance.data.agents.id);
  const edges = engineIndex(instance.data.edges.id);
  const journeys = Array.from(instance.origin, (): Journey => ({
    depart: NEVER,
    arrival: NEVER,
    visits: [],
  }));
  /** The current second's events by kind, as pairs of agent and edge. */
  const pending = Array.from(KINDS, (): number[] => []);
  let now = 0;
  let nowText = "";
  let ended = false;

  function settle(): void {
    pending.forEach((events, kind) => {
      for (let at = 0; at < events.length; at += 2) record(journeys[events[at]], kind, events[at + 1], now);
      events.length = 0;
    });
  }

  for await (const lines of lineBatches(chunks)) {
    for (const line of lines) {
      if (!line.includes("<event ")) {
        ended ||= line.includes("</events>");
        continue;
      }
      const kind = KINDS.get(attribute(line, ' type="'));
      if (kind === undefined) continue;
      const timeText = attribute(line, ' time="');
      if (timeText !== nowText) {
        settle();
        const time = Number(timeText) - START_SECONDS;
        if (!(Number.isInteger(time) && time >= now))
          throw new Error(`an event's time is out of order: ${timeText}`);
        [now, nowText] = [time, timeText];
      }

      const ofPerson = kind === DEPARTS || kind === ARRIVES;
      // Link events name only the vehicle, which has its driver's id.
      const who = attribute(line, ofPerson ? ' person="' : ' vehicle="');
      const agent = agents.get(who);
      if (agent === undefined) throw new Error(`the events name an unknown agent, ${quoted(who)}`);
      if (ofPerson) {
        if (attribute(line, ' legMode="') === "car") pending[kind].push(agent, 0);
        continue;
      }
      const link = attribute(line, ' link="');
      const edge = edges.get(link);
      if (edge !== undefined) pending[kind].push(agent, edge);
      else if (!isPrivateLink(link) && !link.startsWith("__ret")) {
        throw new Error(`the events name an unknown link, ${quoted(link)}`);
      }
    }
  }
  if (!ended) throw new Error("the events file is cut short");
  settle();
  return journeys;
}

function record(journey: Journey, kind: number, edge: number, time: number): void {
  const { visits } = journey;
  if (kind === ENTERS_LINK || kind === ENTERS_TRAFFIC) visits.push(edge, time, NEVER);
  else if (kind === DEPARTS) journey.depart = time;
  else if (kind === ARRIVES) journey.arrival = time;
  else if (visits[visits.length - 3] === edge && visits[visits.length - 1] === NEVER)
    visits[visits.length - 1] = time;
  else throw new Error(`at ${time} s a vehicle leaves a link that it is not on`);
}

/** `start` is the attribute's name, with the space before it and the `="` after. */
function attribute(line: string, start: string): string {
  const from = line.indexOf(start) + start.length;
  const to = line.indexOf('"', from);
  if (from < start.length || to < 0)
    throw new Error(`an event has no ${start.slice(1, -2)}: ${quoted(line.trim())}`);
  return line.slice(from, to);
}
