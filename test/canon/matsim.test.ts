import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { canonicalBytes, canonicalHash } from "../../src/canon/form.ts";
import { matsimForm } from "../../src/canon/matsim.ts";
import { collect, contentOf } from "../../src/hash/digest.ts";
import { fixture, vectors } from "../support/harness.ts";

const canonical = async (name, bytes) => contentOf(await collect(canonicalBytes(matsimForm, name, [bytes])));

test("MATSim's canonical hashes are the reference's", async () => {
  const cases = vectors("canonical-hash").filter(({ engine }) => engine === "matsim");
  assert.ok(cases.length > 0);
  for (const { files_base64, hash } of cases) {
    const files = {};
    for (const name of Object.keys(files_base64).filter((name) => name.startsWith("output_"))) {
      files[name] = await canonical(name, Buffer.from(files_base64[name], "base64"));
    }
    assert.equal(await canonicalHash(files), hash);
  }
});

test("two real runs that differ only in the order within a second have one canonical form", async () => {
  const [a, b] = ["output_events.xml.gz", "events_under_seed_7.xml.gz"].map((name) =>
    readFileSync(fixture("matsim/matsim-ref/seed-42", name)),
  );
  assert.notEqual((await canonical("other.gz", a)).digest, (await canonical("other.gz", b)).digest);
  assert.equal((await canonical("events.gz", a)).digest, (await canonical("events.gz", b)).digest);
});

test("ties are sorted by their bytes, however the file is cut into chunks", async () => {
  const event = fc
    .tuple(fc.constantFrom("1.0", "2.0"), fc.constantFrom("a", "B", "é", "\uffff", "😀"))
    .map(([time, link]) => ({ time, line: `<event time="${time}" link="${link}"/>` }));
  const other = fc.constantFrom("", "<events>", '<x time="1.0"/>').map((line) => ({ time: undefined, line }));
  const file = fc.array(fc.oneof({ arbitrary: event, weight: 5 }, { arbitrary: other, weight: 1 }), {
    size: "medium",
  });
  const property = fc.asyncProperty(file, fc.integer({ min: 1, max: 60 }), async (lines, size) => {
    const runs = [];
    lines.forEach(({ time, line }, i) => {
      if (time === undefined || time !== lines[i - 1]?.time) runs.push([]);
      runs.at(-1).push(Buffer.from(line));
    });
    const bytes = Buffer.from(lines.map(({ line }) => line).join("\n"));
    const chunks = [];
    for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
    const actual = Buffer.from(await collect(matsimForm("out/output_events.xml.gz", chunks)));
    assert.equal(actual.toString(), runs.flatMap((run) => run.sort(Buffer.compare)).join("\n"));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
