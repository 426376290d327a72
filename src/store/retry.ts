import { join, sep } from "node:path";
import { errorCode } from "../base/errors.ts";
import { checkObject, DamagedObject, damageIn } from "./objects.ts";
import type { Store } from "./store.ts";

/** A disk that spoils three tries in a row will not get better. */
const TRIES = 3;

/**
 * Does `work` again if an object was lost or damaged under it. Every cache checks its hits, so the next try
 * keeps what is sound and makes the rest again.
 */
export async function retryOnDamage<T>(store: Store, work: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Error && error.name === "AbortError") throw error;
      const damage = error instanceof DamagedObject ? error : await halfReadDamage(store);
      if (tries === TRIES || !(damage || movedAway(store, error))) throw damage ?? error;
      if (damage) store.warnOf(damage);
    }
  }
}

/** A parser can choke on a large object's wrong bytes before their digest is known, and blame the engine. */
async function halfReadDamage(store: Store): Promise<DamagedObject | undefined> {
  const suspects = [...store.halfRead];
  store.halfRead.clear();
  for (const digest of suspects) {
    const damage = await damageIn(checkObject(store, digest));
    if (damage) return damage;
  }
  return undefined;
}

/** An archive is unpacked by its path, which a gc may have set aside for a moment. */
function movedAway(store: Store, error: unknown): boolean {
  if (errorCode(error) !== "ENOENT") return false;
  return (error as NodeJS.ErrnoException).path?.startsWith(join(store.folder, "objects", sep)) ?? false;
}
