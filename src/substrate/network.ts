import { byCodePoint, grouped, quoted } from "../base/text.ts";
import { checkId, indexTable, nearestOr } from "./ids.ts";
import { InstanceError } from "./instance-error.ts";
import { sortedEntries } from "./instance-hash.ts";
import { LIMITS } from "./limits.ts";
import { groupBy, rowOf, rowsFrom, type Rows } from "./rows.ts";
import type { Instance, InstanceData, TurnList } from "./types.ts";

/** The part of an instance that does not depend on its agents. */
export interface Network extends Pick<
  Instance,
  "nodeIds" | "edgeIndex" | "tail" | "head" | "outEdges" | "inEdges" | "successors"
> {
  readonly nodeIndex: ReadonlyMap<string, number>;
  readonly classIndex: ReadonlyMap<string, number>;
}

type Graph = Omit<Network, "successors" | "classIndex">;

export function buildNetwork(data: InstanceData): Network {
  const { edges } = data;
  const edgeIndex = indexTable("edges", edges);
  checkEdges(data);
  const nodeIds = [...new Set(edges.tail.concat(edges.head))].sort(byCodePoint);
  const nodeIndex = new Map(nodeIds.map((id, node) => [id, node]));
  const tail = new Int32Array(edges.tail.map((id) => nodeIndex.get(id)!));
  const head = new Int32Array(edges.head.map((id) => nodeIndex.get(id)!));
  const outEdges = groupBy(tail, nodeIds.length);
  const graph = {
    nodeIds,
    nodeIndex,
    edgeIndex,
    tail,
    head,
    outEdges,
    inEdges: groupBy(head, nodeIds.length),
  };

  const centroid = markCentroids(graph, data.centroids ?? []);
  const classIndex = new Map([["", 0]]);
  const successors = [data.turns ? listedTurns(graph, centroid, data.turns) : everyTurn(graph, centroid)];
  const classes = sortedEntries(data.classes);
  if (classes.length > LIMITS.classes) {
    const message = `There are ${grouped(classes.length)} vehicle classes, over the limit of ${LIMITS.classes}. Merge some.`;
    throw new InstanceError({ part: "turns" }, message);
  }
  for (const [name, turns] of classes) {
    checkId(name, "vehicle class", { part: "turns" });
    classIndex.set(name, successors.length);
    successors.push(listedTurns(graph, centroid, turns, name));
  }
  return { ...graph, successors, classIndex };
}

function checkEdges({ edges, settings }: InstanceData): void {
  if (edges.id.length * settings.n_intervals > LIMITS.cells) {
    throw new InstanceError(
      { part: "settings", key: "n_intervals" },
      `${grouped(edges.id.length)} edges x ${grouped(settings.n_intervals)} intervals is over the limit of ` +
        `${grouped(LIMITS.cells)}. Use a longer dt and fewer intervals, or a smaller network.`,
    );
  }
  edges.id.forEach((id, index) => {
    const refuse = (key: string, value: number, wanted: string): never => {
      const message = `Edge ${quoted(id)} has ${key} ${value}. Make it ${wanted}.`;
      throw new InstanceError({ part: "edges", index, key }, message);
    };
    for (const key of ["tail", "head"] as const)
      checkId(edges[key][index], "node", { part: "edges", index, key });
    for (const key of ["fftt", "speed", "capacity"] as const) {
      const value = edges[key]?.[index] ?? undefined;
      if (value !== undefined && !(value > 0 && value < Infinity))
        refuse(key, value, "a finite number above 0");
    }
    const lanes = edges.lanes[index];
    if (!Number.isInteger(lanes) || lanes < 1 || lanes > LIMITS.lanes) {
      refuse("lanes", lanes, `a whole number from 1 to ${LIMITS.lanes}`);
    }
  });
}

function markCentroids({ nodeIndex }: Graph, centroids: readonly string[]): Uint8Array {
  const marks = new Uint8Array(nodeIndex.size);
  centroids.forEach((id, index) => {
    const node = nodeIndex.get(id);
    if (node === undefined) {
      const message = `The centroid ${quoted(id)} is on no edge.${nearestOr(id, nodeIndex, "Remove it.")}`;
      throw new InstanceError({ part: "centroids", index }, message);
    }
    marks[node] = 1;
  });
  return marks;
}

function checkTurnCount(count: number): void {
  if (count <= LIMITS.turns) return;
  throw new InstanceError(
    { part: "turns" },
    `The network has ${grouped(count)} turns, over the limit of ${grouped(LIMITS.turns)}. ` +
      "Make its busiest nodes centroids, or list fewer turns.",
  );
}

function everyTurn({ head, outEdges }: Graph, centroid: Uint8Array): Rows {
  const lists = Array.from(head, (node) => (centroid[node] ? [] : rowOf(outEdges, node)));
  checkTurnCount(lists.reduce((count, list) => count + list.length, 0));
  return rowsFrom(lists);
}

function listedTurns(graph: Graph, centroid: Uint8Array, turns: TurnList, className?: string): Rows {
  const { edgeIndex, nodeIds, tail, head } = graph;
  checkTurnCount(turns.from.length);
  if (turns.from.length !== turns.to.length) {
    throw new InstanceError({ part: "turns" }, "Each turn needs one edge in from and one in to.");
  }
  const lists = Array.from(head, (): number[] => []);
  turns.from.forEach((_, index) => {
    const refuse = (key: string, fault: string): never => {
      const turn = `The turn from ${quoted(turns.from[index])} to ${quoted(turns.to[index])}`;
      throw className === undefined
        ? new InstanceError({ part: "turns", index, key }, `${turn} ${fault}`)
        : new InstanceError({ part: "turns" }, `${turn}, of class ${quoted(className)}, ${fault}`);
    };
    const edgeAt = (key: "from" | "to"): number => {
      const id = turns[key][index];
      return (
        edgeIndex.get(id) ??
        refuse(key, `names ${quoted(id)}, which is no edge.${nearestOr(id, edgeIndex, "Remove the turn.")}`)
      );
    };
    const from = edgeAt("from");
    const to = edgeAt("to");
    if (head[from] !== tail[to]) {
      const ends = `one ends at ${quoted(nodeIds[head[from]])} and the other starts at ${quoted(nodeIds[tail[to]])}`;
      refuse("to", `joins edges that do not meet: ${ends}. Correct or remove it.`);
    }
    if (!centroid[head[from]]) lists[from].push(to);
  });
  return rowsFrom(lists.map((list) => [...new Set(list)].sort((a, b) => a - b)));
}
