// Matrices on a SUMO network. Their trips are counted and timed as on any other, and then given edges of their zones.
import { InputError } from "../../../base/errors.ts";
import { groupsOf } from "../../../base/maps.ts";
import { quoted } from "../../../base/text.ts";
import {
  amount,
  milliseconds,
  readElements,
  refuse,
  required,
  text,
  whereIs,
  type Element,
} from "../../../engines/sumo/files/elements.ts";
import type { Sources } from "../../../formats/sources.ts";
import { looksLikeXml } from "../../../formats/xml-reader.ts";
import { readDemand, windowOf } from "../demand.ts";
import type { Demand as Matrix } from "../importer.ts";
import type { ImportReport } from "../report.ts";
import { tripId, tripsOf } from "../trips.ts";
import { dropElement, refuseInclude } from "./confine.ts";
import { departsWithin, OUTSIDE_SPAN, type Span } from "./departures.ts";
import type { Journey, JourneyReader } from "./journey.ts";

export class Matrices {
  readonly #matrices: Matrix[] = [];

  constructor(
    private readonly options: Span & { scale: number; period: number },
    private readonly report: ImportReport,
  ) {}

  async read(sources: Sources, path: string): Promise<void> {
    const bytes = await sources.bytes(path);
    this.#matrices.push(
      looksLikeXml(bytes)
        ? await readRelations(path, bytes, this.report)
        : await readDemand(sources, path, this.options.period, this.report),
    );
  }

  /** The earliest and the latest time at which a trip may depart, in milliseconds. */
  departureRange(): [number, number] {
    const { begin = 0, end = Infinity, period } = this.options;
    let [earliest, latest] = [Infinity, -Infinity];
    for (const matrix of this.#matrices) {
      for (const row of filledRows(matrix)) {
        const window = windowOf(matrix, row, period);
        earliest = Math.min(earliest, matrix.depart?.[row] ?? window.begin);
        latest = Math.max(latest, matrix.depart?.[row] ?? window.begin + window.span - 1);
      }
    }
    return [Math.max(earliest * 1000, begin), Math.min(latest * 1000, end - 1)];
  }

  /** Appends the matrices' trips to `journeys`. Their ids are new, and none of `reserved`. */
  addTo(journeys: Journey[], reserved: readonly string[], reader: JourneyReader): void {
    if (this.#matrices.length === 0) return;
    const { options, report } = this;
    if (journeys.length > 0)
      report.note("demand", "The matrices' trips are added to those of the route files.");
    const taken = new Set([...reserved, ...journeys.map(({ id }) => id)]);
    let serial = 0;
    const newId = (): string => {
      while (taken.has(`od${serial}`)) serial++;
      return `od${serial++}`;
    };
    for (const matrix of this.#matrices) {
      const rows = filledRows(matrix);
      const cells = this.#asTrips(matrix, rows, reader);
      const count = [...matrix.count];
      rows.forEach((row, cell) => (count[row] *= reader.definitions.scaleOf(cells[cell])));
      const order = matrix.depart ? rows.keys() : byPeriodAndOrigin(matrix, rows);
      const trips = tripsOf({ ...matrix, count }, rows, order, options, journeys.length, report);
      // Edges are dealt cell by cell. In order of time, two cells could each get every other edge of their zone.
      const dealt = trips.cell.map((cell, trip) => {
        const time = trips.depart[trip] * 1000;
        if (departsWithin(time, options)) return reader.read(cells[cell], undefined, "", time, 0);
        return void report.drop("vehicles", OUTSIDE_SPAN, whereIs(cells[cell]));
      });
      for (const trip of trips.byTime) {
        const journey = dealt[trip];
        if (!journey) continue;
        journey.id = tripId(matrix, rows[trips.cell[trip]], trips.copy[trip]) ?? newId();
        journey.ofMatrix = true;
        journeys.push(journey);
      }
    }
  }

  /** Each of `rows` as the `trip` that its vehicles make. */
  #asTrips(matrix: Matrix, rows: number[], { network, definitions }: JourneyReader): Element[] {
    // Zones and junctions are both often numbered, so a zone that is missing must not pass for a junction.
    const zonal = matrix.zonal || definitions.zones.any;
    if (!zonal)
      this.report.note("zones", `No zones are defined, so ${matrix.path} is read as between junctions.`);
    const undefinedTypes = new Set<string>();
    const trips = rows.map((row): Element => {
      const [from, to, line] = [matrix.origin[row], matrix.dest[row], matrix.lines[row]];
      for (const id of [from, to]) {
        if (zonal ? definitions.zones.has(id) : network.junctions.has(id)) continue;
        const remedy = definitions.zones.remedyFor(id);
        throw new InputError(`${matrix.path}:${line}: ${quoted(id)} is an unknown zone.${remedy}`);
      }
      const named = matrix.type?.[row];
      const type = named && definitions.hasType(named) ? named : undefined;
      if (named && !type) undefinedTypes.add(quoted(named));
      const attributes = zonal
        ? { type, fromTaz: from, toTaz: to }
        : { type, fromJunction: from, toJunction: to };
      return { name: "trip", attributes, children: [], file: matrix.path, line };
    });
    if (undefinedTypes.size > 0) {
      const names = [...undefinedTypes].slice(0, 5).join(", ");
      this.report.note(
        "types",
        `No vType defines ${names} of ${matrix.path}, so those trips are by the default car.`,
      );
    }
    return trips;
  }
}

function filledRows({ count }: Matrix): number[] {
  return [...count.keys()].filter((row) => count[row] > 0);
}

/** The places in `rows`, in an order that keeps each period, and each origin in it, within one trip of its total. */
function byPeriodAndOrigin({ begin, end, type, origin }: Matrix, rows: number[]): number[] {
  const periodOf = (cell: number): string => [begin, end, type].map((column) => column?.[rows[cell]]).join();
  const byOrigin = (cells: number[]): number[] =>
    [...groupsOf(cells, (cell) => origin[rows[cell]]).values()].flat();
  return [...groupsOf(rows.keys(), periodOf).values()].flatMap(byOrigin);
}

/** A file of `tazRelation`s. The id of each `interval` is its vehicle type. */
async function readRelations(path: string, bytes: Uint8Array, report: ImportReport): Promise<Matrix> {
  const matrix: Matrix = { path, origin: [], dest: [], count: [], lines: [], zonal: true };
  const periods = { begin: [] as number[], end: [] as number[], type: [] as string[] };
  let interval: Element | undefined;
  const seconds = (key: string): number =>
    (milliseconds(interval!, key) ?? refuse(interval!, `has no ${key}. Add it.`)) / 1000;
  const add = (relation: Element): void => {
    if (!interval) refuse(relation, "is in no interval. Put it in one that has a begin and an end.");
    const [begin, end] = [seconds("begin"), seconds("end")];
    if (end <= begin) refuse(interval, "must end after it begins. Correct its times.");
    matrix.origin.push(required(relation, "from"));
    matrix.dest.push(required(relation, "to"));
    matrix.count.push(amount(relation, "count") ?? refuse(relation, "has no count. Add it."));
    matrix.lines.push(relation.line);
    periods.begin.push(begin);
    periods.end.push(end);
    periods.type.push(text(interval, "id") ?? "");
  };
  await readElements(path, [bytes], {
    opened(element) {
      refuseInclude(element);
      if (element.name === "interval") interval = element;
      else if (element.name === "tazRelation") add(element);
      else if (/^(edgeRelation|vehicle|trip|flow|vType)$/.test(element.name)) dropElement(report, element);
    },
  });
  if (matrix.lines.length === 0) {
    throw new InputError(`${path}:1: there is no tazRelation. List a file of trips or flows under routes.`);
  }
  return { ...matrix, ...periods };
}
