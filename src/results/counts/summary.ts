import { mean } from "../../base/arithmetic.ts";
import { allDone } from "../../base/async.ts";
import { groupsOf } from "../../base/maps.ts";
import {
  countCertificateSchema,
  countNotesSchema,
  taskSchema,
  type TaskNode,
  type VectorOrigin,
} from "../../certify/counts/nodes.ts";
import { specOfNode } from "../../certify/counts/task-node.ts";
import { departuresOf, type Departures } from "../../engines/sumo/counts/simulate.ts";
import type { Digest } from "../../hash/digest.ts";
import { parseJson } from "../../hash/json.ts";
import { readDays } from "../../scenario/counts/days.ts";
import { readVisible } from "../../scenario/counts/read-task.ts";
import { anyId, storedFile } from "../../scenario/counts/spec.ts";
import { DamagedObject, readObject, type ObjectSource } from "../../store/objects.ts";
import { getNode } from "../../store/schema.ts";
import {
  dayMetric,
  feasibleFlows,
  geh,
  pairName,
  vectorFromBytes,
  windowSeconds,
  type CountSettings,
  type Day,
  type Pair,
} from "../../substrate/counts/task.ts";
import { explainCaveats, makerName, type SummaryBase } from "../summary-base.ts";

/** One sensor's real count on one day. */
export interface Reading {
  day: string;
  split: "training" | "heldout";
  observed: number;
  geh: number;
}

/** `observed` and `heldout` are means over the days that have the sensor, and `null` where none does. */
export interface SensorSummary {
  link: string;
  simulated: number;
  observed: number | null;
  geh: number | null;
  heldout: number | null;
  heldout_geh: number | null;
  /** Judge a sensor by these: a mean can match where no day does. */
  readings: Reading[];
}

export interface CountSummary extends SummaryBase {
  method: "counts";
  heldout_digest: string;
  settings: CountSettings;
  origin: VectorOrigin;
  censor: { gate: "feasibility"; offender: string; message: string; advice: string } | null;
  training_days: string[];
  /** The held-out days. In the store that built it, days are in the order of the task's file; elsewhere, sorted. */
  days: { date: string; nrmse: number | null }[];
  /** A note only: with fewer sensors than pairs, many vectors fit the counts equally. */
  identifiability: {
    n_active_pairs: number;
    n_train_sensors: number;
    sensor_pair_coverage: number;
    rank_test_applicable: false;
  };
  /** `null` if censored. This and `estimate` are also `null` where the task's pinned files are not at hand. */
  sensors: SensorSummary[] | null;
  /** `null` if censored. */
  vehicles: Departures | null;
  /** A flow that is not finite is `null`. */
  estimate: { fromTaz: string; toTaz: string; flow: number | null }[] | null;
  /** The estimator's simulations. This and `omitted_pairs` are known only in the store that built it. */
  progress: { simulation: number; nrmse: number }[];
  omitted_pairs: number | null;
}

export async function summariseCounts(
  source: ObjectSource,
  digest: Digest,
  notesDigest: Digest | null,
): Promise<CountSummary> {
  const certificate = await getNode(source, digest, countCertificateSchema);
  const { name, status, instance_hash, metrics, origin, caveats, links, blobs } = certificate;
  const task = await getNode(source, links.task, taskSchema);
  const notes = notesDigest && (await getNode(source, notesDigest, countNotesSchema));
  const vector = vectorFromBytes(await readObject(source, blobs.vector));
  const counts = blobs.link_counts && parseJson(await readObject(source, blobs.link_counts));
  const place = new Map(notes?.day_order?.map((day, i) => [day, i]));
  const [training, heldout] = [task.training, task.heldout].map((days) =>
    days.toSorted((a, b) => (place.get(a) ?? 0) - (place.get(b) ?? 0)),
  );
  const data = await readData(source, { ...task, training, heldout });
  return {
    scenario: name,
    label: origin.source === "estimator" ? makerName(origin.estimator, "estimator") : null,
    method: "counts",
    status,
    marks: [],
    certificate: digest,
    instance_hash,
    heldout_digest: task.heldout_digest,
    metrics,
    origin,
    censor: feasibilityCensor(vector, data?.pairs),
    caveats: explainCaveats(caveats),
    settings: task.settings,
    identifiability: {
      n_active_pairs: task.n_pairs,
      n_train_sensors: task.n_train_sensors,
      sensor_pair_coverage: task.n_train_sensors / task.n_pairs,
      rank_test_applicable: false,
    },
    training_days: training,
    days: heldout.map((date) => ({ date, nrmse: metrics[dayMetric(date)] ?? null })),
    sensors: data && counts ? sensorsOf(data, counts as Record<string, number>, task.settings) : null,
    vehicles: status === "certified" ? await departuresOf(source, links.runs) : null,
    estimate:
      data?.pairs.map(([fromTaz, toTaz], i) => ({
        fromTaz,
        toTaz,
        flow: Number.isFinite(vector[i]) ? vector[i] : null,
      })) ?? null,
    progress: notes?.training_nrmse.map((nrmse, i) => ({ simulation: i + 1, nrmse })) ?? [],
    omitted_pairs: notes?.omitted_pairs ?? null,
  };
}

interface TaskData {
  pairs: Pair[];
  training: Day[];
  heldout: Day[];
}

/** A store that has built the task holds its pinned files; a published one does not. Nothing is fetched. */
async function readData(source: ObjectSource, node: TaskNode): Promise<TaskData | undefined> {
  const spec = await specOfNode(source, node, (pin) =>
    storedFile({ ...pin, pin: pin.name }, () => source.open(pin.digest)),
  );
  try {
    const [{ visible }, heldout] = await allDone([readVisible(spec), readDays(spec, spec.heldout, anyId)]);
    return { ...visible, heldout };
  } catch (error) {
    const pins = Object.values(node.pins);
    if (error instanceof DamagedObject && pins.some(({ digest }) => digest === error.digest))
      return undefined;
    throw error;
  }
}

function sensorsOf(data: TaskData, counts: Record<string, number>, settings: CountSettings): SensorSummary[] {
  const real = (["training", "heldout"] as const).flatMap((split) =>
    data[split].flatMap(({ day, sensors, counts }) =>
      sensors.map((link, i) => ({ link, day, split, observed: counts[i] })),
    ),
  );
  return [...groupsOf(real, ({ link }) => link)].map(([link, own]) => {
    const simulated = Object.hasOwn(counts, link) ? counts[link] : 0;
    const gehOf = (count: number): number => geh(count, simulated, windowSeconds(settings));
    const meanOf = (split: Reading["split"]): [count: number, geh: number] | [null, null] => {
      const values = own.filter((reading) => reading.split === split).map(({ observed }) => observed);
      return values.length > 0 ? [mean(values), gehOf(mean(values))] : [null, null];
    };
    const [[observed, trainingGeh], [heldout, heldout_geh]] = [meanOf("training"), meanOf("heldout")];
    const readings = own.map(({ day, split, observed }) => ({ day, split, observed, geh: gehOf(observed) }));
    return { link, simulated, observed, geh: trainingGeh, heldout, heldout_geh, readings };
  });
}

export function feasibilityCensor(vector: Float64Array, pairs: Pair[] | undefined): CountSummary["censor"] {
  const checked = feasibleFlows(vector);
  if ("flows" in checked) return null;
  const pair = pairs?.[checked.offender];
  const offender = pair ? pairName(pair) : `number ${checked.offender + 1}`;
  return {
    gate: "feasibility",
    offender,
    message: `The flow of the pair ${offender} is ${vector[checked.offender]}.`,
    advice: "Give every pair a finite flow of 0 or more.",
  };
}
