// One suite for every executor.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { localExecutor } from "../../src/exec/executor.ts";
import { SlurmExecutor } from "../../src/exec/slurm/executor.ts";
import { Store } from "../../src/store/store.ts";
import { folder } from "../support/harness.ts";
import { eventually, hasEnded } from "../support/processes.ts";
import { withoutSlurm } from "../support/services.ts";

const AWKWARD = `é 100%j "a" 'b' $(touch x) \`y\` ;*=`;
const GRANDCHILD = "/bin/sleep 600 & echo $! > pid.new; /bin/mv pid.new pid";

const EXECUTORS = [
  ["local", () => localExecutor, false],
  ["slurm", (store) => new SlurmExecutor(store, []), withoutSlurm],
];

for (const [name, open, skip] of EXECUTORS) {
  describe(`the ${name} executor`, { skip }, () => {
    const store = new Store(join(folder(), AWKWARD));
    const executor = open(store);
    after(() => executor.close());

    function launch(argv, rest = {}) {
      const path = store.scratchPath();
      mkdirSync(path);
      const [stdout, stderr] = [join(path, "out"), join(path, "err")];
      const read = (file) => readFileSync(join(path, file), "utf8");
      const exit = executor.launch({ label: "it", folder: path, argv, env: {}, stdout, stderr, ...rest });
      const pid = () => eventually("it starts", () => existsSync(join(path, "pid")) && Number(read("pid")));
      return { exit, read, pid, path };
    }
    const sh = (script, rest) => launch(["/bin/sh", "-c", script], rest);

    test("runs in the folder, with no stdin, and keeps both streams and the exit code", async () => {
      const { exit, read, path } = sh("pwd; /bin/cat; echo said >&2; exit 7");
      assert.deepEqual(await exit, { reason: "exit", code: 7 });
      assert.deepEqual([read("out"), read("err")], [`${path}\n`, "said\n"]);
    });

    test("gives exactly the arguments and the environment", async () => {
      const texts = [AWKWARD, "", "two\nlines\\", "-i"];
      const printed = launch(["/usr/bin/printf", "%s|", ...texts]);
      const listed = launch(["/usr/bin/env"], { env: { ONLY: AWKWARD } });
      await Promise.all([printed.exit, listed.exit]);
      assert.equal(printed.read("out"), `${texts.join("|")}|`);
      assert.equal(listed.read("out"), `ONLY=${AWKWARD}\n`);
    });

    test("tells a signal from an exit", async () => {
      for (const signal of ["SEGV", "KILL", "TERM"]) {
        assert.deepEqual(await sh(`kill -s ${signal} $$`).exit, { reason: "signal", signal: `SIG${signal}` });
      }
      assert.deepEqual(await sh("exit 255").exit, { reason: "exit", code: 255 });
    });

    test("a missing program exits 127", async () => {
      assert.deepEqual(await launch(["/no/such=program"]).exit, { reason: "exit", code: 127 });
    });

    test("a fault of its own is thrown, and never passes for the program's", async () => {
      await assert.rejects(sh("exit 0", { stdout: "/no/such/folder/out" }).exit, /no\/such\/folder/);
    });

    test("the limit kills the whole group, and only when it is outrun", async () => {
      const { exit, pid } = sh(`${GRANDCHILD}; wait`, { limitSeconds: 2 });
      assert.deepEqual(await exit, { reason: "limit" });
      const grandchild = await pid();
      await eventually("the grandchild ends", () => hasEnded(grandchild));
      assert.deepEqual(await sh("exit 0", { limitSeconds: 600 }).exit, { reason: "exit", code: 0 });
    });

    test("nothing outlives a command that ends", async () => {
      const { exit, pid } = sh(GRANDCHILD);
      await exit;
      const grandchild = await pid();
      await eventually("the grandchild ends", () => hasEnded(grandchild));
    });

    test("aborting kills the group and rejects, and later launches still run", async () => {
      const stop = new AbortController();
      const { exit, pid } = sh(`trap '' TERM; ${GRANDCHILD}; wait`, { signal: stop.signal });
      const grandchild = await pid();
      stop.abort();
      await assert.rejects(exit, { name: "AbortError" });
      await eventually("the grandchild ends", () => hasEnded(grandchild));
      await assert.rejects(sh("exit 0", { signal: stop.signal }).exit, { name: "AbortError" });
      assert.deepEqual(await sh("exit 0").exit, { reason: "exit", code: 0 });
    });

    test("long commands run side by side", async () => {
      const meeting = folder();
      const meet = (me, other) =>
        sh(`: > ${meeting}/${me}; until [ -e ${meeting}/${other} ]; do /bin/sleep 0.1; done`, {
          limitSeconds: 60,
        }).exit;
      for (const exit of await Promise.all([meet("a", "b"), meet("b", "a")])) {
        assert.deepEqual(exit, { reason: "exit", code: 0 });
      }
    });
  });
}
