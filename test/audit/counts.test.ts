import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { attest, build, diff, exportBundle, importBundle, verify } from "../../src/index.ts";
import { heldoutMetrics, vectorBytes } from "../../src/substrate/counts/task.ts";
import { assertEachDamageIsNamed, assertFails, forged, invented, savedAs } from "../support/forgery.ts";
import { folder, SHARED, tabench, withoutShared } from "../support/harness.ts";
import { withoutSumo } from "../support/toolchain.ts";

const TASK = "bo4mob-1ramp";

describe("auditing a BO4Mob certificate", { skip: withoutShared || withoutSumo }, () => {
  const store = folder();
  const bundle = join(folder(), "1ramp.tar");
  const od = savedAs("od.csv", "fromTaz,toTaz,flow\ntaz_0,taz_1,300\ntaz_0,taz_49,100\ntaz_49,taz_1,50\n");
  const forgery = (edit) => forged(store, honest.certificate, edit);
  let honest;
  before(async () => {
    const mirror = process.env.TABENCH_MIRROR;
    process.env.TABENCH_MIRROR = [join(SHARED, "mirror"), mirror].join();
    honest = await build(TASK, { store, od });
    // From here on, the data is in `store` and nowhere else.
    process.env.TABENCH_MIRROR = "";
    await exportBundle(TASK, bundle, { store });
  });

  test("it is re-scored where the data is, and elsewhere says that it was not", async () => {
    assert.equal((await verify(bundle, { store })).rescored, true);
    const { status, rescored, not_proved } = await verify(bundle);
    assert.deepEqual([status, rescored], ["incomplete", false]);
    assert.match(not_proved.join("\n"), /Not re-scored for want of 21 pinned files.*each day's NRMSE/);
    await assertFails(verify(bundle, { replay: true, offline: true }), /21 pins could not be had/, 4);
  });

  test("each damaged object is named", async () => {
    assert.equal(await assertEachDamageIsNamed(store, honest.certificate), 15);
  });

  test("a better score", async () => {
    const mean = await forgery((found, path) => path === "" && (found.metrics.heldout_nrmse = 0.1));
    for (const options of [{ store }, {}])
      await assertFails(verify(mean, options), /heldout_nrmse(:| is) 0.1/);

    const everyDay = await forgery(({ metrics }, path) => {
      if (path !== "") return;
      const days = Object.keys(metrics).filter((name) => name.startsWith("heldout_nrmse_on_"));
      Object.assign(metrics, ...days.map((day) => ({ [day]: 0.25 })), heldoutMetrics(days.map(() => 0.25)));
    });
    await assertFails(verify(everyDay, { store }), /heldout_nrmse: 0.25 -> /);
    const { code, stdout } = await tabench(["verify", everyDay]);
    assert.equal(code, 4);
    assert.match(stdout, /^bo4mob-1ramp: INCOMPLETE/);
    assert.doesNotMatch(stdout, /verified/);
    await assertFails(importBundle(everyDay), /cannot be re-scored.*not imported/, 4);
    const { privateKey } = generateKeyPairSync("ed25519");
    const key = savedAs("key.pem", privateKey.export({ type: "pkcs8", format: "pem" }));
    await assertFails(attest(everyDay, join(folder(), "out.json"), { key }), /not signed/, 4);
  });

  test("another vector", async () => {
    const other = await forgery(async (found, path, objects) => {
      if (path === "")
        found.blobs.vector = (await objects.put(vectorBytes(Float64Array.of(301, 99, 50)))).digest;
    });
    await assertFails(verify(other, { store }), /lacks the engine run "od2trips/);
    assert.deepEqual((await diff(bundle, other)).changes, [
      "flow of pair 1: 300 -> 301",
      "flow of pair 2: 100 -> 99",
    ]);
  });

  test("a dropped held-out day, other data under a pin's name, another toolchain", async () => {
    const task = (edit) => forgery((found) => found.kind === "count-task" && edit(found));
    await assertFails(verify(await task(({ heldout }) => heldout.pop()), { store }), /does not verify/);
    const renamed = await task(({ pins }) => (pins.network.digest = pins.zones.digest));
    await assertFails(verify(renamed), /net.xml as sha256:.* pins other bytes/);
    await assertFails(verify(await forgery((found) => found.entries?.pop())), /has other files/);
  });

  test("a submitted vector passed off as an estimator's is caught by --replay", async () => {
    const passedOff = await forgery((found, path) => {
      if (path !== "") return;
      found.origin = { source: "estimator", estimator: "least-squares", budget: 0 };
      found.caveats = found.caveats.filter((label) => label !== "submitted vector");
    });
    await assertFails(
      verify(passedOff, { store, replay: true }),
      /not what its estimator gives: pair 1 has 300/,
    );
  });

  test("invented counts are caught by --replay", async () => {
    const edit = (name, text) =>
      name === "edge_data.xml" ? text.replace(/ left="(\d)/g, ' left="1$1') : text;
    const fake = await invented(store, honest.certificate, [TASK, "--od", od], edit);
    assert.notEqual((await verify(fake, { store })).metrics.heldout_nrmse, honest.metrics.heldout_nrmse);
    await assertFails(
      verify(fake, { store, replay: true }),
      /recorded output for "sumo.*edge_data.xml, line/,
    );
  });
});
