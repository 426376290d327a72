import assert from "node:assert/strict";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readLock } from "../../src/fetch/lock.ts";
import { addPin } from "../../src/upkeep/pins.ts";
import { folder, tabench, tabenchJson } from "../support/harness.ts";
import { checksumOf, isolate, lockFile, pinOf, serve, supplied, zipOf } from "../support/pins.ts";

isolate();

test("a pin is added, listed and checked", async () => {
  const { url } = await serve((_, response) => response.end("counts"));
  const store = folder();
  const env = { TABENCH_LOCK: lockFile(pinOf("other", "x")), TABENCH_STORE: store };
  const pin = await tabenchJson(["pins", "add", "counts", url, "--pin-version", "1", "--licence", "MIT"], {
    env,
  });
  assert.deepEqual(pin, pinOf("counts", "counts", { sources: [url] }));
  assert.match((await tabench(["pins"], { env })).stdout, /other .* absent .*\ncounts .* stored/);
  assert.equal((await tabenchJson(["pins", "check"], { env })).checked, 1);

  const path = await supplied({ store }, (_, opened) => opened.pathOf("objects", pin.checksum));
  chmodSync(path, 0o644);
  writeFileSync(path, "Counts");
  const { problems } = await tabenchJson(["pins", "check"], { env, code: 1 });
  assert.deepEqual(
    problems.map(({ pin }) => pin),
    ["counts"],
  );
});

test("a new lock starts as the shipped one, and a toolchain takes the place of its role's pin", async () => {
  const zip = zipOf([{ name: "m/matsim-9.jar", data: "jar" }]);
  const { url, requests } = await serve((_, response) => response.end(zip));
  const options = { lock: join(folder(), "mine.json"), store: folder() };
  const wanted = {
    name: "nine",
    source: url,
    version: "9",
    licence: "MIT",
    role: "matsim",
    root: "m",
    platform: "any",
  };
  const pin = await addPin(wanted, options);
  const shipped = (await readLock()).pins;
  assert.deepEqual((await readLock(options.lock)).pins, [
    ...shipped.map((old) => (old.name === "matsim" ? pin : old)),
    { ...shipped.find(({ name }) => name === "matsim"), superseded: true },
  ]);
  const { matsim } = await supplied({ ...options, offline: true }, (dependencies) =>
    dependencies.toolchains(["matsim"]),
  );
  assert.equal(matsim.node.links.tree, pin.toolchain.tree);

  const before = readFileSync(options.lock, "utf8");
  await assert.rejects(addPin({ ...wanted, licence: "" }, options), { exitCode: 2 });
  assert.equal(requests.length, 1);
  await assert.rejects(addPin({ ...wanted, checksum: checksumOf("other") }, options), { exitCode: 1 });
  assert.equal(readFileSync(options.lock, "utf8"), before);
});
