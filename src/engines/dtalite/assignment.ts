// DTALite's static assignment gives each pair's routes with their volumes. This shares them out among the agents.
import { sum } from "../../base/arithmetic.ts";
import { InputError } from "../../base/errors.ts";
import { groupsOf } from "../../base/maps.ts";
import { quoted } from "../../base/text.ts";
import { hasColumns, parseTable } from "../../formats/table.ts";
import { submissionOf } from "../../substrate/demand-gate.ts";
import { rowsFrom } from "../../substrate/rows.ts";
import type { Instance, Routes, Submission } from "../../substrate/types.ts";
import { Inputs } from "./inputs.ts";

const COLUMNS = {
  o_zone_id: { type: "number" },
  d_zone_id: { type: "number" },
  link_ids: {},
  volume: { type: "number" },
} as const;

/** A user's route_assignment.csv, made from the files of `tabench inputs`. */
export async function readPlans(
  text: string,
  path: string,
  instance: Instance,
): Promise<Submission | undefined> {
  if (!hasColumns(text, COLUMNS)) return undefined;
  return submissionOf(instance, await readAssignment(text, path, new Inputs(instance)));
}

export async function readAssignment(text: string, path: string, inputs: Inputs): Promise<Routes> {
  const remedy = "Run the assignment on the files that `tabench inputs` writes for this scenario.";
  const { values, where } = await parseTable(text, path, COLUMNS);
  const options = values.link_ids.map((links, row) => {
    const [edges, volume] = [inputs.edgesOf(links), values.volume[row]];
    if (!edges) throw new InputError(`${where(row)}: ${quoted(links)} is no list of known links. ${remedy}`);
    if (volume < 0) throw new InputError(`${where(row)}: the volume is ${volume}. Make it 0 or more.`);
    return { pair: `${values.o_zone_id[row]} ${values.d_zone_id[row]}`, edges, volume };
  });
  const byPair = groupsOf(options, ({ pair }) => pair);
  const routes: number[][] = [];
  for (const { from, to, agents } of inputs.pairs) {
    const own = byPair.get(`${from} ${to}`) ?? [];
    const volumes = own.map(({ volume }) => volume);
    if (sum(volumes) === 0)
      throw new InputError(`${path} has no route from zone ${from} to ${to}. ${remedy}`);
    interleave(apportion(volumes, agents.length)).forEach((at, i) => (routes[agents[i]] = own[at].edges));
  }
  return rowsFrom(routes);
}

/** Whole numbers in proportion to `volumes` that add up to `total`, by largest remainder. Ties go to the earlier. */
function apportion(volumes: number[], total: number): number[] {
  const whole = sum(volumes);
  const shares = volumes.map((volume) => (volume / whole) * total);
  const counts = shares.map(Math.floor);
  const byRemainder = [...shares.keys()].sort((a, b) => (shares[b] % 1) - (shares[a] % 1));
  for (const at of byRemainder.slice(0, total - sum(counts))) counts[at]++;
  return counts;
}

/** Each index as often as its count, spread evenly, so that any stretch of departures has the same mix of routes. */
function interleave(counts: number[]): number[] {
  return counts
    .flatMap((count, index) => Array.from({ length: count }, (_, j) => ({ index, at: (j + 0.5) / count })))
    .sort((a, b) => a.at - b.at)
    .map(({ index }) => index);
}
