import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { expectationsText } from "../../src/audit/expectations.ts";
import { readLock, THIS_PLATFORM } from "../../src/fetch/lock.ts";
import * as tabench from "../../src/index.ts";
import { withStore } from "../../src/store/store.ts";
import { openRelease, RELEASED, releaseNames } from "../released/releases.ts";
import { folder, REPO, tabenchJson } from "../support/harness.ts";
import { checksumOf, lockFile, serve, withEnv, zipOf } from "../support/pins.ts";
import { withoutSumo } from "../support/toolchain.ts";

const pathIn = (store, digest) => withStore({ store }, async (opened) => opened.pathOf("objects", digest));

test("the shipped lock still has every toolchain pin that a release shipped", async () => {
  const named = ({ name, version, checksum }) => `${name} ${version} ${checksum}`;
  const shipped = (await readLock()).pins.map(named);
  for (const release of releaseNames) {
    for (const pin of (await readLock(join(RELEASED, release, "pins.lock.json"))).pins) {
      if (pin.toolchain) assert.ok(shipped.includes(named(pin)), `keep ${named(pin)}, as superseded`);
    }
  }
});

const ARCHIVES = {
  "/main.zip": zipOf([
    { name: "sumo/bin/sumo", data: "program", mode: 0o100755 },
    { name: "eclipse_sumo-9.dist-info/METADATA", data: "Name: x\nRequires-Dist: sumo-data>=9\n" },
  ]),
  "/libs.zip": zipOf([{ name: "sumo_data/.libs/lib.so", data: "library" }]),
  "/newer.zip": zipOf([{ name: "bin/sumo", data: "newer", mode: 0o100755 }]),
};
const { url } = await serve((request, response) => response.end(ARCHIVES[request.url]));
const sumo = { name: "sumo", version: "9", licence: "MIT", role: "sumo", source: `${url}/main.zip` };
const whole = { ...sumo, extras: [{ source: `${url}/libs.zip` }] };
const LIBS = checksumOf(ARCHIVES["/libs.zip"]);

test("pins add refuses a toolchain that could not run, or that is not what it is called", async () => {
  const options = { lock: lockFile(), store: folder() };
  for (const [wanted, message] of [
    [sumo, /loads its libraries from the wheel sumo_data/],
    [{ ...sumo, source: `${url}/libs.zip` }, /is no SUMO/],
    [{ ...sumo, source: "pkg:pypi/x@8?file_name=x-8-py3-none-any.whl" }, /give --pin-version 8/],
    [{ ...whole, role: undefined }, /Only a toolchain may have several archives/],
    [{ ...sumo, extras: [{ source: sumo.source }] }, /archive of main.zip has .* twice/],
    [{ ...sumo, extras: [{ source: `${url}/libs.zip`, checksum: checksumOf("other") }] }, /not the pinned/],
  ]) {
    await assert.rejects(tabench.addPin(wanted, options), message);
  }
  assert.deepEqual((await readLock(options.lock)).pins, []);
});

test("each archive of a toolchain is fetched, checked, repaired, kept and listed", () =>
  withEnv({ TABENCH_TOOLCHAINS: folder() }, async () => {
    const options = { lock: lockFile(), store: folder() };
    const fields = ["--pin-version", "9", "--licence", "MIT", "--role", "sumo", "--lock", options.lock];
    const sums = [checksumOf(ARCHIVES["/main.zip"]), LIBS].flatMap((sum) => ["--checksum", sum]);
    const add = ["pins", "add", "sumo", sumo.source, `${url}/libs.zip`, ...fields, ...sums];
    const pin = await tabenchJson(add, { env: { TABENCH_STORE: folder() } });
    await assert.rejects(tabench.fetchPins([], { ...options, offline: true }), /2 pins could not be had/);
    const [{ folder: files, tree }] = (await tabench.fetchPins([], options)).toolchains;
    assert.equal(tree, pin.toolchain.tree);
    const library = join(files, "sumo_data/.libs/lib.so");

    // With no record of their download, only the lock keeps the archives.
    rmSync(join(options.store, "downloads"), { recursive: true });
    const freed = async (lock) =>
      (await tabench.gc({ store: options.store, lock, dryRun: true })).freed.objects;
    assert.equal((await freed(lockFile())) - (await freed(options.lock)), 2);
    assert.equal((await tabench.checkPins(options)).checked, 2);
    const stored = await pathIn(options.store, LIBS);
    rmSync(stored);
    writeFileSync(stored, "damaged");
    rmSync(library);
    assert.equal((await tabench.checkPins(options)).problems[0].pin, "libs.zip");
    assert.ok((await tabench.checkStore({ ...options, repair: true })).ok);
    assert.equal(readFileSync(library, "utf8"), "library");

    const { components } = await tabench.sbom(options);
    assert.equal(`sha256:${components.find(({ name }) => name === "libs.zip").hashes[0].content}`, LIBS);
    assert.match(expectationsText([], [pin]), new RegExp(`extras=${LIBS}`));
  }));

test("a replaced pin is kept once, and comes back when it is pinned again", async () => {
  const options = { lock: lockFile(), store: folder() };
  const newer = { ...sumo, version: "10", source: `${url}/newer.zip` };
  const after = async (wanted) => {
    await tabench.addPin(wanted, options);
    return (await readLock(options.lock)).pins.map(({ version, superseded }) =>
      superseded ? `(${version})` : version,
    );
  };
  assert.deepEqual(await after(whole), ["9"]);
  assert.deepEqual(await after(whole), ["9"]);
  assert.deepEqual(await after(newer), ["10", "(9)"]);
  assert.deepEqual(await after(whole), ["9", "(10)"]);
});

test("a count certificate verifies after its data's pin has moved", async () => {
  const { path, bundles } = openRelease("1751f18");
  const { file, lock } = bundles.find(({ name }) => name === "counts-pinned");
  const { name } = (await readLock(lock)).pins.find(
    (pin) => !pin.toolchain && !pin.name.startsWith("bo4mob"),
  );
  await tabench.addPin(
    { name, source: `${url}/libs.zip`, version: "2", licence: "MIT" },
    { lock, store: folder() },
  );
  const audit = await withEnv({ TABENCH_MIRROR: join(path, "mirror") }, () =>
    tabench.verify(file, { lock, store: folder() }),
  );
  assert.equal(audit.status, "verified");
});

test("report takes the lock that its refusal asks for", async () => {
  const { path, bundles } = openRelease("1751f18");
  const { file, lock } = bundles.find(({ name }) => name === "counts-pinned");
  const args = ["report", file, "-o", join(folder(), "report.html")];
  const env = { TABENCH_STORE: folder(), TABENCH_MIRROR: join(path, "mirror") };
  assert.match((await tabenchJson(args, { env, code: 1 })).error, /name it with --lock/);
  assert.equal((await tabenchJson([...args, "--lock", lock], { env })).certificates.length, 1);
});

const skip = withoutSumo || (THIS_PLATFORM !== "linux-x64" && "needs linux-x64, whose wheel it names");

test("the tutorial builds on SUMO 1.29.0, and its result on 1.27.1 still verifies", { skip }, async (t) => {
  const home = folder();
  const [scenario, bundle] = [join(home, "riverside.yaml"), join(home, "riverside.tar")];
  const options = { lock: join(home, "my.json"), store: folder() };
  await tabench.newScenario(scenario, { from: [join(REPO, "examples/riverside")], period: 900 });
  const before = await tabench.build(scenario, { store: options.store, iterations: 4 });

  const wheel = {
    name: "eclipse-sumo",
    version: "1.29.0",
    licence: "EPL-2.0 OR GPL-2.0-or-later",
    role: "sumo",
    source: "pkg:pypi/eclipse-sumo@1.29.0?file_name=eclipse_sumo-1.29.0-py3-none-manylinux_2_28_x86_64.whl",
    checksum: "sha256:775996c7974425d5ecca5646761b679dcc69ebc1b4d7c346b886b3bf19922217",
  };
  const pin = await tabench.addPin(wheel, options).catch((error) => {
    if (process.env.CI === "true" || error.exitCode !== 4) throw error;
  });
  if (!pin) return t.skip("needs the wheels of SUMO 1.29.0");
  assert.equal(
    pin.toolchain.extras[0].checksum,
    "sha256:4f2de8bbf309331a5716f82dd08a00d46529726e33d230644f57129734daa7f8",
  );
  assert.equal((await tabench.verify(before.certificate, { ...options, replay: true })).status, "verified");

  // Repair must restore the old pin's toolchain node, where a build would make the new one's.
  const node = JSON.parse(readFileSync(await pathIn(options.store, before.certificate), "utf8"));
  rmSync(await pathIn(options.store, node.links.toolchains.sumo));
  assert.ok((await tabench.checkStore({ ...options, repair: true })).ok);

  await withEnv({ TABENCH_TOOLCHAINS: folder() }, async () => {
    const after = await tabench.build(scenario, { ...options, iterations: 4, offline: true });
    assert.equal(after.status, "certified");
    assert.notEqual(after.instance_hash, before.instance_hash);
    await tabench.exportBundle(after.certificate, bundle, { ...options, withPins: true, offline: true });
  });
  await assert.rejects(tabench.verify(bundle, { store: folder() }), /1\.29\.0.* does not pin/);
  const audit = await withEnv({ TABENCH_TOOLCHAINS: folder() }, () =>
    tabench.verify(bundle, { lock: options.lock, store: folder(), replay: true, offline: true }),
  );
  assert.deepEqual([audit.status, audit.replayed], ["verified", true]);
});
