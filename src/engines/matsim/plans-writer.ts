import { xmlFile } from "../../formats/xml-writer.ts";
import type { Content } from "../../hash/content.ts";
import { rowOf } from "../../substrate/rows.ts";
import type { Instance, Routes } from "../../substrate/types.ts";
import { departureOrder } from "../ordering.ts";
import { engineTime } from "./clock.ts";
import { engineId } from "./ids.ts";
import type { RoadNetwork } from "./network.ts";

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
    const last = network.lastLink.get(instance.dest[agent])!;
    yield `<person id="${engineId(id[agent])}">\n\t<plan selected="yes">`;
    yield `\t\t<activity type="home" link="${first}" end_time="${engineTime(depart[agent])}"/>`;
    if (routes) {
      const edges = Array.from(rowOf(routes, agent), (edge) => network.links[edge].id).join(" ");
      const links = privateEnds ? `${first} ${edges} ${last}` : edges;
      const route = `<route type="links" start_link="${first}" end_link="${last}">${links}</route>`;
      yield `\t\t<leg mode="car">\n\t\t\t${route}\n\t\t</leg>`;
    } else {
      yield '\t\t<leg mode="car"/>';
    }
    yield `\t\t<activity type="work" link="${last}"/>\n\t</plan>\n</person>`;
  }
  yield "</population>";
}
