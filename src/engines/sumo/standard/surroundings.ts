import { xmlFile } from "../../../formats/xml-writer.ts";
import type { Content } from "../../../hash/digest.ts";

/** What a standard replay simulates besides the network and the plans. */
export interface Surroundings {
  /** Additional files and route files, by name. */
  definitions: Record<string, Content>;
  traffic: Record<string, Content>;
  options: string[];
  /** An agent's vehicle type, or "" for SUMO's default. */
  typeOf?: (agent: number) => string;
  caveats: string[];
}

/** A compiled network has one vehicle type. SUMO's would stay under 200 km/h, and so miss some edges' `fftt`. */
export function compiledSurroundings(): Surroundings {
  const type = '<additional><vType id="DEFAULT_VEHTYPE" maxSpeed="1e9" desiredMaxSpeed="1e9"/></additional>';
  return { definitions: { "type.add.xml": xmlFile([type]) }, traffic: {}, options: [], caveats: [] };
}
