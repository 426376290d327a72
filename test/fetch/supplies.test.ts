import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkClosure } from "../../src/store/objects.ts";
import { folder } from "../support/harness.ts";
import { filesIn, isolate, lockFile, pinOf, serve, supplied, tarOf, withEnv } from "../support/pins.ts";

isolate();
const ARCHIVE = await tarOf([
  { name: "bin/java", data: "java", mode: 0o755 },
  { name: "lib/modules", data: "modules" },
  { name: "lib/link", type: "symlink", linkname: "modules" },
]);

async function served() {
  const { url, requests } = await serve((_, response) => response.end(ARCHIVE));
  const pin = pinOf("jdk", ARCHIVE, { sources: [url], toolchain: { role: "jdk", archive: "tar.gz" } });
  return { pin, lock: lockFile(pin), requests };
}

const locate = (options) =>
  supplied(options, async (dependencies) => (await dependencies.toolchains(["jdk"])).jdk.locate());

test("stores that share toolchains download once, even at the same time, and each gets the nodes", async () => {
  const { lock, requests } = await served();
  const shared = folder();
  const build = (offline) =>
    supplied({ lock, offline }, async (dependencies, store) => {
      const { jdk } = await dependencies.toolchains(["jdk"]);
      const kinds = (await checkClosure(store, jdk.digest)).map(({ node }) => node.kind);
      assert.deepEqual(kinds, ["tree", "toolchain"]);
      assert.equal(fs.readFileSync(join(await jdk.locate(), "lib/link"), "utf8"), "modules");
      return jdk.digest;
    });
  await withEnv({ TABENCH_TOOLCHAINS: shared }, async () => {
    const digests = [...(await Promise.all([build(), build(), build()])), await build(true)];
    assert.equal(new Set(digests).size, 1);
  });
  assert.equal(requests.length, 1);
  assert.deepEqual(fs.readdirSync(join(shared, "tmp")), []);
});

function overwrite(path, data) {
  const { atime, mtime, mode } = fs.statSync(path);
  fs.chmodSync(path, 0o644);
  fs.writeFileSync(path, data);
  fs.chmodSync(path, mode);
  fs.utimesSync(path, atime, mtime);
}

const EDITS = {
  "an edit that keeps size and mtime": [
    (at) => overwrite(`${at}/lib/modules`, "MODULES"),
    /"lib\/modules" was changed/,
  ],
  "a lost executable bit": [(at) => fs.chmodSync(`${at}/bin/java`, 0o444), /"bin\/java" was changed/],
  "a deleted file": [(at) => fs.rmSync(`${at}/bin/java`), /"bin\/java" is missing/],
  "an added file": [(at) => fs.writeFileSync(`${at}/lib/libz.so`, ""), /"lib\/libz.so" was added/],
  "a redirected link": [
    (at) => (fs.rmSync(`${at}/lib/link`), fs.symlinkSync("../bin/java", `${at}/lib/link`)),
    /"lib\/link" was changed/,
  ],
  "a folder swapped for a link": [
    (at) => (fs.renameSync(`${at}/bin`, `${at}/../bin`), fs.symlinkSync("../bin", `${at}/bin`)),
    /"bin\/java" is missing/,
  ],
  "a deleted folder": [(at) => fs.rmSync(at, { recursive: true }), /folder is gone/],
  "a damaged listing": [(at) => fs.writeFileSync(`${at}/../tree.json`, "{}"), /listing is damaged/],
};

for (const [name, [edit, message]] of Object.entries(EDITS)) {
  test(`${name} is noticed, and repaired from the store's archive`, async () => {
    const options = { lock: (await served()).lock, store: folder() };
    edit(await locate(options));
    const events = [];
    const at = await locate({ ...options, events, offline: true });
    assert.match(events.find(({ type }) => type === "warning").message, message);
    assert.deepEqual(filesIn(at).sort(), ["java", "link", "modules"]);
    assert.equal(fs.readFileSync(`${at}/lib/link`, "utf8"), "modules");
    assert.ok(fs.statSync(`${at}/bin/java`).mode & 0o100);
  });
}

test("a toolchain that was only touched or copied is kept", async () => {
  const options = { lock: (await served()).lock, store: folder() };
  const at = await locate(options);
  overwrite(`${at}/lib/modules`, "modules");
  fs.writeFileSync(`${at}/../stamps`, "rubbish");
  const events = [];
  await locate({ ...options, events });
  assert.deepEqual(events, []);
});

test("an edited toolchain that cannot be repaired is never served", async () => {
  const { lock } = await served();
  await withEnv({ TABENCH_TOOLCHAINS: folder() }, async () => {
    overwrite(`${await locate({ lock })}/bin/java`, "JAVA");
    await assert.rejects(locate({ lock, offline: true }), {
      exitCode: 4,
      message: /jdk 1 .*[^]*TABENCH_MIRROR/,
    });
  });
});

test("what is unpacked does not vouch for a pin that has since been edited", async () => {
  const { pin, lock } = await served();
  const store = folder();
  await locate({ lock, store });
  const other = `sha256:${"0".repeat(64)}`;
  for (const edit of [{ checksum: other }, { toolchain: { ...pin.toolchain, tree: other } }]) {
    await assert.rejects(locate({ lock: lockFile({ ...pin, ...edit }), store }), { exitCode: 1 });
  }
});

test("a platform with no pin is told how to bring its own toolchain", async () => {
  const { pin } = await served();
  const message = /nothing is pinned for [^]*toolchain add my-jdk DIR/;
  await assert.rejects(locate({ lock: lockFile({ ...pin, platform: "plan9-mips" }) }), {
    exitCode: 4,
    message,
  });
});
