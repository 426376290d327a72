import { xmlFile } from "../../../formats/xml-writer.ts";
import type { Content } from "../../../hash/digest.ts";
import type { Instance } from "../../../substrate/types.ts";
import type { Names } from "../names.ts";
import { roadOf } from "../road.ts";

/** What a standard replay simulates besides the network and the plans. */
export interface Surroundings {
  /** Additional files and route files, by name. */
  definitions: Record<string, Content>;
  traffic: Record<string, Content>;
  options: string[];
  /** An agent's vehicle type, or "" for SUMO's default. */
  typeOf?: (agent: number) => string;
  /** An agent's other attributes, such as its lane of departure. Their values need no escaping. */
  attributesOf?: (agent: number) => Record<string, string | number>;
  /** Present if each driver is priced, so that a replay must record speed factors, and any traffic lights. */
  driving?: { signals: boolean };
  caveats: string[];
}

/** A compiled network has one vehicle type. SUMO's would stay under 200 km/h, and so miss some edges' `fftt`. */
export function compiledSurroundings(instance: Instance, names: Names): Surroundings {
  const type = '<additional><vType id="DEFAULT_VEHTYPE" maxSpeed="1e9" desiredMaxSpeed="1e9"/></additional>';
  const definitions: Record<string, Content> = { "type.add.xml": xmlFile([type]) };
  const edgeTypes = [...edgeTypeLines(instance, names)];
  if (edgeTypes.length > 0)
    definitions["roads.add.xml"] = xmlFile(["<additional>", ...edgeTypes, "</additional>"]);
  return { definitions, traffic: {}, options: [], caveats: [] };
}

/** SUMO sets headways by edge type, so an edge with its own has a type of its name. */
function* edgeTypeLines(instance: Instance, { edges }: Names): Generator<string> {
  for (const edge of instance.tail.keys()) {
    const { meso } = roadOf(instance, edge);
    if (!meso) continue;
    const attributes = Object.entries(meso).map(([key, value]) => `${key}="${value.toFixed(3)}"`);
    yield `<type id="${edges.name(edge)}"><meso ${attributes.join(" ")}/></type>`;
  }
}
