import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Sources } from "../../../../src/formats/sources.ts";
import { contentOf } from "../../../../src/hash/digest.ts";
import { readRoutes } from "../../../../src/scenario/import/sumo/plans.ts";
import { folder } from "../../../support/harness.ts";
import { imported, routes } from "./support.ts";

async function read(text, native) {
  const { agent, depart, route } = await readRoutes(
    new Sources(),
    join(folder({ "p.xml": text }), "p.xml"),
    native,
  );
  return agent.map((id, i) => `${id} ${depart[i]} ${route[i].join(",")}`);
}

test("plans come from inline routes, named routes, alternatives and flows", async () => {
  const text = routes(
    '<vehicle id="named" depart="00:01:00" route="r"/>',
    '<route id="r" edges="a  b "/>',
    '<vehicle id="inline" depart="0.004"><route edges="c"/></vehicle>',
    '<vehicle id="chosen" depart="1"><routeDistribution last="1"><route edges="a"/><route edges="b"/><route edges="c"/></routeDistribution></vehicle>',
    '<vehicle id="rerouted" depart="2"><routeDistribution><route edges="a" replacedAtTime="2"/><route edges="b"/></routeDistribution></vehicle>',
    '<flow id="f" end="10" number="2" route="r"/>',
  );
  const expected = ["named 60 a,b", "inline 0.004 c", "chosen 1 b", "rerouted 2 b", "f.0 0 a,b", "f.1 5 a,b"];
  assert.deepEqual(await read(text), expected);
  await assert.rejects(read(routes('<trip id="t" depart="0" from="a" to="b"/>')), /p\.xml:2: .*has no route/);
});

test("flows may take their times from an interval", async () => {
  const text = routes(
    '<interval begin="10" end="20"><flow id="f" number="2"><route edges="a"/></flow></interval>',
  );
  assert.deepEqual(await read(text), ["f.0 10 a", "f.1 15 a"]);
});

test("a scenario's own file deals each agent the route that the import dealt it", async () => {
  const text = routes(
    '<vType id="bus" vClass="bus"/>',
    '<routeDistribution id="d"><route edges="-in#0 road"/><route edges="road out[1]"/></routeDistribution>',
    '<flow id="bus" type="bus" line="7" end="9" number="1" route="d"/>',
    '<flow id="car" end="80" number="8" route="d"/>',
    '<flow id="rare" end="90" probability="0.015" route="d"/><flow id="rarer" end="300" period="exp(0.01)" route="d"/>',
    ...[1, 2, 3].map((i) => `<vehicle id="v${i}" depart="${i}" route="d"/>`),
  );
  for (const scale of [1, 0.5, 2.5]) {
    const { agents, native } = await imported({ "d.rou.xml": text }, { scale });
    const plans = await read(text, { "unscored.json": contentOf(await native("unscored.json")) });
    const dealt = agents.id.map(
      (id, i) => `${id} ${agents.depart[i]} ${agents.origin[i] === "A" ? "-in#0,road" : "road,out[1]"}`,
    );
    assert.deepEqual(plans, dealt);
  }
});

test("a native scenario's unscored vehicles are passed over, and its span applies", async () => {
  const native = {
    "unscored.json": contentOf(JSON.stringify({ begin: 10_000, end: 40_000, ids: ["bus", "f.1"] })),
  };
  const text = routes(
    '<trip id="bus" depart="20" from="a" to="b"/>',
    '<flow id="f" begin="0" number="4"><route edges="a"/></flow>',
  );
  assert.deepEqual(await read(text, native), ["f.0 10 a", "f.2 30 a"]);
});
