import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, linkSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, test } from "node:test";
import { addToolchain, build, dryRun, inputs, list, newScenario, simulate } from "../../src/index.ts";
import { withStore } from "../../src/store/store.ts";
import { plansFile, smallDiamond } from "../support/diamond.ts";
import { assertClose, folder, REPO } from "../support/harness.ts";
import { csvRows } from "../support/tables.ts";
import { sumoToolchain, withoutSumo } from "../support/toolchain.ts";

const { TABENCH_TEST_JDK: jdk, TABENCH_TEST_MATSIM: matsim } = process.env;
const total = (rows, key) => rows.reduce((sum, row) => sum + Number(row[key]), 0);

/** The second id is what the first would be encoded as, and the quickest way is through a centroid. */
const EDGES = ["Main St", "Main%20St", `-7#0`, `Süd <&> "x";'y'`, ":a-source", "=1+1"];
const NODES = ["O 1", "ü", "a|b", "D,", "zone"];
const AGENTS = ["car 1", "é&", "-3", "=x"];
const awkward = (changes) =>
  smallDiamond({
    flows: undefined,
    draws: 2,
    dt: 1,
    n_intervals: 600,
    centroids: ["zone"],
    edges: [
      [0, 1],
      [1, 2],
      [2, 3],
      [1, 3],
      [0, 4],
      [4, 3],
    ].map(([tail, head], i) => ({
      id: EDGES[i],
      tail: NODES[tail],
      head: NODES[head],
      fftt: i === 3 ? 200 : 30,
      lanes: 1,
      capacity: 120,
    })),
    agents: AGENTS.map((id, i) => ({ id, origin: NODES[0], dest: NODES[3], depart: 10 * i })),
    ...changes,
  });

async function runSumo(cwd, program, ...args) {
  const home = await withStore({}, async (store) => (await sumoToolchain(store)).locate());
  const { status, stderr } = spawnSync(join(home, "sumo/bin", program), args, { cwd, encoding: "utf8" });
  assert.equal(status, 0, stderr);
}

/** Routes a scenario with SUMO's own tools alone, and drives the routes both with them and with `simulate`. */
async function byDuarouter(scenario) {
  const output = folder();
  const labels = [];
  await inputs(scenario, {
    output,
    onProgress: (event) => event.type === "start" && labels.push(event.label),
  });
  assert.deepEqual(
    labels.filter((label) => label !== "compile the network"),
    [],
  );
  await runSumo(output, "duarouter", "-c", "route.duarcfg");
  await runSumo(output, "sumo", "-c", "replay.sumocfg", "--tripinfo-output", "info.xml");
  const plans = join(output, "routes.rou.xml");
  const { censor, gap, costs_from_field } = await simulate(scenario, { plans, output });
  assert.equal(censor, null);
  const best = csvRows(join(output, "best-responses.csv"));
  assertClose(total(best, "cost"), (1 - gap) * total(best, "driven_cost"));
  const info = readFileSync(join(output, "info.xml"), "utf8");
  const arrivals = [...info.matchAll(/<tripinfo id="(?!(?:un)?measured).*? arrival="(.*?)"/g)].map(
    ([, time]) => +time,
  );
  const trips = csvRows(join(output, "trips.csv"));
  assert.deepEqual(trips.map(({ arrival }) => +arrival).sort(), arrivals.sort());
  return { output, plans, costs_from_field };
}

describe("work by hand", { skip: withoutSumo }, () => {
  test("SUMO's vehroute output is censored with the option that mends it", async () => {
    const scenario = smallDiamond({ flows: [{ origin: "O", dest: "D", count: 20, every: 0 }] });
    const output = folder();
    await inputs(scenario, { output });
    await runSumo(output, "duarouter", "-c", "route.duarcfg");
    async function censorWith(...options) {
      await runSumo(output, "sumo", "-c", "replay.sumocfg", "--vehroute-output", "driven.xml", ...options);
      return (await dryRun(scenario, { plans: join(output, "driven.xml") })).censor;
    }
    const [option] = (await censorWith()).advice.match(/--vehroute-output\.intended-depart/);
    assert.equal(await censorWith(option), null);
  });

  test("duarouter's routes from a compiled network with awkward ids are certified", async () => {
    const scenario = awkward({ capacity_factor: 2 });
    const { output, plans } = await byDuarouter(scenario);
    const column = (table, key) => csvRows(join(output, table)).map((row) => row[key]);
    assert.deepEqual(column("edges.csv", "edge"), [...EDGES.slice(0, -1), "'=1+1"]);
    assert.equal(column("edges.csv", "capacity")[0], "240");
    assert.deepEqual(column("agents.csv", "agent"), [...AGENTS.slice(0, -1), "'=x"]);
    assert.deepEqual(column("turns.csv", "to"), [EDGES[1], EDGES[3], EDGES[2]]);
    assert.equal(column("best-responses.csv", "route")[0], '"Main St" Main%20St -7#0');
    const { status, certificate } = await build(scenario, { plans });
    assert.equal(status, "certified");
    assert.equal(
      (await build(scenario, { plans: join(output, "best-responses.csv") })).certificate,
      certificate,
    );
  });

  test("and so are those from a native network, with vehicle types and background traffic", async () => {
    const from = folder({
      "n.net.xml": readFileSync(join(REPO, "examples/counts/bypass.net.xml")),
      "r.rou.xml": `<routes><vType id="slow" vClass="truck" maxSpeed="9"/>
        <flow id="f" type="slow" from="west" to="east" begin="0" end="50" number="5"/>
        <trip id="halts" depart="1" from="west" to="east"><stop lane="bypass_0" duration="5"/></trip>
        <trip id="zé" depart="2.5" fromJunction="T2" toJunction="E"/></routes>`,
    });
    const scenario = join(from, "native.yaml");
    await newScenario(scenario, { from: [from] });
    const { output, plans, costs_from_field } = await byDuarouter(scenario);
    assert.equal(costs_from_field, false);
    assert.ok(existsSync(join(output, "background.rou.xml")));
    assert.deepEqual([...new Set(csvRows(join(output, "turns.csv")).map((row) => row.class))], ["", "truck"]);
    assert.equal((await build(scenario, { plans })).status, "certified");
  });

  test("the published profile's files serve too", () => byDuarouter("sumo-duaiterate-ref"));

  const scenario = smallDiamond({ draws: 2, dt: 30, n_intervals: 60 });
  const agent = Array.from({ length: 300 }, (_, i) => `v${i}`);
  const plans = { agent, depart: agent.map((_, i) => i), route: agent.map(() => ["a1", "a2"]) };

  test("a simulation's tables give the certificate's gap, and it leaves no certificate", async () => {
    const [output, store] = [folder(), folder()];
    const { gap, files, costs_from_field } = await simulate(scenario, { plans, output, store });
    assert.equal(costs_from_field, true);
    assert.deepEqual((await list({ store })).results, []);
    assertClose(gap, (await build(scenario, { plans, store })).metrics.rg_d1_exact);
    const [field, trips, volumes, best] = files.map(csvRows);
    assertClose(1 - total(best, "cost") / total(best, "driven_cost"), gap);
    assert.deepEqual([total(volumes, "entered"), total(volumes, "left"), trips.length], [600, 600, 300]);

    const fftt = { a1: 70, a2: 70, b1: 75, b2: 75 };
    const cell = (edge, time) =>
      field.find((row) => row.edge === edge && row.start <= time && time < row.end) ?? {
        time: fftt[edge],
        origin_wait: 0,
      };
    for (const { depart, route, cost } of best) {
      const edges = route.split(" ");
      const entry = Number(depart) + Number(cell(edges[0], +depart).origin_wait);
      assertClose(
        edges.reduce((time, edge) => time + Number(cell(edge, time).time), entry) - depart,
        Number(cost),
      );
    }
    assert.equal((await simulate(scenario, { plans, output, store })).engine_runs, 0);
    assert.notEqual((await simulate(scenario, { plans, output, store, draw: 1 })).gap, gap);
  });

  test("plans that never arrive still get their tables", async () => {
    const output = folder();
    const short = smallDiamond({ dt: 100, n_intervals: 4 });
    const { gap, censor, n_arrived } = await simulate(short, { plans, output });
    assert.deepEqual([gap, censor.gate], [null, "G3"]);
    const stuck = csvRows(join(output, "trips.csv")).filter(({ arrival }) => arrival === "");
    assert.ok(stuck.length === 300 - n_arrived && stuck.some(({ stuck_on }) => stuck_on === "a1"));
    assert.ok(csvRows(join(output, "best-responses.csv")).some(({ route }) => route === "b1 b2"));
  });

  test("no file of the user's is replaced", async () => {
    const refused = (call, message) => assert.rejects(call, { exitCode: 2, message });
    const theirs = folder({ "agents.csv": "mine", "trips.csv": "mine" });
    await refused(inputs(scenario, { output: theirs }), /agents\.csv exists, and tabench did not write it/);
    const store = folder();
    await refused(simulate(scenario, { plans, output: theirs, store }), /trips\.csv exists/);
    assert.deepEqual(readdirSync(theirs), ["agents.csv", "trips.csv"]);
    await refused(inputs(scenario, { output: join(theirs, "trips.csv") }), /cannot be made a folder/);

    const output = join(folder(), "new/inputs");
    await inputs(scenario, { output });
    await inputs(scenario, { output });
    const other = folder();
    for (const name of ["edges.csv", "agents.csv"]) linkSync(join(output, name), join(other, name));
    const derived = join(other, "derived.yaml");
    await newScenario(derived, { from: [other], timeUnit: "s" });
    await refused(inputs(derived, { output }), /edges\.csv is one of the scenario's own files/);
    appendFileSync(join(output, "turns.csv"), "a1,b2,\n");
    await refused(inputs(scenario, { output }), /turns\.csv exists, and has changed since/);
  });

  test("bad requests are refused", async () => {
    const output = folder();
    const wrong = plansFile({ ...plans, route: agent.map(() => ["a1", "b2"]) });
    for (const [call, message] of [
      [() => simulate(scenario, { plans: wrong, output }), /--plans: Agent "v0" goes from "a1" to "b2"/],
      [() => simulate(scenario, { plans, output, draw: 0.5 }), /--draw is a whole number/],
      [() => simulate("sumo-duaiterate-ref", { plans, output, draw: 1 }), /has no draws/],
      [() => inputs("bo4mob-1ramp", { output }), /is a count task/],
    ])
      await assert.rejects(call, { exitCode: 2, message });
  });
});

test("MATSim's files need no engine", async () => {
  const { files, engine_runs } = await inputs("matsim-ref", { output: folder(), offline: true });
  assert.deepEqual(
    [files.slice(3).map((path) => basename(path)), engine_runs],
    [["network.xml", "plans.xml", "config.xml"], 0],
  );
});

test(
  "the plans that MATSim makes from its files are driven",
  { skip: !(jdk && matsim) && "needs TABENCH_TEST_JDK and TABENCH_TEST_MATSIM" },
  async () => {
    process.env.TABENCH_TOOLCHAINS = folder();
    await addToolchain("jdk", jdk);
    await addToolchain("matsim", matsim);
    const options = { output: folder(), toolchains: ["jdk", "matsim"] };
    const scenario = awkward({ engine: "matsim" });
    await inputs(scenario, options);
    const args = [
      "-cp",
      `${matsim}/*:${matsim}/libs/*`,
      "-Dmatsim.preferLocalDtds=true",
      "org.matsim.run.RunMatsim",
      "config.xml",
    ];
    const { status, stderr } = spawnSync(join(jdk, "bin/java"), args, {
      cwd: options.output,
      encoding: "utf8",
    });
    assert.equal(status, 0, stderr);
    const plans = join(options.output, "out/output_plans.xml.gz");
    const { n_arrived, censor } = await simulate(scenario, { ...options, plans });
    assert.deepEqual([n_arrived, censor], [4, null]);
  },
);
