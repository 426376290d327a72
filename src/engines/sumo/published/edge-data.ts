import { xmlFile } from "../../../formats/xml-writer.ts";
import type { Content } from "../../../hash/digest.ts";
import type { Measurements } from "../../../substrate/types.ts";
import { emptyMeasurements } from "../../../substrate/visits.ts";
import type { Context } from "../context.ts";
import { indexIn, numberIn, readOutput } from "../output.ts";

export const EDGE_DATA = "edge-data.add.xml";

/** The additional file that makes SUMO write each edge's means, that many seconds at a time, to `dump`. */
export function edgeDataRequest(seconds: number, dump: string): Content {
  const freq = seconds.toFixed(1);
  return xmlFile([
    `<additional><edgeData id="dump" freq="${freq}" file="${dump}" excludeEmpty="true" minSamples="1"/></additional>`,
  ]);
}

export async function readEdgeData({ instance, names }: Context, dump: Content): Promise<Measurements> {
  const { dt, n_intervals } = instance.settings;
  const measurements = emptyMeasurements(instance);
  let interval = -1;
  await readOutput(dump, (element, attributes) => {
    if (element === "interval") interval = Math.round(numberIn(attributes, "begin") / dt);
    if (element !== "edge") return;
    if (interval < 0 || interval >= n_intervals) throw new Error("an interval lies outside the horizon");
    const cell = indexIn(names.edges, attributes.id, "edge") * n_intervals + interval;
    const count = (key: string): number => (attributes[key] === undefined ? 0 : numberIn(attributes, key));
    measurements.inflow[cell] = count("entered") + count("departed");
    measurements.outflow[cell] = count("left") + count("arrived");
    if (attributes.traveltime === undefined) return;
    measurements.travelTime[cell] = numberIn(attributes, "traveltime");
    measurements.occupancy[cell] = count("occupancy");
  });
  if (interval < 0) throw new Error("the edge data has no interval");
  return measurements;
}
