import assert from "node:assert/strict";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { drivePlans, gapsOfRandomScenario, moveImprovers } from "../../../bench/moves.ts";
import { netconvert } from "../../../bench/random-network.ts";
import { withScenario } from "../../../bench/simulated.ts";
import { cleanUp } from "../../../bench/support.ts";
import { routeArrival } from "../../../src/substrate/field.ts";
import { fixture, folder, SHARED, withoutShared } from "../../support/harness.ts";
import { withoutSumo } from "../../support/toolchain.ts";

after(cleanUp);

describe("the gap of a road that nobody drove on", { skip: withoutSumo }, () => {
  // The seconds are plain mesoscopic SUMO's, on the route that is driven and on the best.
  const cases = [
    ["fast-type", "short.rou.xml", 205, 205],
    ["fast-type", "long.rou.xml", 243, 205],
    ["slow-type", "short.rou.xml", 246, 246],
    ["slow-type", "long.rou.xml", 291, 246],
    ["speed-sign", "short.rou.xml", 246, 246],
    ["speed-sign", "long.rou.xml", 402, 246],
    ["lane-speed", "plans.csv", 154, 154],
  ];
  for (const [name, plans, driven, best] of cases) {
    test(`${name}, ${plans}: ${driven} s against ${best} s`, async () => {
      const file = (base) => fixture("prices", name, base);
      const files = {
        network: file("n.net.xml"),
        routes: [file(name === "lane-speed" ? "r.rou.xml" : "short.rou.xml")],
        additional: name === "speed-sign" ? [file("sign.add.xml")] : [],
      };
      const { metrics } = await withScenario({ import: { format: "sumo", ...files } }, (trial) =>
        drivePlans(trial, file(plans)),
      );
      assert.equal(metrics.tstt, 40 * driven);
      assert.ok(Math.abs(metrics.rg_d1 - (driven - best) / driven) < 1e-12, `${metrics.rg_d1}`);
    });
  }
});

/**
 * A light at B with a bus lane before it, a stop sign at C, a side road that gives way at D, and a motorway whose
 * first lane is slower than its second.
 */
let built;
const network = () =>
  (built ??= netconvert(
    `<node id="A" x="0" y="0"/><node id="B" x="430" y="0" type="traffic_light"/>
     <node id="C" x="800" y="0" type="allway_stop"/><node id="D" x="1100" y="0" type="priority"/>
     <node id="E" x="4000" y="0"/><node id="N" x="430" y="300"/><node id="S" x="800" y="-300"/>`,
    `<edge id="AB" from="A" to="B" numLanes="3" speed="13" type="main">
       <lane index="0" allow="bus" speed="9"/><lane index="2" speed="21"/>
     </edge>
     <edge id="BC" from="B" to="C" numLanes="2" speed="14" type="main"><lane index="0" allow="bus"/></edge>
     <edge id="CD" from="C" to="D" speed="15" priority="5"/><edge id="SC" from="S" to="C" speed="9"/>
     <edge id="BN" from="B" to="N" speed="11"/><edge id="ND" from="N" to="D" speed="12" priority="1"/>
     <edge id="DE" from="D" to="E" numLanes="2" speed="60" priority="5"><lane index="1" speed="70"/></edge>`,
    '<type id="main"><restriction vClass="truck" speed="7"/></type>',
  ));

const TYPES = {
  car: "",
  calm: 'desiredMaxSpeed="8" speedFactor="1.2"',
  bus: 'vClass="bus"',
  lorry: 'vClass="truck" speedFactor="1.5"',
  heir: 'refId="lorry"',
};
const program = (id, offset, ...phases) =>
  `<tlLogic id="B" type="static" programID="${id}" offset="${offset}">` +
  phases.map(([duration, state]) => `<phase duration="${duration}" state="${state}"/>`).join("") +
  "</tlLogic>";
const STAGES = program("own", 17, [20, "Grr"], [4, "yrr"], [25, "rGr"], [2, "ryu"], [30, "rrG"]);
const sign = (lanes, ...steps) =>
  `<variableSpeedSign id="${lanes.replace(" ", "")}" lanes="${lanes}">` +
  steps.map(([time, speed]) => `<step time="${time}" speed="${speed}"/>`).join("") +
  "</variableSpeedSign>";

/** Each type drives both routes four times, with the roads to itself. */
async function withLoneVehicles({ additional = STAGES, options = {}, junction_control = true }, use) {
  const trips = [0, 1, 2, 3].flatMap(() =>
    Object.keys(TYPES).flatMap((type) => ["AB BC CD DE", "AB BN ND DE"].map((edges) => ({ type, edges }))),
  );
  const lines = [
    ...Object.entries(TYPES).map(([id, attributes]) => `<vType id="${id}" ${attributes}/>`),
    ...trips.map(
      ({ type, edges }, i) =>
        `<vehicle id="v${i}" type="${type}" depart="${1000 * i}"><route edges="${edges}"/></vehicle>`,
    ),
  ];
  const given = {
    "net-file": "n.net.xml",
    "route-files": "d.rou.xml",
    "additional-files": "a.add.xml",
    ...options,
  };
  const settings = Object.entries(given).map(([name, value]) => `<${name} value="${value}"/>`);
  const path = folder({
    "n.net.xml": await network(),
    "a.add.xml": `<additional>${additional}</additional>`,
    "d.rou.xml": `<routes>${lines.join("\n")}</routes>`,
    "run.sumocfg": `<configuration>${settings.join("")}</configuration>`,
  });
  const keys = { junction_control, import: { format: "sumo", config: join(path, "run.sumocfg") } };
  return withScenario(keys, async (trial) => use(trial, await drivePlans(trial, join(path, "d.rou.xml"))));
}

describe(
  "a lone vehicle is priced as SUMO drives it, with no help from measurements",
  { skip: withoutSumo },
  () => {
    const switching =
      program("night", 0, [70, "rrr"], [15, "GGG"]) +
      '<WAUT id="w" refTime="0" startProg="own"><wautSwitch time="15500" to="night"/></WAUT>' +
      '<wautJunction wautID="w" junctionID="B"/>';
    const variants = {
      "a light for each lane, and signs to stop and give way": {},
      "junction control off": { junction_control: false },
      "an actuated light": { additional: STAGES.replace("static", "actuated") },
      "a switch between programs": { additional: STAGES + switching },
      "all lights off": { options: { "tls.all-off": true } },
      "limited junction control": { options: { "meso-junction-control.limited": true } },
      "a penalty in place of the light": { options: { "meso-tls-penalty": 1.5 } },
      "a penalty for a light with two reds": {
        additional: program("own", 0, [10, "GGG"], [30, "rrr"], [10, "GGG"], [50, "rrr"]),
        options: { "meso-tls-penalty": 1 },
      },
      "a penalty for giving way": { options: { "meso-minor-penalty": 7 }, junction_control: false },
      "a queue for each lane": { options: { "meso-lane-queue": true } },
      "one queue for all lanes": { options: { "meso-multi-queue": false } },
      "short steps and long segments": { options: { "step-length": 0.25, "meso-edgelength": 200 } },
      "an edge type's own model": {
        additional: `${STAGES}<type id="main"><meso junctionControl="false" edgeLength="400"/></type>`,
      },
      "an edge type's limit in an additional file": {
        additional: `${STAGES}<type id="main"><restriction vClass="bus" speed="4"/></type>`,
      },
      "speed signs": {
        additional:
          STAGES +
          sign("AB_2 CD_0", [4900, 5], [19900, -1]) +
          sign("BC_0", [900, 4], [11900, 30], [21900, 8], [31900, -1]) +
          sign("DE_1", [0, 3]),
      },
    };
    for (const [name, variant] of Object.entries(variants)) {
      test(name, () =>
        withLoneVehicles(variant, ({ instance }, { routes, trace, field }) => {
          field.driving.delays.fill(0);
          field.driving.clearAt.fill(0);
          trace.arrival.forEach((arrival, agent) => {
            const priced = routeArrival(instance, field, routes, agent, trace.depart[agent]);
            // A vehicle that waited goes anywhere in the first second of green.
            assert.ok(
              Math.abs(priced - arrival) <= 1,
              `v${agent} is priced ${priced}, and arrives at ${arrival}`,
            );
          });
        }),
      );
    }
  },
);

describe("prices against the simulator", { skip: withoutSumo }, () => {
  test("R3 passes the true prices, and fails a wrong limit or top speed", () =>
    withLoneVehicles({}, async (trial, { routes, trace, field }) => {
      const simulator = await trial.simulator();
      const { roads, vehicles } = field.driving;
      const worst = async (changed) => {
        const { errors, checked } = await simulator.crossCheck(routes, trace, {
          ...field,
          driving: { ...field.driving, ...changed },
        });
        assert.equal(checked, 40);
        return Math.max(...errors);
      };
      const { r3_tolerance_s } = trial.instance.settings;
      assert.ok((await worst({})) <= 1);
      const limits = { ...roads.limits, speed: roads.limits.speed.map((speed) => 0.8 * speed) };
      assert.ok((await worst({ roads: { ...roads, limits } })) > r3_tolerance_s);
      const topSpeed = vehicles.topSpeed.map(() => Infinity);
      assert.ok((await worst({ vehicles: { ...vehicles, topSpeed } })) > r3_tolerance_s);
    }));

  test("on random networks the gap is within a point of that found by simulating every route", async () => {
    for (const seed of [0, 1]) {
      const { scored, simulated, crossCheck } = await gapsOfRandomScenario(seed);
      assert.ok(simulated > 0.05, `seed ${seed} has too small a gap to show anything`);
      assert.ok(Math.abs(scored - simulated) <= 0.01, `seed ${seed}: ${scored} against ${simulated}`);
      assert.ok(crossCheck <= 1);
    }
  });

  test("on Bologna at 5%, 30 improvers save 80% of what they are promised", { skip: withoutShared }, () => {
    const file = (name) => join(SHARED, "networks/bologna-acosta", name);
    const keys = {
      junction_control: true,
      import: { format: "sumo", config: file("run.sumocfg"), scale: 0.05 },
    };
    return withScenario(keys, async (trial) => {
      const { promised, saved } = await moveImprovers(
        trial,
        await drivePlans(trial, file("acosta.rou.xml.gz")),
        30,
        1,
      );
      assert.ok(saved >= 0.8 * promised, `${saved} s of ${promised} s`);
    });
  });
});
