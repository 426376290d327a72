import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { folder } from "../../../support/harness.ts";
import { instanceAt } from "../../support.ts";
import { ENDS, imported, NETWORK, routes, sumocfg } from "./support.ts";

const TRIP = `<trip id="t" depart="0" ${ENDS}/>`;

test("flows become vehicles with SUMO's ids and times", async () => {
  const { agents } = await imported({
    "d.rou.xml": routes(
      '<flow id="n" begin="15:00:00" end= "15:00:10" number="3" from="-in#0 " to=" out[1]"/>',
      `<flow id="p" begin="10" end="20" period="5" ${ENDS}/>`,
      `<flow id="h" begin="0" number="2" vehsPerHour="900" ${ENDS}/>`,
      `<interval begin="1:00:00:00" end="86420"><flow id="r" probability="0.1" ${ENDS}/></interval>`,
      `<flow id="e" end="4" period="exp(0.5)" ${ENDS}/>`,
      `<flow id="none" end="4" vehsPerHour="0" ${ENDS}/>`,
    ),
  });
  assert.deepEqual(Object.fromEntries(agents.id.map((id, i) => [id, agents.depart[i]])), {
    ...{ "n.0": 54000, "n.1": 54003.33, "n.2": 54006.67, "p.0": 10, "p.1": 15, "h.0": 0, "h.1": 4 },
    ...{ "r.0": 86400, "r.1": 86410, "e.0": 0, "e.1": 2 },
  });
});

test("trips run between edges, junctions or zones, and routes give their ends", async () => {
  const { agents } = await imported({
    "d.rou.xml": routes(
      '<vehicle id="named" depart="0" route="later"/>',
      '<trip id="j" depart="0" fromJunction="A" toJunction="C"/>',
      '<trip id="z" depart="0" fromTaz="west" toTaz="west"/>',
      '<route id="later" edges="road out[1]"/>',
    ),
    "z.add.xml":
      '<tazs><taz id="west"><tazSource id="-in#0" weight="1"/><tazSink id="road" weight="1"/></taz></tazs>',
  });
  assert.deepEqual(
    agents.id.map((id, i) => [
      id,
      agents.origin[i],
      agents.first_edge[i],
      agents.last_edge[i],
      agents.dest[i],
    ]),
    [
      ["named", "B", "road", "out[1]", "D"],
      ["j", "A", "", "", "C"],
      ["z", "A", "-in#0", "road", "C"],
    ],
  );
});

test("a zone's trips are dealt only edges that are open to them and connect", async () => {
  const { agents, dropped } = await imported({
    "z.taz.xml":
      '<tazs><taz id="west" edges="track busway -in#0 out[1]"/><taz id="east" edges="road track"/></tazs>',
    "d.rou.xml": routes('<flow id="f" end="80" number="8" fromTaz="west" toTaz="east"/>'),
  });
  assert.deepEqual([agents.origin, agents.dest, dropped], [Array(8).fill("A"), Array(8).fill("C"), ""]);
});

test("each class has its own turns, and type distributions are dealt in proportion", async () => {
  const { agents, edges, turns, classes, native } = await imported({
    "d.rou.xml": routes(
      '<vTypeDistribution id="mix"><vType id="car" probability="3"/><vType id="coach" vClass="bus"/></vTypeDistribution>',
      `<flow id="f" type="mix" end="100" number="8" ${ENDS}/>`,
    ),
  });
  assert.deepEqual(edges.id, ["-in#0", "road", "busway", "out[1]"]);
  assert.deepEqual(edges.fftt, [20, 60, 30, 20]);
  assert.ok(turns.to.includes("busway") && !classes.passenger.to.includes("busway"));
  assert.equal(agents.class.filter((name) => name === "passenger").length, 6);
  assert.equal((await native("agent-types.txt")).match(/coach/g).length, 2);
});

test("whatever is not scored is named, with its count and reason", async () => {
  const { agents, dropped, native } = await imported({
    "run.sumocfg":
      '<configuration><net-file value="city.net.xml"/><route-files value="d.rou.xml"/><end value="100"/></configuration>',
    "d.rou.xml": routes(
      '<vType id="train" vClass="rail"/>',
      TRIP,
      `<flow id="via" number="2" via="road " ${ENDS}/>`,
      `<flow id="bus" period="50" ${ENDS}><stop lane="road_0" until="90" triggered="true"/></flow>`,
      '<trip id="train" type="train" depart="0" from="track" to="track"/>',
      '<trip id="barred" depart="0" from="busway" to="busway"/>',
      '<trip id="cut off" depart="0" from="out[1]" to="road"/>',
      `<trip id="bad via" depart="0" via="busway" ${ENDS}/>`,
      `<trip id="taxi" depart="triggered" ${ENDS}/>`,
      '<trip id="xy" depart="0" fromXY="0,0" toXY="1,1"/>',
      '<personFlow id="p" end="10" number="20"><walk edges="road"/></personFlow>',
      `<trip id="late" depart="100" ${ENDS}/>`,
      `<trip id="out of order" depart="50" ${ENDS}/>`,
      '<rerouter id="r" edges="road"/>',
    ),
  });
  assert.deepEqual(agents.id, ["t"]);
  const expected = [
    /^2 vehicles' scores: .*via/m,
    /^2 vehicles' scores: .*stops/m,
    /^1 vehicles' scores: .*class rail/m,
    /^3 vehicles: .*no way for class passenger/m,
    /^1 vehicles: .*begin and end/m,
    /^1 vehicles: .*wait for a passenger/m,
    /^1 vehicles: .*coordinates/m,
    /^1 vehicles: SUMO passes over them.*sort the file/m,
    /^20 persons/m,
    /^1 <rerouter> elements/m,
  ];
  for (const line of expected) assert.match(dropped, line);
  assert.deepEqual((await native("background.rou.xml")).match(/until="\d+"|triggered/g), [
    'until="90"',
    'until="140"',
  ]);
});

test("a lane for bicycles alone is closed, as in the mesoscopic model", async () => {
  const { dropped } = await imported({
    "city.net.xml": NETWORK.replace('allow="bus"', 'allow="bicycle pedestrian"'),
    "d.rou.xml": routes(TRIP, `<trip id="b" type="DEFAULT_BIKETYPE" depart="0" via="busway" ${ENDS}/>`),
  });
  assert.match(dropped, /^1 vehicles: .*no way for class bicycle/);
});

test("via: ignore and scale change what is scored", async () => {
  const files = { "d.rou.xml": routes(`<flow id="f" end="100" number="10" via="road" ${ENDS}/>`) };
  await assert.rejects(
    imported(files),
    /nothing to certify; 10 vehicles' scores: they must pass via.*via: ignore/,
  );
  for (const scale of [0.3, 1, 2.5]) {
    assert.equal(new Set((await imported(files, { via: "ignore", scale })).agents.id).size, 10 * scale);
  }
});

test("a configuration finds gzipped files, and its mesoscopic options are kept", async () => {
  const { agents, defaults, native } = await imported({
    "run.sumocfg": `<configuration><input><net-file value="city.net.xml"/><route-files value=" my%20d.rou.xml, "/></input>
      <meso-tls-penalty value="1"/><meso-junction-control value="true"/><seed value="7"/>
      <tripinfo-output value="out.xml"/></configuration>`,
    "my d.rou.xml.gz": gzipSync(routes(TRIP)),
  });
  assert.deepEqual(agents.id, ["t"]);
  assert.deepEqual(defaults, { junction_control: true, resolution_share: 0.1, seed: 7 });
  assert.equal(await native("options.txt"), "meso-tls-penalty=1");
});

test("line ends, a BOM, comments and quotes do not reach the instance", async () => {
  const saved = (text) => `\uFEFF${text.replaceAll('"', "'").replaceAll("\n", "\r\n  <!-- note -->\r\n")}`;
  const demand = routes('<vType id="car" tau="1.2"/>', TRIP);
  const clean = await imported({ "d.rou.xml": demand });
  const other = await imported({ "d.rou.xml": saved(demand), "city.net.xml": saved(NETWORK) });
  assert.deepEqual([other.digests, other.agents, other.edges], [clean.digests, clean.agents, clean.edges]);
});

test("a bad file is refused with its line and a remedy", async () => {
  const cases = [
    [routes(TRIP).slice(0, -12), /d\.rou\.xml:2: .*cut short/],
    [
      routes(TRIP, '<trip id="u" depart="0" from="raod" to="road"/>'),
      /:3: <trip> "u" .*"raod".*Did you mean "road"/,
    ],
    [routes(`<trip id="u" depart="8:30" ${ENDS}/>`), /:2: .*hh:mm:ss/],
    [routes(`<trip id="u" type="van" depart="0" ${ENDS}/>`), /:2: .*"van", which is not defined/],
    [routes('<trip id="u" depart="0" from="road"/>'), /:2: .*no route and no to/],
    [routes(`<flow id="f" end="9" ${ENDS}/>`), /:2: .*no number, period/],
    [routes(`<flow id="f" end="9" number="1e12" ${ENDS}/>`), /:2: .*limit of 10,000,000/],
    [routes(`<flow id="f" end="9" period="0" ${ENDS}/>`), /:2: .*limit/],
    [routes(TRIP, '<include href="other.xml"/>'), /:3: <include> is not followed/],
  ];
  for (const [demand, message] of cases) {
    await assert.rejects(imported({ "d.rou.xml": demand }), { name: "InputError", message });
  }
  const network = NETWORK.replace('<junction id="D"', '<junction id="E"');
  await assert.rejects(
    imported({ "d.rou.xml": routes(TRIP), "city.net.xml": network }),
    /xml:13: .*"D".*no junction/,
  );
  const stopped = NETWORK.replace('<lane id="road_0"', '<lane id="walk" speed="0" length="600"/>$&');
  await assert.rejects(
    imported({ "d.rou.xml": routes(TRIP), "city.net.xml": stopped }),
    /xml:7: lane 0 of edge "road" has speed 0/,
  );
});

test("a configuration's second network is refused, and not passed over", async () => {
  const files = {
    "run.sumocfg": sumocfg({ "net-file": "city.net.xml,more.net.xml", "route-files": "d.rou.xml" }),
    "more.net.xml": NETWORK,
    "d.rou.xml": routes(TRIP),
  };
  await assert.rejects(imported(files), /run\.sumocfg:2: <net-file> names 2 networks.*netconvert/);
});

test("trips listed beside a SUMO import are refused at their line", async () => {
  const at = folder({
    "n.net.xml": NETWORK,
    "d.rou.xml": routes(TRIP),
    "s.yaml":
      "import: { format: sumo, network: n.net.xml, routes: [d.rou.xml] }\n" +
      "flows: [{ origin: A, dest: D, count: 2, every: 5 }]\n",
  });
  await assert.rejects(instanceAt(join(at, "s.yaml")), /s\.yaml:2: .*Write these as trips in a route file/);
});
