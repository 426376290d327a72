import {
  appendFileSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  utimesSync,
} from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { lazy } from "../base/async.ts";
import { errorCode, tolerantly } from "../base/errors.ts";
import { isDigest, type Digest } from "../hash/digest.ts";
import { ifThere, namesIn, randomName } from "./files.ts";

/** We cannot see processes on other hosts, so their folders stay until they have been unchanged for this long. */
const FOREIGN_GRACE_MS = 7 * 24 * 3600 * 1000;

/** No folder of a user's has such a name, so a store put in the wrong place never sweeps one. */
const SCRATCH_NAME = /^(.*)-(\d+)-[0-9a-f]{16}\.tabench$/;

/** Where a process id means something. Containers can share a host's name and not its processes. */
const here = lazy(() => {
  const namespace = tolerantly(() => readlinkSync("/proc/self/ns/pid")) ?? "";
  return `${hostname()}+${namespace.replace(/\D/g, "")}`;
});

/**
 * A new folder for temporary files, named after this process so that others can tell when it is abandoned.
 * Its mode follows the umask, because another user's gc must read the lease in it.
 */
export function makeScratch(parent: string): string {
  mkdirSync(parent, { recursive: true });
  const folder = join(parent, `${here()}-${process.pid}-${randomName()}.tabench`);
  mkdirSync(folder);
  return folder;
}

export function listScratch(parent: string): { inUse: string[]; abandoned: string[] } {
  const found = { inUse: [] as string[], abandoned: [] as string[] };
  for (const name of namesIn(parent)) {
    const [, host, pid] = SCRATCH_NAME.exec(name) ?? [];
    if (host === undefined) continue;
    const path = join(parent, name);
    const abandoned = host === here() ? hasEnded(Number(pid)) : isStale(path);
    found[abandoned ? "abandoned" : "inUse"].push(path);
  }
  return found;
}

/** Removes the folders that killed processes left, unless they are read-only or another user's. Gives those in use. */
export function sweepScratch(parent: string): string[] {
  const { inUse = [], abandoned = [] } = tolerantly(() => listScratch(parent)) ?? {};
  for (const path of abandoned) tolerantly(() => rmSync(path, { recursive: true, force: true }));
  return inUse;
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}

function isStale(path: string): boolean {
  return tolerantly(() => Date.now() - lstatSync(path).mtimeMs > FOREIGN_GRACE_MS) ?? false;
}

const HEARTBEAT_MS = 3600 * 1000;

/** A writer's temporary folder, with the list of objects that gc must leave it. See `gc/sweep.ts`. */
export class Lease {
  readonly folder: string;
  readonly #noted = new Set<Digest>();
  /** Shows other hosts that this process is still running, however long it waits. */
  readonly #heartbeat: NodeJS.Timeout;

  constructor(store: string) {
    sweepScratch(join(store, "tmp"));
    this.folder = makeScratch(join(store, "tmp"));
    const beat = (): void => tolerantly(() => utimesSync(this.folder, new Date(), new Date()));
    this.#heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  }

  /** The file is closed each time, which is when NFS shows it to other hosts. */
  note(digest: Digest): void {
    if (this.#noted.has(digest)) return;
    // The newline comes first too, so a line that a full disk cut short cannot spoil the next.
    appendFileSync(join(this.folder, "lease"), `\n${digest}\n`);
    this.#noted.add(digest);
  }

  end(): void {
    clearInterval(this.#heartbeat);
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** What running processes hold. A lease that cannot be read is thrown: it could name anything. */
export function leased(store: string): Digest[] {
  return listScratch(join(store, "tmp")).inUse.flatMap((folder) =>
    (ifThere(() => readFileSync(join(folder, "lease"), "utf8")) ?? "").split("\n").filter(isDigest),
  );
}
