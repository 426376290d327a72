// DTALite exits 0 on each of these. The tests show what the real engine does, and hold tabench to the right outcome.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { judge } from "../../../src/certify/equilibrium/replay.ts";
import { LIBRARY, openSimulator } from "../../../src/engines/dtalite/simulator.ts";
import { localExecutor } from "../../../src/exec/executor.ts";
import { Jobs } from "../../../src/exec/jobs.ts";
import { CachingRunner } from "../../../src/exec/runner.ts";
import { readOutputs } from "../../../src/exec/step.ts";
import { Sources } from "../../../src/formats/sources.ts";
import { collect, contentOf } from "../../../src/hash/digest.ts";
import { build } from "../../../src/index.ts";
import { readDocument } from "../../../src/scenario/document.ts";
import { loadEquilibrium } from "../../../src/scenario/equilibrium.ts";
import { Store } from "../../../src/store/store.ts";
import { buildInstance } from "../../../src/substrate/instance.ts";
import { rowsFrom } from "../../../src/substrate/rows.ts";
import { diamondWith } from "../../support/diamond.ts";
import { ENGINES } from "../../support/engines.ts";
import { folder, REPO } from "../../support/harness.ts";
import { pinnedToolchain } from "../../support/toolchain.ts";

const edge = (id, tail, head, fftt = 300, lanes = 1) => ({ id, tail, head, fftt, lanes });
const ROAD = [edge("a1", "O", "M"), edge("a2", "M", "D")];
const flow = (count, more = {}) => ({ origin: "O", dest: "D", count, every: 6, together: 2, ...more });
const leaving = (...times) => times.map((start) => flow(1, { start }));
const TWO_HOURS = 1200;

const scenario = (changes) =>
  diamondWith(
    { edges: ROAD, flows: leaving(0, 6), n_intervals: TWO_HOURS, ...changes },
    "dtalite-simulation-ref",
  );
const textOf = async (content) => new TextDecoder().decode(await collect(content.chunks()));

describe("DTALite's hazards", { skip: ENGINES.DTALite.skip }, () => {
  const store = new Store(folder());
  after(() => localExecutor.close().then(() => store.close()));
  const jobs = new Jobs(1);
  const newRunner = () => new CachingRunner({ store, executor: localExecutor, jobs }, undefined, "compare");
  const refused = (changes, message) =>
    assert.rejects(build(scenario(changes), { store: store.folder }), { exitCode: 2, message });

  /** A scenario's replay, with none of the engine's refusals. */
  async function unchecked(changes, routeOf = () => [0, 1]) {
    const sources = new Sources();
    const { draft } = await loadEquilibrium(await readDocument(sources, scenario(changes)), sources);
    const day = buildInstance({
      ...draft,
      settings: { ...draft.settings, engine_version: "", semantic_config: "" },
    });
    const simulator = openSimulator(day, { dtalite: await pinnedToolchain(store, "dtalite") });
    const routes = rowsFrom(day.data.agents.id.map((_, agent) => routeOf(agent)));
    return { day, routes, step: simulator.replay(routes, day) };
  }

  /** `edit` changes the lines of the input `file`. */
  async function drive(changes, { routeOf, file = "vehicle.csv", edit } = {}) {
    const { day, routes, step } = await unchecked(changes, routeOf);
    const lines = (await textOf(step.inputs[file])).split("\n");
    const inputs = { ...step.inputs, [file]: contentOf((edit?.(lines) ?? lines).join("\n")) };
    const { value: trace } = await newRunner().run({ ...step, inputs });
    const { censor } = await judge({ jobs, progress() {} }, { day, routes }, trace, { exempt: false });
    return { ...trace, censor, arrived: trace.arrival.filter((time) => !Number.isNaN(time)).length };
  }

  test("parallel edges are refused", () =>
    refused({ edges: [edge("x", "O", "D"), edge("y", "O", "D")] }, /diamond.yaml:\d+.*"y" has those of "x"/));

  test("a horizon that is not whole hours, or is over 17, is refused", async () => {
    await refused({ n_intervals: 1500 }, /whole hours, at most 17, and dt x n_intervals is 9,000 s/);
    await refused({ n_intervals: 18 * 600 }, /whole hours, at most 17/);
    assert.equal((await drive({ n_intervals: 17 * 600 })).censor, null);
  });

  test("a link admits 600 vehicles an hour, whatever its lanes", async () => {
    const edges = ROAD.map((road) => ({ ...road, lanes: 4 }));
    const { arrival } = await drive({ edges, flows: [flow(101)] });
    assert.equal(Math.max(...arrival) - Math.min(...arrival), 600);
  });

  test("three departures at one instant are refused, as later agents then overtake", async () => {
    async function overtaken(together) {
      const changes = {
        edges: [...ROAD, edge("b", "O", "D")],
        flows: [flow(1000, { together })],
        n_intervals: 3600,
      };
      const { depart, arrival } = await drive(changes, { routeOf: (agent) => (agent % 4 ? [0, 1] : [2]) });
      const queued = [...depart.keys()].filter((agent) => agent % 4);
      return queued.some((a) => queued.some((b) => depart[b] > depart[a] && arrival[b] < arrival[a]));
    }
    assert.deepEqual([await overtaken(2), await overtaken(3)], [false, true]);
    await refused({ flows: [flow(3, { together: 3 })] }, /"v2" departs at 0 s, as do 2 others/);
  });

  test("a departure after the roads may have emptied is refused", async () => {
    const lull = { flows: leaving(3000, 3612), n_intervals: 1800 };
    const { arrived, censor } = await drive(lull);
    assert.deepEqual([arrived, censor.gate, censor.offender], [1, "G3", "v1"]);
    for (const flows of [lull.flows, leaving(3000, 3600), leaving(3600)])
      await refused({ ...lull, flows }, /departs at 36\d\d s, when the roads may be empty/);
    // With a shorter gap all arrive, and only the control has anything against it.
    await refused({ ...lull, flows: leaving(3006, 3600) }, /under the floor/);
  });

  test("an agent that leaves before the period blocks those behind it, and G3 censors that", async () => {
    const edit = (lines) => lines.with(1, lines[1].replace("420.0", "419.0"));
    const { arrived, censor } = await drive({}, { edit });
    assert.equal(arrived, 0);
    assert.match(censor.message, /"v0"/);
    await refused({ flows: leaving(-6) }, /Times count from 0/);
  });

  test("vehicles are written in order of departure, as the engine loses agents otherwise", async () => {
    const changes = { flows: leaving(60, 0, 30) };
    assert.deepEqual([...(await drive(changes)).arrival], [660, 600, 630]);
    const { censor } = await drive(changes, { edit: ([header, a, b, c, end]) => [header, c, b, a, end] });
    assert.equal(censor.gate, "G3");
  });

  test("agents that the horizon cuts off are censored by G3", async () => {
    const { censor } = await drive({ edges: [edge("a1", "O", "M", 7800), ROAD[1]] });
    assert.equal(censor.gate, "G3");
    assert.match(censor.message, /never arrived: 2 of 2.*stuck on "a1" \(2\)/);
  });

  describe("the last 4,320 s", () => {
    const BOOST = /in the last 4,320 s of the horizon, where DTALite lets ten times the flow through/;

    test("let more flow through a narrow link", async () => {
      const narrow = {
        file: "link.csv",
        edit: (lines) => lines.map((line) => line.replace("600.0", "60.0")),
      };
      const last = async (n_intervals) =>
        Math.max(...(await drive({ flows: [flow(200)], n_intervals }, narrow)).arrival);
      const [boosted, plain] = [await last(TWO_HOURS), await last(3600)];
      assert.ok(boosted < plain / 2, `${boosted} s and ${plain} s`);
    });

    test("are named ahead of the agents that never arrived", async () => {
      const edges = [edge("a1", "O", "M", 6900), ROAD[1]];
      const { arrived, censor } = await drive({ edges, flows: leaving(0, 600) });
      assert.equal(arrived, 1);
      assert.match(censor.message, BOOST);
    });

    test("censor submitted plans, from their first second", async () => {
      const arrivingAt = (time) =>
        drive({ edges: [edge("a1", "O", "M", time - 300), ROAD[1]], flows: leaving(0) });
      assert.equal((await arrivingAt(2874)).censor, null);
      assert.match((await arrivingAt(2880)).censor.message, BOOST);

      const edges = [
        edge("a1", "O", "A", 60),
        edge("a2", "A", "D", 60),
        edge("b1", "O", "B", 90),
        edge("b2", "B", "D", 90),
        edge("far", "O", "D", 3000),
      ];
      const agent = Array.from({ length: 100 }, (_, i) => `v${i}`);
      const plans = { agent, depart: agent.map((_, i) => 6 * (i >> 1)), route: agent.map(() => ["far"]) };
      const { status, censor } = await build(scenario({ edges, flows: [flow(100)], separation_factor: 2 }), {
        store: store.folder,
        plans,
      });
      assert.equal(status, "censored");
      assert.match(censor.message, BOOST);
    });

    test("refuse an instance whose own plans reach them, or that has no other time", async () => {
      await refused({ flows: leaving(0, 2400) }, BOOST);
      await refused({ n_intervals: 600 }, /ten times the flow.*dt x n_intervals is 3,600 s/);
    });
  });

  test("a departure between two steps would leave early, and is refused", async () => {
    const changes = { flows: leaving(9), departure_quantum: 1 };
    assert.equal((await drive(changes)).delay[0], -3);
    await refused(changes, /steps of 6 s/);
  });

  test("a departure that the engine rounds down by a whole step still has a score", async () => {
    const { delay, censor } = await drive({
      flows: [flow(12, { together: 1, every: 492, start: 126 })],
      n_intervals: 1800,
    });
    assert.ok(delay.at(-1) <= -6, `${delay}`);
    assert.equal(censor, null);
  });

  test("seeds, turns and centroids are refused", async () => {
    await refused({ seed_list: [42, 1, 2, 3, 4] }, /uses no seed/);
    await refused({ centroids: ["O"] }, /no turn restrictions, centroids/);
    await refused({ turns: [["a1", "a2"]] }, /no turn restrictions/);
  });

  test("output of another shape is an error", async () => {
    const { step } = await unchecked({});
    const text = await textOf((await newRunner().run(step)).outputs["trajectory.csv"]);
    const [header, first] = text.split("\n");
    const shapes = [
      [text.replace("travel_time,", ""), /unknown header/],
      [text.replace(",0.002,", ",0.002,10,"), /unknown row .* on line 2/],
      [`${header}\n${first}\n${first}\n`, /unknown row .* on line 3/],
      [text.replace(",1;2,", ",1;7,").replace(",2;1,", ",2;7,"), /unknown row/],
      [`${header}\n${first}\n`, /cut short.*full disk/],
      [text.slice(0, -9), /cut short/],
    ];
    for (const [shape, message] of shapes)
      await assert.rejects(readOutputs(step, { "trajectory.csv": contentOf(shape) }), {
        exitCode: 4,
        message,
      });
  });

  test("a crash stays in the child and censors, and a missing input is an error", async () => {
    const { step } = await unchecked({});
    const vehicles = contentOf(
      (await textOf(step.inputs["vehicle.csv"])).replaceAll(/,\d;\d,/g, ",99999999,"),
    );
    const crashed = await newRunner().replay(
      { ...step, inputs: { ...step.inputs, "vehicle.csv": vehicles } },
      { once: true },
    );
    assert.deepEqual([crashed.outcome, crashed.cause], ["crashed", "DTALite was ended by signal 11."]);
    await assert.rejects(newRunner().replay({ ...step, inputs: {} }, { once: true }), { exitCode: 4 });
  });

  test("a host that lacks libgomp or koffi gets an error with the remedy", async () => {
    const { step } = await unchecked({});
    // A copy of the library that asks for a libgomp which no host has.
    const library = readFileSync(join(await step.toolchains.dtalite.locate(), LIBRARY), "latin1");
    const copy = folder({
      "DTALite.so": Buffer.from(library.replaceAll("libgomp.so.1", "libgomp.so.0"), "latin1"),
    });
    await assert.rejects(newRunner().replay({ ...step, argv: step.argv.with(0, join(copy, "DTALite.so")) }), {
      exitCode: 4,
      message: /needs the host library libgomp.so.0.*apt-get install libgomp1/,
    });
    // Outside the package, the child finds no koffi.
    cpSync(join(REPO, "dist/call.child.cjs"), join(copy, "call.cjs"));
    await assert.rejects(
      newRunner().replay({ ...step, launcher: step.launcher.with(1, join(copy, "call.cjs")) }),
      {
        exitCode: 4,
        message: /koffi, which did not load.*--include=optional/,
      },
    );
  });
});
