import { InputError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import type { Settings } from "../substrate/types.ts";
import { dtalite } from "./dtalite/engine.ts";
import type { Engine, Role } from "./engine.ts";
import { matsim } from "./matsim/engine.ts";
import { sumo } from "./sumo/engine.ts";

/** The first is the default. */
export const ENGINES: readonly Engine[] = [sumo, matsim, dtalite];

export const ENGINE_NAMES = ENGINES.map(({ name }) => name);

/** Every engine's roles. Two engines may share one. */
export const ROLES: readonly Role[] = [
  ...new Map(ENGINES.flatMap(({ roles }) => roles).map((role) => [role.name, role])).values(),
];

export function roleNames({ roles }: Pick<Engine, "roles"> = { roles: ROLES }): string[] {
  return roles.map(({ name }) => name);
}

/** The name that instances record, for a name or an alias in any letter case. Other text comes back as it is. */
export function canonicalEngineName(text: string): string {
  const matches = (name: string): boolean => name.toLowerCase() === text.toLowerCase();
  return ENGINES.find(({ name, aliases }) => [name, ...aliases].some(matches))?.name ?? text;
}

export function engineNamed(name: string): Engine {
  const engine = ENGINES.find((candidate) => candidate.name === name);
  if (engine) return engine;
  throw new InputError(`there is no engine ${quoted(name)}. Use ${ENGINE_NAMES.join(" or ")}.`);
}

/** The format of an instance's native files. An instance does not record it, so it is told by their names. */
export function nativeFormatOf(files: object): string {
  const formats = ENGINES.flatMap(({ nativeFormats }) => Object.entries(nativeFormats));
  return formats.find(([, marker]) => marker in files)?.[0] ?? "unknown";
}

/** Why the engine cannot run this profile or these native files, if it cannot, and the setting to change. */
export function unsupported(
  { name, profiles, nativeFormats }: Engine,
  profile: Settings["profile"],
  format: string | undefined,
): { key: "engine" | "profile"; message: string } | undefined {
  if (format !== undefined && !(format in nativeFormats)) {
    const able = ENGINES.filter((other) => format in other.nativeFormats);
    const remedies = [...able.map((other) => `\`engine: ${other.name}\``), "a network in TNTP, GMNS or CSV"];
    const message = `${name} cannot run a network in the ${format} format. Use ${remedies.join(", or ")}.`;
    return { key: "engine", message };
  }
  const support = profiles[profile];
  if (support === true) return undefined;
  const message = `${name} has no ${profile} profile. ${support.lacking} Use another profile or engine.`;
  return { key: "profile", message };
}
