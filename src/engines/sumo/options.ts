import { horizonOf } from "../../substrate/horizon.ts";
import { gridlockSeconds } from "../../substrate/limits.ts";
import { methodOf } from "../../substrate/method.ts";
import type { Instance, Settings } from "../../substrate/types.ts";

type Simulated = Pick<
  Settings,
  "profile" | "method_version" | "dt" | "junction_control" | "capacity_factor" | "model"
>;

/** The options of a replay that decide how traffic moves. */
function replayOptions(settings: Simulated, native: boolean, teleportAfter?: number): string[] {
  const { profile, junction_control } = settings;
  // A replay never teleports a vehicle out of a jam, so gridlock shows at G3. A method that stops at gridlock ends
  // the run at the moment when SUMO would first teleport.
  const never = methodOf(settings).stopsAtGridlock
    ? [String(gridlockSeconds(settings)), "--max-num-teleports", "0"]
    : ["-1"];
  const teleport = teleportAfter === undefined ? never : [String(teleportAfter)];
  const common = ["--time-to-teleport", ...teleport, "--no-step-log", "true", "--xml-validation", "never"];
  const meso = ["--mesosim", ...common];
  if (profile === "published") return meso;
  // Random driver speeds blur the field. A native network's vehicle types keep their own.
  if (!native) return [...meso, "--default.speeddev", "0"];
  // Background trips are routed on empty roads, so that their routes do not depend on the plans.
  const background = ["--device.rerouting.adaptation-interval", "0"];
  // By default SUMO teleports a vehicle that collides, which would then skip a part of its route.
  if (settings.model) return [...common, "--collision.action", "warn", ...background];
  return [...meso, "--meso-junction-control", String(junction_control ?? false), ...background];
}

/** All of a replay's arguments but its files. Only a solver may let stuck vehicles teleport, after that many seconds. */
export function replayArguments({ data, settings }: Instance, teleportAfter?: number): string[] {
  const span = ["--begin", "0", "--end", String(horizonOf(settings))];
  return [
    "--seed",
    String(settings.seed),
    ...span,
    ...replayOptions(settings, data.native !== undefined, teleportAfter),
  ];
}

/** Derived from the options really passed, so that none can change under an unchanged instance hash. */
export function semanticConfig(settings: Simulated, native: boolean): string {
  const record =
    settings.profile === "published" ? ["duaIterate", `agg=${percentG(settings.dt)}`] : ["visits"];
  return [...record, ...replayOptions(settings, native)].join(";");
}

/** C's `%g`, for the values that `dt` can take. */
function percentG(value: number): string {
  const rounded = Number(value.toPrecision(6));
  return rounded < 1e6 ? String(rounded) : rounded.toExponential().replace(/\+(\d)$/, "+0$1");
}
