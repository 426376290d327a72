import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { canonicalEngineName, engineNamed, roleNames } from "../engines/registry.ts";
import { namingPins, readLock } from "../fetch/lock.ts";
import { Sources } from "../formats/sources.ts";
import { composeScenario } from "../scenario/compose.ts";
import { nameOfFile } from "../scenario/defaults.ts";
import { parseDocument } from "../scenario/document.ts";
import { loadEquilibrium } from "../scenario/equilibrium.ts";
import type { ImportFlags, Model } from "../scenario/import/importer.ts";
import type { Dropped, Note } from "../scenario/import/report.ts";
import { InstanceError } from "../substrate/instance-error.ts";
import { completeInstance } from "../certify/equilibrium/complete.ts";

export interface NewScenarioOptions {
  /** The network and demand: files, or folders that hold them. */
  from: readonly string[];
  /** Default: the file's name without its extension. */
  name?: string;
  /** A name or an alias, in any letter case. Default: MATSim for a MATSim model, and otherwise SUMO. */
  engine?: string;
  /** For a SUMO network. Default: what its configuration runs, or meso if it has none. */
  model?: Model;
  /** The lock whose pins give the engine's version, and so the instance hash. */
  lock?: string;
  timeUnit?: ImportFlags["time_unit"];
  lengthUnit?: ImportFlags["length_unit"];
  speedUnit?: ImportFlags["speed_unit"];
  /** For a table's links that have no speed or time, in the unit of speed. */
  defaultSpeed?: number;
  /** With this, the files' capacities only count lanes. */
  laneCapacity?: number;
  scale?: number;
  /** Scales every edge's flow and storage, for a sample of the demand. */
  capacityFactor?: number;
  period?: number;
  unroutable?: ImportFlags["unroutable"];
  /** Replace the file if it exists. */
  force?: boolean;
}

/** The import report. */
export interface NewScenarioResult {
  file: string;
  scenario: string;
  format: string;
  engine: string;
  instance_hash: string;
  nodes: number;
  edges: number;
  agents: number;
  notes: Note[];
  dropped: Dropped[];
  used_files: string[];
  unused_files: string[];
}

/** Writes a scenario file for a user's network and demand, but only once they make a valid instance. */
export async function newScenario(file: string, options: NewScenarioOptions): Promise<NewScenarioResult> {
  const { from, name = nameOfFile(file), force = false } = options;
  const chosen = options.engine === undefined ? undefined : engineNamed(canonicalEngineName(options.engine));
  if (from.length === 0) throw new InputError("Name the network and demand files with --from.");
  if (!force && existsSync(file))
    throw new InputError(`${file} exists. Choose another name, or replace it with --force.`);
  const flags = {
    time_unit: options.timeUnit,
    length_unit: options.lengthUnit,
    speed_unit: options.speedUnit,
    default_speed: options.defaultSpeed,
    lane_capacity: options.laneCapacity,
    scale: options.scale,
    period: options.period,
    unroutable: options.unroutable,
  };
  const settings = { name, engine: chosen, capacity_factor: options.capacityFactor, model: options.model };
  const { format, engine, text, files } = await composeScenario(file, from, settings, flags, new Sources());

  // Loaded as a build will load it, and through sources of its own, which tell what was really used.
  const sources = new Sources();
  /** The file is not written yet, so a line of it is no place to look. */
  function unwritten(error: unknown): never {
    if (!(error instanceof InputError && error.message.startsWith(`${file}:`))) throw error;
    throw new InputError(error.message.slice(file.length).replace(/^:\d+: /, ""));
  }
  const { draft, report, where } = await loadEquilibrium(parseDocument(text, file), sources).catch(unwritten);
  const pins = await namingPins(await readLock(options.lock, roleNames()), roleNames(engine));
  const instance = await completeInstance(draft, pins).catch((error: unknown) => {
    if (!(error instanceof InstanceError)) throw error;
    return unwritten(new InputError(`${where(error.place)}: ${error.message}`));
  });
  const read = new Set(Object.keys(await sources.seen()));
  if (read.has(resolve(file)))
    throw new InputError(`${file} is one of the input files. Choose another name.`);
  const unused = files.filter((path) => !read.has(resolve(path)) && resolve(path) !== resolve(file));
  const skipped = unused.filter((path) => from.includes(path));
  if (skipped.length > 0) {
    throw new InputError(
      `--from names ${skipped.join(" and ")}, which this ${format} import would not read. Check what the file holds ` +
        "against docs/scenarios.md, or leave it out. A folder given to --from may hold other files.",
    );
  }

  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text, { flag: force ? "w" : "wx" });
  return {
    file,
    scenario: name,
    format,
    engine: engine.name,
    instance_hash: instance.hash,
    nodes: instance.nodeIds.length,
    edges: draft.edges.id.length,
    agents: draft.agents.id.length,
    notes: report.notes,
    dropped: report.dropped,
    used_files: files.filter((path) => read.has(resolve(path))),
    unused_files: unused,
  };
}
