import { CheckError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { withoutCredentials } from "../fetch/locations.ts";
import { strongDigest, withExtras, type Pin } from "../fetch/lock.ts";
import { getNode } from "../store/schema.ts";
import type { AuditContext } from "./context.ts";

export const SUPPLY_DATA =
  "`tabench fetch SCENARIO`, TABENCH_MIRROR or a bundle --with-pins supplies the data.";

/** The lock's entries for every file that a certificate was built from: its toolchains' archives, then its data. */
export async function usedPins(context: AuditContext): Promise<Pin[]> {
  return [...context.used.flatMap(({ pin }) => (pin ? withExtras(pin) : [])), ...(await usedData(context))];
}

/** The lock's entries for a count task's pinned files, superseded or not. */
export async function usedData({ evidence, lock }: AuditContext): Promise<Pin[]> {
  if (evidence.head.method !== "counts") return [];
  const { countCertificateSchema, taskSchema } = await import("../certify/counts/nodes.ts");
  const { links } = await getNode(evidence.source, evidence.certificate, countCertificateSchema);
  const task = await getNode(evidence.source, links.task, taskSchema);
  const pins = Object.values(task.pins).map(({ name, digest }) => {
    const named = lock.pins.filter((pin) => !pin.toolchain && pin.name === name);
    const pin = named.find((candidate) => strongDigest(candidate) === digest);
    if (pin) return pin;
    throw new CheckError(
      named.length > 0
        ? `it was built with ${name} as ${digest}, and ${lock.path} pins other bytes.`
        : `it was built with ${quoted(name)}, which ${lock.path} does not pin. If you trust another lock that does, name it with --lock.`,
    );
  });
  return [...new Set(pins)];
}

/** Hex digits by algorithm: `sha256`, `md5` or both. */
export function checksumsOf({ checksum, sha256 }: Pin): Record<string, string> {
  const [algorithm, hex] = checksum.split(":");
  return { [algorithm]: hex, ...(sha256 && { sha256 }) };
}

/** A pin's sources as they may be published: in a lock of the user's own, a query can hold a token. */
export function publicSources({ sources }: Pin): string[] {
  return sources.map(withoutCredentials);
}
