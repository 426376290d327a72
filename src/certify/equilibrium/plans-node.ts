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

/** Plans as they are stored and judged, so that the order of their file does not matter. Unknown agents come last. */
export function inOrderOfAgents(
  { agentIndex }: Instance,
  { agent, depart, route, experienced }: Submission,
): Submission {
  const rank = agent.map((id) => agentIndex.get(id) ?? agentIndex.size);
  const order = rank.map((_, i) => i).sort((a, b) => rank[a] - rank[b]);
  const sorted = <T>(column: T[]): T[] => order.map((i) => column[i]);
  return {
    agent: sorted(agent),
    depart: sorted(depart),
    route: sorted(route),
    experienced: experienced && {
      arrival: sorted(experienced.arrival),
      time: sorted(experienced.time),
      delay: sorted(experienced.delay),
    },
  };
}

export async function storePlans(
  objects: Objects,
  instance: Instance,
  submission: Submission,
): Promise<Digest> {
  const { route: walks, ...columns } = inOrderOfAgents(instance, submission);
  const edges = new Map<string, number>();
  const routes = new Int32Array(walks.reduce((size, route) => size + 1 + route.length, 0));
  let at = 0;
  for (const walk of walks) {
    routes[at++] = walk.length;
    for (const edge of walk) {
      let number = edges.get(edge);
      if (number === undefined) edges.set(edge, (number = edges.size));
      routes[at++] = number;
    }
  }
  const [table, stored] = await allDone([
    putJsonBlob(objects, { ...columns, edge: [...edges.keys()] }),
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
