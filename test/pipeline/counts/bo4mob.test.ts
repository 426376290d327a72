import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { checkWithoutPins, estimateAgain, recordedClaim } from "../../../src/audit/remake-counts.ts";
import { certifyCounts } from "../../../src/certify/counts/certify.ts";
import { countCertificateSchema } from "../../../src/certify/counts/nodes.ts";
import { Dependencies } from "../../../src/fetch/dependencies.ts";
import { readLock } from "../../../src/fetch/lock.ts";
import { build, dryRun } from "../../../src/pipeline/build.ts";
import { summariseCounts } from "../../../src/results/counts/summary.ts";
import { closure, MemoryObjects } from "../../../src/store/objects.ts";
import { getNode } from "../../../src/store/schema.ts";
import { withStore } from "../../../src/store/store.ts";
import { vectorBytes } from "../../../src/substrate/counts/task.ts";
import { odFile } from "../../support/count-task.ts";
import {
  assertClose,
  fixture,
  folder,
  REPO,
  SHARED,
  tabench,
  tabenchJson,
  withoutShared,
} from "../../support/harness.ts";
import { sumoToolchain, withoutSumo } from "../../support/toolchain.ts";

const EXPECTED = JSON.parse(readFileSync(fixture("expected/bo4mob.json"), "utf8"));
const RAMP = "bo4mob-1ramp";
process.env.TABENCH_MIRROR = [join(SHARED, "mirror"), process.env.TABENCH_MIRROR].filter(Boolean).join();
const offline = true;

function assertMetrics({ metrics }, expected) {
  for (const [name, value] of Object.entries(expected)) assertClose(metrics[name], value, name);
}

test("5fullRegion is listed, and refused with the reason", async () => {
  assert.match((await tabench(["list"])).stdout, /bo4mob-5fullRegion/);
  await assert.rejects(build("bo4mob-5fullRegion", { offline }), { exitCode: 2, message: /about 11 hours/ });
});

describe("BO4Mob", { skip: withoutShared || withoutSumo }, () => {
  test("the four task hashes and held-out digests are the published ones", async () => {
    for (const [name, expected] of Object.entries(EXPECTED)) {
      assert.equal((await dryRun(name, { offline })).instance_hash, expected.task_hash);
      const result = await build(name, { offline, od: odFile([]) });
      assert.deepEqual(
        [result.instance_hash, result.heldout_digest],
        [expected.task_hash, expected.heldout_digest],
      );
    }
  });

  test("a task that departs from the published one does not get its hash", async () => {
    const text = readFileSync(join(REPO, "scenarios", `${RAMP}.yaml`), "utf8");
    const hashOf = async (changed) =>
      (await dryRun(join(folder({ "s.yaml": changed }), "s.yaml"), { offline })).instance_hash;
    assert.equal(await hashOf(`${text}od_end_time: 3300\n`), EXPECTED[RAMP].task_hash);
    const changes = [`${text}od_bound_end: 9\n`, `${text}seed: 1\n`, text.replace(/additional: .*/, "")];
    for (const changed of changes) assert.notEqual(await hashOf(changed), EXPECTED[RAMP].task_hash);
  });

  test("1ramp's prior has the published scores, and one digest in two empty stores", async () => {
    const result = await build(RAMP, { offline });
    assertMetrics(result, EXPECTED[RAMP].prior);
    assert.deepEqual(
      result.sensors.map(({ simulated }) => simulated),
      [2092, 2701, 2478],
    );
    const env = { TZ: "Asia/Tokyo", LC_ALL: "de_DE.UTF-8", TABENCH_STORE: folder() };
    const other = await tabenchJson(["build", RAMP, "--offline"], { env });
    assert.deepEqual([other.certificate, other.engine_runs], [result.certificate, 2]);
    const { stdout } = await tabench(["build", RAMP, "--offline"]);
    for (const said of [/PeMS/, /same lab/, /neither reproduces nor compares/]) {
      assert.match(stdout, said);
    }
    assert.match((await tabench(["show", RAMP, "--verbose"])).stdout, /221020 0\.564/);
    const half = result.estimate.map(({ flow }) => flow / 2);
    assertMetrics(await build(RAMP, { offline, od: half }), EXPECTED[RAMP]["prior x 0.5"]);
  });

  test("least squares meets its held-out bound on the two small networks", async () => {
    for (const [name, bound] of [
      [RAMP, 0.31],
      ["bo4mob-2corridor", 0.38],
    ]) {
      const { metrics } = await build(name, { offline, estimator: "least-squares" });
      assert.ok(metrics.heldout_nrmse <= bound, `${name}: ${metrics.heldout_nrmse}`);
    }
  });

  test("a certificate holds no pinned file, and much of it can be checked without them", async () => {
    const { certificate } = await build(RAMP, { offline });
    await withStore({}, async (store) => {
      const pinned = new Set((await readLock()).pins.map(({ checksum }) => checksum));
      const record = new MemoryObjects();
      for (const { digest } of await closure(store, certificate)) {
        assert.ok(!pinned.has(digest));
        await record.put((await store.open(digest)).chunks());
      }
      const summary = await summariseCounts(record, certificate, null);
      assert.deepEqual([summary.sensors, summary.estimate, summary.days.length], [null, null, 13]);

      const [sumo, dependencies] = [await sumoToolchain(store), new Dependencies(store, { offline })];
      const node = await getNode(record, certificate, countCertificateSchema);
      const check = (changed) => checkWithoutPins(record, { ...node, ...changed }, sumo, dependencies);
      assert.match((await check({})).unchecked.join(), /real counts/);
      const stored = async (bytes) => (await record.put(bytes)).digest;
      const forgeries = [
        [{ metrics: { ...node.metrics, heldout_nrmse: 0.1 } }, /heldout_nrmse is 0\.1/],
        [{ blobs: { ...node.blobs, link_counts: await stored(Buffer.from("{}")) } }, /do not follow/],
        [
          { blobs: { ...node.blobs, vector: await stored(vectorBytes(Float64Array.of(1, 2, 3))) } },
          /total_demand/,
        ],
        [{ links: { ...node.links, runs: node.links.runs.toReversed() } }, /not the method's/],
        [{ status: "censored" }, /would not be censored/],
        [{ instance_hash: "0" }, /another hash/],
      ];
      for (const [changed, message] of forgeries)
        await assert.rejects(check(changed), { exitCode: 1, message });
    });
  });

  test("a certificate is made again from its record and the pins", async () => {
    const { certificate } = await build(RAMP, { offline, od: [0, 0, 0] });
    await withStore({}, async (store) => {
      const node = await getNode(store, certificate, countCertificateSchema);
      const claim = await recordedClaim(
        store,
        node,
        await sumoToolchain(store),
        new Dependencies(store, { offline }),
      );
      assert.equal(await certifyCounts({ objects: new MemoryObjects() }, claim), certificate);
      assert.equal(await estimateAgain({ jobs: 1 }, claim), undefined);
      const origin = { source: "estimator", estimator: "prior", budget: 0 };
      assert.deepEqual(
        (await estimateAgain({ jobs: 1 }, { ...claim, origin })).vector,
        claim.task.visible.prior,
      );
    });
  });
});
