import assert from "node:assert/strict";
import { test } from "node:test";
import { DelayLog } from "../../src/substrate/delays.ts";
import { frozenField, routeArrival } from "../../src/substrate/field.ts";
import { buildInstance } from "../../src/substrate/instance.ts";
import { END, limitsFrom, NO_SIGNAL, ORDER, signalsFrom } from "../../src/substrate/roads.ts";
import { rowsFrom } from "../../src/substrate/rows.ts";
import { VisitLog } from "../../src/substrate/visits.ts";
import { dataOf, STANDARD } from "../support/instances.ts";

const [FORK, LEFT, RIGHT] = [0, 1, 2];

/**
 * A road of 1,000 m at 20 m/s forks into two of no length. The left turn is green for the first 30 s of every 100.
 * Visits to the fork are [next edge, top speed, enter, exit]. The result prices a vehicle's time on the fork.
 */
function priced(visits, order = ORDER.none) {
  const edges = [
    ["fork", "O", "A", 50],
    ["left", "A", "D", 50],
    ["right", "A", "D", 50],
  ];
  const instance = buildInstance(
    dataOf({ edges, trips: [["O", "D", 0]], settings: { ...STANDARD, dt: 10, n_intervals: 100 } }),
  );
  const turns = rowsFrom([[END, LEFT, RIGHT], [END], [END]]);
  const zeros = turns.items.map(() => 0);
  const signal = turns.items.map((next) => (next === LEFT ? 0 : NO_SIGNAL));
  const greens = Array.from({ length: 10 }, (_, i) => [1e5 * i, i < 9 ? 1e5 * i + 30_000 : Infinity]);
  const roads = {
    step: 1000,
    minSpeed: 0.05,
    turns,
    segments: Int32Array.of(1, 1, 1),
    segmentLength: Float64Array.of(1000, 0, 0),
    order: Uint8Array.of(order, order, order),
    classes: [{ approachLimit: zeros, lastLimit: zeros, penalty: zeros, signal }],
    limits: limitsFrom([[{ from: -Infinity, speed: 20, cap: Infinity }]]),
    signals: signalsFrom([greens]),
  };
  const [log, delays] = [new VisitLog(instance), new DelayLog(instance.settings, roads)];
  for (const [next, topSpeed, enter, exit] of visits) {
    log.add(-1, FORK, enter, exit);
    delays.follow(0, 1, topSpeed);
    delays.add(FORK, next, enter, exit);
  }
  return (next, topSpeed, enter) => {
    const routes = rowsFrom([[FORK, next]]);
    const vehicles = { class: [0], speedFactor: [1], topSpeed: [topSpeed] };
    const trace = {
      delay: [0],
      measurements: log.measurements(),
      driving: { roads, vehicles, tallies: delays.tallies },
    };
    return routeArrival(instance, frozenField(instance, routes, trace), routes, 0, enter) - enter;
  };
}

test("a lorry is not offered a car's time, nor a car a lorry's", () => {
  assert.equal(priced([[RIGHT, 50, 0, 50]])(RIGHT, 10, 5), 100);
  assert.equal(priced([[RIGHT, 10, 0, 100]])(RIGHT, 50, 5), 50);
});

test("the delay that cars met is added to a lorry's own time", () => {
  assert.equal(priced([[RIGHT, 50, 0, 80]])(RIGHT, 10, 5), 130);
});

test("a time that is only rounded up to the step is no delay", () => {
  assert.equal(priced([[RIGHT, 19.99, 0, 51]])(RIGHT, 50, 5), 50);
});

test("one driver's red light is no delay for another, who pays for its own", () => {
  const time = priced([[LEFT, 50, 0, 100]]);
  assert.deepEqual(
    [time(RIGHT, 50, 5), time(LEFT, 50, 5), time(LEFT, 50, 60), time(LEFT, 50, 81)],
    [50, 95, 50, 119],
  );
});

test("a queue at a light moves only while it is green", () => {
  // It reached the line at 50 s and needed 39.5 s of green. The lorry gets there at 125 s, with 5 s of green left.
  const time = priced([[LEFT, 50, 0, 210]]);
  assert.deepEqual([time(LEFT, 50, 0), time(LEFT, 8, 0)], [210, 305]);
});

test("a turn has its own delay if anyone took it, and else its edge's while that is occupied", () => {
  const both = priced([
    [LEFT, 50, 50, 121],
    [RIGHT, 50, 50, 100],
  ]);
  assert.deepEqual([both(LEFT, 50, 50), both(RIGHT, 50, 50)], [71, 50]);
  const one = priced([[RIGHT, 50, 50, 121]]);
  assert.deepEqual([one(LEFT, 50, 50), one(RIGHT, 50, 110), one(RIGHT, 50, 130)], [71, 71, 50]);
});

test("a car leaves after the lorry ahead of it, where it cannot pass", () => {
  const lorry = [RIGHT, 5, 0, 200];
  const times = (order, ...more) =>
    [RIGHT, LEFT].map((next) => priced([lorry, ...more], order)(next, 50, 60));
  assert.deepEqual(times(ORDER.all), [140, 140]);
  assert.deepEqual(times(ORDER.byTurn), [140, 50]);
  assert.deepEqual(times(ORDER.none), [50, 50]);
  assert.deepEqual(times(ORDER.all, [RIGHT, 50, 70, 120]), [60, 60], "one who came later did get past");
});
