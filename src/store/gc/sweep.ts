// Deleting beside running builds, with no lock.
//
//   A writer  notes a digest in its lease BEFORE it looks for or stores that object, puts the object back if
//             it finds it set aside, and writes its roots and entries BEFORE it ends the lease.
//   A gc      renames each object to a name of its own, THEN reads the leases, THEN the roots and new entries.
//             It puts back what they need, and unlinks its own names for the rest.
//
// Invariant: once a writer has found or stored an object, the object stays for as long as that lease, or a
// root made under it, lasts. For the object was in its place after the note. So any gc's rename comes after the
// note, and that gc's reading finds the lease or, if it has ended, the root.
//
// An object that is set aside is still in the store: readers find it, and another gc takes it over by the same
// rename. So a gc can be killed at any moment, and nobody needs to know whether it lives.
import { errorCode, tolerantly } from "../../base/errors.ts";
import type { Digest } from "../../hash/digest.ts";
import { putBack, setAside } from "../aside.ts";
import { randomName, unlinked } from "../files.ts";
import type { Graph } from "../graph.ts";
import { checkAbort, entriesIn, targetOf, type StoredFile } from "../inventory.ts";
import { leased } from "../scratch.ts";
import type { Store } from "../store.ts";
import type { Plan, RootedObjects } from "./plan.ts";

/** Carries out a plan, and gives the files that it deleted. */
export async function sweep(
  store: Store,
  graph: Graph,
  rooted: RootedObjects,
  plan: Plan,
  signal?: AbortSignal,
): Promise<{ entries: StoredFile[]; objects: StoredFile[] }> {
  const deleted = { entries: [] as StoredFile[], objects: [] as StoredFile[] };
  const homeOf = ({ key }: StoredFile): string => store.pathOf("objects", key);
  for (const file of plan.stranded) putBack(file.path, homeOf(file));
  // Entries go first, so that none is left leading to nothing. Losing one only costs time.
  for (const entry of plan.entries) {
    await checkAbort(signal);
    if (unlinked(entry.path)) deleted.entries.push(entry);
  }

  async function needed(): Promise<(digest: Digest) => boolean> {
    const held = new Set(leased(store.folder));
    await rooted.read();
    const fresh = await entriesIn(store, signal, plan.keptEntries);
    const cached = new Set((await graph.reach(fresh.flatMap(targetOf))).digests);
    return (digest) => held.has(digest) || rooted.digests.has(digest) || cached.has(digest);
  }

  // On a full disk even a rename can fail. Those wait for another round, once this one has made room.
  for (let waiting = plan.objects; waiting.length > 0;) {
    const [round, id] = [waiting, randomName()];
    const aside: StoredFile[] = [];
    waiting = [];
    let settled = 0;
    try {
      for (const file of round) {
        await checkAbort(signal);
        try {
          const path = setAside(file.path, homeOf(file), id);
          if (path) aside.push({ ...file, path });
        } catch (error) {
          const full = errorCode(error) === "ENOSPC" || errorCode(error) === "EDQUOT";
          if (!full || waiting.push(file) === round.length) throw error;
        }
      }
      const isNeeded = await needed();
      for (; settled < aside.length; settled++) {
        await checkAbort(signal);
        const file = aside[settled];
        if (isNeeded(file.key)) putBack(file.path, homeOf(file));
        else if (unlinked(file.path)) deleted.objects.push(file);
      }
    } finally {
      for (const file of aside.slice(settled)) tolerantly(() => putBack(file.path, homeOf(file)));
    }
  }
  return deleted;
}
