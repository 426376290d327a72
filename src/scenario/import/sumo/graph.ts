import type { Edge, Network } from "../../../engines/sumo/files/network.ts";
import { rowOf } from "../../../substrate/rows.ts";
import type { InstanceData, TurnList } from "../../../substrate/types.ts";
import type { Access } from "./access.ts";
import type { End, Journey } from "./journey.ts";

type Graph = Pick<InstanceData, "edges" | "turns" | "classes" | "agents" | "coordinates">;

/** The instance's view of a network: the edges that some scored vehicle may use, and each class's turns. */
export function graphOf(
  network: Network,
  access: Access,
  scored: readonly Journey[],
): Graph & { kept: Edge[] } {
  const [common, ...others] = [...new Set(scored.map(({ type }) => type.vehicleClass))].sort();
  const classes = [common, ...others];
  const kept = network.edges.filter((_, edge) => classes.some((name) => access.view(name).open[edge]));
  const usable = kept.map(({ lanes }) => lanes.filter((lane) => classes.some((name) => lane.allows(name))));
  const speed = usable.map((lanes) => Math.max(...lanes.map((lane) => lane.speed)));

  const turnsOf = (vehicleClass: string): TurnList => {
    const turns: TurnList = { from: [], to: [] };
    network.edges.forEach(({ id }, edge) => {
      for (const next of rowOf(access.view(vehicleClass).successors, edge)) {
        turns.from.push(id);
        turns.to.push(network.edges[next].id);
      }
    });
    return turns;
  };
  const node = (end: End, side: "from" | "to"): string =>
    typeof end === "string" ? end : network.edges[end][side];
  const edge = (end: End): string => (typeof end === "string" ? "" : network.edges[end].id);
  const nodes = [...new Set(kept.flatMap(({ from, to }) => [from, to]))];
  const coordinate = (axis: "x" | "y"): number[] => nodes.map((id) => network.junctions.get(id)![axis]);
  return {
    kept,
    edges: {
      id: kept.map(({ id }) => id),
      tail: kept.map(({ from }) => from),
      head: kept.map(({ to }) => to),
      fftt: kept.map(({ length }, i) => length / speed[i]),
      lanes: usable.map((lanes) => lanes.length),
      speed,
    },
    turns: turnsOf(common),
    classes: others.length > 0 ? Object.fromEntries(others.map((name) => [name, turnsOf(name)])) : undefined,
    agents: {
      id: scored.map(({ id }) => id),
      origin: scored.map(({ from }) => node(from, "from")),
      dest: scored.map(({ to }) => node(to, "to")),
      depart: scored.map(({ depart }) => depart),
      first_edge: scored.map(({ from }) => edge(from)),
      last_edge: scored.map(({ to }) => edge(to)),
      class:
        others.length > 0
          ? scored.map(({ type }) => (type.vehicleClass === common ? "" : type.vehicleClass))
          : undefined,
    },
    coordinates: { node: nodes, x: coordinate("x"), y: coordinate("y"), geographic: false },
  };
}
