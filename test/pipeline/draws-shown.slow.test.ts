// What the commands say of a score over draws, on real SUMO.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { build, diff, report, showPlans, simulate, verify } from "../../src/index.ts";
import { plansFile, smallDiamond } from "../support/diamond.ts";
import { folder, tabench } from "../support/harness.ts";
import { withoutSumo } from "../support/toolchain.ts";

const diamond = (changes) => smallDiamond({ dt: 60, n_intervals: 60, ...changes });
const printed = async (...args) => (await tabench(args)).stdout.replace(/\s+/g, " ");

describe("what is said of a score over draws", { skip: withoutSumo }, () => {
  const scenario = diamond({ draws: 2 });
  const allOrNothing = () => build(scenario, { solver: "all-or-nothing" });

  test("the terminal says that its breakdowns are of one day", async () => {
    const { certificate } = await allOrNothing();
    assert.match(await printed("show", certificate, "--verbose"), /of one day: first draw\. Worst pairs/);
  });

  test("draws that move nobody are said to prove nothing of other departures", async () => {
    const still = diamond({ draws: 2, departure_jitter_s: 0 });
    const { certificate } = await build(still, { solver: "all-or-nothing" });
    assert.match(await printed("show", certificate), /The draws differ only in their seeds/);
  });

  test("a solve from given plans has no ring on its curve, and an audit says why it cannot solve again", async () => {
    const startFrom = plansFile(await showPlans((await allOrNothing()).certificate));
    const { certificate, by_iteration } = await build(scenario, { solver: "msa", iterations: 2, startFrom });
    assert.equal(by_iteration.length, 2);
    const { html } = await report([certificate]);
    assert.match(html, /may be none of these/);
    assert.doesNotMatch(html, /The ring marks/);
    assert.match((await verify(certificate)).not_proved.join(" "), /It started from given plans/);
  });

  test("diff names no option that neither side has", async () => {
    const solved = await allOrNothing();
    const submitted = await build(scenario, { plans: await showPlans(solved.certificate) });
    const { changes } = await diff(submitted.certificate, solved.certificate);
    assert.ok(changes.includes("plans: submitted -> solver"));
    assert.doesNotMatch(changes.join("\n"), /none -> none/);
  });

  test("a censor on a draw names a day that simulate drives again, claims no scored trip, and verifies", async () => {
    // With the exact departures the last agent arrives just before the horizon.
    const late = smallDiamond({
      dt: 10,
      n_intervals: 10,
      edges: [{ id: "a", tail: "O", head: "D", fftt: 20, lanes: 1 }],
      flows: [{ origin: "O", dest: "D", count: 2, start: 0, every: 78 }],
      draws: 12,
    });
    const { censor, certificate } = await build(late, { solver: "all-or-nothing" });
    const [, draw] = /tabench simulate --draw (\d+)/.exec(censor.advice);
    const day = { plans: await showPlans(certificate), output: join(folder(), "day") };
    assert.equal((await simulate(late, day)).censor, null);
    const again = await simulate(late, { ...day, draw: Number(draw) });
    assert.equal(censor.message.replace(/^On draw \S+ /, ""), again.censor.message);
    assert.match(await printed("show", certificate), /2 trips, all to be scored/);
    for (const replay of [false, true])
      assert.equal((await verify(certificate, { replay })).outcome, "censored");
  });

  test("one set of plans stands for every seed of a list", async () => {
    const plans = await showPlans((await allOrNothing()).certificate);
    const row = diamond({ seed_list: [42, 1, 2, 3, 4] });
    const bySeed = await build(row, { plans: new Array(5).fill(plans) });
    assert.ok(bySeed.ranked && bySeed.metrics.excess_s_ci_lo < bySeed.metrics.excess_s_ci_hi);
    for (const given of [plans, plansFile(plans)])
      assert.equal((await build(row, { plans: given })).certificate, bySeed.certificate);
    await assert.rejects(build(row, { plans: [plans, plans] }), /one submission for each seed.*5, not 2/);
    await assert.rejects(build("matsim-ref", { plans: plansFile(plans) }), /is not a folder/);
  });
});
