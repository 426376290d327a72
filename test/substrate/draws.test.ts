import assert from "node:assert/strict";
import { test } from "node:test";
import { gridData } from "../../bench/grid.ts";
import { drawnDay, drawSeeds } from "../../src/substrate/draws.ts";
import { buildInstance } from "../../src/substrate/instance.ts";
import { gapBound, meanOfDraws, tQuantile } from "../../src/substrate/means.ts";
import { assertClose } from "../support/harness.ts";

const { data, routes } = gridData(4, 4000);
const instanceWith = (changes) =>
  buildInstance({
    ...data,
    settings: { ...data.settings, method_version: 2, draws: 5, departure_jitter_s: 5, ...changes },
  });
const instance = instanceWith({});

test("draws follow from the instance and the routes, and from nothing else", () => {
  const seeds = drawSeeds(instance, routes);
  assert.equal(new Set(seeds).size, 5);
  assert.deepEqual(drawSeeds(instanceWith({}), structuredClone(routes)), seeds);
  const otherRoutes = { ...routes, items: routes.items.with(0, routes.items[0] + 1) };
  for (const others of [drawSeeds(instance, otherRoutes), drawSeeds(instanceWith({ seed: 12345 }), routes)])
    assert.ok(others.every((seed) => !seeds.includes(seed)));
});

test("a draw moves each departure evenly within the jitter, and never before the start", () => {
  const day = drawnDay(instance, 7);
  assert.equal(day.settings.seed, 7);
  const counts = new Map();
  day.data.agents.depart.forEach((time, agent) => {
    assert.ok(time >= 0);
    const move = Math.round(time - data.agents.depart[agent]);
    counts.set(move + 5, (counts.get(move + 5) ?? 0) + 1);
  });
  assert.deepEqual(
    [...counts.keys()].sort((a, b) => a - b),
    [...Array(11).keys()],
  );
  for (const count of counts.values()) assertClose(count, 4000 / 11, "agents with one move", 0.2);
  assert.deepEqual(
    drawnDay(instanceWith({ departure_jitter_s: 0 }), 7).data.agents.depart,
    data.agents.depart,
  );
});

test("one draw needs a seed list, and a jitter is whole seconds", () => {
  assert.throws(() => instanceWith({ draws: 1 }), /draws is 1. Make it a whole number from 2/);
  assert.throws(() => instanceWith({ departure_jitter_s: 0.5 }), /departure_jitter_s is 0.5/);
  assert.throws(() => instanceWith({ method_version: undefined }), /has no draws/);
});

test("t quantiles are SciPy's", () => {
  const scipy = {
    1: 12.7062,
    2: 4.30265,
    3: 3.18245,
    4: 2.77645,
    5: 2.57058,
    6: 2.44691,
    7: 2.36462,
    8: 2.306,
    9: 2.26216,
    10: 2.22814,
    19: 2.09302,
    30: 2.04227,
    999: 1.96234,
  };
  for (const [freedom, value] of Object.entries(scipy))
    assertClose(tQuantile(+freedom), value, freedom, 1e-4);
});

test("the score is the mean of the draws, with a t interval that stops at 0", () => {
  const draws = [1, 2, 3, 4, 5].map((n) => ({ rg_d1: n / 100, excess_s: n === 5 ? 50 : 0 }));
  const metrics = meanOfDraws(draws, { rg_d1: 0.5 });
  assertClose(metrics.rg_d1, 0.03);
  assertClose(metrics.rg_d1_ci_hi - 0.03, 2.7764 * Math.sqrt(2.5e-4 / 5));
  assert.deepEqual([metrics.excess_s, metrics.excess_s_ci_lo, metrics.rg_d1_exact], [10, 0, 0.5]);
});

test("the bound is a share of the shorter mean trip, so a jam cannot bring plans under a floor", () => {
  const jammed = { excess_s_ci_hi: 10, mean_trip_s: 1000 };
  const bound = (control) => gapBound({ floor_gap: 0.02 }, jammed, control);
  assert.deepEqual(
    [bound({ mean_trip_s: 100 }).rg_d1_bound, bound({ mean_trip_s: 100 }).sub_floor],
    [0.1, 0],
  );
  assert.deepEqual([bound({}).rg_d1_bound, bound({}).sub_floor], [0.01, 1]);
  assert.equal(gapBound({}, jammed, {}).sub_floor, null);
});
