import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { nativeSurroundings } from "../../../../src/engines/sumo/native/surroundings.ts";
import { xmlFile } from "../../../../src/formats/xml-writer.ts";
import { contentOf } from "../../../../src/hash/digest.ts";
import { folder, SHARED, tabench, tabenchJson, withoutShared } from "../../../support/harness.ts";
import { withoutSumo } from "../../../support/toolchain.ts";
import { ENDS, NETWORK, routes } from "./support.ts";

test("the engine refuses native files that name outputs or other files", async () => {
  const open = (changed) => {
    const native = {
      "network.net.xml": xmlFile(["<net>", "</net>"]),
      "definitions.add.xml": xmlFile(["<additional>", "</additional>"]),
      "agent-types.txt": contentOf(""),
      "options.txt": contentOf("meso-recheck=1"),
      ...changed,
    };
    return nativeSurroundings({ data: { native, agents: { id: ["v"] } }, settings: {} });
  };
  assert.deepEqual((await open({})).options, ["--meso-recheck=1"]);
  const lines = [
    '<e1Detector id="d" lane="a_0"/>',
    '<include href="other.xml"/>',
    '<variableSpeedSign id="s" file="steps.xml"/>',
    '<param key="file" value="out.xml"/>',
    '<param key="device.ssm.file" value="out.xml"/>',
    "<param key='file' value='out.xml'/>",
  ];
  for (const line of lines) {
    await assert.rejects(open({ "network.net.xml": xmlFile(["<net>", line, "</net>"]) }), /is not run/);
  }
  await assert.rejects(open({ "options.txt": contentOf("fcd-output=out.xml") }), /is not run/);
});

describe("native networks on the real SUMO", { skip: withoutSumo }, () => {
  test("mixed traffic certifies, by the solver and by its own routes, and writes nothing outside", async () => {
    const outside = folder();
    const cwd = folder({
      "in/city.net.xml": NETWORK,
      "in/more.add.xml": `<additional>
        <inductionLoop id="d" lane="road_0" pos="5" period="60" file="${outside}/loop.xml"/>
        <edgeData id="e" file="${outside}/edges.xml"/>
        <busStop id="stop" lane="busway_0" startPos="10" endPos="40"/>
        <vType id="car"><param key="has.ssm.device" value="true"/><param key="device.ssm.file" value="${outside}/ssm.xml"/></vType>
        <vType id="bus" vClass="bus"/>
      </additional>`,
      "in/demand.rou.xml": routes(
        '<route id="long" edges="-in#0 road out[1]"/>',
        '<flow id="car &amp; 車" type="car" route="long" end="100" number="7"/>',
        '<vehicle id="coach" type="bus" depart="3.333" route="long"/>',
        `<trip id="line" type="bus" depart="5" ${ENDS}><stop busStop="stop" duration="20"/></trip>`,
        `<trip id="via" type="car" depart="9" via="road" ${ENDS}/>`,
      ),
    });
    assert.equal((await tabench(["new", "s.yaml", "--from", "in"], { cwd })).code, 0);
    const solved = await tabenchJson(["build", "s.yaml", "--iterations", "1"], { cwd });
    assert.deepEqual([solved.status, solved.metrics.rg_d1], ["certified", 0]);
    const own = await tabenchJson(["build", "s.yaml", "--plans", "in/demand.rou.xml"], { cwd });
    // Only the coach may take the busway, which is 30 s shorter.
    assert.equal(own.metrics.n_improvers, 1);
    assert.ok(own.metrics.r3_max_s < 0.011);
    await tabenchJson(["verify", "s.yaml", "--replay"], { cwd });
    assert.deepEqual(readdirSync(outside), []);
  });

  test("honest plans through signals pass the resolution gate, even where an interval is most of a cycle", async () => {
    const signal =
      '<tlLogic id="B" type="static" programID="0" offset="0"><phase duration="30" state="GG"/><phase duration="60" state="rr"/></tlLogic>';
    let link = 0;
    const network = NETWORK.replace("<junction ", `${signal}\n<junction `)
      .replace('"B" type="unregulated"', '"B" type="traffic_light"')
      .replace(
        /(<junction id="B"[^>]*)\/>/,
        '$1><request index="0" response="00" foes="00"/><request index="1" response="00" foes="00"/></junction>',
      )
      .replace(/<connection from="-in#0"/g, (start) => `${start} tl="B" linkIndex="${link++}"`);
    const scenario =
      "junction_control: true\nimport: { format: sumo, network: n.net.xml, routes: [d.rou.xml] }\n";
    const cwd = folder({
      "n.net.xml": network,
      "d.rou.xml": routes('<flow id="f" end="900" period="13"><route edges="-in#0 road"/></flow>'),
      "default.yaml": scenario,
      "coarse.yaml": `${scenario}dt: 60\n`,
    });
    const plans = ["--plans", "d.rou.xml"];
    assert.equal((await tabenchJson(["build", "default.yaml", ...plans], { cwd })).status, "certified");
    assert.equal((await tabenchJson(["build", "coarse.yaml", ...plans], { cwd })).status, "certified");
  });

  test("a fault in the scenario's own files is an error, not a censor", async () => {
    const demand = routes('<vType id="car" sigma="high"/>', `<trip id="t" type="car" depart="0" ${ENDS}/>`);
    const cwd = folder({ "in/city.net.xml": NETWORK, "in/d.rou.xml": demand });
    await tabench(["new", "s.yaml", "--from", "in"], { cwd });
    const { code, stderr } = await tabench(["build", "s.yaml", "--iterations", "1"], { cwd });
    assert.equal(code, 4);
    assert.match(stderr, /scenario's own files.*sigma/s);
  });

  test("Bologna certifies with its own routes", { skip: withoutShared }, async () => {
    const [cwd, bologna] = [folder(), join(SHARED, "networks/bologna-acosta")];
    const made = await tabench(["new", "s.yaml", "--from", bologna, "--model", "meso"], { cwd });
    assert.match(made.stdout, /8,622 agents/);
    const args = ["build", "s.yaml", "--plans", join(bologna, "acosta.rou.xml.gz")];
    const { status, metrics } = await tabenchJson(args, { cwd });
    assert.equal(status, "certified");
    // With its signals, a mean trip takes over 500 s. Without them it takes 119 s.
    assert.ok(metrics.mean_trip_s > 450 && metrics.mean_trip_s < 650, `${metrics.mean_trip_s}`);
    assert.ok(metrics.rg_d1 > 0.01 && metrics.rg_d1 < 0.08, `${metrics.rg_d1}`);
  });
});
