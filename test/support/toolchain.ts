import { join } from "node:path";
import { roleNames } from "../../src/engines/registry.ts";
import { Dependencies } from "../../src/fetch/dependencies.ts";
import { withStore } from "../../src/store/store.ts";
import { folder } from "./harness.ts";

/** The real, pinned SUMO, with its nodes in `store`. */
export async function sumoToolchain(store) {
  return (await new Dependencies(store, {}, roleNames()).toolchains(["sumo"])).sumo;
}

/**
 * A test's `skip` option: the reason if SUMO cannot be had. In CI that is a failure. The first test file to
 * get here unpacks it into the shared folder, and those beside it wait for that.
 */
export const withoutSumo = await withStore({ store: join(folder(), "store") }, sumoToolchain).then(
  () => false,
  (error) => {
    if (process.env.CI === "true" || error.exitCode !== 4) throw error;
    return `needs the SUMO wheel: ${error.message.split("\n").slice(1, 3).join(":").replace(/\s+/g, " ")}`;
  },
);
