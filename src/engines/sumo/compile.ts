import { FaultError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Step } from "../../exec/step.ts";
import { xmlFile } from "../../formats/xml-writer.ts";
import type { Content } from "../../hash/digest.ts";
import { rowHas, rowOf } from "../../substrate/rows.ts";
import type { Instance } from "../../substrate/types.ts";
import { nodeLayout } from "../ordering.ts";
import type { Names } from "./names.ts";
import { numberIn, readOutput } from "./output.ts";
import type { SumoPrograms } from "./program.ts";
import { roadOf, type Road } from "./road.ts";

export const NETWORK = "network.net.xml";

const NODE_SPACING = 300;
const READ_BACK_TOLERANCE = 1e-3;

/** Builds the network with netconvert, and holds the result to the instance. */
export function compileStep(instance: Instance, names: Names, programs: SumoPrograms): Step<Content> {
  const standard = instance.settings.profile === "standard";
  const roads = instance.data.edges.id.map((_, edge) => roadOf(instance, edge));
  return programs("netconvert", {
    label: "compile the network",
    arguments: [
      ...["--node-files", "nodes.nod.xml", "--edge-files", "edges.edg.xml"],
      ...["--connection-files", "turns.con.xml", "--output-file", NETWORK],
      ...["--offset.disable-normalization", "true", "--precision", "6"],
      // The standard profile never simulates junctions, and their insides are half of the file.
      ...(standard ? ["--no-turnarounds", "true", "--no-internal-links", "true"] : []),
    ],
    // The made-up layout draws a warning for each sharp turn.
    speedArguments: ["--no-warnings"],
    inputs: {
      "nodes.nod.xml": xmlFile(nodeLines(instance, names, standard)),
      "edges.edg.xml": xmlFile(edgeLines(instance, names, roads)),
      "turns.con.xml": xmlFile(turnLines(instance, names, standard)),
    },
    outputs: [NETWORK],
    async read(outputs) {
      await readBack(instance, names, roads, outputs[NETWORK]);
      return outputs[NETWORK];
    },
  });
}

function* nodeLines(instance: Instance, { nodes }: Names, unregulated: boolean): Generator<string> {
  const type = unregulated ? ' type="unregulated"' : "";
  yield "<nodes>";
  for (const [node, { x, y }] of nodeLayout(instance, NODE_SPACING).entries()) {
    yield `<node id="${nodes.name(node)}" x="${x.toFixed(3)}" y="${y.toFixed(3)}"${type}/>`;
  }
  yield "</nodes>";
}

function* edgeLines(instance: Instance, { nodes, edges }: Names, roads: Road[]): Generator<string> {
  yield "<edges>";
  for (const [edge, lanes] of instance.data.edges.lanes.entries()) {
    const { length, speed, meso } = roads[edge];
    const ends = `from="${nodes.name(instance.tail[edge])}" to="${nodes.name(instance.head[edge])}"`;
    const size = `numLanes="${lanes}" speed="${speed.toFixed(6)}" length="${length.toFixed(6)}"`;
    // The replay defines these types: netconvert would drop their headways.
    const type = meso ? ` type="${edges.name(edge)}"` : "";
    yield `<edge id="${edges.name(edge)}" ${ends} ${size}${type}/>`;
  }
  yield "</edges>";
}

function* turnLines(instance: Instance, { edges }: Names, byLane: boolean): Generator<string> {
  const { lanes } = instance.data.edges;
  yield "<connections>";
  for (let edge = 0; edge < lanes.length; edge++) {
    const from = `<connection from="${edges.name(edge)}"`;
    const successors = rowOf(instance.successors[0], edge);
    // Without this, netconvert would guess the edge's turns.
    if (successors.length === 0) yield `${from}/>`;
    for (const next of successors) {
      const turn = `${from} to="${edges.name(next)}"`;
      if (!byLane) yield `${turn}/>`;
      for (let lane = 0; byLane && lane < lanes[edge]; lane++) {
        yield `${turn} fromLane="${lane}" toLane="${Math.min(lane, lanes[next] - 1)}"/>`;
      }
    }
  }
  yield "</connections>";
}

/** netconvert drops and invents things without failing, so every edge, lane, length and turn is read back. */
async function readBack(
  instance: Instance,
  { edges }: Names,
  roads: Road[],
  network: Content,
): Promise<void> {
  const { id, lanes } = instance.data.edges;
  const turns = instance.successors[0];
  const changed = (what: string): never => {
    const advice = instance.settings.profile === "published" ? " The standard profile avoids this." : "";
    throw new FaultError(`netconvert changed the network: ${what}. There is no certificate.${advice}`);
  };
  const turn = (from: number, to: number): string => `the turn from ${quoted(id[from])} to ${quoted(id[to])}`;
  const lanesFound = new Int32Array(id.length);
  const turnsFound = new Set<number>();
  let edge = -1;
  await readOutput(network, (element, attributes) => {
    if (element === "edge") edge = edges.index(attributes.id ?? "");
    else if (element === "lane" && edge >= 0) {
      lanesFound[edge]++;
      for (const key of ["length", "speed"] as const) {
        const [found, wanted] = [numberIn(attributes, key), roads[edge][key]];
        if (Math.abs(found - wanted) <= READ_BACK_TOLERANCE * wanted) continue;
        changed(`edge ${quoted(id[edge])} has ${key} ${found}, not ${wanted}`);
      }
    } else if (element === "connection") {
      const from = edges.index(attributes.from ?? "");
      const to = edges.index(attributes.to ?? "");
      if (from < 0 || to < 0) return;
      if (!rowHas(turns, from, to)) changed(`it added ${turn(from, to)}`);
      turnsFound.add(from * id.length + to);
    }
  });
  lanesFound.forEach((found, from) => {
    if (found !== lanes[from]) changed(`edge ${quoted(id[from])} has ${found} lanes, not ${lanes[from]}`);
    for (const to of rowOf(turns, from)) {
      if (!turnsFound.has(from * id.length + to)) changed(`it dropped ${turn(from, to)}`);
    }
  });
}
