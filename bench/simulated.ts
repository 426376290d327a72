// Real SUMO replays of the built-in solver's plans, for measuring what reads them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { completeInstance } from "../src/certify/equilibrium/complete.ts";
import { openTrials } from "../src/certify/equilibrium/trial.ts";
import { noMemo } from "../src/certify/workspace.ts";
import { engineNamed, roleNames } from "../src/engines/registry.ts";
import { CachingRunner } from "../src/exec/runner.ts";
import type { Outputs, Step } from "../src/exec/step.ts";
import { Dependencies } from "../src/fetch/dependencies.ts";
import { Sources } from "../src/formats/sources.ts";
import { runnerOptionsOf } from "../src/pipeline/builder.ts";
import { readDocument } from "../src/scenario/document.ts";
import { loadEquilibrium } from "../src/scenario/equilibrium.ts";
import { solve, solverOrigin } from "../src/solvers/solve.ts";
import { withStore } from "../src/store/store.ts";
import type { Instance, Routes, Trace } from "../src/substrate/types.ts";
import { scratch } from "./support.ts";

export interface Simulated {
  instance: Instance;
  routes: Routes;
  trace: Trace;
}

/** Each iteration of the standard solver on a scenario's `import` keys. Set TABENCH_STORE to keep the runs. */
export async function simulate(imported: object, iterations: number): Promise<Simulated[]> {
  const path = join(scratch(), "scenario.json");
  writeFileSync(path, JSON.stringify({ name: "bench", engine: "eclipse-sumo", import: imported }));
  const sources = new Sources();
  const { draft } = await loadEquilibrium(await readDocument(sources, path), sources);
  const engine = engineNamed(draft.settings.engine);
  return withStore({ store: process.env.TABENCH_STORE ?? scratch() }, async (store) => {
    const toolchains = await new Dependencies(store, {}, roleNames()).toolchains(roleNames(engine));
    const instance = await completeInstance(draft, toolchains);
    const running = runnerOptionsOf(store, {});
    const runner = new CachingRunner(running);
    const workspace = { objects: store, runner, memo: noMemo, jobs: running.jobs, progress: store.progress };
    const [trial] = await openTrials(workspace, instance, toolchains);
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
    await solve(watched, solverOrigin(instance.settings, { iterations }));
    return states;
  });
}
