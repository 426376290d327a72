import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { build, newScenario, showPlans, verify } from "../../src/index.ts";
import { smallDiamond } from "../support/diamond.ts";
import { fixture, folder } from "../support/harness.ts";
import { withoutSumo } from "../support/toolchain.ts";

describe("the baselines on real SUMO", { skip: withoutSumo }, () => {
  const scenario = smallDiamond({ draws: 2 });
  const store = folder();

  /** A build, with the label of its solver's last simulation. */
  async function solve(path, options) {
    const labels = [];
    const onProgress = ({ type, label }) => type === "finish" && labels.push(label);
    const result = await build(path, { store, ...options, onProgress });
    return { ...result, last: labels.findLast((label) => label.startsWith("simulate")) };
  }

  test("all-or-nothing simulates nothing, and is its own control", async () => {
    const { last, certificate, control } = await solve(scenario, { solver: "all-or-nothing" });
    const { route } = await showPlans(certificate, { store });
    assert.deepEqual([last, new Set(route.map(String)).size], [undefined, 1]);
    assert.match(control.label, /^Does not separate/);
  });

  for (const solver of ["msa", "gawron", "logit"]) {
    test(`${solver} keeps to its budget, improves on the control, and gives its plans again in an audit`, async () => {
      const { last, certificate, gap, control } = await solve(scenario, {
        solver,
        iterations: 4,
      });
      // A simulation of unchanged routes is not run again.
      assert.match(last, /^simulate [2-4]\/4$/);
      assert.ok(gap < control.control_rg_d1, `${gap} against ${control.control_rg_d1}`);
      const { proved } = await verify(certificate, { store, replay: true });
      assert.match(proved.join("\n"), /The built-in solver gives/);
    });

    test(`${solver} leaves a slow route that it is started on, with a native network's vehicle types`, async () => {
      const file = (name) => fixture("prices", "slow-type", name);
      const path = join(folder(), "native.yaml");
      await newScenario(path, { from: [file("n.net.xml"), file("short.rou.xml")] });
      const from = (name) => solve(path, { solver, iterations: 1, startFrom: file(name) });
      const [good, poor] = [await from("short.rou.xml"), await from("long.rou.xml")];
      // Everyone on the long route scores 15.4%, and on the short one 0.
      assert.ok(good.gap < poor.gap && poor.gap < 0.15, `${good.gap}, ${poor.gap}`);
    });
  }

  test("a solver of another engine, or a misspelt one, is refused with those that can run", async () => {
    await assert.rejects(
      solve(scenario, { solver: "matsim" }),
      /does not run .* on eclipse-sumo\. Use swap, msa/,
    );
    await assert.rejects(solve(scenario, { solver: "gawrom" }), /no solver "gawrom"\. Did you mean .*gawron/);
  });
});
