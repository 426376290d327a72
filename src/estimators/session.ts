import pLimit from "p-limit";
import { allDone } from "../base/async.ts";
import type { AssumedRoute } from "../engines/sumo/counts/free-flow.ts";
import {
  meanNrmse,
  sensorMeans,
  type LinkCounts,
  type SensorMeans,
  type TrainingTask,
} from "../substrate/counts/task.ts";

/** A demand vector and how its simulation fits the training days. */
interface TriedFlows {
  flows: Float64Array;
  /** The counts are of the training sensors alone, because even the names of the others are held out. */
  counts: Float64Array;
  nrmse: number;
}

/** Proposes one flow for each of the task's pairs. */
export type Estimator = (session: Session) => Promise<Float64Array>;

interface Simulator {
  /** `number` counts the session's simulations from 1. */
  simulate(flows: Float64Array, number: number): Promise<LinkCounts>;
  routes(): Promise<AssumedRoute[][]>;
  jobs: number;
}

/** An estimator's whole view of the world: the training task, and a budget of simulations. */
export class Session {
  /** In the order asked for, whichever finished first. */
  readonly trials: TriedFlows[] = [];
  readonly observed: SensorMeans;

  constructor(
    readonly task: TrainingTask,
    readonly budget: number,
    private readonly simulator: Simulator,
  ) {
    this.observed = sensorMeans(task.training);
  }

  get remaining(): number {
    return this.budget - this.trials.length;
  }

  /** The trial with the least error, and the earliest of equals. There must be one. */
  get best(): TriedFlows {
    return this.trials.reduce((best, trial) => (trial.nrmse < best.nrmse ? trial : best));
  }

  routes(): Promise<AssumedRoute[][]> {
    return this.simulator.routes();
  }

  /** Simulates feasible vectors side by side. Each costs one of the budget, cached or not. */
  async simulate(vectors: readonly Float64Array[]): Promise<TriedFlows[]> {
    if (vectors.length > this.remaining) throw new RangeError("an estimator overspent its budget");
    const limit = pLimit(this.simulator.jobs);
    const first = this.trials.length + 1;
    const trials = await allDone(vectors.map((flows, i) => limit(() => this.#trial(flows, first + i))));
    for (const trial of trials) this.trials.push(trial);
    return trials;
  }

  tried(flows: Float64Array): boolean {
    return this.trials.some((trial) => sameFlows(trial.flows, flows));
  }

  async #trial(flows: Float64Array, number: number): Promise<TriedFlows> {
    const simulated = await this.simulator.simulate(flows, number);
    const counts = Float64Array.from(this.observed.sensors, (sensor) => simulated.get(sensor) ?? 0);
    return { flows, counts, nrmse: meanNrmse(this.task.training, simulated) };
  }
}

export function sameFlows(a: Float64Array, b: Float64Array): boolean {
  return a.every((flow, i) => flow === b[i]);
}
