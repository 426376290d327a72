import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { configFile } from "../../../src/engines/matsim/config.ts";
import { packJourneys, readEvents, traceOf, unpackJourneys } from "../../../src/engines/matsim/events.ts";
import { networkFile, plansFile, readBack } from "../../../src/engines/matsim/inputs.ts";
import { roadNetwork } from "../../../src/engines/matsim/network.ts";
import { engineId } from "../../../src/engines/matsim/notation.ts";
import { readMatsimPlans } from "../../../src/engines/matsim/plans-reader.ts";
import { collect, contentOf } from "../../../src/hash/digest.ts";
import { checkDemand } from "../../../src/substrate/demand-gate.ts";
import { buildInstance } from "../../../src/substrate/instance.ts";
import { fixture } from "../../support/harness.ts";
import { instanceOf, reference, TOWN } from "./instances.ts";

function recorded(path) {
  const bytes = readFileSync(fixture("matsim", path));
  return (path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
}
const textOf = async (content) => Buffer.from(await collect(content.chunks())).toString();
const chunksOf = (text) => [Buffer.from(text)];
const afterDeclaration = (text) => text.slice(text.indexOf("\n"));
const town = await instanceOf(TOWN);

test("the inputs for matsim-ref are the reference's, byte for byte", async () => {
  const network = roadNetwork(reference);
  assert.equal(await textOf(networkFile("matsim-ref", network)), recorded("inputs/network.xml"));
  assert.equal(await textOf(plansFile(reference, network)), recorded("inputs/solve-plans.xml.gz"));
  const solved = await readMatsimPlans(
    chunksOf(recorded("matsim-ref/seed-42/solved_plans.xml.gz")),
    reference,
  );
  const { routes } = checkDemand(reference, solved);
  assert.equal(await textOf(plansFile(reference, network, routes)), recorded("inputs/replay-plans.xml.gz"));
  for (const [run, lastIteration] of Object.entries({ solve: 10, replay: 0 })) {
    const ours = await textOf(configFile(reference.settings, lastIteration));
    assert.equal(afterDeclaration(ours), afterDeclaration(recorded(`inputs/${run}-config.xml`)));
  }
});

test("no strategy of either profile changes a departure or a mode", async () => {
  for (const { settings } of [reference, town]) {
    const strategies = (await textOf(configFile(settings, 10))).match(/(?<="strategyName" value=")\w+/g);
    for (const name of strategies) assert.match(name, /^(ReRoute|ChangeExpBeta|KeepLastSelected)$/);
  }
});

test("the read-back passes MATSim's echo, and names a link that changed or is gone", async () => {
  const echo = recorded("matsim-ref/output_network.xml.gz");
  const check = (text) => readBack(roadNetwork(reference), contentOf(text));
  await check(echo);
  await assert.rejects(
    check(echo.replace('capacity="600.0"', 'capacity="600.01"')),
    /"a2" was given capacity 600 and/,
  );
  await assert.rejects(check(echo.replace('id="b1"', 'id="other"')), /"b1" is missing/);
});

test("with several sinks, no return link can be a short cut", async () => {
  const { edges } = reference.data;
  const extra = { id: "exit", tail: "D", head: "D3", fftt: 10, lanes: 1 };
  const forked = Object.fromEntries(Object.keys(extra).map((key) => [key, [...edges[key], extra[key]]]));
  const returns = roadNetwork(buildInstance({ ...reference.data, edges: forked })).links.slice(7);
  assert.deepEqual(
    returns.map(({ from, to }) => `${from} ${to}`),
    ["D2 O0", "D3 O0"],
  );
  for (const { length, freespeed } of returns) assert.ok(length / freespeed > 1800);
});

test("engine ids are plain, never ours, and lose nothing", () => {
  const ids = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string({ unit: fc.constantFrom("_", "%", "5F", " ") }),
  );
  const property = fc.property(ids, (id) => {
    assert.doesNotMatch(engineId(id), /[^!-~]|["&'<>\\]|^__/);
    assert.equal(decodeURIComponent(engineId(id)), id);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("plans written for the standard profile read back as they were typed", async () => {
  const plans = {
    agent: TOWN.agents.map(({ id }) => id),
    depart: [0, 10, 20, 30],
    route: [["a b"], ["to zone"], ["from zone"], ["__start0", "a%20b"]],
  };
  const file = plansFile(town, roadNetwork(town), checkDemand(town, plans).routes);
  assert.deepEqual(await readMatsimPlans(file.chunks(), town), plans);
});

const car = (links) => `<leg mode="car"><route type="links">${links}</route></leg>`;
const plan = (legs, selected = "yes", time = "00:00:02") =>
  `<plan selected="${selected}"><activity type="h" end_time="${time}"/>${legs}<activity type="w"/></plan>`;
const population = (plans) => chunksOf(`<population>\n<person id="v1">${plans}</person></population>`);

test("a user's plans may be on the scenario's clock, with walks to and from the car", async () => {
  const walk = '<leg mode="walk"><route type="generic">text</route></leg><activity type="car interaction"/>';
  const plans = plan(car("home b1 b2 work"), "no") + plan(walk + car("\n home a1\ta2 work ") + walk);
  const expected = { agent: ["v1"], depart: [2], route: [["home", "a1", "a2", "work"]] };
  assert.deepEqual(await readMatsimPlans(population(plans), reference), expected);
  for (const time of ["01:00:02", "2", "0:00:02.0"]) {
    const only = plan(car("home a1 a2 work"), "no", time);
    assert.deepEqual(await readMatsimPlans(population(only), reference), expected);
  }
});

test("plans that cannot mean one trip are refused with their line", async () => {
  const cases = [
    [plan(car("a1") + car("a2")), /line 2: person "v1" has 2 car legs/],
    [plan(car("a1")) + plan(car("a2")), /line 2: .* two selected plans/],
    [plan(car("a1"), "yes", "noon"), /line 2: end_time is "noon"/],
    [plan(car("a1"), "yes", ""), /line 2: .* needs an end_time/],
    ["", /line 2: .* has no <plan>/],
  ];
  for (const [plans, message] of cases)
    await assert.rejects(readMatsimPlans(population(plans), reference), message);
});

const events = recorded("matsim-ref/seed-42/output_events.xml.gz");

test("events give each agent's times and route", async () => {
  const trace = traceOf(reference, await readEvents(chunksOf(events), reference));
  assert.deepEqual([trace.depart[99], trace.delay[99], trace.arrival[99]], [198, 0, 505]);
  assert.deepEqual([...trace.driven.items.subarray(0, 4)], [0, 3, 4, 5]);
  assert.deepEqual(trace.visitTime, trace.experienced);
});

test("events that are cut short or make no sense are refused", async () => {
  const cases = [
    [events.slice(0, events.lastIndexOf("\n")), /cut short/],
    [events.replace('link="b1" vehicle="v0"', 'link="b1" vehicle="w"'), /unknown agent, "w"/],
    [events.replace('link="b1" vehicle="v0"', 'link="z" vehicle="v0"'), /unknown link, "z"/],
    [events.replace('link="b1" vehicle="v0"', 'link="a1" vehicle="v0"'), /leaves a link that it is not on/],
    [events.replace('"3603.0" type="left', '"3601.0" type="left'), /out of order/],
  ];
  for (const [text, message] of cases) await assert.rejects(readEvents(chunksOf(text), reference), message);
});

test("packing keeps journeys whole, unfinished ones included", async () => {
  const journeys = await readEvents(
    chunksOf(recorded("failures/horizon-too-short/output_events.xml.gz")),
    reference,
  );
  assert.equal(traceOf(reference, journeys).arrival.filter(Number.isFinite).length, 39);
  assert.deepEqual(await unpackJourneys(packJourneys(journeys)), journeys);
});
