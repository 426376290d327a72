// The Python reference, TABenchmark, run by the Python in TABENCH_BENCH_REFERENCE. These rows download nothing.
import { inTurns, median, ratio, scratch, Skip, tabench, timed, type Figure } from "./support.ts";

/** A built-in scenario, and where the reference has it. */
interface Row {
  scenario: string;
  module: string;
  solver: string;
}

/** How many times as fast as the reference a cold build and a repeat are, beside their goals. */
export function againstReference(row: Row, goals: { cold: number; repeat?: number }): (Figure | Skip)[] {
  const python = process.env.TABENCH_BENCH_REFERENCE;
  if (!python)
    return [
      new Skip("the reference needs TABENCH_BENCH_REFERENCE, a Python that has TABenchmark and this engine"),
    ];
  const build = (store: string): ReturnType<typeof tabench> =>
    tabench(["build", row.scenario, "--store", store, "--json"]);
  // This build also fetches the engine, which the reference has had installed.
  const store = scratch();
  const { gap } = JSON.parse(build(store).stdout) as { gap: number };
  const [theirs, cold] = inTurns(3, [() => timeReference(python, row, gap), () => build(scratch()).seconds]);
  const repeat = median(9, () => build(store).seconds);
  return [
    ratio("the reference / cold build", theirs, cold, { atLeast: goals.cold }),
    ratio("the reference / repeat build", theirs, repeat, { atLeast: goals.repeat }),
  ];
}

/** What a build does: the negative control's gate, the solve and the certificate. It must give our `gap`. */
function timeReference(python: string, { module, solver }: Row, gap: number): number {
  const script = [
    `from tabench.models.adapters import ${module} as row`,
    "scenario = row.reference_scenario()",
    "row.negative_control_separation(scenario, wall_seconds=None)",
    `print(row.certify_emitted(scenario, row.${solver}().emit(scenario))["rg_d1"])`,
  ];
  const { seconds, stdout } = timed([python, "-I", "-c", script.join("\n")]);
  const theirs = Number(stdout.trim().split("\n").at(-1));
  if (!(Math.abs(theirs - gap) <= 1e-9 * gap))
    throw new Error(
      `the reference's gap is ${theirs} and ours is ${gap}. Give it the engine's pinned version.`,
    );
  return seconds;
}
