// What SUMO's microscopic model adds to a lone vehicle's drive: the insides of junctions, changes of speed, and
// where on its first and last edge it starts and ends.
import { sum } from "../../../base/arithmetic.ts";
import type { Content } from "../../../hash/digest.ts";
import { speedAtLine, type Crossing, type Motion } from "../../../substrate/motion.ts";
import { toMilliseconds } from "../../../substrate/roads.ts";
import type { Connection, InnerLane } from "../files/network.ts";
import type { TypeSpeeds } from "../files/vehicle-types.ts";
import { numberIn, readOutput } from "../output.ts";
import type { Switches } from "./signals.ts";
import type { TrafficRules } from "./traffic-rules.ts";

/** SUMO's default for a connection's `visibility`, in metres. */
const SIGHT = 4.5;
const DAWDLING_MODEL = /^(Krauss|Daniel1)/;
/** The IDM family eases into each change of speed. These shares of its rates, fitted to lone drives, lose as much time. */
const IDM_SHARES = { accel: 0.88, decel: 0.27 };

type Rates = Pick<Motion, "accel" | "decel" | "dawdle">;

/** Between two decisions a driver falls short of its speed by a random share of what `sigma` times `accel` would add. */
export function ratesOf(type: TypeSpeeds, rules: TrafficRules): Rates {
  const { accel, decel, sigma, sigmaStep = 0 } = type;
  const { carFollowModel: model = rules.carFollowModel, actionStepLength = rules.actionStepLength } = type;
  if (model.includes("IDM"))
    return { accel: IDM_SHARES.accel * accel, decel: IDM_SHARES.decel * decel, dawdle: 0 };
  const lost = DAWDLING_MODEL.test(model) ? (sigma * accel) / 2 : 0;
  return {
    accel: accel - lost,
    decel,
    dawdle: lost * Math.max(rules.step / 1000, actionStepLength, sigmaStep),
  };
}

/** `shown` is the states of its light, if it has one. */
export function crossingOf(link: Connection, shown: Switches | undefined, rules: TrafficRules): Crossing {
  const { innerLanes } = rules.network;
  const lanes: InnerLane[] = [];
  let lane = rules.innerLanes ? innerLanes.get(link.via ?? "") : undefined;
  for (; lane && !lanes.includes(lane); lane = innerLanes.get(lane.next ?? "")) lanes.push(lane);
  const states = shown?.map(({ state }) => state[link.signal!.link]).join("") ?? link.state;
  const givesWay = /^[^A-XZ]*$/.test(states);
  const stops = givesWay && /[sw]/.test(states) && !/[go]/.test(states);
  return {
    length: sum(Float64Array.from(lanes, ({ length }) => length)),
    speed: Math.min(...lanes.map(({ speed }) => speed)),
    sight: stops ? 0 : givesWay ? (link.visibility ?? SIGHT) : Infinity,
  };
}

/**
 * Milliseconds after a light's change at which its green starts and ends for a vehicle at full speed: one that
 * waited loses time in starting, and one that can no longer stop drives through the amber. The rates are the
 * mean of the class's types.
 */
export function signalLags(
  crossing: Crossing,
  limit: number,
  vehicleClass: string,
  rules: TrafficRules,
): [start: number, end: number] {
  const ofClass = (type: TypeSpeeds): boolean => type.vehicleClass === vehicleClass;
  const types = (rules.agentTypes.some(ofClass) ? rules.agentTypes : [...rules.types.values()]).filter(
    ofClass,
  );
  const mean = (value: (type: TypeSpeeds) => number): number =>
    sum(Float64Array.from(types, value)) / types.length;
  const [accel, decel] = [mean((type) => ratesOf(type, rules).accel), mean((type) => type.decel)];
  const before = mean(({ maxSpeed, desiredMaxSpeed }) => Math.min(limit, maxSpeed, desiredMaxSpeed));
  const speed = speedAtLine(crossing, decel, before, crossing.speed);
  // A vehicle moves by the state that the light has at the end of the step.
  const lag = (rate: number): number => toMilliseconds(speed / (2 * rate)) - rules.step;
  return [lag(accel), lag(decel)];
}

/** Where a vehicle entered and left the network, in metres along those edges, and its speed on entering. */
export interface TripEnds {
  departPos: number;
  departSpeed: number;
  arrivalPos: number;
  /** Whether SUMO ended the trip by teleporting it. */
  removed: boolean;
}

/** By the id of each vehicle that arrived. */
export async function readTripEnds(file: Content): Promise<Map<string, TripEnds>> {
  const trips = new Map<string, TripEnds>();
  await readOutput(file, (element, attributes) => {
    if (element !== "tripinfo") return;
    trips.set(attributes.id ?? "", {
      departPos: numberIn(attributes, "departPos"),
      departSpeed: numberIn(attributes, "departSpeed"),
      arrivalPos: numberIn(attributes, "arrivalPos"),
      removed: Boolean(attributes.vaporized),
    });
  });
  return trips;
}
