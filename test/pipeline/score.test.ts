import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { gridData, queueReplay } from "../../bench/grid.ts";
import { scorePlans } from "../../src/certify/score.ts";
import { Jobs } from "../../src/exec/jobs.ts";
import { Responder } from "../../src/substrate/best-responses.ts";
import { frozenField } from "../../src/substrate/field.ts";
import { buildInstance } from "../../src/substrate/instance.ts";
import { assertClose } from "../support/harness.ts";
import { dataOf, DIAMOND, drive, plansOf, STANDARD } from "../support/instances.ts";

function score(shape, routes, traffic, adjust = () => {}) {
  const instance = buildInstance(dataOf(shape));
  const replay = drive(instance, plansOf(instance, routes), traffic);
  const field = frozenField(instance, replay.routes, replay.trace);
  adjust(field);
  return scorePlans(instance, replay.routes, replay.trace, field, { jobs: new Jobs(1) });
}

const ALL_ON_A = Array(3).fill("a1 a2");
const jam = { seconds: (_, edge) => (edge === "a2" ? 130 : undefined) };

test("a road that no plan uses is still an alternative, at free flow", async () => {
  const trips = [
    ["O", "D", 0],
    ["O", "D", 60],
    ["O", "B", 61],
  ];
  const { metrics, analysis, search } = await score({ trips }, ["a1 a2", "a1 a2", "b1"], jam);
  assert.deepEqual(metrics, {
    feasible: 1,
    rg_d1: 100 / 475,
    rg_d1_lower: 100 / 475,
    n_unresolved: 0,
    floor_gap: 15 / (475 / 3),
    sub_floor: 0,
    n_improvers: 2,
    tstt: 475,
    mean_backlog: 0,
    max_backlog: 0,
    delta: 0,
  });
  const better = { cost_s: 200, best_cost_s: 150, route: ["a1", "a2"], best_route: ["b1", "b2"] };
  assert.deepEqual(analysis, {
    br_coverage: 2 / 5,
    mean_trip_s: 475 / 3,
    by_departure: [
      { start_s: 0, agents: 1, rg_d1: 50 / 200 },
      { start_s: 60, agents: 2, rg_d1: 50 / 275 },
    ],
    by_od: [
      { origin: "O", dest: "D", agents: 2, rg_d1: 0.25, gain_s: 100 },
      { origin: "O", dest: "B", agents: 1, rg_d1: 0, gain_s: 0 },
    ],
    most_to_gain: [
      { agent: "v0", ...better },
      { agent: "v1", ...better },
    ],
  });
  assert.equal(search, null);
});

test("plans that nobody can improve score 0, under the floor", async () => {
  const { metrics } = await score({ settings: STANDARD }, ALL_ON_A);
  assert.deepEqual(
    [metrics.rg_d1, metrics.n_improvers, metrics.floor_gap, metrics.sub_floor],
    [0, 0, 0.02, 1],
  );
});

test("a wait at the origin is charged, so a queue there does not hide a gap", async () => {
  const traffic = { delay: (agent) => 20 + 10 * agent };
  const { metrics } = await score({}, ALL_ON_A, traffic);
  assertClose(metrics.rg_d1, 20 / 170);
  assert.deepEqual([metrics.mean_backlog, metrics.max_backlog], [30, 40]);
  const symmetric = await score(
    { settings: { origin_wait_convention: "agent_symmetric" } },
    ALL_ON_A,
    traffic,
  );
  assert.deepEqual([symmetric.metrics.rg_d1, symmetric.metrics.tstt], [0, 510]);
});

test("a route that passes its destination and comes back pays for the detour", async () => {
  const shape = { edges: [...DIAMOND, ["back", "D", "A", 10]], trips: [["O", "D", 0]] };
  const { metrics, analysis } = await score(shape, ["a1 a2 back a2"]);
  assertClose(metrics.rg_d1, 80 / 220);
  assert.deepEqual(analysis.most_to_gain[0].best_route, ["a1", "a2"]);
});

test("arriving later can win, and a search that is cut short does not flatter the plans", async () => {
  // "gate" takes 500 s in the first minute and 10 s after it. Only six turns of the loop get past the minute.
  const edges = [
    ["in", "O", "A", 1],
    ["loop", "A", "A", 11],
    ["gate", "A", "D", 10],
  ];
  const circle = (settings) =>
    score({ edges, trips: [["O", "D", 0]], settings }, ["in gate"], {
      seconds: (_, edge) => (edge === "gate" ? 500 : undefined),
    });
  assertClose((await circle({ walk_bound: 8 })).metrics.rg_d1, (501 - 77) / 501);
  assert.equal((await circle({ walk_bound: 7 })).metrics.rg_d1, 0);

  const { metrics, search } = await circle({ walk_bound: 8, walk_count_bound: 2 });
  assertClose(metrics.rg_d1, (501 - 70) / 501);
  assert.deepEqual([metrics.rg_d1_lower, metrics.n_unresolved, metrics.n_improvers], [0, 1, 1]);
  assert.match(search, /^bracket-/);
});

test("routes that cost nothing are censored, and a cost that is no time is a fault", async () => {
  assert.equal((await score({}, ALL_ON_A, { seconds: () => 0 })).censor.gate, "score");
  for (const cost of [-1, NaN]) {
    const broken = score({}, ALL_ON_A, {}, (field) => (field.cost[2 * 20] = cost));
    await assert.rejects(broken, { exitCode: 4, message: /edge "b1" a travel time/ });
  }
});

/** A congested grid with some unresolved agents, and a main thread slow enough that others are worth starting. */
function slowGrid(t) {
  const { data, routes } = gridData(8, 40_000);
  const instance = buildInstance({ ...data, settings: { ...data.settings, walk_count_bound: 20 } });
  const trace = queueReplay(instance, routes);
  const field = frozenField(instance, routes, trace);
  const { solve } = Responder.prototype;
  const slowDown = (ms = 150) =>
    t.mock.method(Responder.prototype, "solve", function (batch) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
      solve.call(this, batch);
    }).mock;
  return { slowDown, run: (options) => scorePlans(instance, routes, trace, field, options) };
}

test("scoring stops when it is aborted, and leaves no thread behind", async (t) => {
  const { run, slowDown } = slowGrid(t);
  slowDown();
  const controller = new AbortController();
  const exited = once(process, "worker").then(([worker]) => {
    controller.abort(new Error("enough"));
    return once(worker, "exit");
  });
  await assert.rejects(run({ jobs: new Jobs(2), signal: controller.signal }), /enough/);
  await exited;
});

test("threads give the same bits as one core", async (t) => {
  const { run, slowDown } = slowGrid(t);
  const alone = await run({ jobs: new Jobs(1) });
  assert.ok(alone.metrics.n_unresolved > 0);
  const mainThread = slowDown();
  assert.deepEqual(await run({ jobs: new Jobs(3) }), alone);
  assert.ok(mainThread.callCount() < Math.floor(40_000 / 256), "the threads took no batch");
});

test("a scoring takes only the slots that engines leave, and does not wait for more", async (t) => {
  const { run, slowDown } = slowGrid(t);
  const mainThread = slowDown(5);
  const jobs = new Jobs(2);
  let endEngine;
  const engine = jobs.engine(() => new Promise((resolve) => (endEngine = resolve)));
  await run({ jobs });
  assert.equal(mainThread.callCount(), Math.ceil(40_000 / 256));
  endEngine();
  await engine;
});

test("engines and searches never number more than the jobs, and a search goes ahead of waiting engines", async () => {
  const jobs = new Jobs(2);
  const begun = [];
  let [busy, most] = [0, 0];
  const work = (name) => async () => {
    begun.push(name);
    most = Math.max(most, ++busy);
    await nextTurn();
    busy--;
  };
  const engines = Array.from({ length: 20 }, () => jobs.engine(work("engine")));
  await Promise.all([...engines, jobs.mainThread(work("search")), jobs.slot(work("search"))]);
  assert.equal(most, 2);
  assert.ok(begun.lastIndexOf("search") < 6, String(begun));
});
