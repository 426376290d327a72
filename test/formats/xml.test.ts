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

test("a CDATA section is text", async () => {
  let seen = "";
  await readXml([Buffer.from("<route>a <![CDATA[b&c]]> d</route>")], { text: (text) => (seen += text) });
  assert.equal(seen, "a b&c d");
});

const declaring = (encoding, text) => `<?xml version="1.0" encoding="${encoding}"?>\n<a id="${text}"/>`;

test("a BOM or a declared encoding is obeyed, and a BOM comes first", async () => {
  const utf16 = () => Buffer.from(`\uFEFF${declaring("UTF-16", "Früh")}`, "utf16le");
  const files = [
    Buffer.from(declaring("ISO-8859-1", "Früh"), "latin1"),
    Buffer.from(declaring("windows-1252", "Früh").replaceAll('"', "'"), "latin1"),
    Buffer.from(`\uFEFF${declaring("ISO-8859-1", "Früh")}`),
    Buffer.from(declaring("utf-16", "Früh")),
    utf16(),
    utf16().swap16(),
  ];
  for (const bytes of files) {
    for (const chunks of [[bytes], [...bytes].map((byte) => Uint8Array.of(byte))]) {
      const seen = [];
      await readXml(chunks, { open: (_, { id }) => seen.push(id) });
      assert.deepEqual(seen, ["Früh"]);
    }
  }
});

test("only a file that ends too soon is said to be cut short", async () => {
  const remedy = (bytes) => readXml([bytes], {}).catch((error) => error.remedy);
  assert.match(await remedy(Buffer.from("<a>\n<b/>")), /cut short/);
  assert.match(await remedy(Buffer.from("<a>é").subarray(0, -1)), /cut short/);
  assert.match(await remedy(Buffer.from("<a><b></a>")), /^Mend that line/);
  assert.match(await remedy(Buffer.from("<a>é</a>", "latin1")), /name its encoding/);
});

for (const [what, bytes, problem] of [
  ["a file cut short", Buffer.from("<a>\n<b/>"), /line 2: unclosed/],
  ["deep nesting", Buffer.from("<a>".repeat(100_000)), /nest more than 64/],
  ["a custom entity", Buffer.from('<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>'), /undefined entity/],
  ["an unknown encoding", Buffer.from(declaring("EBCDIC-US", "")), /EBCDIC-US, is not known/],
  ["an undeclared encoding", Buffer.from("<a>é</a>", "latin1"), /not UTF-8/],
]) {
  test(`${what} is refused`, async () => {
    await assert.rejects(
      readXml([bytes], {}),
      (error) => error instanceof MalformedXml && problem.test(error.message),
    );
  });
}
