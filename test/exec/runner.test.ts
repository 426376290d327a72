import assert from "node:assert/strict";
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { countRuns } from "../../src/base/progress.ts";
import { readLog } from "../../src/exec/logs.ts";
import { actionOf } from "../../src/exec/step.ts";
import { contentOf } from "../../src/hash/digest.ts";
import { Store } from "../../src/store/store.ts";
import { folder } from "../support/harness.ts";
import { runnerOn, shellStep } from "../support/shell-step.ts";

const fault = (message) => ({ name: "FaultError", message });

/** How many processes a fresh runner starts to get through `use`, whatever the outcome. */
async function startsFor(store, use) {
  const { progress, runs } = countRuns(undefined);
  await use(runnerOn(store, { progress })).catch(() => {});
  return runs();
}

test("a step runs on copies of its inputs, with no stdin and only its own environment", async () => {
  const step = shellStep(
    "cat in/put > out; cat >> out; env | cut -d= -f1 | grep -Ev '^(PWD|SHLVL|_)$' >> out; : > in/put",
    {
      inputs: { "in/put": contentOf("given\n") },
    },
  );
  assert.equal((await runnerOn(new Store(folder())).run(step)).value, "given\nPATH\n");
});

test("a finished step is served from the cache, and leaves no sandbox", async () => {
  const store = new Store(folder());
  const step = shellStep("echo one > out; echo said >&2");
  assert.equal(await startsFor(store, (runner) => Promise.all([runner.run(step), runner.run(step)])), 1);
  assert.equal(await startsFor(store, (runner) => runner.run(step)), 0);
  assert.equal((await readLog(store, actionOf(step, 0).digest)).stderr, "said\n");
  store.close();
  assert.deepEqual(readdirSync(join(store.folder, "tmp")), []);
});

test("all that bears on the outcome moves the action, and nothing else does", () => {
  const digest = (rest, attempt = 0) => actionOf(shellStep("x", rest), attempt).digest;
  const moved = [
    digest({}),
    digest({}, 1),
    digest({ argv: ["y"] }),
    digest({ env: {} }),
    digest({ inputs: { a: contentOf("1") } }),
    digest({ inputs: { a: contentOf("2") } }),
    digest({ outputs: ["other"] }),
    digest({ deadlineSeconds: 5 }),
    digest({ toolchains: { sumo: { node: { links: { tree: contentOf("tree").digest } } } } }),
  ];
  assert.equal(new Set(moved).size, moved.length);
  assert.equal(digest({ label: "other", speedArguments: ["-fast"], timeoutSeconds: 1 }), digest({}));
});

test("missing or unreadable output after exit 0 is an error, and is not cached", async () => {
  const store = new Store(folder());
  const garbage = shellStep("echo '<' > out", { read: () => Promise.reject(new Error("cut short")) });
  await assert.rejects(runnerOn(store).replay(garbage), fault(/exited 0.*cut short/));
  assert.equal(await startsFor(store, (runner) => runner.replay(garbage)), 2);
  await assert.rejects(runnerOn(store).replay(shellStep("true")), fault(/out is missing/));
  await assert.rejects(
    runnerOn(store).run(shellStep("echo x > out.gz", { outputs: ["out.gz"] })),
    fault(/not a whole gzip/),
  );
});

test("two replays are two executions, cached once they agree", async () => {
  const [store, tally] = [new Store(folder()), join(folder(), "tally")];
  const step = shellStep(`echo ran >> '${tally}'; echo same > out`);
  const { outcome, runs } = await runnerOn(store).replay(step);
  assert.equal(outcome, "agreed");
  assert.notEqual(runs[0], runs[1]);
  assert.equal(readFileSync(tally, "utf8"), "ran\nran\n");
  assert.equal(await startsFor(store, (runner) => runner.replay(step)), 0);
});

test("two replays that differ are an error that shows the line, and neither is cached", async () => {
  const store = new Store(folder());
  const step = shellStep("echo same > out; echo pid $$ >> out");
  await assert.rejects(runnerOn(store).replay(step), fault(/G1.*out, line 2\n {2}- pid \d+\n {2}\+ pid \d+/));
  assert.equal(await startsFor(store, (runner) => runner.replay(step)), 2);
});

test("a crash censors only a replay, only if both runs crash, and is not cached", async () => {
  const store = new Store(folder());
  const step = shellStep("echo 'no such edge' >&2; exit 1");
  const { outcome, cause } = await runnerOn(store).replay(step);
  assert.deepEqual([outcome, cause], ["crashed", "no such edge"]);
  assert.equal(await startsFor(store, (runner) => runner.replay(step)), 2);
  await assert.rejects(runnerOn(store).run(step), fault(/no such edge.*tabench log/));
  const flaky = shellStep(`mkdir '${join(folder(), "first")}' && echo x > out`);
  await assert.rejects(runnerOn(store).replay(flaky), fault(/only one failed/));
});

for (const [what, step, message] of [
  ["an outside signal", shellStep("kill -TERM $$"), /from outside by SIGTERM/],
  ["the kernel's memory killer", shellStep("kill -KILL $$"), /lack of memory/],
  ["a failed allocation", shellStep("echo std::bad_alloc >&2; kill -ABRT $$"), /out of memory/],
  ["a full disk", shellStep("echo 'write: No space left on device' >&2; exit 1"), /disk is full/],
  [
    "a full disk that the engine takes for another fault",
    shellStep("echo 'write: No space left on device' >&2; exit 1", {
      diagnose: () => ({ blame: "setup", cause: "its files are refused" }),
    }),
    /disk is full \(write: No space left on device\)\. Free some space/,
  ],
  ["a missing binary", shellStep("", { argv: ["/no/such/engine"] }), /could not start/],
]) {
  test(`${what} is an error, never a censor`, async () => {
    await assert.rejects(runnerOn(new Store(folder())).replay(step), fault(message));
  });
}

test("the instance's deadline censors a replay; a tighter --timeout is an error", async () => {
  const store = new Store(folder());
  const slow = (deadlineSeconds) => shellStep("sleep 60", { deadlineSeconds });
  assert.deepEqual(await runnerOn(store, { timeoutSeconds: 30 }).replay(slow(0.05)), { outcome: "late" });
  await assert.rejects(runnerOn(store, { timeoutSeconds: 0.05 }).replay(slow(30)), fault(/Raise --timeout/));
});

test("a damaged output is a miss that says so", async () => {
  const warnings = [];
  const store = new Store(folder(), (event) => event.type === "warning" && warnings.push(event.message));
  const step = shellStep("echo right > out");
  const path = store.pathOf("objects", (await runnerOn(store).run(step)).outputs.out.digest);
  chmodSync(path, 0o644);
  writeFileSync(path, "wrong\n");
  assert.equal((await runnerOn(store).run(step)).value, "right\n");
  assert.match(warnings.join(), /does not match its digest/);
});

test("a cache entry that names another action's run is a miss", async () => {
  const store = new Store(folder());
  const [one, two] = [shellStep("echo 1 > out"), shellStep("echo 2 > out")];
  await store.record("actions", actionOf(two, 0).digest, (await runnerOn(store).run(one)).run);
  assert.equal((await runnerOn(store).run(two)).value, "2\n");
});

test("comparing runs a cached step again, and shows the first line that differs", async () => {
  const store = new Store(folder());
  const step = shellStep("echo pid $$ > out");
  await runnerOn(store).run(step);
  await assert.rejects(runnerOn(store, {}, "compare").run(step), {
    name: "CheckError",
    message: /out, line 1/,
  });
});

test("a program that a signal stopped is an error, although it exits 0, and is not cached", async () => {
  const store = new Store(folder());
  const step = shellStep("trap 'echo stopping; exit 0' TERM; echo part > out; kill $$", {
    interrupted: /stopping/,
  });
  await assert.rejects(runnerOn(store).replay(step), fault(/stopped from outside/));
  assert.equal(await startsFor(store, (runner) => runner.replay(step)), 2);
});
