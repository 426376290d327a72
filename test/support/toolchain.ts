import { join } from "node:path";
import { roleNames } from "../../src/engines/registry.ts";
import { Dependencies } from "../../src/fetch/dependencies.ts";
import { withStore } from "../../src/store/store.ts";
import { folder } from "./harness.ts";

/** The real, pinned toolchain of a role, with its nodes in `store`. */
export async function pinnedToolchain(store, role) {
  return (await new Dependencies(store, {}, roleNames()).toolchains([role]))[role];
}

export const sumoToolchain = (store) => pinnedToolchain(store, "sumo");

/**
 * A test's `skip` option: the reason if a wheel cannot be had. In CI that is a failure. The first test file to
 * get here unpacks it into the shared folder, and those beside it wait for that.
 */
export function withoutWheel(role, title) {
  return withStore({ store: join(folder(), "store") }, (store) => pinnedToolchain(store, role)).then(
    () => false,
    (error) => {
      if (process.env.CI === "true" || error.exitCode !== 4) throw error;
      return `needs the ${title} wheel: ${error.message.split("\n").slice(1, 3).join(":").replace(/\s+/g, " ")}`;
    },
  );
}

export const withoutSumo = await withoutWheel("sumo", "SUMO");
