// How SUMO drives a native network, as the plain data that the substrate prices routes with.
import { getOrInsert } from "../../../base/maps.ts";
import type { Content } from "../../../hash/digest.ts";
import { horizonOf } from "../../../substrate/horizon.ts";
import type { Crossing, Motion } from "../../../substrate/motion.ts";
import { END, limitsFrom, NO_SIGNAL, ORDER, signalsFrom, toMilliseconds } from "../../../substrate/roads.ts";
import type { ClassTurns, Green, LimitPeriod, Roads } from "../../../substrate/roads.ts";
import { rowsFrom } from "../../../substrate/rows.ts";
import type { Instance } from "../../../substrate/types.ts";
import type { Connection, Edge, Lane } from "../files/network.ts";
import { DEFAULT_TYPE, type TypeSpeeds } from "../files/vehicle-types.ts";
import { crossingOf, ratesOf, readTripEnds, signalLags } from "./micro.ts";
import { greensOf, laggedGreens, meanWait, readSwitches, type Switches } from "./signals.ts";
import { trafficRules, type EdgeRules, type TrafficRules } from "./traffic-rules.ts";

/** In metres a second. */
const MIN_SPEED = 0.05;
/** A vehicle at a stop sign is held once, and tries again after this many milliseconds. */
const STOP_SIGN = 1000;

export interface NativeRoads {
  roads: Roads;
  /** The class and top speed of a vehicle of this type, or of SUMO's default type. */
  vehicle(type: string | undefined, speedFactor: number): { class: number; topSpeed: number };
  /** Microscopic: how a vehicle changes speed, and its ends. An edge is -1 where the vehicle may choose it. */
  motion?(id: string, type: string | undefined, firstEdge: number, lastEdge: number): Motion;
  /** Whether the vehicle was teleported to its end. */
  removed(id: string): boolean;
}

/** `signalStates` is the replay's record of the traffic lights, if the network has any. A microscopic one has `tripInfo`. */
export async function nativeRoads(
  instance: Instance,
  options: readonly string[],
  signalStates: Content | undefined,
  tripInfo: Content | undefined,
): Promise<NativeRoads> {
  const rules = await trafficRules(instance, options);
  const classes = [...new Set(Array.from(rules.types.values(), ({ vehicleClass }) => vehicleClass))];
  const roads = await roadsOf(instance, rules, classes, signalStates);
  const trips = tripInfo && (await readTripEnds(tripInfo));
  const speedsOf = (type = DEFAULT_TYPE): TypeSpeeds => {
    const speeds = rules.types.get(type);
    if (!speeds) throw new Error(`it names the unknown vehicle type "${type}"`);
    return speeds;
  };
  return {
    roads,
    removed: (id) => trips?.get(id)?.removed ?? false,
    ...(trips && {
      motion(id, type, firstEdge, lastEdge) {
        const { departSpeed = 0, departPos = 0, arrivalPos = Infinity } = trips.get(id) ?? {};
        const skipLast = lastEdge < 0 ? 0 : Math.max(0, roads.segmentLength[lastEdge] - arrivalPos);
        return {
          ...ratesOf(speedsOf(type), rules),
          departSpeed,
          firstEdge,
          skipFirst: departPos,
          lastEdge,
          skipLast,
        };
      },
    }),
    vehicle(type, speedFactor) {
      const speeds = speedsOf(type);
      const topSpeed = Math.min(speeds.maxSpeed, speeds.desiredMaxSpeed * speedFactor);
      return { class: classes.indexOf(speeds.vehicleClass), topSpeed };
    },
  };
}

const lastBuilt = new WeakMap<TrafficRules, { key: string; edges: object; roads: Roads }>();

/** Lights with fixed programs leave the same record every day, so the last day's roads often serve again. */
async function roadsOf(
  instance: Instance,
  rules: TrafficRules,
  classes: readonly string[],
  signalStates: Content | undefined,
): Promise<Roads> {
  const { settings, edgeIndex: edges } = instance;
  const key = `${signalStates?.digest} ${horizonOf(settings)} ${settings.junction_control} ${settings.model}`;
  const last = lastBuilt.get(rules);
  if (last?.key === key && last.edges === edges) return last.roads;
  const switches = signalStates ? await readSwitches(signalStates) : new Map<string, Switches>();
  const roads = new RoadsBuilder(instance, rules, switches).build(classes);
  lastBuilt.set(rules, { key, edges, roads });
  return roads;
}

/**
 * Milliseconds by which a lone vehicle may reach a signal sooner or later than it is priced to. It goes anywhere
 * in the first second of a green, and a light that does not give it priority may stop it or charge the penalty.
 */
export async function signalMargin(instance: Instance, options: readonly string[]): Promise<number> {
  const { edgeRules } = await trafficRules(instance, options);
  return 1000 + STOP_SIGN + Math.max(...Array.from(edgeRules.values(), ({ minorPenalty }) => minorPenalty));
}

/** One of the instance's edges, in the network's terms. */
interface Road {
  edge: Edge;
  rules: EdgeRules;
  /** By the network's number of each next edge: the ways to it, in the order of their lanes. */
  links: Map<number, Connection[]>;
}

/** One turn's entry in each column of `ClassTurns`. */
interface Turn extends Record<Exclude<keyof ClassTurns, "crossings" | "lanesDiffer">, number> {
  crossing?: Crossing;
  lanesDiffer?: boolean;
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
    const { model } = this.instance.settings;
    const roads = this.#roads();
    const inInstance = (edge: number): number | undefined =>
      this.instance.edgeIndex.get(network.edges[edge].id);
    const nextEdges = roads.map(({ links }) =>
      [...links.keys()].filter((to) => inInstance(to) !== undefined),
    );
    const turns = rowsFrom(nextEdges.map((next) => [END, ...next.map((to) => inInstance(to)!)]));

    const classes = classNames.map((vehicleClass): ClassTurns => {
      const all = roads.flatMap((road, edge) =>
        [undefined, ...nextEdges[edge].map((to) => road.links.get(to))].map((links) =>
          model ? this.#microTurn(road, links, vehicleClass) : this.#mesoTurn(road, links, vehicleClass),
        ),
      );
      const [approachLimit, lastLimit, penalty, signal] = (
        ["approachLimit", "lastLimit", "penalty", "signal"] as const
      ).map((key) => Int32Array.from(all, (turn) => turn[key]));
      return {
        approachLimit,
        lastLimit,
        penalty,
        signal,
        ...(model && {
          crossings: all.map(({ crossing }) => crossing),
          lanesDiffer: all.map(({ lanesDiffer = false }) => lanesDiffer),
        }),
      };
    });

    const segments = Int32Array.from(roads, ({ edge, rules }) =>
      model ? 1 : Math.max(1, Math.round(edge.length / rules.segmentLength)),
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

  /** `links` is absent where the trip ends. */
  #mesoTurn(road: Road, links: readonly Connection[] | undefined, vehicleClass: string): Turn {
    const approachLane = this.rules.laneQueue ? firstLane(road, vehicleClass, undefined) : 0;
    const lastLane = this.#queuesByLane(road) ? firstLane(road, vehicleClass, links) : 0;
    const link = links && (links.find(({ fromLane }) => fromLane === lastLane) ?? links[0]);
    const holds = link !== undefined && this.#holds(road, link);
    const stops = holds && !link.signal && /[sw]/.test(link.state);
    return {
      approachLimit: this.#limit(road, road.edge.lanes[approachLane], vehicleClass),
      lastLimit: this.#limit(road, road.edge.lanes[lastLane], vehicleClass),
      // SUMO takes the penalty from the turn's first link, whichever lane the vehicle is on.
      penalty: (links ? this.#penalty(road, links[0]) : 0) + (stops ? STOP_SIGN : 0),
      signal: holds && link.signal ? this.#signal(link.signal) : NO_SIGNAL,
    };
  }

  /** A driver may change lanes, so it is priced on the best that it may use. That never hides a better route. */
  #microTurn(road: Road, links: readonly Connection[] | undefined, vehicleClass: string): Turn {
    const { rules } = this;
    const lanes = road.edge.lanes.filter(({ allows }) => allows(vehicleClass));
    const limits = (lanes.length > 0 ? lanes : road.edge.lanes).map((lane) =>
      this.#limit(road, lane, vehicleClass),
    );
    const limit = this.#highest(limits);
    const turn = {
      approachLimit: limit,
      lastLimit: limit,
      penalty: 0,
      signal: NO_SIGNAL,
      lanesDiffer: new Set(limits).size > 1,
    };
    const open = links?.filter(({ parts }) => parts.every((allows) => allows(vehicleClass))) ?? [];
    if (open.length === 0) return turn;

    const light = open.every(({ signal }) => signal) ? open[0].signal!.id : undefined;
    const shown = light === undefined ? undefined : this.switches.get(light);
    const indices = open.map(({ signal }) => signal?.link ?? -1);
    const ways = open.map((link) => crossingOf(link, shown, rules));
    turn.lanesDiffer ||=
      ways.some(({ sight }) => sight !== ways[0].sight) ||
      (shown?.some(({ state }) => indices.some((link) => state[link] !== state[indices[0]])) ??
        open.some(({ signal }) => signal));
    const crossing = ways.reduce((a, b) =>
      b.sight > a.sight || (b.sight === a.sight && b.speed > a.speed) ? b : a,
    );
    if (crossing.sight === 0) turn.penalty = STOP_SIGN + (rules.step >> 1);
    if (!shown) return { ...turn, crossing };
    const lags = signalLags(crossing, this.#limits[limit][0].speed, vehicleClass, rules);
    const signal = this.#signalIndex(`${indices.join()} ${lags.join()} ${light}`, (horizon) =>
      laggedGreens(shown, indices, lags, horizon),
    );
    return { ...turn, crossing, signal };
  }

  /** The limit that is at each moment the highest of these. */
  #highest(limits: readonly number[]): number {
    const distinct = [...new Set(limits)];
    if (distinct.length === 1) return distinct[0];
    return getOrInsert(this.#limitNumbers, distinct.join(), () => {
      const lanes = distinct.map((limit) => this.#limits[limit]);
      const changes = [...new Set(lanes.flat().map(({ from }) => from))].sort((a, b) => a - b);
      const periods = changes.map((from) => {
        const now = lanes.map((lane) => lane.findLast((period) => period.from <= from)!);
        const best = now.reduce((a, b) => (Math.min(b.speed, b.cap) > Math.min(a.speed, a.cap) ? b : a));
        return { ...best, from };
      });
      return this.#limits.push(periods) - 1;
    });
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

  /** Vehicles pass each other where they change lanes, where each lane has a queue, or if overtaking is switched on. */
  #order(road: Road): number {
    if (road.edge.lanes.length === 1) return ORDER.all;
    if (this.instance.settings.model || this.rules.laneQueue || road.rules.overtaking) return ORDER.none;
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
    return this.#signalIndex(`${link} ${id}`, (horizon) =>
      greensOf(this.switches.get(id) ?? [], link, this.rules.step, horizon),
    );
  }

  /** The index of the signal with this key, which is added if it is new. */
  #signalIndex(key: string, greens: (horizon: number) => Green[]): number {
    const horizon = toMilliseconds(horizonOf(this.instance.settings));
    return getOrInsert(this.#signalNumbers, key, () => this.#signals.push(greens(horizon)) - 1);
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
