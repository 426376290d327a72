import type { Engine } from "../engine.ts";

/** DTALite's queue simulator. */
export const dtalite: Engine = {
  name: "DTALite",
  aliases: [],
  roles: [{ name: "dtalite", title: "DTALite", markers: ["DTALite/bin/DTALite.so"], executable: false }],
  profiles: {
    published: true,
    standard: {
      lacking: "Its links admit 600 vehicles an hour whatever their capacity, so it cannot model a city.",
    },
  },
  nativeFormats: {},
  capacityDrop: false,
  separatesAtFloor: true,
  defaults: {},
  identify: async (_draft, { dtalite }) => (await import("./model.ts")).identify(dtalite),
  check: async (instance) => (await import("./check.ts")).checkInstance(instance),
  open: async (instance, toolchains) => (await import("./simulator.ts")).openSimulator(instance, toolchains),
  userFiles: async (instance) => new (await import("./inputs.ts")).Inputs(instance).forAssignment(),
  readPlans: async (...given) => (await import("./assignment.ts")).readPlans(...given),
};
