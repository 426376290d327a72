// What a table's words mean: who may use a link, units, and cells that carry nothing.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertClose, fixture } from "../support/harness.ts";
import { imported } from "./support.ts";

const KM = { lengthUnit: "km", speedUnit: "km/h" };
const TNTP = { timeUnit: "s", lengthUnit: "km" };

/** A case's files, with `from` replaced in the one that is named. */
function caseOf(name, file, from, to) {
  const at = fixture(`cases/${name}`);
  const files = Object.fromEntries(
    readdirSync(at).map((file) => [file, readFileSync(join(at, file), "utf8")]),
  );
  if (file === undefined) return files;
  const text = files[file].replace(from, to);
  assert.notEqual(text, files[file]);
  return { ...files, [file]: text };
}
const idsOf = async (files, options) => (await imported(files, options)).edges.id.join(" ");
const refused = (files, message, options) =>
  assert.rejects(imported(files, options), { name: "InputError", message });

test("cars keep off a railway or a footway, though no uses are listed", async () => {
  const options = { ...KM, defaultSpeed: 40 };
  const { edges, dropped } = await imported(caseOf("tram-track"), options);
  assert.deepEqual(edges.id, ["road1", "road2"]);
  assert.match(dropped.join(), /^1 links: their type is a railway/);
  const withType = (type) => idsOf(caseOf("tram-track", "link.csv", "tram", type), options);
  for (const type of ["Light Rail", "railway", "SIDEWALK", "footway", "cycletrack"])
    assert.equal(await withType(type), "road1 road2", type);
  for (const type of ["track", "living_street", "trailer park road"])
    assert.equal(await withType(type), "road1 road2 track", type);
});

test("a use means what its group or its definition says", async () => {
  assert.equal(await idsOf(caseOf("gmns-use-group")), "b c d");
  const withUses = (uses) => {
    const files = caseOf("gmns-use-group", "link.csv", "nonmotorized", `"${uses}"`);
    files["use_group.csv"] += 'slow,"nonmotorized, slow"\neveryone,"slow, auto"\nvehicles,"bike, bus"\n';
    files["use_definition.csv"] += "pkw,1.2,1\nlkw,1,2\nkerb,0,0\n";
    return files;
  };
  for (const uses of ["bike, parking", "slow", "vehicles", "lkw, kerb", "hov2", "bus only", "BUS;taxi"])
    assert.equal(await idsOf(withUses(uses)), "b c d", uses);
  for (const uses of [
    "everyone",
    "pkw",
    "ALL",
    "bike auto",
    "['walk', 'auto']",
    "hovercraft, sov",
    "motor vehicles",
  ])
    assert.equal(await idsOf(withUses(uses)), "a b c d", uses);
  for (const uses of ["bike, zeppelin", "no cars"])
    await refused(withUses(uses), /link\.csv:2: the use "(zeppelin|no cars)" is not known/);
});

test("a movement's uses have the same groups", async () => {
  const files = caseOf("gmns-use-group", "link.csv", "nonmotorized", "auto");
  files["use_group.csv"] += "active,nonmotorized\n";
  files["movement.csv"] = "node_id,ib_link_id,ob_link_id,allowed_uses\n2,a,d,active\nNaN,b,c,NaN\n";
  assert.deepEqual((await imported(files)).turns, { from: ["b"], to: ["c"] });
});

test("closing the only link that a junction allows does not lift its bans", async () => {
  const turnsWith = async (uses) => {
    const { turns } = await imported(
      {
        "links.csv": `id,from,to,fftt,allowed_uses\nin,O,M,60,\nleft,M,D,60,${uses}\nright,M,D,60,\nround,O,D,300,\n`,
        "turns.csv": "from,to\nin,left\n",
        "trips.csv": "origin,dest,depart\nO,D,0\n",
      },
      {},
    );
    return turns.to;
  };
  assert.deepEqual(await turnsWith("auto"), ["left"]);
  assert.deepEqual(await turnsWith("walk"), []);
});

test("an undirected link is two-way, whatever other link runs against it", async () => {
  assert.equal(await idsOf(caseOf("gmns-two-way")), "a a:r b c d");
  const besideW = (row) => idsOf(caseOf("gmns-two-way", "link.csv", "true,1,5,0,0,walk", row));
  assert.equal(await besideW("false,1,5,0,0,walk"), "a a:r b c d");
  assert.equal(await besideW("true,1,50,1,1800,auto"), "a a:r w b c d");
  assert.equal(await besideW("false,1,50,1,1800,auto"), "a w b c d");
});

const units = caseOf("demand-units");
const withDemand = (text) => ({ "edges.csv": units["edges.csv"], "demand.csv": text });
const departing = (heading, cell) => withDemand(`origin,dest,${heading}\nO,D,${cell}\n`);

test("a rate is kept up over its window", async () => {
  for (const [text, agents, options] of [
    [units["vehh.csv"], 250],
    ["origin,dest,start,end,flow_vph\nO,D,7:00,7:15,1000\n", 250],
    ["origin,dest,start,end,Volume veh/h\nO,D,7:00,7:15,1000\n", 250],
    ["origin,dest,begin (min),end (min),Volume [veh/15 min]\nO,D,0,60,10\n", 40],
    ["origin,dest,flow (vph)\nO,D,100\n", 50, { period: 1800 }],
    ["origin,dest,trips (per day)\nO,D,240\n", 10],
    ["origin,dest,flow (veh)\nO,D,100\n", 100, { period: 1800 }],
    ["veh/h,O,D\nO,0,100\nD,0,0\n", 25, { period: 900 }],
  ])
    assert.equal((await imported(withDemand(text), options)).agents.id.length, agents, text);
});

test("a departure is in the unit of its cell, or else of its heading", async () => {
  for (const [files, seconds] of [
    [withDemand(units["ms.csv"]), 60],
    [withDemand(units["hhmm.csv"]), 27_000],
    [departing("depart_ms", "1500"), 1.5],
    [departing("departMin", "2"), 120],
    [departing("departures", "2"), 2],
    [departing("depart_hhmmss", "73015"), 27_015],
    [departing("depart (hh:mm)", "7:30"), 27_000],
    [departing("depart (mm:ss)", "7:30"), 450],
    [departing("depart (h)", "7:30"), 27_000],
    [departing("depart (min)", "0:00:30"), 30],
    [departing("depart (minutes after midnight)", "450"), 27_000],
    [departing("depart (h)", "90 s"), 90],
    [departing("depart", "1e2"), 100],
  ])
    assert.deepEqual((await imported(files)).agents.depart, [seconds], files["demand.csv"]);
});

test("a unit of demand that is unknown or ambiguous is refused", async () => {
  await refused(withDemand(units["minclock.csv"]), /demand\.csv:2: "0:30" in "depart \(min\)" is ambiguous/);
  await refused(departing("depart (ticks)", "5"), /demand\.csv:1: "ticks" in .* not a known unit of time/);
  await refused(departing("depart", "7:30 PM"), /demand\.csv:2: "7:30 PM" .* not in a known unit of time/);
  await refused(departing("depart (hhmm)", "0775"), /demand\.csv:2: "0775" .* not a time of that form/);
  await refused(departing("depart (hh:mm)", "7.30"), /not a time of that form/);
  await refused(departing("trips (1000s)", "5"), /demand\.csv:1: "1000s" in .* not a known unit of trips/);
  await refused(departing("depart,flow (veh/h)", "0,5"), /is a rate, and a departure has no window/);
});

test("a link's cell may state its own unit, which wins over the column's", async () => {
  const speeds = async (files, options) => {
    const { edges, agents } = await imported(files, { lengthUnit: "km", ...options });
    assert.equal(agents.id.length, 20);
    return edges.speed.map((speed) => Math.round(speed * 3.6 * 1000) / 1000);
  };
  for (const options of [{ speedUnit: "mph" }, { speedUnit: "km/h" }, {}])
    assert.deepEqual(await speeds(caseOf("speed-with-unit"), options), [40.234, 56.327]);
  const changed = (to) => caseOf("speed-with-unit", "link.csv", "1.5,1,35 mph", to);
  assert.deepEqual(await speeds(changed("1.5,1,35"), KM), [40.234, 35]);
  assertClose((await imported(changed("500m,1,36km/h"), KM)).edges.fftt[1], 50);
  await refused(changed("1.5,1,35"), /does not state its unit of speed/, { lengthUnit: "km" });
  await refused(changed("1.5,1,35 knots"), /link\.csv:3: "35 knots" .* not in a known unit of speed/, KM);
});

test("a heading's unit is not passed over for the one in config.csv", async () => {
  const headed = (from, to) => caseOf("gmns-nan", "link.csv", from, to);
  await refused(headed("length", "length (yd)"), /says "yd", which is not a known unit of length/);
  assertClose((await imported(headed("free_speed", "FreeSpeedMph"))).edges.speed[0], 50 * 0.44704);
});

test("links that take no time are refused, unless their speeds give one", async () => {
  await refused(caseOf("all-zero-times"), /x_net\.tntp: every link has a free-flow time of 0/, TNTP);
  await refused(
    caseOf("all-zero-times", "x_net.tntp", "1800\t1\t0", "1800\t1\t60"),
    /over 90% of the network's length/,
    TNTP,
  );
  const edges = "from,to,fftt,length_m,speed_kmh\nO,D,0,100,36\n";
  assert.deepEqual((await imported({ ...departing("depart", "0"), "edges.csv": edges })).edges.fftt, [10]);
});

test("rows with no trips are skipped and counted", async () => {
  const { agents, dropped } = await imported(caseOf("blank-cells"), KM);
  assert.deepEqual(
    [agents.id.length, dropped],
    [20, ["2 rows of demand: their number of trips is blank or 0"]],
  );
  const other = await imported(caseOf("blank-cells", "demand.csv", /$/, "1,99,0,0\n2,1,0,NaN\n"), KM);
  assert.deepEqual([other.agents, other.report.dropped[0].count], [agents, 4]);
  await refused(caseOf("blank-cells", "demand.csv", "20", ""), /no trip is left/, KM);
});

test("NaN is a missing value", async () => {
  const { edges, instance } = await imported(caseOf("gmns-nan"));
  assert.deepEqual([edges.id[0], edges.lanes[0], edges.capacity], ["a", 1, [null, 1800, 1800, 1800]]);
  assert.equal((await imported(caseOf("gmns-nan", "link.csv", /NaN/g, ""))).instance.hash, instance.hash);
  assert.equal((await imported(caseOf("gmns-nan", "link.csv", /true/g, "NaN"))).instance.hash, instance.hash);
});

test("an empty field of a TNTP link keeps its place", async () => {
  for (const separator of ["\t", ",", ";"]) {
    const files = caseOf("tntp-empty-field");
    files["x_net.tntp"] = files["x_net.tntp"].replaceAll("\t", separator);
    const { edges, agents, dropped } = await imported(files, TNTP);
    assert.deepEqual(
      [edges.fftt, agents.id.length, dropped],
      [[70, 80], 10, ["1 links: their capacity is 0"]],
    );
  }
  const noCapacities = caseOf("tntp-empty-field", "x_net.tntp", /1800/g, "");
  assert.deepEqual((await imported(noCapacities, TNTP)).edges.fftt, [70, 80]);
  const blankTrips = await imported(caseOf("tntp-empty-field", "x_trips.tntp", "3 :", "2 : ; 3 :"), TNTP);
  assert.deepEqual(
    [blankTrips.agents.id.length, blankTrips.dropped[1]],
    [10, "1 cells of demand: their number of trips is blank"],
  );
});

test("a zone whose only link is dropped loses its trips, and is not unknown", async () => {
  const lost = "2 trips: no link for cars reaches their origin or destination";
  const tntp = caseOf("tntp-empty-field", "x_net.tntp", "\t3\t1\t0", "\t3\t4\t0");
  tntp["x_net.tntp"] = tntp["x_net.tntp"].replace("NODES> 3", "NODES> 4");
  tntp["x_trips.tntp"] = "Origin 1\n3 : 100; 4 : 2;\n";
  assert.ok((await imported(tntp, TNTP)).dropped.includes(lost));
  const tables = {
    "edges.csv": "from,to,fftt,allowed_uses\nO,D,60,auto\nD,park,60,walk\n",
    "od.csv": "origin,dest,count\nO,D,100\nO,park,2\n",
  };
  assert.ok((await imported(tables)).dropped.includes(lost));
});

test("two TNTP files whose names are swapped are told apart", async () => {
  const files = caseOf("tntp-empty-field");
  const swapped = { "x_net.tntp": files["x_trips.tntp"], "x_trips.tntp": files["x_net.tntp"] };
  assert.equal((await imported(swapped, TNTP)).instance.hash, (await imported(files, TNTP)).instance.hash);
});
