// Library calls that meet trouble part of the way through, on real SUMO.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { buildAll, list, simulate } from "../../src/index.ts";
import { smallDiamond } from "../support/diamond.ts";
import { folder } from "../support/harness.ts";
import { withoutSumo } from "../support/toolchain.ts";

const scenario = smallDiamond({
  draws: 2,
  flows: [{ origin: "O", dest: "D", count: 1, start: 0, every: 1 }],
});
const plans = { agent: ["v0"], depart: [0], route: [["b1", "b2"]] };

describe("a call that is interrupted", { skip: withoutSumo }, () => {
  test("simulate runs a step again if its output is lost after the cache gave it", async () => {
    const options = { store: folder(), output: folder(), plans };
    const first = await simulate(scenario, options);
    let lost = false;
    function onProgress({ outcome }) {
      if (lost || outcome !== "cached") return;
      lost = true;
      rmSync(join(options.store, "objects"), { recursive: true });
    }
    assert.deepEqual(await simulate(scenario, { ...options, onProgress }), first);
    assert.ok(lost);
  });

  test("a sweep whose listener throws leaves no build running", async () => {
    const store = folder();
    const sweep = buildAll([join(folder(), "absent.yaml"), scenario], { store, plans }, () => {
      throw new Error("the listener failed");
    });
    await assert.rejects(sweep, /the listener failed/);
    assert.equal((await list({ store })).results.length, 1);
  });
});
