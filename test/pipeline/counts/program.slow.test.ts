import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { build } from "../../../src/pipeline/build.ts";
import { exampleTask } from "../../support/count-task.ts";
import { folder, tabench, tabenchJson } from "../../support/harness.ts";
import { withoutSumo } from "../../support/toolchain.ts";

const task = exampleTask();
const say = (message) => `echo '${JSON.stringify(message)}'`;
const ask = (flows) => `read task; ${say({ simulate: flows })}; read reply`;
const run = (script, options) => build(task, { estimator: `exec:${script}`, ...options });

function running(pid) {
  const state = spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout;
  return /^\s*[^Z\s]/.test(state);
}

describe("a user's estimator", { skip: withoutSumo }, () => {
  test("the example runs, by a path from the current folder", async () => {
    const args = ["build", "bypass.yaml", "--estimator", "exec:python3 rescale.py", "--budget", "3"];
    const { origin, progress, metrics } = await tabenchJson(args, { cwd: dirname(task) });
    assert.deepEqual(origin, { source: "estimator", estimator: "exec", budget: 3 });
    assert.ok(progress.length === 3 && metrics.obs_nrmse < progress[0].nrmse);
  });

  test("a file in an option is found, and files left in its folder are not lost in silence", async () => {
    const cwd = folder({
      "run.sh": 'cat "${1#*=}"; echo > trace.csv',
      "my answer": '{"estimate": [0, 0, 0]}',
    });
    const estimator = "exec:sh run.sh --from='my answer'";
    const { code, stderr } = await tabench(["build", task, "--estimator", estimator], { cwd });
    assert.equal(code, 0);
    assert.match(stderr, /with it 1 file, such as "trace\.csv"/);
  });

  test("nothing held out is in its input, its folder or its environment", async () => {
    const other = (text) => text.replace(/wed,[^]*/, "wed,entry,987654\nthu,exit,876543\n");
    const tasks = [task, exampleTask({ "counts.csv": other })];
    const seen = [];
    for (const path of tasks) {
      const out = folder();
      const record = `echo "$task$reply" > ${out}/input; ls -A > ${out}/files; pwd > ${out}/folder; env > ${out}/env`;
      const estimator = `exec:${ask([400, 400, 400])}; ${record}; ${say({ estimate: [0, 0, 0] })}`;
      await tabenchJson(["build", path, "--estimator", estimator], { cwd: dirname(path) });
      const [input, files, place, env] = ["input", "files", "folder", "env"].map((name) =>
        readFileSync(join(out, name), "utf8"),
      );
      assert.match(input, /"sensors":\["bypass","east","west"\].*"nrmse"/);
      assert.doesNotMatch(input, /wed|thu|exit|entry|987654|[0-9a-f]{64}/);
      assert.equal(files, "");
      assert.ok(!existsSync(place.trim()));
      for (const lead of [dirname(path), process.env.TABENCH_STORE, "TABENCH_MIRROR"]) {
        assert.ok(!(place + env).includes(lead), lead);
      }
      seen.push(input);
    }
    assert.equal(seen[0], seen[1]);

    for (const estimator of ["least-squares", "refine", "spsa"]) {
      const a = await build(tasks[0], { estimator, budget: 5 });
      const b = await build(tasks[1], { estimator, budget: 5 });
      assert.deepEqual([b.estimate, b.engine_runs], [a.estimate, 0]);
      assert.notEqual(b.metrics.heldout_nrmse, a.metrics.heldout_nrmse);
    }
  });

  test("its answer is never remembered by its command", async () => {
    const file = join(folder(), "answer");
    const total = async (flow) => {
      writeFileSync(file, `{"estimate": [${flow}, 0, 0]}`);
      return (await run(`cat ${file}`)).metrics.total_demand;
    };
    assert.deepEqual([await total(0), await total(3), await total("NaN")], [0, 3, null]);
  });

  test("a batch is answered in order", async () => {
    const out = join(folder(), "replies");
    const batch = say({
      simulate: [
        [400, 400, 400],
        [0, 0, 0],
      ],
    });
    await run(`read task; ${batch}; head -n 2 > ${out}; ${say({ estimate: [0, 0, 0] })}`, { budget: 3 });
    const [full, empty] = readFileSync(out, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    assert.ok(full.counts[0] > 0);
    assert.deepEqual([empty.counts, empty.remaining], [[0, 0, 0], 1]);
  });

  test("one that crashes, hangs or overspends is an error, and its simulations stay cached", async () => {
    const crash = run(`${ask([10, 20, 30])}; echo 'out of luck' >&2; exit 7`);
    await assert.rejects(crash, {
      exitCode: 2,
      message: /exited with code 7 before it gave its estimate[^]*out of luck/,
    });
    const overspend = run(`${ask([11, 20, 30])}; ${say({ simulate: [1, 1, 1] })}`, { budget: 1 });
    await assert.rejects(overspend, {
      exitCode: 2,
      message: /asked for 1 simulation with 0 left of its budget of 1/,
    });
    // The limit would apply to an engine too, so this one asks for what is cached.
    const pid = join(folder(), "pid");
    const hang = run(`sleep 600 & echo $! > ${pid}; ${ask([10, 20, 30])}; wait`, { timeout: 2 });
    await assert.rejects(hang, { exitCode: 2, message: /wrote no line for 2 s/ });
    for (const first of [10, 11]) assert.equal((await build(task, { od: [first, 20, 30] })).engine_runs, 0);
    assert.ok(!running(readFileSync(pid, "utf8").trim()));
  });

  test("one that breaks the protocol is told how", async () => {
    const faults = [
      ["echo starting up", /wrote "starting up", which is neither/],
      ["echo null", /which is neither/],
      ["no-such-program-here", /exited with code 127[^]*not found/],
      ["kill -9 $$", /was killed by SIGKILL/],
      [say({ estimate: [1, 2] }), /gave 2 flows, and the task has 3 pairs/],
      [say({ estimate: ["1", 2, 3] }), /something other than a list of numbers/],
      [say({ simulate: [1, -2, 3] }), /simulate a flow of -2 from "west" to "east"/],
      [say({ estimate: [1, 2, 3], trained_on: ["last week"] }), /declares that it was trained on/],
      [`${say({ estimate: [1, 2, 3] })}; exit 1`, /after its estimate, which is not used/],
      ["cat /dev/zero", /a line of over 64\.0 MB/],
    ];
    for (const [script, message] of faults) await assert.rejects(run(script), { exitCode: 2, message });
  });
});
