import { dot, sum } from "../../base/arithmetic.ts";
import { getOrInsert } from "../../base/maps.ts";
import { list, readElements, text } from "../../engines/sumo/files/elements.ts";
import type { Content } from "../../hash/digest.ts";
import type { InstanceData } from "../../substrate/types.ts";
import { heading, type Point } from "./frames.ts";

export interface Network extends Pick<InstanceData, "edges" | "coordinates"> {
  /** For a SUMO network: the course of each edge that has one, by id, in metres as the coordinates are. */
  shapes?: Map<string, Point[]>;
}

/** netconvert writes no shape for an edge that runs straight from junction to junction. */
export async function sumoShapes(network: Content): Promise<Map<string, Point[]>> {
  const shapes = new Map<string, Point[]>();
  await readElements(network.digest, network.chunks(), {
    opened(element) {
      if (element.name !== "edge") return;
      const shape = list(element, "shape").map((point): Point => {
        const [x, y] = point.split(",");
        return [Number(x), Number(y)];
      });
      if (shape.length > 1 && shape.flat().every(Number.isFinite))
        shapes.set(text(element, "id") ?? "", shape);
    },
  });
  return shapes;
}

export const MAP_WIDTH = 560;
/** Up to this many edges, nodes and edges are named on the map and lines are bold. */
const FEW_EDGES = 24;
const METRES_A_DEGREE = 111_195;

export interface Geometry {
  height: number;
  small: boolean;
  /** Whether the positions are the scenario's own. */
  real: boolean;
  nodes: { id: string; at: Point }[];
  /** As in `MapData`. */
  lines: Point[][];
  /** Known for longitudes and latitudes, and for a SUMO network. */
  metresAUnit?: number;
}

const tenth = (value: number): number => Math.round(value * 10) / 10;

/** Fits the network to the map, north up. Each edge is set to the right of its direction of travel. */
export function geometryOf({ edges, coordinates, shapes }: Network): Geometry {
  const index = new Map<string, number>();
  const numbered = (id: string): number => getOrInsert(index, id, () => index.size);
  const [tail, head] = [edges.tail.map(numbered), edges.head.map(numbered)];
  const given = coordinates && givenPositions(coordinates, index, tail, head);
  const { x, y } = given ?? layOut(index.size, tail, head);

  const courses = edges.id.map(
    (id, edge) =>
      (given && shapes?.get(id)) ?? [tail[edge], head[edge]].map((node): Point => [x[node], y[node]]),
  );
  const points = courses.flat();

  const small = tail.length <= FEW_EDGES;
  const margin = small ? 28 : 8;
  const [[west, east], [south, north]] = [x, y].map((nodes, axis) =>
    extent([...nodes, ...points.map((point) => point[axis])]),
  );
  const tallest = !small ? 520 : given ? 380 : 230;
  const scale = Math.min((MAP_WIDTH - 2 * margin) / (east - west), tallest / (north - south), 1e12);
  // A schematic has no true shape, so it may be widened to use the room.
  const across = given ? scale : Math.min((MAP_WIDTH - 2 * margin) / (east - west), 1.8 * scale);
  const left = (MAP_WIDTH - (east - west) * across) / 2;
  const placed = ([x, y]: Point): Point => [
    tenth(left + (x - west) * across),
    tenth(margin + (north - y) * scale),
  ];
  const nodes = [...index.keys()].map((id, i) => ({ id, at: placed([x[i], y[i]]) }));

  const pairs = new Set(tail.map((from, edge) => from * index.size + head[edge]));
  const drawn = new Map<string, number>();
  const spacing = small ? 9 : tail.length <= 300 ? 4.5 : tail.length <= 2500 ? 2 : 1;
  const lines = courses.map((course, edge) => {
    const line = thinned(course.map(placed));
    const key = line.join();
    const earlier = drawn.get(key) ?? 0;
    drawn.set(key, earlier + 1);
    return shifted(line, spacing * (earlier + (pairs.has(head[edge] * index.size + tail[edge]) ? 0.5 : 0)));
  });
  return {
    height: Math.ceil((north - south) * scale + 2 * margin),
    small,
    real: given !== undefined,
    nodes,
    lines,
    metresAUnit: given && (shapes ? 1 / scale : coordinates.geographic ? METRES_A_DEGREE / scale : undefined),
  };
}

function extent(values: Iterable<number>): [number, number] {
  return [Math.min, Math.max].map((end) => [...values].reduce((a, b) => end(a, b))) as [number, number];
}

/** Bends that lie closer together than this cannot be seen, and would only make the page larger. */
const LEAST_STEP = 1.5;

function thinned(line: Point[]): Point[] {
  const [kept, end] = [[line[0]], line.at(-1)!];
  for (const point of line.slice(1, -1)) {
    if ([kept.at(-1)!, end].every((other) => heading(other, point).length >= LEAST_STEP)) kept.push(point);
  }
  return [...kept, end];
}

/** The line moved to its right. */
function shifted(line: Point[], aside: number): Point[] {
  return line.map(([x, y], i) => {
    const [before, after] = [
      heading(line[i - 1] ?? line[i], line[i]),
      heading(line[i], line[i + 1] ?? line[i]),
    ];
    const { ux, uy } = heading([-before.ux, -before.uy], [after.ux, after.uy]);
    return [tenth(x - uy * aside), tenth(y + ux * aside)];
  });
}

/** A node with no coordinates is put on a neighbour. If most have none, or all are one point, they are no use. */
function givenPositions(
  coordinates: NonNullable<Network["coordinates"]>,
  index: Map<string, number>,
  tail: number[],
  head: number[],
): Positions | undefined {
  const [x, y] = [0, 1].map(() => new Float64Array(index.size).fill(NaN));
  coordinates.node.forEach((id, i) => {
    const node = index.get(id);
    if (node !== undefined) [x[node], y[node]] = [coordinates.x[i], coordinates.y[i]];
  });
  const unplaced = (node: number): boolean => Number.isNaN(x[node] + y[node]);
  const missing = (): number => x.filter((_, node) => unplaced(node)).length;
  if (missing() > index.size / 2) return undefined;
  for (let pass = 0; pass < 8 && missing() > 0; pass++) {
    tail.forEach((from, edge) => {
      const [lost, known] = unplaced(from) ? [from, head[edge]] : [head[edge], from];
      if (unplaced(lost)) [x[lost], y[lost]] = [x[known], y[known]];
    });
  }
  const [[west, east], [south, north]] = [extent(x), extent(y)];
  if (!(east - west + (north - south) > 0)) return undefined;
  const squeeze = coordinates.geographic ? Math.cos(((south + north) / 360) * Math.PI) : 1;
  return { x: x.map((value) => value * squeeze), y };
}

// Positions for a network that has none: pivot MDS (Brandes and Pich) for the rough shape, then sparse stress
// majorisation. It uses no randomness and only exactly rounded arithmetic, so every machine draws the same.

interface Positions {
  x: Float64Array;
  y: Float64Array;
}

/** Bounds the work: nodes times pivots, and that times the rounds of majorisation. */
const MOST_DISTANCES = 200_000;
const MOST_TERMS = 20_000_000;
/** Up to this many nodes, a drawing is turned to read from left to right. */
const FEW_NODES = 20;

/** Places nodes so that their distances on the page follow the number of edges between them. */
export function layOut(nodes: number, tail: ArrayLike<number>, head: ArrayLike<number>): Positions {
  const neighbours = Array.from({ length: nodes }, (): number[] => []);
  for (let edge = 0; edge < tail.length; edge++) {
    if (tail[edge] === head[edge]) continue;
    neighbours[tail[edge]].push(head[edge]);
    neighbours[head[edge]].push(tail[edge]);
  }
  const count = Math.min(nodes, 100, Math.max(16, Math.floor(MOST_DISTANCES / nodes)));
  const pivots = choosePivots(neighbours, count);
  const positions = pivotMds(pivots.map(({ hops }) => hops));
  const rounds = Math.min(300, Math.max(5, Math.floor(MOST_TERMS / (nodes * count))));
  majorise(positions, neighbours, pivots, rounds);
  if (nodes > 1 && nodes <= FEW_NODES) level(positions, pivots[0].node, pivots[1].node);
  return positions;
}

interface Pivot {
  node: number;
  hops: Float64Array;
}

/** Each pivot is the node farthest from those before it. */
function choosePivots(neighbours: number[][], count: number): Pivot[] {
  const nearest = new Float64Array(neighbours.length).fill(Infinity);
  const pivots: Pivot[] = [];
  for (let node = 0; pivots.length < count;) {
    const hops = hopsFrom(neighbours, node);
    pivots.push({ node, hops });
    for (let i = 0; i < hops.length; i++) nearest[i] = Math.min(nearest[i], hops[i]);
    for (let i = 0; i < hops.length; i++) if (nearest[i] > nearest[node]) node = i;
  }
  return pivots;
}

/** A node that is out of reach counts as a little beyond the farthest that is not. */
function hopsFrom(neighbours: number[][], start: number): Float64Array {
  const hops = new Float64Array(neighbours.length).fill(-1);
  const queue = [start];
  hops[start] = 0;
  for (const node of queue) {
    for (const next of neighbours[node]) {
      if (hops[next] >= 0) continue;
      hops[next] = hops[node] + 1;
      queue.push(next);
    }
  }
  const beyond = Math.max(hops[queue.at(-1)!] + 1, Math.sqrt(neighbours.length));
  return hops.map((value) => (value < 0 ? beyond : value));
}

/** The same scatter in [-0.5, 0.5) every time. It parts nodes that the graph cannot tell apart. */
function scatter(i: number): number {
  return (Math.imul(Math.imul(i + 1, i + 7), 0x9e3779b1) >>> 0) / 2 ** 32 - 0.5;
}

function pivotMds(distances: Float64Array[]): Positions {
  const nodes = distances[0].length;
  const columns = distances.map((hops) => hops.map((value) => value * value));
  for (const column of columns) {
    const mean = sum(column) / nodes;
    for (let i = 0; i < nodes; i++) column[i] -= mean;
  }
  for (let i = 0; i < nodes; i++) {
    const mean = columns.reduce((total, column) => total + column[i], 0) / columns.length;
    for (const column of columns) column[i] -= mean;
  }
  const gram = columns.map((a) => Float64Array.from(columns, (b) => dot(a, b)));
  const first = leadingVector(gram, 0);
  const [x, y] = [first, leadingVector(gram, 1, first)].map((vector) => {
    const axis = new Float64Array(nodes);
    columns.forEach((column, k) => column.forEach((value, i) => (axis[i] += value * vector[k])));
    return axis;
  });
  // Scaled so that the first pivot's farthest node lies about as far away as its hops say.
  const reach = distances[0].reduce((most, value) => Math.max(most, value));
  const scale = reach / 2 / (x.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1);
  return {
    x: x.map((value, i) => value * scale + scatter(2 * i) / 10),
    y: y.map((value, i) => value * scale + scatter(2 * i + 1) / 10),
  };
}

/** Power iteration, kept at right angles to `other`. */
function leadingVector(matrix: Float64Array[], salt: number, other?: Float64Array): Float64Array {
  let vector: Float64Array = Float64Array.from(matrix, (_, i) => scatter(2 * i + salt));
  for (let round = 0; round < 60; round++) {
    const product = Float64Array.from(matrix, (row) => dot(row, vector));
    const along = other ? dot(product, other) : 0;
    const next = product.map((value, i) => value - along * (other?.[i] ?? 0));
    const length = Math.sqrt(dot(next, next)) || 1;
    vector = next.map((value) => value / length);
  }
  return vector;
}

/** Moves each node to where its neighbours and the pivots would have it. A pivot stands for the nodes near it. */
function majorise({ x, y }: Positions, neighbours: number[][], pivots: Pivot[], rounds: number): void {
  const share = x.length / pivots.length;
  const sums = new Float64Array(3);
  function pull(node: number, other: number, distance: number, weight: number): void {
    const dx = x[node] - x[other];
    const dy = y[node] - y[other];
    const stretch = distance / (Math.sqrt(dx * dx + dy * dy) || 1);
    sums[0] += weight * (x[other] + dx * stretch);
    sums[1] += weight * (y[other] + dy * stretch);
    sums[2] += weight;
  }
  for (let round = 0; round < rounds; round++) {
    for (let node = 0; node < x.length; node++) {
      sums.fill(0);
      for (const other of neighbours[node]) pull(node, other, 1, 1);
      for (const pivot of pivots) {
        const hops = pivot.hops[node];
        if (hops > 1) pull(node, pivot.node, hops, Math.min(share, hops) / (hops * hops));
      }
      if (sums[2] === 0) continue;
      x[node] = sums[0] / sums[2];
      y[node] = sums[1] / sums[2];
    }
  }
}

/** Turns the drawing so that `right` lies due east of `left`. */
function level({ x, y }: Positions, left: number, right: number): void {
  const [dx, dy] = [x[right] - x[left], y[right] - y[left]];
  const length = Math.sqrt(dx * dx + dy * dy) || 1;
  for (let i = 0; i < x.length; i++) {
    [x[i], y[i]] = [(x[i] * dx + y[i] * dy) / length, (y[i] * dx - x[i] * dy) / length];
  }
}
