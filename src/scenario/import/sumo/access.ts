import { getOrInsert } from "../../../base/maps.ts";
import {
  classView,
  refuseStoppedLanes,
  type ClassView,
  type Network,
} from "../../../engines/sumo/files/network.ts";
import { hopsFrom, outOfReach, UNREACHABLE } from "../../../substrate/reach.ts";
import { groupBy, rowHas, rowOf, type Rows } from "../../../substrate/rows.ts";
import type { End, Journey } from "./journey.ts";

/** Where each vehicle class can go on a network. */
export class Access {
  readonly #views = new Map<string, ClassView>();
  readonly #nodes: Map<string, number>;
  readonly #outEdges: Rows;
  readonly #inEdges: Rows;
  readonly #leads = new Map<string, boolean>();

  constructor(private readonly network: Network) {
    this.#nodes = new Map([...network.junctions.keys()].map((id, node) => [id, node]));
    const edgesBy = (end: "from" | "to"): Rows =>
      groupBy(
        Int32Array.from(network.edges, (edge) => this.#nodes.get(edge[end])!),
        this.#nodes.size,
      );
    this.#outEdges = edgesBy("from");
    this.#inEdges = edgesBy("to");
  }

  view(vehicleClass: string): ClassView {
    return getOrInsert(this.#views, vehicleClass, () => {
      const view = classView(this.network, vehicleClass);
      refuseStoppedLanes(this.network, vehicleClass, view);
      return view;
    });
  }

  /** The journeys that have no route. All of `journeys` must be free to choose their route. */
  stranded(journeys: readonly Journey[]): Set<Journey> {
    const classes = [...new Set(journeys.map(({ type }) => type.vehicleClass))];
    const column = (value: (journey: Journey) => number): Int32Array =>
      new Int32Array(journeys.length).map((_, i) => value(journeys[i]));
    const node = (end: End, side: "from" | "to"): number =>
      this.#nodes.get(typeof end === "string" ? end : this.network.edges[end][side])!;
    const edge = (end: End): number => (typeof end === "string" ? -1 : end);
    const trips = {
      origin: column(({ from }) => node(from, "from")),
      dest: column(({ to }) => node(to, "to")),
      firstEdge: column(({ from }) => edge(from)),
      lastEdge: column(({ to }) => edge(to)),
      vehicleClass: column(({ type }) => classes.indexOf(type.vehicleClass)),
      outEdges: this.#outEdges,
      inEdges: this.#inEdges,
      successors: classes.map((name) => this.view(name).successors),
    };
    const stranded = new Set(outOfReach(trips, Infinity).map(({ agent }) => journeys[agent]));
    for (const journey of journeys) {
      const { open } = this.view(journey.type.vehicleClass);
      const barred = (end: End): boolean => typeof end === "number" && !open[end];
      if (barred(journey.from) || barred(journey.to)) stranded.add(journey);
    }
    return stranded;
  }

  /** The first and last edge of a background journey, or `undefined` if its fixed way cannot be driven. */
  endsOf({ type, from, to, bound }: Journey): [number, number] | undefined {
    const { open, successors } = this.view(type.vehicleClass);
    const { route, via, stops } = bound!;
    if (route) {
      const connected = route.every((edge, i) =>
        i === 0 ? open[edge] : rowHas(successors, route[i - 1], edge),
      );
      let at = 0;
      const passesStops = stops.every(({ edge }) => (at = route.indexOf(edge, at)) >= 0);
      return connected && passesStops ? [route[0], route[route.length - 1]] : undefined;
    }
    // As in SUMO, via edges must include the stops' if there are both.
    const between = via.length > 0 ? via : stops.map(({ edge }) => edge);
    for (const first of this.#edgesAt(from, this.#outEdges)) {
      for (const last of this.#edgesAt(to, this.#inEdges)) {
        const way = [first, ...between, last];
        const drivable = (edge: number, i: number): boolean =>
          open[edge] && (i === 0 || this.#leadsTo(type.vehicleClass, way[i - 1], edge));
        if (way.every(drivable)) return [first, last];
      }
    }
    return undefined;
  }

  #edgesAt(end: End, edges: Rows): Iterable<number> {
    return typeof end === "number" ? [end] : rowOf(edges, this.#nodes.get(end)!);
  }

  #leadsTo(vehicleClass: string, from: number, to: number): boolean {
    const search = (): boolean => hopsFrom(this.view(vehicleClass).successors, [from])[to] < UNREACHABLE;
    return getOrInsert(this.#leads, `${vehicleClass} ${from} ${to}`, search);
  }
}
