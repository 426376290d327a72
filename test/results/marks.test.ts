import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { BUILTIN_HASHES, explainMarks, marksOf } from "../../src/results/marks.ts";

const BUILT = { origin: "built" };
const OTHER_HASH = "0".repeat(64);

test("only the built-in's own instance hash clears the mark, even for a result built here", () => {
  const own = JSON.parse(readFileSync(BUILTIN_HASHES, "utf8"))["matsim-ref"];
  assert.deepEqual(marksOf(BUILT, { scenario: "matsim-ref", instance_hash: own }), []);
  assert.deepEqual(marksOf(BUILT, { scenario: "matsim-ref", instance_hash: OTHER_HASH }), ["borrowed name"]);
  assert.deepEqual(marksOf(BUILT, { scenario: "matsim-ref 2", instance_hash: OTHER_HASH }), []);
});

test("the mark's words are also true of a built-in that ran on the user's own toolchain", () => {
  for (const sentence of explainMarks(["borrowed name", "borrowed name in a cell"])) {
    assert.match(sentence, /NOT (on )?the built-in scenario of that name with its pinned engine/);
    assert.match(sentence, /roads, trips or settings differ, or .*`tabench toolchain add`/);
  }
});

test("a name that only reads as a built-in's is marked too", () => {
  for (const scenario of [
    " matsim-ref\n",
    "matsim-ref \u200b",
    "mat\u200dsim-ref",
    "matsim-ref\ufe0f",
    "\u3164matsim-ref",
    "matsim\u2011ref",
    "\uff4datsim-ref",
  ])
    assert.deepEqual(marksOf(BUILT, { scenario, instance_hash: OTHER_HASH }), ["borrowed name"], scenario);
});
