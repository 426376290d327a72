import { engineNamed, roleNames } from "../../src/engines/registry.ts";
import { SHIPPED_LOCK } from "../../src/fetch/locations.ts";
import { namingPins, readLock } from "../../src/fetch/lock.ts";

/** The shipped lock's pins for a draft's engine, by role. */
export async function shippedPins({ settings }) {
  return namingPins(await readLock(SHIPPED_LOCK), roleNames(engineNamed(settings.engine)));
}
