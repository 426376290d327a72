import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PUBLISHED_EXPECTATIONS, readExpectations } from "../../src/audit/expectations.ts";
import { readLock, strongDigest } from "../../src/fetch/lock.ts";
import { dryRun, verify } from "../../src/index.ts";
import { BUILTIN_HASHES } from "../../src/results/marks.ts";
import { publishedStore } from "../../src/results/refs.ts";
import { builtinNames } from "../../src/scenario/locate.ts";
import { Responder } from "../../src/substrate/best-responses.ts";
import { heldoutMetrics } from "../../src/substrate/counts/task.ts";
import { assertFails, forged } from "../support/forgery.ts";
import { folder, jsonLines, tabench } from "../support/harness.ts";

const store = publishedStore();
const expected = (await readExpectations(PUBLISHED_EXPECTATIONS)).scenarios;
process.env.TABENCH_MIRROR = "";

test("the published store verifies with no engine, no Python and no data", async () => {
  const absent = join(folder(), "absent");
  const env = { PATH: "", TABENCH_STORE: absent, TABENCH_TOOLCHAINS: absent };
  const { code, stdout, stderr } = await tabench(["verify", "--json"], { env });
  assert.equal(code, 0, stderr);
  const audits = jsonLines(stdout);
  assert.deepEqual(
    audits.map(({ scenario, status, rescored }) => [scenario, status, rescored]),
    [
      ["bo4mob-1ramp", "as-published", false],
      ["dtalite-simulation-ref", "verified", true],
      ["sumo-duaiterate-ref", "verified", true],
    ],
  );
  for (const { scenario, certificate } of audits)
    assert.equal(certificate, expected.get(scenario).certificate);
  assert.ok(!existsSync(absent));
});

test("it has the instance hash of every built-in", async () => {
  const hashes = JSON.parse(readFileSync(BUILTIN_HASHES, "utf8"));
  assert.deepEqual(Object.keys(hashes), builtinNames());
  for (const [name, { instance_hash }] of expected) assert.equal(hashes[name], instance_hash, name);
  for (const name of builtinNames().filter((name) => /-(ref|bottleneck)$/.test(name)))
    assert.equal(hashes[name], (await dryRun(name)).instance_hash, name);
});

test("a bad mirror is the auditor's slip, not a fault of the certificate", async () => {
  const { code, stderr } = await tabench(["verify", "bo4mob-1ramp"], { env: { TABENCH_MIRROR: "ftp://" } });
  assert.equal(code, 2);
  assert.match(stderr, /^error: entry 1 of TABENCH_MIRROR/);
});

test("a scoring thread that dies is a fault of the machine, not of the certificate", async (t) => {
  // A thread is started only for a search that is slow.
  const { solve } = Responder.prototype;
  t.mock.method(Responder.prototype, "solve", function (batch) {
    if (batch === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 900);
    solve.call(this, batch);
  });
  const kill = (worker) => void worker.terminate();
  process.on("worker", kill);
  t.after(() => process.off("worker", kill));
  await assert.rejects(
    verify(expected.get("sumo-duaiterate-ref").certificate, { store: folder(), jobs: 2 }),
    {
      exitCode: 4,
      message: /^A scoring thread failed/,
    },
  );
});

test("it is small, and holds no pinned file", async () => {
  const sizes = readdirSync(store.folder, { recursive: true }).map(
    (path) => statSync(join(store.folder, path)).size,
  );
  assert.ok(sizes.reduce((a, b) => a + b) < 3_000_000);
  for (const digest of (await readLock()).pins.flatMap((pin) => strongDigest(pin) ?? [])) {
    assert.equal(await store.has(digest), false);
  }
});

test("a published prior with better scores fails even with no data", async () => {
  const better = await forged(store.folder, expected.get("bo4mob-1ramp").certificate, ({ metrics }, path) => {
    if (path !== "") return;
    const days = Object.keys(metrics).filter((name) => name.startsWith("heldout_nrmse_on_"));
    Object.assign(metrics, ...days.map((day) => ({ [day]: 0.25 })), heldoutMetrics(days.map(() => 0.25)));
  });
  await assertFails(verify(better), /not as published.*heldout_nrmse: 0.25 -> 1.69/s);
});
