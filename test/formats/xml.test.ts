import assert from "node:assert/strict";
import { test } from "node:test";
import { MalformedXml, readXml } from "../../src/formats/xml-reader.ts";
import { xml, xmlFile } from "../../src/formats/xml-writer.ts";
import { collect } from "../../src/hash/digest.ts";

test("any text survives writing and reading, a byte at a time", async () => {
  const id = `a"/><b x='1'>&amp; 道 😀`;
  const bytes = await collect(xmlFile([xml`<edge id="${id}"/>`]).chunks());
  const seen = [];
  await readXml(
    [...bytes].map((byte) => Uint8Array.of(byte)),
    { open: (name, attributes) => seen.push([name, attributes.id]) },
  );
  assert.deepEqual(seen, [["edge", id]]);
});

for (const [what, bytes, problem] of [
  ["a file cut short", Buffer.from("<a>\n<b/>"), /line 2: unclosed/],
  ["deep nesting", Buffer.from("<a>".repeat(100_000)), /nest more than 64/],
  ["a custom entity", Buffer.from('<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>'), /undefined entity/],
  ["another encoding", Buffer.from("<a>é</a>", "latin1"), /not UTF-8/],
]) {
  test(`${what} is refused`, async () => {
    await assert.rejects(
      readXml([bytes], {}),
      (error) => error instanceof MalformedXml && problem.test(error.message),
    );
  });
}
