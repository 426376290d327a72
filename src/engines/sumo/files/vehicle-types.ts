// SUMO's vehicle types, as far as they decide how fast a vehicle drives.
import { amount, text, type Element } from "./elements.ts";
import { className } from "./network.ts";

export const DEFAULT_TYPE = "DEFAULT_VEHTYPE";

/** The class of each type that SUMO knows without being told. */
export const BUILT_IN_CLASSES = {
  [DEFAULT_TYPE]: "passenger",
  DEFAULT_BIKETYPE: "bicycle",
  DEFAULT_TAXITYPE: "taxi",
  DEFAULT_RAILTYPE: "rail",
  DEFAULT_PEDTYPE: "pedestrian",
};

/** In metres a second. A driver's speed factor scales `desiredMaxSpeed`, and not `maxSpeed`. */
export interface TypeSpeeds {
  vehicleClass: string;
  maxSpeed: number;
  desiredMaxSpeed: number;
  /** The rest is for the microscopic model. Rates are in metres a second squared. */
  accel: number;
  decel: number;
  /** How much the driver dawdles, from 0 to 1, if its car-following model does. */
  sigma: number;
  carFollowModel?: string;
  /** The seconds between its decisions, and between its draws of how much to dawdle. */
  actionStepLength?: number;
  sigmaStep?: number;
}

/** SUMO's defaults for the classes that can be scored or measured. Trains, bicycles and the like are neither. */
const MAX_KMH = new Map([
  ["bus", 100],
  ["coach", 100],
  ["truck", 130],
  ["trailer", 130],
]);
const ACCEL_AND_DECEL = new Map([
  ["bus", [1.2, 4]],
  ["coach", [2, 4]],
  ["truck", [1.3, 4]],
  ["trailer", [1.1, 4]],
  ["motorcycle", [6, 10]],
]);
const OTHER_MAX_KMH = 200;
const DESIRED_MAX_KMH = 10_000;

/** SUMO takes nothing from the type that a `refId` names. */
export function typeSpeeds(type: Element): TypeSpeeds {
  const defaults = classSpeeds(className(text(type, "vClass") ?? "passenger"));
  return {
    vehicleClass: defaults.vehicleClass,
    maxSpeed: amount(type, "maxSpeed") ?? defaults.maxSpeed,
    desiredMaxSpeed: amount(type, "desiredMaxSpeed") ?? defaults.desiredMaxSpeed,
    // SUMO itself refuses a faulty value among these.
    accel: Number(text(type, "accel") ?? defaults.accel),
    decel: Number(text(type, "decel") ?? defaults.decel),
    sigma: Number(text(type, "sigma") ?? defaults.sigma),
    carFollowModel: text(type, "carFollowModel"),
    actionStepLength: Number(text(type, "actionStepLength")) || undefined,
    sigmaStep: Number(text(type, "sigmaStep")) || undefined,
  };
}

export function classSpeeds(vehicleClass: string): TypeSpeeds {
  const maxSpeed = (MAX_KMH.get(vehicleClass) ?? OTHER_MAX_KMH) / 3.6;
  const [accel, decel] = ACCEL_AND_DECEL.get(vehicleClass) ?? [2.6, 4.5];
  return { vehicleClass, maxSpeed, desiredMaxSpeed: DESIRED_MAX_KMH / 3.6, accel, decel, sigma: 0.5 };
}
