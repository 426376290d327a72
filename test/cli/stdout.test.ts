import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { BIN, folder, start } from "../support/harness.ts";

const PLANS = "show sumo-duaiterate-ref --plans";

function assertLost(script, code) {
  const { status, stderr } = spawnSync("sh", ["-c", script, BIN], { cwd: folder(), encoding: "utf8" });
  assert.equal(status, 4, script);
  assert.match(stderr, new RegExp(`^error: the output is incomplete \\(${code}`));
}

test("output to a full disk is a fault", { skip: !existsSync("/dev/full") && "needs /dev/full" }, () => {
  for (const words of [PLANS, "completion"]) assertLost(`"$0" ${words} > /dev/full`, "ENOSPC");
});

test("output that is cut short is a fault", () => {
  assertLost(`ulimit -f 1; "$0" ${PLANS} > plans.csv`, "EFBIG");
});

test("a reader that stops early is no fault", async () => {
  const { child, done } = start(PLANS.split(" "));
  child.stdout.destroy();
  const { code, stderr } = await done;
  assert.deepEqual([code, stderr], [0, ""]);
});
