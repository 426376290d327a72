import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, folder, tabenchJson } from "../support/harness.ts";
import { ENDS, NETWORK, routes } from "./import/sumo/support.ts";
import { imported, instanceAt, instanceOf } from "./support.ts";

const EDGES = "id,from,to,fftt,lanes\na,O,D,60,2\n";
const matrix = (cells) => ({ "edges.csv": EDGES, "od.csv": `origin,dest,count\n${cells}\n` });
const counts = ({ agents, unscored }) => [agents.id.length, unscored.background, unscored.dropped];

test("90 of 100 trips with no route are refused, until the import says to drop them", async () => {
  const path = join(folder(), "s.yaml");
  const args = ["new", path, "--from", fixture("cases/dropped-trips")];
  const { error } = await tabenchJson(args, { code: 2 });
  assert.match(
    error,
    /90 of the 100 trips .* no route.*demand\.csv:3 .*--unroutable drop.*"unroutable: drop"/,
  );
  await tabenchJson([...args, "--unroutable", "drop"]);
  assert.deepEqual(counts((await instanceAt(path)).data), [10, 0, 90]);
});

test("5% may have no route, and trips within a zone are dropped but do not dilute that share", async () => {
  assert.deepEqual(counts(await imported(matrix("O,D,95\nD,O,5\nO,O,900"))), [95, 0, 905]);
  await assert.rejects(imported(matrix("O,D,94\nD,O,6\nO,O,900")), /6 of the 100 trips/);
});

test("dropped trips are counted at the scale of the simulation", async () => {
  assert.deepEqual(counts(await imported(matrix("O,D,100\nD,O,3\nO,O,4"), { scale: 0.1 })), [10, 0, 0.7]);
});

test("listed trips with no route follow the same rule", async () => {
  const files = { "edges.csv": EDGES, "trips.csv": "id,origin,dest,depart\nx,D,O,0\ny,O,D,5\n" };
  await assert.rejects(imported(files), /1 of the 2 trips.*trips\.csv:2/);
  const data = await imported(files, { unroutable: "drop" });
  assert.deepEqual([data.agents.id, counts(data)], [["y"], [1, 0, 1]]);
});

test("a listed network leaves out nothing", async () => {
  const { data } = await instanceOf(
    "edges: [{ id: a, tail: O, head: D, fftt: 60, lanes: 1 }]\nflows: [{ origin: O, dest: D, count: 2, every: 1 }]",
  );
  assert.deepEqual(counts(data), [2, 0, 0]);
});

test("SUMO: background, persons and vehicles with no route count, and what scale and end cut does not", async () => {
  const files = {
    "n.net.xml": NETWORK,
    "run.sumocfg":
      '<configuration><net-file value="n.net.xml"/><route-files value="t.rou.xml"/><end value="100"/></configuration>',
    "t.rou.xml": routes(
      `<flow id="cars" end="200" period="5" ${ENDS}/>`,
      `<flow id="line" end="100" number="4" line="7" ${ENDS}/>`,
      '<flow id="back" end="100" number="6" from="out[1]" to="-in#0"/>',
      `<personFlow id="walkers" end="200" period="10"><walk ${ENDS}/></personFlow>`,
      `<flow id="taxis" begin="triggered" number="2" ${ENDS}/>`,
    ),
  };
  await assert.rejects(imported(files), /6 of the 30 trips.*The first is back\.0 /);
  assert.deepEqual(counts(await imported(files, { unroutable: "drop" })), [20, 4, 6 + 10 + 2]);
  assert.deepEqual(counts(await imported(files, { unroutable: "drop", scale: 0.5 })), [10, 2, 3 + 5 + 1]);
});
