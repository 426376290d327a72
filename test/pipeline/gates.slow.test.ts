import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { build, verify } from "../../src/index.ts";
import { LOCKING_RING, diamondWith, plansFile, smallDiamond } from "../support/diamond.ts";
import { folder, tabench, tabenchJson } from "../support/harness.ts";
import { withoutSumo } from "../support/toolchain.ts";

/** The diamond under the standard profile, whose control needs no solve. */
const small = (changes = {}) =>
  diamondWith({
    profile: "standard",
    separation_factor: undefined,
    floor_seconds: undefined,
    dt: 60,
    flows: [{ origin: "O", dest: "D", count: 60, start: 0, every: 2 }],
    ...changes,
  });

function honestPlans(count = 60) {
  const agents = Array.from({ length: count }, (_, i) => i);
  return {
    agent: agents.map((i) => `v${i}`),
    depart: agents.map((i) => 2 * i),
    route: agents.map((i) => (i % 2 ? ["a1", "a2"] : ["b1", "b2"])),
  };
}

describe("gates on real SUMO", { skip: withoutSumo }, () => {
  const [store, scenario] = [folder(), small()];
  /** Whatever the outcome, its certificate must pass an audit. */
  async function audited(building) {
    const result = await building;
    assert.equal((await verify(result.certificate, { store })).outcome, result.status);
    return result;
  }
  const submit = (file, plans, code) =>
    audited(tabenchJson(["build", file, "--plans", plansFile(plans), "--store", store], { code }));

  test("honest plans pass", async () => {
    assert.equal((await submit(scenario, honestPlans(), 0)).status, "certified");
  });

  for (const [what, offender, spoil] of [
    ["a missing agent", "v7", (plans) => Object.values(plans).forEach((column) => column.splice(7, 1))],
    ["a shifted departure", "v8", (plans) => (plans.depart[8] += 0.5)],
    ["a broken walk", "v9", (plans) => (plans.route[9] = plans.route[30] = ["a1", "b2"])],
  ]) {
    test(`${what} is censored at G2, with a certificate and no score`, async () => {
      const plans = honestPlans();
      spoil(plans);
      const result = await submit(scenario, plans, 3);
      assert.deepEqual(
        [result.status, result.censor.gate, result.censor.offender],
        ["censored", "G2", offender],
      );
      assert.deepEqual([result.metrics.feasible, result.metrics.rg_d1], [0, null]);
      assert.match(result.certificate, /^sha256:/);
    });
  }

  test("a doctored record is censored at G1", async () => {
    const plans = honestPlans();
    const time = plans.depart.map(() => 140);
    const experienced = {
      arrival: plans.depart.map((depart) => depart + 140),
      time,
      delay: time.map(() => 0),
    };
    const { censor } = await audited(build(scenario, { store, plans: { ...plans, experienced } }));
    assert.deepEqual([censor.gate, censor.offender], ["G1", "v0"]);
  });

  test("gridlock is censored at G3, and names the stuck edges", async () => {
    const file = small(LOCKING_RING);
    const { censor } = await audited(
      tabenchJson(["build", file, "--iterations", "2", "--store", store], { code: 3 }),
    );
    assert.equal(censor.gate, "G3");
    assert.match(censor.offender, /^v\d+$/);
    assert.match(censor.message, /ring\d/);

    // The ring locks within minutes, and the run ends 900 s later, before a vehicle on another road is due.
    const { edges, flows } = LOCKING_RING;
    const withLate = small({
      edges: [...edges, { id: "side", tail: "A", head: "B", fftt: 9, lanes: 1 }],
      flows,
      agents: [{ id: "late", origin: "A", dest: "B", depart: 3000 }],
      walk_bound: 5,
      n_intervals: 60,
    });
    const stopped = await build(withLate, { store, solver: "all-or-nothing" });
    assert.equal(stopped.censor.offender, "late");
    assert.doesNotMatch(stopped.censor.message, /"side"/);
  });

  test("a field that misses the real times is censored at the resolution gate", async () => {
    const { censor } = await audited(build(smallDiamond({ resolution_share: 0 }), { store, iterations: 1 }));
    assert.equal(censor.gate, "resolution");
  });

  test("a departure at -0 is one at 0", async () => {
    const agents = [-0, 2].map((depart, i) => ({ id: `v${i}`, origin: "O", dest: "D", depart }));
    await audited(build(small({ flows: undefined, agents, backlog_bound: -0 }), { store, iterations: 1 }));
  });

  test("a control that only runs out of time is a fault, not a refusal", async () => {
    const { code, stderr } = await tabench([
      "build",
      small({ replay_deadline_s: 0.001 }),
      "--iterations",
      "1",
      "--store",
      store,
    ]);
    assert.equal(code, 4);
    assert.match(stderr, /replay_deadline_s/);
  });

  test("a --timeout that runs out is a fault, not a censor", async () => {
    const { code, stderr } = await tabench([
      "build",
      small({ seed: 1 }),
      "--timeout",
      "0.001",
      "--store",
      store,
    ]);
    assert.equal(code, 4);
    assert.match(stderr, /Raise --timeout/);
  });

  test("a SUMO scenario with a seed list gets a row with an interval", async () => {
    const file = small({ seed_list: [42, 1, 2, 3, 4] });
    const { metrics, seeds } = await audited(build(file, { store, iterations: 1 }));
    assert.deepEqual(
      seeds.map(({ seed }) => seed),
      [42, 1, 2, 3, 4],
    );
    assert.ok(metrics.rg_d1_ci_lo <= metrics.rg_d1_mean && metrics.rg_d1_mean <= metrics.rg_d1_ci_hi);
    assert.deepEqual([metrics.rg_d1, metrics.n_draws], [metrics.rg_d1_mean, 5]);
  });
});
