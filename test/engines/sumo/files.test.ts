import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { classView, readNetwork, refuseStoppedLanes } from "../../../src/engines/sumo/files/network.ts";
import { sumoPrograms } from "../../../src/engines/sumo/program.ts";
import { readXml } from "../../../src/formats/xml-reader.ts";
import { contentOf } from "../../../src/hash/digest.ts";
import { withStore } from "../../../src/store/store.ts";
import { folder, REPO } from "../../support/harness.ts";
import { runnerOn } from "../../support/shell-step.ts";
import { sumoToolchain, withoutSumo } from "../../support/toolchain.ts";

const BYPASS = readFileSync(join(REPO, "examples/counts/bypass.net.xml"), "utf8");
const marked = (attribute) => BYPASS.replace('id="bypass_0"', `$& ${attribute}`);
const stopped = (lane) => BYPASS.replace(new RegExp(`(id="${lane}".*)speed="30.00"`), '$1speed="0"');

/** A network, a class, and what becomes of a trip from "west" over "bypass" to "east". */
const CASES = [
  [BYPASS, "passenger", "open"],
  [marked('allow="public_transport"'), "bus", "open"],
  [marked('allow="public_transport"'), "passenger", "closed"],
  [marked('disallow="public_transport"'), "bus", "closed"],
  [marked('allow="transport"'), "truck", "open"],
  [marked('allow="bicycle"'), "bicycle", "closed"],
  [marked('allow="bicycle bus"'), "bicycle", "open"],
  [marked('allow="all"'), "passenger", "open"],
  [marked('disallow="all"'), "passenger", "closed"],
  [marked('disallow="all"'), "ignoring", "open"],
  [marked('allow="bus all"'), "passenger", /"bypass_0" lists "all" among other classes/],
  [stopped("bypass_0"), "passenger", "closed"],
  [stopped("west_0"), "passenger", /:\d+: lane 0 of edge "west" has speed 0/],
  [stopped("west_1"), "passenger", /:\d+: lane 1 of edge "west" has speed 0/],
  [stopped("east_1").replace('id="east_1"', '$& allow="bus"'), "passenger", "closed"],
];

async function readersVerdict(text, vehicleClass) {
  const network = await readNetwork("net.xml", contentOf(text).chunks());
  const view = classView(network, vehicleClass);
  refuseStoppedLanes(network, vehicleClass, view);
  const { start, items } = view.successors;
  const leads = (...ids) => {
    const [from, to] = ids.map((id) => network.edgeIndex.get(id));
    return items.subarray(start[from], start[from + 1]).includes(to);
  };
  return leads("west", "bypass") && leads("bypass", "east") ? "open" : "closed";
}

test("a way is open or closed to a class, or the network is refused", async () => {
  for (const [i, [text, vehicleClass, expected]] of CASES.entries()) {
    const verdict = readersVerdict(text, vehicleClass);
    if (expected instanceof RegExp) await assert.rejects(verdict, { exitCode: 2, message: expected });
    else assert.equal(await verdict, expected, `case ${i}`);
  }
});

test("SUMO drives the open ways, and holds up a trip on the others", { skip: withoutSumo }, () =>
  withStore({ store: join(folder(), "store") }, async (store) => {
    const programs = await sumoPrograms(await sumoToolchain(store));
    for (const [i, [text, vehicleClass, expected]] of CASES.entries()) {
      const trip = `<vType id="t" vClass="${vehicleClass}"/><trip id="v" type="t" depart="0" from="west" to="east"/>`;
      // The way is 3 km, which a bicycle covers in ten minutes. SUMO moves a stuck vehicle on after five.
      const step = programs("sumo", {
        label: `case ${i}`,
        arguments: [
          ...[
            "--mesosim",
            "true",
            "-n",
            "net.xml",
            "-r",
            "trip.xml",
            "-e",
            "900",
            "--time-to-teleport",
            "-1",
          ],
          ...["--ignore-route-errors", "true", "--xml-validation", "never", "--tripinfo-output", "out.xml"],
        ],
        inputs: { "net.xml": contentOf(text), "trip.xml": contentOf(`<routes>${trip}</routes>`) },
        outputs: ["out.xml"],
        async read(outputs) {
          let arrived = false;
          await readXml(outputs["out.xml"].chunks(), { open: (name) => (arrived ||= name === "tripinfo") });
          return arrived;
        },
      });
      assert.equal((await runnerOn(store).run(step)).value, expected === "open", `case ${i}`);
    }
  }),
);
