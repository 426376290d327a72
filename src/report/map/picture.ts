import { COLOUR, markup, shortened, svg, type Markup, type Part } from "../markup.ts";
import { classPaths, DELAY_BREAKS, heading, type MapData, type Point } from "./frames.ts";
import { MAP_WIDTH, type Geometry } from "./geometry.ts";

/** These are by class of delay. The width rises with the colour, so the map also reads without colour. */
const STROKES = [COLOUR.idle, COLOUR.delay0, COLOUR.delay1, COLOUR.delay2, COLOUR.delay3, COLOUR.delay4];
const WIDTHS = [1, 1.1, 1.7, 2.3, 2.9, 3.5];
const LEGEND_HEIGHT = 82;

/** The network in one frame, with its legend and its time, so that a saved copy explains itself. */
export function mapPicture(geometry: Geometry, data: MapData, frame: number): Markup {
  const { height, small, lines } = geometry;
  const weight = small ? 2.4 : data.edges.length <= 300 ? 1.5 : data.edges.length <= 2500 ? 1 : 0.7;
  const paths = classPaths(lines, data.frames[frame].classes).map(
    (path, i) =>
      markup`<path d="${path}" stroke="${STROKES[i]}" stroke-width="${(WIDTHS[i] * weight).toFixed(1)}"/>`,
  );
  // The page's script gives these the course of one edge: an outline, a gap, and the edge itself.
  const widest = WIDTHS.at(-1)! * weight;
  const marker = markup`<path stroke="${COLOUR.accent}" stroke-width="${(widest + 8).toFixed(1)}"/><path stroke="${COLOUR.paper}" stroke-width="${(widest + 4).toFixed(1)}"/><path/>`;
  const canvas = {
    width: MAP_WIDTH,
    height: height + LEGEND_HEIGHT,
    title: "The network, coloured by delay",
  };
  return svg(canvas, [
    markup`<g fill="none" stroke-linecap="round" stroke-linejoin="round"><g class="roads">${paths}</g><g class="marker">${marker}</g></g>`,
    small && names(geometry, data.edges),
    scaleBar(geometry),
    legend(height + 28, data.frames[frame].time),
  ]);
}

function legend(top: number, time: string): Markup {
  const step = 56;
  const swatches = STROKES.slice(1).map(
    (stroke, i) =>
      markup`<path d="M${i * step + 1} 18h${step - 2}" stroke="${stroke}" stroke-width="${2 * WIDTHS[i + 1]}"/>`,
  );
  const ticks = DELAY_BREAKS.map((limit, i) => markup`<text x="${(i + 1) * step}" y="44">${limit}</text>`);
  return markup`<g class="legend" transform="translate(0 ${top})" fill="${COLOUR.muted}">
<text y="0" text-anchor="start">Delay over free flow (s)</text>${swatches}<text y="44" text-anchor="start">0</text>${ticks}
<path d="M${5 * step + 24} 18h${step + 8}" stroke="${COLOUR.idle}" stroke-width="2"/><text x="${5.5 * step + 28}" y="44">no traffic</text>
<text x="${MAP_WIDTH}" y="0" text-anchor="end">Time (${time.split(":").length > 3 ? "h:mm:ss" : "h:mm"})</text>
<text class="time" x="${MAP_WIDTH}" y="24" text-anchor="end" fill="currentColor" font-weight="bold">${time}</text></g>`;
}

function scaleBar({ metresAUnit, height }: Geometry): Part {
  if (!metresAUnit) return null;
  const lengths = [10, 100, 1e3, 1e4, 1e5].flatMap((power) => [power, 2 * power, 5 * power]);
  const metres = lengths.findLast((length) => length / metresAUnit <= 90);
  if (!metres) return null;
  const label = metres < 1000 ? `${metres} m` : `${metres / 1000} km`;
  return markup`<path d="M1 ${height - 8}v4h${(metres / metresAUnit).toFixed(1)}v-4" fill="none" stroke="${COLOUR.muted}"/>
<text x="0" y="${height - 14}" text-anchor="start" fill="${COLOUR.muted}">${label}</text>`;
}

/** For a small network: each edge's direction, and the ids. */
function names({ nodes, lines, height }: Geometry, edges: string[]): Markup {
  // Long ids would run into each other. The pointer and the table of edges give those.
  const named = edges.every((id) => id.length <= 5);
  const edgeNames = edges.map((id, edge) => {
    const { x, y, ux, uy } = middleOf(lines[edge]);
    const point = (along: number, right: number): string =>
      `${(x + ux * along - uy * right).toFixed(1)} ${(y + uy * along + ux * right).toFixed(1)}`;
    // An edge that shares its ends with another is named on its own side; any other, on the outside.
    const alone = nodes.some(({ at }) => heading(at, lines[edge][0]).length === 0);
    const side = alone && (y - height / 2) * ux - (x - MAP_WIDTH / 2) * uy < -1 ? -1 : 1;
    const anchor = Math.abs(uy) < 0.3 ? "middle" : uy * side > 0 ? "end" : "start";
    const label = markup`<text transform="translate(${point(0, 18 * side)})" dy="0.35em" text-anchor="${anchor}">${id}</text>`;
    return markup`<path d="M${point(-5, 6)} ${point(6, 0)} ${point(-5, -6)}z" stroke="${COLOUR.paper}" stroke-width="1.5"/>${named && label}`;
  });
  const nodeNames = nodes.map(({ id, at: [x, y] }) => {
    if (id.length <= 3)
      return markup`<circle cx="${x}" cy="${y}" r="15" fill="${COLOUR.paper}" stroke="${COLOUR.faint}"/><text x="${x}" y="${y}" dy="0.35em">${id}</text>`;
    const label = shortened(id, 14);
    const [dx, dy] = freeSide([x, y], lines, 9 * label.length + 14);
    const anchor = dx === 0 ? "middle" : dx > 0 ? "start" : "end";
    return markup`<circle cx="${x}" cy="${y}" r="5" fill="${COLOUR.paper}" stroke="${COLOUR.muted}"/><text x="${x}" y="${y}" transform="translate(${(12 * dx).toFixed(1)} ${(19 * dy).toFixed(1)})" dy="0.35em" text-anchor="${anchor}">${label}</text>`;
  });
  return markup`<g fill="${COLOUR.muted}">${edgeNames}</g>${nodeNames}`;
}

/** The middle of a line's longest piece, and its direction there. */
function middleOf(line: Point[]): { x: number; y: number; ux: number; uy: number } {
  const pieces = line.slice(1).map((to, i) => ({ from: line[i], ...heading(line[i], to) }));
  const { from, length, ux, uy } = pieces.reduce((a, b) => (b.length > a.length ? b : a));
  return { x: from[0] + (ux * length) / 2, y: from[1] + (uy * length) / 2, ux, uy };
}

const SIDES = [
  [0, -1],
  [0, 1],
  [1, 0],
  [-1, 0],
  [0.7, -0.7],
  [-0.7, -0.7],
  [0.7, 0.7],
  [-0.7, 0.7],
];

/** The direction from a node that is farthest from its edges, and leaves a label of this width on the map. */
function freeSide(node: Point, lines: Point[][], width: number): number[] {
  const ways = [...lines, ...lines.map((line) => line.toReversed())]
    .filter(([end]) => heading(node, end).length < 14)
    .map(([, next]) => heading(node, next));
  const crowding = ([dx, dy]: number[]): number => {
    const left = node[0] - (width * (1 - Math.sign(dx))) / 2;
    if (left < 0 || left + width > MAP_WIDTH) return 2;
    return Math.max(0.1, ...ways.map(({ ux, uy }) => ux * dx + uy * dy));
  };
  return SIDES.reduce((best, side) => (crowding(side) < crowding(best) ? side : best));
}
