import { counted, grouped, quoted } from "../../base/text.ts";
import { rowsFrom } from "../../substrate/rows.ts";
import type { Censor, Instance, Trace } from "../../substrate/types.ts";
import { VisitLog } from "../../substrate/visits.ts";
import type { Inputs } from "./inputs.ts";
import { BOOST_S, boostStart, HOUR_S, START_HOUR, STEP_S } from "./model.ts";

const HEADER =
  "agent_id,departure_time,departure_time_hhmmss,loaded_status,o_zone_id,d_zone_id,distance,travel_time," +
  "current_link_seq_no,link_ids,arrival_times,departure_times,geometry";

/** A row has 12 fields under those 13 names, as `travel_time` is never written. `hop` is the current link's index. */
const ROW =
  /^(?<id>\d+),(?<minutes>[\d.]+),(?:[^,]*,){5}(?<hop>\d+),(?<links>[\d;]+),(?<entries>[^,]*),(?<exits>[^,]*),"[^"]*"$/;

/** The engine keeps times in minutes, and cuts off the fraction where it prints their seconds. */
const PRINT_ERROR_S = 1;

/** Reads trajectory.csv. A file of any other shape than 0.8.1's is an error. */
export function readTrajectory(text: string, inputs: Inputs): Trace {
  const { instance } = inputs;
  const count = instance.origin.length;
  const [header, ...rows] = text.split("\n");
  if (rows.pop() !== "" || rows.length < count) throw new Error("trajectory.csv is cut short");
  if (header !== HEADER) throw new Error(`trajectory.csv has the unknown header ${quoted(header)}`);

  const never = (): Float64Array => new Float64Array(count).fill(NaN);
  const [depart, delay, arrival] = [never(), never(), never()];
  const stuckOn = new Int32Array(count).fill(-1);
  const driven = new Array<number[]>(count);
  const visits = new VisitLog(instance);
  rows.forEach((row, line) => {
    const cells = ROW.exec(row)?.groups;
    const agent = Number(cells?.id) - 1;
    const edges = cells && inputs.edgesOf(cells.links);
    if (!edges || !Number.isNaN(depart[agent]))
      throw new Error(`trajectory.csv has the unknown row ${quoted(row)} on line ${line + 2}`);
    driven[agent] = edges;
    depart[agent] = Math.round(Number(cells.minutes) * 60) - START_HOUR * HOUR_S;

    const entries = timesOf(cells.entries);
    const exits = timesOf(cells.exits);
    const last = edges.length - 1;
    if (Number(cells.hop) !== last || !isWholeTrip(edges.length, entries, exits)) {
      // What was never reached shows time 0.
      if (exits[0] > 0) stuckOn[agent] = edges[Number(cells.hop)];
      return;
    }
    delay[agent] = entries[0] - depart[agent];
    arrival[agent] = exits[last];
    // A visit lasts until the next begins, so a queue is charged to the edge that it stands on.
    edges.forEach((edge, hop) => visits.add(agent, edge, entries[hop], entries[hop + 1] ?? exits[last]));
  });

  return {
    depart,
    delay,
    arrival,
    experienced: arrival.map((time, agent) => time - depart[agent]),
    driven: rowsFrom(driven),
    stuckOn,
    visitTime: visits.visitTime(),
    measurements: visits.measurements(),
    // From 5,538 s on, cutting off a fraction also starts one departure in 50 a whole step early.
    earlyStart: STEP_S + PRINT_ERROR_S,
    censor: boostCensor(instance, arrival),
  };
}

/** The scenario times of `HH:MM:SS;HH:MM:SS`. A cell with anything else in it, such as `NA`, has none. */
function timesOf(cell: string): number[] {
  const times: number[] = [];
  if (!/^(?:\d\d:\d\d:\d\d(?:;|$))+$/.test(cell)) return times;
  for (let at = 0; at < cell.length; at += "HH:MM:SS;".length) {
    const hours = twoDigits(cell, at) - START_HOUR;
    times.push(hours * HOUR_S + twoDigits(cell, at + 3) * 60 + twoDigits(cell, at + 6));
  }
  return times;
}

const ZERO = "0".charCodeAt(0);

function twoDigits(text: string, at: number): number {
  return 10 * (text.charCodeAt(at) - ZERO) + text.charCodeAt(at + 1) - ZERO;
}

function isWholeTrip(hops: number, entries: number[], exits: number[]): boolean {
  const follows = (entry: number, hop: number): boolean =>
    hop === 0 || (entry >= entries[hop - 1] && entry >= exits[hop - 1] - PRINT_ERROR_S);
  return (
    entries.length === hops &&
    exits.length === hops &&
    entries.every((entry, hop) => exits[hop] >= entry && follows(entry, hop))
  );
}

function boostCensor({ settings, data }: Instance, arrival: Float64Array): Censor | undefined {
  const start = boostStart(settings);
  const isBoosted = (time: number): boolean => time >= start;
  const agent = arrival.findIndex(isBoosted);
  if (agent < 0) return undefined;
  const offender = data.agents.id[agent];
  return {
    gate: "G3",
    offender,
    message:
      `Agent ${quoted(offender)} arrived at ${grouped(arrival[agent])} s, in the last ${grouped(BOOST_S)} s of the horizon, ` +
      `where DTALite lets ten times the flow through. ${counted(arrival.filter(isBoosted).length, "agent")} arrived then.`,
    advice: "Raise n_intervals, spread the routes, or scale the demand down.",
  };
}
