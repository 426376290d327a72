import { quoted } from "../../../base/text.ts";
import { contentOf, type Content } from "../../../hash/digest.ts";
import { refuse, text, type Element } from "../files/elements.ts";

/** The names in an instance's `native` record. The importer writes these files, and the engine reads them. */
export const NATIVE = {
  network: "network.net.xml",
  /** Vehicle types, signal programs, stopping places and speed signs. */
  definitions: "definitions.add.xml",
  /** Vehicles that are simulated and not scored. Absent if there are none. */
  background: "background.rou.xml",
  /** Each agent's vehicle type, one a line. */
  agentTypes: "agent-types.txt",
  /** Microscopic: each agent's own attributes, a line of `NAME=VALUE` with semicolons between them. */
  agentAttributes: "agent-attributes.txt",
  /** Simulation options, `NAME=VALUE` a line. */
  options: "options.txt",
  /** Which vehicles of the user's files are not agents, as JSON, for reading those files as plans. */
  unscored: "unscored.json",
} as const;

/** A background vehicle's id starts with one of these, which says whether its times on edges count towards the field. */
export const MEASURED = "measured";
export const UNMEASURED = "unmeasured";

const anyOf = (...patterns: string[]): RegExp =>
  new RegExp(`^(${patterns.join("|").replaceAll(".", "\\.")})$`);
const IN_BOTH_MODELS = "default.speeddev|step-length|tls.all-off";

/** By model: the options of a configuration that bear on its traffic and that a certificate can honour. */
export const KEPT_OPTION = {
  meso: anyOf(
    IN_BOTH_MODELS,
    "meso-(edgelength|tau(ff|fj|jf|jj)|jam-threshold|multi-queue|lane-queue|ignore-lanes-by-vclass)",
    "meso-(junction-control.limited|tls-penalty|tls-flow-penalty|minor-penalty|overtaking|recheck)",
  ),
  micro: anyOf(
    IN_BOTH_MODELS,
    "step-method.ballistic|lateral-resolution|lanechange.(duration|overtake-right)|collision.mingap-factor",
    "default.(departspeed|departlane|action-step-length|carfollowmodel|emergencydecel)",
    "no-internal-links|ignore-junction-blocker|time-to-impatience|waiting-time-memory|startup-wait-threshold",
    "(sloppy|eager|emergency)-insert|insertion-checks|extrapolate-departpos|max-num-vehicles|parking.maneuver",
    "tls.(actuated.(jam-threshold|detector-length)|delay_based.detector-range|yellow.min-decel)",
    "railsignal(-moving-block|.(moving-block.(default-classes|max-dist)|max-block-length|default-classes))",
  ),
};
export const OPTION_VALUE = /^[\w.,:+ -]+$/;

/** The attributes of one vehicle that a microscopic replay honours. */
export const KEPT_ATTRIBUTE = anyOf("(depart|arrival)(Lane|Pos|PosLat|Speed)|speedFactor|insertionChecks");

/** A trip from or to a junction chooses its edge there, so a place or a numbered lane on that edge is left out. */
export function keptAttributes(
  vehicle: Element,
  atJunction: { depart: boolean; arrival: boolean },
): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const key of Object.keys(vehicle.attributes).sort()) {
    const value = text(vehicle, key);
    if (!value || !KEPT_ATTRIBUTE.test(key)) continue;
    if (!OPTION_VALUE.test(value))
      refuse(vehicle, `has ${key} ${quoted(value)}, which SUMO would not take. Correct it.`);
    const onOneEdge = key.endsWith("Pos") || (key.endsWith("Lane") && /^\d/.test(value));
    if (!(onOneEdge && atJunction[key.startsWith("depart") ? "depart" : "arrival"])) kept[key] = value;
  }
  return kept;
}

/** The content of `NATIVE.agentAttributes`. */
export function attributesFile(agents: readonly (Record<string, string> | undefined)[]): Content {
  const lines = agents.map((attributes = {}) =>
    Object.entries(attributes)
      .map((pair) => pair.join("="))
      .join(";"),
  );
  return contentOf(lines.join("\n"));
}

/** The classes whose exclusive lanes the model closes. `undefined` stands for the mesoscopic model's default. */
export function closingClasses(options: readonly string[], micro: boolean): string[] | undefined {
  if (micro) return [];
  const given = options.find((option) => option.includes("meso-ignore-lanes-by-vclass="));
  return given?.split("=")[1].split(/[ ,]+/);
}

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/**
 * The elements that SUMO may be given. SUMO reads a network as it does an additional file, so either could
 * define an output or include another file. No element here can, nor change a vehicle's route.
 */
export const PERMITTED_ELEMENTS = words(`net additional routes param
  location type laneType restriction preference meso edge lane neigh stopOffset junction request connection
  prohibition roundabout tlLogic phase condition assignment function WAUT wautSwitch wautJunction
  vType busStop trainStop containerStop parkingArea space chargingStation variableSpeedSign step
  vehicle trip route stop`);

/** Whether an attribute, or a `param`'s key, names a file or switches on a device, which may write or reroute. */
export function reachesOutside(name: string): boolean {
  return /^(href|output|emissionClass)$|\bfile|File|^(has|device)\./.test(name);
}
