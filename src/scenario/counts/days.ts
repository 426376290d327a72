// The counts of each day, from CSV tables and SUMO's edgeData files.
import { sum } from "../../base/arithmetic.ts";
import { allDone, lazy } from "../../base/async.ts";
import { InputError } from "../../base/errors.ts";
import { groupsOf } from "../../base/maps.ts";
import { byCodePoint, quoted } from "../../base/text.ts";
import {
  amount,
  childrenNamed,
  milliseconds,
  readElements,
  refuse,
  required,
  whereIs,
} from "../../engines/sumo/files/elements.ts";
import { csvText } from "../../formats/table-writer.ts";
import { parseTable, type Table } from "../../formats/table.ts";
import { windowSeconds, type CountSettings, type Day } from "../../substrate/counts/task.ts";
import { rateOfHeading, secondsIn, timeColumn } from "../import/demand-units.ts";
import { dayKey, lookupIn, type Lookup, type TaskFile, type TaskSpec } from "./spec.ts";

const COLUMNS = {
  link_id: { aliases: ["edge id", "edge", "link", "sensor", "sensor id", "id"] },
  count: { type: "number", aliases: ["interval_nVehContrib", "counts", "flow", "volume", "vehicles"] },
} as const;

const PERIOD_COLUMNS = {
  begin: { ...timeColumn(["begin", "start", "begin time", "start time", "interval begin"]), optional: true },
  end: { ...timeColumn(["end", "stop", "end time", "interval end"]), optional: true },
} as const;

const DAY_COLUMN = { day: { aliases: ["date"] } } as const;

type AllColumns = typeof COLUMNS & typeof PERIOD_COLUMNS & typeof DAY_COLUMN;

/** No road carries more, and the squares of far larger numbers would overflow. */
const MAX_COUNT = 1e9;

/** One sensor's count over one period. The period is NaN where the file gives none. */
interface Reading {
  day: string;
  sensor: string;
  count: number;
  begin: number;
  end: number;
  where: string;
}

/**
 * The counts of these days, each from its own file or from its rows of the `counts` file. Each sensor's periods
 * must tile the `window`. A recorded task is read with none, since it must verify whatever is refused today.
 */
export function readDays(
  spec: TaskSpec,
  days: readonly string[],
  edge: Lookup,
  window?: CountSettings,
): Promise<Day[]> {
  const dated = lazy(() => readDated(spec, window));
  return allDone(
    days.map(async (day) => {
      const file = spec.files.get(dayKey(day));
      const readings = file ? await readReadings(file, { dated: false, window }) : (await dated())(day);
      const bySensor = groupsOf(readings, ({ sensor, where }) => edge(sensor, where));
      const sensors = [...bySensor.keys()].sort(byCodePoint);
      const counts = Float64Array.from(sensors, (sensor) => totalOf(sensor, bySensor.get(sensor)!, window));
      if (sum(counts) >= 1) return { day, sensors, counts };
      throw new InputError(
        `${(file ?? spec.files.get("counts")!).label}: no vehicle is counted on day ${quoted(day)}, so it has no NRMSE. Leave that day out.`,
      );
    }),
  );
}

async function readDated(
  { files, training, heldout, otherDays }: TaskSpec,
  window: CountSettings | undefined,
): Promise<(day: string) => Reading[]> {
  const file = files.get("counts")!;
  const readings = await readReadings(file, { dated: true, window });
  const byDay = groupsOf(readings, ({ day }) => day.toLowerCase());
  const known = lookupIn(byDay.keys(), "day", "this file");
  const readingsOf = (day: string): Reading[] => byDay.get(known(day, file.label))!;
  const days = [...training, ...heldout];
  for (const day of days) if (!files.has(dayKey(day))) readingsOf(day);

  // A mistyped day would lose its reading unseen.
  const listed = new Set(days.map((day) => day.toLowerCase()));
  const stray = !otherDays && readings.find(({ day }) => !listed.has(day.toLowerCase()));
  if (!stray) return readingsOf;
  throw new InputError(
    `${stray.where}: day ${quoted(stray.day)} is in neither training nor heldout. ` +
      'Correct it, list it, or add "other_days: ignore" to the scenario.',
  );
}

async function readReadings(
  file: TaskFile,
  { dated, window }: { dated: boolean; window: CountSettings | undefined },
): Promise<Reading[]> {
  const content = await file.text();
  if (/^\s*<(!--|(\?xml|meandata|data)\b)/.test(content)) {
    if (!dated) return readEdgeData(file);
    throw new InputError(
      `${file.label} is an edgeData file, which holds one day. Name it as "DAY: FILE" under training or heldout.`,
    );
  }
  const columns = { ...COLUMNS, ...(dated && DAY_COLUMN), ...(window && PERIOD_COLUMNS) };
  const table = (await parseTable(content, file.label, columns)) as Table<AllColumns>;
  const { values, where, heading, whereHeader } = table;
  const [begins, ends] = window ? [secondsIn(table, "begin"), secondsIn(table, "end")] : [[], []];
  const ratePer = window && rateOfHeading(heading("count")!, whereHeader);
  return values.count.map((number, row) => {
    const [begin = NaN, end = NaN] = [begins[row], ends[row]];
    const count = ratePer ? (number * (end - begin || windowSeconds(window))) / ratePer : number;
    const day = dated ? values.day[row] : "";
    return { day, sensor: values.link_id[row], count, begin, end, where: where(row) };
  });
}

/** In a simulation's output, a count is `left` plus `arrived`, as in our own runs. Real counts are `entered` or `count`. */
async function readEdgeData(file: TaskFile): Promise<Reading[]> {
  const readings: Reading[] = [];
  await readElements(file.label, (await file.open()).chunks(), {
    each(interval) {
      if (interval.name !== "interval") return;
      const [begin, end] = ["begin", "end"].map(
        (key) => (milliseconds(interval, key) ?? refuse(interval, `has no ${key}. Add it.`)) / 1000,
      );
      for (const edge of childrenNamed(interval, "edge")) {
        const left = amount(edge, "left");
        const count =
          (left === undefined
            ? (amount(edge, "entered") ?? amount(edge, "count"))
            : left + (amount(edge, "arrived") ?? 0)) ??
          refuse(edge, 'has no count. Give it entered="N", or remove it.');
        readings.push({ day: "", sensor: required(edge, "id"), count, begin, end, where: whereIs(edge) });
      }
    },
  });
  return readings;
}

function totalOf(sensor: string, readings: Reading[], window: CountSettings | undefined): number {
  const bad = readings.find(({ count }) => count < 0 || count > MAX_COUNT);
  if (bad)
    throw new InputError(
      `${bad.where}: ${bad.count} is no count of vehicles. Remove the row if the sensor was down.`,
    );
  if (window) checkPeriods(`sensor ${quoted(sensor)}`, readings, window);
  return sum(readings.map(({ count }) => count).sort((a, b) => a - b));
}

function checkPeriods(sensor: string, readings: Reading[], window: CountSettings): void {
  if (readings.every(({ begin, end }) => Number.isNaN(begin) && Number.isNaN(end))) {
    if (readings.length === 1) return;
    throw new InputError(
      `${readings[1].where}: ${sensor} is repeated from ${readings[0].where}. Give each sensor one count a day, for all ` +
        "lanes: its total over the sensor window. Or give each row's period, in columns begin and end.",
    );
  }
  const bad = readings.find(({ begin, end }) => !(begin < end));
  if (bad)
    throw new InputError(
      `${bad.where}: this count needs a begin, and an end that is after it. Correct them.`,
    );
  const periods = readings.toSorted((a, b) => a.begin - b.begin);
  for (const [i, { begin, where }] of periods.entries()) {
    const before = periods[i - 1];
    if (!before || before.end === begin) continue;
    throw new InputError(
      before.end < begin
        ? `${where}: ${sensor} has no count from ${before.end} to ${begin} s. Add it, or leave the sensor out of this day.`
        : `${where}: this period of ${sensor} overlaps the one at ${before.where}. Give one count for each period, for all lanes.`,
    );
  }
  const [{ begin, where }, { end }] = [periods[0], periods.at(-1)!];
  const { sensor_start_time: start, sensor_end_time: stop } = window;
  if (begin === start && end === stop) return;
  throw new InputError(
    `${where}: ${sensor} is counted from ${begin} to ${end} s, and the task's window is ${start} to ${stop} s. ` +
      `If every sensor has that period, set sensor_start_time: ${begin} and sensor_end_time: ${end}. ` +
      "Times count from the start of the simulation, not from midnight.",
  );
}

export function dayCsv({ sensors, counts }: Day): string {
  return csvText([Object.keys(COLUMNS), ...sensors.map((sensor, i) => [sensor, counts[i]])]);
}
