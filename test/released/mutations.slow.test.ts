// Shows that the released bundles notice a change to the code that they depend on. Each mutation is made in a
// copy of dist/, so it does not matter which source file holds that code.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, REPO } from "../support/harness.ts";
import { FIRST_RELEASE, openRelease } from "./releases.ts";

const MUTATIONS = [
  {
    code: "the writer of SUMO's plans",
    from: /<route edges=/g,
    to: "<route  edges=",
    breaks: ["standard-submitted", "published-submitted", "native"],
  },
  {
    code: "the writer of MATSim's configuration",
    from: /<param name=/g,
    to: "<param  name=",
    breaks: ["matsim-standard", "matsim-published"],
  },
  {
    code: "the frozen field",
    from: /(occupancy\[\w+\])>0/g,
    to: "$1>=0",
    breaks: ["standard-solved", "published-two-waves", "native-junction-control"],
  },
  {
    code: "the gap",
    from: /\brg_d1:(?=gap\d*,)/g,
    to: "rg_d1:1e-15+",
    breaks: ["standard-submitted", "published-submitted", "matsim-published"],
  },
];

const VERSION_2_MUTATIONS = [
  {
    code: "the draws' seeds",
    from: /tabench-draw;/g,
    to: "tabench-day;",
    breaks: ["standard-submitted", "matsim-standard"],
  },
  {
    code: "a driver's price",
    from: /\+(?=driver\d*\.beyondLine\()/g,
    to: "+1e3+",
    breaks: ["native", "native-micro"],
  },
  { code: "a study's hash", from: /tabench-study-v1;/g, to: "tabench-study;", breaks: ["study"] },
];

/** A copy of the built package, with `change` applied to the text of each script. */
function copyOfPackage(release, change) {
  const copy = folder();
  for (const name of ["bin", "dist", "package.json"]) {
    cpSync(join(REPO, name), join(copy, name), { recursive: true });
  }
  for (const name of ["node_modules", "pins.lock.json", "scenarios", "store"]) {
    symlinkSync(join(REPO, name), join(copy, name));
  }
  let changed = false;
  for (const name of readdirSync(join(copy, "dist")).filter((file) => file.endsWith(".js"))) {
    const before = readFileSync(join(copy, "dist", name), "utf8");
    const after = change(before);
    changed ||= after !== before;
    writeFileSync(join(copy, "dist", name), after);
  }
  const verify = (bundle) =>
    spawnSync(process.execPath, [join(copy, "bin/tabench"), "verify", `bundles/${bundle}.tar`], {
      cwd: release.path,
      encoding: "utf8",
    });
  return { changed, verify };
}

for (const [name, mutations] of [
  [FIRST_RELEASE, MUTATIONS],
  ["6764462", VERSION_2_MUTATIONS],
]) {
  const release = openRelease(name);

  test(`an unchanged copy of the package verifies the bundles of ${name} that the mutations break`, () => {
    const { verify } = copyOfPackage(release, (text) => text);
    for (const bundle of new Set(mutations.flatMap(({ breaks }) => breaks))) {
      const { status, stderr } = verify(bundle);
      assert.equal(status, 0, `${bundle}: ${stderr}`);
    }
  });

  for (const { code, from, to, breaks } of mutations) {
    test(`a change to ${code} fails verify`, () => {
      const { changed, verify } = copyOfPackage(release, (text) => text.replace(from, to));
      assert.ok(changed, `Nothing in dist/ matches ${from} any more. Aim this mutation at ${code} again.`);
      for (const bundle of breaks) {
        const { status, stderr } = verify(bundle);
        assert.equal(status, 1, `${bundle}: ${stderr}`);
        assert.match(stderr, /does not verify/);
      }
    });
  }
}
