import type { Engine } from "../engine.ts";

const SEEDS = [42, 7, 123, 2024, 31337];

/** MATSim's queue simulator, on a JDK. */
export const matsim: Engine = {
  name: "matsim",
  aliases: [],
  roles: [
    { name: "jdk", title: "JDK", markers: ["bin/java"], executable: true },
    { name: "matsim", title: "MATSim release", markers: ["matsim-VERSION.jar"], executable: false },
  ],
  profiles: { standard: true, published: true },
  nativeFormats: {},
  capacityDrop: false,
  defaults: {
    // A seed that is not one of the five takes the place of the first.
    seedList: (seed) => (SEEDS.includes(seed) ? [...SEEDS] : [seed, ...SEEDS.slice(1)]),
    departureQuantum: 1,
  },
  identify: async (...given) => (await import("./toolchains.ts")).identify(...given),
  check: async (instance) => (await import("./check.ts")).checkInstance(instance),
  open: async (...given) => (await import("./simulator.ts")).openSimulator(...given),
  userFiles: async (instance) => (await import("./simulator.ts")).userFiles(instance),
};
