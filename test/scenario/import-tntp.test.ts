import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertClose, SHARED, withoutShared } from "../support/harness.ts";
import { imported } from "./support.ts";

const NET = `<NUMBER OF ZONES> 2\t\t
<NUMBER OF NODES> 4
<FIRST THRU NODE> 3
<NUMBER OF LINKS> 5
<ORIGINAL HEADER>~ Tail Head Capacity Length (km) Free Flow Time (min) ;
<END OF METADATA>

~\tinit_node\tterm_node\tcapacity\tlength\tfree_flow_time\tb\tpower\tspeed\ttoll\tlink_type\t;
\t1\t3\t999999\t0.5\t0\t0.15\t4\t0\t0\t1\t;
\t3\t4\t3700\t1.5\t1.5\t0.15\t4\t0\t25\t1\t;
\t3\t4\t500\t9\t1\t0.15\t4\t0\t0\t1\t;
\t4\t2\t1800\t1\t2\t0.15\t4\t0\t0\t1\t;
\t4\t3\t1800\t1\t2\t0.15\t4\t0\t0\t1;
`;
const TRIPS = `<NUMBER OF ZONES> 2
<TOTAL OD FLOW> 17.4
<END OF METADATA>
~ a comment

Origin \t1
    1 :      3.0;     2 :     10.4;
Origin 2
1:4;
`;
const DROP = { unroutable: "drop" };
const files = (net = NET, trips = TRIPS) => ({ "t_net.tntp": net, "t_trips.tntp": trips });

test("links, centroids and trips, with each change reported", async () => {
  const { edges, centroids, agents, dropped, report } = await imported(files(), DROP);
  assert.deepEqual(edges.id, ["1_3", "3_4", "3_4_2", "4_2", "4_3"]);
  assert.deepEqual(
    [edges.fftt, edges.lanes],
    [
      [0.01, 90, 60, 120, 120],
      [32, 2, 1, 1, 1],
    ],
  );
  [13.89, 1500 / 90, 50].forEach((speed, i) => assertClose(edges.speed[i], speed));
  assert.deepEqual(edges.capacity, [999_999, 3700, 500, 1800, 1800]);
  assert.deepEqual(centroids, ["1", "2"]);
  assert.deepEqual(
    agents.depart,
    Array.from({ length: 10 }, (_, i) => 360 * i),
  );
  assert.deepEqual(dropped, [
    "1 tolls: routes are scored by time alone",
    "3 trips: they start and end in the same zone",
    "4 trips: no allowed route leads to their destination",
  ]);
  const notes = report.notes.map(({ text }) => text).join("\n");
  for (const note of [
    /"1_3": a zero free-flow time became 0.01 s/,
    /"3_4_2": the speed was brought/,
    /cut to 32/,
    /10\.40 scaled trips became 10/,
  ]) {
    assert.match(notes, note);
  }
});

test("files as people save them give the clean files' hash", async () => {
  const { instance } = await imported(files(), DROP);
  for (const save of [
    (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
    (text) => `My network, 2024\n\n${text.toLowerCase().replaceAll("\n", "\n\n")}`,
    (text) => text.replaceAll("\t", "  "),
    (text) => text.replaceAll("\t", ","),
    (text) => text.replaceAll("\t", ";").replace(/(\d)\.(\d)/g, "$1,$2"),
    (text) => text.replace(/[^\t\n]+/g, '"$&"'),
  ]) {
    assert.equal(
      (await imported(files(save(NET), save(TRIPS)), DROP)).instance.hash,
      instance.hash,
      String(save),
    );
  }
});

for (const [what, given, message, options] of [
  ["links cut in a row", files(NET.slice(0, -12)), /t_net\.tntp:13: this link has \d of its 10 values/],
  [
    "a value missing from the first row",
    files(NET.replace("999999\t", "")),
    /t_net\.tntp:9: this link has 9 of its 10 values/,
  ],
  ["links cut between rows", files(NET.replace(/.*\n$/, "")), /t_net\.tntp:12: the file ends after 4 links/],
  ["trips cut in a cell", files(NET, TRIPS.slice(0, -3)), /t_trips\.tntp:9: "1:" is not "ZONE : TRIPS;"/],
  [
    "trips cut between rows",
    files(NET, TRIPS.slice(0, -5)),
    /t_trips\.tntp:8: the file ends after 13\.4 trips/,
  ],
  ["an unknown node", files(NET.replace("\t4\t3\t", "\t4\t33\t")), /t_net\.tntp:13: node "33" is unknown/],
  ["an unknown zone", files(NET, TRIPS.replace("1:4", "9:4")), /t_trips\.tntp:9: "9" is an unknown node/],
  ["a missing column", files(NET.replace("\tcapacity", "")), /t_net\.tntp:8: there is no column "capacity"/],
  ["a negative time", files(NET.replace("1.5\t1.5", "1.5\t-1")), /t_net\.tntp:10: the time is -1/],
  ["no units", files(NET.replace(/ \(\w+\)/g, "")), /Give --time-unit .* and --length-unit/],
  ["a wrong unit", files(), /implausible.*--time-unit min/, { timeUnit: "s" }],
]) {
  test(`refused: ${what}`, () => assert.rejects(imported(given, options), { name: "InputError", message }));
}

test("the public networks", { skip: withoutShared }, async () => {
  const at = (name) => join(SHARED, "networks", name);
  const sizes = ({ edges, agents, centroids, coordinates }) => [
    edges.id.length,
    agents.id.length,
    centroids?.length,
    coordinates.geographic,
  ];
  await assert.rejects(imported(at("sioux-falls")), /Give --time-unit/);
  assert.deepEqual(sizes(await imported(at("sioux-falls"), { timeUnit: 36, scale: 0.07 })), [
    76,
    25_242,
    undefined,
    true,
  ]);
  assert.deepEqual(sizes(await imported(at("anaheim"), { scale: 0.5 })), [914, 52_347, 38, true]);
  const chicago = await imported(at("chicago-sketch"), { scale: 0.01 });
  assert.deepEqual(sizes(chicago), [2950, 11_375, 387, false]);
  assert.equal(chicago.edges.fftt.filter((fftt) => fftt === 0.01).length, 774);
  assert.deepEqual(chicago.dropped, ["123414 trips: they start and end in the same zone"]);
});

test("beside decimal commas, a point that may mark thousands is refused", async () => {
  const net = NET.replace("3700\t1.5\t1.5", "3.700\t1,5\t1,5");
  await assert.rejects(imported(files(net), DROP), /t_net\.tntp:10: "3.700" is ambiguous/);
  const trips = "<END OF METADATA>\nOrigin 1\n1 : 1.003; 2 : 10,4;\n";
  await assert.rejects(imported(files(NET, trips), DROP), /t_trips\.tntp:3: "1.003" is ambiguous/);
});
