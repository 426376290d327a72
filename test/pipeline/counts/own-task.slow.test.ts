import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { build, verify } from "../../../src/index.ts";
import { withStore } from "../../../src/store/store.ts";
import { exampleTask, odFile } from "../../support/count-task.ts";
import { assertClose, folder, tabench, tabenchJson } from "../../support/harness.ts";
import { sumoToolchain, withoutSumo } from "../../support/toolchain.ts";

const task = exampleTask();
const FLOWS = ["west,east,580.5", "west,town,180", "town,east,270"];
const flowsOf = ({ estimate }) => estimate.map(({ flow }) => flow);

describe("a user's own count task", { skip: withoutSumo }, () => {
  test("zones alone: each estimator improves on the prior, and its answer is not simulated twice", async () => {
    const prior = await build(task);
    const fitted = await build(task, { estimator: "least-squares" });
    const refined = await build(task, { estimator: "refine", budget: 4 });
    const spsa = await build(task, { estimator: "spsa", budget: 5 });
    assert.ok(fitted.metrics.obs_nrmse < 0.05 && prior.metrics.obs_nrmse > 0.1);
    assert.ok(refined.metrics.obs_nrmse < fitted.metrics.obs_nrmse);
    assert.ok(spsa.metrics.obs_nrmse < prior.metrics.obs_nrmse);
    assert.equal(refined.metrics.obs_nrmse, Math.min(...refined.progress.map(({ nrmse }) => nrmse)));
    // Its first two simulations are those of least squares.
    assert.equal(refined.engine_runs, 2 * (refined.progress.length - 2));
    assert.deepEqual(refined.origin, { source: "estimator", estimator: "refine", budget: 4 });

    const again = await build(task, { estimator: "spsa", budget: 5, jobs: 1, store: folder() });
    assert.equal(again.certificate, spsa.certificate);

    const submitted = await build(task, { od: flowsOf(refined) });
    assert.deepEqual([submitted.metrics, submitted.engine_runs], [refined.metrics, 0]);
    assert.deepEqual(submitted.origin, { source: "submitted" });
  });

  test("routes alone, with ids that XML, CSV and objects must keep as text", async () => {
    const zone = "Sant'Agata, nörd; $(x)";
    const result = await build(
      exampleTask({
        "bypass.yaml": (text) => text.replace("zones: zones.taz.xml", "routes: routes.csv"),
        "bypass.net.xml": (text) => text.replaceAll('"exit', '"-exit').replace(" exit_", " -exit_"),
        "counts.csv": (text) => text.replaceAll("exit", "-exit"),
        "routes.csv": `fromTaz,toTaz,route_edges,start_edge,last_edge\n__proto__,"${zone}",west -exit,,\n__proto__,=e,,west,east\n`,
        "prior.csv": `fromTaz,toTaz,flow\n__proto__,"${zone}",100\n`,
      }),
      { estimator: "least-squares", budget: 0 },
    );
    assert.deepEqual(
      result.estimate.map(({ toTaz }) => toTaz),
      ["=e", zone],
    );
    const exit = result.sensors.find(({ link }) => link === "-exit");
    assert.ok(exit.observed === null && exit.simulated > 0.9 * result.estimate[1].flow);
    assert.ok(result.estimate[0].flow > 500);
    assert.equal((await verify(result.certificate)).rescored, true);
  });

  test("only whole intervals of the sensor window are counted", async () => {
    const window = (start, end) =>
      exampleTask({
        "bypass.yaml": (text) =>
          text.replace(
            /sensor_start[^]*/,
            `sim_end_time: 4000\nsensor_start_time: ${start}\nsensor_end_time: ${end}`,
          ),
      });
    const west = async (start, end) =>
      (await build(window(start, end))).sensors.find(({ link }) => link === "west").simulated;
    assert.equal((await west(0, 1050)) + (await west(1050, 4000)), 800);
  });

  test("files as a spreadsheet saves them give the clean files' certificate", async () => {
    const clean = await build(task, { od: odFile(FLOWS) });
    const od =
      "\ufeffFLOW;ToTaz;fromtaz\r\n270,0;EAST;Town\r\n;;\r\n\r\n580,5;east;west\r\n180;town;west\r\n";
    const counts = (text) => {
      const rows = text.trim().split("\n").slice(1).reverse();
      const cells = rows.map((row) => row.replace(/(.*),(.*),(.*)/, "$3,0;$1;$2\r\n;;\r\n"));
      return `\ufeffCount;DAY;Link_ID\r\n${cells.join("")}`;
    };
    const messy = exampleTask({ "counts.csv": counts, "od.csv": od });
    const result = await tabenchJson(["build", messy, "--od", join(messy, "../od.csv")]);
    assert.equal(result.certificate, clean.certificate);
    assert.equal(result.metrics.total_demand, 1030.5);
  });

  test("a submitted flow goes to its own pair, however the prior spells the zones", async () => {
    const shouting = exampleTask({ "prior.csv": (text) => text.replaceAll("west", "WEST") });
    assert.deepEqual(flowsOf(await build(shouting, { od: odFile(FLOWS) })), [270, 580.5, 180]);
  });

  test("vehicles that never get into the network are reported", async () => {
    assert.deepEqual((await build(task)).vehicles, { drawn: 1200, departed: 1200 });
    const od = odFile(["town,east,3000"]);
    const { drawn, departed } = (await build(task, { od })).vehicles;
    assert.ok(drawn === 3000 && departed > 1000 && departed < 2900, `${departed}`);
    const { stdout } = await tabench(["build", task, "--od", od]);
    assert.ok(stdout.includes(`${(drawn - departed).toLocaleString("en")} had not entered`));
  });

  test("a certificate verifies, whatever made its vector", async () => {
    const requests = [{ od: [0, 0, 0] }, { od: [1, NaN, 1] }, { estimator: "least-squares" }];
    for (const options of [...requests, { estimator: `exec:echo '{"estimate": [1, -0.0, 2.5]}'` }]) {
      const { certificate, metrics } = await build(task, options);
      const audit = await verify(certificate, { replay: true });
      assert.deepEqual([audit.rescored, audit.metrics], [true, metrics]);
    }
  });

  test("an added SUMO gives the same scores under another hash, and verifies", async () => {
    const real = await withStore({}, async (store) => (await sumoToolchain(store)).locate());
    const names = ["sumo", "od2trips", "duarouter", "netconvert"].map((program) => `bin/${program}`);
    const mine = folder(
      Object.fromEntries(names.map((name) => [name, `#!/bin/sh\nexec '${real}/sumo/${name}' "$@"\n`])),
    );
    for (const name of names) chmodSync(join(mine, name), 0o755);
    const env = { TABENCH_TOOLCHAINS: folder(), TABENCH_STORE: folder() };
    await tabenchJson(["toolchain", "add", "mine", mine], { env });
    const [added, pinned] = [
      await tabenchJson(["build", task, "--toolchain", "mine"], { env }),
      await build(task),
    ];
    assert.deepEqual(added.metrics, pinned.metrics);
    assert.notEqual(added.instance_hash, pinned.instance_hash);
    assert.match(added.caveats.join(), /unpinned toolchain/);
    assert.equal((await tabenchJson(["verify", added.certificate, "--replay"], { env })).rescored, true);
  });

  test("NaN or negative demand is censored, with no engine run", async () => {
    for (const flow of ["NaN", "-5", "inf"]) {
      const result = await build(task, { od: odFile([`west,town,${flow}`]) });
      assert.deepEqual([result.status, result.engine_runs], ["censored", 0]);
      assert.deepEqual([result.metrics.od_feasible, result.metrics.heldout_nrmse], [0, null]);
    }
    const { code, stdout } = await tabench(["build", task, "--od", odFile(["west,town,-5"])]);
    assert.equal(code, 3);
    assert.match(stdout, /"west" to "town" is -5/);
  });

  test("all zeros is scored with no engine run, and omitted pairs are counted", async () => {
    const od = odFile(["west,town,0"]);
    const result = await build(task, { od });
    assert.deepEqual([result.status, result.engine_runs, result.omitted_pairs], ["certified", 0, 2]);
    assertClose(result.days[1].nrmse, Math.sqrt(3 * (790 ** 2 + 186 ** 2 + 872 ** 2)) / (790 + 186 + 872));
    assert.match((await tabench(["build", task, "--od", od])).stdout, /omits 2 pairs, taken as 0/);
    assert.equal((await build(task, { od: [0, -0, 0] })).certificate, result.certificate);
  });

  test("a held-out day that copies a training day is flagged", async () => {
    const copy = (text) =>
      text.replace(/thu,.*\n/g, "") +
      text
        .match(/mon,.*\n/g)
        .join("")
        .replaceAll("mon", "thu");
    const { caveats } = await build(exampleTask({ "counts.csv": copy }));
    assert.match(caveats.join(), /has the very counts of a training day/);
  });

  test("bad requests are refused", async () => {
    const refused = [
      [{ od: odFile([...FLOWS, "town,town,1"]) }, /od\.csv:5: the task has no pair "town" to "town"/],
      [{ od: odFile(["wets,town,1"]) }, /od\.csv:2: there is no zone "wets".*Did you mean "west"/],
      [{ od: odFile([...FLOWS, "west,town,1"]) }, /od\.csv:5: the pair .* is repeated from .*od\.csv:3/],
      [{ od: [1, 2] }, /has 2 flows, and bypass has 3 pairs/],
      [{ od: [1e12, 2, 3] }, /over the limit of 5,000,000/],
      [{ od: [1, 2, 3], estimator: "refine" }, /--od replaces the estimator/],
      [{ estimator: "refien" }, /Did you mean "refine"/],
      [{ estimator: "exec: " }, /Write the command/],
      [{ estimator: "spsa", budget: 1.5 }, /--budget is a whole number/],
      [{ budget: 3 }, /--budget is for an estimator/],
      [{ iterations: 3 }, /--iterations is for an equilibrium scenario/],
    ];
    for (const [options, message] of refused)
      await assert.rejects(build(task, options), { exitCode: 2, message });
  });
});
