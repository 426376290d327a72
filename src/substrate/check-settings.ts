import { grouped, quoted } from "../base/text.ts";
import { InstanceError } from "./instance-error.ts";
import { LIMITS } from "./limits.ts";
import { methodOf } from "./method.ts";
import type { Settings } from "./types.ts";

/** Control characters and lone surrogates, which would make the hash's framing ambiguous. */
export const UNPRINTABLE = /[\p{Cc}\p{Cs}]/u;

const MIN_SEEDS = 5;

function refuse(key: keyof Settings, message: string): never {
  throw new InstanceError({ part: "settings", key }, message);
}

export function checkSettings(settings: Settings): void {
  // A semicolon separates the instance hash's fields, so with one in a label two instances could share a hash.
  for (const key of ["name", "family", "engine"] as const) {
    const label = settings[key];
    if (label === "" || label.includes(";") || UNPRINTABLE.test(label)) {
      refuse(key, `${key} is ${quoted(label)}. Give it some text with no ";" and no control character.`);
    }
  }
  for (const key of ["dt", "departure_quantum", "canon_speed_mps"] as const) {
    const value = settings[key];
    if (!(value > 0 && value < Infinity)) refuse(key, `${key} is ${value}. Make it a number above 0.`);
  }
  for (const key of ["n_intervals", "walk_bound", "walk_count_bound"] as const) {
    const value = settings[key];
    if (!Number.isSafeInteger(value) || value < 1) {
      refuse(key, `${key} is ${value}. Make it a whole number, 1 or more.`);
    }
  }
  for (const key of ["backlog_bound", "floor_seconds", "replay_deadline_s", "r3_tolerance_s"] as const) {
    checkLimit(key, settings[key]);
  }
  checkProfile(settings);
  checkDraws(settings);
  checkHorizon(settings);
  checkSeeds(settings);
}

function checkLimit(key: keyof Settings, value: number): void {
  if (!(value >= 0 && value < Infinity))
    refuse(key, `${key} is ${value}. Make it a finite number, 0 or more.`);
}

function checkProfile(settings: Settings): void {
  const standard = settings.profile === "standard";
  for (const key of ["floor_gap", "resolution_share", "method_version"] as const) {
    const value = settings[key];
    if (value === undefined) continue;
    if (standard) checkLimit(key, value);
    else refuse(key, `The published profile has no ${key}. Use floor_seconds, or the standard profile.`);
  }
  const { version } = methodOf(settings);
  if (settings.model && version === 1) refuse("model", "This method has no microscopic model. Remove model.");
  for (const key of ["resolution_share", ...(version === 1 ? ["floor_gap" as const] : [])] as const) {
    if (standard && settings[key] === undefined)
      refuse(key, `The standard profile needs ${key}. Set it to a share, such as 0.05.`);
  }
  const factor = settings.separation_factor;
  if (factor === null ? !standard : !(factor >= 1 && factor < Infinity)) {
    refuse("separation_factor", `separation_factor is ${factor}. Make it a finite number, 1 or more.`);
  }
}

function checkDraws(settings: Settings): void {
  const ranges = {
    // An interval needs two draws, or two seeds.
    draws: [settings.seed_list.length > 0 ? 1 : 2, LIMITS.draws],
    departure_jitter_s: [0, LIMITS.departure_jitter_s],
  };
  for (const key of ["draws", "departure_jitter_s"] as const) {
    const [value, [least, most]] = [settings[key], ranges[key]];
    if (!methodOf(settings).draws) {
      if (value !== undefined) refuse(key, `This method has no ${key}. Remove it.`);
    } else if (!(Number.isInteger(value) && value! >= least && value! <= most)) {
      refuse(key, `${key} is ${value}. Make it a whole number from ${least} to ${grouped(most)}.`);
    }
  }
}

function checkHorizon({ dt, n_intervals }: Settings): void {
  if (dt * n_intervals > LIMITS.horizon_s) {
    refuse(
      "n_intervals",
      `The horizon, dt x n_intervals, is ${grouped(dt * n_intervals)} s, over the limit of ` +
        `${grouped(LIMITS.horizon_s)} s. Check the unit of time, or use fewer intervals.`,
    );
  }
  // A multiple is exact while the product of the odd parts fits in a float's 53 bits.
  let odd = dt;
  while (!Number.isInteger(odd)) odd *= 2;
  if (!Number.isSafeInteger(odd * n_intervals)) {
    refuse(
      "dt",
      `dt is ${dt}, whose multiples are not exact in floating point, so the intervals would have no sharp ` +
        "ends. Use whole seconds, or halves or quarters of one.",
    );
  }
}

function checkSeeds({ seed, seed_list: seeds }: Settings): void {
  const valid = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;
  if (!valid(seed)) refuse("seed", `seed is ${seed}. Make it a whole number, 0 or more.`);
  if (seeds.length === 0) return;
  if (seeds.length < MIN_SEEDS || seeds.length > LIMITS.seeds) {
    refuse(
      "seed_list",
      `seed_list has ${grouped(seeds.length)} of the ${MIN_SEEDS} to ${grouped(LIMITS.seeds)} seeds that an ` +
        "interval needs. Change the list, or remove it for a single run.",
    );
  }
  seeds.forEach((value, i) => {
    if (!valid(value)) refuse("seed_list", `seed_list holds ${value}. Use whole numbers, 0 or more.`);
    if (seeds.indexOf(value) < i) refuse("seed_list", `seed_list holds ${value} twice. Use each seed once.`);
  });
  if (!seeds.includes(seed))
    refuse("seed_list", `seed_list lacks the seed, ${seed}. Add it, or change seed.`);
}
