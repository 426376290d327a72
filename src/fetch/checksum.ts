import { createHash } from "node:crypto";
import { CheckError } from "../base/errors.ts";
import { byteSize, counted } from "../base/text.ts";
import type { Chunks } from "../hash/digest.ts";

/** The cut-off for a file whose size is not pinned. */
export const MAX_UNSIZED_BYTES = 2_000_000_000;

export interface Expected {
  /** Each is `ALGORITHM:<hex>`. */
  checksums: readonly string[];
  size?: number;
}

/** Bytes are not the expected ones. The message, such as "has …, not …", is written to follow the file's name. */
export class Mismatch extends CheckError {}

export function tooLong(size: number | undefined): Mismatch {
  return new Mismatch(
    size === undefined
      ? `is over the limit of ${byteSize(MAX_UNSIZED_BYTES)} for a pin with no size`
      : `is longer than the pinned ${counted(size, "byte")}`,
  );
}

/** Passes bytes on, cuts them off once they are too many, and throws in place of ending if they are wrong. */
export async function* checked(
  chunks: Chunks,
  { checksums, size }: Expected,
  onBytes?: (received: number) => void,
): AsyncGenerator<Uint8Array, void> {
  const algorithms = checksums.map((checksum) => checksum.split(":")[0]);
  const hashes = algorithms.map((algorithm) => createHash(algorithm));
  let received = 0;
  for await (const chunk of chunks) {
    received += chunk.length;
    if (received > (size ?? MAX_UNSIZED_BYTES)) throw tooLong(size);
    for (const hash of hashes) hash.update(chunk);
    onBytes?.(received);
    yield chunk;
  }
  if (size !== undefined && received < size) {
    throw new Mismatch(
      `is cut short, at ${counted(received, "byte")} of the pinned ${counted(size, "byte")}`,
    );
  }
  checksums.forEach((checksum, i) =>
    requireChecksum(`${algorithms[i]}:${hashes[i].digest("hex")}`, checksum),
  );
}

export function requireChecksum(found: string, pinned: string): void {
  if (found !== pinned) throw new Mismatch(`has the checksum ${found}, not the pinned ${pinned}`);
}
