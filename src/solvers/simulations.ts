import { allDone } from "../base/async.ts";
import { percent } from "../base/text.ts";
import type { Curve } from "../certify/equilibrium/nodes.ts";
import { judge, type DrivenDay, type Reuse, type Verdict } from "../certify/equilibrium/replay.ts";
import type { Trial } from "../certify/equilibrium/trial.ts";
import { freeFlowRoutes } from "../certify/reroute.ts";
import { submissionOf } from "../substrate/demand-gate.ts";
import { drawnDay, uniform } from "../substrate/draws.ts";
import type { Censor, Routes, Trace } from "../substrate/types.ts";
import type { Brief, Solution } from "./solver.ts";

/** The stream of `uniform` that gives a solver's days their seeds. */
const DAY_SEEDS = -1;

export interface Simulation extends DrivenDay {
  /** Counted from 1. */
  number: number;
  trace: Trace;
}

interface RunOptions {
  exact?: boolean;
  /** Seconds after which a blocked vehicle jumps ahead. A day on which one does has no gap. */
  teleportAfter?: number;
  meanwhile?: () => Promise<unknown>;
}

/** A solver's simulations, counted against its budget, and the curve of their gaps. */
export class Simulations {
  readonly #curve: Curve = [];
  #used = 0;

  constructor(
    private readonly trial: Trial,
    private readonly budget: number,
  ) {
    trial.workspace.progress({ type: "expect", runs: budget });
  }

  get curve(): Curve {
    return this.#curve.toSorted((a, b) => a.iteration - b.iteration);
  }

  get left(): number {
    return this.budget - this.#used;
  }

  /**
   * Drives the routes with the replay's options, on a day like a certificate's draws, or with the `exact` departures.
   * The days follow from the seed and the count alone, so the same solve finds its runs in the cache.
   * `meanwhile` begins once the engine has started, as work on this thread would hold up its start.
   */
  async run(routes: Routes, { exact, teleportAfter, meanwhile }: RunOptions = {}): Promise<Simulation> {
    const { instance, workspace } = this.trial;
    const number = ++this.#used;
    const seed = Math.floor(uniform(instance.settings.seed, DAY_SEEDS, number) * 2 ** 31);
    const day = exact ? instance : drawnDay(instance, seed);
    let onLaunch!: () => void;
    const launched = new Promise<void>((resolve) => (onLaunch = resolve));
    const step = (await this.trial.simulator()).replay(routes, day, teleportAfter);
    const running = workspace.runner.run({ ...step, label: `simulate ${number}/${this.budget}`, onLaunch });
    const [{ value: trace }] = await allDone([running, Promise.race([launched, running]).then(meanwhile)]);
    return { number, day, routes, trace };
  }

  /** Scores a simulation as a certificate would score that day, and adds it to the curve. */
  async score({ number, trace, ...driving }: Simulation, reuse: Reuse = {}): Promise<Verdict> {
    const verdict = await judge(this.trial.workspace, driving, trace, { exempt: false, ...reuse });
    this.record(number, verdict.metrics.rg_d1 ?? null, verdict.censor);
    return verdict;
  }

  /** Adds a simulation to the curve, with its gap or else its censor. */
  record(number: number, gap: number | null, censor: Censor | null): void {
    const { instance, workspace } = this.trial;
    this.#curve.push({ iteration: number, rg_d1: gap, censored_by: censor?.gate ?? null });
    const result = censor ? `no gap (${censor.gate} fails)` : `gap ${percent(gap!)}`;
    const which = instance.settings.seed_list.length > 0 ? `seed ${instance.settings.seed}, ` : "";
    workspace.progress({ type: "note", message: `${which}iteration ${number}: ${result}` });
  }

  solution(routes: Routes): Solution {
    return { plans: submissionOf(this.trial.instance, routes), curve: this.curve, simulations: this.#used };
  }
}

export function firstRoutes({ instance, workspace }: Trial, { start }: Brief): Promise<Routes> {
  return start ? Promise.resolve(start) : workspace.jobs.mainThread(() => freeFlowRoutes(instance));
}
