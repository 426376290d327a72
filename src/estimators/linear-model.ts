import { dot } from "../base/arithmetic.ts";
import { meanNrmse, windowSeconds, type CountSettings } from "../substrate/counts/task.ts";
import { multiply, solveBoundedRidge, type SparseMatrix } from "./bounded-ridge.ts";
import type { Session } from "./session.ts";

/** Counts are nearly linear in demand until roads jam. This model predicts them from the routes, with no simulation. */
export class LinearModel {
  /** A sensor's squared error is weighted by the share of the training days that have a count for it. */
  readonly #weights: Float64Array;
  readonly #weighted: SparseMatrix;

  private constructor(
    private readonly session: Session,
    /** The share of each pair's flow that each training sensor counts. */
    readonly incidence: SparseMatrix,
  ) {
    this.#weights = session.observed.presence.map(Math.sqrt);
    const value = incidence.value.map((share, k) => share * this.#weights[incidence.row[k]]);
    this.#weighted = { ...incidence, value };
  }

  static async of(session: Session): Promise<LinearModel> {
    const { settings } = session.task;
    const inWindow = Math.min(1, windowSeconds(settings) / settings.od_end_time);
    const rowOf = new Map(session.observed.sensors.map((sensor, i) => [sensor, i]));
    const [start, row, value]: number[][] = [[0], [], []];
    for (const routes of await session.routes()) {
      const column = new Map<number, number>();
      for (const { share, edges } of routes) {
        for (const edge of edges) {
          const i = rowOf.get(edge);
          if (i !== undefined) column.set(i, (column.get(i) ?? 0) + share * inWindow);
        }
      }
      for (const [i, share] of column) {
        row.push(i);
        value.push(share);
      }
      start.push(row.length);
    }
    return new LinearModel(session, {
      rows: rowOf.size,
      start: Int32Array.from(start),
      row: Int32Array.from(row),
      value: Float64Array.from(value),
    });
  }

  counts(flows: Float64Array): Float64Array {
    return multiply(this.incidence, flows);
  }

  nrmse(flows: Float64Array): number {
    const { observed, task } = this.session;
    const counts = this.counts(flows);
    return meanNrmse(task.training, new Map(observed.sensors.map((sensor, i) => [sensor, counts[i]])));
  }

  /** The one factor that best fits the prior to the training counts. */
  priorScale(): number {
    const predicted = multiply(this.#weighted, this.session.task.prior);
    const size = dot(predicted, predicted);
    return size === 0 ? 1 : dot(predicted, this.#weigh(this.session.observed.counts)) / size;
  }

  scaledPrior(): Float64Array {
    const scale = this.priorScale();
    return this.session.task.prior.map((flow) => flow * scale);
  }

  /** Whole flows within the bounds that minimise |counts - target|^2 + penalty |flows - centre|^2. */
  fit(target: Float64Array, centre: Float64Array, penalty: number): Float64Array {
    const { settings } = this.session.task;
    const bounds = { lower: settings.od_bound_start, upper: settings.od_bound_end ?? Infinity };
    const problem = { matrix: this.#weighted, target: this.#weigh(target), centre, penalty, ...bounds };
    return wholeFlows(solveBoundedRidge(problem), settings);
  }

  #weigh(counts: Float64Array): Float64Array {
    return counts.map((count, i) => count * this.#weights[i]);
  }
}

export function withinBounds(flows: Float64Array, settings: CountSettings): Float64Array {
  const { od_bound_start, od_bound_end } = settings;
  return flows.map((flow) => Math.min(od_bound_end ?? Infinity, Math.max(od_bound_start, flow)));
}

/** Rounds the flows here, because od2trips would round each fraction up or down at random. */
export function wholeFlows(flows: Float64Array, settings: CountSettings): Float64Array {
  return withinBounds(flows.map(Math.round), settings);
}
