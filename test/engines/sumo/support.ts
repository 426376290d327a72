import assert from "node:assert/strict";
import { join } from "node:path";
import { loadPlans } from "../../../src/certify/equilibrium/plans-node.ts";
import { openTrials } from "../../../src/certify/equilibrium/trial.ts";
import { scorePlans } from "../../../src/certify/score.ts";
import { noMemo } from "../../../src/certify/workspace.ts";
import { sumo } from "../../../src/engines/sumo/engine.ts";
import { localExecutor } from "../../../src/exec/executor.ts";
import { Jobs } from "../../../src/exec/jobs.ts";
import { CachingRunner } from "../../../src/exec/runner.ts";
import { solve as solveTrial, solverOrigin } from "../../../src/solvers/solve.ts";
import { withStore } from "../../../src/store/store.ts";
import { checkDemand } from "../../../src/substrate/demand-gate.ts";
import { frozenField } from "../../../src/substrate/field.ts";
import { buildInstance } from "../../../src/substrate/instance.ts";
import { checkReplay } from "../../../src/substrate/replay-gates.ts";
import { folder } from "../../support/harness.ts";
import { shippedPins } from "../../support/lock.ts";
import { sumoToolchain } from "../../support/toolchain.ts";

const PUBLISHED = {
  name: "sumo-duaiterate-ref",
  family: "sumo-duaiterate-diamond",
  profile: "published",
  engine: "eclipse-sumo",
  seed: 42,
  seed_list: [],
  dt: 300,
  n_intervals: 16,
  departure_quantum: 2,
  backlog_bound: 600,
  floor_seconds: 15,
  separation_factor: 5,
  replay_deadline_s: 240,
  canon_speed_mps: 13.89,
  r3_tolerance_s: 15,
  field_semantics: "raw",
  completion_rule: "occupancy_aware",
  origin_wait_convention: "profile",
  walk_bound: 4,
  walk_count_bound: 200000,
};

export const STANDARD = {
  profile: "standard",
  dt: 60,
  departure_quantum: 0.5,
  n_intervals: 80,
  walk_bound: 20,
  separation_factor: null,
  floor_gap: 0.02,
  resolution_share: 0.05,
};

export const DIAMOND = [
  ["a1", "O", "N1", 70, 2],
  ["a2", "N1", "D", 70, 1],
  ["b1", "O", "N2", 75, 2],
  ["b2", "N2", "D", 75, 2],
];

/** `edges` are [id, tail, head, fftt, lanes]. `count` agents go from `origin` to `dest`, one `every` so many seconds. */
export function instanceOf({ edges = DIAMOND, origin = "O", dest = "D", count = 720, ...rest } = {}) {
  const { settings, every = 2, agentId = (i) => `v${i}`, speed, ...data } = rest;
  const [id, tail, head, fftt, lanes] = [0, 1, 2, 3, 4].map((k) => edges.map((edge) => edge[k]));
  const each = (value) => Array.from({ length: count }, (_, i) => value(i));
  return completed({
    settings: { ...PUBLISHED, ...settings },
    edges: { id, tail, head, fftt, lanes, speed },
    agents: {
      id: each(agentId),
      origin: each(() => origin),
      dest: each(() => dest),
      depart: each((i) => every * i),
    },
    ...data,
  });
}

async function completed(draft) {
  const instance = buildInstance({
    ...draft,
    settings: { ...draft.settings, ...(await sumo.identify(draft, await shippedPins(draft))) },
  });
  await sumo.check(instance);
  return instance;
}

/** Opens the instance on the real SUMO. */
export function withSimulator(instance, use, store = join(folder(), "store")) {
  return withStore({ store }, async (store) => {
    const jobs = new Jobs(2);
    const runner = new CachingRunner({ store, executor: localExecutor, jobs });
    const toolchain = await sumoToolchain(store);
    const workspace = { objects: store, runner, jobs, memo: noMemo, progress: () => {} };
    const trial = (await openTrials(workspace, instance, { sumo: toolchain })).find(({ primary }) => primary);
    const simulator = await trial.simulator();

    async function solve(iterations, solver) {
      const { digest } = await solveTrial(trial, solverOrigin(instance.settings, { iterations, solver }));
      const { agent, depart, route } = await loadPlans(store, digest);
      return { agent, depart, route };
    }
    async function drive(plans) {
      const { routes, censor } = checkDemand(instance, plans);
      assert.equal(censor, undefined);
      const { value: trace, outputs } = await runner.run(simulator.replay(routes, instance));
      const field = frozenField(instance, routes, trace);
      const failed = checkReplay(instance, plans, routes, trace, field, { exempt: false });
      const { metrics } = failed ? {} : await scorePlans(instance, routes, trace, field, workspace);
      const crossCheck = async () =>
        (await simulator.crossCheck(routes, trace, field)).errors.reduce((a, b) => Math.max(a, b));
      return { routes, trace, outputs, censor: failed, metrics, crossCheck };
    }
    return use({ simulator, runner, toolchain, solve, drive });
  });
}

export function routeCounts(plans) {
  const counts = {};
  for (const route of plans.route) counts[route.join(" ")] = (counts[route.join(" ")] ?? 0) + 1;
  return counts;
}
