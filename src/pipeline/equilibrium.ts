import * as z from "zod";
import { InputError } from "../base/errors.ts";
import { getOrInsert } from "../base/maps.ts";
import { grouped } from "../base/text.ts";
import { certify } from "../certify/equilibrium/certify.ts";
import { completeInstance } from "../certify/equilibrium/complete.ts";
import type { PlansOrigin } from "../certify/equilibrium/nodes.ts";
import { inOrderOfAgents, storePlans } from "../certify/equilibrium/plans-node.ts";
import { openTrials, type Trial } from "../certify/equilibrium/trial.ts";
import type { Workspace } from "../certify/workspace.ts";
import { engineNamed, roleNames } from "../engines/registry.ts";
import type { Dependencies } from "../fetch/dependencies.ts";
import type { Sources } from "../formats/sources.ts";
import { collect, digestOf, type Digest } from "../hash/digest.ts";
import type { ScenarioDocument } from "../scenario/document.ts";
import { importedPins, loadEquilibrium } from "../scenario/equilibrium.ts";
import type { Imported } from "../scenario/import/importer.ts";
import type { Dropped } from "../scenario/import/report.ts";
import { equilibriumKeys } from "../scenario/schema.ts";
import { programSolver } from "../solvers/registry.ts";
import { simulationsOf, solve, solveControl, solverOrigin } from "../solvers/solve.ts";
import type { Solver } from "../solvers/solver.ts";
import { checkDemand } from "../substrate/demand-gate.ts";
import { routesDigest } from "../substrate/draws.ts";
import { InstanceError } from "../substrate/instance-error.ts";
import { methodOf } from "../substrate/method.ts";
import type { Censor, Instance, Routes, Settings, Submission } from "../substrate/types.ts";
import { commandOf, type BuildRequest } from "./request.ts";
import type { Entry, Loaded, Needs, Task } from "./task.ts";

/** What a user's plans are read against. */
export interface PlansTarget extends Pick<Imported, "importedTrips"> {
  instance: Instance;
}

interface Scenario extends Pick<Loaded, "name" | "hash" | "needs">, PlansTarget {
  dropped: Dropped[];
}

export const equilibrium: Task = {
  needs: needsOf,

  async load(document, sources, dependencies) {
    const scenario = await loadInstance(document, sources, dependencies);
    const { name, hash, needs, instance, dropped } = scenario;
    const opened = new WeakMap<Workspace, Promise<Trial[]>>();
    async function open(workspace: Workspace): Promise<Trial[]> {
      for (const { what, count, reason } of dropped) {
        workspace.progress({ type: "note", message: `left out: ${grouped(count)} ${what} (${reason})` });
      }
      return openTrials(workspace, instance, await dependencies.toolchains(needs.roles));
    }
    const trialsIn = (shared: Workspace): Promise<Trial[]> => getOrInsert(opened, shared, () => open(shared));
    const credits = await dependencies.credits(needs.files);
    return { name, hash, needs, enter: (request) => enter(request, scenario, credits, sources, trialsIn) };
  },
};

function needsOf(document: ScenarioDocument): Needs {
  const keys = document.parse(equilibriumKeys);
  return { roles: roleNames(engineNamed(keys.engine)), files: importedPins(keys) };
}

async function enter(
  request: BuildRequest,
  target: PlansTarget,
  credits: string[],
  sources: Sources,
  trialsIn: (shared: Workspace) => Promise<Trial[]>,
): Promise<Entry> {
  const { instance } = target;
  const { plans, solver, startFrom } = request;
  const command = commandOf(solver);
  const program = command === undefined ? undefined : programSolver(instance.settings, command);
  const origin = originOf(request, instance.settings, program);
  const starts = startFrom === undefined ? [] : await readRoutes("--start-from", startFrom, target, sources);
  const submissions = plans === undefined ? [] : await readSubmissions(plans, target, sources);
  if (origin.source === "solver" && starts.length > 0)
    origin.start = digestOf(starts.map(routesDigest).join());
  return {
    censor: () => Promise.resolve(demandCensor(instance, submissions)),

    async build(workspace, shared) {
      const trials = (await trialsIn(shared)).map((trial) => ({ ...trial, workspace }));
      // One submission may stand for every seed.
      const stored = new Map<Submission, Promise<Digest>>();
      const store = (plans: Submission): Promise<Digest> =>
        getOrInsert(stored, plans, () => storePlans(workspace.objects, instance, plans));
      const scored = trials.map(async (trial, i) =>
        origin.source === "solver"
          ? solve(trial, origin, starts[i], program)
          : { digest: await store(submissions[i]) },
      );
      const certified = await certify(trials, { origin, scored, ...solveControl(trials, origin) }, credits);
      return {
        ...certified,
        // A command's text does not fix what its program does.
        holds: program && certified.holds === "always" ? "once" : certified.holds,
        simulations: origin.source === "solver" ? await simulationsOf(scored, origin) : undefined,
      };
    },
  };
}

export async function loadInstance(
  document: ScenarioDocument,
  sources: Sources,
  dependencies: Dependencies,
): Promise<Scenario> {
  const needs = needsOf(document);
  for (const [i, file] of (await dependencies.files(needs.files)).entries()) {
    sources.addPinned(needs.files[i], await collect(file.chunks()));
  }
  const { draft, report, where, importedTrips } = await loadEquilibrium(document, sources);
  const instance = await completeInstance(draft, await dependencies.chosen(needs.roles)).catch(
    (error: unknown) => {
      throw error instanceof InstanceError
        ? new InputError(`${where(error.place)}: ${error.message}`)
        : error;
    },
  );
  const { settings, hash } = instance;
  return { name: settings.name, hash, needs, instance, importedTrips, dropped: report.dropped };
}

/** The censor of the first seed whose plans fail G2, which is the one that a build would report. */
function demandCensor(instance: Instance, submissions: readonly Submission[]): Censor | null {
  for (const submission of new Set(submissions)) {
    const demand = checkDemand(instance, inOrderOfAgents(instance, submission));
    if ("censor" in demand) return demand.censor;
  }
  return null;
}

/** Where a request's plans come from, as the certificate records it. */
function originOf(request: BuildRequest, settings: Settings, program?: Solver): PlansOrigin {
  const { plans, solver, startFrom, iterations, maxGap } = request;
  if (maxGap !== undefined && !(maxGap >= 0 && maxGap <= 1)) {
    throw new InputError("--max-gap is a share from 0 to 1. For 2%, write 0.02.");
  }
  if (startFrom !== undefined && settings.profile === "published") {
    throw new InputError(
      "The published profile's solver always starts from empty roads. Leave out --start-from.",
    );
  }
  if (plans === undefined) return solverOrigin(settings, request, program);
  const needless = Object.entries({ solver, "start-from": startFrom, iterations }).find(
    ([, value]) => value !== undefined,
  );
  if (needless) throw new InputError(`--plans replaces the solver, so leave out --${needless[0]}.`);
  return { source: "submitted" };
}

const numbers = z.array(z.number());
const submissionSchema = z
  .object({
    agent: z.array(z.string()),
    depart: numbers,
    route: z.array(z.array(z.string())),
    experienced: z.object({ arrival: numbers, time: numbers, delay: numbers }).optional(),
  })
  .refine(
    ({ agent, depart, route, experienced }) =>
      [depart, route, ...Object.values(experienced ?? {})].every((column) => column.length === agent.length),
    "its arrays must all have one entry for each agent",
  );

/**
 * The user's plans: one submission for each seed that the instance runs. Where scores come from draws, one set of
 * plans may stand for every seed, since each seed still gives it another day.
 */
async function readSubmissions(
  plans: NonNullable<BuildRequest["plans"]>,
  { instance, importedTrips }: PlansTarget,
  sources: Sources,
): Promise<Submission[]> {
  const seeds = instance.settings.seed_list;
  const wanted = Math.max(seeds.length, 1);
  const oneWillDo = seeds.length === 0 || methodOf(instance.settings).draws;
  const forEverySeed = (one: Submission): Submission[] => new Array<Submission>(wanted).fill(one);
  if (typeof plans === "string") {
    const { readPlans, readSeedPlans } = await import("../scenario/plans.ts");
    const bySeed = seeds.length > 0 && (!oneWillDo || (await sources.list(plans)) !== undefined);
    return bySeed
      ? readSeedPlans(sources, plans, instance, importedTrips)
      : forEverySeed(await readPlans(sources, plans, instance, importedTrips));
  }
  const given = Array.isArray(plans) ? plans : [plans];
  const shared = oneWillDo && given.length === 1;
  if (!shared && given.length !== wanted) {
    throw new InputError(
      `plans: give one submission for each seed, in the order of seed_list: ${wanted}, not ${given.length}.`,
    );
  }
  for (const submission of given) {
    const issue = submissionSchema.safeParse(submission).error?.issues[0];
    if (issue) throw new InputError(`${["plans", ...issue.path].join(".")}: ${issue.message}.`);
  }
  return shared ? forEverySeed(given[0]) : given;
}

/** Plans that are to be driven and not certified. They must be sound, so what G2 would censor is refused. */
export async function readRoutes(
  flag: string,
  plans: NonNullable<BuildRequest["plans"]>,
  target: PlansTarget,
  sources: Sources,
): Promise<Routes[]> {
  const checked = new Map<Submission, ReturnType<typeof checkDemand>>();
  return (await readSubmissions(plans, target, sources)).map((submission) => {
    const demand = getOrInsert(checked, submission, () => checkDemand(target.instance, submission));
    if ("routes" in demand) return demand.routes;
    throw new InputError(`${flag}: ${demand.censor.message} ${demand.censor.advice}`);
  });
}
