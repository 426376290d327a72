import assert from "node:assert/strict";
import { cpSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build, newScenario } from "../../src/index.ts";
import { folder } from "../support/harness.ts";
import { withoutSumo } from "../support/toolchain.ts";

test("a repeat build notices a link that was moved to other data", { skip: withoutSumo }, async () => {
  const trips = (count) => `origin,dest,trips\nO,D,${count}\n`;
  const root = folder({
    "v1/data/links.csv": "id,tail,head,fftt,lanes\na,O,D,70,1\n",
    "v1/data/trips.csv": trips(2),
    "v2/data/trips.csv": trips(3),
  });
  await newScenario(join(root, "v1/runs/s.yaml"), { from: [join(root, "v1/data")], timeUnit: "s" });
  cpSync(join(root, "v1"), join(root, "v2"), { recursive: true, force: false });
  const store = folder();
  for (const [version, agents] of [
    ["v1", 2],
    ["v2", 3],
  ]) {
    rmSync(join(root, "current"), { force: true });
    symlinkSync(join(root, version, "runs"), join(root, "current"));
    assert.equal((await build(join(root, "current/s.yaml"), { store, iterations: 1 })).n_agents, agents);
  }
});
