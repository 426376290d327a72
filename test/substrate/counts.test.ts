import assert from "node:assert/strict";
import { test } from "node:test";
import {
  censoredMetrics,
  countMetrics,
  feasibleFlows,
  geh,
  vectorBytes,
} from "../../src/substrate/counts/task.ts";
import { assertClose } from "../support/harness.ts";

const day = (name, readings) => ({
  day: name,
  sensors: Object.keys(readings),
  counts: Float64Array.from(Object.values(readings)),
});

test("a negative flow is noise only within a billionth of the largest", () => {
  const judge = (...flows) => feasibleFlows(Float64Array.from(flows));
  assert.deepEqual([...judge(2000, -1e-6).flows], [2000, 0]);
  assert.deepEqual([...judge(0, -1e-9).flows], [0, 0]);
  assert.deepEqual(judge(2000, -3e-6), { offender: 1 });
  assert.deepEqual(judge(0, -2e-9), { offender: 1 });
  for (const bad of [NaN, Infinity, -Infinity]) assert.deepEqual(judge(5, 5, bad), { offender: 2 });
});

test("each day is scored on its own sensors, and an edge with no vehicle counts 0", () => {
  const panel = {
    training: [day("a", { x: 100, y: 100 })],
    heldout: [day("b", { x: 100, z: 100 }), day("c", { y: 80 })],
    windowSeconds: 3600,
  };
  const metrics = countMetrics(panel, Float64Array.of(7, 8), new Map(Object.entries({ x: 100, y: 120 })));
  assertClose(metrics.obs_nrmse, Math.sqrt(200) / 100);
  assertClose(metrics.heldout_nrmse_on_b, Math.SQRT1_2);
  assertClose(metrics.heldout_nrmse, (Math.SQRT1_2 + 0.5) / 2);
  assertClose(metrics.heldout_geh_under_5, 2 / 3);
  assert.equal(metrics.total_demand, 15);
  assert.deepEqual(Object.keys(censoredMetrics(["b", "c"])).sort(), Object.keys(metrics).sort());
});

test("GEH is of hourly flows", () => {
  assert.equal(geh(80, 120, 3600), 4);
  assert.equal(geh(20, 30, 900), 4);
  assert.equal(geh(0, 0, 3600), 0);
});

test("equal vectors have equal bytes", () => {
  const signedNan = new Float64Array(BigUint64Array.of(0xfff8000000000001n, 1n << 63n).buffer);
  assert.deepEqual(vectorBytes(signedNan), vectorBytes(Float64Array.of(NaN, 0)));
});
