import { counted, grouped, percent } from "../../base/text.ts";
import { loadNetwork } from "../../certify/equilibrium/instance-node.ts";
import { certificateSchema } from "../../certify/equilibrium/nodes.ts";
import { notesSchema } from "../../certify/equilibrium/notes.ts";
import type { EquilibriumSummary } from "../../results/equilibrium/summary.ts";
import { parseJson } from "../../hash/json.ts";
import { readObject } from "../../store/objects.ts";
import { getNode } from "../../store/schema.ts";
import type { Analysis } from "../../substrate/types.ts";
import { section } from "../blocks.ts";
import type { Exhibits } from "../exhibits.ts";
import { datum } from "../format.ts";
import { delayExhibits } from "../map/exhibits.ts";
import type { Markup, Part } from "../markup.ts";
import type { Result } from "../result.ts";

const LISTED = 6;

/** Where the delay is, and who loses by it. Plans with no score have neither. */
export async function trafficSections(
  { source, digest, notes, summary }: Result<EquilibriumSummary>,
  exhibits: Exhibits,
): Promise<Part> {
  const blobs = notes && (await getNode(source, notes, notesSchema)).blobs;
  if (!blobs?.travel_times || !blobs.analysis) return null;
  const network = await loadNetwork(
    source,
    (await getNode(source, digest, certificateSchema)).links.instance,
  );
  const { dt, n_intervals: intervals, seed } = summary.settings;
  // Copied, because a view of floats must start on a multiple of four bytes.
  const seconds = new Float32Array(new Uint8Array(await readObject(source, blobs.travel_times)).buffer);
  const analysis = parseJson(await readObject(source, blobs.analysis)) as Analysis;
  const ofSeed = summary.seeds.length > 1 ? `, seed ${seed}` : "";
  return [
    section(
      `The network${ofSeed}`,
      delayExhibits(exhibits, network, { seconds, freeFlow: network.edges.fftt, intervals, dt }),
    ),
    section(`Who could gain${ofSeed}`, pairsTable(analysis, exhibits), agentsTable(analysis, exhibits)),
  ];
}

function pairsTable({ by_od: pairs }: Analysis, exhibits: Exhibits): Markup {
  const data = pairs.map(({ origin, dest, agents, rg_d1, gain_s }) => ({
    origin,
    dest,
    agents,
    rg_d1,
    gain_s,
  }));
  const caption =
    pairs.length > LISTED && `The ${LISTED} of ${counted(pairs.length, "pair")} with the most time to gain.`;
  return exhibits.table(
    { name: "pairs", title: "Worst origin–destination pairs", caption, data },
    data.slice(0, LISTED),
    [
      { label: "Pair", show: ({ origin, dest }) => `${origin} → ${dest}` },
      {
        label: "Agents",
        style: "number",
        show: ({ agents }, i) => datum(`analysis.by_od.${i}.agents`, agents, grouped),
      },
      {
        label: "Gap",
        style: "number",
        show: ({ rg_d1 }, i) => datum(`analysis.by_od.${i}.rg_d1`, rg_d1, (gap) => percent(gap, 1)),
      },
      {
        label: "To gain",
        style: "number",
        show: ({ gain_s }, i) =>
          datum(
            `analysis.by_od.${i}.gain_s`,
            gain_s,
            (gain) => `${grouped(gain / 60, pairs[0].gain_s < 600 ? 1 : 0)} min`,
          ),
      },
    ],
  );
}

function agentsTable({ most_to_gain: agents }: Analysis, exhibits: Exhibits): Part {
  if (agents.length === 0) return null;
  const data = agents.map(({ agent, cost_s, best_cost_s, route, best_route }) => ({
    agent,
    cost_s,
    best_cost_s,
    route: route.join(" "),
    best_route: best_route.join(" "),
  }));
  const time = (key: "cost_s" | "best_cost_s") => (row: (typeof data)[number], i: number) =>
    datum(`analysis.most_to_gain.${i}.${key}`, row[key], (cost) => `${grouped(cost)} s`);
  const caption = "The CSV has both routes of each agent.";
  return exhibits.table(
    { name: "agents", title: "Agents with the most to gain", caption, data },
    data.slice(0, LISTED),
    [
      { label: "Agent", show: ({ agent }) => agent },
      { label: "As driven", style: "number", show: time("cost_s") },
      { label: "Best route", style: "number", show: time("best_cost_s") },
    ],
  );
}
