import { lazy } from "../base/async.ts";
import { counted, grouped, quoted } from "../base/text.ts";
import { checkSettings } from "./check-settings.ts";
import { horizonOf } from "./horizon.ts";
import { indexTable, nearestOr } from "./ids.ts";
import { InstanceError } from "./instance-error.ts";
import { instanceHash } from "./instance-hash.ts";
import { LIMITS } from "./limits.ts";
import { methodOf } from "./method.ts";
import { buildNetwork, type Network } from "./network.ts";
import { outOfReach, type Trips } from "./reach.ts";
import type { Instance, InstanceData } from "./types.ts";

type Agents = InstanceData["agents"];

/** How far a departure may be from the grid, in quanta. */
const GRID_TOLERANCE = 1e-9;

/** Checks the data and numbers its ids. Throws `InstanceError` for the first fault. */
export function buildInstance(given: InstanceData): Instance {
  const data = withoutNegativeZeros(given);
  checkSettings(data.settings);
  checkVersion2Parts(data);
  const network = buildNetwork(data);
  const agentIndex = indexTable("agents", data.agents);
  checkDepartures(data);
  const trips = numberTrips(data.agents, network);
  checkReach(data, trips);
  const { nodeIds, edgeIndex, tail, head } = network;
  return withData({ ...trips, nodeIds, edgeIndex, agentIndex, tail, head }, data);
}

/** JSON cannot hold -0, so an instance hashed with one would have another hash once stored. */
function withoutNegativeZeros(data: InstanceData): InstanceData {
  const plain = <T>(value: T): T | 0 => (value === 0 ? 0 : value);
  const settings = Object.entries(data.settings).map(([key, value]) => [key, plain<unknown>(value)]);
  return {
    ...data,
    settings: Object.fromEntries(settings) as InstanceData["settings"],
    agents: { ...data.agents, depart: data.agents.depart.map(plain) },
  };
}

/** The instance of one seed of the stochastic track. It shares every array with `instance`. */
export function withSeed(instance: Instance, seed: number): Instance {
  if (seed === instance.settings.seed) return instance;
  const settings = { ...instance.settings, seed };
  checkSettings(settings);
  return withData(instance, { ...instance.data, settings });
}

/** The instance with other settings or departures, which are not checked. Its ids must be the same. */
export function withData(
  numbered: Omit<Instance, "data" | "settings" | "hash">,
  data: InstanceData,
): Instance {
  const hash = lazy(() => instanceHash(data));
  return {
    ...numbered,
    data,
    settings: data.settings,
    get hash() {
      return hash();
    },
  };
}

/** Capacities and the count of unscored trips came with version 2 of the standard method. */
function checkVersion2Parts({ settings, edges, unscored }: InstanceData): void {
  const factor = settings.capacity_factor;
  const factorPlace = { part: "settings", key: "capacity_factor" } as const;
  if (methodOf(settings).version === 1) {
    const lacks = (key: string): string =>
      `${settings.profile === "published" ? "The published profile" : "Version 1 of the method"} has no ${key}. Remove it.`;
    if (factor !== undefined) throw new InstanceError(factorPlace, lacks("capacity_factor"));
    if (unscored) throw new InstanceError({ part: "agents" }, lacks("count of unscored trips"));
    if (edges.capacity) {
      const index = Math.max(
        0,
        edges.capacity.findIndex((capacity) => capacity !== null),
      );
      throw new InstanceError({ part: "edges", index, key: "capacity" }, lacks("capacity"));
    }
  }
  const [least, most] = LIMITS.capacity_factor;
  if (factor !== undefined && !(factor >= least && factor <= most)) {
    const remedy = `Make it the share of the demand that is simulated, from ${least} to ${grouped(most)}.`;
    throw new InstanceError(factorPlace, `capacity_factor is ${factor}. ${remedy}`);
  }
  for (const [fate, count] of Object.entries(unscored ?? {})) {
    if (count >= 0 && count < Infinity) continue;
    throw new InstanceError({ part: "agents" }, `The count of ${fate} trips is ${count}. Make it 0 or more.`);
  }
}

function refuse(agents: Agents, index: number, key: keyof Agents, fault: string): never {
  throw new InstanceError({ part: "agents", index, key }, `Agent ${quoted(agents.id[index])} ${fault}`);
}

function checkDepartures({ agents, settings }: InstanceData): void {
  const quantum = settings.departure_quantum;
  const horizon = horizonOf(settings);
  agents.depart.forEach((depart, agent) => {
    if (!(depart >= 0 && depart < horizon)) {
      const remedy = depart >= horizon ? "Raise n_intervals, or leave earlier." : "Times count from 0.";
      refuse(
        agents,
        agent,
        "depart",
        `departs at ${depart} s, outside the horizon of 0 to ${horizon} s. ${remedy}`,
      );
    }
    const quanta = depart / quantum;
    // Past a few million quanta, the division's own rounding is larger than the tolerance.
    if (Math.abs(quanta - Math.round(quanta)) > Math.max(GRID_TOLERANCE, 2 * Number.EPSILON * quanta)) {
      const fault = `departs at ${depart} s, which is no multiple of departure_quantum (${quantum} s).`;
      refuse(agents, agent, "depart", `${fault} Round the departure, or use a finer quantum.`);
    }
  });
}

function numberTrips(agents: Agents, network: Network): Trips {
  const { nodeIndex, edgeIndex, classIndex, nodeIds, tail, head, outEdges, inEdges, successors } = network;
  const numbered = (
    key: Exclude<keyof Agents, "depart">,
    known: ReadonlyMap<string, number>,
    noun: string,
    blank?: number,
  ): Int32Array => {
    const numbers = new Int32Array(agents.id.length).fill(blank ?? 0);
    agents[key]?.forEach((id, agent) => {
      if (id === "" && blank !== undefined) return;
      numbers[agent] =
        known.get(id) ??
        refuse(
          agents,
          agent,
          key,
          `has ${key} ${quoted(id)}, which is no ${noun} of the network.` +
            nearestOr(id, known, `Correct it, or add the ${noun}.`),
        );
    });
    return numbers;
  };
  const origin = numbered("origin", nodeIndex, "node");
  const dest = numbered("dest", nodeIndex, "node");
  const firstEdge = numbered("first_edge", edgeIndex, "edge", -1);
  const lastEdge = numbered("last_edge", edgeIndex, "edge", -1);
  const vehicleClass = numbered("class", classIndex, "vehicle class", 0);

  for (let agent = 0; agent < origin.length; agent++) {
    const first = firstEdge[agent];
    const last = lastEdge[agent];
    if (first >= 0 && tail[first] !== origin[agent]) {
      const fault = `has a first_edge that starts at ${quoted(nodeIds[tail[first]])}. Make that its origin.`;
      refuse(agents, agent, "first_edge", fault);
    }
    if (last >= 0 && head[last] !== dest[agent]) {
      const fault = `has a last_edge that ends at ${quoted(nodeIds[head[last]])}. Make that its dest.`;
      refuse(agents, agent, "last_edge", fault);
    }
    // A trip from one edge to another is a real trip even if it comes back to the node that it left.
    if (origin[agent] === dest[agent] && first < 0 && last < 0) {
      refuse(agents, agent, "dest", `starts and ends at ${quoted(agents.dest[agent])}. Remove the trip.`);
    }
  }
  return { origin, dest, firstEdge, lastEdge, vehicleClass, outEdges, inEdges, successors };
}

function checkReach({ agents, settings, turns, centroids, classes }: InstanceData, trips: Trips): void {
  const stranded = outOfReach(trips, settings.walk_bound);
  if (stranded.length === 0) return;
  const { agent, needs } = stranded[0];
  const trip = `from ${quoted(agents.origin[agent])} to ${quoted(agents.dest[agent])}`;
  const others = stranded.length > 1 ? ` ${counted(stranded.length, "agent")} in all are out of reach.` : "";
  if (needs < Infinity) {
    const fault = `needs ${needs} edges to go ${trip}, and walk_bound is ${settings.walk_bound}.`;
    refuse(agents, agent, "dest", `${fault}${others} Raise walk_bound.`);
  }
  const rules = turns || classes || centroids?.length ? " that obeys the turns and crosses no centroid" : "";
  refuse(agents, agent, "dest", `has no route ${trip}${rules}.${others} Connect them, or remove the trip.`);
}
