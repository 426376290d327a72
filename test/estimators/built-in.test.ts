// The search rules, against a toy simulator. test/pipeline/counts runs them on SUMO.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { BUILT_IN } from "../../src/estimators/built-in.ts";
import { Session } from "../../src/estimators/session.ts";
import { meanNrmse } from "../../src/substrate/counts/task.ts";

const ROUTES = [["a", "b"], ["a"], ["b", "c"], ["c"], ["a", "b", "c"]];
const SENSORS = ["a", "b", "c"];

/** Counts level off towards a capacity, so the linear model is wrong. */
function jammed(flows) {
  const load = (edge) => flows.reduce((sum, flow, j) => sum + (ROUTES[j].includes(edge) ? flow : 0), 0);
  return new Map(SENSORS.map((edge) => [edge, Math.round(3000 * Math.tanh(load(edge) / 3000))]));
}

function open({ prior, counts, budget = 12, seed = 0, jobs = 1, simulate = async (flows) => jammed(flows) }) {
  const times = { od_end_time: 3600, sim_end_time: 3600, sensor_start_time: 0, sensor_end_time: 3600 };
  const task = {
    settings: { ...times, od_bound_start: 1, od_bound_end: 2000, seed },
    pairs: ROUTES.map((_, j) => [`o${j}`, `d${j}`]),
    prior: Float64Array.from(prior),
    training: [{ day: "1", sensors: SENSORS, counts: Float64Array.from(counts) }],
  };
  const routes = async () => ROUTES.map((edges) => [{ share: 1, edges }]);
  return new Session(task, budget, { simulate, routes, jobs });
}

const PLAIN = { prior: [300, 300, 300, 300, 300], counts: [1500, 1900, 1200] };

for (const name of ["least-squares", "refine", "spsa"]) {
  const estimator = BUILT_IN.get(name);

  test(`${name} keeps to its budget, and never ends worse than it started`, async () => {
    const five = fc.array(fc.integer({ min: 0, max: 2000 }), { minLength: 5, maxLength: 5 });
    const three = fc.array(fc.integer({ min: 1, max: 2900 }), { minLength: 3, maxLength: 3 });
    const holds = async (prior, counts, budget) => {
      const session = open({ prior, counts, budget });
      const flows = await estimator(session);
      assert.ok(session.trials.length <= budget);
      assert.ok(flows.every((flow) => flow >= 0 && flow <= 2000));
      if (budget > 0) assert.ok(meanNrmse(session.task.training, jammed(flows)) <= session.trials[0].nrmse);
    };
    await fc.assert(fc.asyncProperty(five, three, fc.nat(9), holds), { seed: 3, numRuns: 60 });
  });

  test(`${name} keeps a prior that fits better than it can`, async () => {
    const prior = [700.5, 410.25, 380, 290, 555];
    const session = open({ prior, counts: [...jammed(prior).values()] });
    assert.deepEqual([...(await estimator(session))], prior);
  });

  test(`${name} gives the same vector whichever simulation ends first`, async () => {
    const simulate = (flows, number) => sleep(number % 2 ? 4 : 0, jammed(flows));
    assert.deepEqual(await estimator(open({ ...PLAIN, jobs: 4, simulate })), await estimator(open(PLAIN)));
  });
}

test("refine corrects the linear model with the simulator", async () => {
  const session = open(PLAIN);
  await BUILT_IN.get("refine")(session);
  assert.ok(session.trials[0].nrmse > 0.08 && session.best.nrmse < 0.002);
});

test("spsa descends, two simulations at a time, along a path that its seed sets", async () => {
  let [running, most] = [0, 0];
  const simulate = async (flows) => {
    most = Math.max(most, ++running);
    await sleep(0);
    running--;
    return jammed(flows);
  };
  const session = open({ ...PLAIN, budget: 120, jobs: 8, simulate });
  const flows = await BUILT_IN.get("spsa")(session);
  assert.equal(most, 2);
  assert.ok(session.best.nrmse < session.trials[0].nrmse / 3);
  assert.notDeepEqual(await BUILT_IN.get("spsa")(open({ ...PLAIN, budget: 120, seed: 1 })), flows);
});
