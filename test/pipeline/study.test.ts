import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, describe, test } from "node:test";
import { stringify } from "yaml";
import {
  attest,
  build,
  checkStore,
  diff,
  dryRun,
  exportBundle,
  gate,
  gc,
  importBundle,
  list,
  report,
  show,
  showGraph,
  showTable,
  verify,
} from "../../src/index.ts";
import { Store } from "../../src/store/store.ts";
import { exampleTask } from "../support/count-task.ts";
import { smallDiamond } from "../support/diamond.ts";
import { assertFails, forged } from "../support/forgery.ts";
import { folder, tabenchJson } from "../support/harness.ts";
import { keyPair } from "../support/services.ts";
import { withoutSumo } from "../support/toolchain.ts";

const diamond = (count) =>
  smallDiamond({ draws: 2, n_intervals: 30, flows: [{ origin: "O", dest: "D", count, every: 1 }] });

const STUDY = {
  task: "study",
  scenarios: ["small.yaml"],
  vary: { "flows.0.count": [40, 60] },
  iterations: 2,
  entrants: [{ solver: "all-or-nothing" }, { solver: "msa", label: "<b>MSA</b>" }],
};

/** The path of a study's file, in a new folder with its scenario. */
function studyFile(changes = {}, files = {}) {
  const study = stringify({ ...STUDY, ...changes });
  return join(
    folder({ "study.yaml": study, "small.yaml": readFileSync(diamond(5)), ...files }),
    "study.yaml",
  );
}

describe("a mistake in a study is found with no engine", () => {
  const entrants = (...list) => ({ entrants: list });
  for (const [changes, message] of [
    [{ vary: { dts: [1] } }, /study.yaml:5: unknown key "dts". Did you mean "dt"/],
    [{ vary: { dt: [30, -1] } }, /study.yaml:5: .*dt[^]*for small.yaml, dt=-1/],
    [{ vary: { dt: [30, 30] } }, /30 is listed twice/],
    [{ vary: { dt: 30 } }, /vary.dt is 30. Write a list/],
    [{ vary: { import: { scale: [1] } } }, /as in import.scale/],
    [{ vary: { centroids: [["/home/me"]] } }, /write \["\/home\/me"\] relative/],
    [{ vary: { family: [7] } }, /family is 7. Write text/],
    [{ vary: { family: ["/home/me"] } }, /relative to the study's file/],
    [{ vary: { "import.scale": [1] } }, /no keys under "import"/],
    [{ vary: { "flows.1.count": [1] } }, /numbered from 0 to 0/],
    [{ vary: { seed: [...Array(501).keys()] } }, /the limit is 500/],
    [{ scenarios: ["small.yaml", "./small.yaml"] }, /two scenarios are named "small"/],
    [{ scenarios: ["study.yaml"] }, /is a study/],
    [{ scenarios: ["matsim-rf"] }, /Did you mean "matsim-ref"/],
    [{ task: undefined }, /Add "task: study"/],
    [entrants({ solver: "msa" }, { solver: "msa", iterations: 1 }), /two entrants on small are called "msa"/],
    [entrants({ solver: "msa" }, { solver: "swap", only: ["smal"] }), /Did you mean "small"/],
    [entrants({ solver: "msa" }, { estimator: "prior" }), /for count tasks, and has none/],
    [entrants({ solver: "msa" }, { solver: "swop" }), /study.yaml:\d+: There is no solver "swop"/],
    [entrants({ solver: "msa", budget: 1 }), /solver is for equilibrium scenarios, and budget for count/],
    [entrants({ plans: "lost.csv" }), /lost.csv: no such file/],
    [entrants({ plans: "pin:city/routes.csv" }), /only among a scenario file's own inputs/],
    [entrants({ label: "Nothing" }), /names no solver, plans, estimator or od/],
    [entrants({ solver: "msa", label: "two\nlines" }), /a label is one line/],
    [entrants({ solver: "exec:run --token SECRET" }), /Give it a label/],
  ]) {
    test(message.source, async () => {
      const onProgress = ({ type }) => assert.notEqual(type, "start");
      await assertFails(build(studyFile(changes), { onProgress }), message, 2);
    });
  }

  test("a build's options belong in the file", () =>
    assertFails(build(studyFile(), { maxGap: 0.1 }), /Give its entrants max_gap in its file/, 2));
});

test("a study names built-in scenarios, and its hash is of its instances alone", async () => {
  const scenarios = ["small.yaml", "sumo-duaiterate-ref"];
  const entrants = [{ solver: "gawron" }, { solver: "swap", only: ["small"] }];
  const planned = await dryRun(studyFile({ scenarios, vary: {}, entrants }));
  assert.deepEqual(planned.cells, ["small: gawron", "small: swap", "sumo-duaiterate-ref: gawron"]);
  const other = { scenarios: scenarios.toReversed(), vary: {}, entrants: [entrants[0]] };
  assert.equal((await dryRun(studyFile(other))).instance_hash, planned.instance_hash);
  assert.notEqual((await dryRun(studyFile())).instance_hash, planned.instance_hash);
});

test("a varied path is relative to the study", async () => {
  const trips = (count) => `origin,dest,trips\nO,D,${count}\n`;
  const imported = { format: "csv", network: "links.csv", demand: "trips.csv", time_unit: "s" };
  const files = {
    "city/city.yaml": stringify({ import: imported }),
    "city/links.csv": "id,tail,head,fftt,lanes\na,O,D,70,1\n",
    "city/trips.csv": trips(2),
    "city/more.csv": trips(3),
    "more.csv": trips(2),
  };
  const hash = async (vary) =>
    (await dryRun(studyFile({ scenarios: ["city/city.yaml"], vary }, files))).instance_hash;
  assert.equal(await hash({ "import.demand": ["more.csv"] }), await hash({}));
  assert.equal(await hash({ "import.demand": [["more.csv"]] }), await hash({}));
});

describe("a built study", { skip: withoutSumo }, () => {
  const [store, path] = [folder(), studyFile()];
  const started = [];
  let built;
  before(async () => {
    const onProgress = (event) => event.type === "start" && started.push(event.id);
    built = await build(path, { store, onProgress });
  });

  test("has a row for each cell, ranked within its instance, and runs nothing twice", () => {
    const { status, rows, engine_runs } = built;
    assert.equal(status, "certified");
    assert.deepEqual(
      rows.map(({ scenario, varied, label, simulations }) => [scenario, varied, label, simulations]),
      [40, 60].flatMap((count) => [
        ["small", { "flows.0.count": count }, "all-or-nothing", 0],
        ["small", { "flows.0.count": count }, "<b>MSA</b>", 2],
      ]),
    );
    for (const pair of [rows.slice(0, 2), rows.slice(2)]) {
      const ahead = (row) => pair.filter(({ metrics }) => metrics.excess_s < row.metrics.excess_s).length;
      for (const row of pair) assert.equal(row.rank, 1 + ahead(row));
    }
    assert.ok(rows.some(({ rank }) => rank === 2));
    assert.equal(new Set(started).size, engine_runs);
  });

  test("gives each cell the certificate of a lone build, and has one digest in any folder", async () => {
    const lone = await build(diamond(60), { store, solver: "msa", iterations: 2, label: "Mine" });
    assert.deepEqual([lone.certificate, lone.engine_runs], [built.rows[3].certificate, 0]);
    assert.equal((await show("Mine", { store })).certificate, lone.certificate);
    await build(path, { store, label: "Mine" });
    await assertFails(show("Mine", { store }), /labels results of both "study" and "small"/, 2);
    await gc({ store, remove: ["small"] });
    const moved = await build(studyFile(), { store });
    assert.deepEqual([moved.certificate, moved.engine_runs], [built.certificate, 0]);
    assert.deepEqual(await build(path, { store }), { ...built, label: "Mine", engine_runs: 0 });
  });

  test("travels as one bundle, and gives the same table where it arrives", async () => {
    const [bundle, other] = [join(folder(), "study.tar"), folder()];
    await exportBundle("study", bundle, { store });
    await importBundle(bundle, { store: other, offline: true });
    assert.equal(
      await showTable("study", "csv", { store: other }),
      (await showTable("study", "csv", { store })).replace(/(sha256:\w+),/g, "$1,imported"),
    );
    assert.equal((await list({ store: other })).results[0].metrics.n_cells, 4);
    const [{ key, pub }, attestation] = [keyPair(), join(folder(), "study.json")];
    await attest(bundle, attestation, { key });
    assert.equal((await verify(bundle, { key: pub, attestation })).certificate, built.certificate);
  });

  test("fails its audit, or is another study, if its cells are tampered with", async () => {
    const tampered = (edit) => forged(store, built.certificate, (node, path) => path === "" && edit(node));
    const swap = (list, i, j) => ([list[i], list[j]] = [list[j], list[i]]);
    for (const [edit, message] of [
      [({ links }) => swap(links.cells, 1, 3), /on another instance/],
      [({ links }) => swap(links.cells, 2, 3), /count of simulations/],
      [({ links }) => links.cells.pop(), /each cell must have one certificate/],
      [({ cells, links }) => [cells.pop(), links.cells.pop()], /n_cells: 4 -> 3/],
      [({ cells }) => (cells[1].label = cells[0].label), /is there twice/],
      [({ cells }) => (cells[1].scenario = "sioux-falls"), /has a certificate for "small"/],
      [({ cells }) => (cells[1].rank = 1), /rank/],
      [({ links }) => (links.cells[0] = built.certificate), /which no cell can be/],
    ])
      await assertFails(verify(await tampered(edit)), message);

    const score = "excess_s of small, flows.0.count=60: all-or-nothing";
    const flattered = await forged(store, built.certificate, (node, path) => {
      if (path === "") node.metrics[score] = 0;
      if (path === "cells.2") node.metrics.excess_s = 0;
    });
    await assertFails(
      verify(flattered),
      /in the cell "small, flows.0.count=60: all-or-nothing", it is not what/,
    );

    const relabelled = await tampered((node) => {
      Object.assign(node, JSON.parse(JSON.stringify(node).replaceAll("<b>MSA</b>", "Ours")));
    });
    const { certificate, not_proved } = await verify(relabelled);
    assert.notEqual(certificate, built.certificate);
    assert.match(not_proved.join(), /That the labels/);
    const { changes } = await diff("study", relabelled, { store });
    assert.ok(changes.includes('cell "small, flows.0.count=40: Ours" added'), changes.join());
  });

  test("is one result to the gate and the report", async () => {
    const policy = join(dirname(path), "policy.yaml");
    writeFileSync(policy, stringify({ expected: "x.json", rebuild: ["study.yaml"], weak_pins: ["matsim"] }));
    for (const update of [true, false])
      assert.equal((await gate({ store, policy, update })).status, "passed");
    const { html, figures } = await report(["study"], { store });
    assert.ok(html.includes("&lt;b&gt;MSA") && !html.includes("<b>MSA"));
    const points = figures.get("study-convergence-2.csv").trim().split("\n").slice(1);
    assert.deepEqual(
      points.map((line) => line.split(",").slice(0, 3).join()),
      ["all-or-nothing,0,1", "<b>MSA</b>,1,0", "<b>MSA</b>,2,0", "<b>MSA</b>,2,1"],
    );
    assert.match(figures.get("study-convergence-2.svg"), /all-or-nothing, [\d.]+%[^]*MSA.*, [\d.]+%/);
  });

  test("goes on past a failed cell, keeps a censored one, and runs a program from its own folder", async () => {
    const files = {
      "start.sh": `read task; echo '{"plans": "inputs/start.csv"}'`,
      "fails.sh": "exit 7",
      "none.csv": "agent,depart,route\nv0,0,a1 a2\n",
    };
    const vary = { "flows.0.count": [40] };
    const entrants = [{ solver: "exec:sh start.sh" }, { plans: "none.csv" }];
    const failing = studyFile(
      { name: "own", vary, entrants: [{ solver: "exec:sh fails.sh" }, ...entrants] },
      files,
    );
    const failed = await tabenchJson(["build", failing, "--store", store], { code: 2 });
    assert.equal(failed.certificate, null);
    assert.match(failed.error, /1 of 3 cells failed[^]*fails.sh: The solver exited with code 7/);
    assert.deepEqual(
      failed.rows.map(({ label, status, rank }) => [label, status, rank]),
      [
        ["fails.sh", "error", null],
        ["start.sh", "certified", 1],
        ["none.csv", "censored", null],
      ],
    );
    const result = await build(studyFile({ name: "own", vary, entrants }, files), { store });
    assert.deepEqual([result.status, result.engine_runs, result.metrics.n_censored], ["certified", 0, 1]);
    assert.equal((await show(result.rows[0].certificate, { store })).label, "a user’s solver");
  });

  test("is repaired from its evidence, and never by running a program that its file names", async () => {
    const lose = (digest) => rmSync(new Store(store).pathOf("objects", digest));
    const [{ node }] = await showGraph(built.rows[1].certificate, { store });
    const ran = join(dirname(path), "ran");
    writeFileSync(path, stringify({ ...STUDY, entrants: [{ label: "x", solver: `exec:touch ${ran}` }] }));
    lose(node.links.cross_checks[0]);
    await checkStore({ store, repair: true });
    assert.equal((await verify("study", { store })).status, "verified");
    lose(built.certificate);
    const warnings = [];
    await checkStore({ store, repair: true, onProgress: ({ message }) => warnings.push(message) });
    assert.match(warnings.join(), /names a program, which only a build may run/);
    assert.ok(!existsSync(ran));
  });
});

test("a study of a count task ranks estimators and estimates", { skip: withoutSumo }, async () => {
  const [store, task] = [folder(), exampleTask()];
  const entrants = [{ estimator: "prior" }, { od: join(dirname(task), "prior.csv") }];
  const { rows } = await build(studyFile({ scenarios: [task], vary: {}, entrants }), {
    store,
    label: "Counts",
  });
  assert.deepEqual(
    rows.map(({ label, simulations, rank }) => [label, simulations, rank]),
    [
      ["prior", 0, 1],
      ["prior.csv", null, 1],
    ],
  );
  assert.match(await showTable("Counts", "markdown", { store }), /^\| Scenario \| Entrant \| Held-out NRMSE/);
  const { proved } = await verify("Counts", { store, replay: true });
  assert.ok(proved.includes("In 1 of 2 cells: The count of simulations is as recorded."));
});

test("a table says on which instance no entrant beats the control", { skip: withoutSumo }, async () => {
  const changes = {
    vary: { "flows.0.count": [2, 300] },
    entrants: [{ solver: "all-or-nothing" }, { solver: "swap" }],
  };
  const { caveats } = await build(
    studyFile(changes, { "small.yaml": readFileSync(smallDiamond({ draws: 2 })) }),
  );
  assert.deepEqual(caveats, [
    "On small, flows.0.count=2, no entrant clearly beats plans that ignore congestion, so the ranks there say little.",
  ]);
});
