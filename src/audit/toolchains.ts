import { CheckError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { pinsOfRole, type Lock, type ToolchainPin } from "../fetch/lock.ts";
import { toolchainSchema, type ToolchainNode } from "../fetch/toolchain.ts";
import type { Digest } from "../hash/digest.ts";
import { DamagedObject } from "../store/objects.ts";
import { getNode } from "../store/schema.ts";
import { treeSchema } from "../store/tree.ts";
import type { Evidence } from "./evidence.ts";

/** A certificate's toolchain, with the lock's entry for it. */
export interface UsedToolchain {
  digest: Digest;
  node: ToolchainNode;
  /** Absent if it is unpinned. */
  pin?: ToolchainPin;
}

/** Holds each toolchain that claims a pin against the lock, on whichever platform it was used. */
export async function usedToolchains({ source, head }: Evidence, lock: Lock): Promise<UsedToolchain[]> {
  const used: UsedToolchain[] = [];
  for (const [role, digest] of Object.entries(head.links.toolchains)) {
    const node = await getNode(source, digest, toolchainSchema);
    if (node.role !== role) throw new DamagedObject(digest, `is not the ${quoted(role)} that it stands for`);
    const pin = node.pin ? lockedPin(node, node.pin, lock) : undefined;
    // A listing that the lock vouches for is one that we wrote.
    if (!pin?.toolchain.tree) await getNode(source, node.links.tree, treeSchema);
    used.push({ digest, node, pin });
  }
  return used;
}

function lockedPin(
  { role, links }: ToolchainNode,
  { name, version, checksum }: NonNullable<ToolchainNode["pin"]>,
  lock: Lock,
): ToolchainPin {
  const pins = pinsOfRole(lock, role).filter(
    (pin) => pin.name === name && pin.version === version && pin.checksum === checksum,
  );
  // Pins that share a first archive can differ in the others, and so in their trees.
  const pin =
    pins.find(({ toolchain }) => toolchain.tree === links.tree) ??
    pins.find(({ toolchain }) => !toolchain.tree) ??
    pins.at(0);
  if (!pin) {
    throw new CheckError(
      `it was built with ${name} ${version} (${checksum}), which ${lock.path} does not pin. ` +
        "If you trust another lock that does, name it with --lock.",
    );
  }
  if ((pin.toolchain.tree ?? links.tree) !== links.tree) {
    throw new CheckError(
      `its ${role} toolchain claims to be ${name} ${version}, but has other files: ` +
        `the tree ${links.tree}, where the lock has ${pin.toolchain.tree}.`,
    );
  }
  return pin;
}

export function unpinnedRoles(used: readonly UsedToolchain[]): string[] {
  return used.flatMap(({ node, pin }) => (pin ? [] : [node.role]));
}
