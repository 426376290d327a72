import { allDone, mapValues } from "../../base/async.ts";
import { FaultError, InputError } from "../../base/errors.ts";
import { engineNamed } from "../../engines/registry.ts";
import type { Digest } from "../../hash/digest.ts";
import { putNode } from "../../store/objects.ts";
import { getNode } from "../../store/schema.ts";
import { judgeControl } from "../../substrate/control.ts";
import { submissionOf } from "../../substrate/demand-gate.ts";
import { gapBound } from "../../substrate/means.ts";
import { methodOf } from "../../substrate/method.ts";
import type { Metrics } from "../../substrate/metrics.ts";
import type { Settings } from "../../substrate/types.ts";
import { freeFlowRoutes } from "../reroute.ts";
import type { Certified, Workspace } from "../workspace.ts";
import {
  crossCheckSchema,
  outcomeOf,
  type CertificateNode,
  type ControlNode,
  type NotesNode,
  type PlansOrigin,
} from "./nodes.ts";
import { storePlans } from "./plans-node.ts";
import { evaluateState, type Plans, type PlansBySeed, type State } from "./state.ts";
import type { Trial } from "./trial.ts";

/** The plans that a certificate is about. A build solves or reads them; an audit takes them from the record. */
export interface PlanSets {
  origin: PlansOrigin;
  scored: PlansBySeed;
  /** All-or-nothing plans, the bad side of the negative control, unless the method finds its own. */
  control?: PlansBySeed;
  /** The good side, where that is not the scored plans. Only a control that can refuse the instance has its own. */
  converged?: PlansBySeed;
}

/**
 * Makes the certificate. It is a function of the instance, the toolchains, the plans and the engine's runs.
 * The `credits` for its data go in the notes, so a user's own copy of pinned files gives the same certificate.
 */
export async function certify(
  trials: readonly Trial[],
  sets: PlanSets,
  credits: string[] = [],
): Promise<Certified> {
  const primary = trials.find((trial) => trial.primary)!;
  const { workspace, instance, toolchains } = primary;
  const { objects } = workspace;
  const { settings, unscored } = instance.data;
  const { origin } = sets;
  const method = methodOf(settings);

  const submitted = origin.source === "submitted";
  const scoring = evaluateState(trials, sets.scored, "scored", { submitted });
  const states = await allDone([
    scoring,
    evaluateState(trials, method.ownControl ? allOrNothing(trials) : sets.control!, "control"),
    sets.converged ? evaluateState(trials, sets.converged, "converged") : scoring,
  ]);
  const [scored, control, converged] = states;
  const controlNode = negativeControl(settings, control, converged);

  const crossChecks = scored.assessments.flatMap(({ links }) => links.cross_check ?? []);
  const certificate: CertificateNode = {
    kind: "certificate",
    version: method.version,
    method: "equilibrium",
    name: settings.name,
    instance_hash: instance.hash,
    status: scored.censor ? "censored" : "certified",
    plans: origin,
    trips: unscored && { scored: instance.origin.length, ...unscored },
    metrics: {
      ...scored.node.metrics,
      ...(method.draws && !scored.censor && gapBound(settings, scored.node.metrics, control.node.metrics)),
      ...(scored.censor ? {} : await crossCheckMetrics(workspace, crossChecks)),
    },
    caveats: caveatsOf(primary, origin, scored),
    links: {
      instance: primary.digest,
      scored: scored.digest,
      cross_checks: crossChecks,
      control: await putNode(objects, controlNode),
      toolchains: await mapValues(toolchains, ({ digest }) => digest),
    },
  };
  const [digest, notes] = await allDone([
    putNode(objects, certificate),
    putNode(objects, {
      ...notesOf(trials, scored, await Promise.all(sets.scored)),
      ...(credits.length > 0 && { credits }),
    }),
  ]);
  const holds = censoredBy("deadline", scored)
    ? "never"
    : states.some((state) => censoredBy("crash", state))
      ? "once"
      : "always";
  return { certificate: digest, notes, holds };
}

/** Each agent's fastest route on empty roads. It is the same under every seed. */
function allOrNothing(trials: readonly Trial[]): PlansBySeed {
  const [{ workspace, instance, key }] = trials;
  const found = workspace.memo({ step: "control", on: key }, async () => {
    const routes = await workspace.jobs.mainThread(() => freeFlowRoutes(instance));
    const plans = await storePlans(workspace.objects, instance, submissionOf(instance, routes));
    return { kind: "solution", version: 1, links: { plans } };
  });
  return trials.map(async () => ({ digest: (await found).links.plans }));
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
  const { label, ...verdict } = judgeControl(
    settings,
    outcomeOf(control.node),
    outcomeOf(converged.node),
    engineNamed(settings.engine),
  );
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

/** These are fixed labels. src/results has their sentences. */
function caveatsOf({ instance, toolchains }: Trial, origin: PlansOrigin, scored: State): string[] {
  const applies = {
    "unpinned toolchain": Object.values(toolchains).some(({ node }) => node.pin === null),
    "submitted plans": origin.source === "submitted",
    "single seed": instance.settings.seed_list.length === 0 && !methodOf(instance.settings).draws,
    "repeated plans": !scored.censor && scored.node.metrics.rg_d1_ci_lo === null,
  };
  const own = Object.entries(applies).flatMap(([label, holds]) => (holds ? [label] : []));
  return [...new Set([...own, ...scored.evaluations.flatMap(({ caveats }) => caveats)])];
}

function notesOf(trials: readonly Trial[], { assessments }: State, plans: readonly Plans[]): NotesNode {
  const seeds = trials.map((trial, i) => {
    const { censor } = assessments[i];
    const explained = censor && { message: censor.message, advice: censor.advice };
    return { seed: trial.instance.settings.seed, censor: explained, curve: plans[i].curve ?? [] };
  });
  const own = trials.findIndex((trial) => trial.primary);
  return { kind: "equilibrium-notes", version: 1, seeds, blobs: assessments[own].blobs };
}
