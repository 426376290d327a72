import { join } from "node:path";
import { Sources } from "../../../../src/formats/sources.ts";
import { collect } from "../../../../src/hash/digest.ts";
import { ImportReport } from "../../../../src/scenario/import/report.ts";
import { importSumo } from "../../../../src/scenario/import/sumo/importer.ts";
import { folder } from "../../../support/harness.ts";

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

/** Imports a folder of files, as `tabench new` and then a build would. */
export async function imported(files, keys = {}) {
  const path = folder({ "city.net.xml": NETWORK, ...files });
  const paths = [...new Set(["city.net.xml", ...Object.keys(files)])].map((name) => join(path, name));
  const sources = new Sources();
  const report = new ImportReport();
  const found = await importSumo.recognise(paths, { sources, named: () => false, relative: (file) => file });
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
