import assert from "node:assert/strict";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { netconvert } from "../../bench/random-network.ts";
import { cleanUp } from "../../bench/support.ts";
import { build, newScenario, showPlans } from "../../src/index.ts";
import { Forecast } from "../../src/solvers/forecast.ts";
import { RouteChoices } from "../../src/solvers/route-choices.ts";
import { TrackRecord } from "../../src/solvers/track-record.ts";
import { buildInstance } from "../../src/substrate/instance.ts";
import { rowsFrom } from "../../src/substrate/rows.ts";
import { emptyMeasurements } from "../../src/substrate/visits.ts";
import { dataOf } from "../support/instances.ts";
import { LOCKING_RING, smallDiamond } from "../support/diamond.ts";
import { assertClose, folder, REPO, SHARED, withoutShared } from "../support/harness.ts";
import { withoutSumo } from "../support/toolchain.ts";

after(cleanUp);

const [UPPER, LOWER] = [Int32Array.of(0, 1), Int32Array.of(2, 3)];

/** A diamond whose upper route takes 140 s and whose lower takes 150 s. Each carries one vehicle in 2 s. */
function diamond(departures, engine = "matsim") {
  const trips = departures.map((depart) => ["O", "D", depart]);
  return buildInstance(dataOf({ trips, settings: { engine } }));
}

describe("the forecast", () => {
  test("a vehicle that leaves a measured queue spares all who follow, and none who went before", () => {
    const instance = diamond([0]);
    const forecast = new Forecast(instance);
    const field = forecast.field(false);
    field.cost.fill(70 + 300, 0, 20);
    const measurements = emptyMeasurements(instance);
    for (const flow of [measurements.inflow, measurements.outflow]) flow.fill(30, 0, 20);
    forecast.observe([{ field, trace: { measurements } }], 1);

    const edge = Int32Array.of(0);
    forecast.add(edge, 300, -10);
    assert.equal(forecast.price(edge, 200, false), 370);
    // Ten vehicles of 2 s each.
    assertClose(370 - forecast.price(edge, 900, false), 20, "the saving", 0.03);
    forecast.add(edge, 300, 10);
    assert.equal(forecast.price(edge, 900, false), 370);
  });

  test("one vehicle on an empty road of small capacity is hardly delayed by itself", () => {
    const instance = diamond([0]);
    instance.settings.capacity_factor = 0.1;
    const forecast = new Forecast(instance);
    forecast.add(UPPER, 0, 1);
    assertClose(forecast.price(UPPER, 0, false), 140, "its trip", 0.01);
  });

  test("an agent moves for a saving only if its own trip varies by less", async () => {
    const instance = diamond([0, 600]);
    const forecast = new Forecast(instance);
    const choices = new RouteChoices(instance, rowsFrom([LOWER, LOWER]), forecast);
    const trace = { measurements: emptyMeasurements(instance), experienced: [150 + 25, 150 + 5] };
    choices.observe([{ day: instance, field: forecast.field(false), trace }], 1);
    for (const agent of [0, 1]) choices.offer(agent, UPPER, 2);
    await choices.sweep(0);
    assert.deepEqual([...choices.routes().items], [...LOWER, ...UPPER]);
  });

  test("flow near capacity pays a premium only where a jam feeds itself", () => {
    const premium = (engine) => {
      const forecast = new Forecast(diamond([0], engine));
      for (let vehicle = 0; vehicle < 270; vehicle++) forecast.add(UPPER, vehicle / 0.45, 1);
      return forecast.price(UPPER, 540, true) - forecast.price(UPPER, 540, false);
    };
    assert.equal(premium("matsim"), 0);
    assert.ok(premium("eclipse-sumo") > 30);
  });

  test("one sweep shares out an overload, where a step on fixed prices would move everyone", async () => {
    const instance = diamond(Array.from({ length: 600 }, (_, second) => second));
    const forecast = new Forecast(instance);
    const choices = new RouteChoices(instance, rowsFrom(Array(600).fill(UPPER)), forecast);
    for (let agent = 0; agent < 600; agent++) choices.offer(agent, LOWER, 2);
    await choices.sweep(0);
    await choices.sweep(0);
    const lower = choices.routes().items.filter((edge) => edge === LOWER[0]).length;
    assertClose(lower, 300, "agents on the lower route", 0.1);
  });
});

describe("the track record", () => {
  /** A day is a gate's name, or an excess, which is infinite after a gridlock. `delta` rises as the excess falls. */
  function dayOf(day) {
    if (Number.isFinite(day)) return { censor: null, metrics: { excess_s: day, delta: 1 / day } };
    return { censor: { gate: day === Infinity ? "G3" : day }, metrics: {} };
  }

  function after(...rounds) {
    const record = new TrackRecord();
    rounds.forEach((days, round) => record.add(`round ${round}`, days.map(dayOf)));
    return record;
  }

  test("one lucky day does not choose the result", () => {
    assert.equal(after([1], [20], [10], [10, 10], [10, 10]).betterRoutes, undefined);
  });

  test("earlier routes are handed in if the latest are clearly worse, or gridlock", () => {
    assert.equal(after([9], [5, 5], [5, 5], [9, 9]).betterRoutes, "round 2");
    assert.equal(after([9], [5, 5], [5, 5], [4, Infinity]).betterRoutes, "round 2");
    assert.equal(after([Infinity], [Infinity]).betterRoutes, undefined);
  });

  test("routes that passed on one day are handed in if no later ones pass", () => {
    assert.equal(after([9], [Infinity], [4, Infinity]).betterRoutes, "round 0");
    assert.equal(after([9]).betterRoutes, undefined);
    assert.equal(after([9], [Infinity], [5]).betterRoutes, undefined);
  });

  test("once routes fail the resolution gate, those furthest from failing it are handed in", () => {
    assert.equal(after([9], [5], [4], [3, "resolution"], [3, 3]).betterRoutes, "round 0");
    assert.equal(after([9], ["resolution"], [4], [3, 3], [3, 3]).betterRoutes, undefined);
  });

  test("the bound needs three clear days, and grows with their spread", () => {
    assert.equal(after([2, 2]).excessBound(5), Infinity);
    assert.equal(after([2, 2], [2, Infinity]).excessBound(5), Infinity);
    assert.equal(after([50], [2, 2], [2, 2]).excessBound(5), 2);
    assert.ok(after([1, 3], [1, 3]).excessBound(5) > 5);
  });
});

describe("swap on real SUMO", { skip: withoutSumo }, () => {
  const scenario = smallDiamond();

  test("it spends its budget and no more, and --jobs does not change its plans", async () => {
    const results = [];
    for (const jobs of [1, 3]) {
      const started = [];
      const onProgress = ({ type, label }) => type === "start" && started.push(label);
      results.push(await build(scenario, { store: folder(), iterations: 7, jobs, onProgress }));
      assert.equal(started.filter((label) => label.startsWith("simulate")).length, 7);
    }
    const [{ certificate, by_iteration, gap, control }, other] = results;
    assert.equal(other.certificate, certificate);
    assert.deepEqual(
      by_iteration.map(({ iteration }) => iteration),
      [1, 2, 3, 4, 5, 6, 7],
    );
    assert.ok(gap < control.control_rg_d1 / 5, `${gap} against ${control.control_rg_d1}`);
  });

  test("it drives the given plans first, and improves on them", async () => {
    const poor = await build(scenario, { solver: "all-or-nothing" });
    const { by_iteration, gap } = await build(scenario, {
      startFrom: await showPlans(poor.certificate),
      iterations: 6,
    });
    for (const day of by_iteration.slice(0, 2)) assertClose(day.rg_d1, poor.gap, "a first day's gap", 0.1);
    assert.ok(gap < poor.gap / 3, `${gap} against ${poor.gap}`);
  });

  test("it stops early for a --max-gap that the certificate meets, and not for one that it misses", async () => {
    const easy = await build(scenario, { iterations: 8, maxGap: 0.2 });
    assert.ok(easy.max_gap_met && easy.by_iteration.length < 8);
    const hard = await build(scenario, { iterations: 8, maxGap: 0.001 });
    assert.deepEqual([hard.max_gap_met, hard.by_iteration.length], [false, 8]);
  });

  test("where the equilibrium has a jam in it, it gives up its margin and lets the jam form", async () => {
    const path = join(folder(), "riverside.yaml");
    await newScenario(path, { from: [join(REPO, "examples/riverside")], period: 900 });
    const { by_iteration, gap } = await build(path, { iterations: 14 });
    assert.ok(by_iteration[0].rg_d1 > 0.01 && gap < 0.003, `${by_iteration[0].rg_d1}, then ${gap}`);
  });

  test("a day on which vehicles teleport has no gap", async () => {
    const { by_iteration } = await build(smallDiamond(LOCKING_RING), { iterations: 1 });
    assert.deepEqual(by_iteration, [{ iteration: 1, rg_d1: null, censored_by: "G3" }]);
  });

  test("a long red light soon stops being taken for a jam", async () => {
    const project = folder({
      "n.net.xml": await netconvert(
        '<node id="A" x="0" y="0"/><node id="B" x="300" y="0" type="traffic_light"/><node id="C" x="600" y="0"/>',
        '<edge id="AB" from="A" to="B"/><edge id="BC" from="B" to="C"/>',
        "",
      ),
      "a.add.xml": `<additional><tlLogic id="B" type="static" programID="slow">
        <phase duration="200" state="r"/><phase duration="60" state="G"/></tlLogic></additional>`,
      "d.rou.xml": '<routes><flow id="f" begin="0" end="900" period="30" from="AB" to="BC"/></routes>',
      "s.yaml": `engine: eclipse-sumo\ndraws: 2
import: { format: sumo, network: n.net.xml, routes: [d.rou.xml], additional: [a.add.xml] }`,
    });
    const { by_iteration } = await build(join(project, "s.yaml"), { iterations: 3 });
    assert.deepEqual(
      by_iteration.map(({ censored_by }) => censored_by),
      ["G3", null, null],
    );
  });

  test("it keeps Sioux Falls off the knife edge", { skip: withoutShared }, async () => {
    const path = join(folder(), "sioux-falls.yaml");
    const from = [join(SHARED, "networks/sioux-falls")];
    await newScenario(path, { from, timeUnit: 36, laneCapacity: 5000, scale: 0.07 });
    const { metrics } = await build(path, { iterations: 3 });
    assert.ok(metrics.rg_d1_bound < 0.015, `${metrics.rg_d1_bound}`);
  });
});
