import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { build, list, showPlans, verify } from "../../src/index.ts";
import { plansFile, smallDiamond } from "../support/diamond.ts";
import { assertClose, folder, jsonLines, REPO } from "../support/harness.ts";
import { csvRows } from "../support/tables.ts";
import { withoutSumo } from "../support/toolchain.ts";

const scenario = smallDiamond({ draws: 2, dt: 30, n_intervals: 60 });
const say = (message) => `echo '${JSON.stringify(message)}'`;
const START = "inputs/start.csv";
const ask = (more) => `${say({ simulate: START, ...more })}; read -r reply`;
const run = (script, options) => build(scenario, { solver: `exec:read -r task; ${script}`, ...options });
const everyoneOn = (...route) => ({
  agent: Array.from({ length: 300 }, (_, i) => `v${i}`),
  depart: Array.from({ length: 300 }, (_, i) => i),
  route: Array(300).fill(route),
});

describe("a user's solver", { skip: withoutSumo }, () => {
  test("the example is short, its result verifies, and a repeat starts no engine", async () => {
    const path = join(REPO, "examples/solvers/msa.py");
    assert.ok(readFileSync(path, "utf8").split("\n").length < 60);
    const warnings = [];
    const options = {
      solver: `exec:KEY=hunter2 python3 -I '${path}'`,
      iterations: 3,
      onProgress: (event) => event.type === "warning" && warnings.push(event.message),
    };
    const result = await build(scenario, options);
    assert.deepEqual(result.plans, { source: "solver", solver: "exec", iterations: 3, max_gap: null });
    assert.deepEqual([result.label, result.by_iteration.length, warnings], ["msa.py", 3, []]);
    assert.ok(result.gap < result.control.control_rg_d1 / 2);
    assert.deepEqual(await build(scenario, options), { ...result, engine_runs: 0 });
    const audit = await verify(result.certificate, { replay: true });
    assert.match(JSON.stringify(audit), /came from a user's program/);

    const store = process.env.TABENCH_STORE;
    for (const entry of readdirSync(store, { recursive: true, withFileTypes: true })) {
      if (entry.isFile()) assert.ok(!readFileSync(join(entry.parentPath, entry.name)).includes("hunter2"));
    }
    assert.equal((await list()).results[0].label, "msa.py");
  });

  test("its answer is never remembered by its command, and it gets the plans of --start-from", async () => {
    const file = join(folder(), "answer.csv");
    for (const route of [
      ["a1", "a2"],
      ["b1", "b2"],
    ]) {
      writeFileSync(file, readFileSync(plansFile(everyoneOn(...route))));
      const { certificate } = await run(say({ plans: file }));
      assert.deepEqual((await showPlans(certificate)).route[0], route);
    }
    const started = await run(say({ plans: START }), { startFrom: file });
    assert.deepEqual((await showPlans(started.certificate)).route[0], ["b1", "b2"]);
  });

  test("a batch is answered in order on fresh days, and best responses only if asked for", async () => {
    const out = folder();
    const keep = `echo "$reply" >> ${out}/replies; cp -r simulation-* ${out}`;
    const batch = `${ask({ simulate: [START, START] })}; ${keep}; read -r reply; ${keep}`;
    const exact = `${ask({ exact: true, best_responses: true })}; ${keep}`;
    const result = await run(`${batch}; ${exact}; ${say({ plans: START })}`, { iterations: 4 });
    const replies = jsonLines(readFileSync(join(out, "replies"), "utf8"));
    assert.deepEqual(
      replies.map((reply) => [reply.simulation, reply.remaining, "best_responses" in reply]),
      [
        [1, 2, false],
        [2, 2, false],
        [3, 1, true],
      ],
    );
    assert.equal(replies[0].gap, null);
    assertClose(replies[2].gap, result.metrics.rg_d1_exact);
    assert.ok(!existsSync(replies[2].trips));
    const [first, second, third] = [1, 2, 3].map((n) =>
      csvRows(join(out, `simulation-${n}/trips.csv`)).map(({ depart }) => Number(depart)),
    );
    assert.deepEqual(third, everyoneOn().depart);
    assert.notDeepEqual(first, third);
    assert.notDeepEqual(first, second);
  });

  test("one that is stopped by its own fault resumes from the cache", async () => {
    const options = { startFrom: plansFile(everyoneOn("b1", "b2")), iterations: 2 };
    const started = [];
    options.onProgress = (event) => event.type === "start" && started.push(event.label);
    await assert.rejects(run(`${ask()}; echo 'out of luck' >&2; exit 7`, options), {
      exitCode: 2,
      message: /solver exited with code 7 before it gave its solution[^]*out of luck/,
    });
    await assert.rejects(run(`${ask()}; ${ask()}; ${ask()}`, options), {
      exitCode: 2,
      message: /asked for 1 simulation with 0 left of its budget of 2\. Raise --iterations/,
    });
    assert.deepEqual(
      started.filter((label) => /simulate/.test(label)),
      ["simulate 1/2", "simulate 2/2"],
    );
  });

  test("one that hangs or writes nonsense is told how", async () => {
    const edited = (script) => `sed '${script}' ${START} > mine.csv`;
    const faults = [
      ["sleep 600", /wrote no line for 1 s/, { timeout: 1 }],
      ["echo starting up", /wrote "starting up", which is neither \{"simulate": …\} nor \{"plans": …\}/],
      [say({ plans: [["a1"]] }), /"plans" must be the path of a file of plans/],
      [say({ simulate: [] }), /"simulate" must be the path .* or a list of them/],
      [say({ simulate: START, exact: "yes" }), /"exact" must be true or false/],
      [say({ simulate: START, bestResponses: true }), /"bestResponses" has no meaning/],
      [say({ simulate: "none.csv" }), /plans cannot be read: none\.csv: no such file/],
      [say({ plans: "inputs/edges.csv" }), /plans cannot be read: inputs\/edges\.csv/],
      [
        `${edited("s/a2/z/")}; ${say({ simulate: "mine.csv" })}`,
        /"mine\.csv" fail the demand gate.* drives on "z"/,
      ],
      [`${edited("2d")}; ${say({ plans: "mine.csv" })}`, /"v0" has no plan/],
      [`${say({ plans: START })}; exit 1`, /after its solution, which is not used/],
    ];
    for (const [script, message, options] of faults)
      await assert.rejects(run(script, options), { exitCode: 2, message });
    await assert.rejects(build(scenario, { solver: "exec: " }), /Write the command/);
    await assert.rejects(build(scenario, { solver: "exec" }), /no solver "exec".* exec:COMMAND/);
    await assert.rejects(build("sumo-duaiterate-ref", { solver: "exec:true" }), /standard profile/);
  });
});
