// How SUMO's mesoscopic model drives a native network, as the plain data that the substrate prices routes with.
import { getOrInsert } from "../../../base/maps.ts";
import type { Content } from "../../../hash/digest.ts";
import { horizonOf } from "../../../substrate/horizon.ts";
import { END, limitsFrom, NO_SIGNAL, ORDER, signalsFrom, toMilliseconds } from "../../../substrate/roads.ts";
import type { ClassTurns, Green, LimitPeriod, Roads } from "../../../substrate/roads.ts";
import { rowsFrom } from "../../../substrate/rows.ts";
import type { Instance } from "../../../substrate/types.ts";
import type { Connection, Edge, Lane } from "../files/network.ts";
import { DEFAULT_TYPE } from "../files/vehicle-types.ts";
import { greensOf, meanWait, readSwitches, type Switches } from "./signals.ts";
import { trafficRules, type EdgeRules, type TrafficRules } from "./traffic-rules.ts";

/** In metres a second. */
const MIN_SPEED = 0.05;
/** A vehicle at a stop sign is held once, and tries again after this many milliseconds. */
const STOP_SIGN = 1000;

export interface NativeRoads {
  roads: Roads;
  /** The class and top speed of a vehicle of this type, or of SUMO's default type. */
  vehicle(type: string | undefined, speedFactor: number): { class: number; topSpeed: number };
}

/** `signalStates` is the replay's record of the traffic lights, if the network has any. */
export async function nativeRoads(
  instance: Instance,
  options: readonly string[],
  signalStates: Content | undefined,
): Promise<NativeRoads> {
  const rules = await trafficRules(instance.data.native!, options);
  const switches = signalStates ? await readSwitches(signalStates) : new Map<string, Switches>();
  const classes = [...new Set(Array.from(rules.types.values(), ({ vehicleClass }) => vehicleClass))];
  return {
    roads: new RoadsBuilder(instance, rules, switches).build(classes),
    vehicle(type = DEFAULT_TYPE, speedFactor) {
      const speeds = rules.types.get(type);
      if (!speeds) throw new Error(`it names the unknown vehicle type "${type}"`);
      const topSpeed = Math.min(speeds.maxSpeed, speeds.desiredMaxSpeed * speedFactor);
      return { class: classes.indexOf(speeds.vehicleClass), topSpeed };
    },
  };
}

/**
 * Milliseconds by which a lone vehicle may reach a signal sooner or later than it is priced to. It goes anywhere
 * in the first second of a green, and a light that does not give it priority may stop it or charge the penalty.
 */
export async function signalMargin(instance: Instance, options: readonly string[]): Promise<number> {
  const { edgeRules } = await trafficRules(instance.data.native!, options);
  return 1000 + STOP_SIGN + Math.max(...Array.from(edgeRules.values(), ({ minorPenalty }) => minorPenalty));
}

/** One of the instance's edges, in the network's terms. */
interface Road {
  edge: Edge;
  rules: EdgeRules;
  /** By the network's number of each next edge: the ways to it, in the order of their lanes. */
  links: Map<number, Connection[]>;
}

class RoadsBuilder {
  readonly #limits: LimitPeriod[][] = [];
  readonly #limitNumbers = new Map<string, number>();
  readonly #signals: Green[][] = [];
  readonly #signalNumbers = new Map<string, number>();

  constructor(
    private readonly instance: Instance,
    private readonly rules: TrafficRules,
    private readonly switches: ReadonlyMap<string, Switches>,
  ) {}

  build(classNames: readonly string[]): Roads {
    const { network, step } = this.rules;
    const roads = this.#roads();
    const inInstance = (edge: number): number | undefined =>
      this.instance.edgeIndex.get(network.edges[edge].id);
    const nextEdges = roads.map(({ links }) =>
      [...links.keys()].filter((to) => inInstance(to) !== undefined),
    );
    const turns = rowsFrom(nextEdges.map((next) => [END, ...next.map((to) => inInstance(to)!)]));

    const classes = classNames.map((vehicleClass): ClassTurns => {
      const [approachLimit, lastLimit, penalty, signal] = [0, 1, 2, 3].map(
        () => new Int32Array(turns.items.length),
      );
      let turn = 0;
      roads.forEach((road, edge) => {
        const approachLane = this.rules.laneQueue ? firstLane(road, vehicleClass, undefined) : 0;
        for (const links of [undefined, ...nextEdges[edge].map((to) => road.links.get(to))]) {
          const lastLane = this.#queuesByLane(road) ? firstLane(road, vehicleClass, links) : 0;
          const link = links && (links.find(({ fromLane }) => fromLane === lastLane) ?? links[0]);
          approachLimit[turn] = this.#limit(road, road.edge.lanes[approachLane], vehicleClass);
          lastLimit[turn] = this.#limit(road, road.edge.lanes[lastLane], vehicleClass);
          const holds = link !== undefined && this.#holds(road, link);
          // SUMO takes the penalty from the turn's first link, whichever lane the vehicle is on.
          if (links) penalty[turn] = this.#penalty(road, links[0]);
          if (holds && !link.signal && /[sw]/.test(link.state)) penalty[turn] += STOP_SIGN;
          signal[turn] = holds && link.signal ? this.#signal(link.signal) : NO_SIGNAL;
          turn++;
        }
      });
      return { approachLimit, lastLimit, penalty, signal };
    });

    const segments = Int32Array.from(roads, ({ edge, rules }) =>
      Math.max(1, Math.round(edge.length / rules.segmentLength)),
    );
    return {
      step,
      minSpeed: MIN_SPEED,
      turns,
      segments,
      segmentLength: Float64Array.from(roads, ({ edge }, i) => edge.length / segments[i]),
      order: Uint8Array.from(roads, (road) => this.#order(road)),
      classes,
      limits: limitsFrom(this.#limits),
      signals: signalsFrom(this.#signals),
    };
  }

  #roads(): Road[] {
    const { network, edgeRules } = this.rules;
    const links = network.edges.map(() => new Map<number, Connection[]>());
    for (const link of network.connections.toSorted((a, b) => a.fromLane - b.fromLane)) {
      getOrInsert(links[link.from], link.to, () => []).push(link);
    }
    return this.instance.data.edges.id.map((id) => {
      const number = network.edgeIndex.get(id);
      if (number === undefined) throw new Error(`the network lacks the instance's edge "${id}"`);
      const edge = network.edges[number];
      return { edge, rules: edgeRules.get(edge.type) ?? edgeRules.get("")!, links: links[number] };
    });
  }

  /** Whether the last segment has a queue for each lane. Any other segment is driven at its first lane's speed. */
  #queuesByLane({ edge, links }: Road): boolean {
    return this.rules.laneQueue || (this.rules.multiQueue && edge.lanes.length > 1 && links.size > 1);
  }

  /** Vehicles pass each other only where each lane has a queue, unless overtaking is switched on. */
  #order(road: Road): number {
    if (road.edge.lanes.length === 1) return ORDER.all;
    if (this.rules.laneQueue || road.rules.overtaking) return ORDER.none;
    return this.#queuesByLane(road) ? ORDER.byTurn : ORDER.all;
  }

  /** An edge type's limit for a class takes the place of the lane's. A sign that has changed the lane's caps it. */
  #limit({ rules }: Road, lane: Lane, vehicleClass: string): number {
    const restriction = rules.restrictions.get(vehicleClass);
    const steps = this.rules.signs.get(lane.id);
    const key = `${restriction} ${lane.speed} ${steps ? lane.id : ""}`;
    return getOrInsert(this.#limitNumbers, key, () => {
      const shown = [{ time: -Infinity, speed: lane.speed, changed: false }, ...(steps ?? [])];
      const periods = shown.map(({ time, speed, changed }) => ({
        from: time,
        speed: restriction ?? speed,
        cap: restriction !== undefined && changed ? speed : Infinity,
      }));
      return this.#limits.push(periods) - 1;
    });
  }

  /** Whether the junction makes vehicles obey the link's light or sign. Giving way shows as measured delay. */
  #holds({ rules, links }: Road, { to, signal }: Connection): boolean {
    const { limitedControl } = this.rules;
    if (signal && hasSignalPenalty(rules)) return false;
    if (limitedControl && !this.#isRoundabout(to)) return false;
    const control = rules.junctionControl ?? (limitedControl || this.instance.settings.junction_control);
    return control || [...links.keys()].some((next) => this.#isRoundabout(next));
  }

  #penalty({ rules }: Road, { to, state, signal }: Connection): number {
    const { programs, limitedControl } = this.rules;
    if (signal) return Math.round(rules.tlsPenalty * meanWait(programs.get(signal.id) ?? [], signal.link));
    const minor = !/[A-Z]/.test(state) && !(limitedControl && this.#isRoundabout(to));
    return minor ? rules.minorPenalty : 0;
  }

  #signal({ id, link }: NonNullable<Connection["signal"]>): number {
    return getOrInsert(this.#signalNumbers, `${link} ${id}`, () => {
      const horizon = toMilliseconds(horizonOf(this.instance.settings));
      return this.#signals.push(greensOf(this.switches.get(id) ?? [], link, this.rules.step, horizon)) - 1;
    });
  }

  #isRoundabout(edge: number): boolean {
    return this.rules.roundabouts.has(this.rules.network.edges[edge].id);
  }
}

/** Either penalty takes the place of the lights. */
function hasSignalPenalty({ tlsPenalty, tlsFlowPenalty }: EdgeRules): boolean {
  return tlsPenalty > 0 || tlsFlowPenalty > 0;
}

/** On an empty road a vehicle queues on the first lane that it may use and that has one of `links`. */
function firstLane({ edge }: Road, vehicleClass: string, links: readonly Connection[] | undefined): number {
  const leadsOn = (lane: number): boolean => !links || links.some(({ fromLane }) => fromLane === lane);
  return Math.max(
    0,
    edge.lanes.findIndex(({ allows }, lane) => allows(vehicleClass) && leadsOn(lane)),
  );
}
