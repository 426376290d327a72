import { mean, sum } from "../../base/arithmetic.ts";
import { getOrInsert } from "../../base/maps.ts";
import type { MetricName, Metrics } from "../metrics.ts";

export type Pair = readonly [from: string, to: string];

/** One day's real counts. Sensors are edge ids, sorted by code point; days need not have the same ones. */
export interface Day {
  day: string;
  sensors: string[];
  counts: Float64Array;
}

/** Vehicles that left or ended on each edge within the sensor window. An absent edge counts 0. */
export type LinkCounts = ReadonlyMap<string, number>;

/** Times are whole seconds from the start of the simulation. The names are those of BO4Mob's `config`. */
export interface CountSettings {
  /** A pair's flow is the number of its vehicles that depart from 0 until this time. */
  od_end_time: number;
  sim_end_time: number;
  sensor_start_time: number;
  sensor_end_time: number;
  /** The flows that built-in estimators keep within; `null` is no limit. They are not a gate. */
  od_bound_start: number;
  od_bound_end: number | null;
  seed: number;
}

/** All that an estimator may see. Nothing held out, not even its digest, can be reached from here. */
export interface TrainingTask {
  settings: CountSettings;
  pairs: Pair[];
  prior: Float64Array;
  training: Day[];
}

/** A pair as a map key. No id holds a NUL, which XML cannot carry. */
export function pairKey([from, to]: Pair): string {
  return `${from}\0${to}`;
}

export function pairName([from, to]: Pair): string {
  return `${JSON.stringify(from)} to ${JSON.stringify(to)}`;
}

/** Little-endian float64s, with one bit pattern for NaN and one for zero, so equal vectors have one digest. */
export function vectorBytes(vector: Float64Array): Uint8Array {
  const view = new DataView(new ArrayBuffer(vector.length * 8));
  vector.forEach((value, i) => {
    if (Number.isNaN(value)) view.setBigUint64(i * 8, 0x7ff8000000000000n, true);
    else view.setFloat64(i * 8, value + 0, true);
  });
  return new Uint8Array(view.buffer);
}

export function vectorFromBytes(bytes: Uint8Array): Float64Array {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return Float64Array.from({ length: bytes.length >>> 3 }, (_, i) => view.getFloat64(i * 8, true));
}

export function windowSeconds({ sensor_start_time, sensor_end_time }: CountSettings): number {
  return sensor_end_time - sensor_start_time;
}

/** The customary limit of a good match between a modelled and a counted hourly flow. */
export const GOOD_GEH = 5;

/** Flows with rounding noise below zero set to 0, or the index of the first that is no flow at all. */
export function feasibleFlows(vector: Float64Array): { flows: Float64Array } | { offender: number } {
  let offender = vector.findIndex((flow) => !Number.isFinite(flow));
  if (offender < 0) {
    const noise = 1e-9 * vector.reduce((largest, flow) => Math.max(largest, Math.abs(flow)), 1);
    offender = vector.findIndex((flow) => flow < -noise);
  }
  return offender < 0 ? { flows: vector.map((flow) => Math.max(flow, 0)) } : { offender };
}

/** The root mean squared error over one day's sensors, as a share of their mean count. */
function nrmse({ sensors, counts }: Day, simulated: LinkCounts): number {
  const squares = sum(counts.map((count, i) => (count - (simulated.get(sensors[i]) ?? 0)) ** 2));
  return Math.sqrt(sensors.length * squares) / sum(counts);
}

export function meanNrmse(days: readonly Day[], simulated: LinkCounts): number {
  return mean(days.map((day) => nrmse(day, simulated)));
}

/** GEH is defined on hourly flows, so counts over another window are scaled to an hour. */
export function geh(observed: number, simulated: number, windowSeconds: number): number {
  const total = observed + simulated;
  return total === 0 ? 0 : Math.sqrt(((2 * (observed - simulated) ** 2) / total) * (3600 / windowSeconds));
}

/** The share of readings, one for each sensor on each day, that the simulation matches well. */
function goodShare(days: readonly Day[], simulated: LinkCounts, windowSeconds: number): number {
  const values = days.flatMap(({ sensors, counts }) =>
    sensors.map((sensor, i) => geh(counts[i], simulated.get(sensor) ?? 0, windowSeconds)),
  );
  return values.filter((value) => value < GOOD_GEH).length / values.length;
}

export function dayMetric(day: string): MetricName {
  return `heldout_nrmse_on_${day}`;
}

/** The metrics that follow from the held-out days' own scores. */
export function heldoutMetrics(byDay: readonly number[]): Metrics {
  return {
    heldout_nrmse: mean(byDay),
    heldout_nrmse_min: byDay.reduce((a, b) => Math.min(a, b)),
    heldout_nrmse_max: byDay.reduce((a, b) => Math.max(a, b)),
    n_heldout_dates: byDay.length,
  };
}

interface Panel {
  training: readonly Day[];
  heldout: readonly Day[];
  windowSeconds: number;
}

export function countMetrics(panel: Panel, flows: Float64Array, simulated: LinkCounts): Metrics {
  const { training, heldout, windowSeconds } = panel;
  const byDay = heldout.map((day) => nrmse(day, simulated));
  return {
    od_feasible: 1,
    obs_nrmse: meanNrmse(training, simulated),
    ...heldoutMetrics(byDay),
    obs_geh_under_5: goodShare(training, simulated, windowSeconds),
    heldout_geh_under_5: goodShare(heldout, simulated, windowSeconds),
    total_demand: sum(flows),
    ...Object.fromEntries(heldout.map(({ day }, i) => [dayMetric(day), byDay[i]])),
  };
}

/** The same names as `countMetrics`, with no score. */
export function censoredMetrics(heldoutDays: readonly string[]): Metrics {
  const scores = [
    ...["obs_nrmse", "heldout_nrmse", "heldout_nrmse_min", "heldout_nrmse_max"],
    ...["obs_geh_under_5", "heldout_geh_under_5", "total_demand", ...heldoutDays.map(dayMetric)],
  ];
  return {
    od_feasible: 0,
    ...Object.fromEntries(scores.map((name) => [name, null])),
    n_heldout_dates: heldoutDays.length,
  };
}

/** Each sensor's mean count over the days that have it, and the share of the days that do. */
export interface SensorMeans {
  sensors: string[];
  counts: Float64Array;
  presence: Float64Array;
}

export function sensorMeans(days: readonly Day[]): SensorMeans {
  const readings = new Map<string, number[]>();
  for (const { sensors, counts } of days) {
    sensors.forEach((sensor, i) => {
      getOrInsert(readings, sensor, () => []).push(counts[i]);
    });
  }
  return {
    sensors: [...readings.keys()],
    counts: Float64Array.from(readings.values(), mean),
    presence: Float64Array.from(readings.values(), (values) => values.length / days.length),
  };
}
