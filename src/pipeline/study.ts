// A study builds each of its cells as a lone build would, side by side in one workspace.
import { dirname } from "node:path";
import pLimit from "p-limit";
import { allDone, lazy } from "../base/async.ts";
import { CheckError, gravest, InputError, TabenchError } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { counted, quoted } from "../base/text.ts";
import {
  cellName,
  certifyStudy,
  instanceName,
  studyHash,
  type Cell,
  type StudyNotesNode,
} from "../certify/study.ts";
import type { Workspace } from "../certify/workspace.ts";
import type { Dependencies } from "../fetch/dependencies.ts";
import type { Sources } from "../formats/sources.ts";
import { rowsOf, type StudyRow } from "../results/study/summary.ts";
import { nameOfFile } from "../scenario/defaults.ts";
import type { ScenarioDocument } from "../scenario/document.ts";
import { readVariants, refuseTooManyCells, type Variant } from "../scenario/study.ts";
import { DamagedObject, putNode } from "../store/objects.ts";
import { studyKeys, type StudyKeys } from "./request-schema.ts";
import { checkLabel, commandOf, labelsOf, REQUEST_OPTIONS, requestOf, type BuildRequest } from "./request.ts";
import { allNeeds, withPrefix, type Built, type EarlyCensor, type Loaded, type Task } from "./task.ts";

interface Entrant {
  label: string;
  request: BuildRequest;
  task: ScenarioDocument["task"];
  only?: string[];
  /** `file:line`. */
  where: string;
}

/** One scenario under one combination of values. It holds no network or agents, so a study can keep all of these. */
interface Instance extends Pick<Cell, "scenario" | "varied">, Pick<Loaded, "hash" | "needs"> {
  entrants: Entrant[];
  load: () => Promise<Loaded>;
}

/** `taskOf` gives the task of each scenario that the study names. */
export function study(taskOf: (document: ScenarioDocument) => Promise<Task>): Task {
  return {
    async needs(document, sources) {
      const variants = await readVariants(document, sources);
      return allNeeds(
        await allDone(
          variants.map(async ({ document }) => (await taskOf(document)).needs(document, sources)),
        ),
      );
    },
    load: (document, sources, dependencies) => loadStudy(document, taskOf, sources, dependencies),
  };
}

/** Checks every cell, so that no mistake is found after hours of simulation. Each instance is then let go. */
async function loadStudy(
  document: ScenarioDocument,
  taskOf: (document: ScenarioDocument) => Promise<Task>,
  sources: Sources,
  dependencies: Dependencies,
): Promise<Loaded> {
  const keys = document.parse(studyKeys);
  const name = keys.name ?? nameOfFile(document.path);
  const everyone = await entrantsOf(keys, document);
  const instances: Instance[] = [];
  const known = new Set(keys.scenarios);
  let censor: EarlyCensor | null = null;
  for (const variant of await readVariants(document, sources)) {
    const { index, varied } = variant;
    const load = async (): Promise<Loaded> =>
      (await taskOf(variant.document)).load(variant.document, sources, dependencies);
    const written = keys.scenarios[index];
    const loaded = await load().catch(
      blame(document.where("scenarios", index), { scenario: written, varied }),
    );
    const { name: scenario, hash, needs } = loaded;
    known.add(scenario);
    const entrants = everyone.filter((entrant) => enters(entrant, variant, [scenario, written]));
    const instance = { scenario, varied, hash, needs, entrants, load };
    refuseRepeats(instance, instances, document.where("scenarios", index));
    instances.push(instance);
    refuseTooManyCells(document, instances.flatMap(({ entrants }) => entrants).length);
    for (const { label, request, where } of entrants) {
      const found = await (await loaded.enter(request).catch(blame(where, instance))).censor();
      censor ??= found && { ...found, message: `${cellName({ ...instance, label })}: ${found.message}` };
    }
  }
  refuseIdle(everyone, instances, known, document);

  const cells = instances.flatMap((instance) =>
    instance.entrants.map(({ label }) => cellName({ ...instance, label })),
  );
  const program = everyone.find(({ request }) => commandOf(request.solver ?? request.estimator));
  return {
    name,
    hash: studyHash(instances.map(({ hash }) => hash)),
    needs: allNeeds(instances.map(({ needs }) => needs)),
    enter: ({ programs = true }) =>
      program && !programs
        ? Promise.reject(
            new CheckError(
              `${program.where} names a program, which only a build may run. Read it, run \`tabench build\` yourself, and audit the result`,
            ),
          )
        : Promise.resolve({
            cells,
            censor: () => Promise.resolve(censor),
            build: (workspace) => buildStudy(name, instances, workspace, dirname(document.path)),
          }),
  };
}

/** Says where in the study a mistake comes from. */
function blame(where: string, instance: Pick<Cell, "scenario" | "varied">): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof InputError)) throw error;
    const message = `${error.message}\nThat is for ${instanceName(instance)}.`;
    throw new InputError(
      error.message.startsWith(where.replace(/\d+$/, "")) ? message : `${where}: ${message}`,
    );
  };
}

function entrantsOf(keys: StudyKeys, document: ScenarioDocument): Promise<Entrant[]> {
  const { iterations, maxGap, budget } = requestOf(keys, { spelling: "key" });
  return allDone(
    keys.entrants.map(async (written, index): Promise<Entrant> => {
      const where = document.where("entrants", index);
      const own = requestOf(written, { spelling: "key", locate: (path) => document.resolve(path) });
      const { plans, solver, od, estimator } = own;
      const given = REQUEST_OPTIONS.filter(({ name, task }) => task && own[name] !== undefined);
      const other = given.find(({ task }) => task !== given[0].task);
      if ((plans ?? solver ?? od ?? estimator) === undefined)
        throw new InputError(`${where}: this entrant names no solver, plans, estimator or od. Give it one.`);
      if (other) {
        throw new InputError(
          `${where}: ${given[0].key} is for equilibrium scenarios, and ${other.key} for count tasks. Remove one.`,
        );
      }
      const defaults = solver ? { iterations, maxGap } : estimator ? { budget } : {};
      try {
        const { label, file } = await labelsOf(own, dirname(document.path));
        const program = commandOf(solver ?? estimator) !== undefined;
        // A command may hold a secret, so it is never a label.
        const named = label ?? file ?? (program ? undefined : (solver ?? estimator));
        if (named === undefined)
          throw new InputError(
            "its command names no file that exists, to call it by. A path is relative to the study's file. Give it a label if it needs no file.",
          );
        checkLabel(named, "a label");
        const request = { ...defaults, ...own };
        return { label: named, request, task: given[0].task!, only: written.only, where };
      } catch (error) {
        throw error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
      }
    }),
  );
}

/** Whether an entrant runs on a variant. `only` may give the scenario's own name, or the study's word for it. */
function enters({ task, only }: Entrant, { document }: Variant, names: string[]): boolean {
  return task === document.task && (only?.some((name) => names.includes(name)) ?? true);
}

function refuseRepeats(instance: Instance, earlier: readonly Instance[], where: string): void {
  if (earlier.some((other) => instanceName(other) === instanceName(instance))) {
    throw new InputError(
      `${where}: two scenarios are named ${quoted(instance.scenario)}. Remove one, or give it another name.`,
    );
  }
  const labels = instance.entrants.map(({ label }) => label);
  const second = instance.entrants.find(({ label }, i) => labels.indexOf(label) !== i);
  if (!second) return;
  throw new InputError(
    `${second.where}: two entrants on ${instance.scenario} are called ${quoted(second.label)}. Give this one a label of its own.`,
  );
}

/** Refuses an entrant or a scenario with no cell, which would otherwise be missing from the table without a word. */
function refuseIdle(
  everyone: readonly Entrant[],
  instances: readonly Instance[],
  known: ReadonlySet<string>,
  document: ScenarioDocument,
): void {
  for (const entrant of everyone) {
    const { only, where, task } = entrant;
    const unknown = only?.find((name) => !known.has(name));
    if (unknown !== undefined) {
      const names = [...new Set(instances.map(({ scenario }) => scenario))];
      throw new InputError(
        `${where}: only names ${quoted(unknown)}, which is none of the study's scenarios.${didYouMean(unknown, names)} They are: ${names.join(", ")}.`,
      );
    }
    if (instances.some(({ entrants }) => entrants.includes(entrant))) continue;
    const kind = task === "counts" ? "count tasks" : "equilibrium scenarios";
    throw new InputError(
      `${where}: this entrant is for ${kind}, and has none to run on. Add one, or remove it.`,
    );
  }
  const empty = instances.find(({ entrants }) => entrants.length === 0);
  if (!empty) return;
  throw new InputError(
    `${document.where("scenarios")}: no entrant is for ${quoted(empty.scenario)}. Add one, or remove the scenario.`,
  );
}

type Outcome = Cell & (Omit<Built, "simulations"> | { error: TabenchError });

async function buildStudy(
  name: string,
  instances: readonly Instance[],
  workspace: Workspace,
  folder: string,
): Promise<Built> {
  const { objects, jobs, progress, signal } = workspace;
  // Cells start in order, and only those under way hold their instance, so memory depends on --jobs alone.
  const admit = pLimit(jobs.count);
  const outcomes = await allDone(
    instances.flatMap(({ scenario, varied, entrants, load }) => {
      const loaded = lazy(load);
      return entrants.map(({ label, request }) =>
        admit(async (): Promise<Outcome> => {
          signal?.throwIfAborted();
          const cell = { scenario, varied, label, simulations: null };
          try {
            const entry = await (await loaded()).enter(request);
            const built = await entry.build(workspaceOf(cellName(cell), workspace, folder), workspace);
            return { ...cell, ...built, simulations: built.simulations ?? null };
          } catch (error) {
            // Damage to the store is mended by another try at the whole build.
            if (!(error instanceof TabenchError) || error instanceof DamagedObject || signal?.aborted)
              throw error;
            progress({ type: "warning", message: `${cellName(cell)} failed; the other cells go on` });
            return { ...cell, error };
          }
        }),
      );
    }),
  );
  const built = outcomes.flatMap((outcome) => ("error" in outcome ? [] : outcome));
  if (built.length < outcomes.length) throw new FailedCells(name, outcomes, await rowsOf(objects, outcomes));
  const links = { cells: built.map(({ notes }) => notes) };
  const holding = (holds: Built["holds"]): boolean => built.some((cell) => cell.holds === holds);
  return {
    certificate: await certifyStudy(objects, name, built),
    notes: await putNode<StudyNotesNode>(objects, { kind: "study-notes", version: 1, links }),
    holds: (["never", "once"] as const).find(holding) ?? "always",
  };
}

/** The study's workspace, with its progress under a cell's name. */
function workspaceOf(name: string, workspace: Workspace, commandFolder: string): Workspace {
  const { runner, progress } = workspace;
  return {
    ...workspace,
    commandFolder,
    progress: withPrefix(name, progress),
    runner: {
      run: (step) => runner.run({ ...step, label: `${name}: ${step.label}` }),
      replay: (step, options) => runner.replay({ ...step, label: `${name}: ${step.label}` }, options),
    },
  };
}

class FailedCells extends TabenchError {
  override readonly name: string = "FailedCells";
  readonly exitCode: TabenchError["exitCode"];
  override readonly fields: { rows: StudyRow[] };

  constructor(study: string, outcomes: readonly Outcome[], rows: StudyRow[]) {
    const failed = outcomes.flatMap((outcome) => ("error" in outcome ? outcome : []));
    super(
      [
        `${failed.length} of ${counted(outcomes.length, "cell")} failed, so ${study} has no certificate. ` +
          "Finished steps are kept for the next build.",
        ...failed.map((cell) => {
          // A message about an engine run has the cell's name already.
          const [prefix, { message }] = [`${cellName(cell)}: `, cell.error];
          return (prefix + message.replace(prefix, "")).replace(/^/gm, "  ");
        }),
      ].join("\n"),
    );
    this.exitCode = gravest(failed.map(({ error }) => error.exitCode))!;
    this.fields = { rows };
  }
}
