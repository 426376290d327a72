import assert from "node:assert/strict";
import { test } from "node:test";
import { pythonFloat } from "../../src/base/text.ts";
import { contentOf, digestOf } from "../../src/hash/digest.ts";
import { instanceHash } from "../../src/substrate/instance-hash.ts";
import { buildInstance, withSeed } from "../../src/substrate/instance.ts";
import { vectors } from "../support/harness.ts";
import { dataOf, DIAMOND, STANDARD } from "../support/instances.ts";

test("the hash equals the reference's on every vector", () => {
  for (const v of vectors("instance-hash")) {
    const data = {
      settings: { ...v, family: v.family || v.name, profile: "published" },
      edges: { id: v.edge_ids, tail: v.edge_tail, head: v.edge_head, fftt: v.edge_fftt, lanes: v.edge_lanes },
      agents: { id: v.agent_ids, origin: v.agent_origin, dest: v.agent_dest, depart: v.agent_depart },
    };
    assert.equal(instanceHash(data), v.hash, v.name);
  }
});

test("floats print as Python's do on both sides of each change of notation", () => {
  const printed = [
    "0.0",
    "-0.0",
    "300.0",
    "13.89",
    "0.0001",
    "9.5e-05",
    "-1e-05",
    "9999999999999998.0",
    "1e+16",
    "1.5e+22",
    "5e-324",
  ];
  for (const text of printed) assert.equal(pythonFloat(Number(text)), text);
});

/** An instance with every optional part. */
function fullData() {
  const data = dataOf({
    settings: { ...STANDARD, junction_control: false, seed_list: [42, 1, 2, 3, 4] },
    turns: { from: ["a1", "b1"], to: ["a2", "b2"] },
    centroids: ["O", "D"],
    classes: { bus: { from: ["a1"], to: ["a2"] }, taxi: { from: ["b1"], to: ["b2"] } },
    agents: { first_edge: ["a1", "", ""], last_edge: ["a2", "", ""], class: ["bus", "", ""] },
    native: { "net.xml": contentOf("net"), "types.xml": contentOf("types") },
    toolchains: { jdk: digestOf("jdk"), matsim: digestOf("matsim") },
  });
  data.edges.speed = [10, 10, 10, 10];
  return data;
}

function* leaves(value, path = []) {
  if (typeof value !== "object" || value === null) yield path;
  else if (value.digest) yield [...path, "digest"];
  else for (const key of Object.keys(value)) yield* leaves(value[key], [...path, key]);
}

test("changing any one value, or leaving out any optional part, moves the hash", () => {
  const hashes = new Map([[instanceHash(fullData()), "the original"]]);
  const expectNew = (path, change) => {
    const data = fullData();
    change(
      path.slice(0, -1).reduce((part, key) => part[key], data),
      path.at(-1),
    );
    const hash = instanceHash(data);
    assert.equal(hashes.get(hash), undefined, `${path.join(".")} does not have a hash of its own`);
    hashes.set(hash, path.join("."));
  };
  // Adding 1 changes a string, a number, false and null alike.
  for (const path of leaves(fullData())) expectNew(path, (parent, key) => (parent[key] += 1));
  const optional = `turns centroids classes native toolchains edges.speed agents.first_edge agents.last_edge agents.class
    settings.floor_gap settings.resolution_share settings.junction_control`;
  for (const path of optional.split(/\s+/)) expectNew(path.split("."), (parent, key) => delete parent[key]);
  for (const part of ["classes", "native", "toolchains"]) {
    expectNew([part], (data) => {
      data[part] = Object.fromEntries(Object.entries(data[part]).map(([key, value]) => [`${key}2`, value]));
    });
  }
  assert.ok(hashes.size > 100);
});

test("the order of turns, centroids and keys, repeats, and coordinates leave the hash alone", () => {
  const data = fullData();
  data.turns = { from: ["b1", "a1", "b1"], to: ["b2", "a2", "b2"] };
  data.centroids = ["D", "O", "D"];
  for (const part of ["classes", "native", "toolchains", "settings"]) {
    data[part] = Object.fromEntries(Object.entries(data[part]).reverse());
  }
  data.coordinates = { node: ["O"], x: [1], y: [2], geographic: false };
  assert.equal(buildInstance(data).hash, buildInstance(fullData()).hash);
});

test("empty optional parts are absent, but an empty list of turns bans every turn", () => {
  const empty = dataOf({
    centroids: [],
    classes: {},
    native: {},
    toolchains: {},
    agents: { class: ["", "", ""] },
  });
  assert.equal(instanceHash(empty), instanceHash(dataOf()));
  assert.notEqual(instanceHash(dataOf({ turns: { from: [], to: [] } })), instanceHash(dataOf()));
});

test("a seed's instance has the hash of the same data with that seed, and only listed seeds have one", () => {
  const data = fullData();
  const instance = buildInstance(data);
  assert.equal(
    withSeed(instance, 3).hash,
    instanceHash({ ...data, settings: { ...data.settings, seed: 3 } }),
  );
  assert.equal(instance.hash, instanceHash(fullData()));
  assert.throws(() => withSeed(instance, 99), /lacks the seed, 99/);
});

const SETTING_FAULTS = {
  name: ["a;b", "", "a\nb"],
  family: ["x;edges=1"],
  dt: [0, -1, NaN, 0.1, 1 / 3],
  n_intervals: [0, 1.5, 20_000],
  departure_quantum: [0, Infinity],
  canon_speed_mps: [0, NaN],
  walk_bound: [0, 2.5],
  walk_count_bound: [0],
  backlog_bound: [-1, Infinity],
  floor_seconds: [NaN],
  replay_deadline_s: [-1],
  r3_tolerance_s: [Infinity],
  separation_factor: [0.99, null, Infinity],
  floor_gap: [0.02],
  seed: [-1, 0.5],
  seed_list: [
    [42, 1, 2, 3],
    [42, 1, 2, 3, 3],
    [1, 2, 3, 4, 5],
    [42, 1, 2, 3, -4],
  ],
};

test("a bad setting is refused under its own key", () => {
  for (const [key, values] of Object.entries(SETTING_FAULTS)) {
    for (const value of values) {
      const expected = { exitCode: 2, place: { part: "settings", key }, message: new RegExp(key) };
      assert.throws(
        () => buildInstance(dataOf({ settings: { [key]: value } })),
        expected,
        `${key}: ${value}`,
      );
    }
  }
});

const CELL_FAULTS = [
  ["edges", "id", "a1", /Two edges/],
  ["edges", "id", "a\x1fb", /control character/],
  ["edges", "head", "\ud800", /control character/],
  ["edges", "tail", "", /empty id/],
  ["edges", "fftt", 0, /above 0/],
  ["edges", "fftt", Infinity, /finite/],
  ["edges", "speed", NaN, /above 0/],
  ["edges", "lanes", 0, /1 to 4000/],
  ["edges", "lanes", 4001, /1 to 4000/],
  ["edges", "lanes", 1.5, /whole/],
  ["agents", "id", "v0", /Two agents/],
  ["agents", "origin", "o", /no node.*Did you mean/],
  ["agents", "dest", "__proto__", /no node/],
  ["agents", "dest", "O", /starts and ends/],
  ["agents", "depart", -1, /outside the horizon/],
  ["agents", "depart", 1200, /Raise n_intervals/],
  ["agents", "depart", 2.000001, /no multiple/],
  ["agents", "first_edge", "a2", /starts at "A"/],
  ["agents", "last_edge", "a1", /ends at "A"/],
  ["agents", "last_edge", "nowhere", /no edge/],
  ["agents", "class", "constructor", /no vehicle class/],
  ["turns", "from", "nowhere", /no edge/],
  ["turns", "to", "a2", /do not meet/],
];

test("a bad edge, agent or turn is refused with its row and column", () => {
  for (const [part, key, value, message] of CELL_FAULTS) {
    const data = fullData();
    data[part][key][1] = value;
    assert.throws(() => buildInstance(data), { place: { part, index: 1, key }, message }, `${part}.${key}`);
  }
});

test("an instance with nothing in it, uneven columns or too many cells is refused", () => {
  const refused = (shape, message) => assert.throws(() => buildInstance(dataOf(shape)), message);
  refused({ edges: [] }, /no edges/);
  refused({ trips: [] }, /no agents/);
  refused({ agents: { depart: [0] } }, /3 agents but 1 values of depart/);
  refused({ centroids: ["Z"] }, { place: { part: "centroids", index: 0 } });
  const edges = Array.from({ length: 51 }, (_, i) => [`e${i}`, "O", "D", 1]);
  refused(
    { edges, settings: { dt: 1, n_intervals: 1e6 } },
    /51 edges x 1,000,000 intervals is over the limit/,
  );
  const star = Array.from({ length: 9000 }, (_, i) =>
    i % 2 ? [`e${i}`, "O", "D", 1] : [`e${i}`, "D", "O", 1],
  );
  refused({ edges: star }, /40,500,000 turns, over the limit/);
});

test("a destination out of reach is refused with what stands in the way", () => {
  const refused = (shape, message) => assert.throws(() => buildInstance(dataOf(shape)), message);
  refused({ trips: [["D", "O", 0]] }, /no route from "D" to "O"\./);
  refused({ settings: { walk_bound: 1 } }, /"v0" needs 2 edges.*3 agents in all.*Raise walk_bound/);
  refused({ centroids: ["A", "B"] }, /crosses no centroid/);
  refused({ turns: { from: [], to: [] } }, /obeys the turns/);
});

test("the edges of what is allowed are accepted", () => {
  buildInstance(
    dataOf({
      trips: [
        ["O", "D", 0],
        ["O", "D", 1199],
      ],
      settings: { walk_bound: 2, separation_factor: 1 },
    }),
  );
  buildInstance(
    dataOf({
      trips: [["O", "D", 863999.57]],
      settings: { departure_quantum: 0.01, dt: 86400, n_intervals: 11 },
    }),
  );
  const loop = { edges: [...DIAMOND, ["back", "D", "O", 9]], trips: [["O", "O", 0]] };
  buildInstance(dataOf({ ...loop, agents: { first_edge: ["a1"], last_edge: ["back"] } }));
});
