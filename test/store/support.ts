import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { utf8 } from "../../src/hash/digest.ts";
import { putNode } from "../../src/store/objects.ts";
import { addRoot } from "../../src/store/roots.ts";
import { Store, withStore } from "../../src/store/store.ts";

export const inStore = (store, use) => withStore({ store }, use);
export const pathOf = (store, digest, area = "objects") => new Store(store).pathOf(area, digest);
export const holds = (store, digest) => new Store(store).has(digest);

export async function blob(store, text) {
  return (await store.put(utf8(text))).digest;
}

/** A root two nodes deep, with notes. */
export async function result(store, name, text = name) {
  const leaf = await blob(store, text);
  const middle = await putNode(store, { kind: "evaluation", version: 1, blobs: { leaf } });
  const certificate = await putNode(store, { kind: "certificate", version: 1, name, links: { middle } });
  const notes = await putNode(store, { kind: "notes", version: 1, text });
  await addRoot(store, { name, certificate, origin: "built", notes });
  return { leaf, middle, certificate, notes };
}

/** A cached step with about 10 kB of output, last used `days` ago. */
export async function step(store, name, days = 0) {
  const [action, output] = [
    await putNode(store, { kind: "action", version: 1, name }),
    await blob(store, name.padEnd(10_000)),
  ];
  const run = await putNode(store, { kind: "run", version: 1, links: { action }, blobs: { output } });
  await store.record("actions", action, run);
  age(store.pathOf("actions", action), days);
  return { action, output, run };
}

export function age(path, days) {
  const time = new Date(Date.now() - days * 86_400_000);
  fs.utimesSync(path, time, time);
}

export function overwrite(path, data) {
  fs.rmSync(path);
  fs.writeFileSync(path, data);
}

/** Changes if anything in the folder is written, renamed or touched. */
export function snapshot(folder) {
  const hash = createHash("sha256");
  for (const name of ["", ...fs.readdirSync(folder, { recursive: true }).sort()]) {
    const { size, ctimeNs } = fs.lstatSync(join(folder, name), { bigint: true });
    hash.update(`${name} ${size} ${ctimeNs}\n`);
  }
  return hash.digest("hex");
}
