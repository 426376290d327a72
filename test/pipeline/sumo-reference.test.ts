import assert from "node:assert/strict";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { build, show, showPlans } from "../../src/index.ts";
import { Store } from "../../src/store/store.ts";
import { diamondWith, plansFile } from "../support/diamond.ts";
import { assertClose, fixture, folder, jsonLines, start, tabench, tabenchJson } from "../support/harness.ts";
import { eventually } from "../support/processes.ts";
import { withoutSumo } from "../support/toolchain.ts";

const EXPECTED = JSON.parse(readFileSync(fixture("expected/sumo.json"), "utf8"));
const REF = "sumo-duaiterate-ref";

async function assertState(result, { routes, canonical_hash, ...metrics }, store) {
  for (const [name, value] of Object.entries(metrics)) assertClose(result.metrics[name], value, name);
  assert.equal(result.seeds[0].canonical_hash, canonical_hash);
  const counts = {};
  for (const route of (await showPlans(result.certificate, { store })).route)
    counts[route.join(" ")] = (counts[route.join(" ")] ?? 0) + 1;
  assert.deepEqual(counts, routes);
}

async function assertReference(scenario, expected, store) {
  const converged = await build(scenario, { store });
  assert.equal(converged.instance_hash, expected.instance_hash);
  await assertState(converged, expected.converged, store);
  await assertState(await build(scenario, { store, iterations: 1 }), expected.control, store);
  assertClose(converged.control.separation, expected.control.rg_d1 / expected.converged.rg_d1);
  assert.ok(converged.metrics.r3_max_s < 1e-6);
}

describe("the reference's scenarios on real SUMO", { skip: withoutSumo }, () => {
  const store = folder();
  const inStore = (...args) => [...args, "--store", store];
  let first;
  before(
    async () =>
      (first = await tabenchJson(inStore("build", REF, "--jobs", "2"), { env: { TZ: "UTC", LC_ALL: "C" } })),
  );

  test("sumo-duaiterate-ref gives the reference's values", () => assertReference(REF, EXPECTED[REF], store));

  test("so does seed 2024, from a file", () =>
    assertReference(diamondWith({ seed: 2024 }), EXPECTED[`${REF}, seed 2024`], store));

  test("the shared bottleneck is refused, with both gaps", async () => {
    const name = "sumo-duaiterate-shared-bottleneck";
    const { instance_hash, control, converged } = EXPECTED[name];
    const { code, stdout, stderr } = await tabench(inStore("build", name, "--json"));
    assert.equal(code, 2);
    assert.match(stderr, /refused by the negative control.*5\.52%.*1\.52%/);
    const [refusal] = jsonLines(stdout);
    assert.equal(refusal.status, "refused");
    assert.equal((await tabenchJson(["build", name, "--dry-run"])).instance_hash, instance_hash);
    for (const [state, { routes, canonical_hash, ...metrics }] of Object.entries({ control, converged })) {
      const { node } = await show(refusal.evidence[state], { store });
      for (const [key, value] of Object.entries(metrics)) assertClose(node.metrics[key], value, key);
      assert.equal(node.canonical_hash, canonical_hash);
      const { route } = await showPlans(refusal.evidence[state], { store });
      for (const [edges, count] of Object.entries(routes))
        assert.equal(route.filter((r) => r.join(" ") === edges).length, count);
    }
  });

  test("a second build starts no engine, even with no memo of the first", async () => {
    assert.ok(first.engine_runs > 40);
    assert.deepEqual(await tabenchJson(inStore("build", REF)), { ...first, engine_runs: 0 });
    rmSync(join(store, "memos"), { recursive: true });
    assert.deepEqual(await tabenchJson(inStore("build", REF, "--offline")), { ...first, engine_runs: 0 });
  });

  test("another place, locale, time zone and --jobs, a poisoned environment and a kill half way change nothing", async () => {
    const poison = folder(
      Object.fromEntries(
        ["sumo", "duarouter", "netconvert", "bin/sumo"].map((name) => [name, "#!/bin/sh\nexit 9\n"]),
      ),
    );
    for (const name of ["sumo", "duarouter", "netconvert", "bin/sumo"]) chmodSync(join(poison, name), 0o755);
    const env = {
      TZ: "Asia/Kathmandu",
      LC_ALL: "de_DE.UTF-8",
      PATH: poison,
      SUMO_HOME: poison,
      SUMO_BINARY: join(poison, "sumo"),
    };
    const args = ["build", REF, "--jobs", "1", "--store", join(folder(), "un dépôt")];

    const killed = start(args, { env });
    const finished = () => killed.output.stderr.match(/^ran /gm)?.length ?? 0;
    await eventually("half the steps have run", () => finished() >= 20);
    killed.child.kill("SIGKILL");
    await killed.done;

    const resumed = await tabenchJson(args, { env });
    assert.equal(resumed.certificate, first.certificate);
    // The last step of the solver and of the control may each have ended without being stored.
    assert.ok(resumed.engine_runs > 0 && resumed.engine_runs <= first.engine_runs - finished() + 3);
  });

  test("a deleted piece of evidence is noticed by a repeat build, and made again", async () => {
    const { objects } = await tabenchJson(inStore("show", first.certificate, "--graph"));
    const tripinfo = objects.find(({ node }) => node?.blobs?.outputs?.["tripinfo.xml"]).node.blobs.outputs[
      "tripinfo.xml"
    ];
    rmSync(new Store(store).pathOf("objects", tripinfo));
    const { stdout, stderr } = await tabench(inStore("build", REF, "--json"));
    assert.match(stderr, new RegExp(`${tripinfo} is missing`));
    assert.equal(jsonLines(stdout)[0].certificate, first.certificate);
    assert.ok(await new Store(store).has(tripinfo));
  });

  test("--check runs everything again", async () => {
    const checked = await tabenchJson(inStore("build", REF, "--check"));
    assert.deepEqual(checked, first);
  });

  test("the solver's plans, submitted in another order, get its score and are marked as submitted", async () => {
    const { agent, depart, route } = await showPlans(first.certificate, { store });
    const reversed = plansFile({ agent: agent.reverse(), depart: depart.reverse(), route: route.reverse() });
    const submitted = await tabenchJson(inStore("build", REF, "--plans", reversed));
    assert.deepEqual([submitted.metrics, submitted.engine_runs], [first.metrics, 0]);
    assert.deepEqual(submitted.plans, { source: "submitted" });
    assert.notEqual(submitted.certificate, first.certificate);
  });

  test("--max-gap sets the exit code", async () => {
    assert.equal(
      (await tabenchJson(inStore("build", REF, "--max-gap", "0.02"), { code: 1 })).max_gap_met,
      false,
    );
    assert.equal((await tabenchJson(inStore("build", REF, "--max-gap", "0.03"))).max_gap_met, true);
  });

  test("the result, list, show and log read as text", async () => {
    const text = async (...args) => (await tabench(inStore(...args))).stdout;
    const built = await text("build", REF);
    for (const part of ["2.15%", "9.11%", first.certificate]) assert.ok(built.includes(part), part);
    assert.doesNotMatch(built, /G2/);
    assert.match(await text("build", REF, "--verbose"), /pass {2}G2 demand/);
    const prefix = first.certificate.slice(7, 19);
    assert.match(await text("list"), new RegExp(`${REF} +${prefix} +certified +gap 2.15%`));
    assert.ok(built.startsWith(await text("show", prefix)));
    assert.match(await text("show", REF, "--graph"), /replays\.1 +[0-9a-f]{12} +run/);
    assert.match(await text("log", REF), /== .*run 2 \(action/);
  });
});
