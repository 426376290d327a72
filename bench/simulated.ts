// Real SUMO replays of the built-in solver's plans, for measuring what reads them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openTrials, type Trial } from "../src/certify/equilibrium/trial.ts";
import { noMemo } from "../src/certify/workspace.ts";
import { roleNames } from "../src/engines/registry.ts";
import type { Outputs, Step } from "../src/exec/step.ts";
import { Dependencies } from "../src/fetch/dependencies.ts";
import { Sources } from "../src/formats/sources.ts";
import { Builder } from "../src/pipeline/builder.ts";
import { loadInstance } from "../src/pipeline/equilibrium.ts";
import { readDocument } from "../src/scenario/document.ts";
import { solve, solverOrigin } from "../src/solvers/solve.ts";
import { withStore } from "../src/store/store.ts";
import type { Instance, Routes, Trace } from "../src/substrate/types.ts";
import { scratch } from "./support.ts";

export interface Simulated {
  instance: Instance;
  routes: Routes;
  trace: Trace;
}

/** Opens a scenario file on its engine, with no memos. `toolchains` names added ones, in place of the pins. */
export function withTrial<T>(
  path: string,
  folder: string,
  use: (trial: Trial) => Promise<T>,
  toolchains?: string[],
): Promise<T> {
  return withStore({ store: folder }, async (store) => {
    const sources = new Sources();
    const dependencies = new Dependencies(store, { toolchains }, roleNames());
    const { instance, needs } = await loadInstance(await readDocument(sources, path), sources, dependencies);
    const builder = new Builder(store, {});
    const workspace = { ...builder.workspace("use"), memo: noMemo };
    const [trial] = await openTrials(workspace, instance, await dependencies.toolchains(needs.roles));
    return use(trial).finally(() => builder.close());
  });
}

/** Opens a SUMO scenario with these keys. Set TABENCH_STORE to keep the runs. */
export function withScenario<T>(keys: object, use: (trial: Trial) => Promise<T>): Promise<T> {
  const path = join(scratch(), "scenario.json");
  writeFileSync(path, JSON.stringify({ name: "bench", engine: "eclipse-sumo", ...keys }));
  return withTrial(path, process.env.TABENCH_STORE ?? scratch(), use);
}

/** Each iteration of the standard solver on a scenario's `import` keys. */
export function simulate(imported: object, iterations: number): Promise<Simulated[]> {
  return withScenario({ import: imported }, async (trial) => {
    const simulator = await trial.simulator();
    const states: Simulated[] = [];
    function replay(routes: Routes, day: Instance): Step<Trace> {
      const step = simulator.replay(routes, day);
      async function read(outputs: Outputs): Promise<Trace> {
        const trace = await step.read(outputs);
        states.push({ instance: day, routes, trace });
        return trace;
      }
      return { ...step, read };
    }
    const watched = { ...trial, simulator: () => Promise.resolve({ ...simulator, replay }) };
    await solve(watched, solverOrigin(trial.instance.settings, { iterations }));
    return states;
  });
}
