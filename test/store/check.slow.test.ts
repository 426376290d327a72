import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import * as tabench from "../../src/index.ts";
import { canMount } from "../../scripts/stress/rig.ts";
import { SharedCaches } from "../../src/exec/cache/shared.ts";
import { closure } from "../../src/store/objects.ts";
import { listRoots, rootPath } from "../../src/store/roots.ts";
import { Store } from "../../src/store/store.ts";
import { diamondWith } from "../support/diamond.ts";
import { BIN, folder, tabench as cli } from "../support/harness.ts";
import { checksumOf, lockFile, mirrorOf, pinOf, withEnv, zipOf } from "../support/pins.ts";
import { withoutSumo } from "../support/toolchain.ts";
import { inStore, overwrite, pathOf, result, snapshot, step } from "./support.ts";

const kinds = (damage) => damage.map(({ kind }) => kind).sort();
const ownToolchains = (use) => withEnv({ TABENCH_TOOLCHAINS: "" }, use);

test("damage to caches and the format file is found, and dropped or mended", () =>
  ownToolchains(async () => {
    const store = folder();
    const [, a, b, c, d] = await inStore(store, async (s) => [
      await result(s, "r"),
      ...(await Promise.all(["a", "b", "c", "d"].map((name) => step(s, name)))),
    ]);
    overwrite(pathOf(store, a.output), "wrong");
    fs.rmSync(pathOf(store, b.output));
    overwrite(pathOf(store, c.action, "actions"), d.run);
    overwrite(join(store, "format"), "\0\0");
    const before = snapshot(store);
    const { code, stdout } = await cli(["check", "--store", store]);
    assert.deepEqual([code, snapshot(store)], [1, before]);
    assert.match(stdout, /does not match its digest[^]*check --repair/);
    const { ok, mended } = await tabench.checkStore({ store, repair: true });
    assert.deepEqual([ok, kinds(mended)], [true, ["entry", "format", "object", "object"]]);
    assert.equal(await inStore(store, (s) => s.lookUp("actions", d.action)), d.run);
  }));

test("pins and their toolchains are fetched again; an added toolchain is named with its remedy", () =>
  ownToolchains(async () => {
    const [store, zip] = [folder(), zipOf([{ name: "bin/tool", data: "tool" }])];
    const lock = lockFile(pinOf("tool", zip, { toolchain: { role: "sumo", archive: "zip" } }));
    const mirrored = (use) => withEnv({ TABENCH_MIRROR: mirrorOf(zip) }, use);
    const [pinned] = (await mirrored(() => tabench.fetchPins([], { store, lock }))).toolchains;
    const added = await tabench.addToolchain("mine", folder({ "matsim-2025.0.jar": "jar" }), { store });
    overwrite(join(pinned.folder, "bin/tool"), "evil");
    overwrite(join(added.folder, "matsim-2025.0.jar"), "JAR");
    overwrite(pathOf(store, checksumOf(zip)), "");
    const report = await mirrored(() => tabench.checkStore({ store, lock, repair: true }));
    assert.deepEqual(
      [report.ok, kinds(report.mended), report.damage.length],
      [false, ["object", "toolchain"], 1],
    );
    assert.match(report.damage[0].remedy, /toolchain add mine DIR/);
    assert.equal(fs.readFileSync(join(pinned.folder, "bin/tool"), "utf8"), "tool");
    assert.ok(await new Store(store).has(checksumOf(zip)));
  }));

describe("a result of real SUMO", { skip: withoutSumo }, () => {
  const scenario = diamondWith({
    name: "small",
    profile: "standard",
    separation_factor: undefined,
    floor_seconds: undefined,
    flows: [{ origin: "O", dest: "D", count: 10, start: 0, every: 2 }],
  });
  const [original, options] = [folder(), { iterations: 1 }];
  let root, reached;
  before(async () => {
    await tabench.build(scenario, { ...options, store: original });
    await tabench.gc({ store: original, maxSize: 0 });
    [root] = await inStore(original, listRoots);
    reached = await closure(new Store(original), root.certificate);
  });
  const copy = () => {
    const store = folder();
    fs.cpSync(original, store, { recursive: true });
    return store;
  };
  const ofKind = (kind) => reached.filter(({ node }) => node?.kind === kind).map(({ digest }) => digest);
  const anOutput = () => reached.find(({ path }) => /^outputs\./.test(path.at(-1))).digest;
  const without = async (path, use) => {
    fs.renameSync(path, `${path}.away`);
    return use().finally(() => fs.renameSync(`${path}.away`, path));
  };

  test("with its scenario gone, is mended from its own instance and plans, notes and label too", async () => {
    const store = copy();
    overwrite(pathOf(store, anOutput()), "");
    for (const digest of [...ofKind("run"), ...ofKind("toolchain"), ...ofKind("tree")])
      fs.rmSync(pathOf(store, digest));
    overwrite(rootPath(new Store(store), root.certificate), "");
    const report = await without(scenario, () => tabench.checkStore({ store, repair: true }));
    assert.deepEqual(report.damage, []);
    assert.equal((await tabench.verify("small", { store })).certificate, root.certificate);
    assert.notEqual((await tabench.show("small", { store })).analysis, null);
  });

  test("is mended from a shared cache, with no engine", async () => {
    const [store, cache, events] = [copy(), folder(), []];
    const { privateKey } = generateKeyPairSync("ed25519");
    const cacheKey = join(folder({ key: privateKey.export({ type: "pkcs8", format: "pem" }) }), "key");
    await inStore(copy(), async (other) => {
      const caches = new SharedCaches(other, { cacheWrite: cache, cacheKey });
      for (const { digest, node } of reached)
        if (node?.kind === "run") await caches.record(node.links.action, digest);
      await caches.close();
    });
    for (const digest of [anOutput(), ...ofKind("run")]) overwrite(pathOf(store, digest), "");
    const onProgress = ({ type }) => events.push(type);
    assert.ok((await tabench.checkStore({ store, cache: [cache], repair: true, onProgress })).ok);
    assert.ok(!events.includes("start"));
  });

  test("with every object gone, is built again from its scenario, or else named with the remedy", async () => {
    const store = copy();
    fs.rmSync(join(store, "objects"), { recursive: true });
    const { damage } = await without(scenario, () => tabench.checkStore({ store, repair: true }));
    assert.deepEqual(damage[0].results, [{ scenario: "small", certificate: root.certificate }]);
    assert.match(damage[0].remedy, /gc --remove/);
    assert.deepEqual((await tabench.checkStore({ store, repair: true })).damage, []);
    assert.deepEqual(await inStore(store, listRoots), [root]);
  });

  test("is shown without its damaged notes, with a warning", async () => {
    const [store, events] = [copy(), []];
    overwrite(pathOf(store, root.notes), "{}");
    const shown = await tabench.show("small", { store, onProgress: (event) => events.push(event) });
    assert.deepEqual([shown.certificate, shown.analysis], [root.certificate, null]);
    assert.match(events[0].message, /notes of "small" are left out/);
  });

  test("comes out the same when objects vanish and its file changes in the middle of the build", async () => {
    const [store, file, warnings] = [folder(), join(folder(), "small.yaml"), []];
    fs.copyFileSync(scenario, file);
    let [started, wiped] = [0, false];
    function onProgress({ type, label, message }) {
      if (type === "start") started++;
      if (type === "warning") warnings.push(message);
      if (wiped || type !== "finish" || !/run 2$/.test(label)) return;
      wiped = true;
      fs.rmSync(join(store, "objects"), { recursive: true });
    }
    const built = await tabench.build(file, { ...options, store, onProgress });
    assert.equal(built.certificate, root.certificate);
    assert.ok(built.engine_runs >= started, "the runs of the first try count too");
    assert.match(warnings[0], /is missing in the store, so it is being made again/);

    const edited = folder();
    const edit = () =>
      fs.writeFileSync(file, fs.readFileSync(scenario, "utf8").replace("count: 10", "count: 11"));
    const during = await tabench.build(file, { ...options, store: edited, onProgress: edit });
    assert.equal(during.certificate, root.certificate);
    assert.equal((await tabench.build(file, { ...options, store: edited })).n_agents, 11);
  });

  test("can be shown, verified and checked with nothing written", async () => {
    const store = copy();
    const before = snapshot(store);
    await tabench.show("small", { store });
    await tabench.verify("small", { store });
    assert.ok((await ownToolchains(() => tabench.checkStore({ store }))).ok);
    assert.equal(snapshot(store), before);
    if (!canMount()) return;
    // File modes do not hold root back, so only a mount makes a store truly read-only.
    const script = 'mount --bind -o ro "$0" "$0" && ! touch "$0/x" && exec "$@" --store "$0"';
    const verify = [process.execPath, BIN, "verify", "small"];
    const { status, stderr } = spawnSync("unshare", ["-rm", "sh", "-c", script, store, ...verify]);
    assert.equal(status, 0, String(stderr));
  });
});
