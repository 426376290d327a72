import assert from "node:assert/strict";
import { test } from "node:test";
import { dryRun } from "../../../src/pipeline/build.ts";
import { exampleTask } from "../../support/count-task.ts";
import { fixture, tabenchJson } from "../../support/harness.ts";

const hashOf = async (changes) => (await dryRun(exampleTask(changes))).instance_hash;
const swap = (from, to) => (text) => {
  assert.ok(text.search(from) >= 0, `no ${from}`);
  return text.replace(from, to);
};
const append = (more) => (text) => text + more;
const withKey = (line, files) => ({ "bypass.yaml": append(`${line}\n`), ...files });
const additional = (body) =>
  withKey("additional: more.xml", { "more.xml": `<additional>\n${body}</additional>` });
const ROUTES =
  "fromTaz,toTaz,route_edges\nwest,east,west bypass east\nwest,town,west exit\ntown,east,entry east\n";

test("the hash covers all that bears on a score", async () => {
  const hashes = await Promise.all(
    [
      {},
      { "bypass.net.xml": swap('speed="20.00"', 'speed="21.00"') },
      { "zones.taz.xml": swap('<tazSink id="exit"', '<tazSink id="bypass"') },
      { "prior.csv": swap("400", "401") },
      { "counts.csv": swap("mon,west,742", "mon,west,743") },
      { "counts.csv": swap("thu,west,790", "thu,west,791") },
      { "bypass.yaml": swap("od_end_time: 3600", "od_end_time: 3300") },
      { "bypass.yaml": swap(/, tue(.*\n.*)wed/, "$1tue, wed") },
      withKey("seed: 1"),
      withKey("routes: routes.csv", { "routes.csv": ROUTES }),
      additional('<vType id="DEFAULT_VEHTYPE" length="7"/>'),
    ].map(hashOf),
  );
  assert.equal(new Set(hashes).size, hashes.length);
});

test("how a task is written down does not change its hash", async () => {
  const clean = await hashOf({});
  const spellings = [
    withKey("other_days: ignore", { "counts.csv": append("fri,west,1\n") }),
    { "bypass.yaml": swap(/od_end_time[^]*/, "") },
    { "bypass.yaml": swap(/\[mon, tue\]/, "[tue, mon]") },
    {
      "bypass.yaml": swap(/od_end_time[^]*/, "config: c.json"),
      "c.json": '{"sim_end_time": 3600, "n_epoch": 5}',
    },
    {
      "bypass.yaml": swap(/\[wed, thu\]/, "{wed: w.csv, thu: t.csv}"),
      "w.csv": "link_id,interval_nVehContrib,speed\nwest,731.0,1\nexit,171,1\nbypass,566,1\neast,815,1\n",
      "t.csv": "Volume\tEdge\n790\tWEST\n186\texit\n872\teast\n",
    },
    { "prior.csv": "origin,destination,trips\ntown,east,400\nwest,town,4e2\nwest,east,400.0\n" },
    additional('<edgeData id="e" period="77" file="/elsewhere.xml"/>'),
  ];
  for (const changes of spellings) assert.equal(await hashOf(changes), clean);
});

test("by default, vehicles depart for as long as they are counted", async () => {
  const timed = (keys) => hashOf({ "bypass.yaml": swap(/od_end_time[^]*/, keys) });
  assert.equal(
    await timed("sensor_start_time: 900"),
    await timed("sensor_start_time: 900\nod_end_time: 4500"),
  );
});

const BUS_LANE = { "bypass.net.xml": swap('id="bypass_0"', '$& allow="bus"') };

test("a lane is open to the class of the task's vehicle type", async () => {
  const buses = additional('<vType id="DEFAULT_VEHTYPE" vClass="bus"/>');
  assert.match(await hashOf({ ...BUS_LANE, ...buses }), /^[0-9a-f]{64}$/);
});

test("a class may have its old name, on a lane or in the vehicle type", async () => {
  const lane = { "bypass.net.xml": swap('id="bypass_0"', '$& allow="public_transport"') };
  const type = (name) => additional(`<vType id="DEFAULT_VEHTYPE" vClass="${name}"/>`);
  assert.match(await hashOf({ ...lane, ...type("bus") }), /^[0-9a-f]{64}$/);
  assert.match(await hashOf({ ...BUS_LANE, ...type("public_transport") }), /^[0-9a-f]{64}$/);
});

// Release 1751f18 made this from the example, with a rerouter, speed 0 on "bypass" and no junction "T1".
test("a certificate still verifies when its task would now be refused", async () => {
  await tabenchJson(["verify", fixture("counts/unvetted-task.tar")]);
});

const REFUSED = [
  [
    additional('<rerouter id="r" edges="west"/>'),
    /more\.xml:2: <rerouter> "r" can divert or remove vehicles/,
  ],
  [additional('<vaporizer id="bypass"/>'), /more\.xml:2: <vaporizer> "bypass" can divert or remove/],
  [
    { "bypass.net.xml": swap("</net>", '<rerouter id="r"/></net>') },
    /net\.xml:\d+: <rerouter> "r" can divert/,
  ],
  [{ "bypass.net.xml": swap('speed="30.00"', 'speed="0"') }, /by edge "west" to edge "east"/],
  [{ "bypass.net.xml": swap(/(?<=id="west_1".*)30\.00/, "0") }, /lane 1 of edge "west" has speed 0/],
  [{ "counts.csv": swap("mon,east", "mno,east") }, /counts\.csv:4: day "mno" is in neither/],
  [{ "prior.csv": append("town,town,1\n") }, /prior\.csv:5: the network has no way from "town" to "town"/],
  [
    withKey("routes: r.csv", { "r.csv": ROUTES.replace("entry east", "entry exit") }),
    /r\.csv:4: the network has no way/,
  ],
  [
    { "zones.taz.xml": swap('"town"', '"R&amp;D"'), "prior.csv": swap(/town/g, "R&D") },
    /cannot write the zone id "R&D"/,
  ],
  [
    { "counts.csv": swap("thu,exit", "thu,exti") },
    /counts\.csv:13: there is no edge "exti".*Did you mean "exit"/,
  ],
  [
    { "counts.csv": append("mon,west,5\n") },
    /counts\.csv:15: sensor "west" is repeated from .*counts\.csv:2/,
  ],
  [{ "counts.csv": swap("742", "-1") }, /counts\.csv:2: -1 is no count/],
  [{ "counts.csv": swap(/(thu,\w+),\d+/g, "$1,0") }, /no vehicle is counted on day "thu"/],
  [{ "bypass.yaml": swap("thu", "thur") }, /there is no day "thur".*Did you mean "thu"/],
  [{ "bypass.yaml": swap("wed", "Tue") }, /bypass\.yaml:9: day "Tue" is given twice/],
  [{ "bypass.yaml": swap(/\[wed, thu\]/, "[]") }, /heldout has no day/],
  [{ "bypass.yaml": swap(/\[wed, thu\]/, "{a: x.csv, b: ./x.csv}") }, /days "a" and "b" have the same file/],
  [{ "bypass.yaml": swap("counts: counts.csv\n", "") }, /these days have no file/],
  [{ "bypass.yaml": swap("zones: zones.taz.xml\n", "") }, /Add zones, routes or both/],
  [{ "bypass.yaml": swap("bypass.net.xml", "zones.taz.xml") }, /zones\.taz\.xml is not a SUMO network/],
  [{ "bypass.yaml": swap("prior.csv", "pin:bo4mob/nothing") }, /pins no file named "bo4mob\/nothing"/],
  [withKey("sim_end_time: 1800"), /bypass\.yaml:12: sensor_end_time must be at most sim_end_time \(1800\)/],
  [withKey("held_out: [fri]"), /held_out.*Did you mean "heldout"/],
  [{ "bypass.net.xml": (text) => text.slice(0, 900) }, /bypass\.net\.xml:\d+: .* It ends too soon/],
  [{ "prior.csv": append("east,west,1\n") }, /prior\.csv:5: zone "east" has no <tazSource>/],
  [{ "prior.csv": append("north,east,1\n") }, /prior\.csv:5: there is no zone "north"/],
  [{ "prior.csv": swap("400", "NaN") }, /prior\.csv:2: a prior flow cannot be NaN/],
  [{ "prior.csv": "fromTaz,toTaz,flow\n" }, /lists no pair/],
  [{ "zones.taz.xml": swap('"entry"', '"Entry"') }, /zones\.taz\.xml:6: "Entry" is spelt "entry"/],
  [withKey("routes: r.csv", { "r.csv": ROUTES.replace("west exit", "") }), /r\.csv:3: there is no route/],
  [
    withKey("routes: r.csv", { "r.csv": ROUTES.replace(/town,east.*/, "") }),
    /prior\.csv:4: the task has no pair/,
  ],
  [additional('<include href="other.xml"/>'), /more\.xml:2: <include> names another file/],
  [
    additional('<vType id="x">\n<param key="device.ssm.file" value="y"/></vType>'),
    /more\.xml:3: <param> names/,
  ],
  [additional('<flow id="f"/>'), /adds traffic that is not in the estimate/],
  [additional('<tlLogic id="B"/>'), /more\.xml:2: mesoscopic SUMO would ignore this signal program/],
  [{ "bypass.yaml": swap("task: counts", "") }, /bypass\.yaml:9: .* Add "task: counts"/],
  [
    withKey("pairs: p.xml", { "p.xml": '<data><tazRelation from="West" to="east"/></data>' }),
    /p\.xml:1: "West" is spelt "west"/,
  ],
  [additional('<personFlow id="f"/>'), /adds traffic/],
  [{ "bypass.net.xml": swap("</net>", '<flow id="f"/></net>') }, /bypass\.net\.xml:\d+: <flow> "f" adds/],
  [
    { "zones.taz.xml": swap(/<tazSink id="east".*/, '$&<tazSink id="exit"/>') },
    /prior\.csv:4: the network has no way from "town" to "east", by edge "entry" to edge "exit"/,
  ],
  [
    { "zones.taz.xml": swap(/<tazSource id="west".*/, '$&<tazSource id="bypass"/>') },
    /prior\.csv:3: .* by edge "bypass" to edge "exit"/,
  ],
  [BUS_LANE, /by edge "west" to edge "east", for the vehicle class "passenger"/],
  [{ "bypass.net.xml": swap('id="west_1"', '$& disallow="bus passenger"') }, /by edge "west" to edge "east"/],
  [additional('<vType id="car"/>'), /no vehicle would have the type "car"/],
];

test("a faulty task is refused, with the place and the remedy", async () => {
  for (const [changes, message] of REFUSED) await assert.rejects(hashOf(changes), { exitCode: 2, message });
});
