import { firstDifference } from "../../exec/first-difference.ts";
import type { InstanceData, Submission, TurnList } from "../../substrate/types.ts";
import { abridged, fieldLines, tableChanges } from "./fields.ts";

/** How two instances differ, under the keys of a scenario file. */
export async function instanceChanges(a: InstanceData, b: InstanceData): Promise<string[]> {
  const native = await firstDifference(a.native ?? {}, b.native ?? {});
  return [
    ...fieldLines(a.settings, b.settings),
    ...fieldLines(a.unscored ?? {}, b.unscored ?? {}, " trips"),
    ...tableChanges("edge", [a.edges.id, b.edges.id], a.edges, b.edges),
    ...setChanges("turn", turnsOf(a), turnsOf(b)),
    ...setChanges("centroid", a.centroids ?? [], b.centroids ?? []),
    ...tableChanges("agent", [a.agents.id, b.agents.id], a.agents, b.agents),
    ...(native ? [`the engine's own files: ${native}`] : []),
    ...fieldLines(a.toolchains ?? {}, b.toolchains ?? {}, ", the unpinned tree in the instance hash"),
    ...(JSON.stringify(a.coordinates) === JSON.stringify(b.coordinates)
      ? []
      : ["the map's coordinates differ"]),
  ];
}

function turnsOf({ turns, classes = {} }: InstanceData): string[] {
  const named = ({ from, to }: TurnList, suffix: string): string[] =>
    from.map((edge, i) => `from ${edge} to ${to[i]}${suffix}`);
  return [
    ...(turns ? named(turns, "") : ['rule "all are allowed"']),
    ...Object.entries(classes).flatMap(([name, list]) => named(list, ` for ${name}`)),
  ];
}

function setChanges(noun: string, a: string[], b: string[]): string[] {
  const only = (these: string[], others: Set<string>, verb: string): string[] =>
    these.filter((item) => !others.has(item)).map((item) => `${noun} ${item} ${verb}`);
  return abridged([...only(a, new Set(b), "removed"), ...only(b, new Set(a), "added")]);
}

export function plansChanges(a: Submission, b: Submission): string[] {
  const ids = [a.agent, b.agent];
  const [left, right] = [a, b].map(({ route, depart }) => ({ route, depart }));
  const driven = tableChanges("agent", ids, left, right);
  if (driven.length > 0) return driven;
  if (!a.experienced === !b.experienced)
    return tableChanges("agent", ids, a.experienced ?? {}, b.experienced ?? {});
  return ["the routes are the same, but only one set of plans also claims travel times"];
}
