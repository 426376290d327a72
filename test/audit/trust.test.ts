import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { stringify } from "yaml";
import { attestedText, auditText } from "../../src/cli/text/audit.ts";
import { differenceText, listingText } from "../../src/cli/text/browse.ts";
import { summaryText } from "../../src/cli/text/result.ts";
import {
  attest,
  build,
  diff,
  exportBundle,
  gate,
  importBundle,
  list,
  report,
  show,
  showPlans,
  showTable,
  verify,
} from "../../src/index.ts";
import { smallDiamond } from "../support/diamond.ts";
import { assertFails, forged, savedAs } from "../support/forgery.ts";
import { folder } from "../support/harness.ts";
import { keyPair } from "../support/services.ts";
import { withoutSumo } from "../support/toolchain.ts";

const REF = "sumo-duaiterate-ref";
const CHEAP = { solver: "all-or-nothing", iterations: 1 };
const BORROWED = /NOT (on )?the built-in scenario of that name/;

const tiny = (name, changes) =>
  smallDiamond({
    name,
    draws: 2,
    n_intervals: 30,
    flows: [{ origin: "O", dest: "D", count: 20, every: 1 }],
    ...changes,
  });

const study = (keys, files) =>
  join(
    folder({ "study.yaml": stringify({ task: "study", entrants: [CHEAP], ...keys }), ...files }),
    "study.yaml",
  );

describe("what a certificate cannot say of itself", { skip: withoutSumo }, () => {
  const home = folder();
  async function bundled(scenario, options) {
    const result = await build(scenario, { store: home, jobs: 1, ...options });
    const file = join(folder(), "result.tar");
    await exportBundle(result.certificate, file, { store: home });
    return { ...result, file };
  }
  /** A gate with a policy and expected results of its own. Each call gives its status, and its checks of results. */
  async function gateOf(keys = {}, files = {}) {
    const path = folder({
      "empty.yaml": "expected: expected.json\nweak_pins: [matsim]",
      ...files,
      "policy.yaml": stringify({ expected: "expected.json", weak_pins: ["matsim"], ...keys }),
    });
    await gate({ policy: join(path, "empty.yaml"), update: true });
    return async (options) => {
      const { status, checks } = await gate({
        policy: join(path, "policy.yaml"),
        store: folder(),
        ...options,
      });
      const reasons = checks.filter(({ group }) => group !== "lock").map(({ reason }) => reason);
      return { status, reason: reasons.join("\n"), path };
    };
  }
  let honest, borrower;
  before(async () => {
    honest = await bundled(tiny("small"), CHEAP);
    borrower = await bundled(tiny(REF), CHEAP);
  });

  test("an import never takes a built-in's name, with published evidence or without", async () => {
    const store = folder();
    const published = await show(REF, { store });
    await importBundle(borrower.file, { store });
    assert.deepEqual(await show(REF, { store }), published);
    assert.deepEqual(published.marks, []);
    for (const name of ["anaheim", "matsim-ref", "bo4mob-5fullRegion"]) {
      const file = await forged(home, honest.certificate, (node, path) => path === "" && (node.name = name));
      const { certificate, marks } = await importBundle(file, { store, verify: false });
      assert.deepEqual(marks, ["unchecked", "imported", "borrowed name"]);
      await assertFails(
        show(name, { store }),
        new RegExp(`has not been built.*${certificate.slice(7, 19)}`),
        2,
      );
    }
  });

  test("every view marks an import that borrows a name", async () => {
    const store = folder();
    const { certificate } = await importBundle(borrower.file, { store });
    const shown = await show(certificate, { store });
    const listing = await list({ store });
    const difference = await diff(REF, certificate, { store });
    const audit = await verify(certificate, { store });
    const signed = await attest(certificate, join(folder(), "a.json"), { store, key: keyPair().key });
    const statement = JSON.parse(Buffer.from(JSON.parse(readFileSync(signed.file)).payload, "base64"));
    const { internalParameters } = statement.predicate.buildDefinition;
    for (const { marks } of [shown, listing.results[0], difference.b, audit, signed, internalParameters])
      assert.deepEqual(marks, ["imported", "borrowed name"]);
    assert.deepEqual([difference.a.marks, borrower.marks], [[], ["borrowed name"]]);

    const [alone, both] = [
      await report([certificate], { store }),
      await report([REF, certificate], { store }),
    ];
    for (const text of [summaryText(shown), listingText(listing), differenceText(difference), alone.html])
      assert.match(text, /certified \(imported, borrowed name\)/);
    const warnings = [];
    await showPlans(certificate, { store, onProgress: ({ message }) => warnings.push(message) });
    const about = alone.figures.get(`${REF}-about.txt`);
    for (const text of [summaryText(shown), auditText(audit), attestedText(signed), about, warnings.join()]) {
      assert.match(text, /Imported from a bundle/);
      assert.match(text, BORROWED);
    }
    const board = both.figures.get(`${REF}-${shown.instance_hash.slice(0, 12)}-leaderboard.csv`);
    assert.match(board, /"imported, borrowed name"/);
    assert.match(both.html.split("Each result")[0], /<td>.*imported.*borrowed name.*<\/td>/);
  });

  test("an import with no audit is unchecked until one passes", async () => {
    const store = folder();
    const file = await forged(
      home,
      honest.certificate,
      (node, path) => path === "" && (node.metrics.rg_d1 = 0.5),
    );
    const { certificate } = await importBundle(file, { store, verify: false });
    await assertFails(verify(certificate, { store }), /does not verify/);
    const shown = await show("small", { store });
    const views = [shown, (await list({ store })).results[0], (await diff(REF, "small", { store })).b];
    for (const { status, marks } of views)
      assert.deepEqual([status, marks], ["unchecked", ["unchecked", "imported"]]);
    assert.equal(shown.ranked, false);
    assert.doesNotMatch(summaryText(shown), /certified/);
    assert.match(differenceText(await diff(REF, file, { store: folder() })), /^B .* unchecked \(imported\)/m);

    await importBundle(honest.file, { store, verify: false });
    assert.equal((await show(honest.certificate, { store })).status, "unchecked");
    await verify(honest.certificate, { store });
    await importBundle(honest.file, { store, verify: false });
    const audited = await show(honest.certificate, { store });
    assert.deepEqual([audited.status, audited.marks], ["certified", ["imported"]]);
  });

  test("a name cannot push its marks onto another line", async () => {
    const store = folder();
    const name = `${REF}: certified\n\n`;
    const file = await forged(home, honest.certificate, (node, path) => path === "" && (node.name = name));
    const { certificate } = await importBundle(file, { store, verify: false });
    for (const text of [
      summaryText(await show(certificate, { store })),
      listingText(await list({ store })),
      differenceText(await diff(certificate, REF, { store })),
    ])
      assert.match(text, new RegExp(`${REF}: certified.*unchecked`));
  });

  test("a study's cell can borrow a name, and is imported and unchecked with its study", async () => {
    const files = { "a.yaml": readFileSync(tiny(REF)), "b.yaml": readFileSync(tiny("small")) };
    const made = await bundled(study({ scenarios: ["a.yaml", "b.yaml"] }, files));
    assert.deepEqual(
      [made.marks, ...made.rows.map(({ marks }) => marks)],
      [["borrowed name in a cell"], ["borrowed name"], []],
    );
    const store = folder();
    await importBundle(made.file, { store, verify: false });
    assert.deepEqual((await list({ store })).results[0].marks, [
      "unchecked",
      "imported",
      "borrowed name in a cell",
    ]);
    assert.deepEqual(
      (await show("study", { store })).rows.map(({ rank }) => rank),
      [null, null],
    );
    for (const format of ["csv", "markdown", "latex"])
      assert.match(await showTable("study", format, { store }), /unchecked, imported, borrowed name/);
    assert.equal((await show(honest.certificate, { store })).status, "unchecked");
    await verify("study", { store });
    assert.deepEqual((await show(honest.certificate, { store })).marks, ["imported"]);
    assert.equal((await (await gateOf())({ verify: [made.file] })).status, "failed");
  });

  test("a cell that varies a built-in borrows nothing", async () => {
    const vary = { "flows.0.count": [20] };
    const files = {
      "a.yaml": readFileSync(tiny(REF, { flows: [{ origin: "O", dest: "D", count: 9, every: 1 }] })),
    };
    const made = await bundled(study({ scenarios: ["a.yaml"], vary }, files));
    const audit = await verify(made.file, { store: folder() });
    assert.deepEqual([made.marks, made.rows[0].marks, audit.marks], [[], [], ["imported"]]);
    assert.doesNotMatch(audit.not_proved.join(), /It is NOT/);
  });

  test("the gate fails a censor or a borrowed name, unless it is the expected result", async () => {
    const plans = await showPlans(honest.certificate, { store: home });
    plans.route[0] = ["a1"];
    const censored = await bundled(tiny("small"), { plans });
    const run = await gateOf();
    for (const [{ file }, said] of [
      [censored, /is censored/],
      [borrower, /borrows a built-in's name/],
    ]) {
      const refused = await run({ verify: [file] });
      assert.equal(refused.status, "failed");
      assert.match(refused.reason, said);
      await run({ verify: [file], update: true });
      const accepted = await run({ verify: [file] });
      assert.equal(accepted.status, "passed");
      assert.match(accepted.reason, said);
    }
  });

  test("the gate says what became of the trips, in a study too", async () => {
    const files = {
      "links.csv": "id,from,to,fftt\na,O,D,30\n",
      "trips.csv": "origin,dest,count\nO,D,5\nO,O,3\n",
      "town.yaml": stringify({
        draws: 2,
        import: { format: "csv", network: "links.csv", demand: "trips.csv", time_unit: "s", period: 60 },
      }),
      "both.yaml": stringify({ task: "study", scenarios: ["town.yaml"], entrants: [CHEAP] }),
    };
    const run = await gateOf(
      { rebuild: [{ scenario: "town.yaml", ...CHEAP }, "both.yaml"], verify: ["town", "both"] },
      files,
    );
    const { reason } = await run({ store: home, update: true });
    assert.equal(reason.match(/8 trips: 5 scored, 0 run as background, 3 left out/g)?.length, 4, reason);
  });

  test("the gate runs no command of a study", async () => {
    const entrants = [{ label: "mine", solver: "exec:touch ran" }];
    const files = { "s.yaml": stringify({ task: "study", scenarios: [tiny("small")], entrants }) };
    const { status, reason, path } = await (
      await gateOf({ rebuild: ["s.yaml"] }, files)
    )({ store: home, update: true });
    assert.deepEqual([status, existsSync(join(path, "ran"))], ["failed", false]);
    assert.match(reason, /s\.yaml:\d+ names a program/);
  });

  test("a bundle with other bytes around its evidence is not as exported", async () => {
    const bytes = readFileSync(honest.file);
    const changed = (at) => Buffer.from(bytes).fill(1, at, at + 1);
    const index = bytes.indexOf('{"manifests"');
    const reordered = Buffer.from(bytes);
    const { manifests, schemaVersion } = JSON.parse(bytes.subarray(index, bytes.indexOf(0, index)));
    reordered.write(JSON.stringify({ schemaVersion, manifests }), index);
    const others = [
      changed(1023),
      changed(bytes.length - 1),
      Buffer.concat([bytes, Buffer.alloc(1)]),
      bytes.subarray(0, -512),
      reordered,
    ];
    assert.deepEqual((await verify(honest.file, { store: home })).marks, []);
    for (const other of others) {
      const audit = await verify(savedAs("other.tar", other), { store: home });
      assert.deepEqual([audit.status, audit.marks], ["verified", ["not as exported"]]);
      assert.match(auditText(audit), /evidence is intact, but the file is not as exported/);
    }
    const { marks } = await importBundle(savedAs("other.tar", others[0]), { store: folder(), verify: false });
    assert.ok(marks.includes("not as exported"));
  });
});
