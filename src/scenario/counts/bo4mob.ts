// BO4Mob's tasks have published hashes. Those leave out the network, so they are kept for exactly its files.
import { pythonFloat } from "../../base/text.ts";
import { Hasher, hexOf } from "../../hash/digest.ts";
import { vectorBytes, type CountSettings, type TrainingTask } from "../../substrate/counts/task.ts";
import { readConfig } from "./schema.ts";
import { dayKey, type TaskSpec } from "./spec.ts";

export const BO4MOB_PINS = "bo4mob/";
export const BO4MOB_HOUR = "06-07";

const TRAINING_DAY = "221008";
const HELDOUT_DAYS = Array.from({ length: 13 }, (_, i) => String(221009 + i));

function pinsOf(instance: string): [key: string, path: string][] {
  const folder = `network/network_${instance}`;
  return [
    ["network", `${folder}/net.xml`],
    ["zones", `${folder}/taz.xml`],
    ["pairs", `${folder}/od.xml`],
    ["additional", `${folder}/additional.xml`],
    ["routes", `${folder}/routes_single.csv`],
    ["prior", `od_for_single_run/od_${instance}.csv`],
    ["config", `config/sim_setup_network_${instance}.json`],
    ...[TRAINING_DAY, ...HELDOUT_DAYS].map((day): [string, string] => [
      dayKey(day),
      `sensor_data/${day}/gt_edge_data_${instance}_${day}_${BO4MOB_HOUR}.csv`,
    ]),
  ];
}

/** The instance, such as "1ramp", if these are all of its pinned files and its own split of the days. */
export function bo4mobInstance({ files, training }: TaskSpec): string | undefined {
  const instance = /network_(\w+)\/net\.xml$/.exec(files.get("network")?.pin ?? "")?.[1];
  if (instance === undefined || training.join() !== TRAINING_DAY) return undefined;
  const pins = pinsOf(instance);
  const same = pins.every(([key, path]) => files.get(key)?.pin === BO4MOB_PINS + path);
  return same && pins.length === files.size ? instance : undefined;
}

/** Whether the times and bounds are those of the task's `config`. The seed is free, as it is hashed. */
export async function keepsConfig(spec: TaskSpec): Promise<boolean> {
  const written = Object.entries(spec.settings).filter(([key]) => key !== "seed");
  const config = written.length > 0 ? await readConfig(spec) : {};
  return written.every(([key, value]) => config[key as keyof CountSettings] === value);
}

export function publishedTaskHash(
  instance: string,
  { pairs, prior, training: [day], settings }: TrainingTask,
  version: string,
  heldoutDigest: string,
): string {
  const { od_end_time, seed, sensor_end_time, sensor_start_time, sim_end_time } = settings;
  const hasher = new Hasher()
    .update(`tabench-t2-bo4mob-task-v1;instance=${instance};pairs=${pairs.join("|")};prior;`)
    .update(vectorBytes(prior))
    .update(`train_links=${day.sensors.join("|")};train_counts;`)
    .update(vectorBytes(day.counts))
    .update(
      `meta:date='${day.day}';meta:hour='${BO4MOB_HOUR}';meta:instance='${instance}';` +
        `engine:name='eclipse-sumo';engine:version='${version}';` +
        `cert:engine='eclipse-sumo';cert:engine_version='${version}';cert:od2trips_flags='--spread.uniform';` +
        `cert:od_end_time=${od_end_time};cert:routes_per_od='single';cert:seed=${seed};` +
        `cert:sensor_end_time=${pythonFloat(sensor_end_time)};` +
        `cert:sensor_start_time=${pythonFloat(sensor_start_time)};` +
        `cert:sim_end_time=${pythonFloat(sim_end_time)};cert:wall_deadline_seconds=300.0;` +
        `heldout_digest=${heldoutDigest};seed=${seed};`,
    );
  return hexOf(hasher.digest());
}
