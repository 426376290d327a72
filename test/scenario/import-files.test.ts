import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { newScenario } from "../../src/pipeline/new-scenario.ts";
import { folder } from "../support/harness.ts";
import { imported, instanceOf } from "./support.ts";

const BASE = {
  "edges.csv": "id,from,to,fftt (s),lanes\na,O,D,60,2\n",
  "demand.csv": "origin,dest,count\nO,D,10\n",
};
const EVENING = "origin,dest,count,note\nO,D,500,Süd\n";

function naming(files) {
  const cwd = folder(files);
  return newScenario(join(cwd, "s.yaml"), { from: Object.keys(files).map((name) => join(cwd, name)) });
}

test("a byte order mark is obeyed", async () => {
  const little = Buffer.from(`\ufeff${EVENING}`, "utf16le");
  for (const bytes of [EVENING, `\ufeff${EVENING}`, little, Buffer.from(little).swap16()])
    assert.equal((await naming({ ...BASE, "demand_pm.csv": bytes })).agents, 510);
});

for (const [what, name, content, message] of [
  ["Windows-1252", "pm.csv", Buffer.from(EVENING, "latin1"), /pm\.csv is not UTF-8 text.*Windows-1252/],
  ["broken UTF-16", "pm.csv", Buffer.from([0xff, 0xfe, 0x41]), /pm\.csv starts as UTF-16/],
  ["UTF-16 with no mark", "pm.csv", Buffer.from("o,d,count\nO,D,5\n", "utf16le"), /pm\.csv is not UTF-8/],
  ["unknown columns", "pm.csv", "von,nach,anzahl\nO,D,500\n", /names .*pm\.csv, which this csv import/],
  ["a spreadsheet", "pm.xlsx", Buffer.from([0x50, 0x4b, 3, 4, 0xe9]), /names .*pm\.xlsx, which/],
]) {
  test(`a file that the user named is not skipped: ${what}`, async () => {
    await assert.rejects(naming({ ...BASE, [name]: content }), { name: "InputError", message });
    assert.equal((await imported({ ...BASE, [name]: content })).report.unused_files.length, 1);
  });
}

test("in a folder, a file that is named as demand does not lose for its encoding", () =>
  assert.rejects(
    imported({ ...BASE, "pm_demand.csv": Buffer.from(EVENING, "latin1") }),
    /pm_demand\.csv is not UTF-8/,
  ));

test("tables whose names are swapped are told apart", async () => {
  const swapped = await imported({ "edges.csv": BASE["demand.csv"], "demand.csv": BASE["edges.csv"] });
  assert.equal(swapped.instance.hash, (await imported(BASE)).instance.hash);
});

test("a network of 200,000 edges gets a dt that fits", async () => {
  const rows = Array.from({ length: 200_000 }, (_, i) => `${i},${i + 1},20\n`);
  const { settings } = await imported({
    "edges.csv": `from,to,fftt\n${rows.join("")}`,
    "trips.csv": "origin,dest,depart\n0,5,3600\n",
  });
  assert.deepEqual([settings.dt, settings.n_intervals], [120, 150]);
});

test("dt stays a minute as long as that fits, and where the intervals are given", async () => {
  const edges = Array.from({ length: 4000 }, (_, i) => ({
    id: `e${i}`,
    tail: `n${i}`,
    head: `n${i + 1}`,
    fftt: 20,
    lanes: 1,
  }));
  const dt = async (depart, keys = {}) => {
    const agents = [{ id: "v", origin: "n0", dest: "n1", depart }];
    return (await instanceOf(JSON.stringify({ edges, agents, ...keys }))).settings.dt;
  };
  // 4,000 edges may have 12,500 intervals, and the horizon ends 4 h after the last departure.
  const last = 12_500 * 60 - 4 * 3600;
  assert.deepEqual(
    [await dt(last), await dt(last + 1), await dt(last + 1, { n_intervals: 12_400 })],
    [60, 120, 60],
  );
});

test("an O-format or V-format matrix goes with a network of tables, under its usual names", async () => {
  const edges = { "edges.csv": "id,tail,head,fftt (s),lanes\na,1,2,70,1\n" };
  const o = "$OM;D2\r\n* Verkehrsmittel\r\n4\r\n7.00 8.00\r\n0.50\r\n1 2 4\r\n";
  for (const files of [{ "am.fma": o }, { "am.mtx": "$VM\n4\n7.00 8.00\n1\n2\n1 2\n0 2\n0 0\n" }]) {
    const { agents, report } = await imported({ ...edges, ...files });
    assert.deepEqual(agents.depart, [25_200, 27_000]);
    assert.ok(report.notes.some(({ text }) => /vehicle type "4"/.test(text)));
  }
  const latin = Buffer.from(`${o}* Zählung\r\n`, "latin1");
  await assert.rejects(imported({ ...edges, "demand.fma": latin }), /demand\.fma is not UTF-8/);
});

test("new names no line of the file that it did not write", async () => {
  const files = {
    "edges.csv": "id,tail,head,fftt (s),lanes\na,1,2,70,1\n",
    "od.csv": "origin,dest,count\n1,2,1\n",
  };
  await assert.rejects(imported(files, { engine: "dtalite" }), {
    message: /^DTALite has no standard profile/,
  });
  await assert.rejects(imported(files, { model: "micro" }), { message: /^the microscopic model needs/ });
});
