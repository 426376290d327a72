import { join } from "node:path";
import { InputError } from "../base/errors.ts";
import { getOrInsert } from "../base/maps.ts";
import type { ImportedTrips } from "../engines/matsim/plans-reader.ts";
import { engineNamed } from "../engines/registry.ts";
import { inUserIds } from "../engines/sumo/names.ts";
import { headText, type Sources } from "../formats/sources.ts";
import { csvText } from "../formats/table-writer.ts";
import { parseTable } from "../formats/table.ts";
import type { Instance, Submission } from "../substrate/types.ts";
import { secondsIn } from "./import/demand-units.ts";
import { AGENT_ALIASES, DEPART } from "./import/demand.ts";

const COLUMNS = {
  agent: { aliases: [...AGENT_ALIASES, "id"] },
  depart: DEPART,
  route: { aliases: ["edges", "links", "path", "link_sequence"], blank: true },
} as const;

/** A solver's plans, from a CSV table, a SUMO route file or a MATSim plans file. The content tells which. */
export async function readPlans(
  sources: Sources,
  path: string,
  instance: Instance,
  importedTrips?: ImportedTrips,
): Promise<Submission> {
  const bytes = await sources.bytes(path);
  const start = headText(bytes, 1 << 16);
  if (!/^\s*</.test(start)) {
    const text = await sources.text(path);
    const enginesOwn = await engineNamed(instance.settings.engine).readPlans?.(text, path, instance);
    if (enginesOwn) return enginesOwn;
    const table = await parseTable(text, path, COLUMNS);
    const { values, where } = table;
    // An agent with no route is for the demand gate. A row with neither is no plan at all.
    const stray = values.route.findIndex(
      (route, row) => route === "" && !instance.agentIndex.has(values.agent[row]),
    );
    if (stray >= 0)
      throw new InputError(`${where(stray)}: this row has no route and names no agent. Remove it.`);
    const depart = secondsIn(table, "depart");
    return { agent: values.agent, depart, route: values.route.map(routeParser(instance)) };
  }
  if (!/<(population|plans)[\s>]/.test(start.replace(/<!--[^]*?(-->|$)/g, ""))) {
    const { readRoutes } = await import("./import/sumo/plans.ts");
    return inUserIds(await readRoutes(sources, path, instance.data.native), instance);
  }
  const { blameUserXml } = await import("../formats/xml-reader.ts");
  const { readMatsimPlans } = await import("../engines/matsim/plans-reader.ts");
  return readMatsimPlans([bytes], instance, importedTrips).catch((error: unknown) =>
    blameUserXml(path, error),
  );
}

/** The plans for each of the instance's seeds, in their order, from a folder of files named `seed-N`. */
export async function readSeedPlans(
  sources: Sources,
  folder: string,
  instance: Instance,
  importedTrips?: ImportedTrips,
): Promise<Submission[]> {
  const seeds = instance.settings.seed_list;
  const wanted = `one file for each seed: ${seeds.map((seed) => `seed-${seed}`).join(", ")} (.csv or .xml, gzipped or not)`;
  const names = await sources.list(folder);
  if (!names)
    throw new InputError(
      `${folder} is not a folder. This scenario has a seed_list, so give a folder with ${wanted}.`,
    );
  const paths = seeds.map((seed) => {
    const found = names.filter((name) => Number(/^seed[-_](\d+)(\.|$)/i.exec(name)?.[1]) === seed);
    if (found.length === 1) return join(folder, found[0]);
    const fault = found.length === 0 ? `has no plans for seed ${seed}` : `has both ${found.join(" and ")}`;
    throw new InputError(`${folder} ${fault}. Give it ${wanted}.`);
  });
  const submissions = [];
  for (const path of paths) submissions.push(await readPlans(sources, path, instance, importedTrips));
  return submissions;
}

/** The CSV that `readPlans` reads back. */
export function writePlansCsv({ agent, depart, route }: Submission): string {
  return csvText([Object.keys(COLUMNS), ...agent.map((id, row) => [id, depart[row], routeText(route[row])])]);
}

/** A route in one CSV cell: edge ids with spaces between them, and quotes around an id that holds one. */
export function routeText(route: readonly string[]): string {
  return route.map((id) => (/\s|^"/.test(id) ? `"${id.replaceAll('"', '""')}"` : id)).join(" ");
}

/**
 * Reads `routeText`, and also what other programs write: ids with spaces and no quotes, or another
 * separator. Text that fits no reading is split at its spaces, for the demand gate to judge.
 */
function routeParser(instance: Instance): (text: string) => readonly string[] {
  const { edgeIndex } = instance;
  const known = (route: string[]): boolean => route.every((id) => edgeIndex.has(id));
  const mostWords = instance.data.edges.id.reduce((most, id) => Math.max(most, id.split(" ").length), 1);

  const parse = (text: string): string[] => {
    const words = (text.match(/"(?:[^"]|"")*"(?!\S)|\S+/g) ?? []).map((word) =>
      /^".*"$/.test(word) ? word.slice(1, -1).replaceAll('""', '"') : word,
    );
    if (mostWords === 1 && known(words)) return words;
    const walk = asWalk(words, mostWords, instance);
    if (walk) return walk;
    const splitAt = (mark: string): string[] => text.split(mark).flatMap((id) => id.trim() || []);
    return [";", "|", ","].map(splitAt).find(known) ?? words;
  };
  const parsed = new Map<string, string[]>();
  return (text) => getOrInsert(parsed, text, () => parse(text));
}

interface Step {
  edge: number;
  /** The turns so far whose edges do not meet. */
  breaks: number;
  before?: Step;
}

/** Joins words into edge ids, in the way that breaks the walk least. */
function asWalk(
  words: string[],
  mostWords: number,
  { edgeIndex, tail, head, data }: Instance,
): string[] | undefined {
  const endingAt: Step[][] = Array.from({ length: words.length + 1 }, () => []);
  const best = (steps: Step[], cost: (step: Step) => number): Step | undefined =>
    steps.reduce<Step | undefined>((a, b) => (a && cost(a) <= cost(b) ? a : b), undefined);
  for (let end = 1; end <= words.length; end++) {
    for (let start = end - 1; start >= Math.max(0, end - mostWords); start--) {
      const edge = edgeIndex.get(words.slice(start, end).join(" "));
      if (edge === undefined) continue;
      const breaks = (step: Step): number => step.breaks + Number(head[step.edge] !== tail[edge]);
      const before = best(endingAt[start], breaks);
      if (before || start === 0) endingAt[end].push({ edge, before, breaks: before ? breaks(before) : 0 });
    }
  }
  const route = [];
  for (let step = best(endingAt[words.length], ({ breaks }) => breaks); step; step = step.before)
    route.push(data.edges.id[step.edge]);
  return route.length > 0 ? route.reverse() : undefined;
}
