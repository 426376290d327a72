import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, folder, tabenchJson } from "../support/harness.ts";
import { ENDS, NETWORK, routes } from "./import/sumo/support.ts";
import { imported, instanceAt, instanceOf } from "./support.ts";

const KM = { lengthUnit: "km", speedUnit: "km/h" };
const OD = "origin,dest,count\nO,D,10\n";
const tables = (heading, ...cells) => ({
  "edges.csv": `id,from,to,fftt,lanes,${heading}\na,O,M,60,2,${cells[0]}\nb,M,D,60,,${cells[1]}\nc,O,D,200,3,${cells[2]}\n`,
  "od.csv": OD,
});
const PUBLISHED =
  "profile: published\ndt: 300\nn_intervals: 16\ndeparture_quantum: 1\nbacklog_bound: 600\n" +
  "floor_seconds: 15\nseparation_factor: 5\nreplay_deadline_s: 240\n";
const listed = (a, b, more = "") => `edges:
  - { id: a, tail: O, head: M, fftt: 60, lanes: 1${a} }
  - { id: b, tail: M, head: D, fftt: 60, lanes: 1${b} }
  - { id: c, tail: O, head: D, fftt: 200, lanes: 1, speed: 20 }
flows: [{ origin: O, dest: D, count: 2, every: 1 }]
${more}`;

test("roads of 9,000 and of 900 an hour are two instances", async () => {
  const read = (name) => readFileSync(fixture("cases/capacity", name), "utf8");
  const wide = await imported(fixture("cases/capacity"), KM);
  const link = read("link.csv").replaceAll("9000", "900");
  const narrow = await imported(
    { "link.csv": link, "node.csv": read("node.csv"), "demand.csv": read("demand.csv") },
    KM,
  );
  assert.deepEqual([...wide.edges.capacity, ...narrow.edges.capacity], [9000, 9000, 900, 900]);
  assert.notEqual(wide.instance.hash, narrow.instance.hash);
});

test("a table's capacity is the link's, GMNS's is one lane's, and a heading may say otherwise", async () => {
  const sizes = async (heading, gmns) => {
    const files = tables(heading, 1500, 4000, "");
    if (gmns)
      files["edges.csv"] = files["edges.csv"].replace("id,from,to", "link_id,from_node_id,to_node_id");
    const { edges } = await imported(files);
    return [...edges.capacity, ...edges.lanes];
  };
  const [whole, byLane] = [
    [1500, 4000, null, 2, 2, 3],
    [3000, 4000, null, 2, 1, 3],
  ];
  for (const heading of ["capacity", "Capacity (veh/h)", "capacity_vph", "CAP [1/h]"])
    assert.deepEqual(await sizes(heading), whole, heading);
  for (const heading of ["Capacity (veh/h/lane)", "capacity_per_lane", "capacity [vphpl]", "cap (pc/h/ln)"])
    assert.deepEqual(await sizes(heading), byLane, heading);
  assert.deepEqual(await sizes("capacity", true), byLane);
  for (const heading of ["link_capacity", "capacity (all lanes)"])
    assert.deepEqual(await sizes(heading, true), whole, heading);
});

test("capacities that cannot be vehicles an hour are refused, and placeholders are not used", async () => {
  for (const [files, message] of [
    [
      tables("capacity (veh/day)", 15000, 40000, 9000),
      /edges\.csv: the heading .* names another unit.*--lane-capacity/,
    ],
    [tables("capacity (veh/15min)", 450, 450, 900), /names another unit/],
    [tables("capacity", 1.8, 3.6, 1.8), /the median capacity is only 1\.8/],
    [tables("capacity", 1800, -1, 1800), /edges\.csv:3: the capacity is -1/],
  ])
    await assert.rejects(imported(files), { name: "InputError", message });
  for (const value of [0, 1]) {
    const { edges, report } = await imported(tables("capacity", value, value, value));
    assert.deepEqual([edges.id.length, edges.capacity], [3, undefined]);
    assert.ok(report.notes.some(({ text }) => text.includes("placeholder")));
  }
});

test("lane_capacity and the published profile only count lanes, and new writes the key only when asked", async () => {
  const files = tables("capacity", 0, 4000, 1800);
  const { edges, report } = await imported(files, { laneCapacity: 1000 });
  assert.deepEqual([edges.lanes, edges.capacity], [[2, 4, 3], undefined]);
  assert.match(readFileSync(report.file, "utf8"), /lane_capacity: 1000/);
  assert.doesNotMatch(readFileSync((await imported(files)).report.file, "utf8"), /capacity/);

  const perLane = await imported(tables("capacity (veh/h/lane)", 0, 4000, 1800), { laneCapacity: 1000 });
  assert.deepEqual(perLane.edges, edges);

  const text = `${PUBLISHED}import: { format: csv, network: edges.csv, demand: od.csv }`;
  const { data } = await instanceAt(join(folder({ ...files, "s.yaml": text }), "s.yaml"));
  assert.deepEqual([data.edges.lanes, data.edges.capacity, data.unscored], [[2, 2, 3], undefined, undefined]);
});

test("capacity 0 closes an imported link, and a zone that it cuts off loses its trips", async () => {
  const files = {
    ...tables("capacity", 0, 0, 1800),
    "od.csv": `${OD}M,D,0.5\n`,
    "turns.csv": "from,to\na,b\n",
  };
  const { edges, dropped, unscored } = await imported(files);
  assert.deepEqual([edges.id, edges.capacity, unscored.dropped], [["c"], [1800], 0.5]);
  assert.equal(dropped[0], "2 links: their capacity is 0");
});

test("listed edges may have capacities, and 0 closes one with its turns", async () => {
  assert.deepEqual((await instanceOf(listed("", ", capacity: 900"))).data.edges.capacity, [null, 900, null]);
  const { edges, turns } = (await instanceOf(listed(", capacity: 0", "", "turns: [[a, b]]"))).data;
  assert.deepEqual(
    [edges.id, edges.speed, edges.capacity, turns.from],
    [["b", "c"], [13.89, 20], undefined, []],
  );
});

for (const [what, text, message] of [
  ["a negative capacity", listed(", capacity: 0", ", capacity: -5"), /s\.yaml:3: Edge "b" has capacity -5/],
  ["a factor of 0", listed("", "", "capacity_factor: 0"), /s\.yaml:6: capacity_factor is 0/],
  [
    "a published capacity",
    listed("", ", capacity: 0", PUBLISHED),
    /s\.yaml:3: The published profile has no capacity\./,
  ],
  [
    "a published factor",
    listed("", "", `capacity_factor: 1\n${PUBLISHED}`),
    /s\.yaml:6: .* has no capacity_factor/,
  ],
]) {
  test(`refused: ${what}`, async () => {
    const cwd = folder({ "s.yaml": text });
    assert.match((await tabenchJson(["build", "s.yaml", "--dry-run"], { cwd, code: 2 })).error, message);
  });
}

test("new takes the factor, but not for a SUMO network", async () => {
  const cwd = folder(tables("capacity", 900, 900, 900));
  await tabenchJson(["new", "s.yaml", "--from", ".", "--capacity-factor", "0.25"], { cwd });
  assert.equal((await instanceAt(join(cwd, "s.yaml"))).settings.capacity_factor, 0.25);
  const files = { "n.net.xml": NETWORK, "t.rou.xml": routes(`<trip id="t" depart="0" ${ENDS}/>`) };
  await assert.rejects(imported(files, { capacityFactor: 0.25 }), /cannot scale a SUMO network/);
});
