import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { folder, tabench, tabenchJson } from "../../../support/harness.ts";
import { withoutSumo } from "../../../support/toolchain.ts";
import {
  ENDS,
  imported,
  insertedBySumo,
  NETWORK,
  plansOf,
  routes,
  runSumoProgram,
  sumocfg,
} from "./support.ts";

const configured = (options, ...lines) => ({
  "run.sumocfg": sumocfg({ "route-files": "d.rou.xml", ...options }),
  "d.rou.xml": routes(...lines),
});
const timed = (ids, times) => ids.map((id, i) => `${id} ${times[i]}`);
const agentsOf = async (files, keys) => {
  const { id, depart } = (await imported(files, keys)).agents;
  return timed(id, depart);
};
const spaced = (count, first, every) =>
  Array.from({ length: count }, (_, i) => `f.${i} ${first + i * every}`);
const tally = (values) =>
  Object.fromEntries([...new Set(values)].map((value) => [value, values.filter((v) => v === value).length]));

test("a scale shortens a flow's period, and copies or thins single vehicles", async () => {
  const flow = `<flow id="f" begin="0" end="100" period="20" ${ENDS}/>`;
  assert.deepEqual(await agentsOf(configured({ scale: 2 }, flow)), spaced(10, 0, 10));
  assert.deepEqual(await agentsOf(configured({ scale: 7 }, flow), { scale: 2 }), spaced(10, 0, 10));
  const trips = ["v", "v.1", "w"].map((id, i) => `<trip id="${id}" depart="${i}" ${ENDS}/>`);
  assert.deepEqual(await agentsOf(configured({ scale: 2 }, ...trips)), [
    ...["v 0", "v.2 0", "v.1 1", "v.1.1 1", "w 2", "w.1 2"],
  ]);
  assert.deepEqual(await agentsOf(configured({ scale: 0.5 }, ...trips)), ["v 0", "w 2"]);
});

test("a vehicle that departs too late for the last step is no agent", async () => {
  const trips = [9, 9.2].map((time) => `<trip id="v${time}" depart="${time}" ${ENDS}/>`);
  assert.deepEqual(await agentsOf(configured({ end: 10 }, ...trips)), ["v9 9"]);
  assert.deepEqual(await agentsOf(configured({ begin: 0.5, end: 10 }, ...trips)), ["v9 9"]);
  assert.deepEqual(await agentsOf(configured({ end: 10, "step-length": 0.5 }, ...trips)), [
    "v9 9",
    "v9.2 9.2",
  ]);
});

test("types of unequal scale in one distribution are refused", async () => {
  const types = '<vTypeDistribution id="t"><vType id="a" scale="2"/><vType id="b"/></vTypeDistribution>';
  await assert.rejects(
    imported({ "d.rou.xml": routes(types, `<trip id="v" type="t" depart="0" ${ENDS}/>`) }),
    /d\.rou\.xml:3: .*differ in scale.*Give them one scale/,
  );
});

test("routes that a distribution lists by id have equal weight, and a named route comes before an inner one", async () => {
  const { agents } = await imported({
    "d.rou.xml": routes(
      '<route id="x" edges="-in#0" probability="9"/><route id="y" edges="-in#0 road" probability="1"/>',
      '<routeDistribution id="d" routes="x y"/>',
      '<flow id="f" route="d" end="2000" period="10"><route edges="out[1]"/></flow>',
    ),
  });
  assert.deepEqual(tally(agents.last_edge), { "-in#0": 100, road: 100 });
});

test("random flows of under one vehicle add up to their mean, and do not all leave at once", async () => {
  const flows = Array.from(
    { length: 100 },
    (_, i) => `<flow id="f${i}" end="100" probability="0.0035" ${ENDS}/>`,
  );
  const { depart } = (await imported({ "d.rou.xml": routes(...flows) })).agents;
  assert.equal(depart.length, 35);
  assert.equal(depart.filter((time) => time > 50).length, 15);
});

test("traffic is found inside any wrapper and as a file's root, but not in a calibrator", async () => {
  const { agents, dropped } = await imported({
    "d.rou.xml": routes(
      `<flows><interval begin="0" end="400"><flow id="f" number="30" ${ENDS}/></interval></flows>`,
      `<flow id="g" begin="0" end="400" number="10" ${ENDS}/>`,
      '<calibrator id="c" edge="road"><flow begin="0" end="9" vehsPerHour="900"/></calibrator>',
    ),
    "e.rou.xml": `<interval begin="10" end="20"><flow id="h" period="5" ${ENDS}/></interval>`,
    "f.rou.xml": `<flow id="i" end="20" number="3" ${ENDS}/>`,
  });
  assert.deepEqual(tally(agents.id.map((id) => id[0])), { f: 30, g: 10, h: 2, i: 3 });
  assert.match(dropped, /^1 <calibrator> elements[^\n]*$/);
});

test("vehicles out of order are kept where there is no configuration, or it has them read whole", async () => {
  const trips = [`<trip id="a" depart="9" ${ENDS}/>`, `<trip id="b" depart="1" ${ENDS}/>`];
  assert.deepEqual(await agentsOf(configured({}, ...trips)), ["a 9"]);
  assert.deepEqual(await agentsOf(configured({ "route-steps": 0 }, ...trips)), ["a 9", "b 1"]);
  const { agents, report } = await imported({ "d.rou.xml": routes(...trips) });
  assert.deepEqual(agents.id, ["a", "b"]);
  assert.match(report.notes.find(({ topic }) => topic === "order").text, /^1 vehicle out of order/);
});

test("an option's value may be its text", async () => {
  const files = configured({}, `<flow id="f" end="20" period="10" ${ENDS}/>`);
  files["run.sumocfg"] = files["run.sumocfg"].replace("</c", "<processing><scale>2</scale></processing></c");
  assert.deepEqual(await agentsOf(files), spaced(4, 0, 5));
});

test("a route file's declared encoding is obeyed", async () => {
  const text = `<?xml version="1.0" encoding="ISO-8859-1"?>\n${routes(`<trip id="Früh" depart="0" ${ENDS}/>`)}`;
  assert.deepEqual(await agentsOf({ "d.rou.xml": Buffer.from(text, "latin1") }), ["Früh 0"]);
});

test("new writes down what a configuration takes from the environment, and a build does not look there", async () => {
  const cwd = folder({
    "nets/city.net.xml": NETWORK,
    "home/d.rou.xml": routes(`<flow id="f" end="300" number="10" ${ENDS}/>`),
    "run.sumocfg": sumocfg({
      "net-file": "${SCEN}/city.net.xml",
      "route-files": "~/d.rou.xml",
      scale: "${GROWTH}",
      "output-prefix": "${LOCALTIME}",
    }),
    "bare.yaml": "import: { format: sumo, config: run.sumocfg }\n",
  });
  const env = { SCEN: join(cwd, "nets"), HOME: join(cwd, "home"), GROWTH: "2" };
  const args = ["new", "s.yaml", "--from", "run.sumocfg"];
  assert.match((await tabench(args, { cwd })).stderr, /run\.sumocfg:4: .*variable GROWTH, which is not set/);
  assert.match((await tabench(args, { cwd, env })).stdout, /20 agents/);
  const scenario = readFileSync(join(cwd, "s.yaml"), "utf8");
  assert.match(scenario, /network: nets\/city\.net\.xml.*home\/d\.rou\.xml.*scale: 2/s);
  const { stderr } = await tabench(["build", "bare.yaml"], { cwd, env });
  assert.match(
    stderr,
    /uses \$\{SCEN\}, and a build does not read the environment\. Give network under import/,
  );
});

describe("closures", () => {
  const OPEN = NETWORK.replace('allow="bus"', 'disallow="truck"');
  const closed = (closing, { interval = 'begin="0" end="3600"', rerouter = "" } = {}) => ({
    "city.net.xml": OPEN,
    "c.add.xml": `<additional><rerouter id="r" edges="-in#0" ${rerouter}>\n<interval ${interval}>${closing}</interval></rerouter></additional>`,
    ...configured(
      { "additional-files": "c.add.xml" },
      '<vType id="bus" vClass="bus"/>',
      `<trip id="car" depart="10" ${ENDS}/><trip id="bus" type="bus" depart="500" ${ENDS}/>`,
    ),
  });
  const users = ({ turns, classes }) =>
    Object.entries({ bus: turns, car: classes.passenger })
      .filter(([, { to }]) => to.includes("busway"))
      .map(([name]) => name);

  for (const [closing, expected, permission] of [
    ['<closingReroute id="busway"/>', [], 'disallow="all"'],
    ['<closingReroute id="busway" allow="bus truck"/>', ["bus"], 'allow="bus"'],
    ['<closingReroute id="busway" disallow="bus"/>', ["car"], 'disallow="truck bus"'],
    ['<closingLaneReroute id="busway_0"/>', [], 'disallow="all"'],
  ]) {
    test(`${closing} is written into the network`, async () => {
      const data = await imported(closed(closing));
      assert.deepEqual([users(data), data.dropped], [expected, ""]);
      assert.match(await data.native("network.net.xml"), new RegExp(`id="busway_0".*1,1" ${permission}/>`));
    });

    test(`${closing} turns away the same vehicles in the real SUMO`, { skip: withoutSumo }, async () => {
      const { vehicles } = await insertedBySumo(closed(closing));
      assert.deepEqual(
        vehicles.filter(({ edges }) => edges.includes("busway")).map(({ id }) => id),
        expected,
      );
    });
  }

  test("a closed lane slows the traffic of a replay", { skip: withoutSumo }, async () => {
    const lane = /<lane id="road_0".*/;
    const cwd = folder({
      "n.net.xml": NETWORK.replace(lane, (line) => line + line.replace('_0" index="0"', '_1" index="1"')),
      "d.rou.xml": routes('<flow id="f" end="300" number="200"><route edges="road"/></flow>'),
      "c.add.xml": closed('<closingLaneReroute id="road_1"/>')["c.add.xml"],
    });
    const meanTrip = async (name, ...more) => {
      await tabench(["new", name, "--from", "n.net.xml", "d.rou.xml", ...more], { cwd });
      return (await tabenchJson(["build", name, "--plans", "d.rou.xml"], { cwd })).metrics.mean_trip_s;
    };
    const [base, scheme] = [await meanTrip("base.yaml"), await meanTrip("scheme.yaml", "c.add.xml")];
    assert.ok(scheme > base + 20, `${scheme} s against ${base} s`);
  });

  test("a rerouter that does anything else is left out, and reported", async () => {
    const closing = '<closingReroute id="busway"/>';
    for (const files of [
      closed(closing, { interval: 'begin="11" end="3600"' }),
      closed(closing, { interval: 'begin="0" end="500"' }),
      closed(closing, { rerouter: 'probability="0.5"' }),
      closed(closing, { rerouter: 'vTypes="bus"' }),
      closed(`${closing}<destProbReroute id="road"/>`),
    ]) {
      const data = await imported(files);
      assert.deepEqual(users(data), ["bus", "car"]);
      assert.match(data.dropped, /^1 <rerouter> elements/);
    }
    await assert.rejects(
      imported(closed('<closingReroute id="raod"/>')),
      /c\.add\.xml:2: .*"raod" names no edge/,
    );
  });
});

describe("demand on the real SUMO", { skip: withoutSumo }, () => {
  test("a type's scale multiplies its agents once, and the scenario's own file is their plans", async () => {
    const cwd = folder({
      "in/city.net.xml": NETWORK,
      "in/d.rou.xml": routes(
        '<vType id="t" scale="3"/><route id="r" edges="-in#0 road out[1]"/>',
        '<flow id="f" type="t" end="600" number="19" route="r"/><vehicle id="v" type="t" depart="5" route="r"/>',
      ),
    });
    assert.match((await tabench(["new", "s.yaml", "--from", "in"], { cwd })).stdout, /60 agents/);
    const { status } = await tabenchJson(["build", "s.yaml", "--plans", "in/d.rou.xml"], { cwd });
    assert.equal(status, "certified");
  });

  test("a flow that the begin cuts is numbered as by SUMO, and duarouter's numbers are read too", async () => {
    const files = configured({ begin: 95 }, `<flow id="f" begin="0" end="200" period="10" ${ENDS}/>`);
    const data = await imported(files);
    const expected = spaced(10, 100, 10);
    assert.deepEqual(timed(data.agents.id, data.agents.depart), expected);
    const routed = async (...args) =>
      (
        await runSumoProgram(
          "duarouter",
          ["-n", "city.net.xml", "-r", "d.rou.xml", "-o", "o.xml", ...args],
          files,
        )
      )("o.xml");
    const outputs = [(await insertedBySumo(files)).output, await routed("--begin=95"), await routed()];
    assert.match(outputs[1], /id="f.10" depart="100/);
    for (const output of outputs) {
      const { agent, depart } = await plansOf(output, data);
      assert.deepEqual(timed(agent, depart), expected);
    }
  });
});

test("a long file keeps each vehicle's own line, attributes and children", async () => {
  const vehicles = Array.from(
    { length: 1500 },
    (_, i) =>
      `<vehicle id="v${i}" type="" depart="${i}"><route edges="-in#0${i % 2 ? " \troad" : ""}"/></vehicle>`,
  );
  const { agents, where } = await imported({ "d.rou.xml": routes(...vehicles) });
  assert.deepEqual(
    agents.id.map((id, i) => [id, agents.depart[i], agents.last_edge[i]]),
    vehicles.map((_, i) => [`v${i}`, i, i % 2 ? "road" : "-in#0"]),
  );
  assert.match(where({ part: "agents", index: 1499 }), /d\.rou\.xml:1501$/);
});
