import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { withoutSumo } from "../support/toolchain.ts";

// Loaded late, so that it sees the harness's folder of toolchains.
const { Rig } = await import("../../scripts/stress/rig.ts");
const { Trials } = await import("../../scripts/stress/trials.ts");

describe("a small run of `npm run stress`", { skip: withoutSumo }, () => {
  const rig = new Rig();
  let trials;
  before(async () => (trials = await Trials.start(rig, 8)));
  after(() => rig.remove());

  test("kill -9 in each command loses nothing and leaves nothing", async () => {
    assert.equal(await trials.kills(5), "kill -9: build 1, import 1, fetch 1, unpack 1, gc 1");
  });
  test("so does a disk that fills", () => trials.fullDisk(1));
  test("so does Ctrl-C", () => trials.interrupts(1));
  test("8 builds and a gc share a store", () => trials.crowd(1, 1));
});
