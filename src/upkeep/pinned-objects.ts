import { isToolchainPin, strongDigest, type Pin } from "../fetch/lock.ts";
import { unpackedPin } from "../fetch/pinned.ts";
import type { ToolchainFolder } from "../fetch/toolchain-folder.ts";
import type { Digest } from "../hash/digest.ts";

/** The object that holds each pin's bytes. A pin by MD5 has one only once it has been unpacked. */
export async function pinnedObjects(
  pins: readonly Pin[],
  toolchainFolder: ToolchainFolder,
): Promise<Map<Digest, Pin>> {
  const objects = new Map<Digest, Pin>();
  for (const pin of pins) {
    const digest =
      strongDigest(pin) ?? (isToolchainPin(pin) && (await unpackedPin(toolchainFolder, pin))?.archive);
    if (digest) objects.set(digest, pin);
  }
  return objects;
}
