import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { SlurmExecutor } from "../../src/exec/slurm/executor.ts";
import { sbatchArguments } from "../../src/exec/slurm/settings.ts";
import { Store } from "../../src/store/store.ts";
import { folder, REPO } from "../support/harness.ts";
import { eventually, hasEnded } from "../support/processes.ts";
import { activeAmong, jobsIn, slurm, withoutSlurm } from "../support/services.ts";
import { runnerOn, shellStep } from "../support/shell-step.ts";

process.env.TABENCH_SECRET = "open sesame";

function cluster(t, options = {}, name = "store") {
  const messages = [];
  const store = new Store(join(folder(), name), (event) => messages.push(event.message));
  const executor = new SlurmExecutor(store, sbatchArguments(options));
  t.after(() => executor.close());
  return { executor, runner: runnerOn(store, { executor }), jobs: () => jobsIn(messages.join("\n")) };
}

/** Like SUMO, it answers SIGTERM by exiting 0 with part of its output. */
function patientStep() {
  const marker = join(folder(), "pid");
  const script = `trap 'exit 0' TERM; echo part > out; echo $$ > ${marker}; sleep 600 & wait`;
  const started = () =>
    eventually("it starts", () => existsSync(marker) && Number(readFileSync(marker, "utf8")));
  return { step: shellStep(script, { deadlineSeconds: 500 }), script, started };
}

const fault = (message) => ({ name: "FaultError", message });

describe("on Slurm", { skip: withoutSlurm, concurrency: 4 }, () => {
  const ENDS = [
    [
      "timed-out",
      (id) => slurm("scontrol", "update", `JobId=${id}`, "EndTime=now+2"),
      /time limit.*--slurm-time/,
    ],
    ["cancelled", (id) => slurm("scancel", id), /was cancelled/],
    ["killed", (id) => slurm("scancel", "--batch", "--signal=KILL", id), /Slurm job \d+/],
  ];
  for (const [name, end, message] of ENDS) {
    test(`a ${name} job is an error, although the engine exits 0`, async (t) => {
      // Slurm's account of the end is in the job's log, whose path is a pattern.
      const { runner, jobs } = cluster(t, {}, name === "cancelled" ? "a\\b %j" : "100%j");
      const { step, started } = patientStep();
      const refused = assert.rejects(runner.run(step), fault(message));
      const pid = await started();
      end(await eventually("sbatch answers", () => jobs()[0]));
      await refused;
      await eventually("the engine ends", () => hasEnded(pid));
    });
  }

  test("a replay that runs out of memory is an error, not a crash of the plans", async (t) => {
    const { runner } = cluster(t, { slurmMemory: "20M" });
    const step = shellStep("x=$(head -c 40000000 /dev/zero | tr '\\0' x); sleep 600", {
      deadlineSeconds: 500,
    });
    await assert.rejects(runner.replay(step), fault(/out of memory.*--slurm-memory/));
  });

  test("a chain of steps shares one job, which has the settings and none of our variables", async (t) => {
    const { runner, jobs, executor } = cluster(t, { slurmTime: "7", slurmOptions: ["--comment=it's mine"] });
    for (let i = 0; i < 20; i++)
      assert.equal((await runner.run(shellStep(`echo ${i} > out`))).value, `${i}\n`);
    const { value } = await runner.run(shellStep("cat /proc/$PPID/environ > out"));
    assert.match(value, /SLURM_JOB_ID/);
    assert.doesNotMatch(value, /sesame/);
    assert.equal(jobs().length, 1);
    assert.equal(slurm("squeue", "--noheader", `--jobs=${jobs()}`, "--format=%l %k"), "7:00 it's mine");
    await executor.close();
    await eventually("the job ends", () => activeAmong(jobs()).length === 0);
  });

  test("a job that is rejected, can never start or is cancelled in the queue is an error", async (t) => {
    const step = shellStep("echo > out");
    await assert.rejects(
      cluster(t, { slurmPartition: "nowhere" }).runner.run(step),
      fault(/nvalid partition/),
    );
    await assert.rejects(cluster(t, { slurmTime: "999" }).runner.run(step), fault(/never start \(Partition/));
    const { runner, jobs } = cluster(t, { slurmOptions: ["--begin=now+3600"] });
    const refused = assert.rejects(runner.run(step), fault(/was cancelled/));
    slurm("scancel", await eventually("it is queued", () => jobs()[0]));
    await refused;
  });

  test("running and queued jobs end after kill -9 of their owner", async (t) => {
    const { script, started } = patientStep();
    const program = `import { SlurmExecutor } from "./src/exec/slurm/executor.ts";
      import { Store } from "./src/store/store.ts";
      const [, folder, script] = process.argv;
      const store = new Store(folder, (event) => console.log(event.message));
      for (const options of [[], ["--begin=now+3600"]]) {
        const launch = { folder, argv: ["/bin/sh", "-c", script], env: {}, stdout: "o", stderr: "e" };
        new SlurmExecutor(store, options).launch(launch);
      }`;
    const owner = spawn(
      process.execPath,
      ["--import=tsx", "--input-type=module", "-e", program, folder(), script],
      {
        cwd: REPO,
      },
    );
    t.after(() => owner.kill("SIGKILL"));
    let said = "";
    owner.stdout.on("data", (text) => (said += text));
    const pid = await started();
    await eventually("both are submitted", () => jobsIn(said).length === 2);
    assert.equal(activeAmong(jobsIn(said)).length, 2);
    owner.kill("SIGKILL");
    await eventually("the engine ends", () => hasEnded(pid));
    await eventually("the jobs end", () => activeAmong(jobsIn(said)).length === 0);
  });
});

test("sbatch options that would take the jobs out of our hands are refused", () => {
  for (const option of ["--wrap=true", "--array=1-9", "-A", "script.sh"]) {
    assert.throws(() => sbatchArguments({ slurmOptions: [option] }), { name: "InputError" });
  }
  assert.deepEqual(sbatchArguments({ slurmOptions: ["--wait-all-nodes=1"], slurmMemory: "4G" }), [
    "--wait-all-nodes=1",
    "--mem=4G",
  ]);
});
