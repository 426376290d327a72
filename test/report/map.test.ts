import assert from "node:assert/strict";
import { test } from "node:test";
import { contentOf } from "../../src/hash/digest.ts";
import { delaysOf } from "../../src/report/map/exhibits.ts";
import { edgeAt } from "../../src/report/map/frames.ts";
import { geometryOf, MAP_WIDTH, sumoShapes } from "../../src/report/map/geometry.ts";

const network = (ends, coordinates) => ({
  edges: {
    id: ends.map((_, i) => `e${i}`),
    tail: ends.map(([tail]) => tail),
    head: ends.map(([, head]) => head),
  },
  coordinates,
});
const apart = (a, b) => Math.hypot(a.at[0] - b.at[0], a.at[1] - b.at[1]);

test("a frame has each edge's class of delay, and empty time is cut", () => {
  const seconds = Float32Array.from([NaN, 14.9, 15, 190, NaN, NaN, 9, NaN, 70, NaN]);
  const { frames, worst, peaks } = delaysOf({ seconds, freeFlow: [10, 10], intervals: 5, dt: 60 });
  assert.deepEqual(frames, [
    { time: "0:01–0:02", classes: "11" },
    { time: "0:02–0:03", classes: "20" },
    { time: "0:03–0:04", classes: "54" },
  ]);
  assert.equal(worst, 2);
  assert.deepEqual(peaks, [
    { edge: 0, delay: 180, start: 180, frame: 2 },
    { edge: 1, delay: 60, start: 180, frame: 2 },
  ]);
});

test("many intervals are merged into frames of their mean", () => {
  const seconds = Float32Array.from({ length: 480 }, (_, i) => (i % 2 ? 50 : 10));
  seconds[7] = 51;
  const { frames, span, peaks } = delaysOf({ seconds, freeFlow: [10], intervals: 480, dt: 10 });
  assert.deepEqual([frames.length, span, frames[3]], [240, 20, { time: "0:01:00–0:01:20", classes: "3" }]);
  assert.deepEqual(peaks, [{ edge: 0, delay: 41, start: 70, frame: 3 }]);
});

test("real coordinates keep their shape, north up, and a node with none joins a neighbour", () => {
  const coordinates = { node: ["a", "b", "c"], x: [10, 10.02, 10], y: [60, 60, 60.01], geographic: true };
  const { nodes, real, metresAUnit } = geometryOf(network(["ab", "ac", "cd"], coordinates));
  const [a, b, c, d] = ["a", "b", "c", "d"].map((id) => nodes.find((node) => node.id === id));
  assert.ok(real && b.at[0] > a.at[0] && c.at[1] < a.at[1]);
  for (const end of [b, c]) assert.ok(Math.abs(apart(a, end) * metresAUnit - 1112) < 2);
  assert.equal(apart(c, d), 0);
});

test("a grid with no coordinates is laid out unfolded", () => {
  const side = 20;
  const ends = [];
  for (let i = 0; i < side * side; i++) {
    if (i % side < side - 1) ends.push([`${i}`, `${i + 1}`]);
    if (i < side * (side - 1)) ends.push([`${i}`, `${i + side}`]);
  }
  const { nodes, real } = geometryOf(network(ends));
  const at = new Map(nodes.map((node) => [Number(node.id), { x: node.at[0], y: node.at[1] }]));
  const turns = new Set();
  for (let i = 0; i < side * (side - 1); i++) {
    if (i % side === side - 1) continue;
    const [o, p, q] = [i, i + 1, i + side].map((id) => at.get(id));
    turns.add(Math.sign((p.x - o.x) * (q.y - o.y) - (p.y - o.y) * (q.x - o.x)));
  }
  assert.deepEqual([real, turns.size], [false, 1]);
});

test("awkward networks get distinct places on the map", () => {
  const onePoint = { node: ["a", "b"], x: [0, 0], y: [0, 0], geographic: false };
  const fan = [..."123456789"].flatMap((via) => [`a${via}`, `${via}b`]);
  for (const [ends, coordinates] of [
    [["ab"], onePoint],
    [["ab", "bc"]],
    [["ab", "cd"]],
    [["aa", "ab", "ab", "ba"]],
    [fan],
  ]) {
    const { nodes, lines, height } = geometryOf(network(ends, coordinates));
    assert.ok(lines.flat(2).every(Number.isFinite), `${ends}`);
    for (const node of nodes) {
      const [x, y] = node.at;
      assert.ok(x >= 0 && x <= MAP_WIDTH && y >= 0 && y <= height, `${ends}`);
      assert.ok(
        nodes.every((other) => other === node || apart(node, other) > 30),
        `${ends}`,
      );
    }
  }
});

test("a SUMO edge follows its shape, within the map, and one with no sound shape runs straight", async () => {
  const shapes = await sumoShapes(
    contentOf(`<net><edge id="e0" shape="0,0,5 0,100,5 100,100,5 100,0,5"><lane id="e0_0" shape="9,9 8,8"/></edge>
      <edge id="e1"/><edge id="e2" shape="0,0 x"/></net>`),
  );
  assert.deepEqual([...shapes.keys()], ["e0"]);
  const coordinates = { node: ["a", "b"], x: [0, 100], y: [0, 0], geographic: false };
  const { lines, height, metresAUnit } = geometryOf({ ...network(["ab", "ab"], coordinates), shapes });
  assert.deepEqual(
    lines.map((line) => line.join(" ")),
    ["90,408 90,28 470,28 470,408", "90,408 470,408"],
  );
  assert.deepEqual([height, Math.round(380 * metresAUnit)], [436, 100]);
});

test("the pointer names the edge that is seen, and not a nearer one beneath it", () => {
  const level = (y) => [
    [0, y],
    [100, y],
  ];
  const at = (y, classes) => edgeAt([50, y], [level(10), level(12)], classes, [1, 1, 2, 3, 4, 6]);
  assert.deepEqual(
    [at(10, "15"), at(12, "51"), at(10, "11"), at(12, "11"), at(0, "15"), at(40, "15")],
    [1, 0, 0, 1, 1, undefined],
  );
});
