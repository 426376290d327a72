import * as z from "zod";
import { InputError, messageOf } from "../../base/errors.ts";
import type { Sources } from "../../formats/sources.ts";
import { hasColumns, parseTable } from "../../formats/table.ts";
import type { InstanceData } from "../../substrate/types.ts";
import type { ImportReport } from "./report.ts";
import { cellsOf, splitTntp, tntpNode } from "./tntp-file.ts";

export interface NodeRow {
  id: string;
  x: number;
  y: number;
  zone?: string;
  centroid?: boolean;
}

const METRES_PER_DEGREE = 111_195;

const ID = ["id", "node", "node_no", "n", "no", "name"];
const COLUMNS = {
  node_id: { aliases: ID, wholeIds: true },
  x: { aliases: ["x_coord", "lon", "lng", "long", "longitude", "easting"], type: "number", optional: true },
  y: { aliases: ["y_coord", "lat", "latitude", "northing"], type: "number", optional: true },
  zone_id: { aliases: ["zone", "taz"], wholeIds: true, optional: true, nanIsBlank: true },
  node_type: { aliases: ["type"], optional: true },
  centroid: { aliases: ["is_centroid"], optional: true },
  ctrl_type: { aliases: ["control_type"], optional: true },
} as const;

const isGeoJson = (text: string): boolean => /"FeatureCollection"|^\s*\{/.test(text.slice(0, 1000));
const isTntp = (path: string): boolean => /\.tntp(\.gz)?$/i.test(path);

export function looksLikeNodes(text: string): boolean {
  if (isGeoJson(text)) return /"Point"/.test(text);
  const { node_id, x, y } = COLUMNS;
  return hasColumns(text, { node_id, x: { aliases: x.aliases }, y: { aliases: y.aliases } });
}

/** Reads a CSV table, a TNTP node file or GeoJSON points. */
export async function readNodes(sources: Sources, path: string, report: ImportReport): Promise<NodeRow[]> {
  const text = await sources.text(path);
  if (isGeoJson(text)) return geoJsonNodes(text, path);
  if (isTntp(path) || (!hasColumns(text, COLUMNS) && /^\s*\d+[ \t]+[-\d.]+[ \t]+[-\d.]+/m.test(text)))
    return tntpNodes(text, path);
  const { values, where } = await parseTable(text, path, COLUMNS);
  return values.node_id.map((id, row) => {
    if (/signal|stop|yield/i.test(values.ctrl_type[row])) {
      report.drop("signals and signs", "junction control is simulated for SUMO networks only", where(row));
    }
    const centroid =
      /centroid/i.test(values.node_type[row]) || /^(1|true|yes|y|x)$/i.test(values.centroid[row]);
    return { id, x: values.x[row], y: values.y[row], zone: values.zone_id[row] || undefined, centroid };
  });
}

function tntpNodes(text: string, path: string): NodeRow[] {
  const { rows, number } = splitTntp(text, path);
  return rows.flatMap(({ text, line }) => {
    const [id, x, y] = cellsOf(text);
    if (!/^\d/.test(id)) return [];
    if (y === undefined) {
      throw new InputError(
        `${path}:${line}: a node needs its number, X and Y. Complete it, or copy the file again.`,
      );
    }
    return { id: tntpNode(id), x: number(x, line), y: number(y, line) };
  });
}

const features = z.array(
  z.object({
    id: z.unknown().optional(),
    properties: z.record(z.string(), z.unknown()).nullish(),
    geometry: z.object({ type: z.string(), coordinates: z.array(z.unknown()).optional() }).nullable(),
  }),
);

function geoJsonNodes(text: string, path: string): NodeRow[] {
  let parsed;
  try {
    parsed = features.parse((JSON.parse(text) as { features?: unknown }).features);
  } catch (error) {
    const problem = error instanceof SyntaxError ? messageOf(error) : "it has no list of features";
    throw new InputError(`${path} is not a GeoJSON FeatureCollection (${problem}). Export or copy it again.`);
  }
  return parsed.flatMap(({ id, properties, geometry }) => {
    const named = new Map(Object.entries(properties ?? {}).map(([key, value]) => [key.toLowerCase(), value]));
    const name = ["node_id", ...ID].map((key) => named.get(key)).find((value) => value !== undefined) ?? id;
    const [x, y] = geometry?.type === "Point" ? (geometry.coordinates ?? []).map(Number) : [];
    const usable = (typeof name === "string" || typeof name === "number") && y !== undefined;
    return usable ? { id: String(name), x, y } : [];
  });
}

/** A city spans a few degrees at most, and none lies at the origin. That tells longitudes from a small grid. */
function isGeographic(placed: NodeRow[]): boolean {
  const near = ({ x, y }: NodeRow): boolean => Math.hypot(x - placed[0].x, y - placed[0].y) < 5;
  return placed.every(
    (node) =>
      Math.abs(node.x) <= 180 && Math.abs(node.y) <= 90 && Math.hypot(node.x, node.y) > 5 && near(node),
  );
}

const isPlaced = ({ x, y }: NodeRow): boolean => Number.isFinite(x + y);

/** The distance in metres between two nodes, if the file has their longitudes and latitudes. */
export function straightLines(nodes: NodeRow[]): (from: string, to: string) => number | undefined {
  const placed = nodes.filter(isPlaced);
  const byId = new Map(isGeographic(placed) ? placed.map((node) => [node.id, node]) : []);
  return (from, to) => {
    const [a, b] = [byId.get(from), byId.get(to)];
    if (!a || !b) return undefined;
    const degrees = Math.hypot((a.x - b.x) * Math.cos((a.y * Math.PI) / 180), a.y - b.y);
    // To the decimetre, since this can reach the instance hash and the last bits of a cosine may vary.
    return Math.round(degrees * METRES_PER_DEGREE * 10) / 10;
  };
}

/** The positions of the network's nodes, for maps. */
export function coordinatesOf(
  nodes: NodeRow[],
  used: ReadonlyMap<string, unknown>,
): InstanceData["coordinates"] {
  const placed = nodes.filter((node) => used.has(node.id) && isPlaced(node));
  if (placed.length === 0) return undefined;
  const [node, x, y] = [placed.map(({ id }) => id), placed.map(({ x }) => x), placed.map(({ y }) => y)];
  return { node, x, y, geographic: isGeographic(placed) };
}
