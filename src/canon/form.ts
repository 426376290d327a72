import { byCodePoint } from "../base/text.ts";
import { Hasher, hexOf, type Chunks, type Content } from "../hash/digest.ts";

/** Part of every action and canonical hash: change it when any canonical form changes. */
export const CANON_VERSION = "tabench-edoc-canon-v1";

/** Strips what differs between two runs of one action from an output file, given decompressed. */
export type CanonicalForm = (name: string, chunks: Chunks) => Chunks;

/** The canonical bytes of a file as an engine wrote it. */
export async function* canonicalBytes(
  form: CanonicalForm,
  name: string,
  raw: Chunks,
): AsyncGenerator<Uint8Array, void> {
  if (!name.endsWith(".gz")) return void (yield* form(name, raw));
  const [{ pipeline }, { createGunzip }] = await Promise.all([import("node:stream"), import("node:zlib")]);
  // A failure on either side destroys the gunzip stream, and so reaches its reader.
  yield* form(
    name,
    pipeline(raw, createGunzip({ chunkSize: 1 << 18 }), () => {}),
  );
}

/** The canonical hash of a replay, from the canonical bytes of the files on its hash surface. */
export async function canonicalHash(files: Readonly<Record<string, Content>>): Promise<string> {
  const hasher = new Hasher().update(`${CANON_VERSION};`);
  for (const name of Object.keys(files).sort(byCodePoint)) {
    hasher.update(`${name}:${files[name].size};`);
    for await (const chunk of files[name].chunks()) hasher.update(chunk);
  }
  return hexOf(hasher.digest());
}
