import type { Engine } from "../engine.ts";

/** Eclipse SUMO. It is mesoscopic, unless a native network asks for the microscopic model. */
export const sumo: Engine = {
  name: "eclipse-sumo",
  aliases: ["sumo"],
  roles: [
    {
      name: "sumo",
      title: "SUMO",
      markers: ["bin/sumo", "sumo/bin/sumo"],
      executable: true,
      libraries: ["eclipse_sumo.libs", "sumo_data"],
    },
  ],
  profiles: { standard: true, published: true },
  nativeFormats: { sumo: "network.net.xml" },
  capacityDrop: true,
  defaults: {},
  identify: async (draft, { sumo }) => (await import("./version.ts")).identify(draft, sumo),
  check: async (instance) => (await import("./check.ts")).checkForSumo(instance),
  open: async (...given) => (await import("./simulator.ts")).openSimulator(...given),
  userFiles: async (...given) => (await import("./user-files.ts")).userFiles(...given),
};
