// What an instance's native files say about how vehicles are driven: options, types, edge types and speed signs.
import { getOrInsert } from "../../../base/maps.ts";
import { collectText, type Content } from "../../../hash/digest.ts";
import type { Instance } from "../../../substrate/types.ts";
import { amount, childrenNamed, flag, list, milliseconds, readElements, text } from "../files/elements.ts";
import type { Element } from "../files/elements.ts";
import { className, readNetwork, type Network } from "../files/network.ts";
import {
  BUILT_IN_CLASSES,
  classSpeeds,
  DEFAULT_TYPE,
  typeSpeeds,
  type TypeSpeeds,
} from "../files/vehicle-types.ts";
import { closingClasses, NATIVE } from "./files.ts";
import type { Phase } from "./signals.ts";

/** The mesoscopic model's settings that an edge type may change. Times are in milliseconds. */
export interface EdgeRules {
  segmentLength: number;
  /** `undefined` leaves it to the instance's `junction_control`. */
  junctionControl?: boolean;
  tlsPenalty: number;
  tlsFlowPenalty: number;
  minorPenalty: number;
  overtaking: boolean;
  /** The limit for a class, in place of the lane's. */
  restrictions: Map<string, number>;
}

/** What a sign shows on a lane from `time` on. It has `changed` the limit unless it shows its first lane's own. */
export interface SignStep {
  time: number;
  speed: number;
  changed: boolean;
}

export interface TrafficRules {
  network: Network;
  /** In milliseconds. */
  step: number;
  multiQueue: boolean;
  laneQueue: boolean;
  /** Junctions hold a vehicle only if the road beyond is filling up, or is a roundabout. */
  limitedControl: boolean;
  /** By edge type; "" has the options' own. */
  edgeRules: Map<string, EdgeRules>;
  roundabouts: Set<string>;
  /** By lane id, in order of time. */
  signs: Map<string, SignStep[]>;
  /** By light: the program that was loaded last. */
  programs: Map<string, Phase[]>;
  types: Map<string, TypeSpeeds>;
  /** Those that some agent has. */
  agentTypes: TypeSpeeds[];
  /** Microscopic: whether vehicles drive through junctions, and what holds for a type that does not say. */
  innerLanes: boolean;
  carFollowModel: string;
  actionStepLength: number;
}

const known = new WeakMap<object, Promise<TrafficRules>>();

/** The files are read once, however many seeds and replays share them. `options` are `--NAME=VALUE`. */
export function trafficRules(
  { data, settings }: Instance,
  options: readonly string[],
): Promise<TrafficRules> {
  return getOrInsert(known, data.native!, () => readRules(data.native!, options, settings.model === "micro"));
}

async function readRules(
  native: Record<string, Content>,
  options: readonly string[],
  micro: boolean,
): Promise<TrafficRules> {
  const attributes = Object.fromEntries(
    options.map((option) => option.slice(2).split("=") as [string, string]),
  );
  const given: Element = { name: "options", attributes, children: [], file: NATIVE.options, line: 1 };
  const defaults: EdgeRules = {
    segmentLength: amount(given, "meso-edgelength") ?? 98,
    tlsPenalty: amount(given, "meso-tls-penalty") ?? 0,
    tlsFlowPenalty: amount(given, "meso-tls-flow-penalty") ?? 0,
    minorPenalty: milliseconds(given, "meso-minor-penalty") ?? 0,
    overtaking: flag(given, "meso-overtaking") ?? false,
    restrictions: new Map(),
  };
  const edgeRules = new Map([["", defaults]]);
  const roundabouts = new Set<string>();
  const programs = new Map<string, Phase[]>();
  const signs: Element[] = [];
  const types = new Map(Object.entries(BUILT_IN_CLASSES).map(([id, name]) => [id, classSpeeds(name)]));

  const each = (element: Element): void => {
    const id = text(element, "id") ?? "";
    if (element.name === "vType") types.set(id, typeSpeeds(element));
    else if (element.name === "variableSpeedSign") signs.push(element);
    else if (childrenNamed(element, "phase").length > 0) programs.set(id, phasesOf(element));
    else if (element.name === "roundabout") for (const edge of list(element, "edges")) roundabouts.add(edge);
    else if (element.name === "type") edgeRules.set(id, withEdgeType(edgeRules.get(id) ?? defaults, element));
  };
  const closing = closingClasses(options, micro);
  const network = await readNetwork(NATIVE.network, native[NATIVE.network].chunks(), { each, closing });
  await readElements(NATIVE.definitions, native[NATIVE.definitions].chunks(), { each });
  const named = await collectText(native[NATIVE.agentTypes].chunks());
  return {
    network,
    step: milliseconds(given, "step-length") ?? 1000,
    multiQueue: flag(given, "meso-multi-queue") ?? true,
    laneQueue: flag(given, "meso-lane-queue") ?? false,
    limitedControl: flag(given, "meso-junction-control.limited") ?? false,
    edgeRules,
    roundabouts,
    signs: stepsByLane(network, signs),
    programs,
    types,
    agentTypes: [...new Set(named.split("\n"))].flatMap((id) => types.get(id || DEFAULT_TYPE) ?? []),
    innerLanes: !flag(given, "no-internal-links"),
    carFollowModel: text(given, "default.carfollowmodel") ?? "Krauss",
    actionStepLength: Number(text(given, "default.action-step-length")) || 0,
  };
}

function phasesOf(program: Element): Phase[] {
  return childrenNamed(program, "phase").map((phase) => ({
    duration: milliseconds(phase, "duration") ?? 0,
    state: text(phase, "state") ?? "",
  }));
}

function withEdgeType(earlier: EdgeRules, type: Element): EdgeRules {
  const rules = { ...earlier, restrictions: new Map(earlier.restrictions) };
  for (const restriction of childrenNamed(type, "restriction")) {
    const speed = amount(restriction, "speed");
    if (speed !== undefined) rules.restrictions.set(className(text(restriction, "vClass") ?? ""), speed);
  }
  for (const meso of childrenNamed(type, "meso")) {
    rules.segmentLength = amount(meso, "edgeLength") ?? rules.segmentLength;
    rules.junctionControl = flag(meso, "junctionControl") ?? rules.junctionControl;
    rules.tlsPenalty = amount(meso, "tlsPenalty") ?? rules.tlsPenalty;
    rules.tlsFlowPenalty = amount(meso, "tlsFlowPenalty") ?? rules.tlsFlowPenalty;
    rules.minorPenalty = milliseconds(meso, "minorPenalty") ?? rules.minorPenalty;
    rules.overtaking = flag(meso, "overtaking") ?? rules.overtaking;
  }
  return rules;
}

/** A step with a negative speed, or with neither speed nor friction, gives all its lanes the first one's limit. */
function stepsByLane({ edges, laneEdge }: Network, signs: readonly Element[]): Map<string, SignStep[]> {
  const byLane = new Map<string, SignStep[]>();
  for (const sign of signs) {
    const lanes = list(sign, "lanes");
    const first = edges[laneEdge.get(lanes[0]) ?? -1]?.lanes.find(({ id }) => id === lanes[0]);
    if (!first) continue;
    for (const step of childrenNamed(sign, "step")) {
      if (text(step, "speed") === undefined && Number(text(step, "friction")) >= 0) continue;
      const written = Number(text(step, "speed"));
      const speed = written >= 0 ? written : first.speed;
      const shown = { time: milliseconds(step, "time") ?? 0, speed, changed: speed !== first.speed };
      for (const lane of lanes) getOrInsert(byLane, lane, () => []).push(shown);
    }
  }
  for (const steps of byLane.values()) steps.sort((a, b) => a.time - b.time);
  return byLane;
}
