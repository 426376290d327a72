// A draw is an ordinary day: the same trips and routes, with each departure moved a little, and another seed.
import { digestOf, Hasher, hexOf, type Digest } from "../hash/digest.ts";
import { horizonOf } from "./horizon.ts";
import { withData } from "./instance.ts";
import type { Instance, Routes } from "./types.ts";

/** SUMO's seeds have 31 bits. */
const SEED_LIMIT = 2 ** 31;

export function routesDigest({ start, items }: Routes): Digest {
  const hasher = new Hasher();
  for (const array of [start, items])
    hasher.update(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
  return hasher.digest();
}

/**
 * The seeds of the draws that a set of routes is scored on. Draw N's is the first 32 bits, modulo 2^31, of the
 * SHA-256 of `tabench-draw;INSTANCE_HASH;ROUTES_DIGEST;N`. So a change to any one route changes every draw.
 */
export function drawSeeds(instance: Instance, routes: Routes): number[] {
  const key = `tabench-draw;${instance.hash};${routesDigest(routes)}`;
  return Array.from(
    { length: instance.settings.draws ?? 0 },
    (_, draw) => parseInt(hexOf(digestOf(`${key};${draw}`)).slice(0, 8), 16) % SEED_LIMIT,
  );
}

/** The instance on the day of this seed. Departures move by whole seconds, and stay inside the horizon. */
export function drawnDay(instance: Instance, seed: number): Instance {
  const { data, settings } = instance;
  const jitter = settings.departure_jitter_s ?? 0;
  const horizon = horizonOf(settings);
  const depart = data.agents.depart.map((time, agent) => {
    const moved = time + Math.floor(uniform(seed, 0, agent) * (2 * jitter + 1)) - jitter;
    return moved < horizon ? Math.max(0, moved) : time;
  });
  return withData(instance, { ...data, settings: { ...settings, seed }, agents: { ...data.agents, depart } });
}

/** A number in [0, 1) that depends on its arguments alone. */
export function uniform(seed: number, stream: number, index: number): number {
  return mix(mix(mix(seed) + stream) + index) / 2 ** 32;
}

/** MurmurHash3's finaliser. */
function mix(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}
