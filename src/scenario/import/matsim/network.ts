// Reads a MATSim network, version 1 or 2.
import * as z from "zod";
import { tolerantly } from "../../../base/errors.ts";
import { quoted } from "../../../base/text.ts";
import { timeIn } from "../../../engines/matsim/notation.ts";
import type { Sources } from "../../../formats/sources.ts";
import { MalformedXml, type Attributes } from "../../../formats/xml-reader.ts";
import type { NodeRow } from "../nodes.ts";
import { numberIn, readMatsimFile, textIn } from "./files.ts";

/** The metres of lane that a car takes in a queue, unless the network says otherwise. Both engines use it. */
export const CELL_SIZE = 7.5;

export interface Link {
  id: string;
  line: number;
  from: NodeRow;
  to: NodeRow;
  /** In metres, m/s and vehicles an hour. Lanes may be fractional. */
  length: number;
  speed: number;
  capacity: number;
  lanes: number;
  admitsCars: boolean;
  /** The sequences of links that a car may not take next. */
  bans: string[][];
}

export interface MatsimNetwork {
  path: string;
  nodes: Map<string, NodeRow>;
  links: Map<string, Link>;
  /** The seconds that the file's capacities are for. */
  period: number;
  cellSize: number;
}

const bansByMode = z.record(z.string(), z.array(z.array(z.coerce.string())));

export async function readNetwork(sources: Sources, path: string): Promise<MatsimNetwork> {
  const network: MatsimNetwork = {
    path,
    nodes: new Map(),
    links: new Map(),
    period: 3600,
    cellSize: CELL_SIZE,
  };
  let link: Link | undefined;
  /** The text of the link's turn bans, while it is being read. */
  let bans: string | undefined;
  await readMatsimFile(sources, path, "network", {
    open(name, attributes, line) {
      if (name === "node") {
        const [x, y] = ["x", "y"].map((key) => numberIn(attributes, key, line, -Number.MAX_VALUE));
        add(network.nodes, { id: textIn(attributes, "id", line), x, y }, name, line);
      } else if (name === "links") {
        network.period = timeIn(attributes, "capperiod", line) ?? network.period;
        if (attributes.effectivecellsize) network.cellSize = numberIn(attributes, "effectivecellsize", line);
        if (!(network.period * network.cellSize > 0))
          throw new MalformedXml(line, "capperiod or effectivecellsize is 0", "Make it more than 0.");
      } else if (name === "link") add(network.links, (link = linkOf(attributes, line, network)), name, line);
      else if (name === "attribute" && link && attributes.name === "disallowedNextLinks") bans = "";
    },
    text(text) {
      if (bans !== undefined) bans += text;
    },
    close(name) {
      if (name === "link") link = undefined;
      if (!link || bans === undefined) return;
      const parsed = bansByMode.safeParse(tolerantly(() => JSON.parse(bans!) as unknown)).data;
      if (!parsed) {
        const problem = `link ${quoted(link.id)} has disallowedNextLinks that are not sequences of links by mode`;
        throw new MalformedXml(link.line, problem, 'Write them as {"car":[["next"]]}.');
      }
      link.bans = parsed.car ?? [];
      bans = undefined;
    },
  });
  return network;
}

function add<T extends { id: string }>(table: Map<string, T>, item: T, noun: string, line: number): void {
  if (table.has(item.id))
    throw new MalformedXml(line, `two ${noun}s have the id ${quoted(item.id)}`, "Give each its own.");
  table.set(item.id, item);
}

function linkOf(attributes: Attributes, line: number, { nodes, period }: MatsimNetwork): Link {
  const id = textIn(attributes, "id", line);
  function node(key: string): NodeRow {
    const name = textIn(attributes, key, line);
    const found = nodes.get(name);
    if (found) return found;
    throw new MalformedXml(
      line,
      `link ${quoted(id)} names the unknown node ${quoted(name)}`,
      "Correct it, or add the node.",
    );
  }
  return {
    id,
    line,
    from: node("from"),
    to: node("to"),
    length: numberIn(attributes, "length", line),
    speed: numberIn(attributes, "freespeed", line),
    capacity: numberIn(attributes, "capacity", line) * (3600 / period),
    lanes: numberIn(attributes, "permlanes", line),
    admitsCars: /(^|,)\s*car\s*(,|$)/.test(attributes.modes ?? "car"),
    bans: [],
  };
}
