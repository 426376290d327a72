import { allDone } from "../../base/async.ts";
import { FaultError, InputError } from "../../base/errors.ts";
import type { Digest } from "../../hash/digest.ts";
import { putNode } from "../../store/node.ts";
import { getNode } from "../../store/schema.ts";
import { judgeControl } from "../../substrate/control.ts";
import type { Metrics, Settings } from "../../substrate/types.ts";
import type { Built } from "../../pipeline/recipe.ts";
import type { Workspace } from "../workspace.ts";
import { caveatsOf } from "./caveats.ts";
import {
  crossCheckSchema,
  outcomeOf,
  type CertificateNode,
  type ControlNode,
  type PlansOrigin,
  type SolverOrigin,
} from "./nodes.ts";
import type { Curve, NotesNode } from "./notes.ts";
import { evaluateState, type State } from "./state.ts";
import type { Study, Trial } from "./trial.ts";

/** Where plans come from. A build solves or reads them; an audit takes them from the record. */
interface Claim {
  origin: PlansOrigin;
  /** `origin` is the claim's own for the scored state, and the engine's fixed one for the other two. */
  plans(
    state: "scored" | "control" | "converged",
    trial: Trial,
    origin: PlansOrigin,
  ): Promise<{ plans: Digest; curve: Curve }>;
}

/** Makes the certificate. It is a function of the instance, the toolchains, the plans and the engine's runs. */
export async function certify(study: Study, claim: Claim): Promise<Built> {
  const { workspace, instance, engine, toolchains } = study;
  const { objects } = workspace;
  const { settings } = instance;
  const fixed = engine.iterations(settings.profile);
  const solver = (iterations: number): SolverOrigin => ({ source: "solver", iterations, max_gap: null });

  const curves = new Map<Trial, Curve>();
  const scoring = evaluateState(
    study,
    async (trial) => {
      const { plans, curve } = await claim.plans("scored", trial, claim.origin);
      curves.set(trial, curve);
      return plans;
    },
    { exempt: false, scored: true },
    { submitted: claim.origin.source === "submitted" },
  );
  function fixedState(state: "control" | "converged"): Promise<State> {
    const plansOf = async (trial: Trial): Promise<Digest> =>
      (await claim.plans(state, trial, solver(fixed[state]))).plans;
    return evaluateState(study, plansOf, {
      exempt: state === "control" && settings.profile === "standard",
      scored: false,
    });
  }
  // A control that only labels is held against the scored plans, so submitted plans need no solve.
  const scoredIsConverged =
    settings.separation_factor === null ||
    (claim.origin.source === "solver" &&
      claim.origin.iterations === fixed.converged &&
      claim.origin.max_gap === null);
  const states = await allDone([
    scoring,
    fixedState("control"),
    scoredIsConverged ? scoring : fixedState("converged"),
  ]);
  const [scored, control, converged] = states;
  const controlNode = negativeControl(settings, control, converged);

  const crossChecks = scored.assessments.flatMap(({ links }) => links.cross_check ?? []);
  const certificate: CertificateNode = {
    kind: "certificate",
    version: 1,
    method: "equilibrium",
    name: settings.name,
    instance_hash: instance.hash,
    status: scored.censor ? "censored" : "certified",
    plans: claim.origin,
    metrics: {
      ...scored.node.metrics,
      ...(scored.censor ? {} : await crossCheckMetrics(workspace, crossChecks)),
    },
    caveats: caveatsOf(study, claim.origin, scored),
    links: {
      instance: study.digest,
      scored: scored.digest,
      cross_checks: crossChecks,
      control: await putNode(objects, controlNode),
      toolchains: Object.fromEntries(engine.roles.map(({ name }) => [name, toolchains[name].digest])),
    },
  };
  const [digest, notes] = await allDone([
    putNode(objects, certificate),
    putNode(objects, notesOf(study, scored, curves)),
  ]);
  const holds = censoredBy("deadline", scored)
    ? "never"
    : states.some((state) => censoredBy("crash", state))
      ? "once"
      : "always";
  return { certificate: digest, notes, holds };
}

/** An instance on which bad plans score like good ones proves nothing. */
function negativeControl(settings: Settings, control: State, converged: State): ControlNode {
  const required = settings.separation_factor !== null;
  if (censoredBy("deadline", control) || (required && censoredBy("deadline", converged))) {
    throw new FaultError(
      `a replay for the negative control outran replay_deadline_s (${settings.replay_deadline_s} s). ` +
        "Try a quieter machine, fewer --jobs or a longer deadline.",
    );
  }
  const { label, ...verdict } = judgeControl(settings, outcomeOf(control.node), outcomeOf(converged.node));
  const links = { control: control.digest, converged: converged.digest };
  if (required && !verdict.separates) {
    const censor = control.censor ?? converged.censor;
    const remedy = censor
      ? `${censor.message} ${censor.advice}`
      : "Bad plans score too much like good ones here. Use an instance where the choice of route decides the congestion.";
    throw new RefusedInstance(
      `${settings.name} is refused by the negative control: ${label.replace(/\.?$/, ".")} ${remedy}`,
      { status: "refused", control: verdict, evidence: links },
    );
  }
  return { kind: "control", version: 1, ...verdict, links };
}

class RefusedInstance extends InputError {
  constructor(
    message: string,
    override readonly fields: Record<string, unknown>,
  ) {
    super(message);
  }
}

function censoredBy(gate: "deadline" | "crash", state: State): boolean {
  return state.assessments.some(({ censor }) => censor?.gate === gate);
}

async function crossCheckMetrics({ objects }: Workspace, digests: Digest[]): Promise<Metrics> {
  const checks = await allDone(digests.map((digest) => getNode(objects, digest, crossCheckSchema)));
  return {
    r3_mean_s: checks.reduce((sum, check) => sum + check.r3_mean_s, 0) / checks.length,
    r3_max_s: Math.max(...checks.map((check) => check.r3_max_s)),
  };
}

function notesOf({ instance, trials }: Study, { assessments }: State, curves: Map<Trial, Curve>): NotesNode {
  const seeds = trials.map((trial, i) => {
    const { censor } = assessments[i];
    const explained = censor && { message: censor.message, advice: censor.advice };
    return { seed: trial.instance.settings.seed, censor: explained, curve: curves.get(trial)! };
  });
  const own = seeds.findIndex(({ seed }) => seed === instance.settings.seed);
  return { kind: "equilibrium-notes", version: 1, seeds, blobs: assessments[own].blobs };
}
