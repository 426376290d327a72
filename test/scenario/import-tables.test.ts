import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { assertClose, folder, SHARED, tabench, tabenchJson, withoutShared } from "../support/harness.ts";
import { imported } from "./support.ts";

const PLAIN = {
  "edges.csv": "id,tail,head,fftt,lanes\na,O,M,70.5,2\nb,M,D,60,1\nc,D,O,90,1\n",
  "trips.csv": "id,origin,dest,depart\nx,O,D,0\ny,M,O,10.5\n",
};
const GMNS = {
  "config.csv": "dataset_name,long_length,speed\nt,mile,mph\n",
  "node.csv":
    "node_id,x_coord,y_coord,zone_id,node_type\n11,0,0,1.0,centroid\n12,900,0,1.0,\n13,1800,0,2.0,\n14,900,900,2.0,\n",
  "link.csv": `link_id,from_node_id,to_node_id,directed,length,free_speed,lanes,allowed_uses
1 a,11,12,false,0.5,30,2,auto
b,12,13,true,1,60,1,
c,12,14,true,1,60,1,"bike, auto"
path,13,14,true,1,10,1,walk;bike
loop,13,13,true,1,30,1,
d,14,13,true,1,30,,
`,
  "movement.csv": "mvmt_id,node_id,ib_link_id,ob_link_id\n1,12,1 a,c\n2,12,1 a,c\n3,13,b,path\n",
  "demand.csv": "o_zone_id,d_zone_id,volume\n1,2,3\n1,2,1\n2,1,7\n2,2,5\n",
};
const DROP = { unroutable: "drop" };
const changed = (files, name, from, to) => ({ ...files, [name]: files[name].replace(from, to) });

test("plain tables give their edges and trips as they are", async () => {
  const { edges, agents, dropped } = await imported(PLAIN);
  assert.deepEqual(edges, {
    id: ["a", "b", "c"],
    tail: ["O", "M", "D"],
    head: ["M", "D", "O"],
    fftt: [70.5, 60, 90],
    lanes: [2, 1, 1],
  });
  assert.deepEqual(agents, { id: ["x", "y"], origin: ["O", "M"], dest: ["D", "O"], depart: [0, 10.5] });
  assert.deepEqual(dropped, []);
});

test("files as people save them give the clean files' hash", async () => {
  const saves = [
    (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
    (text) =>
      text
        .replace(/,(?! )/g, ";")
        .replace(/(\d)\.([1-9])/g, "$1,$2")
        .replace("walk;bike", "walk"),
    (text) =>
      `Exported on Monday\n\n${text.replace(/.*/, (header) => header.toUpperCase()).replaceAll("\n", "\n\n")}`,
    (text) => text.replace(/"[^"]*"|[^,\n]+/g, (cell) => (cell[0] === '"' ? cell : `"${cell}"`)),
  ];
  for (const files of [PLAIN, GMNS]) {
    const { instance } = await imported(files, DROP);
    const entries = Object.entries(files);
    const versions = saves.map((save) => entries.map(([name, text]) => [name, save(text)]));
    versions.push(entries.map(([name, text]) => [`${name.toUpperCase()}.gz`, gzipSync(text)]));
    for (const version of versions)
      assert.equal((await imported(Object.fromEntries(version), DROP)).instance.hash, instance.hash);
  }
});

test("files are told apart by their columns, whatever their names", async () => {
  const { report } = await imported({
    "a.csv": PLAIN["trips.csv"],
    "b.csv": PLAIN["edges.csv"],
    "c.csv": "k,v\n",
  });
  assert.deepEqual([report.edges, report.agents, report.unused_files.length], [3, 2, 1]);
});

test("a two-way road gets one edge each way, whether it has one row or two", async () => {
  for (const links of [
    "from,to,fftt,Two way\nA,B,20,yes\nB,C,20,no\n",
    "u,v,fftt,oneway\nA,B,20,False\nB,A,20,False\nB,C,20,True\n",
  ]) {
    const { edges } = await imported({ "edges.csv": links, "od.csv": "origin,dest,count\nA,C,1\n" });
    assert.deepEqual(
      edges.tail.map((tail, i) => tail + edges.head[i]),
      ["AB", "BA", "BC"],
    );
  }
});

test("links with no speed are refused until they are given a default", async () => {
  const files = {
    "edges.csv": "from,to,length_m,speed_kmh\nA,B,100,36\nB,C,100,\n",
    "od.csv": "origin,dest,count\nA,C,1\n",
  };
  await assert.rejects(imported(files), /edges\.csv:3: .*--default-speed/);
  const { edges, report } = await imported(files, { defaultSpeed: 18 });
  assert.deepEqual(edges.fftt, [10, 20]);
  assert.ok(report.notes.some(({ text }) => text.startsWith("1 link with no speed")));
});

test("GMNS: units, undirected links, movements, zones, and a count of all that is dropped", async () => {
  const { edges, turns, centroids, agents, dropped } = await imported(GMNS, DROP);
  assert.deepEqual(
    [edges.id, edges.lanes],
    [
      ["1 a", "1 a:r", "b", "c", "d"],
      [2, 2, 1, 1, 1],
    ],
  );
  edges.fftt.forEach((fftt, i) => assertClose(fftt, [60, 60, 60, 60, 120][i]));
  assertClose(edges.speed[2], 26.8224);
  assert.deepEqual(
    turns.from.map((from, i) => `${from}>${turns.to[i]}`),
    ["1 a>c", "1 a:r>1 a", "c>d"],
  );
  assert.deepEqual(centroids, ["11", "13"]);
  assert.deepEqual([agents.origin, agents.dest.toSorted()], [Array(4).fill("11"), ["13", "13", "13", "14"]]);
  assert.deepEqual(dropped, [
    "1 links: they are closed to cars",
    "1 links: they start and end at the same node",
    "1 movements: they repeat a turn that is kept",
    "1 movements: they use a link that was dropped",
    "5 trips: they start and end in the same zone",
    "7 trips: no allowed route leads to their destination",
  ]);
});

test("node positions tell feet from metres, and stand in for a missing length", async () => {
  const files = {
    "node.csv": "node_id,x_coord,y_coord\n1,-71,42\n2,-71,42.01\n3,-71,42.02\n",
    "link.csv": "link_id,from_node_id,to_node_id,length,free_speed\na,1,2,3700,36\nb,2,3,,36\n",
    "demand.csv": "origin,dest,count\n1,3,2\n",
  };
  await assert.rejects(
    imported(files, { lengthUnit: "m", speedUnit: "km/h" }),
    /3\.3 times as long.*--length-unit ft would fit/,
  );
  assertClose(
    (await imported(files, { lengthUnit: "ft", speedUnit: "km/h" })).edges.fftt[1],
    111.2,
    "fftt",
    1e-3,
  );
});

test("a matrix keeps its total, and each cell and origin stays within one trip", async () => {
  const pairs = ["O,M", "M,D", "O,D", "D,O", "M,O", "D,M"];
  const counts = fc.array(
    fc.integer({ min: 100, max: 9000 }).map((n) => n / 100),
    { minLength: 6, maxLength: 6 },
  );
  const property = fc.asyncProperty(counts, fc.constantFrom(0.1, 0.37, 1, 2.5), async (counts, scale) => {
    const od = `origin,dest,count\n${pairs.map((pair, i) => `${pair},${counts[i]}\n`).join("")}`;
    const { agents } = await imported(
      { "edges.csv": PLAIN["edges.csv"], "od.csv": od },
      { scale, period: 600 },
    );
    for (const prefix of ["", "O", "M", "D", ...pairs]) {
      const share =
        scale * counts.reduce((sum, count, i) => sum + (pairs[i].startsWith(prefix) ? count : 0), 0);
      const made = agents.origin.filter((origin, i) =>
        `${origin},${agents.dest[i]}`.startsWith(prefix),
      ).length;
      assert.ok(Math.abs(made - share) <= (prefix ? 1 : 0.5) + 1e-9, `${prefix}: ${made} for ${share}`);
    }
    assert.ok(
      agents.depart.every((t, i) => Number.isInteger(t) && t < 600 && t >= (agents.depart[i - 1] ?? 0)),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test("a square matrix gives the same agents as its cells listed", async () => {
  const withDemand = (od) => imported({ "edges.csv": PLAIN["edges.csv"], "od.csv": od });
  const { instance } = await withDemand("origin,dest,count\nO,M,2\nO,D,1.5\nD,O,4\n");
  for (const od of [
    ",O,M,D\nO,0,2,1.5\nM,,,\nD,4,0,0\n",
    "Morning peak;;;\norigin;O;M;D\nO;0;2;1,5\nM;0;0;0\nD;4;0;0\n",
  ]) {
    assert.equal((await withDemand(od)).instance.hash, instance.hash);
  }
  await assert.rejects(
    withDemand(",O,M,D\nO,0,2,1\nM,0,0,0\n"),
    /od\.csv:3: "D" needs both a row and a column/,
  );
});

test("a time beside a count is no departure, and is reported as unused", async () => {
  const { agents, report } = await imported({ ...PLAIN, "trips.csv": "from,to,flow,time\nO,D,2,130\n" });
  assert.deepEqual(agents.depart, [0, 1800]);
  assert.ok(report.notes.some(({ text }) => text === "not used in trips.csv: time"));
});

test("cells may have windows, and times their own unit", async () => {
  const departures = async (od) =>
    (await imported({ "edges.csv": PLAIN["edges.csv"], "od.csv": od })).agents.depart;
  assert.deepEqual(await departures("from,to,flow,begin,end\nO,D,2,7:00,7:10\n"), [25_200, 25_500]);
  assert.deepEqual(await departures("from,to,departure (min)\nO,D,1.5\n"), [90]);
});

for (const [what, files, message] of [
  [
    "an unknown node in a trip",
    changed(PLAIN, "trips.csv", "y,M", "y,Q"),
    /trips\.csv:3: "Q" is an unknown node/,
  ],
  [
    "an unknown node in a link",
    changed(GMNS, "link.csv", "b,12", "b,99"),
    /link\.csv:3: "99" is an unknown node/,
  ],
  [
    "a mistyped zone that is a node",
    changed(GMNS, "demand.csv", "2,1,7", "2,13,7"),
    /demand\.csv:4: "13" is an unknown zone/,
  ],
  [
    "an unknown link in a turn",
    changed(GMNS, "movement.csv", "b,path", "b,zz"),
    /movement\.csv:4: there is no link "zz"/,
  ],
  [
    "a missing end",
    changed(GMNS, "link.csv", "to_node_id", "x"),
    /link\.csv:1: there is no column "head" \(or to, to_node_id/,
  ],
  ["a missing time", changed(PLAIN, "edges.csv", "fftt", "x"), /edges\.csv:1: there is no column "fftt"/],
  [
    "a missing departure",
    changed(PLAIN, "trips.csv", "depart", "x"),
    /trips\.csv:1: there is no column "depart"/,
  ],
  ["a file cut short", changed(PLAIN, "edges.csv", /0,1\n$/, ""), /edges\.csv:4: .*cut short/],
  ["a repeated id", changed(PLAIN, "edges.csv", "c,D", "a,D"), /edges\.csv:4: Two edges have the id "a"/],
  [
    "a trip with no route",
    changed(PLAIN, "edges.csv", "c,D,O", "c,O,D"),
    /1 of the 2 trips to simulate have no route.*trips\.csv:3/,
  ],
  [
    "a time with no unit",
    changed(PLAIN, "edges.csv", "fftt", "time"),
    /does not state its unit of time\. Give --time-unit/,
  ],
  ["an fftt that could be minutes", changed(PLAIN, "edges.csv", /0(?=[.,])/g, ""), /Give --time-unit/],
  [
    "too many trips",
    { ...PLAIN, "trips.csv": "origin,dest,count\nO,D,1e12\n" },
    /over the limit of 10,000,000\. Lower --scale/,
  ],
  [
    "two demands in a folder",
    { ...PLAIN, "pm_trips.csv": PLAIN["trips.csv"] },
    /Several files could hold the demand/,
  ],
  ["no network", { "notes.txt": "hello" }, /There is no road network/],
]) {
  test(`refused: ${what}`, () => assert.rejects(imported(files), { name: "InputError", message }));
}

test("new never overwrites unasked, and writes nothing when it fails", async () => {
  const cwd = folder({ ...PLAIN, "mine.yaml": "precious" });
  const from = ["--from", "edges.csv", "trips.csv"];
  assert.match((await tabench(["new", "mine.yaml", ...from], { cwd })).stderr, /mine\.yaml exists.*--force/);
  assert.equal(readFileSync(join(cwd, "mine.yaml"), "utf8"), "precious");
  await tabenchJson(["new", "edges.csv", ...from, "--force"], { cwd, code: 2 });
  assert.equal(readFileSync(join(cwd, "edges.csv"), "utf8"), PLAIN["edges.csv"]);
  assert.match(
    (await tabenchJson(["new", "b.yaml", ...from, "--scale", "0"], { cwd, code: 2 })).error,
    /--scale/,
  );
  assert.ok(!existsSync(join(cwd, "b.yaml")));
});

test("a scenario moves with its files, and may be written through a link", async () => {
  const cwd = folder({
    "project/a b/edges.csv": PLAIN["edges.csv"],
    "project/a b/trips.csv": PLAIN["trips.csv"],
  });
  mkdirSync(join(cwd, "project/deep/er"), { recursive: true });
  symlinkSync("project/deep/er", join(cwd, "link"));
  const made = await tabenchJson(["new", "link/s.yaml", "--from", "project/a b"], { cwd });
  renameSync(join(cwd, "project"), join(cwd, "moved"));
  const built = await tabenchJson(["build", "moved/deep/er/s.yaml", "--dry-run"], { cwd });
  assert.equal(built.instance_hash, made.instance_hash);
});

test("Lima: feet despite its config, node ids despite its headings", { skip: withoutShared }, async () => {
  const lima = join(SHARED, "networks/lima");
  await assert.rejects(imported(lima), /implausible.*--length-unit ft/);
  const { edges, agents, turns, dropped } = await imported(lima, { lengthUnit: "ft" });
  assert.deepEqual([edges.id.length, edges.id[0], agents.id.length], [6095, "1 100002", 32_041 - 2476]);
  assertClose(edges.fftt[0], 277 / 5280 / (25 / 3600));
  // The file's 12,597, and the U-turn at each of five dead ends that it does not mention.
  assert.equal(turns.from.length, 12_602);
  assert.ok(dropped.includes("2476 trips: they start and end in the same zone"));
});
