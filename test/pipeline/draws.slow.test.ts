// Cases on which one exact replay's gap misleads, on real SUMO.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { build, newScenario, report, showPlans } from "../../src/index.ts";
import { assertClose, fixture, folder, SHARED, tabench, withoutShared } from "../support/harness.ts";
import { withoutSumo } from "../support/toolchain.ts";

describe("a score over draws", { skip: withoutSumo }, () => {
  test("a needless jam ranks below the plans without it, and fails --max-gap", async () => {
    const store = folder();
    const scenario = fixture("cases/jam/k.yaml");
    const plain = await build(scenario, { store, solver: "all-or-nothing" });
    const plans = await showPlans(plain.certificate, { store });
    plans.route = plans.route.map((route) => route.map((edge) => (edge === "wide" ? "lane" : edge)));
    const jam = await build(scenario, { store, plans, maxGap: 0.02 });

    assert.ok(jam.gap < 0.02 && plain.gap > 0.1, "the jam dilutes the gap");
    assert.ok(jam.metrics.excess_s > plain.metrics.excess_s);
    assert.ok(jam.metrics.mean_trip_s > 15 * jam.metrics.control_mean_trip_s);
    assert.deepEqual([jam.max_gap_met, jam.control.separates, jam.metrics.sub_floor], [false, false, null]);
    const { html } = await report([jam.certificate, plain.certificate], { store });
    const board = html.slice(html.indexOf('class="leaderboard"'));
    const [first, second] = [plain, jam].map(({ certificate }) => board.indexOf(certificate.slice(7, 19)));
    assert.ok(first >= 0 && first < second);
  });

  test("given plans cost the draws and three more simulations", async () => {
    const scenario = fixture("cases/jam/h.yaml");
    const { certificate, control } = await build(scenario, { solver: "all-or-nothing" });
    assert.match(control.label, /wait up to 1,529 s/);
    assert.doesNotMatch(control.label, /uncongested|flows freely/);

    const started = [];
    const onProgress = ({ type, label }) => type === "start" && started.push(label);
    await build(scenario, { store: folder(), plans: await showPlans(certificate), onProgress });
    assert.equal(started.filter((label) => /^(replay|draw)/.test(label)).length, 8 + 3);
  });

  test("plans on a knife edge fail --max-gap, and are said to be", { skip: withoutShared }, async () => {
    const scenario = join(folder(), "sioux-falls.yaml");
    const from = [join(SHARED, "networks/sioux-falls")];
    await newScenario(scenario, { from, timeUnit: 36, laneCapacity: 5000, scale: 0.07 });
    const plans = join(SHARED, "cases/knife-edge/plans.csv.gz");
    const { metrics, max_gap_met } = await build(scenario, { plans, maxGap: 0.02 });
    // Version 1 gives 0.534%. With its watch for gridlock on, SUMO wakes blocked vehicles at slightly other times.
    assertClose(metrics.rg_d1_exact, 0.0062, "the exact gap", 0.02);
    assert.ok(metrics.rg_d1 > 0.137, `${metrics.rg_d1}`);
    assert.equal(max_gap_met, false);
    assert.match((await tabench(["show", scenario])).stdout, /That is far lower/);
  });
});
