import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { readElements } from "../../../../src/engines/sumo/files/elements.ts";
import { Sources } from "../../../../src/formats/sources.ts";
import { collect, contentOf } from "../../../../src/hash/digest.ts";
import { importers } from "../../../../src/scenario/import/registry.ts";
import { ImportReport } from "../../../../src/scenario/import/report.ts";
import { readRoutes } from "../../../../src/scenario/import/sumo/plans.ts";
import { withStore } from "../../../../src/store/store.ts";
import { folder } from "../../../support/harness.ts";

const importSumo = importers.find(({ format }) => format === "sumo");

const edge = (id, from, to, length, permission = "") =>
  `<edge id="${id}" from="${from}" to="${to}" priority="1">\n` +
  `<lane id="${id}_0" index="0" speed="10" length="${length}" shape="0,0 1,1" ${permission}/>\n</edge>`;
const junction = (id, x, lanes) =>
  `<junction id="${id}" type="unregulated" x="${x}" y="0" incLanes="${lanes}" intLanes=""/>`;
const turn = (from, to) =>
  `<connection from="${from}" to="${to}" fromLane="0" toLane="0" dir="s" state="M"/>`;

/** From "-in#0" to "out[1]" by a long road, or by a short one for buses. "track" is a railway. */
export const NETWORK = [
  '<?xml version="1.0" encoding="UTF-8"?>',
  '<net version="1.20">',
  '<location netOffset="0,0" convBoundary="0,0,4,1" origBoundary="0,0,4,1" projParameter="!"/>',
  edge("-in#0", "A", "B", 200),
  edge("road", "B", "C", 600, 'disallow="rail pedestrian"'),
  edge("busway", "B", "C", 300, 'allow="bus"'),
  edge("out[1]", "C", "D", 200),
  edge("track", "A", "D", 900, 'allow="rail"'),
  junction("A", 0, ""),
  junction("B", 1, "-in#0_0"),
  junction("C", 2, "road_0 busway_0"),
  junction("D", 3, "out[1]_0 track_0"),
  turn("-in#0", "road"),
  turn("-in#0", "busway"),
  turn("road", "out[1]"),
  turn("busway", "out[1]"),
  "</net>",
].join("\n");

export const ENDS = 'from="-in#0" to="out[1]"';

export const routes = (...lines) => `<routes>\n${lines.join("\n")}\n</routes>\n`;

/** A configuration for the network above. */
export function sumocfg(options) {
  const given = Object.entries({ "net-file": "city.net.xml", ...options }).filter(
    ([, value]) => value !== undefined,
  );
  return `<configuration>\n${given.map(([name, value]) => `<${name} value="${value}"/>\n`).join("")}</configuration>`;
}

/** Imports a folder of files, as `tabench new` and then a build would. The user gave the `named` ones one by one. */
export async function imported(files, keys = {}, named = []) {
  const path = folder({ "city.net.xml": NETWORK, ...files });
  const paths = [...new Set(["city.net.xml", ...Object.keys(files)])].map((name) => join(path, name));
  const sources = new Sources();
  const report = new ImportReport();
  const found = await importSumo.recognise(paths, {
    sources,
    named: (file) => named.includes(basename(file)),
    relative: (file) => file,
  });
  const data = await importSumo.load(
    { ...found.keys, ...keys },
    {
      sources,
      report,
      settings: { engine: "eclipse-sumo" },
      resolve: (file) => file,
      whereKey: () => "s.yaml:1",
    },
  );
  const native = async (name) => Buffer.from(await collect(data.native[name].chunks())).toString();
  const dropped = report.dropped.map(({ count, what, reason }) => `${count} ${what}: ${reason}`).join("\n");
  return {
    ...data,
    digests: Object.values(data.native).map(({ digest }) => digest),
    native,
    dropped,
    report,
  };
}

/** A route file's text, read as plans for what `imported` gave. */
export async function plansOf(text, { native }) {
  const listed = { "unscored.json": contentOf(await native("unscored.json")) };
  return readRoutes(new Sources(), join(folder({ "p.xml": text }), "p.xml"), listed);
}

let sumoHome;

/** Runs one of the real SUMO's programs beside `files` and the network, and gives a reader of what it wrote. */
export async function runSumoProgram(program, args, files) {
  const { sumoToolchain } = await import("../../../support/toolchain.ts");
  sumoHome ??= await withStore({ store: join(folder(), "store") }, async (store) =>
    (await sumoToolchain(store)).locate(),
  );
  const cwd = folder({ "city.net.xml": NETWORK, ...files });
  const quiet = ["--no-warnings", "--no-step-log", "--xml-validation=never"];
  execFileSync(join(sumoHome, "sumo/bin", program), [...args, ...quiet], {
    cwd,
    stdio: "pipe",
    timeout: 60_000,
    killSignal: "SIGKILL",
  });
  return (name) => readFileSync(join(cwd, name), "utf8");
}

/**
 * The vehicles that plain SUMO inserts for run.sumocfg, each with the time at which it was due. The roads are given
 * no limit of flow, so that none is still waiting to enter at the configuration's end.
 */
export async function insertedBySumo(files) {
  const read = await runSumoProgram(
    "sumo",
    [
      ...["-c", "run.sumocfg", "--mesosim", "--vehroute-output=out.xml", "--vehroute-output.last-route"],
      ...["--vehroute-output.intended-depart", "--vehroute-output.write-unfinished"],
      ...["--tripinfo-output=trips.xml", "--tripinfo-output.write-unfinished", "--precision=3"],
      ...["ff", "fj", "jf", "jj"].map((states) => `--meso-tau${states}=0.001`),
      "--pedestrian.model=nonInteracting",
    ],
    files,
  );
  const elements = async (file, name) => {
    const found = [];
    await readElements(file, [Buffer.from(read(file))], { each: (element) => found.push(element) });
    return found.filter((element) => element.name === name);
  };
  const due = new Map(
    (await elements("trips.xml", "tripinfo")).map(({ attributes: { id, depart, departDelay } }) => [
      id,
      Math.round(Math.round(1000 * (depart - departDelay)) / 10) / 100,
    ]),
  );
  const vehicles = (await elements("out.xml", "vehicle")).map(
    ({ attributes: { id, type = "" }, children }) => ({
      id,
      depart: due.get(id),
      type,
      edges: children[0].attributes.edges.split(" "),
    }),
  );
  return { vehicles, output: read("out.xml") };
}
