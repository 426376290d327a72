import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { localExecutor } from "../../src/exec/executor.ts";
import { folder } from "../support/harness.ts";
import { eventually } from "../support/processes.ts";

// It notes that it has started, and then prints what it is sent.
const SCRIPT =
  'echo $$ >>started; read -r job; echo "$$ $job"; case $job in *hang*) exec /bin/sleep 60;; esac';
const launcher = ["/bin/sh", "-c", SCRIPT];

async function launch(home, word, options) {
  const sandbox = join(home, word);
  mkdirSync(sandbox);
  const logs = { stdout: join(sandbox, "out"), stderr: join(sandbox, "err") };
  const given = { folder: sandbox, launcher, argv: [...launcher, word], env: {}, ...logs, ...options };
  return { exit: await localExecutor.launch(given), printed: readFileSync(logs.stdout, "utf8") };
}

test("a launcher is started ahead of its run, is used once, and does not outlive the executor", async () => {
  const home = folder();
  const started = () => readFileSync(join(home, "started"), "utf8").trim().split("\n");
  const pids = [];
  for (const word of ["first", "second"]) {
    const { exit, printed } = await launch(home, word);
    const [pid] = printed.split(" ");
    assert.deepEqual([exit.code, printed], [0, `${pid} ${JSON.stringify([join(home, word), word])}\n`]);
    pids.push(pid);
  }
  await eventually("a third has started", () => started().length === 3);
  await localExecutor.close();
  const [unused, ...others] = started().filter((pid) => !pids.includes(pid));
  assert.deepEqual(others, []);
  assert.throws(() => process.kill(Number(unused), 0), { code: "ESRCH" });
});

test("a time limit and an abort end its run", async () => {
  const home = folder();
  const stop = new AbortController();
  const { signal } = stop;
  assert.deepEqual((await launch(home, "hang", { limitSeconds: 0.05, signal })).exit, { reason: "limit" });
  const running = launch(home, "hang-again", { signal });
  stop.abort();
  await assert.rejects(running, { name: "AbortError" });
  await localExecutor.close();
});
