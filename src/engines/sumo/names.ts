import { percentEncoded } from "../../base/text.ts";
import type { Instance, Submission } from "../../substrate/types.ts";

/** What SUMO calls the things of one kind, by their numbers in the instance, and the way back. */
export interface NameTable {
  name(index: number): string;
  /** -1 for a name that is not the instance's. */
  index(name: string): number;
}

export interface Names {
  nodes: NameTable;
  edges: NameTable;
  agents: NameTable;
}

/** SUMO refuses these characters and a leading colon, and keeps the two endings for edges of its own. */
const REFUSED = /[^!-~]|["&',;<>\\|]|^:|^$|-(source|sink)$/;

/**
 * The published profile keeps the ids that SUMO accepts, because its canonical hashes hold them.
 * The standard profile numbers everything but a native network's edges and nodes: any id survives, and files are small.
 */
export function namesFor({ data, settings, nodeIds, edgeIndex }: Instance): Names {
  if (settings.profile === "published") {
    return { nodes: kept(nodeIds), edges: kept(data.edges.id), agents: kept(data.agents.id) };
  }
  const nativeEdges: NameTable = {
    name: (edge) => data.edges.id[edge],
    index: (name) => edgeIndex.get(name) ?? -1,
  };
  return {
    nodes: data.native ? kept(nodeIds) : numbered(nodeIds.length),
    edges: data.native ? nativeEdges : numbered(data.edges.id.length),
    agents: numbered(data.agents.id.length),
  };
}

/** The names in the files that we write for the user: their own ids, percent-encoded where SUMO would refuse them. */
export function userNames(instance: Instance): Names {
  const { data, nodeIds } = instance;
  const agents = kept(data.agents.id, encoded);
  if (data.native) return { ...namesFor(instance), agents };
  return { nodes: kept(nodeIds, encoded), edges: kept(data.edges.id, encoded), agents };
}

/** Undoes `userNames` in plans that SUMO's tools made. Any other id is left for the demand gate to judge. */
export function inUserIds(plans: Submission, { data }: Instance): Submission {
  const [agents, edges] = [data.agents.id, data.edges.id].map(
    (ids) => new Map(Array.from(substitutes(ids, encoded), ([id, name]) => [name, id])),
  );
  return {
    ...plans,
    agent: plans.agent.map((name) => agents.get(name) ?? name),
    route:
      edges.size === 0
        ? plans.route
        : plans.route.map((route) => route.map((name) => edges.get(name) ?? name)),
  };
}

type Rename = (id: string, index: number) => string;

function encoded(id: string): string {
  return percentEncoded(id, /[^!-~]|["%&',;<>\\|]|^:|-(?=(?:source|sink)$)/gu);
}

function kept(ids: readonly string[], rename: Rename = (_, index) => `id${index}.`): NameTable {
  const others = substitutes(ids, rename);
  const names = ids.map((id) => others.get(id) ?? id);
  const indices = new Map(names.map((name, index) => [name, index]));
  return { name: (index) => names[index], index: (name) => indices.get(name) ?? -1 };
}

/** Gives each id that SUMO refuses a new name, which differs from every other name and id. */
function substitutes(ids: readonly string[], rename: Rename): Map<string, string> {
  const names = new Map<string, string>();
  let taken: Set<string> | undefined;
  ids.forEach((id, index) => {
    if (!REFUSED.test(id)) return;
    taken ??= new Set(ids);
    let name = rename(id, index);
    while (taken.has(name)) name += ".";
    taken.add(name);
    names.set(id, name);
  });
  return names;
}

function numbered(count: number): NameTable {
  return { name: String, index: (name) => (/^\d+$/.test(name) && Number(name) < count ? Number(name) : -1) };
}
