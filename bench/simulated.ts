// Real SUMO replays of the built-in solver's plans, for measuring what reads them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { completeInstance } from "../src/certify/equilibrium/complete.ts";
import { openSite } from "../src/pipeline/site.ts";
import { engineNamed, roleNames } from "../src/engines/registry.ts";
import { CachingRunner } from "../src/exec/runner.ts";
import { Dependencies } from "../src/fetch/dependencies.ts";
import { Sources } from "../src/formats/sources.ts";
import { readDocument } from "../src/scenario/document.ts";
import { loadEquilibrium } from "../src/scenario/equilibrium.ts";
import { withStore } from "../src/store/store.ts";
import { checkDemand } from "../src/substrate/demand-gate.ts";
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
    const simulator = await engine.open(instance, toolchains, new CachingRunner(openSite(store, {})));
    const states: Simulated[] = [];
    for await (const iterate of simulator.solve(iterations)) {
      const demand = checkDemand(instance, await iterate.plans());
      if ("censor" in demand) throw new Error(demand.censor.message);
      states.push({ instance, routes: demand.routes, trace: await iterate.trace!() });
    }
    return states;
  });
}
