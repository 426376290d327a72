import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { withoutSumo } from "../../../support/toolchain.ts";
import { ENDS, imported, NETWORK, routes, runSumoProgram, sumocfg } from "./support.ts";

const tazs = (...zones) => `<tazs>\n${zones.join("\n")}\n</tazs>`;
const ZONES = { "z.taz.xml": tazs('<taz id="west" edges="-in#0"/>', '<taz id="east" edges="out[1]"/>') };
const oFormat = (...cells) => `$OR;D2\n0.00 1.00\n1.00\n${cells.join("\n")}\n`;
const relations = (count, type = "car") =>
  `<data><interval id="${type}" begin="0" end="600"><tazRelation from="west" to="east" count="${count}"/></interval></data>`;

function tally(keys) {
  const counts = {};
  for (const key of keys) counts[key] = (counts[key] ?? 0) + 1;
  return counts;
}
const pairs = ({ agents }) =>
  tally(agents.id.map((_, i) => `${agents.first_edge[i]} ${agents.last_edge[i]}`));
const notes = ({ report }) => report.notes.map(({ text }) => text).join("\n");

test("a matrix is told by its content, and all forms give the same agents", async () => {
  const o = '$O;D3\r\n* From To\r\n0.00 0.10\r\n* Factor\r\n2\r\n\r\nwest east 25\r\n$NAMES\r\n1 "A b"\r\n';
  const v = "$VMR\n4\n0.00 0.10\n1.00\n2\nwest\neast\n* west\n0\n50\n0 0\n";
  const { agents } = await imported({ ...ZONES, "od.xml": relations(50) });
  assert.equal(agents.depart.length, 50);
  // Departures are rounded down to whole seconds.
  assert.ok(agents.depart.every((time, i) => Math.abs(time - 12 * i) <= 1));
  for (const [name, text, keys] of [
    ["am.fma", o],
    ["am.od.gz", gzipSync(o)],
    ["am.txt", o],
    ["am.mtx", Buffer.from(`\ufeff${v}`, "utf16le")],
    ["am.od", relations(50)],
    ["am.csv", "from,to,count,begin,end\nwest,east,50,0,0:10\n"],
    ["od.csv", ",west,east\nwest,0,100\neast,0,0\n", { period: 600, scale: 0.5 }],
  ]) {
    assert.deepEqual((await imported({ ...ZONES, [name]: text }, keys)).agents, agents, name);
  }
});

test("each source meets each sink, by weight, in a matrix and in a flow", async () => {
  const zones = tazs(
    '<taz id="west"><tazSource id="-in#0" weight="1"/><tazSource id="road" weight="1"/><tazSource id="out[1]" weight="0"/></taz>',
    '<taz id="east"><tazSink id="road" weight="1"/><tazSink id="out[1]" weight="1"/></taz>',
    '<taz id="far"><tazSink id="road" weight="1"/><tazSink id="out[1]" weight="3"/></taz>',
  );
  const ends = async (demand) => Object.values(pairs(await imported({ "z.taz": zones, ...demand }))).sort();
  assert.deepEqual(await ends({ "m.od": oFormat("west east 80") }), [20, 20, 20, 20]);
  assert.deepEqual(await ends({ "m.od": oFormat("west far 80") }), [10, 10, 30, 30]);
  const flow = routes('<flow id="f" end="80" number="80" fromTaz="west" toTaz="east"/>');
  assert.deepEqual(await ends({ "d.rou.xml": flow }), [20, 20, 20, 20]);
});

test("trips with no route are counted at their cell, and those within a zone are not held against the import", async () => {
  const data = await imported({
    "z.taz.xml": tazs(
      '<taz id="west" edges="-in#0"/><taz id="east" edges="out[1]"/>',
      '<taz id="back"><tazSource id="out[1]"/><tazSink id="-in#0"/></taz>',
    ),
    "m.od": oFormat("west east 90", "west west 8", "back back 50", "east west 2"),
  });
  assert.deepEqual(pairs(data), { "-in#0 out[1]": 90, "-in#0 -in#0": 8 });
  assert.match(data.dropped, /^50 vehicles: they stay within a zone.*\n2 vehicles: .* no way/);
  assert.match(data.report.dropped[1].example, /m\.od:7$/);
  data.report.refuseManyUnroutable(98, "s.yaml");
});

test("named files add up, and a folder's matrix gives way to routes", async () => {
  const two = { ...ZONES, "a.od": oFormat("west east 3"), "b.xml": relations(2) };
  const all = { ...two, "d.rou.xml": routes(`<trip id="od1" depart="0" ${ENDS}/>`) };
  const ids = async (files, ...named) => (await imported(files, {}, named)).agents.id.join(" ");
  await assert.rejects(ids(two), /Several files could hold the demand: .*a\.od, .*b\.xml/);
  assert.equal(await ids(all), "od1");
  assert.equal(await ids({ ...all, "run.sumocfg": sumocfg({ "additional-files": "d.rou.xml" }) }), "od1");
  assert.equal(await ids(all, "a.od", "b.xml"), "od0 od1 od2 od3 od4");
  assert.equal(await ids(all, "a.od", "d.rou.xml"), "od1 od0 od2 od3");
});

test("a configuration's span and scale, a type's scale and a closure all apply to a matrix", async () => {
  const additional = (until) =>
    `<additional><vType id="coach" vClass="bus" scale="3"/><rerouter id="r" edges="-in#0"><interval begin="0" end="${until}">` +
    '<closingReroute id="busway"/></interval></rerouter></additional>';
  const load = (until) =>
    imported({
      ...ZONES,
      "run.sumocfg": sumocfg({
        "additional-files": "t.add.xml",
        begin: 100,
        end: 400,
        scale: 2,
        mesosim: true,
      }),
      "t.add.xml": additional(until),
      "od.xml": relations(10, "coach"),
    });
  const data = await load(400);
  assert.deepEqual([data.agents.id.length, data.agents.depart[0], data.agents.depart.at(-1)], [30, 100, 390]);
  assert.match(data.dropped, /^30 vehicles: they depart outside/);
  assert.match(await data.native("agent-types.txt"), /^coach\n/);
  assert.deepEqual(
    [data.edges.id.includes("busway"), (await load(300)).edges.id.includes("busway")],
    [false, true],
  );
  assert.match(
    notes(await imported({ ...ZONES, "od.xml": relations(1, "lorry") })),
    /No vType defines "lorry"/,
  );
});

test("zones may be in the network, and with none a table is between junctions", async () => {
  const network = NETWORK.replace(
    "</net>",
    '<taz id="west" edges="road"/><taz id="east" edges="road"/></net>',
  );
  const files = { "city.net.xml": network, "od.xml": relations(2) };
  assert.deepEqual(pairs(await imported(files)), { "road road": 2 });
  assert.deepEqual(pairs(await imported({ ...files, ...ZONES })), { "-in#0 out[1]": 2 });
  assert.deepEqual((await imported({ "od.csv": "origin,dest,count\nA,C,1\n" })).agents.dest, ["C"]);
});

test("a bad matrix or zone is refused with its line and cause", async () => {
  const v = (body) => `$V\n0.00 1.00\n1\n2\nwest east\n${body}`;
  for (const [text, message, zones = ZONES] of [
    [oFormat("west eats 1"), /m\.od:4: "eats" is an unknown zone.*"east"/],
    [oFormat("west D 1"), /m\.od:4: "D" is an unknown zone/],
    [oFormat("A D 1"), /m\.od:4: "A" is an unknown zone. No file defines zones/, {}],
    [oFormat("west east 1 000"), /m\.od:4: .* is not an origin, a destination and a number/],
    [
      oFormat("west east 1.250", "east west 12,5"),
      /m\.od:4: "1.250" is ambiguous: line 5 has a decimal comma/,
    ],
    [oFormat("west east 12,5", "east west 1.250"), /m\.od:5: "1.250" is ambiguous.*Write 1250 or 1\.2500/],
    [oFormat("west east 1", "$NAMES", 'west "W"', oFormat("west east 2")), /m\.od:7: a second matrix starts/],
    [oFormat("west east -1"), /m\.od:4: the number of trips must be 0 or more/],
    ["$O\n0.00 1.00\nwest east 1\n", /m\.od:3: .* is not a factor/],
    ["$O\n7.00 7.75\n1\n", /m\.od:2: "7.75" is not hours and minutes/],
    ["$O\n23.00 1.00\n1\n", /m\.od:2: the period must end after it begins/],
    ["$ON\nwest east 1\n", /m\.od:1: this matrix has no period/],
    [v("0 1\n0\n"), /m\.od:7: the matrix ends before all of the trips from "east"/],
    [v("1\n0 0\n"), /m\.od:7: the trips from "west" do not come to 2/],
    [v("0 1\n0 0\n1 1\n"), /m\.od:8: the matrix has more rows than its 2 zones/],
    [relations(1).replace(' end="600"', ""), /m\.od:1: <interval> "car" has no end/],
    [
      relations(1),
      /z\.taz\.xml:2: <taz> "west" has no edges and no tazSource/,
      { "z.taz.xml": tazs('<taz id="west"/><taz id="east"/>') },
    ],
    [
      relations(1),
      /z\.taz\.xml:2: <taz> "west" is already defined at/,
      { "y.taz.xml": ZONES["z.taz.xml"], ...ZONES },
    ],
  ]) {
    await assert.rejects(imported({ ...zones, "m.od": text }), message);
  }
  await assert.rejects(
    imported({ ...ZONES, "od.xml": "" }, {}, ["od.xml"]),
    /od\.xml:1: this XML cannot be read/,
  );
});

describe("the real od2trips", { skip: withoutSumo }, () => {
  // Each zone has one source and one sink, so that an agent's edges tell its zones, and every pair connects.
  const EDGES = { 1: ["-in#0", "road"], 20: ["road", "out[1]"] };
  const NAMES = Object.keys(EDGES);
  const zones = tazs(
    ...Object.entries(EDGES).map(
      ([id, [source, sink]]) =>
        `<taz id="${id}"><tazSource id="${source}" weight="2"/><tazSink id="${sink}" weight="1"/></taz>`,
    ),
  );
  const PAIRS = NAMES.flatMap((from) => NAMES.map((to) => [from, to]));
  const between = (min, max) => fc.noBias(fc.integer({ min, max }));
  const period = fc.record({
    form: fc.constantFrom("O", "OR;D2", "OMR;D2", "V", "VMR", "xml"),
    gap: between(0, 300),
    minutes: between(1, 150),
    padded: fc.boolean(),
    factor: fc.constantFrom(1, 1, 2, 0.5, 1.5),
    cells: fc.array(
      fc.oneof(
        fc.constant(0),
        between(0, 9),
        between(0, 90).map((tenths) => tenths / 10),
      ),
      { minLength: 4, maxLength: 4 },
    ),
    between: fc.constantFrom("\n", "\r\n", "\n* 1 20 7\n"),
    space: fc.constantFrom(" ", "\t", "    "),
  });

  function written({ form, begin, end, padded, factor, cells, between, space }) {
    if (form === "xml") {
      const rows = PAIRS.map(
        ([from, to], i) => `<tazRelation from="${from}" to="${to}" count="${cells[i] * factor}"/>`,
      );
      const clock = `${Math.floor(end / 60)}:${end % 60}:0`;
      return `<data><!-- 1 20 7 --><interval id="car" begin="${begin * 60}" end="${clock}">${rows.join("\n")}</interval></data>`;
    }
    const time = (minutes) =>
      `${Math.floor(minutes / 60)}.${String(minutes % 60).padStart(padded ? 2 : 1, "0")}`;
    const body =
      form[0] === "O"
        ? PAIRS.map((pair, i) => [...pair, cells[i]])
        : [[2], NAMES, cells.slice(0, 2), [cells[2]], [cells[3]]];
    const lines = [
      [`$${form}`],
      ...(form.includes("M") ? [[4]] : []),
      [time(begin), time(end)],
      [factor],
      ...body,
    ];
    return `${lines.map((words) => words.join(space)).join(between)}\n`;
  }

  test("makes as many trips as we do for each pair and period", async () => {
    let compared = 0;
    // At a scale of 20 every cell is whole. At the others od2trips rounds at random.
    const property = fc.asyncProperty(
      fc.array(period, { minLength: 1, maxLength: 5 }),
      fc.constantFrom(20, 20, 1, 0.7),
      async (drawn, scale) => {
        let now = 0;
        const periods = drawn.map((one) => ({ ...one, begin: (now += one.gap), end: (now += one.minutes) }));
        fc.pre(periods.every(({ cells }) => cells.some((cell) => cell >= 3)));
        const names = periods.map(({ form }, i) => `${i}.${form === "xml" ? "xml" : "fma"}`);
        const files = {
          "z.taz.xml": zones,
          ...Object.fromEntries(periods.map((one, i) => [names[i], written(one)])),
        };
        const option = (name, ending) => {
          const list = names.filter((file) => file.endsWith(ending));
          return list.length > 0 ? [`--${name}=${list}`] : [];
        };
        const read = await runSumoProgram(
          "od2trips",
          [
            "-n",
            "z.taz.xml",
            "-o",
            "out",
            `--scale=${scale}`,
            "--spread.uniform",
            ...option("od-matrix-files", "fma"),
            ...option("tazrelation-files", "xml"),
          ],
          files,
        );
        const key = (depart, from, to) =>
          `${periods.findIndex(({ begin, end }) => begin * 60 <= depart && depart < end * 60)} ${from} ${to}`;
        const trips = [...read("out").matchAll(/<trip .*depart="(.*?)" from="(.*?)" to="(.*?)"/g)];
        const theirs = tally(trips.map(([, ...trip]) => key(...trip)));
        const { agents } = await imported(files, { scale }, names);
        const ours = tally(
          agents.depart.map((time, i) => key(time, agents.first_edge[i], agents.last_edge[i])),
        );
        compared += trips.length;
        if (scale === 20) return assert.deepEqual(ours, theirs);
        for (const { begin, cells, factor } of periods) {
          PAIRS.forEach(([from, to], i) => {
            const cell = key(begin * 60, EDGES[from][0], EDGES[to][1]);
            assert.ok(Math.abs((ours[cell] ?? 0) - cells[i] * factor * scale) < 1 + 1e-9, cell);
            // od2trips carries a pair's fraction over to its next period, so it can be off by nearly two.
            assert.ok(Math.abs((ours[cell] ?? 0) - (theirs[cell] ?? 0)) <= 2, cell);
          });
        }
      },
    );
    const numRuns = Number(process.env.TABENCH_DEMAND_CASES ?? 20);
    await fc.assert(property, { seed: 16, numRuns });
    assert.ok(compared > 100 * numRuns, `only ${compared} trips were compared`);
  });
});
