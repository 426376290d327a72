import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { canonicalBytes } from "../../../src/canon/form.ts";
import { matsim } from "../../../src/engines/matsim/engine.ts";
import { readEvents, traceOf } from "../../../src/engines/matsim/events.ts";
import { diagnose } from "../../../src/engines/matsim/java.ts";
import { STDERR } from "../../../src/exec/step.ts";
import { collect, contentOf, digestOf, hexOf } from "../../../src/hash/digest.ts";
import { standard } from "../../../src/solvers/matsim.ts";
import { Simulations } from "../../../src/solvers/simulations.ts";
import { buildInstance } from "../../../src/substrate/instance.ts";
import { fixture } from "../../support/harness.ts";
import { instanceOf, reference, TOWN } from "./instances.ts";

const town = await instanceOf(TOWN);

function listing(paths, pin) {
  const entries = paths.map((path) => ({ path, digest: digestOf(path), executable: false }));
  return { pin, tree: async () => ({ entries }) };
}

/** Opens the reference instance with a `java -version` that prints `banner`, and gives what is kept of it. */
async function open(banner, { pin, instance = reference, jar = "matsim-2025.0/matsim-2025.0.jar" } = {}) {
  let kept;
  const runner = {
    async run(step) {
      kept = Buffer.from(await collect(step.canon(STDERR, [Buffer.from(banner)])));
      return { run: digestOf(kept), value: await step.read({ [STDERR]: contentOf(kept) }) };
    },
  };
  const toolchains = { jdk: listing(["jdk-21/bin/java"], pin), matsim: listing([jar], pin) };
  return { simulator: await matsim.open(instance, toolchains, runner), kept: kept.toString() };
}

const temurin = (build) =>
  `openjdk version "${build.split("+")[0]}" 2026-04-21 LTS\nOpenJDK Runtime Environment Temurin-${build} (build ${build}-LTS)\n`;

test("an added MATSim and JDK are named from their listings, never as the pinned ones", async () => {
  const jar = "matsim-2026.0-SNAPSHOT.jar";
  const files = [jar, "matsim-2026.0-SNAPSHOT-sources.jar", "libs/matsim-1.jar", "matsim-examples-1.jar"];
  const identity = await matsim.identify(reference.data, {
    matsim: listing(files),
    jdk: listing(["bin/java"]),
  });
  assert.equal(
    identity.engine_version,
    `matsim-2026.0-SNAPSHOT;jar-sha256=${hexOf(digestOf(jar))};jdk=unpinned`,
  );
  assert.doesNotMatch(identity.semantic_config, /2025|Temurin/);
  const twoReleases = { matsim: listing([jar, "matsim-15.0.jar"]), jdk: listing(["bin/java"]) };
  await assert.rejects(matsim.identify(reference.data, twoReleases), /both .* and matsim-15.0.jar/);
});

test("G0 holds the pins to their builds, and any JDK to Java 21", async () => {
  const pin = { name: "pinned" };
  await open(temurin("21.0.11+10"), { pin });
  await open(temurin("25.0.1+8"));
  await assert.rejects(
    open(temurin("21.0.11+101"), { pin }),
    /G0: the pinned JDK must be Temurin-21.0.11\+10,/,
  );
  await assert.rejects(open(temurin("21.0.11+10"), { pin, jar: "matsim-15.0.jar" }), /G0: the pinned MATSim/);
  await assert.rejects(open(temurin("17.0.2+8")), /G0: MATSim needs Java 21/);
});

const otherPins = {
  matsim: { pin: { version: "2026.0", checksum: "sha256:ab", toolchain: {} } },
  jdk: { pin: { name: "corretto", version: "25.0.1" } },
};

test("a pinned MATSim and JDK are named from their pins, and G0 holds them to those names", async () => {
  const settings = { profile: "published" };
  const identity = await matsim.identify({ settings }, otherPins);
  assert.equal(identity.engine_version, "matsim-2026.0;archive-sha256=ab;jdk-major=25");
  assert.match(identity.semantic_config, /^matsim-2026.0;threads=1;jdk=corretto-25.0.1;/);
  const instance = { ...reference, settings: { ...reference.settings, ...identity } };
  const given = { instance, pin: otherPins.jdk.pin, jar: "matsim-2026.0.jar" };
  await open('openjdk version "25.0.1" 2025-10-21 LTS\n', given);
  await assert.rejects(open(temurin("21.0.11+10"), given), /must be corretto-25.0.1/);

  const jdk = { pin: { name: "temurin-jdk", version: "25.0.1" } };
  Object.assign(instance.settings, await matsim.identify({ settings }, { ...otherPins, jdk }));
  await open(temurin("25.0.1+8"), { ...given, pin: jdk.pin });
});

test("an instance that 0.1.0 made from pins with other labels keeps its names in an audit", async () => {
  const { engine_version, semantic_config } = reference.settings;
  assert.deepEqual(await matsim.identify(reference.data, otherPins), { engine_version, semantic_config });
});

test("nothing that java says of the host is kept", async () => {
  const banner = temurin("21.0.11+10");
  const { kept } = await open(
    `[warning][cds] /home/me/classes.jsa\n${banner}OpenJDK 64-Bit Server VM (sharing)\n`,
  );
  assert.equal(kept, banner);
});

test("the cross-check sees time that the visits do not account for", async () => {
  const { simulator } = await open(temurin("21.0.11+10"));
  const events = gunzipSync(
    readFileSync(fixture("matsim/matsim-ref/seed-42/output_events.xml.gz")),
  ).toString();
  async function errorsIn(text) {
    const trace = traceOf(reference, await readEvents([Buffer.from(text)], reference));
    return [...(await simulator.crossCheck(trace.driven, trace)).errors].filter((error) => error !== 0);
  }
  assert.deepEqual(await errorsIn(events), []);
  const late = events.replace('"4105.0" type="arrival"', '"4125.0" type="arrival"');
  assert.deepEqual(await errorsIn(late), [20]);
  const skipped = events.replace(/.*link="b1" vehicle="v0".*\n/g, "");
  assert.deepEqual(await errorsIn(skipped), [NaN]);
});

test("the standard solver gives each iteration's routes and trace from one run, gridlock included", async (t) => {
  const files = {
    "out/ITERS/it.0/0.events.xml.gz": "matsim-ref/control/output_events.xml.gz",
    "out/ITERS/it.1/1.events.xml.gz": "failures/horizon-too-short/output_events.xml.gz",
    "out/ITERS/it.2/2.events.xml.gz": "matsim-ref/seed-7/output_events.xml.gz",
    "out/output_plans.xml.gz": "matsim-ref/seed-7/solved_plans.xml.gz",
  };
  const runner = {
    async run(step) {
      const outputs = {};
      for (const name of step.outputs) {
        const raw = [readFileSync(fixture("matsim", files[name]))];
        outputs[name] = contentOf(await collect(canonicalBytes(step.canon, name, raw)));
      }
      return { outputs, value: await step.read(outputs) };
    },
  };
  const considered = [];
  t.mock.method(Simulations.prototype, "score", async ({ routes, trace }) => {
    considered.push({ routes, ...trace });
    return { metrics: {} };
  });
  const simulator = async () => ({ replanning: () => ({}) });
  const trial = { instance: reference, workspace: { runner, progress: () => {} }, simulator };
  await standard.solve(trial, { iterations: 3, maxGap: null });
  for (const [iteration, { routes, driven }] of considered.entries()) {
    assert.equal(routes.items.length, 400);
    if (iteration !== 1) assert.deepEqual(routes, driven);
  }
  assert.deepEqual(
    considered.map(({ arrival }) => arrival.filter(Number.isFinite).length),
    [100, 39, 100],
  );
});

test("what MATSim cannot represent is refused", async () => {
  const changed = ({ data }, change) =>
    buildInstance({ ...data, ...change, settings: { ...data.settings, ...change.settings } });
  const { agents, edges } = reference.data;
  const withEdge = (tail, head) => ({
    edges: Object.fromEntries(
      Object.entries({ id: "extra", tail, head, fftt: 5, lanes: 1 }).map(([key, value]) => [
        key,
        [...edges[key], value],
      ]),
    ),
  });
  await matsim.check(reference);
  await matsim.check(town);
  const cases = [
    [changed(town, { settings: { seed_list: [], draws: 5 } }), /needs a seed_list/],
    [changed(town, { settings: { dt: 0.5, n_intervals: 101 } }), /whole seconds.* 50.5 s/],
    [
      changed(reference, {
        settings: { departure_quantum: 0.5 },
        agents: { ...agents, depart: agents.depart.with(3, 6.5) },
      }),
      /"v3" departs at 6.5 s/,
    ],
    [changed(reference, withEdge("O0", "N1")), /one outgoing edge, and "O0" has 2/],
    [changed(reference, withEdge("N1", "D2")), /one incoming edge, and "D2" has 2/],
    [changed(reference, withEdge("D2", "N1")), /no round trip/],
  ];
  for (const [instance, message] of cases) await assert.rejects(matsim.check(instance), message);
});

test("a crash whose cause is not in the log is never blamed on the plans", () => {
  const stderr = readFileSync(fixture("matsim/failures/unknown-link/stderr-tail.txt"), "utf8");
  assert.equal(diagnose(1, { stdout: "", stderr }).blame, "setup");
});
