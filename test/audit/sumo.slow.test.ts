import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { remakeNotes } from "../../src/audit/remake.ts";
import { storePlans } from "../../src/certify/equilibrium/plans-node.ts";
import { build, diff, exportBundle, importBundle, list, show, showPlans, verify } from "../../src/index.ts";
import { getAnyNode, MemoryObjects } from "../../src/store/objects.ts";
import { listRoots } from "../../src/store/roots.ts";
import { Store } from "../../src/store/store.ts";
import { plansFile, smallDiamond } from "../support/diamond.ts";
import {
  assertEachDamageIsNamed,
  assertFails,
  filesOf,
  forged,
  invented,
  savedAs,
  tarOf,
} from "../support/forgery.ts";
import { folder, tabench, tabenchJson } from "../support/harness.ts";
import { withoutSumo } from "../support/toolchain.ts";

/** Each file's size and times, and each folder's, so that any write shows. */
function snapshot(path) {
  return readdirSync(path, { recursive: true }).map((name) => {
    const { size, ctimeMs } = statSync(join(path, name));
    return [name, size, ctimeMs];
  });
}

describe("auditing a certificate from real SUMO", { skip: withoutSumo }, () => {
  const store = folder();
  const scenario = smallDiamond();
  const bundle = join(folder(), "small.tar");
  const node = (digest) => getAnyNode(new Store(store), digest);
  const forgery = (edit) => forged(store, honest.certificate, edit);
  let honest, wider;
  before(async () => {
    const twoLanes = readFileSync(smallDiamond({ name: "wider" }), "utf8").replace("lanes: 1", "lanes: 2");
    wider = await build(savedAs("wider.yaml", twoLanes), { store, iterations: 2 });
    honest = await build(scenario, { store, iterations: 2 });
    await exportBundle("small", bundle, { store });
  });

  test("a bundle verifies with no store, engine or PATH, and says what is left open", async () => {
    const absent = join(folder(), "absent");
    const env = {
      PATH: "",
      TABENCH_STORE: absent,
      TABENCH_TOOLCHAINS: absent,
      TABENCH_MIRROR: "",
      TMPDIR: absent,
    };
    const { code, stdout } = await tabench(["verify", bundle], { env });
    assert.equal(code, 0);
    assert.match(stdout, /^small: verified \(re-scored, not replayed\)/);
    assert.match(stdout, /Not proved +- That an engine ever ran/);
    assert.ok(!existsSync(absent));
  });

  test("--replay runs the solver and the replays again, and writes nothing to the store", async () => {
    const earlier = snapshot(store);
    const audit = await verify("small", { store, replay: true });
    assert.deepEqual([audit.replayed, audit.not_proved.length], [true, 1]);
    assert.match(audit.not_proved[0], /draws were lucky/);
    assert.equal(audit.engine_runs, honest.engine_runs);
    assert.deepEqual(snapshot(store), earlier);
  });

  test("each damaged object is named", async () => {
    assert.ok((await assertEachDamageIsNamed(store, honest.certificate)) > 25);
  });

  test("a better score", async () => {
    const better = await forgery((found, path) => {
      if (path === "" || found.metrics?.rg_d1 === honest.metrics.rg_d1) found.metrics.rg_d1 = 0.001;
    });
    const { code, stderr } = await tabench(["verify", better]);
    assert.equal(code, 1);
    assert.ok(stderr.includes(`rg_d1: 0.001 -> ${honest.metrics.rg_d1}`), stderr);
  });

  test("other plans", async () => {
    const submission = await showPlans("small", { store });
    submission.route = submission.route.map(() => ["b1", "b2"]);
    const swapped = await forgery(async (found, path, objects) => {
      if (path === "scored")
        found.links.plans = await storePlans(objects, { agentIndex: new Map() }, submission);
    });
    await assertFails(verify(swapped), /lacks the engine run "replay, run 1".*differs in: input \S+rou/);
  });

  test("a borrowed control", async () => {
    const { control } = (await node(wider.certificate)).links;
    const borrowed = await forgery((found, path) => path === "" && (found.links.control = control));
    await assertFails(verify(borrowed), /"small" does not verify: it (lacks the engine run|is not what)/);
  });

  test("a draw left out, repeated, or taken from other plans", async () => {
    const theirs = (await node((await node(wider.certificate)).links.scored)).links.draws;
    for (const edit of [
      (draws) => draws.pop(),
      (draws) => (draws[7] = draws[0]),
      (draws) => (draws[7] = theirs[7]),
    ]) {
      const cheat = await forgery(({ links }) => links?.draws && edit(links.draws));
      await assertFails(verify(cheat), /lacks the engine run "draw 8\/8"/);
    }
  });

  test("a control that is not all or nothing, and trips that are miscounted", async () => {
    const worse = await forgery(async (found, path) => {
      if (path === "control") found.links.control = (await node(honest.certificate)).links.scored;
    });
    await assertFails(verify(worse), /lacks the engine run "replay"/);
    const miscounted = await forgery((found, path) => path === "" && (found.trips.dropped = 7));
    await assertFails(verify(miscounted), /trips.dropped: 7 -> 0/);
  });

  test("one replay linked twice", async () => {
    const twice = await forgery(
      ({ kind, links }) => kind === "evaluation" && (links.replays[1] = links.replays[0]),
    );
    await assertFails(verify(twice), /two replays must be separate runs/);
  });

  test("two replays that differ", async () => {
    const apart = await forgery(async (found, path, objects) => {
      if (!path.endsWith("replays.1")) return;
      found.blobs.outputs["vehroute.xml"] = (await objects.put(Buffer.from("<routes/>"))).digest;
    });
    await assertFails(verify(apart), /G1: the two runs of replay differ/);
  });

  test("another toolchain", async () => {
    const patched = await forgery((found) => found.kind === "tree" && found.entries.pop());
    await assertFails(verify(patched), /claims to be eclipse-sumo 1.27.1, but has other files/);
    const newer = await forgery((found) => found.kind === "toolchain" && (found.pin.version = "1.28.0"));
    await assertFails(verify(newer), /eclipse-sumo 1.28.0 .* does not pin/);
    const unpinned = await forgery((found) => found.kind === "toolchain" && (found.pin = null));
    await assertFails(verify(unpinned), /does not verify/);
  });

  test("an easier instance, a dropped caveat, an instance that no build accepts", async () => {
    const settings = (changes) =>
      forgery((found) => found.kind === "instance" && Object.assign(found.settings, changes));
    await assertFails(verify(await settings({ floor_gap: 0.5 })), /lacks the engine run "draw/);
    await assertFails(
      verify(await settings({ n_intervals: 1e12 })),
      /no build could have given it.*n_intervals/s,
    );
    const { certificate } = await build(scenario, {
      store,
      plans: await showPlans(honest.certificate, { store }),
    });
    await assertFails(
      verify(await forged(store, certificate, (found) => found.caveats?.pop())),
      /caveats: \[\] -> \["submitted plans"\]/,
    );
    await build(scenario, { store, iterations: 2 });
  });

  test("invented output is consistent, and only --replay catches it", async () => {
    const edit = (name, text) =>
      name === "vehroute.xml" ? text.replace('<vehicle id="7"', '$& line="x"') : text;
    const fake = await invented(store, honest.certificate, [scenario, "--iterations", "2"], edit);
    assert.equal((await verify(fake)).replayed, false);
    await assertFails(
      verify(fake, { replay: true }),
      /does not give the recorded output.*vehroute.xml, line \d+\n {2}- .*line="x"/s,
    );
    const difference = await diff(bundle, fake);
    assert.equal(difference.stage, "engine output");
    assert.match(difference.changes[0], /^scored\/draws.0: vehroute.xml, line \d+/);
  });

  test("submitted plans passed off as the solver's are caught by --replay", async () => {
    const submission = await showPlans("small", { store });
    submission.route[0] = submission.route[0][0] === "a1" ? ["b1", "b2"] : ["a1", "a2"];
    const { certificate } = await build(scenario, { store, plans: plansFile(submission) });
    const passedOff = await forged(store, certificate, (found, path) => {
      if (path === "") Object.assign(found, { plans: honest.plans, caveats: [] });
    });
    await verify(passedOff);
    await assertFails(
      verify(passedOff, { replay: true }),
      /not the built-in solver's.*\n {2}route of v0: \[/,
    );
    assert.match((await diff(bundle, passedOff)).changes.join("\n"), /^scored\/plans:\n {2}route of v0: /);
  });

  test("a censored certificate verifies as censored", async () => {
    const submission = await showPlans(honest.certificate, { store });
    submission.route[3] = ["a1", "b2"];
    const { certificate } = await build(scenario, { store, plans: submission });
    assert.equal((await verify(certificate, { store })).outcome, "censored");
    const cleared = await forged(
      store,
      certificate,
      (found, path) => path === "" && (found.status = "certified"),
    );
    await assertFails(verify(cleared), /status: certified -> censored/);
  });

  test("diff says what changed in the user's words", async () => {
    const { stdout, code } = await tabench(["diff", bundle, "wider", "--store", store]);
    assert.equal(code, 0);
    assert.match(
      stdout,
      /first differ in their inputs\n {2}name: small -> wider\n {2}lanes of a2: 1 -> 2\n\n/,
    );
    const { metrics } = await diff(bundle, "wider", { store });
    const [from, to] = [honest, wider].map((result) => result.metrics.tstt);
    assert.deepEqual(
      metrics.find(({ metric }) => metric === "tstt"),
      { metric: "tstt", from, to, change: to - from },
    );
    assert.equal((await diff(bundle, honest.certificate, { store })).same, true);
  });

  test("import adds objects and a root, and exporting from there gives the same bytes", async () => {
    const other = folder();
    const imported = await tabenchJson(["import", bundle, "--store", other]);
    assert.equal(imported.certificate, honest.certificate);
    assert.deepEqual(
      readdirSync(other)
        .filter((name) => name !== "tmp")
        .sort(),
      ["format", "objects", "roots"],
    );
    assert.equal((await list({ store: other })).results[0].origin, "imported");
    const again = join(folder(), "again.tar");
    await tabenchJson(["export", "small", "-o", again, "--store", other], { env: { TZ: "Asia/Tokyo" } });
    assert.ok(readFileSync(again).equals(readFileSync(bundle)));
  });

  test("an imported certificate's notes can be made again", async () => {
    const built = (await listRoots(new Store(store))).find((root) => root.certificate === honest.certificate);
    const { objects, notes } = await remakeNotes(new Store(store), honest.certificate);
    assert.deepEqual((await getAnyNode(objects, notes)).blobs, (await node(built.notes)).blobs);
  });

  test("a forged bundle is refused, and even if forced in cannot change a build or a name", async () => {
    await build(scenario, { store, iterations: 2 });
    const better = await forgery((found) => found.metrics?.rg_d1 && (found.metrics.rg_d1 = 0));
    const earlier = snapshot(store);
    await assertFails(importBundle(better, { store }), /does not verify/);
    assert.deepEqual(snapshot(store), earlier);

    const named = await forgery((found, path) => path === "" && (found.name = honest.certificate));
    for (const file of [better, named]) await importBundle(file, { store, verify: false });
    await importBundle(bundle, { store });
    for (const ref of ["small", honest.certificate]) {
      const { certificate, by_iteration } = await show(ref, { store });
      assert.deepEqual([certificate, by_iteration], [honest.certificate, honest.by_iteration]);
    }
    const fresh = folder();
    await importBundle(better, { store: fresh, verify: false });
    assert.deepEqual(await build(scenario, { store: fresh, iterations: 2 }), honest);
  });

  test("a bundle may not carry other bytes as a pin", async () => {
    const stray = await new MemoryObjects().put(Buffer.from("not the wheel"));
    const padded = await tarOf(await filesOf(new Store(store), honest.certificate, [stray]));
    await assertFails(verify(padded), /is none of its pins/);
  });

  test("a scenario's file names its latest certificate", async () => {
    const { certificate } = await build(scenario, { store, iterations: 2, maxGap: 0.5 });
    assert.equal((await verify(scenario, { store })).certificate, certificate);
    await assertFails(show(smallDiamond(), { store }), /nothing in .* was built from .*diamond.yaml/, 2);
  });

  test("what is no certificate is bad input", async () => {
    const { scored } = (await node(honest.certificate)).links;
    await assertFails(verify(scored, { store }), /is no certificate/, 2);
    await assertFails(exportBundle("small", folder(), { store }), /not a regular file/, 2);
  });
});
