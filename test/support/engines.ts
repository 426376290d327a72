import { withoutSumo, withoutWheel } from "./toolchain.ts";

const { TABENCH_TEST_JDK: jdk, TABENCH_TEST_MATSIM: matsim } = process.env;

/** The real engines. `toolchains` are folders to add in place of pins. */
export const ENGINES = {
  "eclipse-sumo": { skip: withoutSumo, toolchains: {} },
  matsim: {
    skip: !(jdk && matsim) && "needs TABENCH_TEST_MATSIM and TABENCH_TEST_JDK",
    toolchains: { jdk, matsim },
  },
  DTALite: { skip: await withoutWheel("dtalite", "DTALite"), toolchains: {} },
};
