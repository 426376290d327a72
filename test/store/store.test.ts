import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { FaultError } from "../../src/base/errors.ts";
import { digestOf } from "../../src/hash/digest.ts";
import { passingChunks } from "../../src/store/files.ts";
import { readObject } from "../../src/store/objects.ts";
import { retryOnDamage } from "../../src/store/retry.ts";
import { addRoot, listRoots, rootPath } from "../../src/store/roots.ts";
import { Store } from "../../src/store/store.ts";
import { folder } from "../support/harness.ts";
import { filesIn } from "../support/pins.ts";
import { age, blob, inStore, overwrite, result } from "./support.ts";

for (const [what, problem, spoil] of [
  ["changed", /does not match/, (path) => overwrite(path, "tEXT")],
  ["emptied", /does not match/, (path) => overwrite(path, "")],
  ["deleted", /is missing/, (path) => fs.rmSync(path)],
  [
    "replaced by a folder",
    /is not a file/,
    (path) => (fs.rmSync(path), fs.mkdirSync(join(path, "x"), { recursive: true })),
  ],
]) {
  test(`an object that was ${what} is never served, and storing it again mends it`, () =>
    inStore(folder(), async (store) => {
      const digest = await blob(store, "text");
      spoil(store.pathOf("objects", digest));
      await assert.rejects(readObject(store, digest), { exitCode: 1, message: problem });
      await blob(store, "text");
      assert.equal(String(await readObject(store, digest)), "text");
    }));
}

test("large and small chunks are stored in order, and a failing stream stores nothing", () =>
  inStore(folder(), async (store) => {
    const chunks = [1 << 20, 7, 1 << 19, 34 << 20, 0, 3].map((size) => randomBytes(size));
    const { digest } = await store.put(chunks);
    assert.equal(digestOf(fs.readFileSync(store.pathOf("objects", digest))), digestOf(Buffer.concat(chunks)));
    function* failing() {
      yield chunks[0];
      throw new Error("cut off");
    }
    await assert.rejects(store.put(failing()), /cut off/);
    assert.deepEqual([filesIn(store.folder, "objects").length, filesIn(store.folder, "tmp")], [1, ["lease"]]);
  }));

test("a file copied through reused buffers is stored as it was hashed", () =>
  inStore(folder(), async (store) => {
    const bytes = randomBytes((40 << 20) + 5);
    const { digest } = await store.put(passingChunks(join(folder({ large: bytes }), "large"), bytes.length));
    assert.deepEqual([digest, await store.has(digest)], [digestOf(bytes), true]);
  }));

test("wrong bytes that choke a parser before their end are damage, and the work is tried again", () =>
  inStore(folder(), async (store) => {
    const text = "a".repeat(3 << 20);
    let tries = 0;
    await retryOnDamage(store, async () => {
      const digest = await blob(store, text);
      if (++tries === 1) overwrite(store.pathOf("objects", digest), text.replace("a", "b"));
      for await (const chunk of (await store.open(digest)).chunks())
        if (chunk[0] !== 97) throw new FaultError("the engine's output cannot be used");
    });
    assert.equal(tries, 2);
    const fail = () => (tries++, Promise.reject(new FaultError("no damage")));
    await assert.rejects(retryOnDamage(store, fail), /no damage/);
    assert.equal(tries, 3);
  }));

test("no root is made over a missing object; an unchanged one only moves to the front", async () => {
  const store = folder();
  const [a] = await inStore(store, async (s) => [await result(s, "a"), await result(s, "b")]);
  const path = rootPath(new Store(store), a.certificate);
  age(path, 1);
  const [{ ino }, [, root]] = [fs.statSync(path), await inStore(store, listRoots)];
  age(rootPath(new Store(store), (await inStore(store, listRoots))[0].certificate), 0.5);
  await inStore(store, (s) => addRoot(s, root));
  assert.deepEqual([fs.statSync(path).ino, (await inStore(store, listRoots))[0].name], [ino, "a"]);
  fs.rmSync(path);
  fs.rmSync(new Store(store).pathOf("objects", a.leaf));
  await assert.rejects(
    inStore(store, (s) => addRoot(s, root)),
    /is missing/,
  );
  assert.ok(!fs.existsSync(path));
});

test("under a lab's umask, the group can write every folder and read every file, leases included", async () => {
  const umask = process.umask(0o002);
  await inStore(folder(), async (store) => {
    await result(store, "a");
    for (const name of fs.readdirSync(store.folder, { recursive: true })) {
      const info = fs.statSync(join(store.folder, name));
      const wanted = info.isDirectory() ? 0o070 : 0o040;
      assert.equal(info.mode & wanted, wanted, name);
    }
  }).finally(() => process.umask(umask));
});

test("a newer format is refused", () => {
  assert.throws(() => new Store(folder({ format: "2\n" })), { exitCode: 2, message: /Upgrade tabench/ });
});
