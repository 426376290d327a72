import type { Instance } from "../../substrate/types.ts";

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

function kept(ids: readonly string[]): NameTable {
  const taken = new Set(ids);
  const names = ids.map((id, index) => {
    if (!REFUSED.test(id)) return id;
    let name = `id${index}.`;
    while (taken.has(name)) name += ".";
    return name;
  });
  const indices = new Map(names.map((name, index) => [name, index]));
  return { name: (index) => names[index], index: (name) => indices.get(name) ?? -1 };
}

function numbered(count: number): NameTable {
  return { name: String, index: (name) => (/^\d+$/.test(name) && Number(name) < count ? Number(name) : -1) };
}
