import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { matsim } from "../../../src/engines/matsim/engine.ts";
import { plansFile } from "../../../src/engines/matsim/inputs.ts";
import { roadNetwork } from "../../../src/engines/matsim/network.ts";
import { Sources } from "../../../src/formats/sources.ts";
import { collect } from "../../../src/hash/digest.ts";
import { readDocument } from "../../../src/scenario/document.ts";
import { loadEquilibrium } from "../../../src/scenario/equilibrium.ts";
import { readPlans } from "../../../src/scenario/plans.ts";
import { checkDemand } from "../../../src/substrate/demand-gate.ts";
import { folder } from "../../support/harness.ts";
import { imported } from "../support.ts";
import { act, bans, config, leg, link, network, person, population, RING } from "./matsim-files.ts";

const COMMUTER = person("p", act("a", 'end_time="06:00"'), leg(), act("d"));

function model({ links = RING, persons = [COMMUTER], parameters = {}, header = "", ...files } = {}, options) {
  const all = { "n.xml": network(links, header), "p.xml": population(persons), ...files };
  return imported({ "config.xml": config(parameters), ...all }, options);
}
const edgeOf = ({ edges, instance }, id) =>
  Object.fromEntries(Object.entries(edges).map(([key, column]) => [key, column[instance.edgeIndex.get(id)]]));
const departures = ({ agents }) => Object.fromEntries(agents.id.map((id, i) => [id, agents.depart[i]]));

async function plansOf({ report, instance }, text) {
  const sources = new Sources();
  const { importedTrips } = await loadEquilibrium(await readDocument(sources, report.file), sources);
  return readPlans(sources, join(folder({ "out.xml": text }), "out.xml"), instance, importedTrips);
}

test("a car leg runs from the end of its first link to the end of its last, on either engine", async () => {
  for (const engine of ["sumo", "matsim"]) {
    const found = await model({}, { engine });
    assert.deepEqual(found.agents, {
      id: ["p_1"],
      origin: ["a:start"],
      dest: ["4"],
      depart: [21_600],
      first_edge: ["a:start"],
      last_edge: ["d"],
    });
    const { head, fftt, capacity } = edgeOf(found, "a:start");
    assert.deepEqual([head, fftt, capacity], ["2", 1, 1800]);
    assert.equal(found.coordinates.x[found.coordinates.node.indexOf("3")], 2000);
  }
});

test("a gzipped network with plans needs no configuration", async () => {
  const files = { "n.xml.gz": gzipSync(network(RING)), "p.xml.gz": gzipSync(population([COMMUTER])) };
  assert.deepEqual((await imported(files)).agents, (await model()).agents);
});

test("links keep MATSim's times, hourly capacities and storage, under both factors", async () => {
  const found = await model({
    links: [...RING, link("wide", 1, 3, { length: 999, capacity: 24_000, permlanes: 1.5 })],
    header: 'capperiod="12:00:00" effectivecellsize="5"',
    parameters: { "qsim.flowCapacityFactor": 0.1, "qsim.storageCapacityFactor": 0.3 },
  });
  const { fftt, capacity, lanes, speed } = edgeOf(found, "wide");
  assert.deepEqual([fftt, edgeOf(found, "a").fftt, capacity, lanes], [100, 101, 2000, 2]);
  assert.equal(found.settings.capacity_factor, 0.1);
  assert.ok(Math.abs((0.1 * fftt * speed * lanes) / 7.5 - (0.3 * 999 * 1.5) / 5) < 1e-9);
  const overridden = await model({ parameters: { "qsim.flowCapacityFactor": 0.1 } }, { capacityFactor: 0.5 });
  assert.equal(overridden.settings.capacity_factor, 0.5);
});

test("a model that runs on Hermes has that module's factors and end time", async () => {
  const parameters = {
    "qsim.flowCapacityFactor": 0.5,
    "hermes.flowCapacityFactor": 0.1,
    "hermes.storageCapacityFactor": 0.1,
    "hermes.endTime": "07:00:00",
  };
  const persons = [COMMUTER, person("late", act("a", 'end_time="08:00"'), leg(), act("d"))];
  const found = await model({ persons, parameters: { ...parameters, "controler.mobsim": "hermes" } });
  assert.deepEqual([found.settings.capacity_factor, found.agents.id], [0.1, ["p_1"]]);
  assert.equal(edgeOf(found, "a").speed, 1000 / 101);
  assert.equal((await model({ parameters })).settings.capacity_factor, 0.5);
});

test("a configuration's files are found though it was written on Windows, or they were gzipped since", async () => {
  const parameters = { "network.inputNetworkFile": ".\\n.xml", "plans.inputPlansFile": "z.xml" };
  const found = await model({ parameters, "z.xml.gz": gzipSync(population([COMMUTER])) });
  assert.deepEqual(found.agents.id, ["p_1"]);
});

test("a MATSim model stays on MATSim unless another engine is asked for", async () => {
  const { report, settings } = await model();
  assert.deepEqual([report.engine, settings.engine], ["matsim", "matsim"]);
});

test("the report says that SUMO's queues are not MATSim's", async () => {
  const warned = async (engine) =>
    (await model({}, { engine })).report.notes.some(({ topic }) => topic === "queues");
  assert.deepEqual([await warned("sumo"), await warned("matsim")], [true, false]);
});

test("the car's type sets its speed and its share of a road, and other types are reported", async () => {
  const type = (id, speed, pce) =>
    `<vehicleType id="${id}"><maximumVelocity meterPerSecond="${speed}"/><passengerCarEquivalents pce="${pce}"/></vehicleType>`;
  const files = {
    "v.xml": `<vehicleDefinitions>${type("bike", 4, 0.25)}${type("car", 5, 10)}</vehicleDefinitions>`,
  };
  const parameters = { "vehicles.vehiclesFile": "v.xml" };
  const used = await model({
    ...files,
    parameters: { ...parameters, "qsim.vehiclesSource": "fromVehiclesData" },
  });
  assert.deepEqual([edgeOf(used, "a").fftt, used.settings.capacity_factor], [201, 0.1]);
  assert.match(used.dropped.join(), /1 vehicle types: they differ in speed or PCE/);
  assert.equal(edgeOf(await model({ ...files, parameters }), "a").fftt, 101);
});

test("turn bans hold for cars alone, on a leg's first link too", async () => {
  const banning = (text) => [link("a", 1, 2, {}, bans(text)), ...RING.slice(1)];
  const turnsFrom = ({ turns }, edge) => turns.to.filter((_, i) => turns.from[i] === edge);
  const found = await model(
    { links: banning({ car: [["b"], ["c", "d"]], bus: [["c"]] }) },
    { engine: "matsim" },
  );
  assert.deepEqual([turnsFrom(found, "a"), turnsFrom(found, "a:start")], [["c"], ["c"]]);
  assert.deepEqual(found.dropped, ["1 turn bans: they span several links, so routes may take those ways"]);
  await assert.rejects(
    model({ links: banning({ car: [["b"], ["c"]] }) }),
    /no car leg is left; 1 car legs: no allowed route/,
  );
});

test("departures follow MATSim's reading of end times, durations and travel times", async () => {
  const day = (id, first, work) =>
    person(id, act("a", 'end_time="100"'), first, act("d", work), leg(), act("a"));
  const timed = leg('dep_time="50" trav_time="300"');
  const persons = [
    day("both", timed, 'end_time="2000" max_dur="1000"'),
    day("lasts", timed, 'max_dur="1000.5"'),
    day("late", timed, 'end_time="200"'),
    day("routed", leg('trav_time="300"', '<route trav_time="500">a b d</route>'), 'max_dur="1000"'),
    day("untimed", leg(), 'max_dur="1000"'),
    day("stays", timed, ""),
  ];
  const second = async (parameters) => {
    const found = departures(await model({ persons, parameters }));
    return ["both", "lasts", "late", "routed", "untimed", "stays"].map((id) => found[`${id}_2`]);
  };
  const none = undefined;
  const by = (rule) => second({ "plans.activityDurationInterpretation": rule });
  // On empty roads b and d take 101 s each.
  assert.deepEqual(await second({}), [2000, 1401, 400, 1600, 1302, none]);
  assert.deepEqual(await by("minOfDurationAndEndTime"), [1400, 1401, 400, 1600, 1302, none]);
  assert.deepEqual(await by("endTimeOnly"), [2000, none, 400, none, none, none]);
  assert.deepEqual(await second({ "qsim.startTime": "00:05:00", "qsim.endTime": "1700" }), [
    none,
    1601,
    600,
    none,
    1502,
    none,
  ]);
});

test("an activity with no link for cars takes its facility's, or the nearest link of the nearest node", async () => {
  const from = (id, place) => person(id, `<activity type="h" ${place} end_time="1"/>`, leg(), act("d"));
  const files = {
    links: [...RING, link("rail", 1, 2, { modes: "pt, rail" })],
    persons: [
      from("point", 'x="900" y="5"'),
      from("rail", 'link="rail" x="100" y="900"'),
      from("linked", 'facility="f" x="900" y="5"'),
      from("placed", 'facility="g"'),
    ],
    "f.xml": '<facilities><facility id="f" linkId="c"/><facility id="g" x="1400" y="0"/></facilities>',
  };
  const parameters = { "facilities.inputFacilitiesFile": "f.xml" };
  const found = await model({ ...files, parameters });
  assert.deepEqual(found.agents.first_edge, ["a:start", "e:start", "c:start", "b:start"]);
  assert.deepEqual(found.dropped, ["1 links: they are closed to cars"]);
  await assert.rejects(model(files), /p\.xml:5: .* Give a facilities file that has "g"/);
  const systems = { "global.coordinateSystem": "EPSG:25832", "plans.inputCRS": "WGS84" };
  await assert.rejects(
    model({ ...files, parameters: { ...parameters, ...systems } }),
    /p\.xml:2: .* are in WGS84/,
  );
});

test("all that is left out is counted", async () => {
  const home = act("a", 'end_time="1"');
  const stage = '<activity type="car interaction" link="a" max_dur="0"/>';
  const found = await model({
    persons: [
      `<person id="p"><plan/><plan selected="yes">${home}<leg mode="walk" trav_time="9"/>${stage}${leg()}${act("d")}</plan></person>`,
      person("driver", home, '<leg mode="truck"/>', act("d"), '<leg mode="pt"/>', act("a")),
      person("near", home, leg(), act("a")),
      '<person id="idle"/>',
    ],
    parameters: {
      "network.inputChangeEventsFile": "changes.xml",
      "network.laneDefinitionsFile": "null",
      "signalsystems.useSignalsystems": "true",
      "transit.useTransit": "false",
      "hermes.mainMode": "car, truck",
      "qsim.stuckTime": "10.0",
      "qsim.timeStepSize": "00:00:01",
      "qsim.trafficDynamics": "kinematicWaves",
      "controler.mobsim": "hermes",
      "drt.mode": "drt",
    },
  });
  assert.deepEqual(departures(found), { p_1: 10 });
  assert.deepEqual(found.unscored, { background: 0, dropped: 3 });
  assert.deepEqual(found.dropped, [
    "1 network change files: links keep their capacity, speed and lanes all day",
    "1 signal plans: junctions have no signals",
    "1 settings: controller.mobsim is hermes, and only qsim is simulated",
    "1 settings: qsim.trafficDynamics is kinematicWaves, and only queue is simulated",
    '1 modules: "drt" is not simulated',
    "1 plans: they are not selected",
    "1 walks: they only lead to or from a vehicle",
    "1 truck legs: only cars are simulated, so the roads lack this traffic, which MATSim drives on them",
    "1 pt legs: only cars are simulated",
    "1 car legs: they start and end on one link",
    "1 persons: they make no trip",
  ]);
});

test("bad files are refused with the place and the remedy", async () => {
  const cases = [
    [{ links: [link("a", 1, 9)] }, /n\.xml:2: .*unknown node "9"/],
    [{ links: [link("a", 1, 2, { length: "1,5" })] }, /n\.xml:2: .*length is "1,5"\)\. Make it a number/],
    [{ links: [...RING, RING[0]] }, /n\.xml:7: .*two links have the id "a"/],
    [{ links: [...RING, link("a:start", 1, 2)] }, /needs the id "a:start"/],
    [{ links: [link("a", 1, 2, {}, bans(["b"]))] }, /n\.xml:2: .*disallowedNextLinks/],
    [{ links: RING.slice(1) }, /p\.xml:2: there is no link "a" in .*n\.xml/],
    [{ persons: [COMMUTER, COMMUTER] }, /p\.xml:3: .*two persons/],
    [{ persons: [COMMUTER.replace("06:00", "6 am")] }, /p\.xml:2: .*end_time is "6 am".* HH:MM:SS/],
    [{ "p.xml": "<population><person" }, /p\.xml:1: .*It ends too soon/],
    [{ parameters: { "qsim.flowCapacityFactor": 0 } }, /config\.xml:\d+: qsim\.flowCapacityFactor is "0"/],
    [
      { parameters: { "qsim.flowCapacityFactor": 1e5 } },
      /config\.xml:\d+: .* is "100000".*--capacity-factor/,
    ],
    [{ parameters: { "plans.inputPlansFile": "&IN;/p.xml" } }, /DOCTYPE declares are not expanded/],
    [{ parameters: { "qsim.mainMode": "bike" } }, /drives none/],
    [{ parameters: { "plans.inputPlansFile": "gone.xml" } }, /gone\.xml, does not exist/],
    [{ parameters: { "plans.inputPlansFile": "file:///p.xml" } }, /a URL, which is not fetched/],
    [
      { parameters: { "network.inputNetworkFile": "p.xml" } },
      /starts with <population>\)\. Name a MATSim network/,
    ],
  ];
  for (const [files, message] of cases) await assert.rejects(model(files), message);
  await assert.rejects(imported({ "n.xml": network(RING) }), /a MATSim network with no plans/);
});

test("a run's plans keep the scenario's departures, whatever their travel times", async () => {
  const day = (time, routes, work = "01:00:00") => {
    const legs = routes.map((route) => leg(`trav_time="${time}"`, `<route>${route}</route>`));
    const stay = `max_dur="${work}"`;
    return person(
      "p",
      act("a", 'end_time="06:00"'),
      legs[0],
      act("d", stay),
      legs[1],
      act("d", stay),
      legs[2],
      act("o"),
    );
  };
  const links = [...RING, link("o", 1, 1)];
  const found = await model({ links, persons: [day(100, ["", "", ""])] }, { engine: "matsim" });
  const expected = {
    agent: ["p_1", "p_3"],
    depart: [21_600, 29_000],
    route: [
      ["a:start", "c", "d"],
      ["d:start", "e", "o:half", "o"],
    ],
  };
  const routes = ["a c d", "d", "d e o"];
  assert.deepEqual(await plansOf(found, population([day(777, routes)])), expected);
  const elsewhere = await plansOf(found, population([day(777, routes.with(0, "c d"))]));
  assert.deepEqual(elsewhere.route[0], ["c", "d"]);
  await assert.rejects(
    plansOf(found, population([day(100, routes, "01:10:00")])),
    /out\.xml:2: .*other car legs or activity times.*tabench new --from/,
  );

  // The plans that MATSim is given have a person for each agent, and end on the agent's own last link.
  const { instance } = found;
  const file = plansFile(instance, roadNetwork(instance), checkDemand(instance, expected).routes);
  const text = Buffer.from(await collect(file.chunks())).toString();
  assert.match(text, /end_link="d">__start\d+ a:start c d</);
  assert.deepEqual(await plansOf(found, text), expected);
  await assert.rejects(
    matsim.check({ ...instance, firstEdge: Int32Array.of(instance.edgeIndex.get("b"), -1) }),
    /name one of several/,
  );
});

test("plans of version 4 import, and their routes of nodes are read", async () => {
  const plans = `<plans><person id="p"><plan><act type="h" link="d" dur="00:10"/>
    <leg mode="Car"><route> 4 1 </route></leg><act type="w" link="a"/></plan></person></plans>`;
  const expected = { agent: ["p_1"], depart: [600], route: [["d:start", "e", "a"]] };
  assert.deepEqual(await plansOf(await model({ "p.xml": plans }), plans), expected);
});
