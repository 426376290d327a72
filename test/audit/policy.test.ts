import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { readPolicy } from "../../src/audit/gate/policy.ts";
import { folder } from "../support/harness.ts";

test("a bundle with a bare name is looked for beside the policy, and any other bare name is a REF", async () => {
  const home = folder({
    "policy.yaml": "verify: [unpacked, packed, city]\n",
    "unpacked/oci-layout": "{}",
    packed: "",
    "city/edges.csv": "",
  });
  assert.deepEqual((await readPolicy(join(home, "policy.yaml"))).verify, [
    join(home, "unpacked"),
    join(home, "packed"),
    "city",
  ]);
});
