// The commands that take scenarios: build and new.
import type { Options } from "yargs";
import { gravest } from "../../base/errors.ts";
import { countRuns } from "../../base/progress.ts";
import { counted } from "../../base/text.ts";
import { canonicalEngineName, ENGINES } from "../../engines/registry.ts";
import type { BuildResult, DryRun } from "../../pipeline/build.ts";
import type { NewScenarioOptions } from "../../pipeline/new-scenario.ts";
import type { BuildOptions } from "../../pipeline/options.ts";
import { REQUEST_OPTIONS, type RequestOption } from "../../pipeline/request.ts";
import {
  CACHE_OPTIONS,
  defineCommand,
  LOCK,
  NUMBER,
  REQUIRED,
  RUN_OPTIONS,
  TEXT,
  TEXTS,
  VERBOSE,
} from "../command.ts";

const buildCommand = defineCommand({
  command: "build <scenario..>",
  describe: "Certify built-in scenarios or scenario files",
  examples: [
    ["build sumo-duaiterate-ref", "Solve, replay and certify"],
    ["build city.yaml --plans routes.rou.xml", "Certify your own solver's routes"],
    ["build city.yaml --solver 'exec:python3 mine.py'", "Solve with your own program"],
    ["build bo4mob-1ramp --estimator refine", "Estimate demand, and score it"],
    ["build study.yaml", "Compare several entrants on several scenarios"],
    ["build sweep/*.yaml --executor slurm", "Build many, with the engines on a cluster"],
  ],
  positionals: { scenario: { ...REQUIRED, array: true, describe: "A name from `tabench list`, or a file" } },
  options: {
    ...Object.fromEntries(REQUEST_OPTIONS.map((option) => [option.flag, flagOf(option)])),
    verbose: VERBOSE,
    check: { type: "boolean", describe: "Build again with no cache, and compare" },
    "dry-run": {
      type: "boolean",
      describe: "Check the scenario and any plans, and print its hash; run nothing",
    },
    ...RUN_OPTIONS,
    ...CACHE_OPTIONS,
  },
  async run(args, terminal) {
    const { buildAll, dryRun } = await import("../../pipeline/build.ts");
    const sweep = args.scenario.length > 1;
    // Runs are counted here, because a scenario that fails has no result to hold its own.
    const { progress, runs } = countRuns(args.onProgress);
    const options: BuildOptions = { ...args, onProgress: progress };
    const codes: number[] = [];
    const failed = (scenario: string, error: unknown): void =>
      void codes.push(terminal.fail(error, { scenario, certificate: null }, sweep ? scenario : undefined));

    if (args.dryRun) {
      for (const scenario of args.scenario) {
        await dryRun(scenario, options).then(
          (result) => {
            // A study with a censored cell is still certified.
            codes.push(result.censor && !result.cells ? 3 : 0);
            return terminal.print(result, () => dryRunText(result));
          },
          (error: unknown) => failed(scenario, error),
        );
      }
    } else {
      const { buildText, tallyText } = await import("../text/result.ts");
      const outcomes = await buildAll(args.scenario, options, async (outcome) => {
        // After Ctrl-C, the scenarios that never started need no message of their own.
        if ("error" in outcome)
          return args.signal.aborted ? undefined : failed(outcome.scenario, outcome.error);
        const { result } = outcome;
        await terminal.print(result, () => buildText(result, args) + (sweep ? "\n" : ""));
        codes.push(exitCodeOf(result));
      });
      args.signal.throwIfAborted();
      if (sweep) progress({ type: "note", message: tallyText(outcomes, runs()) });
    }
    return gravest(codes);
  },
});

function dryRunText({ scenario, cells, censor, instance_hash }: DryRun): string {
  return [
    `${scenario}: ${censor ? `a ${cells ? "cell" : "build"} would be censored by ${censor.gate}` : "sound"}; nothing was run`,
    ...(censor ? [censor.message, censor.advice] : []),
    ...(cells ? [`${counted(cells.length, "cell")}:`, ...cells.map((cell) => `  ${cell}`)] : []),
    `instance hash  ${instance_hash}`,
  ].join("\n  ");
}

function exitCodeOf(result: BuildResult): number {
  if (result.status === "censored") return 3;
  return result.max_gap_met === false ? 1 : 0;
}

function flagOf({ task, type, describe }: RequestOption): Options {
  const group = task && { counts: "Count tasks:", equilibrium: "Equilibrium scenarios:" }[task];
  return { ...(type === "integer" || type === "number" ? NUMBER : TEXT), describe, group };
}

const newCommand = defineCommand({
  command: "new <file> [more..]",
  describe: "Write a scenario file for your own network and demand",
  examples: [
    ["new city.yaml --from edges.csv trips.csv", "plain CSV tables"],
    ["new city.yaml --from run.sumocfg", "a SUMO network and its routes"],
    ["new half.yaml --from Anaheim/ --scale 0.5", "half the demand of a TNTP folder"],
    [
      "new tenth.yaml --from Anaheim/ --scale 0.1 --capacity-factor 0.1",
      "a sample, on roads scaled to match",
    ],
    ["new lima.yaml --from Lima/ --length-unit ft", "GMNS, with lengths in feet"],
  ],
  positionals: {
    file: { ...REQUIRED, describe: "The scenario file to write" },
    // Options take one value each, so the paths after the first of `--from` arrive here.
    more: { type: "string", array: true, describe: "Further paths of --from" },
  },
  options: {
    from: { ...TEXTS, demandOption: true, describe: "TNTP, GMNS, SUMO or CSV files, or their folders" },
    engine: {
      ...TEXT,
      choices: ENGINES.flatMap(({ name, aliases }) => [name, ...aliases]),
      coerce: (name: unknown) => (typeof name === "string" ? canonicalEngineName(name) : name) as string,
      describe: `The simulator [that of the model, or else ${ENGINES[0].name}]`,
    },
    model: {
      ...TEXT,
      choices: ["micro", "meso"],
      describe: "For a SUMO network [its configuration's, else meso]",
    },
    name: { ...TEXT, describe: "The scenario's name [the file's]" },
    "time-unit": { ...TEXT, describe: "Of free-flow times: s, min, h or a number of seconds" },
    "length-unit": { ...TEXT, choices: ["m", "km", "ft", "mi"], describe: "Of link lengths" },
    "speed-unit": { ...TEXT, choices: ["m/s", "km/h", "mph", "ft/min"], describe: "Of free speeds" },
    "default-speed": { ...NUMBER, describe: "For a table's links with no speed, in the unit of speed" },
    "lane-capacity": { ...NUMBER, describe: "Use capacities only to count lanes, one for each this much" },
    scale: { ...NUMBER, describe: "The share of the demand to simulate [1]" },
    "capacity-factor": { ...NUMBER, describe: "Scales the roads' flow and storage, to match --scale [1]" },
    period: { ...NUMBER, describe: "The seconds over which a matrix's trips leave [3600]" },
    unroutable: { ...TEXT, choices: ["drop"], describe: "Leave out trips with no route, even if over 5%" },
    force: { type: "boolean", describe: "Replace the file if it exists" },
    lock: LOCK,
  },
  async run(args, terminal) {
    const { newScenario } = await import("../../pipeline/new-scenario.ts");
    const { importReportText } = await import("../text/import-report.ts");
    const result = await newScenario(args.file, {
      ...args,
      from: [...args.from, ...(args.more ?? [])],
      timeUnit: Number(args.timeUnit) || (args.timeUnit as NewScenarioOptions["timeUnit"]),
    });
    await terminal.print(result, () => importReportText(result));
  },
});

export const buildCommands = [buildCommand, newCommand];
