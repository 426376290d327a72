import { sum } from "../base/arithmetic.ts";
import { counted, grouped, percent, quoted } from "../base/text.ts";
import { routeArrival } from "./field.ts";
import { horizonOf } from "./horizon.ts";
import { gridlockSeconds, TOLERANCE } from "./limits.ts";
import { methodOf } from "./method.ts";
import type { Censor, FrozenField, Instance, Routes, Submission, Trace } from "./types.ts";

const STUCK_EDGES_NAMED = 5;

/**
 * The gates that read a replay, in order. `exempt` is for the standard profile's control, whose plans
 * are meant to be bad: it lifts the bound on the backlog and the resolution gate.
 */
export function checkReplay(
  instance: Instance,
  submission: Submission | undefined,
  routes: Routes,
  trace: Trace,
  field: FrozenField,
  { exempt }: { exempt: boolean },
): Censor | undefined {
  return (
    checkDriven(instance, routes, trace) ??
    (submission && checkRecord(instance, submission, trace)) ??
    trace.censor ??
    checkTeleports(trace) ??
    checkArrivals(instance, routes, trace) ??
    (exempt ? undefined : checkBacklog(instance, routes, trace)) ??
    checkConservation(instance, trace) ??
    (exempt ? undefined : checkResolution(instance, routes, trace, field))
  );
}

function seconds(value: number): string {
  return Number.isNaN(value) ? "never" : `${Number(value.toFixed(6))} s`;
}

function blame(
  instance: Instance,
  gate: Censor["gate"],
  agent: number,
  fault: string,
  advice: string,
): Censor {
  const offender = instance.data.agents.id[agent];
  return { gate, offender, message: `Agent ${quoted(offender)} ${fault}`, advice };
}

/** G1: the engine drove the plans as they were given. An agent that never arrived drove only a part; G3 names it. */
function checkDriven(
  instance: Instance,
  routes: Routes,
  { driven, depart, arrival }: Trace,
): Censor | undefined {
  const advice =
    "The engine changed this plan. Check that the plan is one that the engine can drive as it is.";
  const scheduled = instance.data.agents.depart;
  for (let agent = 0; agent < scheduled.length; agent++) {
    if (Math.abs(depart[agent] - scheduled[agent]) > TOLERANCE) {
      const fault = `was due to leave at ${seconds(depart[agent])} in the replay, not at ${seconds(scheduled[agent])}.`;
      return blame(instance, "G1", agent, fault, advice);
    }
    if (!driven || Number.isNaN(arrival[agent])) continue;
    const [planStart, driveStart] = [routes.start[agent], driven.start[agent]];
    const [planned, drove] = [routes.start[agent + 1] - planStart, driven.start[agent + 1] - driveStart];
    let hop = 0;
    while (hop < planned && hop < drove && routes.items[planStart + hop] === driven.items[driveStart + hop])
      hop++;
    if (hop < planned || hop < drove) {
      return blame(
        instance,
        "G1",
        agent,
        `left its planned route in the replay, after ${counted(hop, "edge")}.`,
        advice,
      );
    }
  }
  return undefined;
}

/** G1: what the solver says that each agent experienced is what the replay shows. */
function checkRecord(
  instance: Instance,
  { agent: ids, experienced }: Submission,
  trace: Trace,
): Censor | undefined {
  if (!experienced) return undefined;
  const columns = [
    { name: "arrival", claims: experienced.arrival, facts: trace.arrival },
    { name: "experienced time", claims: experienced.time, facts: trace.experienced },
    { name: "departure delay", claims: experienced.delay, facts: trace.delay },
  ];
  for (let plan = 0; plan < ids.length; plan++) {
    const agent = instance.agentIndex.get(ids[plan])!;
    for (const { name, claims, facts } of columns) {
      const claim = claims[plan] ?? NaN;
      if (Object.is(claim, facts[agent]) || Math.abs(claim - facts[agent]) <= TOLERANCE) continue;
      return blame(
        instance,
        "G1",
        agent,
        `has the ${name} ${seconds(claim)} in the submitted record, and ${seconds(facts[agent])} in the replay.`,
        "Submit the record of the pinned engine driving these very plans, or submit the plans alone.",
      );
    }
  }
  return undefined;
}

/** G3: every vehicle drove the whole of its route. */
function checkTeleports({ teleports }: Trace): Censor | undefined {
  if (!teleports) return undefined;
  const message = `A blocked vehicle was teleported ${counted(teleports, "time")}.`;
  return { gate: "G3", offender: null, message, advice: "Spread the routes, or simulate without teleports." };
}

/** G3: every agent arrives, and not before it left. */
function checkArrivals(instance: Instance, routes: Routes, trace: Trace): Censor | undefined {
  const { arrival, depart, experienced, delay, earlyStart = 0 } = trace;
  for (let agent = 0; agent < arrival.length; agent++) {
    if (Number.isNaN(arrival[agent])) return gridlock(instance, routes, trace, agent);
    if (arrival[agent] >= depart[agent] && experienced[agent] >= 0 && delay[agent] >= -earlyStart - TOLERANCE)
      continue;
    return blame(
      instance,
      "G3",
      agent,
      `has an impossible trip: due to leave at ${seconds(depart[agent])}, delayed ${seconds(delay[agent])}, ` +
        `arrived at ${seconds(arrival[agent])} after ${seconds(experienced[agent])}.`,
      "Read the replay's log with `tabench log`.",
    );
  }
  return undefined;
}

function gridlock(instance: Instance, routes: Routes, trace: Trace, first: number): Censor {
  const { settings, data } = instance;
  const { inflow, outflow } = trace.measurements;
  // Whoever entered an edge and never left it is still there.
  const held = new Int32Array(data.edges.id.length);
  if (trace.stuckOn) for (const edge of trace.stuckOn) held[edge]++;
  else
    inflow.forEach(
      (entered, cell) => (held[Math.floor(cell / settings.n_intervals)] += entered - outflow[cell]),
    );

  const queued = new Int32Array(held.length);
  // A replay that ended early never came to the later departures, so those agents were in no queue.
  const { stopsAtGridlock } = methodOf(settings);
  const lastStart = trace.delay.reduce(
    (last, delay, agent) => Math.max(last, trace.depart[agent] + delay || 0),
    0,
  );
  let missing = 0;
  trace.arrival.forEach((arrival, agent) => {
    if (!Number.isNaN(arrival)) return;
    missing++;
    const wasDue = !stopsAtGridlock || trace.depart[agent] <= lastStart;
    if (trace.stuckOn?.[agent] === -1 && wasDue) queued[routes.items[routes.start[agent]]]++;
  });

  const fullest = (counts: Int32Array): string =>
    [...counts.keys()]
      .filter((edge) => counts[edge] > 0)
      .sort((a, b) => counts[b] - counts[a])
      .slice(0, STUCK_EDGES_NAMED)
      .map((edge) => `${quoted(data.edges.id[edge])} (${grouped(counts[edge])})`)
      .join(", ");
  const [stuck, waiting] = [fullest(held), fullest(queued)];
  return blame(
    instance,
    "G3",
    first,
    `never arrived: ${grouped(missing)} of ${counted(trace.arrival.length, "agent")} had not by the horizon, ` +
      `${grouped(horizonOf(settings))} s${stopsAtGridlock ? `, or when a vehicle had been stuck for ${grouped(gridlockSeconds(settings))} s` : ""}.` +
      (stuck && ` Most were stuck on ${stuck}.`) +
      (waiting && ` ${grouped(sum(queued))} never got onto the network, most at ${waiting}.`),
    "If traffic was still moving, raise n_intervals. If it was gridlocked, spread the routes (more --iterations), " +
      "add lanes to those edges, or scale the demand down.",
  );
}

/** G3: nobody waits outside the network for long, where the field would not see the queue. */
function checkBacklog(instance: Instance, routes: Routes, { delay }: Trace): Censor | undefined {
  const bound = instance.settings.backlog_bound;
  const isLate = (wait: number): boolean => wait > bound + TOLERANCE;
  const agent = delay.findIndex(isLate);
  if (agent < 0) return undefined;
  const late = delay.filter(isLate);
  const edge = instance.data.edges.id[routes.items[routes.start[agent]]];
  return blame(
    instance,
    "G3",
    agent,
    `waited ${seconds(delay[agent])} to enter ${quoted(edge)}, and backlog_bound is ${seconds(bound)}. ` +
      `${counted(late.length, "agent")} waited too long, the longest ${seconds(late.reduce((a, b) => Math.max(a, b)))}.`,
    "Spread the routes over more first edges, add lanes to that edge, scale the demand down, or raise backlog_bound.",
  );
}

/** G4: no vehicle leaves an edge that it never entered. */
function checkConservation({ data, settings }: Instance, { measurements }: Trace): Censor | undefined {
  const { inflow, outflow } = measurements;
  for (let edge = 0, cell = 0; cell < inflow.length; edge++) {
    for (let interval = 0, onEdge = 0; interval < settings.n_intervals; interval++, cell++) {
      onEdge += inflow[cell] - outflow[cell];
      if (onEdge >= 0 && inflow[cell] >= 0 && outflow[cell] >= 0) continue;
      const offender = data.edges.id[edge];
      const fault =
        inflow[cell] < 0 || outflow[cell] < 0
          ? "has a negative flow"
          : `has let out ${counted(-onEdge, "vehicle")} more than it took in`;
      return {
        gate: "G4",
        offender,
        message: `Edge ${quoted(offender)} ${fault}, in the interval from ${seconds(interval * settings.dt)}.`,
        advice: "The replay's counts do not add up. Read its log with `tabench log`.",
      };
    }
  }
  return undefined;
}

/** `delta`, the mean distance between the field's time for a driven route and the real one; and who is furthest. */
export function fieldError(
  instance: Instance,
  routes: Routes,
  trace: Trace,
  field: FrozenField,
): { delta: number; worst: number } {
  let total = 0;
  let worst = 0;
  let largest = 0;
  for (let agent = 0; agent < trace.delay.length; agent++) {
    const enter = trace.depart[agent] + trace.delay[agent];
    const onField = routeArrival(instance, field, routes, agent, enter) - enter;
    const error = Math.abs(onField - (trace.experienced[agent] - trace.delay[agent]));
    total += error;
    if (error > largest) [largest, worst] = [error, agent];
  }
  return { delta: total / trace.delay.length, worst };
}

/** A field that averages away what drivers met would score some other traffic than this. */
function checkResolution(
  instance: Instance,
  routes: Routes,
  trace: Trace,
  field: FrozenField,
): Censor | undefined {
  const { resolution_share: share, floor_seconds, dt } = instance.settings;
  const { delta, worst } = fieldError(instance, routes, trace, field);
  const limit =
    share === undefined ? floor_seconds : (share * sum(trace.experienced)) / trace.experienced.length;
  if (delta <= limit + TOLERANCE) return undefined;
  const offender = instance.data.agents.id[worst];
  const source = share === undefined ? "floor_seconds" : `${percent(share, 1)} of the mean trip`;
  return {
    gate: "resolution",
    offender,
    message:
      `The frozen field misses the drivers' real times by ${grouped(delta, 3)} s on average, over the limit of ` +
      `${grouped(limit, 3)} s (${source}). It misses agent ${quoted(offender)} by most.`,
    advice: `Travel times change faster than intervals of ${dt} s can show. Use a shorter dt, and raise n_intervals to match if the scenario sets it.`,
  };
}
