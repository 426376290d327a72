// Links from a table: GMNS's link.csv, or anyone's list of edges.
import { InputError } from "../../base/errors.ts";
import { counted, quoted } from "../../base/text.ts";
import { hasColumns, readTable, type Table } from "../../formats/table.ts";
import { capacityMeaning, wantsCapacities } from "./capacity.ts";
import type { LoadContext } from "./importer.ts";
import type { TableKeys } from "./keys.ts";
import { linkNamer, type Link, type Links } from "./links.ts";
import { median } from "./plausible.ts";
import type { ImportReport } from "./report.ts";
import { unitOfCell, unitOfHeading, withUnits } from "./units.ts";
import { ALLOWED_USES, isNoRoad, readUses, type AdmitsCars } from "./uses.ts";

/** Ends the id of the edge that runs against an undirected link. */
export const REVERSE = ":r";

const number = { type: "number", optional: true } as const;
const measure = { ...number, withUnit: true } as const;
const word = { optional: true, nanIsBlank: true } as const;
const COLUMNS = {
  tail: {
    wholeIds: true,
    aliases: [
      "from",
      "from_node_id",
      "from_node",
      "source",
      "init_node",
      "tail_node",
      "start_node",
      "from_id",
      "a_node",
      "u",
      "a",
      "start",
    ],
  },
  head: {
    wholeIds: true,
    aliases: [
      "to",
      "to_node_id",
      "to_node",
      "target",
      "term_node",
      "head_node",
      "end_node",
      "to_id",
      "b_node",
      "v",
      "b",
      "end",
    ],
  },
  link_id: { aliases: ["edge_id", "id", "link", "edge"], optional: true },
  fftt: {
    aliases: withUnits("time", ["fftt", "free_flow_time", "free_flow_travel_time", "travel_time", "time"]),
    ...measure,
  },
  length: { aliases: withUnits("length", ["length", "distance", "len"]), ...measure },
  speed: {
    aliases: withUnits("speed", ["free_speed", "free_flow_speed", "speed", "speed_limit", "max_speed"]),
    ...measure,
  },
  lanes: { aliases: ["num_lanes", "n_lanes", "number_of_lanes", "lane_count", "permlanes"], ...number },
  capacity: { aliases: ["cap", "capacity_vph"], ...number },
  directed: { aliases: ["oneway"], ...word },
  two_way: { aliases: ["bidirectional", "undirected", "both_ways"], ...word },
  dir_flag: word,
  allowed_uses: ALLOWED_USES,
  facility_type: { aliases: ["link_type_name", "facility_t", "link_type", "type"], optional: true },
  // A table made from OpenStreetMap may name the kind of way here, beside a type that is only a code.
  link_type_name: { aliases: ["highway"], optional: true },
  toll: { optional: true },
} as const;

/** Where edges take their capacities from the table, more names are known, and some of them are for one lane. */
const CAPACITY_NAMES = [
  ...COLUMNS.capacity.aliases,
  ...["capacity_veh_h", "capacity_veh_per_hour", "capacity_per_hour", "hourly_capacity"],
  ...["link_capacity", "total_capacity", "capacity_per_lane", "lane_capacity", "capacity_vphpl"],
];

export function looksLikeLinks(text: string): boolean {
  const { tail, head, fftt, length } = COLUMNS;
  const aliases = [...fftt.aliases.filter((name) => name !== "time"), ...length.aliases, "lanes", "capacity"];
  return hasColumns(text, { tail, head, fftt: { aliases } });
}

/** Reads the links that cars may use. `admitsCars` is returned too, for the movements' allowed uses. */
export async function readTableLinks(
  keys: TableKeys & { format: "gmns" | "csv" },
  { sources, resolve, settings, report }: LoadContext,
): Promise<Links & { admitsCars: AdmitsCars }> {
  const [path, gmns, defaultSpeed] = [resolve(keys.network), keys.format === "gmns", keys.default_speed];
  const admitsCars = await readUses(sources, {
    groups: keys.use_groups && resolve(keys.use_groups),
    definitions: keys.use_definitions && resolve(keys.use_definitions),
  });
  const capacities = wantsCapacities(keys, settings);
  const aliases: readonly string[] = capacities ? CAPACITY_NAMES : COLUMNS.capacity.aliases;
  const table = await readTable(sources, path, { ...COLUMNS, capacity: { ...number, aliases } });
  const { values, heading, where, whereHeader, length } = table;
  report.unusedColumns(table);
  if (!heading("fftt") && !((heading("speed") || defaultSpeed) && (heading("length") || gmns))) {
    const absent = heading("length") ? (gmns ? "free_speed" : "speed") : heading("speed") ? "length" : "fftt";
    throw new InputError(
      `${whereHeader}: there is no column ${quoted(absent)}. Add it: links need fftt, or a length and a speed.`,
    );
  }
  if (length === 0)
    throw new InputError(
      `${whereHeader}: there are no links below the header. Add some, or copy the file again.`,
    );

  const closures = values.allowed_uses.map((uses, row) => {
    const noRoad = isNoRoad(values.facility_type[row]) || isNoRoad(values.link_type_name[row]);
    if ((gmns && values.lanes[row] === 0) || (!noRoad && !admitsCars(uses, () => where(row))))
      return "they are closed to cars";
    return noRoad ? "their type is a railway, or a way for walkers, bicycles or buses" : undefined;
  });
  const back = needsEdgeBack(table, (row) => !closures[row], report);
  const unfilled =
    values.fftt.includes(0) &&
    Number.isNaN(median(values.fftt)) &&
    (median(values.speed) > 0 || defaultSpeed);
  if (unfilled) report.note("times", "no link has one above 0, so they follow from the lengths and speeds");
  const links: Link[] = [];
  const closed: Links["closed"] = [];
  const name = heading("link_id") ? undefined : linkNamer(report);
  let assumed = 0;
  for (let row = 0; row < length; row++) {
    const [tail, head] = [values.tail[row], values.head[row]];
    const id = name?.(tail, head) ?? values.link_id[row];
    const closure = closures[row];
    if (closure) {
      report.drop("links", closure, where(row));
      closed.push({ id, tail, head });
      continue;
    }
    if (/[1-9]/.test(values.toll[row])) report.drop("tolls", "routes are scored by time alone", where(row));
    const link: Link = {
      id,
      tail,
      head,
      time: unfilled ? NaN : values.fftt[row],
      length: values.length[row],
      speed: values.speed[row],
      units: {
        time: unitOfCell("time", table, "fftt", row),
        length: unitOfCell("length", table, "length", row),
        speed: values.speed[row] ? unitOfCell("speed", table, "speed", row) : undefined,
      },
      lanes: values.lanes[row],
      // GMNS gives the capacity of one lane, which says nothing of how many there are.
      capacity: gmns && !capacities ? NaN : values.capacity[row],
      connector: /connector|centroid/i.test(values.facility_type[row]),
      row,
    };
    // A link that its capacity closes needs no speed.
    if (Number.isNaN(link.time) && !link.speed && !(capacities && link.capacity === 0)) {
      if (defaultSpeed === undefined) {
        throw new InputError(
          `${where(row)}: link ${quoted(id)} has no free-flow time and no speed. Give it one, or give all such ` +
            "links a speed with --default-speed (in a scenario file, default_speed).",
        );
      }
      link.speed = defaultSpeed;
      assumed++;
    }
    links.push(link);
    if (back[row]) links.push({ ...link, id: id + REVERSE, tail: head, head: tail });
  }
  if (assumed > 0)
    report.note(
      "speeds",
      `${counted(assumed, "link")} with no speed: default_speed, ${defaultSpeed}, is used`,
    );
  report.noteCount(
    "ids",
    back.filter(Boolean).length,
    "undirected link",
    `the edge back is named ID${REVERSE}`,
  );

  // `fftt` is a scenario's own key, in seconds. Values that could well be minutes are not taken on trust.
  const ownName = heading("fftt")?.toLowerCase() === "fftt" && median(values.fftt) >= 10;
  const stated = {
    time: ownName
      ? { name: "s", factor: 1, by: 'the meaning of "fftt" in tabench' }
      : unitOfHeading("time", heading("fftt")),
    length: unitOfHeading("length", heading("length")),
    speed: unitOfHeading("speed", heading("speed")),
  };
  const capacity = capacityMeaning(heading("capacity") ?? "", gmns);
  return { path, links, stated, ...capacity, where, closed, admitsCars };
}

/** For each row, whether it is a two-way road whose other direction has no row of its own. */
function needsEdgeBack(
  { values, heading, where }: Table<typeof COLUMNS>,
  isOpen: (row: number) => boolean,
  report: ImportReport,
): boolean[] {
  const { tail, head } = values;
  const flag = (key: "directed" | "two_way", row: number): boolean | undefined => {
    const cell = values[key][row];
    if (cell === "") return undefined;
    if (/^(0(\.0)?|false|f|no|n)$/i.test(cell)) return false;
    if (/^(1(\.0)?|true|t|yes|y)$/i.test(cell)) return true;
    throw new InputError(`${where(row)}: ${quoted(heading(key)!)} is ${quoted(cell)}. Write true or false.`);
  };
  /** Tells whether one of the rows that pass `test` runs against a row. */
  const against = (test: (row: number) => boolean): ((row: number) => boolean) => {
    let pairs: Set<string> | undefined;
    return (row) => {
      pairs ??= new Set(tail.flatMap((from, other) => (test(other) ? `${from}\n${head[other]}` : [])));
      return pairs.has(`${head[row]}\n${tail[row]}`);
    };
  };
  const flaggedZero = (row: number): boolean => /^0(\.0)?$/.test(values.dir_flag[row]);
  const hasLinkBack = against((row) => isOpen(row) || flaggedZero(row));
  const twoWay = tail.map((_, row) => {
    if (!isOpen(row)) return false;
    const directed = flag("directed", row);
    if (directed !== undefined) return !directed;
    // dir_flag 0 also means "no geometry", so it counts only where the file has no link back.
    return flag("two_way", row) ?? (flaggedZero(row) && !hasLinkBack(row));
  });
  // OSMnx writes a two-way row for each direction of a street. Adding edges back would double its capacity.
  // A one-way link or a footway between the same nodes is another link, and no such row.
  const hasTwin = against((row) => twoWay[row]);
  if (!twoWay.includes(true) || twoWay.some((both, row) => both && !hasTwin(row))) return twoWay;
  report.note("ids", "every two-way link has a row for its other direction, so no edges back are added");
  return twoWay.fill(false);
}
