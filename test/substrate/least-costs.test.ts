import assert from "node:assert/strict";
import { test } from "node:test";
import { uniform } from "../../src/substrate/draws.ts";
import { rowOf, rowsFrom } from "../../src/substrate/rows.ts";
import { searchGraph } from "../../src/substrate/search/graph.ts";
import { LeastCosts } from "../../src/substrate/search/least-costs.ts";

/** Relaxes every edge until nothing changes. */
function settled(graph, costs, ends, radius) {
  const left = new Float64Array(graph.exits.start.length).fill(Infinity);
  left[left.length - 1] = 0;
  for (let changed = true; changed;) {
    changed = false;
    costs.forEach((cost, edge) => {
      const total = (ends.includes(edge) ? 0 : left[graph.placeAfter[edge]]) + cost;
      for (const place of rowOf(graph.placesBefore, edge)) {
        if (total <= radius && total < left[place]) [left[place], changed] = [total, true];
      }
    });
  }
  return left;
}

test("the least costs are exact floats, with free, impassable and very long edges, and any radius", () => {
  for (let seed = 0; seed < 200; seed++) {
    let drawn = 0;
    const random = () => uniform(seed, 0, drawn++);
    const below = (count) => Math.floor(random() * count);
    const [tail, head] = [0, 1].map(() => Int32Array.from({ length: 60 }, () => below(20)));
    const edges = [...tail.keys()];
    const successors = rowsFrom(
      edges.map((from) => edges.filter((to) => tail[to] === head[from] && random() < 0.9)),
    );
    const graph = searchGraph(head, successors, { byEdge: seed % 2 === 0 });
    const costs = Float64Array.from(edges, () => [0, Infinity, 1e7 * random()][below(10)] ?? 30 * random());
    const least = new LeastCosts(graph, costs);
    for (const radius of [Infinity, 40, 1e9]) {
      const ends = Int32Array.of(below(60), below(60));
      least.compute(ends, radius);
      assert.deepEqual(least.left, settled(graph, costs, ends, radius), `seed ${seed}, radius ${radius}`);
    }
  }
});
