import { matsim } from "../../../src/engines/matsim/engine.ts";
import { Sources } from "../../../src/formats/sources.ts";
import { parseDocument, readDocument } from "../../../src/scenario/document.ts";
import { loadEquilibrium } from "../../../src/scenario/equilibrium.ts";
import { locateScenario } from "../../../src/scenario/locate.ts";
import { buildInstance } from "../../../src/substrate/instance.ts";
import { shippedPins } from "../../support/lock.ts";

async function instanceIn(document) {
  const { draft } = await loadEquilibrium(document, new Sources());
  return buildInstance({
    ...draft,
    settings: { ...draft.settings, ...(await matsim.identify(draft, await shippedPins(draft))) },
  });
}

export const reference = await instanceIn(await readDocument(new Sources(), locateScenario("matsim-ref")));

export const instanceOf = (scenario) => instanceIn(parseDocument(JSON.stringify(scenario), "test.json"));

const edge = (id, tail, head, fftt, more = {}) => ({ id, tail, head, fftt, lanes: 1, ...more });

/**
 * From Süd to 北 the quickest way crosses a centroid and the next takes a banned turn. Two slower ways remain.
 * Every kind of id here would break MATSim as it stands.
 */
export const TOWN = {
  name: "town & gown",
  engine: "matsim",
  edges: [
    edge("to zone", "Süd", "zone", 5),
    edge("from zone", "zone", "北", 5),
    edge('"High" St', "Süd", "A&B", 20, { lanes: 2, speed: 25 }),
    edge("banned", "A&B", "北", 10),
    edge("__start0", "A&B", "C#1", 30.4),
    edge("a%20b", "C#1", "北", 30),
    edge("a b", "Süd", "北", 100),
  ],
  turns: [
    ["to zone", "from zone"],
    ['"High" St', "__start0"],
    ["__start0", "a%20b"],
  ],
  centroids: ["zone"],
  agents: [
    { id: "Zoë <1>", origin: "Süd", dest: "北", depart: 0 },
    { id: "__proto__", origin: "Süd", dest: "zone", depart: 10 },
    { id: "三", origin: "zone", dest: "北", depart: 20 },
    { id: "it's", origin: "A&B", dest: "北", depart: 30 },
  ],
};
