import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { Sources } from "../../src/formats/sources.ts";
import { readPlans, readSeedPlans, writePlansCsv } from "../../src/scenario/plans.ts";
import { fixture, folder } from "../support/harness.ts";
import { instanceAt, instanceOf } from "./support.ts";

/** One road of these edges, and two agents along it. */
function road(ids, more = {}) {
  const edges = ids.map((id, i) => ({ id, tail: `n${i}`, head: `n${i + 1}`, fftt: 10, lanes: 1 }));
  return instanceOf(
    JSON.stringify({ edges, flows: [{ origin: "n0", dest: `n${ids.length}`, count: 2, every: 5 }], ...more }),
  );
}
const read = (name, data, instance) =>
  readPlans(new Sources(), join(folder({ [name]: data }), name), instance);
const plansOn = (route) => ({ agent: ["v0", "v1"], depart: [0, 5], route: [route, route] });

test("CSV, SUMO and MATSim files give the same plans, gzipped or not", async () => {
  const instance = await road(["a", "b"]);
  const person = (id, end) =>
    `<person id="${id}"><plan selected="yes"><activity type="home" link="a" end_time="${end}"/><leg mode="car"><route type="links">a b</route></leg></plan></person>`;
  for (const text of [
    "agent,depart,route\nv0,0,a b\nv1,5,a b\n",
    "Edges;Vehicle ID;Departure\r\na|b;v0;0:00\r\n a  b ;v1;0:00:05\r\n",
    '<!-- no <population> here --><routes><route id="r" edges="a b"/><vehicle id="v0" depart="0" route="r"/><vehicle id="v1" depart="5"><route edges="a b"/></vehicle></routes>',
    `<?xml version="1.0"?>\n<population>${person("v0", "01:00:00")}${person("v1", "01:00:05")}</population>`,
  ]) {
    assert.deepEqual(await read("plans", text, instance), plansOn(["a", "b"]));
    assert.deepEqual(await read("plans.gz", gzipSync(text), instance), plansOn(["a", "b"]));
  }
});

test("any id comes back as typed", async () => {
  const ids = ["-1#0", "1 100002", '"q"', 'say "hi"', "a&b,c;d", "道路", "=x", " pad "];
  for (const route of [ids, ids.toReversed()]) {
    assert.deepEqual(await read("p.csv", writePlansCsv(plansOn(route)), await road(route)), plansOn(route));
  }
});

test("ids with spaces need no quotes where the walk tells them apart", async () => {
  const { route } = await read(
    "p.csv",
    "agent,depart,route\nv0,0,1 2 2 3 3\nv1,5,1 2 9\n",
    await road(["1 2", "2 3", "3", "2", "1"]),
  );
  assert.deepEqual(route, [
    ["1 2", "2 3", "3"],
    ["1", "2", "9"],
  ]);
});

test("a bad file is refused with its line", async () => {
  const instance = await road(["a"]);
  await assert.rejects(
    read("p.csv", "agent,depart\nv0,0\n", instance),
    /p\.csv:1: there is no column "route"/,
  );
  await assert.rejects(
    read("p.csv", "agent,depart,route\nv0,0,a\nTotal,0,\n", instance),
    /p\.csv:3: this row has no route/,
  );
  await assert.rejects(read("p.xml", '<population>\n<person id="v0">', instance), {
    name: "InputError",
    message: /p\.xml:2: /,
  });
});

test("a folder gives one set of plans for each seed, in the list's order", async () => {
  const instance = await road(["a"], { seed_list: [42, 4, 3, 2, 1] });
  const files = Object.fromEntries(
    [1, 2, 3, 4, 42].map((seed) => [`seed-${seed}.csv`, `agent,depart,route\nv0,${seed},a\n`]),
  );
  const readAll = (files) => readSeedPlans(new Sources(), folder(files), instance);
  assert.deepEqual(
    (await readAll(files)).map(({ depart }) => depart[0]),
    [42, 4, 3, 2, 1],
  );
  await assert.rejects(readAll({ ...files, "seed-4.xml": "" }), /has both seed-4\.csv and seed-4\.xml/);
  await assert.rejects(readAll({}), /has no plans for seed 42/);
});

test("departures in plans have the units that a demand's have", async () => {
  const instance = await road(["a", "b"]);
  const timed = (heading, cell) =>
    read("p.csv", `agent,${heading},route\nv0,0,a b\nv1,${cell},a b\n`, instance);
  assert.deepEqual(await timed("depart (ms)", "5000"), plansOn(["a", "b"]));
  await assert.rejects(timed("depart (min)", "0:05"), /p\.csv:3: .* is ambiguous/);
  await assert.rejects(timed("depart (steps)", "5"), /p\.csv:1: .* not a known unit of time/);
});

test("plans in UTF-16 are read", async () => {
  const bytes = Buffer.from(`\ufeff${writePlansCsv(plansOn(["a", "ü"]))}`, "utf16le");
  assert.deepEqual(await read("p.csv", bytes, await road(["a", "ü"])), plansOn(["a", "ü"]));
});

test("MATSim plans of version 4 list the nodes between a route's first and last link", async () => {
  const at = fixture("cases/matsim-v4-plans");
  assert.deepEqual(await readPlans(new Sources(), join(at, "p.xml"), await instanceAt(join(at, "s.yaml"))), {
    agent: ["p"],
    depart: [21_600],
    route: [["a", "b"]],
  });

  const links = ["a 1 2", "b 2 3", "c 3 4", "d 4 5", "e 2 4", "f 2 4"].map((link) => link.split(" "));
  const instance = await instanceOf(
    JSON.stringify({
      edges: links.map(([id, tail, head]) => ({ id, tail, head, fftt: 30, lanes: 1 })),
      agents: [{ id: "p", origin: "1", dest: "5", depart: 0 }],
    }),
  );
  const routeOf = async (nodes, end = 'link="d"') => {
    const leg = `<leg mode="car"><route>${nodes}</route></leg>`;
    const text = `<plans>\n<person id="p"><plan><act link="a" end_time="0"/>${leg}<act ${end}/></plan></person></plans>`;
    return (await read("p.xml", text, instance)).route[0];
  };
  assert.deepEqual(await routeOf(" 2 3\t4 "), ["a", "b", "c", "d"]);
  assert.deepEqual(await routeOf(" ", 'link="a"'), ["a"]);
  await assert.rejects(routeOf("2 4"), /p\.xml:2: .*2 links lead from node "2" to node "4"/);
  await assert.rejects(
    routeOf("2 5"),
    /p\.xml:2: .*no link leads from node "2" to node "5"\)\. Mend the route\.$/,
  );
  await assert.rejects(routeOf("2 3 4", 'x="0" y="0"'), /p\.xml:2: .*needs a link on the activities/);
});
