import { CheckError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { forThisPlatform, strongDigest, type Lock, type Pin } from "../fetch/lock.ts";
import { getNode } from "../store/schema.ts";
import type { AuditContext } from "./context.ts";

export const SUPPLY_DATA =
  "`tabench fetch SCENARIO`, TABENCH_MIRROR or a bundle --with-pins supplies the data.";

/** The lock's entries for all that a certificate was built from: toolchains, then data. */
export async function usedPins({ evidence, lock, used }: AuditContext): Promise<Pin[]> {
  const pins: Pin[] = used.flatMap(({ pin }) => pin ?? []);
  if (evidence.head.method !== "counts") return pins;
  const { countCertificateSchema, taskSchema } = await import("../certify/counts/nodes.ts");
  const { links } = await getNode(evidence.source, evidence.certificate, countCertificateSchema);
  for (const { name, digest } of Object.values(
    (await getNode(evidence.source, links.task, taskSchema)).pins,
  )) {
    const pin = dataPin(lock, name);
    if (strongDigest(pin) !== digest) {
      throw new CheckError(`it was built with ${name} as ${digest}, and ${lock.path} pins other bytes.`);
    }
    pins.push(pin);
  }
  return [...new Set(pins)];
}

export function dataPin(lock: Lock, name: string): Pin {
  const pin = forThisPlatform(lock.pins.filter((pin) => !pin.toolchain && pin.name === name));
  if (pin) return pin;
  throw new CheckError(
    `it was built with ${quoted(name)}, which ${lock.path} does not pin. If you trust another lock that does, name it with --lock.`,
  );
}
