// The network and the plans, as the files that MATSim reads.
import { FaultError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { readXml } from "../../formats/xml-reader.ts";
import { xml, xmlFile } from "../../formats/xml-writer.ts";
import type { Content } from "../../hash/digest.ts";
import { rowOf } from "../../substrate/rows.ts";
import type { Instance, Routes } from "../../substrate/types.ts";
import { departureOrder } from "../ordering.ts";
import type { RoadNetwork } from "./network.ts";
import { engineId, engineTime } from "./notation.ts";

const BAN_CLASS = "org.matsim.core.network.turnRestrictions.DisallowedNextLinks";
const READ_BACK = ["length", "freespeed", "capacity", "permlanes"] as const;
const READ_BACK_TOLERANCE = 1e-6;

export function networkFile(name: string, network: RoadNetwork): Content {
  return xmlFile(networkLines(name, network));
}

function* networkLines(name: string, { nodes, links }: RoadNetwork): Generator<string, void> {
  yield '<!DOCTYPE network SYSTEM "http://www.matsim.org/files/dtd/network_v2.dtd">';
  yield xml`<network name="${engineId(name)}">`;
  yield "<nodes>";
  for (const { id, x, y } of nodes) yield xml`\t<node id="${id}" x="${x.toFixed(1)}" y="${y.toFixed(1)}"/>`;
  yield "</nodes>";
  yield '<links capperiod="01:00:00">';
  for (const { id, from, to, length, capacity, freespeed, permlanes, banned = [] } of links) {
    const start =
      xml`\t<link id="${id}" from="${from}" to="${to}" length="${length}" capacity="${capacity}"` +
      xml` freespeed="${freespeed}" permlanes="${permlanes}" modes="car"`;
    if (banned.length === 0) {
      yield `${start}/>`;
      continue;
    }
    const sequences = JSON.stringify({ car: banned.map((next) => [next]) });
    const attribute = xml`<attribute name="disallowedNextLinks" class="${BAN_CLASS}">${sequences}</attribute>`;
    yield `${start}><attributes>${attribute}</attributes></link>`;
  }
  yield "</links>";
  yield "</network>";
}

/** Holds the network that MATSim says it ran to the one that it was given. */
export async function readBack(network: RoadNetwork, echo: Content): Promise<void> {
  const unseen = new Map(network.links.map((link) => [link.id, link]));
  await readXml(echo.chunks(), {
    open(name, attributes) {
      const link = name === "link" ? unseen.get(attributes.id ?? "") : undefined;
      if (!link) return;
      unseen.delete(link.id);
      for (const key of READ_BACK) {
        const [given, ran] = [Number(link[key]), Number(attributes[key])];
        if (!(Math.abs(ran - given) <= READ_BACK_TOLERANCE * given)) {
          throw readBackFailed(`link ${quoted(link.id)} was given ${key} ${given} and ran with ${ran}`);
        }
      }
    },
  });
  for (const id of unseen.keys()) throw readBackFailed(`link ${quoted(id)} is missing`);
}

function readBackFailed(problem: string): FaultError {
  return new FaultError(`MATSim did not run the instance's network: ${problem}. Check the MATSim toolchain.`);
}

/** One trip for each agent: on `routes` for a replay, and without them for MATSim to route. */
export function plansFile(instance: Instance, network: RoadNetwork, routes?: Routes): Content {
  return xmlFile(planLines(instance, network, routes));
}

// Engine ids need no escaping.
function* planLines(instance: Instance, network: RoadNetwork, routes?: Routes): Generator<string, void> {
  const { id, depart } = instance.data.agents;
  const privateEnds = instance.settings.profile === "standard";
  yield '<!DOCTYPE population SYSTEM "http://www.matsim.org/files/dtd/population_v6.dtd">';
  yield "<population>";
  // The order of persons changes the outcome.
  for (const agent of departureOrder(instance)) {
    const first = network.firstLink.get(instance.origin[agent])!;
    const lastEdge = instance.lastEdge[agent];
    const last = lastEdge < 0 ? network.lastLink.get(instance.dest[agent])! : network.links[lastEdge].id;
    yield `<person id="${engineId(id[agent])}">\n\t<plan selected="yes">`;
    yield `\t\t<activity type="home" link="${first}" end_time="${engineTime(depart[agent])}"/>`;
    if (routes) {
      const edges = Array.from(rowOf(routes, agent), (edge) => network.links[edge].id).join(" ");
      const links = privateEnds ? `${first} ${edges}${lastEdge < 0 ? ` ${last}` : ""}` : edges;
      const route = `<route type="links" start_link="${first}" end_link="${last}">${links}</route>`;
      yield `\t\t<leg mode="car">\n\t\t\t${route}\n\t\t</leg>`;
    } else {
      yield '\t\t<leg mode="car"/>';
    }
    yield `\t\t<activity type="work" link="${last}"/>\n\t</plan>\n</person>`;
  }
  yield "</population>";
}
