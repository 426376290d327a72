// `npx tsx bench/bo4mob.ts STORE [SECOND_STORE]` holds the four BO4Mob tasks to the reference's scores, and prints
// the table of docs/counts.md. It takes about a quarter of an hour; the stores are kept, so it resumes.
// Given a second store, each prior must have the same certificate there.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { packagePath } from "../src/base/package.ts";
import { build } from "../src/pipeline/build.ts";
import type { BuildOptions } from "../src/pipeline/options.ts";
import type { CountSummary } from "../src/results/counts/summary.ts";
import { metricEntries, type Metrics } from "../src/substrate/metrics.ts";

type Expected = { task_hash: string; heldout_digest: string; prior: Metrics; "prior x 0.5"?: Metrics };

const BUDGET = 12;
const GOALS: Record<string, Record<string, Metrics>> = {
  "bo4mob-1ramp": { "least-squares": { heldout_nrmse: 0.31 } },
  "bo4mob-2corridor": { "least-squares": { heldout_nrmse: 0.38 } },
  "bo4mob-3junction": { "least-squares": { heldout_nrmse: 0.52 }, refine: { obs_nrmse: 0.04 } },
  "bo4mob-4smallRegion": { "least-squares": { heldout_nrmse: 0.6 }, refine: { obs_nrmse: 0.12 } },
};

const [store, secondStore] = process.argv.slice(2);
assert.ok(store, "usage: npx tsx bench/bo4mob.ts STORE [SECOND_STORE]");

async function certified(name: string, options: BuildOptions = {}): Promise<CountSummary> {
  const result = await build(name, { store, ...options });
  assert.ok(result.method === "counts" && result.status === "certified");
  return result;
}

function assertScores({ scenario, metrics }: CountSummary, scores: Metrics): void {
  for (const [name, value] of metricEntries(scores)) {
    assert.ok(Math.abs(metrics[name]! - value!) <= 1e-9 * value!, `${scenario}: ${name} is ${metrics[name]}`);
  }
}

const expectedFile = readFileSync(packagePath("test/fixtures/expected/bo4mob.json"), "utf8");
console.log("| Task | Estimator | Simulations | Training NRMSE | Held-out NRMSE | Held-out GEH < 5 |");
console.log("|---|---|--:|--:|--:|--:|");
for (const [name, expected] of Object.entries(JSON.parse(expectedFile) as Record<string, Expected>)) {
  const prior = await certified(name);
  assert.deepEqual(
    [prior.instance_hash, prior.heldout_digest],
    [expected.task_hash, expected.heldout_digest],
  );
  assertScores(prior, expected.prior);
  const half = expected["prior x 0.5"];
  if (half) assertScores(await certified(name, { od: prior.estimate!.map(({ flow }) => flow! / 2) }), half);
  if (secondStore)
    assert.equal((await certified(name, { store: secondStore })).certificate, prior.certificate);

  for (const estimator of ["prior", "least-squares", "refine", "spsa"]) {
    const { metrics, progress } = await certified(name, { estimator, budget: BUDGET });
    for (const [metric, most] of metricEntries(GOALS[name][estimator] ?? {})) {
      assert.ok(metrics[metric]! <= most!, `${name} by ${estimator}: ${metric} is ${metrics[metric]}`);
    }
    const scores = [metrics.obs_nrmse!.toFixed(3), metrics.heldout_nrmse!.toFixed(3)];
    const share = `${Math.round(100 * metrics.heldout_geh_under_5!)}%`;
    console.log(
      `| ${[name.replace("bo4mob-", ""), estimator, progress.length, ...scores, share].join(" | ")} |`,
    );
  }
}
