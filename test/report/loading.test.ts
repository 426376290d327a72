import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { REPO } from "../support/harness.ts";

const dist = join(REPO, "dist");
const code = new Map(
  readdirSync(dist)
    .filter((name) => name.endsWith(".js"))
    .map((name) => [name, readFileSync(join(dist, name), "utf8")]),
);
const holding = (text) => [...code.keys()].filter((name) => code.get(name).includes(text));

for (const [what, mark, chunk, caller] of [
  ["plotting code", "@observablehq/plot|plot-d6a7b5", /^compose-/, "options.figures"],
  ["the live view", "\\?2026h", /^live-view-/, "isTTY"],
]) {
  test(`${what} lies in one chunk, which is only ever imported on demand`, () => {
    const chunks = [...code.keys()].filter((name) => new RegExp(mark).test(code.get(name)));
    assert.equal(chunks.length, 1);
    assert.match(chunks[0], chunk);
    const importers = holding(chunks[0]);
    assert.deepEqual(importers, holding(`import("./${chunks[0]}")`));
    assert.equal(importers.length, 1);
    assert.ok(code.get(importers[0]).includes(caller));
  });
}

test("a result is printed with no package, and with none of the page's code", async () => {
  const options = { absWorkingDir: REPO, bundle: true, platform: "node", write: false, metafile: true };
  const { metafile } = await build({ ...options, entryPoints: ["src/cli/text/result.ts"] });
  const files = Object.keys(metafile.inputs);
  assert.ok(files.includes("src/results/view.ts"));
  assert.deepEqual(
    files.filter((file) => /node_modules|^src\/report\//.test(file)),
    [],
  );
});
