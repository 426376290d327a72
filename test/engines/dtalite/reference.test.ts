import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { LIBRARY } from "../../../src/engines/dtalite/simulator.ts";
import { build, inputs, showPlans } from "../../../src/index.ts";
import { dryRun } from "../../../src/pipeline/build.ts";
import { getAnyNode } from "../../../src/store/objects.ts";
import { Store, withStore } from "../../../src/store/store.ts";
import { diamondWith } from "../../support/diamond.ts";
import { ENGINES } from "../../support/engines.ts";
import { assertClose, fixture, folder, REPO, tabenchJson } from "../../support/harness.ts";
import { pinnedToolchain } from "../../support/toolchain.ts";

const EXPECTED = JSON.parse(readFileSync(fixture("expected/dtalite.json"), "utf8"));
const REF = "dtalite-simulation-ref";

describe("the reference's scenarios on real DTALite", { skip: ENGINES.DTALite.skip }, () => {
  const store = folder();
  const nodeOf = (digest) => getAnyNode(new Store(store), digest);
  let built;
  before(async () => {
    built = await tabenchJson(["build", REF, "--store", store], { env: { OMP_NUM_THREADS: "64" } });
  });

  /** `states` are the evaluations of the negative control's two sides. */
  async function assertExpected(name, states) {
    assert.equal((await dryRun(name, { store })).instance_hash, EXPECTED[name].instance_hash);
    for (const state of ["control", "converged"]) {
      const { routes, canonical_hash, ...metrics } = EXPECTED[name][state];
      const node = await nodeOf(states[state]);
      for (const [key, value] of Object.entries(metrics)) assertClose(node.metrics[key], value, key);
      assert.equal(node.canonical_hash, canonical_hash);
      const counts = {};
      for (const route of (await showPlans(states[state], { store })).route)
        counts[route.join(" ")] = (counts[route.join(" ")] ?? 0) + 1;
      assert.deepEqual(counts, routes);
    }
  }

  test("the corridor gives the reference's values, under a parent's OMP_NUM_THREADS=64", async () => {
    assert.ok(readFileSync(join(REPO, "store/expected.json"), "utf8").includes(built.certificate));
    await assertExpected(REF, (await nodeOf((await nodeOf(built.certificate)).links.control)).links);
    assertClose(built.gap, EXPECTED[REF].converged.rg_d1);
  });

  test("the shared bottleneck is refused, once each gap is raised to its floor", async () => {
    const name = "dtalite-shared-bottleneck";
    const refusal = await build(name, { store }).then(assert.fail, (error) => error);
    assert.equal(refusal.exitCode, 2);
    const { control, converged } = EXPECTED[name];
    assertClose(refusal.fields.control.separation, control.floor_gap / converged.floor_gap);
    await assertExpected(name, refusal.fields.evidence);
  });

  test("with two origins and routes that tie, the solver still gives the reference's plans", async () => {
    const edge = (id, tail, head, fftt) => ({ id, tail, head, fftt, lanes: 1 });
    const ways = Object.entries({ a: 60, b: 90, c: 90 }).flatMap(([way, fftt]) => [
      edge(`${way}1`, "O", way, fftt),
      edge(`${way}2`, way, "D", fftt),
    ]);
    const flows = Object.entries({ O: 0, P: 180 }).map(([origin, start]) => ({
      origin,
      dest: "D",
      count: 60,
      start,
      every: 6,
      together: 2,
    }));
    const changes = { edges: [...ways, edge("p", "P", "O", 60)], flows, walk_bound: 3, separation_factor: 2 };
    // The control is censored here, but the refusal names the converged plans too.
    const { fields } = await build(diamondWith(changes, REF), { store }).catch((error) => error);
    const { canonical_hash, metrics } = await nodeOf(fields.evidence.converged);
    // TABenchmark gives these at commit ad85bfb.
    assert.equal(canonical_hash, "23d94859dcc21e4f9707d6429e4910b7d7d4bedb49c6f83987b08de71ac5d373");
    assertClose(metrics.rg_d1, 0.01275701635899745);
  });

  test("the engine's own route_assignment.csv, made from `inputs`, is the control's plans", async () => {
    const output = folder();
    await inputs(REF, { store, output });
    const library = join(
      await withStore({ store }, async (opened) => (await pinnedToolchain(opened, "dtalite")).locate()),
      LIBRARY,
    );
    execFileSync(process.execPath, [join(REPO, "dist/call.child.cjs"), library, "DTA_AssignmentAPI"], {
      cwd: output,
      stdio: "ignore",
    });
    const plans = join(output, "route_assignment.csv");
    assertClose((await build(REF, { store, plans })).gap, EXPECTED[REF].control.rg_d1);

    const header = "o_zone_id,d_zone_id,link_ids,volume\n";
    const faults = {
      "2,1,1;9,5": /p.csv:2: "1;9" is no list of known links/,
      "1,2,1;3,5": /no route from zone 2 to 1/,
      "2,1,1;3,-5": /p.csv:2: the volume is -5/,
    };
    for (const [row, message] of Object.entries(faults)) {
      const plans = join(folder({ "p.csv": header + row }), "p.csv");
      await assert.rejects(build(REF, { store, plans }), { exitCode: 2, message });
    }
  });
});
