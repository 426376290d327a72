import assert from "node:assert/strict";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { collect } from "../../src/hash/digest.ts";
import { verify } from "../../src/index.ts";
import { layOut } from "../../src/store/bundle/layout.ts";
import { tarChunks } from "../../src/store/bundle/tar.ts";
import { closure, getAnyNode, MemoryObjects, putNode, readObject } from "../../src/store/objects.ts";
import { Store } from "../../src/store/store.ts";
import { folder, tabenchJson } from "./harness.ts";

/** A bundle's files, as bytes by path. */
export async function filesOf(source, certificate, pins = []) {
  const files = new Map();
  for (const [path, file] of await layOut(source, certificate, pins)) {
    files.set(path, Buffer.from(await collect(file.chunks())));
  }
  return files;
}

export async function tarOf(files) {
  const entries = [...files].map(([path, bytes]) => [path, { size: bytes.length, chunks: () => [bytes] }]);
  return savedAs("bundle.tar", await collect(tarChunks(entries)));
}

export function savedAs(name, bytes) {
  return join(folder({ [name]: bytes }), name);
}

/**
 * The bundle of a certificate after `edit(node, path, objects)` has changed any of its nodes in place, with
 * every digest above them computed again. A path is such as "scored/replays.0".
 */
export async function forged(store, certificate, edit) {
  const objects = new MemoryObjects(new Store(store));
  async function rewrite(digest, path) {
    const node = await getAnyNode(objects, digest);
    await edit(node, path.join("/"), objects);
    for (const [name, link] of Object.entries(node.links ?? {})) {
      if (typeof link === "string") node.links[name] = await rewrite(link, [...path, name]);
      else for (const key in link) link[key] = await rewrite(link[key], [...path, `${name}.${key}`]);
    }
    return putNode(objects, node);
  }
  const forgery = await rewrite(certificate, []);
  assert.notEqual(forgery, certificate, "the edit changed nothing");
  return tarOf(await filesOf(objects, forgery));
}

/**
 * A certificate that is consistent, and false: in a copy of the store, each cached engine output goes through
 * `edit(name, text)`, and then the real build scores that. Gives its bundle.
 */
export async function invented(store, certificate, buildArguments, edit, env = {}) {
  const copy = new Store(folder());
  cpSync(store, copy.folder, { recursive: true });
  rmSync(join(copy.folder, "memos"), { recursive: true });
  for (const { node } of await closure(copy, certificate)) {
    if (node?.kind !== "run") continue;
    for (const [name, digest] of Object.entries(node.blobs.outputs)) {
      const text = edit(name, Buffer.from(await readObject(copy, digest)).toString());
      node.blobs.outputs[name] = (await copy.put(Buffer.from(text))).digest;
    }
    await copy.record("actions", node.links.action, await putNode(copy, node));
  }
  const built = await tabenchJson(["build", ...buildArguments, "--store", copy.folder], { env });
  assert.notEqual(built.certificate, certificate);
  return tarOf(await filesOf(copy, built.certificate));
}

export function assertFails(promise, pattern, exitCode = 1) {
  return assert.rejects(promise, (error) => {
    assert.match(error.message, pattern);
    assert.equal(error.exitCode, exitCode, error.message);
    return true;
  });
}

const DAMAGES = {
  flipped: (bytes) =>
    Buffer.from(bytes).fill(bytes[bytes.length >> 1] ^ 1, bytes.length >> 1, (bytes.length >> 1) + 1),
  truncated: (bytes) => bytes.subarray(0, -1),
  deleted: () => undefined,
};

/** Flips a byte in, truncates and deletes each file of the bundle in turn. Gives how many files it has. */
export async function assertEachDamageIsNamed(store, certificate) {
  const files = await filesOf(new Store(store), certificate);
  const layout = folder(Object.fromEntries(files));
  await verify(layout);
  for (const [path, bytes] of files) {
    const file = join(layout, path);
    for (const damage of Object.values(DAMAGES)) {
      const damaged = damage(bytes);
      if (damaged?.length === bytes.length && bytes.length === 0) continue;
      if (damaged) writeFileSync(file, damaged);
      else rmSync(file);
      await assertFails(verify(layout), new RegExp(path.split("/").at(-1)));
    }
    writeFileSync(file, bytes);
  }
  return files.size;
}
