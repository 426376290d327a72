import { setTimeout as delay } from "node:timers/promises";
import { allDone } from "../base/async.ts";
import { percent } from "../base/text.ts";
import type { Iterate } from "../engines/simulator.ts";
import { Hasher, type Digest } from "../hash/digest.ts";
import type { GraphNode } from "../store/node.ts";
import { checkDemand } from "../substrate/demand-gate.ts";
import type { Submission } from "../substrate/types.ts";
import { judge } from "../certify/equilibrium/judge.ts";
import type { SolverOrigin } from "../certify/equilibrium/nodes.ts";
import type { Curve } from "../certify/equilibrium/notes.ts";
import { storePlans } from "../certify/equilibrium/plans-node.ts";
import type { Study, Trial } from "../certify/equilibrium/trial.ts";

interface Solution extends GraphNode {
  curve: Curve;
  links: { plans: Digest };
}

type Point = Curve[number];

/** Time for the solver's next engine to start, which scoring on the same thread would hold up. */
const HEAD_START_MS = 25;

/** Runs the built-in solver. It is untrusted: its plans are evaluated as anyone's would be. */
export function solve({ engine }: Study, trial: Trial, origin: SolverOrigin): Promise<Solution> {
  const { workspace, instance } = trial;
  return workspace.memo({ step: "solve", on: trial.key, ...origin }, async () => {
    const { profile } = instance.settings;
    const simulator = await trial.simulator();
    workspace.progress({ type: "expect", runs: simulator.solverRuns?.(origin.iterations) ?? 1 });
    const iterates = simulator.solve(origin.iterations);
    const choosing = profile === "standard" && origin.iterations > engine.iterations(profile).control;
    const { plans, curve } = choosing
      ? await keepBest(trial, iterates, origin.max_gap)
      : await keepLast(iterates);
    return {
      kind: "solution",
      version: 1,
      curve,
      links: { plans: await storePlans(workspace.objects, instance, plans) },
    };
  });
}

async function keepLast(iterates: AsyncIterable<Iterate>): Promise<{ plans: Submission; curve: Curve }> {
  let last: Iterate | undefined;
  for await (const iterate of iterates) last = iterate;
  return { plans: await last!.plans(), curve: [] };
}

/** The gap can rise again, so every iteration is scored. If all are censored, the last one stands. */
async function keepBest(
  trial: Trial,
  iterates: AsyncIterable<Iterate>,
  maxGap: number | null,
): Promise<{ plans: Submission; curve: Curve }> {
  const curve: Curve = [];
  let best: { plans: Submission; gap: number } | undefined;
  async function consider(iterate: Iterate): Promise<void> {
    const plans = await iterate.plans();
    const point = await measure(trial, iterate, plans);
    curve.push(point);
    const gap = point.rg_d1 ?? Infinity;
    if (!best || gap < best.gap || best.gap === Infinity) best = { plans, gap };
    const result = point.rg_d1 === null ? `no gap (${point.censored_by} fails)` : `gap ${percent(gap)}`;
    const { seed, seed_list } = trial.instance.settings;
    const which = seed_list.length > 0 ? `seed ${seed}, ` : "";
    trial.workspace.progress({ type: "note", message: `${which}iteration ${point.iteration}: ${result}` });
  }

  const iterator = iterates[Symbol.asyncIterator]();
  for (let next = await iterator.next(); !next.done;) {
    if (maxGap === null) {
      // With no stopping rule, the solver takes its next step while this one is scored.
      [next] = await allDone([iterator.next(), delay(HEAD_START_MS, next.value).then(consider)]);
    } else {
      await consider(next.value);
      if (best!.gap <= maxGap) break;
      next = await iterator.next();
    }
  }
  return { plans: best!.plans, curve };
}

async function measure(trial: Trial, iterate: Iterate, submission: Submission): Promise<Point> {
  const demand = checkDemand(trial.instance, submission);
  if ("censor" in demand) {
    // The walk bound can be tighter than the routes that the solver finds.
    return { iteration: iterate.iteration, rg_d1: null, censored_by: demand.censor.gate };
  }
  const { routes } = demand;
  const { memo, runner } = trial.workspace;
  const bytes = (array: Int32Array): Uint8Array =>
    new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  const driven = new Hasher().update(bytes(routes.start)).update(bytes(routes.items)).digest();
  const { point } = await memo(
    { step: "measure", on: trial.key, driven, iteration: iterate.iteration },
    async () => {
      const trace = await (iterate.trace?.() ??
        runner.run((await trial.simulator()).replay(routes)).then(({ value }) => value));
      const verdict = await judge(trial, { submission, routes, trace }, { exempt: false });
      const outcome =
        "censor" in verdict
          ? { rg_d1: null, censored_by: verdict.censor.gate }
          : { rg_d1: verdict.metrics.rg_d1, censored_by: null };
      return { kind: "measure", version: 1, point: { iteration: iterate.iteration, ...outcome } };
    },
  );
  return point;
}
