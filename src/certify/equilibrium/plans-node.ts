import * as z from "zod";
import { allDone } from "../../base/async.ts";
import type { Digest } from "../../hash/digest.ts";
import { DamagedObject, putNode, readObject, type Objects, type ObjectSource } from "../../store/objects.ts";
import { digestSchema as digest, getJsonBlob, getNode, nodeSchema, putJsonBlob } from "../../store/schema.ts";
import type { Instance, Submission } from "../../substrate/types.ts";

/** Plans as handed in, right or wrong. `routes` is little-endian int32s: for each agent a count, then edges. */
const plansSchema = nodeSchema("plans", { blobs: z.strictObject({ table: digest, routes: digest }) });

const numbers = z.array(z.number());
const tableSchema = z.strictObject({
  agent: z.array(z.string()),
  depart: numbers,
  /** The ids that the numbers in `routes` stand for. */
  edge: z.array(z.string()),
  experienced: z.strictObject({ arrival: numbers, time: numbers, delay: numbers }).optional(),
});

/** Stores plans in the instance's order of agents, so the order and format of their file do not matter. */
export async function storePlans(
  objects: Objects,
  instance: Instance,
  submission: Submission,
): Promise<Digest> {
  const rank = submission.agent.map((id) => instance.agentIndex.get(id) ?? instance.agentIndex.size);
  const order = rank.map((_, i) => i).sort((a, b) => rank[a] - rank[b]);
  const sorted = <T>(column: T[]): T[] => order.map((i) => column[i]);

  const edges = new Map<string, number>();
  const routes = new Int32Array(submission.route.reduce((size, route) => size + 1 + route.length, 0));
  let at = 0;
  for (const i of order) {
    routes[at++] = submission.route[i].length;
    for (const edge of submission.route[i]) {
      let number = edges.get(edge);
      if (number === undefined) edges.set(edge, (number = edges.size));
      routes[at++] = number;
    }
  }
  const claimed = submission.experienced;
  const [table, stored] = await allDone([
    putJsonBlob(objects, {
      agent: sorted(submission.agent),
      depart: sorted(submission.depart),
      edge: [...edges.keys()],
      experienced: claimed && {
        arrival: sorted(claimed.arrival),
        time: sorted(claimed.time),
        delay: sorted(claimed.delay),
      },
    }),
    objects.put(new Uint8Array(routes.buffer)),
  ]);
  return putNode(objects, { kind: "plans", version: 1, blobs: { table, routes: stored.digest } });
}

export async function loadPlans(source: ObjectSource, plans: Digest): Promise<Submission> {
  const { blobs } = await getNode(source, plans, plansSchema);
  const { agent, depart, edge, experienced } = await getJsonBlob(source, blobs.table, tableSchema);
  const malformed = new DamagedObject(plans, "has routes that do not fit its table of agents");
  const bytes = await readObject(source, blobs.routes);
  const columns = [depart, ...Object.values(experienced ?? {})];
  if (bytes.length % 4 !== 0 || columns.some((column) => column.length !== agent.length)) throw malformed;

  // A copy, because a typed array must start on a multiple of its item size.
  const items = new Int32Array(new Uint8Array(bytes).buffer);
  let at = 0;
  const route = agent.map(() => {
    const count = items[at++];
    if (!(count >= 0 && at + count <= items.length)) throw malformed;
    const ids = new Array<string>(count);
    for (let i = 0; i < count; i++) {
      if ((ids[i] = edge[items[at++]]) === undefined) throw malformed;
    }
    return ids;
  });
  if (at !== items.length) throw malformed;
  return { agent, depart, route, experienced };
}
