import { mapValues } from "../../base/async.ts";
import { countCertificateSchema, taskSchema, type TaskNode } from "../../certify/counts/nodes.ts";
import { firstDifference } from "../../exec/first-difference.ts";
import type { Outputs } from "../../exec/step.ts";
import type { Digest } from "../../hash/digest.ts";
import { getAnyNode } from "../../store/node.ts";
import { readObject, type ObjectSource } from "../../store/objects.ts";
import { getNode } from "../../store/schema.ts";
import { vectorFromBytes } from "../../substrate/counts/task.ts";
import type { CertificateIn } from "../evidence.ts";
import { abridged, changeText, fieldLines } from "./fields.ts";

interface Task {
  node: TaskNode;
  files: Outputs;
}

export async function loadTask(source: ObjectSource, digest: Digest): Promise<Task> {
  const node = await getNode(source, digest, taskSchema);
  return { node, files: await mapValues(node.blobs.files, (file) => source.open(file)) };
}

export async function taskChanges(a: Task, b: Task): Promise<string[]> {
  const [left, right] = [a, b].map(({ node: { settings, training, heldout, pins } }) => ({
    written: { ...settings, training, heldout },
    pins: Object.fromEntries(Object.entries(pins).map(([key, { digest }]) => [`pinned ${key}`, digest])),
  }));
  const file = await firstDifference(a.files, b.files);
  return [
    ...fieldLines(left.written, right.written),
    ...abridged(fieldLines(left.pins, right.pins)),
    ...(file ? [`the task's files: ${file}`] : []),
  ];
}

/** Pairs go by their place in the task: their names may be in a pinned file, which a record does not hold. */
export async function vectorChanges(...graphs: [CertificateIn, CertificateIn]): Promise<string[]> {
  const [a, b] = await Promise.all(
    graphs.map(async ({ source, certificate }) => {
      const node = countCertificateSchema.safeParse(await getAnyNode(source, certificate)).data;
      return node && vectorFromBytes(await readObject(source, node.blobs.vector));
    }),
  );
  if (!a || !b) return [];
  if (a.length !== b.length) return [changeText("pairs", a.length, b.length)];
  return abridged(
    [...a].flatMap((flow, i) => (Object.is(flow, b[i]) ? [] : [`flow of pair ${i + 1}: ${flow} -> ${b[i]}`])),
  );
}
