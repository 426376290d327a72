import { InputError } from "../../../base/errors.ts";
import { quoted } from "../../../base/text.ts";
import type { Sources } from "../../../formats/sources.ts";
import type { ImportReport } from "../report.ts";
import { numberIn, readMatsimFile, textIn } from "./files.ts";

/** What MATSim's queue model uses of a vehicle type. */
export interface VehicleType {
  /** In m/s. */
  topSpeed: number;
  /** Passenger car equivalents: the storage that it takes, and the flow before `flowEfficiency` divides it. */
  pce: number;
  flowEfficiency: number;
}

export const DEFAULT_CAR: VehicleType = { topSpeed: Infinity, pce: 1, flowEfficiency: 1 };

/** The element and attribute that hold each value. */
const VALUES = new Map<string, [keyof VehicleType, string]>([
  ["maximumVelocity", ["topSpeed", "meterPerSecond"]],
  ["passengerCarEquivalents", ["pce", "pce"]],
  ["flowEfficiencyFactor", ["flowEfficiency", "factor"]],
]);

/** An instance has one kind of car: the type named `car`, or else the one with most vehicles. Others are reported. */
export async function readCarType(
  sources: Sources,
  path: string,
  report: ImportReport,
): Promise<VehicleType> {
  const types = new Map<string, VehicleType>();
  const vehicles = new Map<string, number>();
  let type = { ...DEFAULT_CAR };
  await readMatsimFile(sources, path, "vehicles", {
    open(name, attributes, line) {
      if (name === "vehicleType") types.set(textIn(attributes, "id", line), (type = { ...DEFAULT_CAR }));
      else if (name === "vehicle") vehicles.set(attributes.type!, (vehicles.get(attributes.type!) ?? 0) + 1);
      const value = VALUES.get(name);
      if (value) type[value[0]] = numberIn(attributes, value[1], line);
    },
  });
  const rank = (id: string): number => (id === "car" ? Infinity : (vehicles.get(id) ?? 0));
  const [id] = [...types.keys()].sort((a, b) => rank(b) - rank(a));
  const car = types.get(id);
  if (!car || Object.values(car).includes(0)) {
    throw new InputError(
      `${path} has no vehicle type for cars whose speed, PCE and flow efficiency are above 0. Add one named "car".`,
    );
  }
  const speed = car.topSpeed < Infinity ? `a top speed of ${car.topSpeed} m/s` : "no top speed";
  report.note(
    "vehicles",
    `every car is of type ${quoted(id)}, with ${speed}, ${car.pce} PCE and a flow efficiency of ${car.flowEfficiency}`,
  );
  for (const [other, values] of types) {
    if (JSON.stringify(values) === JSON.stringify(car)) continue;
    report.drop(
      "vehicle types",
      `they differ in speed or PCE, and any car leg in one is driven as ${quoted(id)}`,
      other,
    );
  }
  return car;
}
