import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { planFile } from "../../../src/engines/sumo/context.ts";
import { namesFor } from "../../../src/engines/sumo/names.ts";
import { numberIn } from "../../../src/engines/sumo/output.ts";
import { readVisits } from "../../../src/engines/sumo/standard/read-visits.ts";
import { collect, contentOf } from "../../../src/hash/digest.ts";
import { rowsFrom } from "../../../src/substrate/rows.ts";
import { instanceOf, STANDARD } from "./support.ts";

/** Two agents on the diamond's upper route, at 0 s and 0.5 s. */
async function twoAgents() {
  const instance = await instanceOf({ count: 2, every: 0.5, settings: STANDARD });
  const context = { instance, names: namesFor(instance), order: Int32Array.of(0, 1) };
  return { context, routes: rowsFrom(Array(2).fill([0, 1])) };
}

const textOf = async (file) => Buffer.from(await collect(file.chunks())).toString();

test("a route file follows its routes, even if they were changed in place", async () => {
  const { context, routes } = await twoAgents();
  const expected = (second) =>
    '<?xml version="1.0" encoding="UTF-8"?>\n<routes>\n' +
    '<vehicle id="0" depart="0.00"><route edges="0 1"/></vehicle>\n' +
    `<vehicle id="1" depart="0.50"><route edges="${second}"/></vehicle>\n</routes>\n`;
  assert.equal(await textOf(planFile(context, routes)), expected("0 1"));
  routes.items.set([2, 3], 2);
  assert.equal(await textOf(planFile(context, routes)), expected("2 3"));
});

test("a route file that was garbage-collected is written again, and never with other bytes", async () => {
  setFlagsFromString("--expose-gc");
  const { context, routes } = await twoAgents();
  const file = planFile(context, routes);
  const text = await textOf(file);
  await nextTurn();
  runInNewContext("gc")();
  assert.equal(await textOf(file), text);
  routes.items.set([2, 3], 2);
  await assert.rejects(textOf(file), /routes were changed/);
});

test("an attribute's number is the one that Number gives, or it is refused", () => {
  const decimal = fc.stringMatching(/^\d{1,12}(\.\d{0,8})?$/);
  const property = fc.property(fc.oneof(decimal, fc.stringMatching(/^[-0-9. e]{0,6}$/)), (text) => {
    if (Number.isFinite(Number(text || NaN))) assert.equal(numberIn({ text }, "text"), Number(text));
    else assert.throws(() => numberIn({ text }, "text"), /is not a number/);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});

test("a vehicle's exit times must cover its own route, or end in -1", async () => {
  const { context, routes } = await twoAgents();
  const read = (edges, times) => {
    const vehicle = `<vehicle id="0" depart="0.00"><route edges="${edges}" exitTimes="${times}"/></vehicle>`;
    return readVisits(context, routes, contentOf(`<routes>${vehicle}</routes>`));
  };
  assert.equal((await read("0 1", "70.00 140.25")).visitTime[0], 140.25);
  assert.equal((await read("0 1", "70.00 -1")).stuckOn[0], 1);
  await assert.rejects(read("0 1", "70.00"), /exit time is missing/);
  await assert.rejects(read("0 1", "70.00 1e2"), /exit time is missing/);
  await assert.rejects(read("2 3", "70.00 140.00"), /left its route/);
});
