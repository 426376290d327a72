import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { drivePlans, replayPlans } from "../../../bench/moves.ts";
import { netconvert } from "../../../bench/random-network.ts";
import { withScenario } from "../../../bench/simulated.ts";
import { cleanUp } from "../../../bench/support.ts";
import { sum } from "../../../src/base/arithmetic.ts";
import { build, inputs, newScenario } from "../../../src/index.ts";
import { routeArrival } from "../../../src/substrate/field.ts";
import { checkReplay } from "../../../src/substrate/replay-gates.ts";
import { ENDS, NETWORK, routes, runSumoProgram, sumocfg } from "../../scenario/import/sumo/support.ts";
import { folder, tabenchJson } from "../../support/harness.ts";
import { withoutSumo } from "../../support/toolchain.ts";

after(cleanUp);

async function made(options, flags = {}, demand = `<trip id="t" depart="0" ${ENDS}/>`) {
  const cwd = folder({
    "city.net.xml": NETWORK,
    "d.rou.xml": routes(demand),
    ...(options && { "run.sumocfg": sumocfg({ "route-files": "d.rou.xml", ...options }) }),
  });
  const { file, instance_hash, notes } = await newScenario(join(cwd, "s.yaml"), { from: [cwd], ...flags });
  const model = /^model: (\w+)/m.exec(readFileSync(file, "utf8"))[1];
  return { model, hash: instance_hash, notes: notes.map(({ text }) => text).join("\n") };
}

describe("choosing the model", () => {
  test("new follows a configuration unless it is told, and is mesoscopic with none", async () => {
    const [micro, meso, told] = [
      await made({}),
      await made({ mesosim: true }),
      await made({}, { model: "meso" }),
    ];
    const others = [await made(undefined), await made({ mesosim: true }, { model: "micro" })];
    assert.deepEqual(
      [micro, meso, told, ...others].map(({ model }) => model),
      ["micro", "meso", "meso", "meso", "micro"],
    );
    assert.deepEqual([told.hash, others[1].hash], [meso.hash, micro.hash]);
    assert.notEqual(micro.hash, meso.hash);
    assert.match(micro.notes, /Microscopic: about 1 s of CPU a run/);
    assert.match(told.notes, /though the configuration is microscopic/);
  });

  test("each model keeps its own options, and reports the rest", async () => {
    const options = { "lateral-resolution": 0.8, "meso-tauff": 2, "time-to-teleport": 60 };
    const [micro, meso] = [await made(options), await made(options, { model: "meso" })];
    assert.match(micro.notes, /does not take them: meso-tauff\./);
    assert.match(micro.notes, /traffic may differ.*: time-to-teleport\./);
    assert.match(meso.notes, /only the microscopic model takes them: lateral-resolution\./);
    assert.equal(micro.hash, (await made({ "lateral-resolution": 0.8 })).hash);
    assert.notEqual(micro.hash, (await made({})).hash);
  });

  test("a place on an edge is ignored where the trip chooses that edge, and a faulty value is refused", async () => {
    const trip =
      '<trip id="t" depart="0" fromJunction="A" to="road" departPos="9" arrivalPos="9" departLane="best"/>';
    assert.match((await made({}, {}, trip)).notes, /These are ignored: departPos\./);
    assert.match(
      (await made({}, {}, trip.replace("Junction", "Taz"))).notes,
      /These are ignored: departPos\./,
    );
    await assert.rejects(made({}, {}, trip.replace("best", "a;b")), /d\.rou\.xml:2: .*departLane "a;b"/);
  });

  test("micro is refused for a network of tables, and without junction control", async () => {
    const open = (keys) => withScenario({ model: "micro", ...keys }, assert.fail);
    const edges = [{ id: "e", tail: "a", head: "b", fftt: 9, lanes: 1 }];
    await assert.rejects(
      open({ edges, agents: [{ id: "v", origin: "a", dest: "b", depart: 0 }] }),
      /needs a SUMO network/,
    );
    const cwd = folder({ "n.xml": NETWORK, "d.xml": routes(`<trip id="t" depart="0" ${ENDS}/>`) });
    const files = { format: "sumo", network: join(cwd, "n.xml"), routes: [join(cwd, "d.xml")] };
    await assert.rejects(open({ junction_control: false, import: files }), /always obeys signals/);
  });
});

/** From A to E: straight on past a stop sign at C, or by a longer side road that gives way at D. B has a light. */
let built;
const network = () =>
  (built ??= netconvert(
    `<node id="A" x="0" y="0"/><node id="B" x="430" y="0" type="traffic_light"/>
     <node id="C" x="800" y="0" type="allway_stop"/><node id="D" x="1100" y="0" type="priority"/>
     <node id="E" x="2500" y="0"/><node id="N" x="430" y="600"/><node id="S" x="800" y="-300"/>`,
    `<edge id="AB" from="A" to="B" numLanes="2" speed="14"/><edge id="BC" from="B" to="C" speed="14"/>
     <edge id="CD" from="C" to="D" speed="15" priority="5"/><edge id="SC" from="S" to="C" speed="9"/>
     <edge id="BN" from="B" to="N" speed="11"/><edge id="ND" from="N" to="D" speed="12" priority="1"/>
     <edge id="DE" from="D" to="E" speed="20" priority="5"/>`,
    "",
  ));
const [SHORT, LONG] = ["AB BC CD DE", "AB BN ND DE"];
const LIGHT =
  '<tlLogic id="B" type="static" programID="own"><phase duration="47" state="GG"/>' +
  '<phase duration="3" state="yy"/><phase duration="50" state="rr"/></tlLogic>';
const TYPES = {
  car: "",
  calm: 'maxSpeed="9" sigma="0.9"',
  brisk: 'accel="4" speedFactor="1.3"',
  lorry: 'vClass="truck"',
};
const STARTS = [
  "",
  'departSpeed="0"',
  'departPos="30" arrivalPos="random"',
  'departLane="1" speedFactor="0.9"',
];

/** Each type makes each start, alone. It gets to the light in the red, or well inside the green. */
function loneVehicles(edgesOf) {
  const trips = Object.keys(TYPES).flatMap((type) => STARTS.map((start) => `type="${type}" ${start}`));
  return [
    ...Object.entries(TYPES).map(([id, attributes]) => `<vType id="${id}" ${attributes}/>`),
    ...trips.map((trip, i) => {
      const depart = 700 * i + (i % 3 ? 35 : 85);
      return `<vehicle id="v${i}" depart="${depart}" ${trip}><route edges="${edgesOf(i)}"/></vehicle>`;
    }),
  ];
}

async function filesFor(demand, options = {}, additional = LIGHT) {
  return {
    "city.net.xml": await network(),
    "a.add.xml": `<additional>${additional}</additional>`,
    "d.rou.xml": routes(...demand),
    "run.sumocfg": sumocfg({ "route-files": "d.rou.xml", "additional-files": "a.add.xml", ...options }),
  };
}

function open(files, use, keys = { dt: 10, n_intervals: 1200 }) {
  const path = folder(files);
  const imported = { format: "sumo", config: join(path, "run.sumocfg") };
  return withScenario({ model: "micro", ...keys, import: imported }, (trial) =>
    use(trial, join(path, "d.rou.xml")),
  );
}

const driven = (files, use = (_, result) => result) =>
  open(files, async (trial, plans) => use(trial, await drivePlans(trial, plans)));

describe("the microscopic model on the real SUMO", { skip: withoutSumo }, () => {
  const variants = [
    ["SUMO's defaults", {}],
    ["short ballistic steps", { "step-length": 0.25, "step-method.ballistic": true }],
    ["a decision every other step", { "step-length": 0.5, "default.action-step-length": 1 }],
    ["no lanes inside junctions", { "no-internal-links": true }],
    ["IDM, which changes speed gently", { "carfollow.model": "IDM" }],
  ];
  for (const [name, options] of variants) {
    test(`a lone vehicle is priced within 3% with no help from measurements: ${name}`, async () => {
      const demand = loneVehicles((i) => (i % 5 < 3 ? SHORT : LONG));
      await driven(await filesFor(demand, options), ({ instance }, { routes, trace, field }) => {
        field.driving.delays.fill(0);
        field.driving.clearAt.fill(0);
        trace.experienced.forEach((time, agent) => {
          const depart = trace.depart[agent];
          const priced = routeArrival(instance, field, routes, agent, depart) - depart;
          assert.ok(
            Math.abs(priced - time) <= 0.03 * time,
            `v${agent} is priced ${priced} s, and takes ${time} s`,
          );
        });
      });
    });
  }

  test("lone drivers score zero on their best route, and their true loss on a long one", async () => {
    const demand = (edges) => loneVehicles(() => edges).map((line) => line.replace("random", "700"));
    const [good, bad] = [
      await driven(await filesFor(demand(SHORT))),
      await driven(await filesFor(demand(LONG))),
    ];
    const truth = 1 - sum(good.trace.experienced) / sum(bad.trace.experienced);
    assert.equal(good.metrics.rg_d1, 0);
    assert.ok(
      truth > 0.2 && Math.abs(bad.metrics.rg_d1 - truth) < 0.01,
      `${bad.metrics.rg_d1} against ${truth}`,
    );
  });

  test("R3 passes the true prices, and fails limits that are too high or too low", async () =>
    driven(await filesFor(loneVehicles(() => LONG)), async (trial, { routes, trace, field }) => {
      const simulator = await trial.simulator();
      const { roads } = field.driving;
      const worst = async (factor) => {
        const limits = { ...roads.limits, speed: roads.limits.speed.map((speed) => factor * speed) };
        const driving = { ...field.driving, roads: { ...roads, limits } };
        return Math.max(...(await simulator.crossCheck(routes, trace, { ...field, driving })).errors);
      };
      assert.ok((await worst(1)) <= 1);
      for (const factor of [0.8, 1.3])
        assert.ok((await worst(factor)) > trial.instance.settings.r3_tolerance_s);
    }));

  const judged = (files) =>
    open(files, async (trial, plans) => {
      const { routes, trace, field } = await replayPlans(trial, plans);
      return checkReplay(trial.instance, undefined, routes, trace, field, { exempt: true });
    });

  test("a vehicle that collides is not teleported, and drives all of its route", async () => {
    const files = await filesFor([
      '<vType id="rash" tau="0.1" minGap="0" sigma="1" speedFactor="1.5"/>',
      `<flow id="f" type="rash" end="40" period="2" departSpeed="max"><route edges="${SHORT}"/></flow>`,
    ]);
    const read = await runSumoProgram("sumo", ["-c", "run.sumocfg", "--collision-output", "c.xml"], files);
    assert.match(read("c.xml"), /<collision /);
    assert.equal(await judged(files), undefined);
  });

  test("an agent that SUMO teleports off its last edge has not arrived", async () => {
    const files = await filesFor([
      '<trip id="parked" depart="0" from="CD" to="DE"><stop lane="DE_0" endPos="200" duration="5000"/></trip>',
      `<vehicle id="v" depart="0"><route edges="${SHORT}"/></vehicle>`,
    ]);
    assert.match((await judged(files)).message, /"v" never arrived/);
  });

  test("a queue is replayed as plain SUMO drives it, solved, certified and verified", async () => {
    const files = await filesFor(
      [
        '<vType id="exact" sigma="0" speedDev="0"/>',
        '<trip id="bus" type="exact" depart="0" from="AB" to="DE" departLane="1" departPos="200">' +
          '<stop lane="BC_0" endPos="200" duration="30"/></trip>',
        `<flow id="f" type="exact" end="120" period="3" departLane="first" departPos="90" departSpeed="3" arrivalPos="50">` +
          `<route edges="${SHORT}"/></flow>`,
      ],
      { "step-length": 0.5, "step-method.ballistic": true, "lanechange.duration": 2 },
    );
    const read = await runSumoProgram("sumo", ["-c", "run.sumocfg", "--tripinfo-output", "t.xml"], files);
    const plain = [...read("t.xml").matchAll(/<tripinfo id="f.*? arrival="(.*?)"/g)].map(([, time]) => +time);
    const { trace } = await driven(files);
    assert.deepEqual([...trace.arrival.toSorted()], plain);

    const cwd = folder({
      ...files,
      "s.yaml": "{ model: micro, draws: 2, n_intervals: 200, import: { format: sumo, config: run.sumocfg } }",
    });
    const [scenario, store] = [join(cwd, "s.yaml"), join(cwd, "store")];
    const { status, certificate } = await build(scenario, { store, solver: "gawron", iterations: 1 });
    assert.equal(status, "certified");
    await tabenchJson(["verify", certificate, "--replay", "--store", store]);
    await inputs(scenario, { store, output: cwd + "/out" });
    assert.match(readFileSync(join(cwd, "out/trips.xml"), "utf8"), / departPos="90"/);
    assert.doesNotMatch(readFileSync(join(cwd, "out/replay.sumocfg"), "utf8"), /meso/);
  });
});
