// Before gc deletes an object, it renames it to `NAME.gc-ID`. Such a file still counts as being in the store.
import { existsSync, renameSync, statSync, unlinkSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ifThere, namesIn } from "./files.ts";

/** An object's file name in its shard: the rest of its digest, and a mark if it is set aside. */
export const OBJECT_NAME = /^([0-9a-f]{62})(\.gc-[0-9a-f]{16})?$/;

/** How often to look for an object. A look fails only if a gc renames it meanwhile, which each does at most twice. */
export const MAX_LOOKS = 16;

/** Gives the file's new path, or `undefined` if someone else moved it first. It needs no room on the disk. */
export function setAside(path: string, home: string, id: string): string | undefined {
  const aside = `${home}.gc-${id}`;
  return ifThere(() => (renameSync(path, aside), aside));
}

/** A copy that was written meanwhile stays, since the old one may be damaged. */
export function putBack(aside: string, home: string): void {
  ifThere(() => (existsSync(home) ? unlinkSync(aside) : renameSync(aside, home)));
}

/** Finds an object's file. With `reclaim`, one that is set aside is put back, out of that gc's reach. */
export function findObject(home: string, reclaim: boolean): { path: string; info: Stats } | undefined {
  let path = home;
  for (let looks = 0; looks < MAX_LOOKS; looks++) {
    const info = ifThere(() => statSync(path, { throwIfNoEntry: false }));
    if (info) return { path, info };
    const rest = basename(home);
    const name = namesIn(dirname(home)).find((name) => name.startsWith(rest) && OBJECT_NAME.test(name));
    if (name === undefined) return undefined;
    path = join(dirname(home), name);
    if (reclaim && path !== home) {
      putBack(path, home);
      path = home;
    }
  }
  return undefined;
}
