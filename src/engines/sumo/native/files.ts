/** The names in an instance's `native` record. The importer writes these files, and the engine reads them. */
export const NATIVE = {
  network: "network.net.xml",
  /** Vehicle types, signal programs, stopping places and speed signs. */
  definitions: "definitions.add.xml",
  /** Vehicles that are simulated and not scored. Absent if there are none. */
  background: "background.rou.xml",
  /** Each agent's vehicle type, one a line. */
  agentTypes: "agent-types.txt",
  /** Simulation options, `NAME=VALUE` a line. */
  options: "options.txt",
  /** Which vehicles of the user's files are not agents, as JSON, for reading those files as plans. */
  unscored: "unscored.json",
} as const;

/** How a background vehicle's id starts: whether its times on edges count towards the field. */
export const MEASURED = "measured";
export const UNMEASURED = "unmeasured";

/** The options of a configuration that bear on a mesoscopic run and that a certificate can honour. */
export const KEPT_OPTION =
  /^(meso-(edgelength|tau(ff|fj|jf|jj)|jam-threshold|multi-queue|lane-queue|ignore-lanes-by-vclass|junction-control\.limited|tls-penalty|tls-flow-penalty|minor-penalty|overtaking|recheck)|default\.speeddev|step-length|tls\.all-off)$/;
export const OPTION_VALUE = /^[\w.,:+ -]+$/;

/** The classes whose own lanes the mesoscopic model leaves out, if one of the options names them. */
export function closingClasses(options: readonly string[]): string[] | undefined {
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
