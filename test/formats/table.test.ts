import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { csvText } from "../../src/formats/table-writer.ts";
import { parseTable } from "../../src/formats/table.ts";

const COLUMNS = { origin: { aliases: ["fromTaz"] }, flow: { type: "number" }, note: { optional: true } };
const read = (text, columns = COLUMNS) => parseTable(text, "t.csv", columns);

for (const [name, text] of Object.entries({
  clean: "origin,flow\n007,1234.5\nb,2\n",
  "CRLF and no last line end": "origin,flow\r\n007,1234.5\r\nb,2",
  "lone CR": "origin,flow\r007,1234.5\rb,2\r",
  "other order, case, alias and unit": "Extra,Flow (veh/h),FROM_TAZ\nx,1234.5,007\n,2,b\n",
  tabs: "origin\tnote\tflow\n007\t\t1234.5\nb\t\t2\n",
  "sep= line and decimal commas": "sep=;\norigin;flow\n007;1234,5\nb;2\n",
  "German thousands": "origin;flow\n007;1.234,5\nb;2,0\n",
  "English thousands": 'origin,flow\n007,"1,234.5"\nb,2\n',
  "title, empty and comment rows":
    "Flow, by origin\n,,\n\norigin,flow,\n\n007,1234.5,\n,,\n# checked\nb,2,\n\n",
  "quotes and padding": '"origin" , "flow"\n "007" , "1234.5"\nb  ,  2\n',
})) {
  test(`a table reads the same with: ${name}`, async () => {
    const { values } = await read(text);
    assert.deepEqual(values, { origin: ["007", "b"], flow: [1234.5, 2], note: ["", ""] });
  });
}

test("rows know their lines, past titles, gaps and cells of several lines", async () => {
  const table = await read('Title\n\norigin,flow\n"a\r\nb",1\n\nc,2\n');
  assert.deepEqual([table.where(0), table.where(1)], ["t.csv:4", "t.csv:7"]);
});

test("other cells settle what 1.234 means", async () => {
  const flows = async (text) => (await read(text)).values.flow;
  assert.deepEqual(await flows("origin;flow\na;1.234\nb;0,5\n"), [1234, 0.5]);
  assert.deepEqual(await flows("origin;flow\na;1.234\nb;0.5\n"), [1.234, 0.5]);
  assert.deepEqual(await flows("origin,flow\na,1.234\n"), [1.234]);
});

test("times are seconds or a clock's", async () => {
  const { values } = await read("t\n90.5\n7:30\n25:00:01\n", { t: { type: "seconds" } });
  assert.deepEqual(values.t, [90.5, 27_000, 90_001]);
});

for (const [text, message] of [
  ["origin;flow\na;1\nb;1.234\n", /t\.csv:3: "1\.234" in "flow" is ambiguous.*Write 1234 or 1\.2340/],
  ['origin,flow\na,"1,234"\n', /t\.csv:2: .*ambiguous/],
  ["origin,flow\na,1,5\n", /t\.csv:2: the row has 3 cells and the header 2/],
  ["origin,flow\na,0x10\n", /t\.csv:2: "0x10" in "flow" is not a number/],
  ["origin,flow\na,nan\n", /not a number/],
  ["origin,flow\na,1\n,1\n", /t\.csv:3: "origin" is empty/],
  ["Title\norigin,volume\na,1\n", /t\.csv:2: there is no column "flow"/],
  ["origin,flow,Flow\na,1,2\n", /t\.csv:1: two columns/],
  ['origin,flow\na,1\n"b,2\nc,3\n', /t\.csv:3: a quote opens and never closes/],
  ["origin,flow,note\na,1,x\nb,2", /t\.csv:3: .*cut short/],
  ["origin,flow,note\na,1\nb,2", /t\.csv:3: .*cells\. End the row with a line break/],
  ["", /t\.csv:1: the file has no header/],
]) {
  test(`refused: ${JSON.stringify(text)}`, () => assert.rejects(read(text), { name: "InputError", message }));
}

test("written text stays text in a spreadsheet", () => {
  assert.equal(csvText([["=1+1", "-e", -1, null, 'a "b", c']]), `'=1+1,'-e,-1,,"a ""b"", c"\n`);
});

test("what is written is read back", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."a1é道 ,;|\t\n\"'=+-@#"), minLength: 1 });
  const row = fc.tuple(text, fc.double({ noNaN: true, min: 1e-9, max: 1e12 }));
  const property = fc.asyncProperty(fc.array(row), async (rows) => {
    const { values } = await read(csvText([["origin", "flow"], ...rows]));
    assert.deepEqual(
      values.origin.map((origin, i) => [origin, values.flow[i]]),
      rows,
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
