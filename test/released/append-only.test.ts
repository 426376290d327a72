import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { RELEASED, releaseNames } from "./releases.ts";

function filesOf(release) {
  return readdirSync(join(RELEASED, release), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

// If this fails, restore the file. Users hold files like it, so it is the code that must change.
test("the released files are exactly those that SHA256SUMS lists", () => {
  const listed = readFileSync(join(RELEASED, "SHA256SUMS"), "utf8").trimEnd().split("\n");
  const found = releaseNames
    .flatMap(filesOf)
    .map(
      (path) =>
        `${createHash("sha256").update(readFileSync(path)).digest("hex")}  ${relative(RELEASED, path)}`,
    );
  assert.deepEqual(found.sort(), listed.sort());
});

for (const release of releaseNames) {
  test(`the files of ${release} take under 5 MB`, () => {
    const bytes = filesOf(release).reduce((total, path) => total + statSync(path).size, 0);
    assert.ok(bytes < 5e6, `they take ${bytes} bytes`);
  });
}
