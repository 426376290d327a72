import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { completeInstance } from "../../src/certify/equilibrium/complete.ts";
import { freeFlowRoutes } from "../../src/certify/reroute.ts";
import { Sources } from "../../src/formats/sources.ts";
import { readDocument } from "../../src/scenario/document.ts";
import { loadEquilibrium } from "../../src/scenario/equilibrium.ts";
import { writePlansCsv } from "../../src/scenario/plans.ts";
import { submissionOf } from "../../src/substrate/demand-gate.ts";
import { buildInstance } from "../../src/substrate/instance.ts";
import { folder, SHARED, tabenchJson, withoutShared } from "../support/harness.ts";
import { shippedPins } from "../support/lock.ts";

test(
  "on a nearly empty Anaheim, fastest routes score near 0 and detours score high",
  { skip: withoutShared },
  async () => {
    const [network, demand] = ["net", "trips"].map((part) =>
      join(SHARED, `networks/anaheim/Anaheim_${part}.tntp`),
    );
    const imported = { format: "tntp", network, demand, time_unit: "min", length_unit: "ft", scale: 0.003 };
    const keys = { name: "empty-anaheim", engine: "eclipse-sumo", n_intervals: 150, import: imported };
    const scenario = join(folder({ "city.json": JSON.stringify(keys) }), "city.json");
    const fastest = await tabenchJson(["build", scenario, "--solver", "all-or-nothing"]);
    assert.ok(fastest.metrics.rg_d1 < 0.005, `free-flow routes score ${fastest.metrics.rg_d1}`);

    // A solver that believes every third road to be a hundred times as slow.
    const sources = new Sources();
    const { draft } = await loadEquilibrium(await readDocument(sources, scenario), sources);
    const { data } = await completeInstance(draft, await shippedPins(draft));
    const fftt = data.edges.fftt.map((time, edge) => (edge % 3 === 0 ? 100 * time : time));
    const misled = buildInstance({ ...data, edges: { ...data.edges, fftt } });
    const plans = folder({ "plans.csv": writePlansCsv(submissionOf(misled, await freeFlowRoutes(misled))) });
    const detours = await tabenchJson(["build", scenario, "--plans", join(plans, "plans.csv")]);
    assert.ok(detours.metrics.rg_d1 > 0.2, `detours score ${detours.metrics.rg_d1}`);
  },
);
