import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { completeInstance } from "../../src/certify/equilibrium/complete.ts";
import { engineNamed, ENGINES, unsupported } from "../../src/engines/registry.ts";
import { NATIVE } from "../../src/engines/sumo/native/files.ts";
import { readLock } from "../../src/fetch/lock.ts";
import { contentOf } from "../../src/hash/digest.ts";
import { dryRun } from "../../src/pipeline/build.ts";
import { solversFor } from "../../src/solvers/registry.ts";
import { instanceOf } from "../scenario/support.ts";
import { folder } from "../support/harness.ts";
import { lockFile } from "../support/pins.ts";

const TRIP = `
edges: [{ id: e, tail: A, head: B, fftt: 10, lanes: 1 }]
agents: [{ id: v, origin: A, dest: B, depart: 0 }]`;

test("an engine is named by its name or an alias, in any letter case", async () => {
  assert.equal((await instanceOf(`engine: SUMO${TRIP}`)).hash, (await instanceOf(TRIP)).hash);
  assert.equal((await instanceOf(`engine: MATSim${TRIP}`)).settings.engine, "matsim");
  await assert.rejects(instanceOf(`engine: matsin${TRIP}`), /s.yaml:1.*Did you mean "matsim"/);
});

test("native files are refused by an engine that lacks their format, in a scenario and in a record", async () => {
  const refusal = /matsim cannot run a network in the sumo format. Use `engine: eclipse-sumo`/;
  await assert.rejects(instanceOf("engine: matsim\nimport: { format: sumo, network: n.xml }"), refusal);
  const { data } = await instanceOf(`engine: matsim${TRIP}`);
  await assert.rejects(
    completeInstance({ ...data, native: { [NATIVE.network]: contentOf("") } }, {}),
    refusal,
  );
});

test("a profile that an engine lacks is refused with its descriptor's reason", async () => {
  assert.equal(unsupported(engineNamed("DTALite"), "published", undefined), undefined);
  await assert.rejects(
    instanceOf(`engine: dtaLITE${TRIP}`),
    /DTALite has no standard profile.*600 vehicles an hour/,
  );
});

test("a dry run takes the engine's version from the lock, even from another platform's pin", async () => {
  const { pins } = await readLock();
  const sumo = pins.find(({ name }) => name === "eclipse-sumo");
  const data = pins.filter(({ toolchain }) => !toolchain);
  const scenario = join(folder({ "s.yaml": TRIP }), "s.yaml");
  const hashWith = async (lock) =>
    (await dryRun(scenario, { lock, store: folder(), offline: true })).instance_hash;
  const shipped = await hashWith(undefined);
  assert.equal(await hashWith(lockFile({ ...sumo, platform: "aix-ppc64" })), shipped);
  assert.equal(await hashWith(lockFile(...data)), shipped);
  assert.notEqual(await hashWith(lockFile({ ...sumo, platform: "aix-ppc64", version: "1.29.0" })), shipped);
});

test("every profile of every engine has a solver", () => {
  for (const { name: engine, profiles } of ENGINES) {
    for (const profile of Object.keys(profiles).filter((name) => profiles[name] === true))
      assert.notDeepEqual(solversFor({ engine, profile }), [], `${engine}, ${profile}`);
  }
});
