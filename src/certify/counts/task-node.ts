import { mapValues } from "../../base/async.ts";
import { utf8, type Digest } from "../../hash/digest.ts";
import { dayCsv } from "../../scenario/counts/days.ts";
import type { Identity } from "../../scenario/counts/identity.ts";
import type { CountTask } from "../../scenario/counts/read-task.ts";
import { dayKey, storedFile, type TaskFile, type TaskSpec } from "../../scenario/counts/spec.ts";
import { flowsCsv, routesCsv } from "../../scenario/counts/tables.ts";
import { putNode, type Objects, type ObjectSource } from "../../store/objects.ts";
import { sensorMeans } from "../../substrate/counts/task.ts";
import type { TaskNode } from "./nodes.ts";

/** Stores the user's own files, and only names the pinned ones. */
export async function storeTask(objects: Objects, task: CountTask, identity: Identity): Promise<Digest> {
  const { spec, visible, heldout, model } = task;
  const own = (key: string): boolean => spec.files.get(key)?.pin === null;
  const tables: Record<string, string> = {};
  if (own("prior")) tables.prior = flowsCsv(visible.pairs, visible.prior);
  if (own("routes")) tables.routes = routesCsv(visible.pairs, model.routes!);
  for (const day of [...visible.training, ...heldout]) {
    const key = dayKey(day.day);
    if (own(spec.files.has(key) ? key : "counts")) tables[key] = dayCsv(day);
  }
  const verbatim = [...spec.files].filter(([key]) => own(key) && VERBATIM.includes(key));
  const files = {
    ...(await mapValues(tables, async (text) => (await objects.put(utf8(text))).digest)),
    ...(await mapValues(
      Object.fromEntries(verbatim),
      async (file) => (await objects.put((await file.open()).chunks())).digest,
    )),
  };
  const pins = [...spec.files].flatMap(([key, { pin, digest, size }]) =>
    pin === null ? [] : [[key, { name: pin, digest, size }] as const],
  );
  return putNode<TaskNode>(objects, {
    kind: "count-task",
    version: 1,
    ...identity,
    settings: visible.settings,
    training: spec.training,
    heldout: spec.heldout,
    n_pairs: visible.pairs.length,
    n_train_sensors: sensorMeans(visible.training).sensors.length,
    pins: Object.fromEntries(pins),
    blobs: { files },
  });
}

/** SUMO's own formats. A user's `config` is not kept, as the node has the settings. */
const VERBATIM = ["network", "zones", "additional", "pairs"];

/** The task that a node records. `pinned` says where its pinned files are to come from. */
export async function specOfNode(
  source: ObjectSource,
  node: TaskNode,
  pinned: (pin: TaskNode["pins"][string]) => TaskFile | Promise<TaskFile>,
): Promise<TaskSpec> {
  const own = await mapValues(node.blobs.files, async (digest) => {
    const content = await source.open(digest);
    return storedFile({ pin: null, digest, size: content.size }, () => Promise.resolve(content));
  });
  const files = new Map(Object.entries({ ...own, ...(await mapValues(node.pins, pinned)) }));
  const { settings, training, heldout } = node;
  return { settings, training, heldout, otherDays: true, files, where: () => "the recorded task" };
}
