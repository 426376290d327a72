import type { Attributes } from "../../../formats/xml-reader.ts";
import type { Content } from "../../../hash/digest.ts";
import { DelayLog } from "../../../substrate/delays.ts";
import { END, type Vehicles } from "../../../substrate/roads.ts";
import type { Routes, Trace } from "../../../substrate/types.ts";
import { VisitLog } from "../../../substrate/visits.ts";
import { routeTexts, type Context } from "../context.ts";
import { MEASURED, UNMEASURED } from "../native/files.ts";
import type { NativeRoads } from "../native/roads.ts";
import { DecimalList, indexIn, numberIn, readOutput } from "../output.ts";

/**
 * Reads `vehroute-output`: when each vehicle got onto the network, and when it left each edge. With `native`, it
 * also gives each agent's speeds, and the delay that other traffic caused.
 */
export async function readVisits(
  context: Context,
  routes: Routes,
  file: Content,
  native?: NativeRoads,
): Promise<Trace> {
  const { instance, names } = context;
  const planned = routeTexts(context, routes);
  const depart = new Float64Array(instance.data.agents.depart);
  const never = (): Float64Array => new Float64Array(depart.length).fill(NaN);
  const [delay, arrival, experienced] = [never(), never(), never()];
  const stuckOn = new Int32Array(depart.length).fill(-1);
  const log = new VisitLog(instance);
  const delays = native && new DelayLog(instance.settings, native.roads);
  const count = native ? depart.length : 0;
  // An agent that never started is priced as one that keeps to the limits.
  const vehicles: Vehicles = {
    class: new Int32Array(count),
    speedFactor: new Float64Array(count).fill(1),
    topSpeed: new Float64Array(count).fill(Infinity),
    ...(native?.motion && { motion: [] }),
  };
  const exits = new DecimalList();
  let vehicle = "";
  let agent = -1;
  let start = NaN;
  let described: Attributes = {};

  const visit = (edges: ArrayLike<number>, first: number, end: number): void => {
    let enter = start;
    for (let at = first; at < end; at++) {
      const exit = exits.next();
      // SUMO writes -1 for an edge that was never left.
      if (Number.isNaN(exit) && !exits.continuesWith("-1")) throw new Error("an exit time is missing");
      if (edges[at] >= 0) log.add(agent, edges[at], enter, exit);
      // Background traffic may turn onto an edge that the instance lacks, and no agent takes that turn.
      const known = edges[at] >= 0 && (at + 1 === end || edges[at + 1] >= 0);
      if (known && (agent >= 0 || !Number.isNaN(exit))) {
        delays?.add(edges[at], at + 1 < end ? edges[at + 1] : END, enter, exit);
      }
      if (Number.isNaN(exit)) {
        if (agent >= 0) stuckOn[agent] = edges[at];
        return;
      }
      enter = exit;
    }
  };

  const follow = (firstEdge: number, lastEdge: number): void => {
    if (!native || !delays) return;
    const speedFactor = numberIn(described, "speedFactor");
    const { class: vehicleClass, topSpeed } = native.vehicle(described.type, speedFactor);
    const motion = native.motion?.(vehicle, described.type, firstEdge, lastEdge);
    delays.follow(vehicleClass, speedFactor, topSpeed, motion);
    if (agent < 0) return;
    if (vehicles.motion) vehicles.motion[agent] = motion;
    vehicles.class[agent] = vehicleClass;
    vehicles.speedFactor[agent] = speedFactor;
    vehicles.topSpeed[agent] = topSpeed;
  };

  await readOutput(file, (element, attributes) => {
    if (element === "vehicle") {
      vehicle = attributes.id ?? "";
      start = numberIn(attributes, "depart");
      const background = vehicle.startsWith(MEASURED) || vehicle.startsWith(UNMEASURED);
      agent = background ? -1 : indexIn(names.agents, vehicle, "vehicle");
      described = attributes;
      if (agent < 0 || start < 0) return;
      if (!Number.isNaN(delay[agent])) throw new Error(`it lists vehicle "${vehicle}" twice`);
      delay[agent] = start - depart[agent];
      if (attributes.arrival === undefined || native?.removed(vehicle)) return;
      arrival[agent] = numberIn(attributes, "arrival");
      experienced[agent] = arrival[agent] - depart[agent];
    } else if (element === "route" && start >= 0) {
      const { edges = "", exitTimes = "" } = attributes;
      exits.reset(exitTimes);
      if (agent >= 0) {
        if (edges !== planned[agent]) throw new Error(`vehicle "${vehicle}" left its route`);
        follow(instance.firstEdge[agent], instance.lastEdge[agent]);
        visit(routes.items, routes.start[agent], routes.start[agent + 1]);
      } else if (vehicle.startsWith(MEASURED)) {
        const route = edges.split(" ").map((name) => names.edges.index(name));
        follow(route[0], route[route.length - 1]);
        visit(route, 0, route.length);
      }
    }
  });
  const measurements = log.measurements();
  const trace = { depart, delay, arrival, experienced, stuckOn, visitTime: log.visitTime(), measurements };
  return native && delays
    ? { ...trace, driving: { roads: native.roads, vehicles, tallies: delays.tallies } }
    : trace;
}
