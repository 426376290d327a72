import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { build, dryRun, list, report, show } from "../../src/index.ts";
import { exampleTask } from "../support/count-task.ts";
import { plansFile, smallDiamond } from "../support/diamond.ts";
import { folder, tabench, tabenchJson } from "../support/harness.ts";
import { withoutSumo } from "../support/toolchain.ts";

const scenario = smallDiamond({
  draws: 2,
  flows: [{ origin: "O", dest: "D", count: 2, start: 0, every: 1 }],
});
const sound = {
  agent: ["v1", "v0"],
  depart: [1, 0],
  route: [
    ["b1", "b2"],
    ["b1", "b2"],
  ],
};
const skip = withoutSumo;

test("a label names a result everywhere, stays text, and moves no digest", { skip }, async () => {
  const options = { store: folder(), solver: "all-or-nothing" };
  const plain = await build(scenario, options);
  assert.equal(plain.label, "all-or-nothing");
  const label = '=<img src=x onerror=alert(1)>, "`b`"';
  assert.deepEqual(await build(scenario, { ...options, label }), { ...plain, label, engine_runs: 0 });
  assert.equal((await build(scenario, options)).label, label);
  assert.equal((await show("small", options)).label, label);

  const made = plansFile(sound);
  const plans = join(dirname(made), "two\nlines.csv");
  renameSync(made, plans);
  await build(scenario, { store: options.store, plans });
  assert.deepEqual(
    (await list(options)).results.map((result) => result.label),
    ["two\ufffdlines.csv", label],
  );
  for (const command of [["list"], ["show", plain.certificate]])
    assert.ok((await tabench([...command, "--store", options.store])).stdout.includes(label));

  const { html, figures } = await report([], options);
  assert.ok(
    html.includes(">=&lt;img src=x onerror=alert(1)&gt;, &quot;`b`&quot; (all-or-nothing") &&
      !html.includes("<img src=x"),
  );
  const [, board] = [...figures].find(([name]) => name.endsWith("leaderboard.csv"));
  assert.ok(board.includes(`"'=<img src=x`) && board.includes("lines.csv (submitted plans)"));
});

test("a count task's result has a label too", { skip }, async () => {
  const [task, store] = [exampleTask(), folder()];
  const od = join(folder({ "mine.csv": "fromTaz,toTaz,flow\nwest,east,3\n" }), "mine.csv");
  for (const options of [{}, { od }, { od: [0, 0, 0], label: "nobody" }])
    await build(task, { ...options, store });
  assert.deepEqual(
    (await list({ store })).results.map(({ label }) => label),
    ["nobody", "mine.csv", "prior"],
  );
  assert.match((await report([], { store })).html, /nobody \(submitted estimate\)/);
});

test("a label is one short line", async () => {
  for (const label of [" ", "a\nb", "\x1b[31mred", "\u202eabc", "x".repeat(101), 7])
    await assert.rejects(dryRun(scenario, { label }), { exitCode: 2, message: /--label is one line/ });
});

test("a dry run gives the censor that a build would, with its exit code", { skip }, async () => {
  assert.equal((await dryRun(scenario, { plans: sound })).censor, null);
  const faults = [
    { ...sound, agent: ["nobody", "v0"] },
    {
      ...sound,
      route: [
        ["b1", "ferry"],
        ["b1", "a2"],
      ],
    },
  ];
  for (const plans of faults.map(plansFile)) {
    const { censor, engine_runs } = await tabenchJson(["build", scenario, "--dry-run", "--plans", plans], {
      code: 3,
    });
    assert.deepEqual([censor, engine_runs], [(await build(scenario, { plans })).censor, 0]);
  }
  assert.equal((await dryRun(exampleTask(), { od: [1, -1, 1] })).censor.gate, "feasibility");
});
