import type { Options } from "yargs";
import type { BuildResult } from "../../pipeline/build.ts";
import type { BuildOptions } from "../../pipeline/options.ts";
import { REQUEST_OPTIONS, requestOf, type RequestOption } from "../../pipeline/request.ts";
import { defineCommand } from "../command.ts";
import { runOptionsOf, withCacheOptions, withRunOptions } from "../run-options.ts";

/** With several scenarios, the exit code is the gravest: a fault, bad input, a failed check, a censor. */
const GRAVEST_FIRST = [4, 2, 1, 3, 0];

export const buildCommand = defineCommand({
  command: "build <scenario..>",
  describe: "Certify built-in scenarios or scenario files",
  examples: [
    ["build sumo-duaiterate-ref", "Solve, replay and certify"],
    ["build city.yaml --plans routes.rou.xml", "Certify your own solver's routes"],
    ["build bo4mob-1ramp --estimator refine", "Estimate demand, and score it"],
    ["build sweep/*.yaml --executor slurm", "Build many, with the engines on a cluster"],
  ],
  options: (yargs) =>
    withCacheOptions(withRunOptions(yargs))
      .positional("scenario", {
        type: "string",
        array: true,
        demandOption: true,
        describe: "A name from `tabench list`, or a file",
      })
      .options({
        ...Object.fromEntries(REQUEST_OPTIONS.map((option) => [option.flag, flagOf(option)])),
        check: { type: "boolean", describe: "Build again with no cache, and compare" },
        "dry-run": { type: "boolean", describe: "Check the scenario and print its hash; run nothing" },
      }),
  async run(args, context, terminal) {
    const { buildAll, dryRun } = await import("../../pipeline/build.ts");
    const sweep = args.scenario.length > 1;
    let engineRuns = 0;
    const options: BuildOptions = {
      ...context,
      // Counted here, because a scenario that fails has no result to hold its runs.
      onProgress(event) {
        if (event.type === "start") engineRuns++;
        context.onProgress?.(event);
      },
      ...runOptionsOf(args),
      ...requestOf(args),
      check: args.check,
    };
    const codes: number[] = [];
    const failed = (scenario: string, error: unknown): void =>
      void codes.push(terminal.fail(error, { scenario, certificate: null }, sweep ? scenario : undefined));

    if (args.dryRun) {
      for (const scenario of args.scenario) {
        await dryRun(scenario, options).then(
          (result) =>
            terminal.print(
              result,
              () => `${result.scenario}: sound; nothing was run\n  instance hash  ${result.instance_hash}`,
            ),
          (error: unknown) => failed(scenario, error),
        );
      }
    } else {
      const outcomes = await buildAll(args.scenario, options, async (outcome) => {
        // After Ctrl-C, the scenarios that never started need no message of their own.
        if ("error" in outcome)
          return context.signal.aborted ? undefined : failed(outcome.scenario, outcome.error);
        const { result } = outcome;
        await terminal.print(result, async () => {
          const { buildText } = await import("../text/result.ts");
          return buildText(result, options) + (sweep ? "\n" : "");
        });
        codes.push(exitCodeOf(result));
      });
      context.signal.throwIfAborted();
      if (sweep) {
        const { tallyText } = await import("../text/tally.ts");
        context.onProgress?.({ type: "note", message: tallyText(outcomes, engineRuns) });
      }
    }
    return GRAVEST_FIRST.find((code) => codes.includes(code));
  },
});

function exitCodeOf(result: BuildResult): number {
  if (result.status === "censored") return 3;
  return result.max_gap_met === false ? 1 : 0;
}

function flagOf({ task, type, describe }: RequestOption): Options {
  return {
    type: type === "integer" || type === "number" ? "number" : "string",
    requiresArg: true,
    describe,
    group: task === "counts" ? "Count tasks:" : "Equilibrium scenarios:",
  };
}
