import assert from "node:assert/strict";
import { test } from "node:test";
import { resamplingIndices } from "../../src/substrate/bootstrap.ts";
import { judgeControl } from "../../src/substrate/control.ts";
import { rowMetrics } from "../../src/substrate/means.ts";
import { assertClose, vectors } from "../support/harness.ts";
import { SETTINGS, STANDARD } from "../support/instances.ts";

const scored = (rg_d1, more = {}) => ({
  feasible: 1,
  rg_d1,
  rg_d1_lower: rg_d1,
  n_unresolved: 0,
  floor_gap: 0.05,
  mean_backlog: 1,
  max_backlog: 2,
  delta: 3,
  ...more,
});
const SEEDED = { ...SETTINGS, seed_list: [42, 7, 123, 2024, 31337] };
const rowOf = (perSeed, interval = true) => rowMetrics(SEEDED, perSeed, { interval });

test("the bootstrap draws NumPy's indices and gives the reference's intervals", () => {
  for (const { values, seed, first_indices, mean, lo, hi } of vectors("bootstrap")) {
    assert.deepEqual([...resamplingIndices(seed, values.length).subarray(0, 12)], first_indices);
    const row = rowMetrics(
      { ...SETTINGS, seed_list: [seed] },
      values.map((value) => scored(value)),
      { interval: true },
    );
    assertClose(row.rg_d1_mean, mean, "mean", 1e-14);
    assertClose(row.rg_d1_ci_lo, lo, "lo", 1e-14);
    assertClose(row.rg_d1_ci_hi, hi, "hi", 1e-14);
  }
});

test("a row takes means and maxima, and has no interval unless it is asked for one", () => {
  const perSeed = [1, 2, 3, 4, 5].map((k) =>
    scored(k / 8, {
      rg_d1_lower: k / 16,
      n_unresolved: k,
      floor_gap: k / 4,
      mean_backlog: k,
      max_backlog: 9 - k,
      delta: 2 * k,
    }),
  );
  assert.deepEqual(rowOf(perSeed, false), {
    feasible: 1,
    rg_d1_mean: 3 / 8,
    rg_d1_lower_mean: 3 / 16,
    rg_d1_ci_lo: null,
    rg_d1_ci_hi: null,
    n_unresolved: 15,
    floor_gap: 3 / 4,
    sub_floor: 1,
    mean_backlog_mean: 3,
    max_backlog_max: 8,
    delta_mean: 6,
    delta_max: 10,
    n_seeds: 5,
    ci_level: 0.95,
  });
});

test("one censored seed leaves the row with no score, so seeds cannot be shopped", () => {
  const row = rowOf([scored(0.1), scored(0.1), { feasible: 0 }, scored(0.1), scored(0.1)]);
  const present = Object.entries(row).filter(([, value]) => value !== null);
  assert.deepEqual(Object.fromEntries(present), { feasible: 0, n_seeds: 5 });
});

const judge = (control, converged, settings = {}) =>
  judgeControl({ ...SETTINGS, ...settings }, { metrics: control }, { metrics: converged });

test("a single run compares raw gaps, and the control must clear its own floor", () => {
  assert.deepEqual(judge(scored(0.25), scored(0.03125)), {
    control_rg_d1: 0.25,
    converged_rg_d1: 0.03125,
    separation: 8,
    separates: true,
    label: "Separates (8.0x): all-or-nothing plans score 25.00% and converged plans score 3.13%.",
  });
  assert.match(judge(scored(0.2), scored(0.1)).label, /^Does not separate \(2.0x\).*20.00%.*10.00%.*5x/);
  assert.match(judge(scored(0.04), scored(0.0001)).label, /^Does not separate.*under the floor of 5.00%/);
});

test("an infinite separation passes as null, and 0 / 0 fails", () => {
  const verdicts = [
    judge(scored(0.2), scored(0)),
    judge(scored(0), scored(0)),
    judge(scored(0, { floor_gap: 0 }), scored(0)),
  ];
  assert.deepEqual(
    verdicts.map(({ separation, separates }) => [separation, separates]),
    [
      [null, true],
      [null, false],
      [null, false],
    ],
  );
});

test("rows are raised to their floors, so a tiny converged gap buys no separation", () => {
  const row = (gap) => rowOf(Array(5).fill(scored(gap)), false);
  const verdict = judge(row(0.2), row(0.001));
  assertClose(verdict.separation, 4);
  assert.match(verdict.label, /\(4.0x\).* score 20.00% and .* score 0.10% \(counted as the floor, 5.00%\)/);
  assert.equal(verdict.separates, false);
  assertClose(verdict.converged_rg_d1, 0.001);
  assert.equal(judge(row(0), row(0)).separation, 1);
});

test("an unfinished search cannot make the control look worse than it is proven to be", () => {
  const verdict = judge(scored(0.9, { rg_d1_lower: 0.2 }), scored(0.1, { rg_d1_lower: 0.01 }));
  assert.deepEqual([verdict.control_rg_d1, verdict.separation, verdict.separates], [0.2, 2, false]);
});

test("a censored state never separates, and the label says why", () => {
  const censored = { censor: { gate: "G3", offender: "v0", message: "", advice: "" } };
  const verdict = judgeControl({ ...SETTINGS, ...STANDARD }, censored, { metrics: scored(0.03) });
  assert.deepEqual([verdict.control_rg_d1, verdict.converged_rg_d1, verdict.separates], [null, 0.03, false]);
  assert.match(verdict.label, /^The control gridlocks.*3.00%/);
  assert.equal(judgeControl(SETTINGS, { metrics: scored(0.5) }, censored).separates, false);
  assert.equal(judge(scored(0.5), rowOf(Array(5).fill({ feasible: 0 }))).separates, false);
});
