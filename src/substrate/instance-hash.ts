import { byCodePoint, pythonFloat } from "../base/text.ts";
import { Hasher, hexOf } from "../hash/digest.ts";
import type { InstanceData, Settings, TurnList } from "./types.ts";

/** SHA-256, in hex, of everything that bears on an outcome. Its bytes are a released format, so only add to them. */
export function instanceHash(data: InstanceData): string {
  const { settings, edges, agents } = data;
  const hasher = new Hasher().update(
    `tabench-edoc-scenario-v1;name=${settings.name};family=${settings.family};` +
      `edges=${edges.id.length};agents=${agents.id.length};`,
  );
  frameStrings(hasher, "eid", edges.id);
  frameStrings(hasher, "etail", edges.tail);
  frameStrings(hasher, "ehead", edges.head);
  frameStrings(hasher, "aid", agents.id);
  frameStrings(hasher, "aorg", agents.origin);
  frameStrings(hasher, "adst", agents.dest);
  frameFloats(hasher, "fftt", edges.fftt);
  frameFloats(hasher, "adep", agents.depart);
  frameIntegers(hasher, "lanes", edges.lanes);
  frameIntegers(hasher, "seeds", settings.seed_list);
  hasher.update(publishedSettings(settings));
  frameExtras(hasher, data);
  return hexOf(hasher.digest());
}

function publishedSettings(settings: Settings): string {
  const separation = settings.separation_factor;
  return [
    `engine=${settings.engine};`,
    `ver=${settings.engine_version};`,
    `seed=${settings.seed};`,
    `cfg=${settings.semantic_config};`,
    `speed=${pythonFloat(settings.canon_speed_mps)};`,
    `dt=${pythonFloat(settings.dt)};`,
    `nint=${settings.n_intervals};`,
    `dq=${pythonFloat(settings.departure_quantum)};`,
    `backlog=${pythonFloat(settings.backlog_bound)};`,
    `sep=${separation === null ? "None" : pythonFloat(separation)};`,
    `floor=${pythonFloat(settings.floor_seconds)};`,
    `deadline=${pythonFloat(settings.replay_deadline_s)};`,
    `r3tol=${pythonFloat(settings.r3_tolerance_s)};`,
    `fsem=${settings.field_semantics};`,
    `compl=${settings.completion_rule};`,
    `owc=${settings.origin_wait_convention};`,
    `wb=${settings.walk_bound};`,
    `wcb=${settings.walk_count_bound};`,
  ].join("");
}

/** What the published method lacks. Each part is framed only when present, so published hashes stand. */
function frameExtras(hasher: Hasher, data: InstanceData): void {
  const { settings, edges, agents } = data;
  if (settings.profile !== "published") frameStrings(hasher, "profile", [settings.profile]);
  if (settings.floor_gap !== undefined) frameFloats(hasher, "floorgap", [settings.floor_gap]);
  if (settings.resolution_share !== undefined) frameFloats(hasher, "resolution", [settings.resolution_share]);
  if (settings.junction_control !== undefined) {
    frameIntegers(hasher, "junctions", [Number(settings.junction_control)]);
  }
  if (edges.speed) frameFloats(hasher, "espeed", edges.speed);
  if (data.turns) frameStrings(hasher, "turns", turnSet(data.turns));
  if (data.centroids?.length) frameStrings(hasher, "centroids", sortedSet(data.centroids));
  for (const [name, turns] of sortedEntries(data.classes))
    frameStrings(hasher, "class", [name, ...turnSet(turns)]);
  const columns = { afirst: agents.first_edge, alast: agents.last_edge, aclass: agents.class };
  for (const [label, column] of Object.entries(columns)) {
    if (column?.some((value) => value !== "")) frameStrings(hasher, label, column);
  }
  for (const [name, file] of sortedEntries(data.native)) frameStrings(hasher, "native", [name, file.digest]);
  for (const [role, tree] of sortedEntries(data.toolchains)) frameStrings(hasher, "toolchain", [role, tree]);

  const { method_version, draws, departure_jitter_s, capacity_factor } = settings;
  const numbers = { method: method_version, draws, jitter: departure_jitter_s, capfactor: capacity_factor };
  for (const [label, value] of Object.entries(numbers))
    if (value !== undefined) frameFloats(hasher, label, [value]);
  const capacities = edges.capacity?.map((capacity) => capacity ?? 0);
  if (capacities) frameFloats(hasher, "ecapacity", capacities);
  if (data.unscored) frameFloats(hasher, "unscored", [data.unscored.background, data.unscored.dropped]);
  if (settings.model) frameStrings(hasher, "model", [settings.model]);
}

function turnSet(turns: TurnList): string[] {
  return sortedSet(turns.from.map((from, i) => `${from}\x1f${turns.to[i]}`));
}

function sortedSet(values: readonly string[]): string[] {
  return [...new Set(values)].sort(byCodePoint);
}

export function sortedEntries<T>(record: Readonly<Record<string, T>> = {}): [string, T][] {
  return Object.entries(record).sort(([a], [b]) => byCodePoint(a, b));
}

/** `LABEL:BYTES;` and the strings joined by byte 0x1F, which no id may hold. */
export function frameStrings(hasher: Hasher, label: string, values: readonly string[]): void {
  const bytes = new TextEncoder().encode(values.join("\x1f"));
  hasher.update(`${label}:${bytes.length};`).update(bytes);
}

/** `LABEL:COUNT;` and the little-endian float64s. */
export function frameFloats(hasher: Hasher, label: string, values: ArrayLike<number>): void {
  const view = new DataView(new ArrayBuffer(8 * values.length));
  for (let i = 0; i < values.length; i++) view.setFloat64(8 * i, values[i], true);
  hasher.update(`${label}:${values.length};`).update(new Uint8Array(view.buffer));
}

/** `LABEL:COUNT;` and the little-endian int64s. */
export function frameIntegers(hasher: Hasher, label: string, values: ArrayLike<number>): void {
  const view = new DataView(new ArrayBuffer(8 * values.length));
  for (let i = 0; i < values.length; i++) view.setBigInt64(8 * i, BigInt(values[i]), true);
  hasher.update(`${label}:${values.length};`).update(new Uint8Array(view.buffer));
}
