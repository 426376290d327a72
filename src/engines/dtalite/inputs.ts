import { getOrInsert, groupsOf } from "../../base/maps.ts";
import { pythonFloat } from "../../base/text.ts";
import { contentOf, type Content } from "../../hash/digest.ts";
import { horizonOf } from "../../substrate/horizon.ts";
import type { Instance, Routes } from "../../substrate/types.ts";
import { ASSIGNMENT, FREE_SPEED_MPH, HOUR_S, LANE_CAPACITY_VPH, START_HOUR } from "./model.ts";

/** The agents that share an origin and a destination, in the instance's order, and the engine's ids for those. */
export interface Pair {
  from: number;
  to: number;
  agents: number[];
}

/** An instance as DTALite's CSV files. The engine knows nodes, links and agents by numbers that start at 1. */
export class Inputs {
  /** By `from`, then by `to`. */
  readonly pairs: Pair[];
  /** The edge of link 1, of link 2, and so on. */
  readonly #edges: number[];
  readonly #linkIds: number[] = [];
  readonly #nodeIds: number[] = [];
  readonly #routes = new Map<string, number[] | undefined>();
  readonly #network: Record<string, Content>;
  /** Each row of vehicle.csv, up to its route. The engine garbles rows that are out of order. */
  readonly #vehicles: { agent: number; start: string }[];

  constructor(readonly instance: Instance) {
    const { data, tail, head, origin, dest } = instance;
    // A zone's id must be its node's, and zones must come first.
    const zones = new Set([...origin, ...dest]);
    const nodes = [...instance.nodeIds.keys()].sort((a, b) => Number(zones.has(b)) - Number(zones.has(a)));
    const ids = this.#nodeIds;
    nodes.forEach((node, i) => (ids[node] = i + 1));
    // The engine takes the links that leave a node to be next to each other.
    this.#edges = [...tail.keys()].sort((a, b) => ids[tail[a]] - ids[tail[b]] || ids[head[a]] - ids[head[b]]);
    this.#edges.forEach((edge, i) => (this.#linkIds[edge] = i + 1));

    this.pairs = [...groupsOf(origin.keys(), (agent) => `${origin[agent]} ${dest[agent]}`).values()]
      .map((agents) => ({ from: ids[origin[agents[0]]], to: ids[dest[agents[0]]], agents }))
      .sort((a, b) => a.from - b.from || a.to - b.to);
    const { depart } = data.agents;
    this.#vehicles = [...depart.keys()]
      .sort((a, b) => depart[a] - depart[b])
      .map((agent) => {
        const minutes = pythonFloat(depart[agent] / 60 + 60 * START_HOUR);
        return {
          agent,
          start: `${agent + 1},${minutes},,auto,0,${ids[origin[agent]]},${ids[dest[agent]]},0,`,
        };
      });

    this.#network = {
      "node.csv": csvFile(
        "node_id,zone_id,x_coord,y_coord",
        nodes.map((node) => [ids[node], zones.has(node) ? ids[node] : 0, pythonFloat(ids[node]), "0.0"]),
      ),
      "link.csv": csvFile(
        "from_node_id,to_node_id,link_id,lanes,capacity,free_speed,length,vdf_fftt,vdf_alpha,vdf_beta,vdf_plf,toll",
        this.#edges.map((edge) => this.#linkRow(edge)),
      ),
      "demand.csv": csvFile(
        "o_zone_id,d_zone_id,volume",
        this.pairs.map(({ from, to, agents }) => [from, to, pythonFloat(agents.length)]),
      ),
    };
  }

  forAssignment(): Record<string, Content> {
    return { ...this.#network, "settings.csv": settingsFile(ASSIGNMENT.hours) };
  }

  forSimulation(routes: Routes): Record<string, Content> {
    return {
      ...this.#network,
      "settings.csv": settingsFile(horizonOf(this.instance.settings) / HOUR_S),
      "vehicle.csv": csvFile(
        "agent_id,departure_time,departure_time_hhmmss,mode,route_id,o_zone_id,d_zone_id,unique_route_id,node_ids,link_ids," +
          "total_distance_mile,total_distance_km,total_free_flow_travel_time,total_travel_time,route_key,route_volume",
        this.#vehicles.map(
          ({ agent, start }) => `${start},${this.#linksOf(routes, agent)},0.002,0.003,0,0,k,1`,
        ),
      ),
    };
  }

  /** The edges of a `link_ids` cell, or `undefined` if it names a link that we did not write. */
  edgesOf(linkIds: string): number[] | undefined {
    return getOrInsert(this.#routes, linkIds, () => {
      const edges = linkIds.split(";").map((id) => this.#edges[Number(id) - 1]);
      return edges.every((edge) => edge !== undefined) ? edges : undefined;
    });
  }

  #linksOf({ start, items }: Routes, agent: number): string {
    let text = String(this.#linkIds[items[start[agent]]]);
    for (let at = start[agent] + 1; at < start[agent + 1]; at++) text += `;${this.#linkIds[items[at]]}`;
    return text;
  }

  /** Every link has one lane with the whole capacity, as the assignment would count its lanes twice. */
  #linkRow(edge: number): (string | number)[] {
    const { data, tail, head } = this.instance;
    const minutes = data.edges.fftt[edge] / 60;
    const capacity = data.edges.lanes[edge] * LANE_CAPACITY_VPH;
    const floats = [capacity, FREE_SPEED_MPH, minutes, minutes, ASSIGNMENT.alpha, ASSIGNMENT.beta];
    const ends = [this.#nodeIds[tail[edge]], this.#nodeIds[head[edge]]];
    return [...ends, this.#linkIds[edge], 1, ...floats.map(pythonFloat), 1, 0];
  }
}

function settingsFile(hours: number): Content {
  const settings = {
    number_of_iterations: ASSIGNMENT.iterations,
    number_of_processors: 1,
    demand_period_starting_hours: START_HOUR,
    demand_period_ending_hours: START_HOUR + hours,
    first_through_node_id: 1,
    base_demand_mode: 0,
    route_output: 1,
    vehicle_output: 1,
    log_file: 0,
    odme_mode: 0,
    odme_vmt: 0,
  };
  return csvFile(Object.keys(settings).join(), [Object.values(settings)]);
}

/** A row is its text or its cells. No cell holds a user's text, so none is quoted. */
function csvFile(header: string, rows: (string | (string | number)[])[]): Content {
  return contentOf(`${header}\n${rows.join("\n")}\n`);
}
