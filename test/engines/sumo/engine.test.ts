import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { sumo } from "../../../src/engines/sumo/engine.ts";
import { sumoPrograms } from "../../../src/engines/sumo/program.ts";
import { checkVersion, versionOf } from "../../../src/engines/sumo/version.ts";
import { collect, contentOf } from "../../../src/hash/digest.ts";
import { frozenField } from "../../../src/substrate/field.ts";
import { withoutSumo } from "../../support/toolchain.ts";
import { DIAMOND, instanceOf, routeCounts, STANDARD, withSimulator } from "./support.ts";

const listing = (...paths) => ({
  node: { pin: null },
  tree: async () => ({ entries: paths.map((path) => ({ path })) }),
});

test("programs are found in the wheel and in a SUMO folder, and never validate XML", async () => {
  const argv = async (toolchain) => (await sumoPrograms(toolchain))("duarouter", { arguments: ["-v"] }).argv;
  const rest = ["-v", "--xml-validation", "never"];
  assert.deepEqual(await argv(listing("sumo/bin/duarouter")), ["{sumo}/sumo/bin/duarouter", ...rest]);
  assert.deepEqual(await argv(listing("bin/duarouter")), ["{sumo}/bin/duarouter", ...rest]);
  await assert.rejects(argv(listing("bin/sumo")), /no bin\/duarouter/);
});

test("only an error about the inputs is blamed on them", async () => {
  const { diagnose } = (await sumoPrograms(listing("bin/sumo")))("sumo", { arguments: [] });
  const of = (stderr) => diagnose(1, { stdout: "", stderr });
  const library = of(
    "sumo: error while loading shared libraries: libGL.so.1: cannot open shared object file",
  );
  assert.equal(library.blame, "setup");
  assert.match(library.cause, /libGL\.so\.1.*apt-get install.*libgl1/);
  assert.equal(of("Error: Could not build output file 'tripinfo.xml'.").blame, "setup");
  assert.equal(of("Error: On processing option '--mesosim':").blame, "setup");
  assert.deepEqual(of("Warning: x\nError: Vehicle '3' has no valid route.\nQuitting (on error)."), {
    blame: "inputs",
    cause: "Vehicle '3' has no valid route.",
  });
});

test("what SUMO cannot represent is refused, with its place", async () => {
  const one = { id: ["v"], origin: ["O"], dest: ["D"] };
  const cases = [
    [{ edges: [...DIAMOND, ["tiny", "O", "D", 0.005, 1]] }, "fftt", /"tiny".*0\.105 m/],
    [{ edges: [...DIAMOND, ["loop", "O", "O", 5, 1]] }, "head", /"loop" ends where it starts/],
    [{ agents: { ...one, depart: [0.005] }, settings: { departure_quantum: 0.001 } }, "depart", /0\.01 s/],
    [{ settings: { seed: 2 ** 31 } }, "seed", /2147483647/],
    [{ settings: { dt: 300.5 } }, "dt", /whole seconds/],
  ];
  for (const [options, key, message] of cases) {
    await assert.rejects(
      instanceOf(options),
      (error) => error.place.key === key && message.test(error.message),
    );
  }
});

test("G0: an instance made for other options is not run", async () => {
  const instance = await instanceOf();
  const other = { ...instance, settings: { ...instance.settings, semantic_config: "--mesosim" } };
  await assert.rejects(sumo.open(other, {}, undefined), /G0.*--mesosim/);
});

describe("on the real SUMO", { skip: withoutSumo }, () => {
  test("G0: an added SUMO is asked for its version", async () => {
    await withSimulator(await instanceOf(), async ({ toolchain, runner }) => {
      const programs = await sumoPrograms(toolchain);
      const added = { ...toolchain, pin: undefined, node: { ...toolchain.node, pin: null } };
      assert.equal(await versionOf(added), "1.27.1");
      assert.equal((await checkVersion("1.27.1", added, programs, runner)).length, 1);
      await assert.rejects(checkVersion("1.20.0", added, programs, runner), /G0.*1\.20\.0.*1\.27\.1/);
      await assert.rejects(checkVersion("1.20.0", toolchain, programs, runner), /G0/);
    });
  });

  test("published: ids that SUMO refuses come back as typed", async () => {
    const edges = [
      ["1 100002", "東 京", ":n", 70, 2],
      ['a&"b"<c>', ":n", "id0.", 70, 1],
      ["id0.", "東 京", "it's;|", 75, 2],
      ["id0.-sink", "it's;|", "id0.", 75, 2],
    ];
    const agentId = (i) => (i === 0 ? "__proto__" : `車 #${i}, "x"`);
    const instance = await instanceOf({
      edges,
      origin: "東 京",
      dest: "id0.",
      agentId,
    });
    await withSimulator(instance, async ({ solve, drive }) => {
      const plans = await solve(3);
      assert.deepEqual(plans.agent, instance.data.agents.id);
      assert.deepEqual(Object.keys(routeCounts(plans)).sort(), ['1 100002 a&"b"<c>', "id0. id0.-sink"]);
      const { censor, crossCheck } = await drive(plans);
      assert.equal(censor, undefined);
      assert.ok((await crossCheck()) < 0.011);
    });
  });

  for (const [profile, settings] of Object.entries({ published: {}, standard: STANDARD })) {
    test(`${profile}: an output that is cut short or doctored is not read`, async () => {
      await withSimulator(await instanceOf({ count: 20, settings }), async ({ simulator, solve, drive }) => {
        const { routes, outputs } = await drive(await solve(1));
        const name = profile === "published" ? "tripinfo.xml" : "vehroute.xml";
        const text = Buffer.from(await collect(outputs[name].chunks())).toString();
        const read = (changed) =>
          simulator
            .replay(routes, simulator.context.instance)
            .read({ ...outputs, [name]: contentOf(changed) });
        await assert.rejects(read(text.slice(0, -40)));
        await assert.rejects(read(text.replace(/ id="v?3"/, ' id="99"')), /unknown vehicle/);
        await assert.rejects(read(text.replace(/ id="(v?)3"/, ' id="$14"')), /twice/);
        if (profile === "published") return;
        await assert.rejects(read(text.replace('edges="0 1"', 'edges="2 3"')), /left its route/);
      });
    });
  }

  test("the standard solver closes the diamond's gap, and the cross-check sees a wrong cost", async () => {
    const instance = await instanceOf({ every: 1, settings: STANDARD });
    await withSimulator(instance, async ({ simulator, solve, drive }) => {
      const control = await drive(await solve(0, "all-or-nothing"));
      const { metrics, routes, trace } = await drive(await solve(10));
      assert.ok(metrics.rg_d1 < control.metrics.rg_d1 / 4, `${metrics.rg_d1} from ${control.metrics.rg_d1}`);

      // duarouter is given the field that the trace gives, and we price another.
      const field = frozenField(instance, routes, trace);
      let reads = 0;
      const cost = new Proxy(field.cost, { get: (cells, key) => cells[key] + (reads++ === 0 ? 20 : 0) });
      const { errors } = await simulator.crossCheck(routes, trace, { ...field, cost });
      assert.ok(errors[0] > 15 && errors[1] < 0.011);
    });
  });

  test("routes obey turns and centroids, U-turns included, and edges keep extreme speeds", async () => {
    const edges = [
      ["in", "O", "A", 0.01, 3],
      ["banned", "A", "D", 10, 1],
      ["to zone", "A", "Z", 5, 1],
      ["from zone", "Z", "D", 5, 1],
      ["out", "A", "B", 30, 2],
      ["back", "B", "A", 30, 1],
    ];
    const turns = {
      from: ["in", "in", "to zone", "out", "back"],
      to: ["to zone", "out", "from zone", "back", "banned"],
    };
    const speed = [5, 10, 10, 10, 200, 10];
    const instance = await instanceOf({
      edges,
      turns,
      speed,
      centroids: ["Z"],
      count: 10,
      settings: STANDARD,
    });
    await withSimulator(instance, async ({ solve, drive }) => {
      const plans = await solve(1);
      assert.deepEqual(routeCounts(plans), { "in out back banned": 10 });
      const { trace, metrics, crossCheck } = await drive(plans);
      assert.ok(Math.abs(trace.experienced[0] - 70) <= 2, `${trace.experienced[0]}`);
      assert.equal(metrics.rg_d1, 0);
      assert.ok((await crossCheck()) < 0.011);
    });
  });

  test("vehicles that never arrive are placed on their edges", async () => {
    const instance = await instanceOf({ count: 30, settings: { ...STANDARD, n_intervals: 2 } });
    await withSimulator(instance, async ({ solve, drive }) => {
      const { trace, censor } = await drive(await solve(1));
      assert.equal(censor.gate, "G3");
      assert.deepEqual([trace.stuckOn[0], trace.stuckOn[29]], [1, 0]);
    });
  });
});
