import { InputError } from "../../base/errors.ts";
import { grouped, quoted } from "../../base/text.ts";
import type { Sources } from "../../formats/sources.ts";
import { firstWideLine, hasColumns, parseGrid, parseTable, type Table } from "../../formats/table.ts";
import { rateOfHeading, rateSeconds, secondsIn, timeColumn, withRates } from "./demand-units.ts";
import type { Demand } from "./importer.ts";
import { looksLikePtv, ptvDemand } from "./ptv-matrix.ts";
import type { ImportReport } from "./report.ts";
import { tntpDemand } from "./tntp-trips.ts";
import { bracketed } from "./units.ts";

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
export const DEPART = timeColumn(["depart", "departure", "departure_time", "depart_time", "dep_time"]);
const COUNT = {
  aliases: withRates(["count", "flow", "volume", "demand", "total", "trips", "vehicles", "value"]),
  type: "number",
  blank: true,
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
  begin: { ...timeColumn(["begin", "start", "start_time"]), optional: true },
  end: { ...timeColumn(["end", "end_time"]), optional: true },
} as const;

/** Beside a count, these names could as well be a travel time or a window. */
const LOOSE_TRIPS = {
  ...TRIPS,
  depart: { ...DEPART, aliases: [...DEPART.aliases, "time", "start_time", "start"] },
};

function formOf(text: string): "trips" | "matrix" | "tntp" | "ptv" | undefined {
  if (looksLikePtv(text)) return "ptv";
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

/** `period` is the window, in seconds, of a cell that has none of its own. */
export async function readDemand(
  sources: Sources,
  path: string,
  period: number,
  report: ImportReport,
): Promise<Demand> {
  const text = await sources.text(path);
  const form = formOf(text);
  const square = form === undefined ? await squareDemand(text, path, report) : undefined;
  // With neither a departure nor a count, a column of ids tells which of the two is missing.
  const listsTrips = form ? form === "trips" : hasColumns(text, { id: { aliases: AGENT_ALIASES } });
  const demand =
    form === "tntp" || form === "ptv"
      ? (form === "ptv" ? ptvDemand : tntpDemand)(text, path, report)
      : (square ?? (await tableDemand(text, path, listsTrips, report)));
  const negative = demand.count.findIndex((count) => !(count >= 0));
  if (negative >= 0)
    throw new InputError(`${whereRow(demand, negative)}: the number of trips must be 0 or more. Correct it.`);
  if (demand.count.length === 0)
    throw new InputError(`${path}:1: there are no trips. Add some, or copy the file again.`);
  const { ratePer } = demand;
  if (ratePer === undefined) return demand;
  report.note(
    "units",
    `the numbers of trips are rates for each ${grouped(ratePer)} s, and are kept up over each cell's window`,
  );
  const count = demand.count.map((rate, row) => rate * (windowOf(demand, row, period).span / ratePer));
  return { ...demand, count, ratePer: undefined };
}

/** `file:line` of a row. */
export function whereRow({ path, lines }: Demand, row: number): string {
  return `${path}:${lines[row]}`;
}

/** When a cell's trips start to leave, and for how many seconds. */
export function windowOf(demand: Demand, row: number, period: number): { begin: number; span: number } {
  const begin = demand.begin?.[row] || 0;
  return { begin, span: (demand.end?.[row] ?? NaN) - begin || period };
}

/** A matrix with the same zones along its top and down its side, if the text is one. */
async function squareDemand(text: string, path: string, report: ImportReport): Promise<Demand | undefined> {
  const corner = firstWideLine(text);
  const firstBelow = corner && /[\r\n][\s,;|]*"?([^,;|\t"\r\n]+)/.exec(text.slice(corner.offset))?.[1].trim();
  if (!firstBelow || firstBelow !== corner.cells[1]) return undefined;
  const { rows, columns, values, lines } = await parseGrid(text, path, corner);
  const odd = rows.find((zone) => !columns.includes(zone)) ?? columns.find((zone) => !rows.includes(zone));
  if (odd !== undefined) {
    throw new InputError(
      `${path}:${lines[rows.indexOf(odd)] ?? lines.at(-1)}: ${quoted(odd)} needs both a row and a column in a square matrix. ` +
        "Add the one that is missing, or remove it if it is a total.",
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
    // The corner is free text, so only a rate is taken from it.
    ratePer: [corner.cells[0], ...bracketed(corner.cells[0])].map(rateSeconds).find(Boolean),
    zonal: true,
    lines: cells.map(({ row }) => lines[row]),
  };
}

async function tableDemand(
  text: string,
  path: string,
  listsTrips: boolean,
  report: ImportReport,
): Promise<Demand> {
  const common = (table: Table<typeof ENDS & { count: typeof COUNT }>): Demand => {
    const { values, heading, lines, where, whereHeader } = table;
    report.unusedColumns(table);
    const count = values.count.map((trips, row) => {
      if (!heading("count")) return 1;
      if (!trips) report.drop("rows of demand", "their number of trips is blank or 0", where(row));
      return trips || 0;
    });
    return {
      path,
      origin: values.origin,
      dest: values.dest,
      count,
      ratePer: rateOfHeading(heading("count") ?? "", whereHeader),
      zonal: /zone|taz/i.test(heading("origin")!),
      lines,
    };
  };
  if (listsTrips) {
    const table = await parseTable(text, path, LOOSE_TRIPS);
    const demand = common(table);
    if (demand.ratePer !== undefined) {
      throw new InputError(
        `${table.whereHeader}: ${quoted(table.heading("count")!)} is a rate, and a departure has no window to apply it to. ` +
          "Give begin and end in place of the departure, or give numbers of vehicles.",
      );
    }
    return {
      ...demand,
      depart: secondsIn(table, "depart"),
      id: table.heading("id") ? table.values.id : undefined,
    };
  }
  const table = await parseTable(text, path, MATRIX);
  const demand = common(table);
  const [begin, end] = [secondsIn(table, "begin"), secondsIn(table, "end")];
  const backwards = end.findIndex((time, row) => demand.count[row] > 0 && time <= (begin[row] || 0));
  if (backwards >= 0)
    throw new InputError(`${table.where(backwards)}: the window ends before it begins. Correct it.`);
  return { ...demand, begin, end };
}
