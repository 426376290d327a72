// Sweeps, shared caches and Slurm through the real command line, on real SUMO.
import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { lazy } from "../../src/base/async.ts";
import { diamondWith } from "../support/diamond.ts";
import { folder, jsonLines, start, tabench, tabenchJson } from "../support/harness.ts";
import { eventually } from "../support/processes.ts";
import { activeAmong, jobsIn, keyPair, WEBDAV, withoutSlurm, withoutWebdav } from "../support/services.ts";

const ada = keyPair();

function tiny(name, cars) {
  const flows = [{ origin: "O", dest: "D", count: cars, start: 0, every: 2 }];
  return diamondWith({
    name,
    profile: "standard",
    separation_factor: undefined,
    floor_seconds: undefined,
    n_intervals: 3,
    flows,
  });
}

/** Twenty scenarios over ten demands, so each action is wanted by two at once. */
const SWEEP = Array.from({ length: 20 }, (_, i) => tiny(`tiny-${i}`, 30 + Math.floor(i / 2)));
const [ONE] = SWEEP;
const build = (scenarios, store, ...more) => [
  "build",
  ...scenarios,
  "--iterations",
  "1",
  "--store",
  store,
  ...more,
];
const certificates = (stdout) => jsonLines(stdout).map((line) => line.certificate);

const localSweep = lazy(async () => {
  const store = folder();
  const broken = join(folder({ "broken.yaml": "name: [" }), "broken.yaml");
  const refused = diamondWith({ walk_bound: 1 });
  const result = await tabench(build([broken, refused, ...SWEEP], store, "--jobs", "12", "--json"));
  return { ...result, store, broken, refused, lines: jsonLines(result.stdout).slice(2) };
});

test("a sweep goes past failures, names its scenarios, runs each action once and ends with a tally", async () => {
  const { code, stderr, store, broken, refused, lines } = await localSweep();
  assert.equal(code, 2, stderr);
  assert.deepEqual(
    lines.map((line) => [line.scenario, line.status]),
    SWEEP.map((_, i) => [`tiny-${i}`, "certified"]),
  );
  const runs = lines.reduce((sum, line) => sum + line.engine_runs, 0);
  const logs = readdirSync(join(store, "logs"), { recursive: true, withFileTypes: true });
  assert.equal(runs, logs.filter((entry) => entry.isFile()).length);
  assert.equal(stderr.match(/^ran \/.*diamond\.yaml: /gm).length, runs);
  for (const path of [broken, refused]) assert.ok(stderr.includes(`error: ${path}`), stderr);
  assert.ok(
    stderr.endsWith(
      `22 scenarios: 20 certified, 2 failed; ${runs} engine runs\n  failed: ${broken}, ${refused}\n`,
    ),
    stderr,
  );
  assert.doesNotMatch(stderr, /MaxListeners/);
});

test("a second machine builds through nginx with no engine run", { skip: withoutWebdav }, async () => {
  const { store, lines } = await localSweep();
  const cache = `${WEBDAV}/auto/${process.pid}-${Date.now()}`;
  const first = await tabenchJson(build([ONE], store, "--cache-write", cache, "--cache-key", ada.key));
  const env = { TABENCH_CACHE: cache, TABENCH_CACHE_TRUST: join(ada.pub, "..") };
  const second = await tabenchJson(build([ONE], folder()), { env });
  for (const result of [first, second]) {
    assert.deepEqual([result.certificate, result.engine_runs], [lines[0].certificate, 0]);
  }
});

test("a repeat build fills a cache that was emptied, and --check passes the cache by", async () => {
  const [{ store }, cache] = [await localSweep(), join(folder(), "new")];
  const write = build([ONE], store, "--cache-write", cache, "--cache-key", ada.key);
  await tabenchJson(write);
  const files = readdirSync(cache).sort();
  rmSync(cache, { recursive: true });
  assert.match((await tabench(write)).stderr, /^sent \d+ runs to the cache \S+\n$/);
  assert.deepEqual(readdirSync(cache).sort(), files);

  const checked = await tabenchJson(
    build([ONE], folder(), "--cache", cache, "--cache-trust", ada.pub, "--check"),
  );
  assert.equal(checked.engine_runs, 2 * files.filter((name) => name.endsWith(".entry")).length);
});

test("a cache with no key is refused, even for a result that is stored", async () => {
  const { store } = await localSweep();
  for (const [flag, remedy] of [
    ["--cache", /--cache-trust/],
    ["--cache-write", /--cache-key/],
  ]) {
    assert.match((await tabenchJson(build([ONE], store, flag, folder()), { code: 2 })).error, remedy);
  }
});

test(
  "a 20-scenario sweep on Slurm gives the local digests, in few jobs",
  { skip: withoutSlurm },
  async () => {
    const store = join(folder(), "Ada's 100%j störe");
    const { code, stdout, stderr } = await tabench(
      build(SWEEP, store, "--executor", "slurm", "--slurm-time", "30", "--json"),
    );
    assert.equal(code, 0, stderr);
    assert.deepEqual(
      certificates(stdout),
      (await localSweep()).lines.map((line) => line.certificate),
    );
    const jobs = jobsIn(stderr);
    assert.ok(jobs.length >= 1 && jobs.length <= 16, stderr);
    assert.deepEqual(readdirSync(join(store, "tmp")), []);
    await eventually("the jobs end", () => activeAmong(jobs).length === 0);
  },
);

test("Ctrl-C cancels the jobs", { skip: withoutSlurm }, async () => {
  for (const [more, ready] of [
    [[], /^ran /m],
    [["--slurm-option=--begin=now+3600"], /submitted/],
  ]) {
    const store = folder();
    const { child, output, done } = start([
      "build",
      "sumo-duaiterate-ref",
      "--store",
      store,
      "--executor",
      "slurm",
      ...more,
    ]);
    await eventually("a job is there", () => ready.test(output.stderr));
    assert.notDeepEqual(activeAmong(jobsIn(output.stderr)), []);
    child.kill("SIGINT");
    const { code, stderr } = await done;
    assert.equal(code, 130, stderr);
    assert.deepEqual(readdirSync(join(store, "tmp")), []);
    await eventually("the jobs end", () => activeAmong(jobsIn(stderr)).length === 0);
  }
});

test("without sbatch, the build says so and exits 4", async () => {
  await localSweep();
  const { error } = await tabenchJson(build([ONE], folder(), "--executor", "slurm"), {
    code: 4,
    env: { PATH: folder() },
  });
  assert.match(error, /sbatch is not on PATH/);
});
