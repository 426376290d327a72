import { localExecutor } from "../../src/exec/executor.ts";
import { Jobs } from "../../src/exec/jobs.ts";
import { CachingRunner } from "../../src/exec/runner.ts";
import { collect } from "../../src/hash/digest.ts";

/** A stand-in engine for fault tests: a shell script that is expected to write `out`. */
export function shellStep(script, rest = {}) {
  return {
    label: "the step",
    toolchains: {},
    argv: ["/bin/sh", "-c", script],
    env: { PATH: "/usr/bin:/bin" },
    inputs: {},
    outputs: ["out"],
    canon: (_name, chunks) => chunks,
    read: async (outputs) => Buffer.from(await collect(Object.values(outputs)[0].chunks())).toString(),
    ...rest,
  };
}

export function runnerOn(store, options = {}, mode = "use") {
  return new CachingRunner(
    { store, executor: localExecutor, jobs: new Jobs(2), ...options },
    undefined,
    mode,
  );
}
