import { instanceSchema } from "../certify/equilibrium/instance-node.ts";
import { certificateSchema, type TripCounts } from "../certify/equilibrium/nodes.ts";
import { cellsOf, studySchema } from "../certify/study.ts";
import type { Digest } from "../hash/digest.ts";
import { getAnyNode, type ObjectSource } from "../store/objects.ts";
import type { Origin } from "../store/roots.ts";
import { getNode } from "../store/schema.ts";
import { isOutdated } from "../substrate/method.ts";
import { marksOf, type Mark, type Named } from "./marks.ts";

/** What a line about a result must say beside its metrics. */
export interface Qualifiers {
  /** Whether it rests on one exact replay in the standard profile, and so should be built again. */
  outdated: boolean;
  /** What became of the trips in the user's files, if the certificate says. */
  trips: TripCounts | null;
}

export async function qualifiersOf(source: ObjectSource, certificate: Digest): Promise<Qualifiers> {
  const node = certificateSchema.safeParse(await getAnyNode(source, certificate), { jitless: true }).data;
  if (!node) return { outdated: false, trips: null };
  const { settings } = await getNode(source, node.links.instance, instanceSchema);
  return { outdated: isOutdated(settings), trips: node.trips ?? null };
}

/** The marks of a stored certificate, without the work of its summary. */
export async function marksIn(source: ObjectSource, certificate: Digest, origin: Origin): Promise<Mark[]> {
  async function named(digest: Digest): Promise<Named> {
    const { name, instance_hash }: Record<string, unknown> = { ...(await getAnyNode(source, digest)) };
    return { scenario: String(name), instance_hash: String(instance_hash) };
  }
  const study = studySchema.safeParse(await getAnyNode(source, certificate), { jitless: true }).data;
  const cells: Named[] = [];
  for (const cell of study ? cellsOf(study) : []) cells.push({ ...(await named(cell.certificate)), ...cell });
  return marksOf(origin, await named(certificate), cells);
}
