import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { scenarioSchemaText } from "../../scripts/schema.ts";
import { locateScenario } from "../../src/scenario/locate.ts";
import { equilibriumKeys } from "../../src/scenario/schema.ts";
import { fixture, folder, REPO, tabench } from "../support/harness.ts";
import { instanceAt, instanceOf } from "./support.ts";

const expected = JSON.parse(readFileSync(fixture("expected", "sumo.json"), "utf8"));
const REFERENCE = readFileSync(locateScenario("sumo-duaiterate-ref"), "utf8");
const SMALL = `edges:
  - {id: a, tail: O, head: M, fftt: 10, lanes: 1}
  - {id: b, tail: M, head: D, fftt: 10, lanes: 1}
flows:
  - {origin: O, dest: D, count: 4, every: 0.1}
`;

test("the built-in scenarios have their published hashes", async () => {
  const hashOf = async (name) => (await instanceAt(locateScenario(name))).hash;
  for (const name of ["sumo-duaiterate-ref", "sumo-duaiterate-shared-bottleneck"]) {
    assert.equal(await hashOf(name), expected[name].instance_hash);
  }
  assert.equal(
    await hashOf("matsim-ref"),
    "8156c2eb03bd59f38d1860f1eda11b48aff9c4fb974938f9978096bafebc0cf2",
  );
});

test("an unknown name suggests the nearest", () => {
  assert.throws(() => locateScenario("matsim-rf"), /Did you mean "matsim-ref"/);
});

test("key order, JSON, line ends, a description and listed agents leave the hash alone", async () => {
  const { flows, ...rest } = parse(REFERENCE);
  const agents = Array.from({ length: flows[0].count }, (_, i) => ({
    id: `v${i}`,
    origin: "O",
    dest: "D",
    depart: 2 * i,
  }));
  const reversed = Object.fromEntries(Object.entries({ ...rest, agents, description: "other" }).reverse());
  for (const text of [JSON.stringify(reversed), `\ufeff# note\r\n${REFERENCE.replaceAll("\n", "\r\n")}`]) {
    assert.equal((await instanceOf(text)).hash, expected["sumo-duaiterate-ref"].instance_hash);
  }
});

test("the standard profile needs only edges and trips", async () => {
  const { settings, data } = await instanceOf(SMALL);
  assert.deepEqual(data.agents.depart, [0, 0.1, 0.2, 0.3]);
  const defaults = {
    name: "s",
    profile: "standard",
    dt: 60,
    n_intervals: 241,
    walk_bound: 2,
    departure_quantum: 0.1,
    method_version: 2,
    draws: 8,
    departure_jitter_s: 5,
    separation_factor: null,
    seed_list: [],
  };
  assert.deepEqual(settings, { ...settings, ...defaults });
  assert.equal(settings.floor_gap, undefined);
  const matsim = await instanceOf(`engine: matsim\nseed: 5\n${SMALL.replace("0.1", "1")}`);
  assert.deepEqual(matsim.settings.seed_list, [5, 7, 123, 2024, 31337]);
  assert.equal(matsim.settings.draws, 1);
});

test("ids that look like numbers stay as typed", async () => {
  const text = SMALL.replace("id: a", "id: 007")
    .replace("id: b", "id: 1e3")
    .replaceAll("M", "1.10")
    .replaceAll("D", "true");
  const { edges, turns } = (await instanceOf(`${text}turns: [[007, 1e3]]\n`)).data;
  assert.deepEqual(
    [edges.id, edges.head, turns],
    [["007", "1e3"], ["1.10", "true"], { from: ["007"], to: ["1e3"] }],
  );
});

const BOMB = Array.from(
  { length: 12 },
  (_, i) => `k${i}: &k${i} [${Array(9).fill(i ? `*k${i - 1}` : "x")}]`,
).join("\n");
for (const [what, text, message] of [
  [
    "a misspelt key",
    SMALL.replace("lanes", "lane"),
    /s\.yaml:2: unknown key "lane"\. Did you mean "lanes"\?$/,
  ],
  ["a missing key", SMALL.replace("head: D, ", ""), /s\.yaml:3: edges\[1\]\.head is missing\. Add it/],
  ["a wrong type", `${SMALL}dt: soon\n`, /s\.yaml:6: dt is "soon"\. Write a number/],
  ["a wrong choice", `${SMALL}engine: matsin\n`, /s\.yaml:6: .*Did you mean "matsim"/],
  ["a repeated key", `dt: 1\n${SMALL}dt: 2\n`, /s\.yaml:7: "dt" is given twice/],
  ["a derived key", `${SMALL}engine_version: 1\n`, /s\.yaml:6: .*derived/],
  ["a key that reaches a prototype", `${SMALL}__proto__: {dt: 1}\n`, /s\.yaml:6: unknown key "__proto__"/],
  ["a key that the profile would ignore", `${SMALL}floor_seconds: 5\n`, /s\.yaml:6: .*Use floor_gap/],
  ["a published instance with no limits", `${SMALL}profile: published\n`, /s\.yaml:6: .*no default for dt/],
  ["an unknown format", "import:\n  format: tnpt\n", /s\.yaml:2: .*Did you mean "tntp"/],
  [
    "a misspelt import key",
    "import:\n  format: csv\n  network: e.csv\n  scael: 2\n",
    /s\.yaml:4: .*Did you mean "scale"/,
  ],
  ["a tab", "edges:\n\t- 1\n", /s\.yaml:2: this is not valid YAML.*Indent with spaces/],
  ["a file cut short", SMALL.slice(0, 70), /s\.yaml:3: this is not valid YAML/],
  ["an empty file", "", /s\.yaml:1: this file is not a set of "key: value" lines/],
  ["two scenarios", `${SMALL}---\n${SMALL}`, /s\.yaml:6: a second document/],
  ["deep nesting", `edges: ${"[".repeat(1e6)}`, /s\.yaml:1: values nest more than 32 deep/],
  ["an alias bomb", BOMB, /aliases cannot be expanded/],
  ["an alias in itself", "edges: &e [*e]\n", /s\.yaml:1: \*e is inside its own anchor/],
  ["a huge flow", SMALL.replace("count: 4", "count: 1e12"), /s\.yaml:4: .*over the limit/],
  ["a huge file", "#".repeat(8_000_001), /over the limit of 8\.0 MB/],
]) {
  test(`refused with its line: ${what}`, () =>
    assert.rejects(instanceOf(text), { name: "InputError", message }));
}

test("a refused instance is exit 2 with the line of the flow behind it", async () => {
  const cwd = folder({ "s.yaml": `${SMALL}  - {origin: O, dest: E, count: 1, every: 1}\n` });
  const { code, stderr } = await tabench(["build", "s.yaml", "--dry-run"], { cwd });
  assert.equal(code, 2);
  assert.match(stderr, /s\.yaml:6: Agent "v4" has dest "E"/);
});

test("the JSON Schema is current: run `npm run schema`", () => {
  assert.equal(readFileSync(join(REPO, "scenarios/scenario.schema.json"), "utf8"), scenarioSchemaText());
});

test("the manual names every key", () => {
  const page = readFileSync(join(REPO, "docs/scenarios.md"), "utf8");
  const formats = equilibriumKeys.shape.import
    .unwrap()
    .options.filter(({ shape }) => shape.format.value !== "sumo");
  const keys = [equilibriumKeys, ...formats].flatMap(({ shape }) => Object.keys(shape));
  assert.deepEqual(
    keys.filter((key) => !page.includes(`\`${key}\``)),
    [],
  );
});

test("listed trips join an imported demand", async () => {
  const cwd = folder({
    "e.csv": "tail,head,fftt\nO,D,30\n",
    "od.csv": "origin,dest,count\nO,D,2\n",
    "s.yaml": `import: {format: csv, network: e.csv, demand: od.csv}\n${SMALL.slice(SMALL.indexOf("flows"))}`,
  });
  assert.deepEqual((await instanceAt(join(cwd, "s.yaml"))).data.agents.id, [
    "v0",
    "v1",
    "v2",
    "v3",
    "v4",
    "v5",
  ]);
});
