// `inputs` and `simulate`: what a solver is given and what it gets back, as files, for work outside a build.
import { join } from "node:path";
import { InputError } from "../base/errors.ts";
import { countRuns } from "../base/progress.ts";
import { openTrials } from "../certify/equilibrium/trial.ts";
import type { Workspace } from "../certify/workspace.ts";
import { engineNamed, roleNames } from "../engines/registry.ts";
import { Dependencies } from "../fetch/dependencies.ts";
import type { Toolchains } from "../fetch/toolchain.ts";
import { Sources } from "../formats/sources.ts";
import { readDocument } from "../scenario/document.ts";
import { locateScenario } from "../scenario/locate.ts";
import {
  instanceTables,
  observe,
  SIMULATION_TABLES,
  type Observation,
  type Tables,
} from "../solvers/tables.ts";
import { OutputFolder } from "../store/output.ts";
import { retryOnDamage } from "../store/retry.ts";
import { withStore } from "../store/store.ts";
import { drawnDay } from "../substrate/draws.ts";
import { methodOf } from "../substrate/method.ts";
import type { Submission } from "../substrate/types.ts";
import { Builder } from "./builder.ts";
import { loadInstance, readRoutes, type PlansTarget } from "./equilibrium.ts";
import { checkOptions, type RunOptions } from "./options.ts";

export interface InputsOptions extends RunOptions {
  /** The folder to write to. It is made if need be. */
  output: string;
}

export interface SimulateOptions extends InputsOptions {
  /** A file in any format that `build` takes, or the plans themselves. */
  plans: string | Submission;
  /** Simulate the ordinary day of this seed, in place of the exact departures. */
  draw?: number;
}

export interface Inputs {
  scenario: string;
  instance_hash: string;
  /** The paths written. */
  files: string[];
  /** The engine processes that this call started. */
  engine_runs: number;
}

/** Its gap is that of this one day, and no certificate's score. */
export interface Simulated extends Inputs, Omit<Observation, "tables"> {
  n_agents: number;
  n_arrived: number;
}

const MAX_DRAW = 2 ** 31 - 1;

/** Writes an equilibrium scenario's network, turns and agents, as tables and as its engine's files. Nothing is simulated. */
export function inputs(scenario: string, options: InputsOptions): Promise<Inputs> {
  return withScenario(scenario, options, async ({ instance, workspace, toolchains }) => {
    const files = await engineNamed(instance.settings.engine).userFiles(
      instance,
      toolchains,
      workspace.runner,
    );
    const tables = instanceTables(instance);
    for (const [name, content] of Object.entries(files)) tables[name] = content.chunks();
    return { tables };
  });
}

/** Drives plans once, under the scenario's own `seed`, and writes what happened. It leaves no certificate. */
export async function simulate(scenario: string, options: SimulateOptions): Promise<Simulated> {
  const { plans, draw } = options;
  if (!plans) throw new InputError("Name the plans to simulate with --plans.");
  if (draw !== undefined && !(Number.isInteger(draw) && draw >= 1 && draw <= MAX_DRAW))
    throw new InputError(`--draw is a whole number from 1 to ${MAX_DRAW}.`);
  return withScenario(
    scenario,
    options,
    async ({ instance, importedTrips, workspace, toolchains, folder }) => {
      if (draw !== undefined && !methodOf(instance.settings).draws)
        throw new InputError("The published profile has no draws. Leave out --draw.");
      folder.check(SIMULATION_TABLES);
      const oneSeed = { ...instance, settings: { ...instance.settings, seed_list: [] } };
      const [routes] = await readRoutes(
        "--plans",
        plans,
        { instance: oneSeed, importedTrips },
        new Sources(),
      );
      const trial = (await openTrials(workspace, instance, await toolchains())).find(
        ({ primary }) => primary,
      )!;
      const day = draw === undefined ? trial.instance : drawnDay(trial.instance, draw);
      workspace.progress({ type: "expect", runs: 1 });
      const step = (await trial.simulator()).replay(routes, day);
      const { value: trace } = await workspace.runner.run({ ...step, label: "simulate" });
      return {
        n_agents: trace.arrival.length,
        n_arrived: trace.arrival.filter((time) => !Number.isNaN(time)).length,
        ...(await observe(workspace, instance, { day, routes, trace }, { bestResponses: true })),
      };
    },
  );
}

interface Opened extends PlansTarget {
  workspace: Workspace;
  /** Fetched on first use. */
  toolchains: () => Promise<Toolchains>;
  folder: OutputFolder;
}

/** Loads a scenario for `work`, and writes the tables that it gives. */
function withScenario<T extends { tables: Tables }>(
  scenario: string,
  options: InputsOptions,
  work: (opened: Opened) => Promise<T>,
): Promise<Inputs & Omit<T, "tables">> {
  return withStore(options, async (store) => {
    checkOptions(options);
    if (!options.output) throw new InputError("Name a folder to write to with -o.");
    const sources = new Sources();
    const document = await readDocument(sources, locateScenario(scenario));
    if (document.task !== "equilibrium") {
      const what = document.task === "study" ? "a study" : "a count task, which has no agents or plans";
      throw new InputError(`${scenario} is ${what}. Name an equilibrium scenario.`);
    }
    const dependencies = new Dependencies(store, options, roleNames());
    const { instance, importedTrips, needs, name, hash } = await loadInstance(
      document,
      sources,
      dependencies,
    );
    const folder = new OutputFolder(options.output, Object.keys(await sources.seen()));
    const toolchains = (): Promise<Toolchains> => dependencies.toolchains(needs.roles);

    store.hold();
    const builder = new Builder(store, options);
    const { progress, runs } = countRuns(store.progress);
    return retryOnDamage(store, async () => {
      // A runner remembers its runs, damaged or not, so each try has a new one.
      const workspace = builder.workspace("use", progress);
      const { tables, ...rest } = await work({ instance, importedTrips, workspace, toolchains, folder });
      await folder.write(tables);
      const files = Object.keys(tables).map((file) => join(options.output, file));
      return { scenario: name, instance_hash: hash, files, ...rest, engine_runs: runs() };
    }).finally(() => builder.close());
  });
}
