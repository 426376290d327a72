import { statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { allDone } from "../base/async.ts";
import { isSystemError, messageOf, tolerantly } from "../base/errors.ts";
import { hexOf, isDigest, utf8, type Digest } from "../hash/digest.ts";
import { canonicalJson, parseJson } from "../hash/json.ts";
import { ifThere, namesIn, readSmall, syncFolder } from "./files.ts";
import { closure, DamagedObject } from "./objects.ts";
import { sweepScratch } from "./scratch.ts";
import type { Store } from "./store.ts";

/** What the user calls a result. No digest depends on it, and no bundle carries it. */
export interface Labels {
  /** `--label`. */
  label?: string;
  /** The name of the user's file of plans, estimate or program, which stands in for a label. */
  file?: string;
}

/** How a certificate came here. */
export interface Origin {
  /** `null` if no root keeps it, so that nothing is known. */
  origin: "built" | "imported" | null;
  /** Whether an audit has passed here, for one that was not built here. The first release did not record it. */
  audited?: boolean;
}

/** A certificate that the store keeps until the user removes it. */
export interface Root extends Labels, Origin {
  /** Empty if the root's file is damaged. */
  name: string;
  certificate: Digest;
  origin: "built" | "imported";
  /** A node of what the build learned beside the certificate, such as the gap by iteration. */
  notes: Digest | null;
  /** What was built, and how, for a repair to do again. It is `partial` if the path is all that could be kept. */
  source?: { path: unknown; partial?: true };
}

export function rootPath(store: Store, certificate: Digest): string {
  return join(store.folder, "roots", `${hexOf(certificate)}.json`);
}

/** The nodes that a root keeps, with all that they link to. */
export function keptBy({ certificate, notes }: Root): Digest[] {
  return notes ? [certificate, notes] : [certificate];
}

/**
 * One file a certificate, so builds that finish at once never contend. When this returns, the whole graph
 * is on the disk and safe from gc. Throws `DamagedObject` if part of it has gone. With `keepTime`, it
 * keeps its place among the results of its name.
 */
export async function addRoot(store: Store, root: Root, { keepTime = false } = {}): Promise<void> {
  const path = rootPath(store, root.certificate);
  const bytes = canonicalJson(root);
  // A repeat build has stored nothing, so it has nothing to sync.
  if (!store.holding && readSmall(path) === new TextDecoder().decode(bytes)) {
    sweepScratch(join(store.folder, "tmp"));
    return store.touch(path, bytes);
  }
  store.hold();
  const folders = new Set([store.folder, join(store.folder, "objects")]);
  for (const start of keptBy(root)) {
    for (const { digest, node } of await closure(store, start)) {
      if (!node) await store.open(digest);
      folders.add(dirname(store.pathOf("objects", digest)));
    }
  }
  await allDone([...folders].map(syncFolder));
  const built = keepTime && ifThere(() => statSync(path).mtime);
  await store.write(path, [bytes]);
  if (built) utimesSync(path, built, built);
  await allDone([dirname(path), store.folder].map(syncFolder));
}

/** Notes that an import has passed an audit. Any other root, and a store that cannot be written, stay as they are. */
export async function recordAudit(store: Store, certificate: Digest): Promise<void> {
  const root = readRoot(store, certificate);
  if (root?.origin !== "imported" || root.audited || root.name === "") return;
  await addRoot(store, { ...root, audited: true }, { keepTime: true }).catch((error: unknown) => {
    if (!isSystemError(error) && !(error instanceof DamagedObject)) throw error;
    store.warn(`the audit passed, but this store still lists it as unchecked: ${messageOf(error)}`);
  });
}

export function readRoot(store: Store, certificate: Digest): Root | undefined {
  const text = readSmall(rootPath(store, certificate));
  return text === undefined ? undefined : parseRoot(certificate, text);
}

/** Every root, the most recently built first. */
export function listRoots(store: Store): Promise<Root[]> {
  const folder = join(store.folder, "roots");
  const found: { root: Root; time: number }[] = [];
  for (const name of namesIn(folder)) {
    const certificate = `sha256:${name.slice(0, -".json".length)}`;
    if (!name.endsWith(".json") || !isDigest(certificate)) continue;
    const root = readRoot(store, certificate);
    const time = ifThere(() => statSync(join(folder, name)).mtimeMs);
    if (root && time !== undefined) found.push({ root, time });
  }
  return Promise.resolve(found.sort((a, b) => b.time - a.time).map(({ root }) => root));
}

/** The file's name alone keeps the certificate, so a damaged root loses only its names. */
function parseRoot(certificate: Digest, text: string): Root {
  const { name, origin, audited, notes, source, label, file } = {
    ...tolerantly(() => parseJson(utf8(text)) as Root),
  };
  const known = origin === "built" || origin === "imported";
  if (typeof name !== "string" || !known || !(notes === null || isDigest(notes)))
    return { name: "", certificate, origin: "imported", audited: false, notes: null };
  const root: Root = { name, certificate, origin, notes };
  if (audited !== undefined) root.audited = audited === true;
  if (typeof label === "string") root.label = label;
  if (typeof file === "string") root.file = file;
  if (source !== undefined) root.source = source;
  return root;
}
