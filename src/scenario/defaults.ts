import { basename } from "node:path";
import { InputError } from "../base/errors.ts";
import type { Draft } from "../engines/engine.ts";
import { engineNamed } from "../engines/registry.ts";
import { LIMITS } from "../substrate/limits.ts";
import type { InstanceData, Settings } from "../substrate/types.ts";
import type { ScenarioDocument } from "./document.ts";
import { CANON_SPEED_MPS } from "./import/importer.ts";
import type { WrittenSettings } from "./schema.ts";

export const DEFAULT_SEED = 42;
const CLEARING_TIME_S = 4 * 3600;
/** Edges times intervals: about 400 MB while a replay is scored. */
const FINE_FIELD_CELLS = 10_000_000;

/** The published method has no default for these. */
const PUBLISHED_NEEDS = [
  "dt",
  "n_intervals",
  "departure_quantum",
  "backlog_bound",
  "floor_seconds",
  "separation_factor",
  "replay_deadline_s",
] as const;

/** Keys that a profile would ignore. Setting one is refused, so that nobody relies on it. */
const NOT_IN = {
  published: ["floor_gap", "resolution_share", "draws", "departure_jitter_s", "capacity_factor"],
  standard: ["floor_seconds"],
} as const;

export function nameOfFile(path: string): string {
  return basename(path).replace(/\.(ya?ml|json)(\.gz)?$/i, "");
}

/** The written settings, completed by the importer's defaults and then by the engine's and the profile's. */
export function withDefaults(
  { model, ...written }: WrittenSettings,
  imported: Partial<Settings>,
  { edges, agents, native }: Pick<InstanceData, "edges" | "agents" | "native">,
  document: ScenarioDocument,
): Draft["settings"] {
  checkProfile(written, document);
  if (written.junction_control !== undefined && !native) {
    throw new InputError(
      `${document.where("junction_control")}: junction_control is for imported SUMO networks only. Remove it.`,
    );
  }
  if (model === "micro" && !native) {
    throw new InputError(
      `${document.where("model")}: the microscopic model needs a SUMO network. These files give no junction shapes, ` +
        "signals or right of way, and car following would ignore their capacities. Use meso, or import a .net.xml.",
    );
  }
  const given = { ...imported, ...written };
  const { defaults } = engineNamed(given.engine);
  const standard = given.profile === "standard";
  const name = given.name ?? nameOfFile(document.path);
  // A list of seeds must hold the scenario's own, so its first is the default.
  const seed = given.seed ?? given.seed_list?.[0] ?? DEFAULT_SEED;
  const horizon = agents.depart.reduce((last, time) => (time > last ? time : last), 0) + CLEARING_TIME_S;
  const dt = given.dt ?? defaultInterval(given, edges.id.length, horizon);
  const seeds = given.seed_list ?? defaults.seedList?.(seed) ?? [];
  return {
    name,
    family: name,
    seed,
    seed_list: seeds,
    dt,
    n_intervals: Math.ceil(horizon / dt),
    departure_quantum: defaults.departureQuantum ?? coarsestGrid(agents.depart),
    backlog_bound: 3600,
    floor_seconds: 15,
    separation_factor: null,
    // 52,000 agents replay in about 14 s, and 50 times slower in a gridlock. They get 6,000 s.
    replay_deadline_s: Math.ceil(600 + agents.id.length / 10 + edges.id.length / 5),
    canon_speed_mps: CANON_SPEED_MPS,
    r3_tolerance_s: 15,
    field_semantics: "raw",
    completion_rule: "occupancy_aware",
    origin_wait_convention: "profile",
    walk_bound: standard ? edges.id.length : 8,
    walk_count_bound: 200_000,
    ...(standard && {
      method_version: 2,
      resolution_share: 0.05,
      draws: seeds.length > 0 ? 1 : 8,
      departure_jitter_s: 5,
    }),
    // An instance that asks for meso is the one that names no model.
    ...(model === "micro" && { model }),
    ...given,
  };
}

/**
 * Queues at a light change within a minute. On Bologna, intervals of 10 s miss a trip by 13 s, and a minute's by 23 s.
 * A network that is too large for minutes gets the fewest whole minutes that fit, unless it sets `n_intervals`.
 */
function defaultInterval(
  { junction_control, n_intervals }: Partial<Settings>,
  edges: number,
  horizon: number,
): number {
  if (junction_control && (edges * horizon) / 10 <= FINE_FIELD_CELLS) return 10;
  const mostIntervals = Math.floor(LIMITS.cells / edges);
  return n_intervals === undefined ? 60 * Math.max(1, Math.ceil(horizon / (60 * mostIntervals))) : 60;
}

function checkProfile(written: WrittenSettings, document: ScenarioDocument): void {
  const { profile } = written;
  const ignored = NOT_IN[profile].find((key) => written[key] !== undefined);
  if (ignored) {
    const other = profile === "standard" ? "published" : "standard";
    throw new InputError(
      `${document.where(ignored)}: the ${profile} profile has no ${ignored}. ` +
        `${profile === "standard" ? "Use floor_gap and resolution_share instead" : "Remove it"}, or set "profile: ${other}".`,
    );
  }
  const absent = PUBLISHED_NEEDS.filter((key) => written[key] === undefined);
  if (profile === "published" && absent.length > 0) {
    throw new InputError(
      `${document.where("profile")}: the published profile has no default for ${absent.join(", ")}. ` +
        'Set each, or use "profile: standard".',
    );
  }
}

function coarsestGrid(departures: readonly number[]): number {
  const fits = (step: number): boolean =>
    departures.every((t) => Math.abs(t / step - Math.round(t / step)) <= 1e-9);
  return [1, 0.1].find(fits) ?? 0.01;
}
