import { CheckError, FaultError } from "../base/errors.ts";
import { execute, type Execution, type RunnerOptions } from "../exec/execute.ts";
import { firstDifference } from "../exec/first-difference.ts";
import { ActionRunner } from "../exec/runner.ts";
import {
  actionSchema,
  openRun,
  runNodeOf,
  type Action,
  type ActionNode,
  type RunDigest,
  type Step,
} from "../exec/step.ts";
import { digestOf } from "../hash/digest.ts";
import { canonicalJson } from "../hash/json.ts";
import { DamagedObject } from "../store/objects.ts";
import { fieldChanges } from "./diff/fields.ts";
import type { Evidence } from "./evidence.ts";

/** Finds each run in the record, by the digest of the action that the instance and the plans call for. */
export class RecordedRunner extends ActionRunner {
  constructor(private readonly evidence: Evidence) {
    super();
  }

  protected async obtain(step: Step<unknown>, action: Action): Promise<Execution> {
    const recorded = await recordedRun(this.evidence, step, action);
    if (recorded) return recorded;
    const which = action.node.attempt === 0 ? step.label : `${step.label}, run ${action.node.attempt}`;
    throw new CheckError(`it lacks the engine run "${which}"${nearestAction(this.evidence, action.node)}.`);
  }
}

/** Runs everything with no cache, and holds each result against the record's, where it has one. */
export class ReplayingRunner extends ActionRunner {
  started = 0;
  /** One difference settles the audit, so it stops the other runs, which may be long. */
  readonly #settled = new AbortController();
  readonly #options: RunnerOptions;

  constructor(
    private readonly evidence: Evidence,
    options: RunnerOptions,
  ) {
    super();
    const signal = AbortSignal.any([this.#settled.signal, ...(options.signal ? [options.signal] : [])]);
    this.#options = { ...options, signal };
  }

  protected async obtain(step: Step<unknown>, action: Action): Promise<Execution> {
    this.started++;
    const execution = await execute(this.#options, step, action);
    if (execution.outcome === "late") {
      throw new FaultError(
        `${step.label} outran its deadline of ${step.deadlineSeconds} s here. Try a quieter machine, or fewer --jobs.`,
      );
    }
    const recorded = await recordedRun(this.evidence, step, action);
    if (!recorded || recorded.run === execution.run) return execution;
    const difference =
      recorded.outcome === "done" && execution.outcome === "done"
        ? await firstDifference(recorded.outputs, execution.outputs)
        : `the record has exit code ${exitCodeOf(recorded)}, and it exited ${exitCodeOf(execution)}`;
    this.#settled.abort(
      new CheckError(`the engine does not give the recorded output for "${step.label}": ${difference}`),
    );
    throw this.#settled.signal.reason;
  }
}

type Ended = Exclude<Execution, { outcome: "late" }>;

function exitCodeOf(execution: Ended): number {
  return execution.outcome === "done" ? 0 : execution.exitCode;
}

async function recordedRun(
  { source, reached }: Evidence,
  step: Step<unknown>,
  action: Action,
): Promise<Ended | undefined> {
  const run = reached.find(({ node }) => node?.kind === "run" && node.links?.action === action.digest)
    ?.digest as RunDigest | undefined;
  if (!run) return undefined;
  const { node, outputs } = await openRun(source, run);
  const exitCode = node.exit_code;
  const kept = exitCode === 0 ? action.node.outputs : [];
  if (
    JSON.stringify(Object.keys(outputs).sort()) !== JSON.stringify(kept) ||
    digestOf(canonicalJson(runNodeOf(action.digest, exitCode, outputs))) !== run
  ) {
    throw new DamagedObject(run, `is not what a run of "${step.label}" leaves`);
  }
  if (exitCode === 0) return { outcome: "done", run, outputs };
  return { outcome: "crashed", run, exitCode, cause: `the engine exited ${exitCode}` };
}

/** How the most similar recorded action differs from the one that is wanted, to end a sentence with. */
function nearestAction({ reached }: Evidence, wanted: ActionNode): string {
  const [nearest] = reached
    .flatMap(({ node }) => (node?.kind === "action" && actionSchema.safeParse(node).data) || [])
    .map((recorded) => fieldChanges(recorded, wanted).map(({ key }) => key))
    .sort((a, b) => a.length - b.length);
  if (!nearest?.length) return "";
  if (nearest.join() === "attempt") return ". The two replays must be separate runs, and it has only one";
  const words = nearest.map((key) =>
    key.replace(/^inputs\./, "input ").replace(/^toolchains\.(.*)/, "$1 toolchain"),
  );
  return ` that its instance, plans and toolchains call for. The nearest that it has differs in: ${words.slice(0, 6).join(", ")}`;
}
