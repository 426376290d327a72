// What the page's script shares with the code that draws the map's first frame.

/** In seconds. They are the same on every map, so that two can be compared by eye. */
export const DELAY_BREAKS = [5, 15, 60, 180];

/** Class 0 is an edge that no vehicle entered; the rest are the ranges between the breaks. */
export const CLASS_NAMES = [
  "no traffic",
  `under ${DELAY_BREAKS[0]} s`,
  ...DELAY_BREAKS.map((from, i) =>
    DELAY_BREAKS[i + 1] ? `${from} to ${DELAY_BREAKS[i + 1]} s` : `${from} s or more`,
  ),
];

export type Point = [x: number, y: number];

export interface MapData {
  edges: string[];
  /** Each edge's points from tail to head, in the SVG's units. */
  lines: Point[][];
  /** `classes` has one digit an edge. */
  frames: { time: string; classes: string }[];
  /** For each row of the table of edges, its edge and the frame of its peak. */
  listed: { edge: number; frame: number }[];
}

export function linePath(line: readonly Point[]): string {
  return `M${line.flat().join(" ")}`;
}

/** The path of each class's edges. They are painted in this order, so more delay lies on top. */
export function classPaths(lines: MapData["lines"], classes: string): string[] {
  const paths = CLASS_NAMES.map(() => "");
  lines.forEach((line, edge) => (paths[Number(classes[edge])] += linePath(line)));
  return paths;
}

/** How near the pointer must be to name an edge, in the SVG's units. */
const REACH = 12;

/** The edge that is seen at a point: the top one of those painted there, or else the nearest. `widths` are by class. */
export function edgeAt(
  point: Point,
  lines: MapData["lines"],
  classes: string,
  widths: readonly number[],
): number | undefined {
  const near = lines.flatMap((line, edge) => {
    const layer = Number(classes[edge]);
    const distance = distanceTo(line, point);
    // A pointer's place is a whole pixel, so one that is within half a pixel of the paint is on it.
    const outside = Math.max(0, distance - widths[layer] / 2 - 0.5);
    return outside < REACH ? { edge, layer, distance, outside } : [];
  });
  return near.sort((a, b) => a.outside - b.outside || b.layer - a.layer || a.distance - b.distance).at(0)
    ?.edge;
}

function distanceTo(line: readonly Point[], [x, y]: Point): number {
  let least = Infinity;
  for (let i = 1; i < line.length; i++) {
    const [[x1, y1], [x2, y2]] = [line[i - 1], line[i]];
    const [px, py, dx, dy] = [x - x1, y - y1, x2 - x1, y2 - y1];
    const along = Math.max(0, Math.min(1, (px * dx + py * dy) / (dx * dx + dy * dy || 1)));
    least = Math.min(least, Math.hypot(px - along * dx, py - along * dy));
  }
  return least;
}

/** The distance between two points, and the unit vector from the first to the second. */
export function heading([x1, y1]: Point, [x2, y2]: Point): { length: number; ux: number; uy: number } {
  const length = Math.sqrt((x2 - x1) ** 2 + (y2 - y1) ** 2);
  return { length, ux: (x2 - x1) / (length || 1), uy: (y2 - y1) / (length || 1) };
}
