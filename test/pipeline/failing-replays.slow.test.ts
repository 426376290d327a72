// Real SUMO behind a script that fails on cue, and only for plans on the longer route, edges "2 3" to SUMO.
import assert from "node:assert/strict";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { addToolchain, build, list, verify } from "../../src/index.ts";
import { withStore } from "../../src/store/store.ts";
import { plansFile, smallDiamond } from "../support/diamond.ts";
import { assertFails } from "../support/forgery.ts";
import { folder } from "../support/harness.ts";
import { sumoToolchain, withoutSumo } from "../support/toolchain.ts";

describe("replays that fail", { skip: withoutSumo }, () => {
  const cue = join(folder(), "cue.sh");
  const scenario = (changes) =>
    smallDiamond({ flows: [{ origin: "O", dest: "D", count: 1, start: 0, every: 1 }], ...changes });
  const plans = { agent: ["v0"], depart: [0], route: [["b1", "b2"]] };
  function buildWith(script, options, file = scenario()) {
    writeFileSync(cue, script);
    return build(file, { plans, toolchains: ["wrapped"], jobs: 1, ...options });
  }

  before(async () => {
    const real = await withStore({}, async (store) => (await sumoToolchain(store)).locate());
    const wrapped = folder({ "bin/sumo": "" });
    for (const program of ["sumo", "netconvert", "duarouter"]) {
      const failing = program === "sumo" ? `grep -qs '"2 3"' plans.rou.xml && . '${cue}'\n` : "";
      writeFileSync(
        join(wrapped, "bin", program),
        `#!/bin/sh\n${failing}exec '${real}/sumo/bin/${program}' "$@"\n`,
      );
      chmodSync(join(wrapped, "bin", program), 0o755);
    }
    process.env.TABENCH_TOOLCHAINS = folder();
    await addToolchain("wrapped", wrapped);
  });

  test("a crash is a censor that verifies, and is never served again", async () => {
    const store = folder();
    const file = scenario();
    const { censor, certificate } = await buildWith("echo 'Error: no way' >&2; exit 1", { store }, file);
    assert.deepEqual([censor.gate, censor.message], ["crash", "The plans crash the replay: no way"]);
    const audit = await verify(certificate, { store, replay: true });
    assert.deepEqual([audit.outcome, audit.unpinned], ["censored", ["sumo"]]);

    const mended = await buildWith("", { store }, file);
    assert.equal((await verify(mended.certificate, { store })).outcome, "certified");
    await assertFails(
      verify(certificate, { store, replay: true }),
      /record has exit code 1, and it exited 0/,
    );
  });

  test("a crash of one replay alone, a full disk and a kill are errors", async () => {
    const once = `mkdir '${folder()}/once' && { echo 'Error: no way' >&2; exit 1; }`;
    await assertFails(buildWith(once), /only one failed this way/, 4);
    await assertFails(buildWith("echo 'Error: No space left on device' >&2; exit 1"), /disk is full/, 4);
    await assertFails(buildWith("kill -KILL $$"), /ended from outside/, 4);
  });

  test("a late replay is a censor with no certificate, and under --check an error", async () => {
    const [store, file] = [folder(), scenario({ replay_deadline_s: 3 })];
    const late = await buildWith("exec sleep 600", { store, jobs: 3 }, file);
    assert.deepEqual([late.status, late.censor.gate, late.certificate], ["censored", "deadline", null]);
    assert.deepEqual((await list({ store })).results, []);
    assert.equal((await buildWith("", { store }, file)).status, "certified");
    await assertFails(
      buildWith("exec sleep 600", { store, jobs: 3, check: true }, file),
      /nothing was compared/,
      4,
    );
  });

  test("a late cell leaves its study with no certificate", async () => {
    const entrants = [{ solver: "all-or-nothing" }, { plans: plansFile(plans) }];
    const keys = { task: "study", scenarios: [scenario({ replay_deadline_s: 3, draws: 2 })], entrants };
    const file = join(folder({ "study.json": JSON.stringify(keys) }), "study.json");
    const late = await buildWith("exec sleep 600", { store: folder(), jobs: 6, plans: undefined }, file);
    assert.deepEqual([late.status, late.censor.gate, late.certificate], ["censored", "deadline", null]);
    assert.deepEqual(
      late.rows.map(({ rank, certificate }) => [rank, certificate !== null]),
      [
        [1, true],
        [null, false],
      ],
    );
  });
});
