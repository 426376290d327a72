import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { canonicalBytes, canonicalHash } from "../../src/canon/form.ts";
import { onSumoSurface, sumoForm } from "../../src/canon/sumo.ts";
import { collect, contentOf } from "../../src/hash/digest.ts";
import { vectors } from "../support/harness.ts";

test("SUMO's canonical hashes are the reference's", async () => {
  const cases = vectors("canonical-hash").filter(({ engine }) => engine === "sumo");
  assert.ok(cases.length > 0);
  for (const { files_base64, hash } of cases) {
    const files = {};
    for (const name of Object.keys(files_base64).filter(onSumoSurface)) {
      const raw = [Buffer.from(files_base64[name], "base64")];
      files[name] = contentOf(await collect(canonicalBytes(sumoForm, name, raw)));
    }
    assert.equal(await canonicalHash(files), hash);
  }
});

test("the canonical form is the same however the file is cut into chunks", async () => {
  const pieces = ["<!--", "-->", "generated on", " ", "\n", "<", "!", "-", "é", '<a duration="1"/>'];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(""));
  const name = fc.constantFrom("summary/tripinfo.xml", "a/summary.xml");
  const property = fc.asyncProperty(text, name, fc.integer({ min: 1, max: 40 }), async (text, name, size) => {
    let expected = text.replace(/<!--.*?-->\s*/gs, (comment) =>
      comment.includes("generated on") ? "" : comment,
    );
    if (name === "a/summary.xml") expected = expected.replace(/\s+duration="[^"]*"/g, "");
    const bytes = Buffer.from(text);
    const chunks = [];
    for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
    assert.equal(Buffer.from(await collect(sumoForm(name, chunks))).toString(), expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
