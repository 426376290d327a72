import { InputError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Sources } from "../../formats/sources.ts";
import { firstWideLine, hasColumns, parseGrid, parseTable, type Table } from "../../formats/table.ts";
import type { Demand } from "./importer.ts";
import type { ImportReport } from "./report.ts";
import { tntpDemand } from "./tntp-trips.ts";
import { factorOf, unitOfHeading, withUnits } from "./units.ts";

const ENDS = {
  origin: {
    wholeIds: true,
    aliases: [
      "from",
      "o_zone_id",
      "orig_taz",
      "fromTaz",
      "o",
      "orig",
      "source",
      "origin_id",
      "origin_node",
      "o_node_id",
      "from_node_id",
      "from_node",
      "origin_zone",
      "from_zone_id",
      "from_zone",
      "origin_taz",
      "o_zone",
    ],
  },
  dest: {
    wholeIds: true,
    aliases: [
      "to",
      "destination",
      "d_zone_id",
      "dest_taz",
      "toTaz",
      "d",
      "target",
      "dest_id",
      "destination_id",
      "dest_node",
      "destination_node",
      "d_node_id",
      "to_node_id",
      "to_node",
      "dest_zone",
      "destination_zone",
      "to_zone_id",
      "to_zone",
      "destination_taz",
      "d_zone",
    ],
  },
} as const;
export const AGENT_ALIASES = [
  "agent",
  "agent_id",
  "trip_id",
  "vehicle_id",
  "person_id",
  "trip",
  "vehicle",
  "person",
];
export const DEPART = {
  aliases: withUnits("time", ["depart", "departure", "departure_time", "depart_time", "dep_time"]),
  type: "seconds",
} as const;
const COUNT = {
  aliases: ["flow", "volume", "demand", "total", "trips", "vehicles", "value"],
  type: "number",
} as const;

const TRIPS = {
  ...ENDS,
  depart: DEPART,
  id: { aliases: AGENT_ALIASES, optional: true },
  count: { ...COUNT, optional: true },
} as const;
const MATRIX = {
  ...ENDS,
  count: COUNT,
  begin: { aliases: withUnits("time", ["begin", "start", "start_time"]), type: "seconds", optional: true },
  end: { aliases: withUnits("time", ["end", "end_time"]), type: "seconds", optional: true },
} as const;

/** Beside a count, these names could as well be a travel time or a window. */
const LOOSE_TRIPS = {
  ...TRIPS,
  depart: { ...DEPART, aliases: [...DEPART.aliases, "time", "start_time", "start"] },
};

function formOf(text: string): "trips" | "matrix" | "tntp" | undefined {
  if (hasColumns(text, TRIPS)) return "trips";
  if (hasColumns(text, MATRIX)) return "matrix";
  if (hasColumns(text, LOOSE_TRIPS)) return "trips";
  return /<TOTAL OD FLOW>|^[ \t"]*origin[ \t";,]*\d+[\s";,]+\d+\s*:/im.test(text.slice(0, 10_000))
    ? "tntp"
    : undefined;
}

export function looksLikeDemand(text: string): boolean {
  return formOf(text) !== undefined;
}

/** A column of times in seconds, by the unit in its heading if there is one. */
export function inSeconds(times: number[], heading: string | undefined): number[] {
  const factor = factorOf("time", unitOfHeading("time", heading)?.name ?? "s");
  return factor === 1 ? times : times.map((time) => Math.round(time * factor * 1e6) / 1e6);
}

export async function readDemand(sources: Sources, path: string, report: ImportReport): Promise<Demand> {
  const text = await sources.text(path);
  const form = formOf(text);
  const square = form === undefined ? await squareDemand(text, path, report) : undefined;
  // With neither a departure nor a count, a column of ids tells which of the two is missing.
  const listsTrips = form ? form === "trips" : hasColumns(text, { id: { aliases: AGENT_ALIASES } });
  const demand =
    form === "tntp"
      ? tntpDemand(text, path)
      : (square ?? (await tableDemand(text, path, listsTrips, report)));
  const negative = demand.count.findIndex((count) => !(count >= 0));
  if (negative >= 0)
    throw new InputError(`${demand.where(negative)}: the number of trips must be 0 or more. Correct it.`);
  if (demand.count.length === 0)
    throw new InputError(`${path}:1: there are no trips. Add some, or copy the file again.`);
  return demand;
}

/** A matrix with the same zones along its top and down its side, if the text is one. */
async function squareDemand(text: string, path: string, report: ImportReport): Promise<Demand | undefined> {
  const corner = firstWideLine(text);
  const firstBelow = corner && /[\r\n][\s,;|]*"?([^,;|\t"\r\n]+)/.exec(text.slice(corner.offset))?.[1].trim();
  const grid = firstBelow && firstBelow === corner.cells[1] && (await parseGrid(text, path));
  if (!grid) return undefined;
  const { rows, columns, values, where } = grid;
  const odd = rows.find((zone) => !columns.includes(zone)) ?? columns.find((zone) => !rows.includes(zone));
  if (odd !== undefined) {
    throw new InputError(
      `${where(rows.includes(odd) ? rows.indexOf(odd) : rows.length - 1)}: ${quoted(odd)} needs both a row and a column in a square matrix. ` +
        "Remove any totals, or copy the file again if it was cut short.",
    );
  }
  report.note("demand", "a square matrix: its rows are read as origins, and its columns as destinations");
  const cells = rows.flatMap((_, row) =>
    columns.flatMap((_, column) => (values[column][row] ? [{ row, column }] : [])),
  );
  return {
    path,
    origin: cells.map(({ row }) => rows[row]),
    dest: cells.map(({ column }) => columns[column]),
    count: cells.map(({ row, column }) => values[column][row]),
    zonal: true,
    where: (cell) => where(cells[cell].row),
  };
}

async function tableDemand(
  text: string,
  path: string,
  listsTrips: boolean,
  report: ImportReport,
): Promise<Demand> {
  const common = (table: Table<typeof ENDS>): Omit<Demand, "count"> => {
    const { values, heading, where } = table;
    report.unusedColumns(table);
    return {
      path,
      origin: values.origin,
      dest: values.dest,
      zonal: /zone|taz/i.test(heading("origin")!),
      where,
    };
  };
  if (listsTrips) {
    const table = await parseTable(text, path, LOOSE_TRIPS);
    const { id, depart, count } = table.values;
    return {
      ...common(table),
      count: table.heading("count") ? count : count.fill(1),
      depart: inSeconds(depart, table.heading("depart")),
      id: table.heading("id") ? id : undefined,
    };
  }
  const table = await parseTable(text, path, MATRIX);
  const [begin, end] = (["begin", "end"] as const).map((key) =>
    inSeconds(table.values[key], table.heading(key)),
  );
  const backwards = end.findIndex((time, row) => time <= (begin[row] || 0));
  if (backwards >= 0)
    throw new InputError(`${table.where(backwards)}: the window ends before it begins. Correct it.`);
  return { ...common(table), count: table.values.count, begin, end };
}
