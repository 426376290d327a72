// The commands for working on a solver outside a build: inputs and simulate.
import { basename } from "node:path";
import { counted, grouped, percent } from "../../base/text.ts";
import type { Inputs, Simulated } from "../../pipeline/by-hand.ts";
import { CACHE_OPTIONS, defineCommand, NUMBER, OUTPUT, REQUIRED, RUN_OPTIONS, TEXT } from "../command.ts";
import { fact, style } from "../style.ts";

const SCENARIO = { ...REQUIRED, describe: "A name from `tabench list`, or a file" } as const;
const FOLDER = { ...OUTPUT, demandOption: true, describe: "The folder to write to" } as const;
const MEANS_ONLY =
  "field.csv has means over all vehicles. The gap and the best responses price each driver by its own speed and the lights that it meets.";

const inputsCommand = defineCommand({
  command: "inputs <scenario>",
  describe: "Write a scenario's network and agents for your own solver",
  examples: [["inputs city.yaml -o inputs", "Tables, and the engine's own files"]],
  positionals: { scenario: SCENARIO },
  options: { output: FOLDER, ...RUN_OPTIONS, ...CACHE_OPTIONS },
  async run(args, terminal) {
    const { inputs } = await import("../../pipeline/by-hand.ts");
    const result = await inputs(args.scenario, args);
    await terminal.print(result, () => filesText(result, args.output));
  },
});

const simulateCommand = defineCommand({
  command: "simulate <scenario>",
  describe: "Drive plans once and write what happened, with no certificate",
  examples: [
    ["simulate city.yaml --plans routes.csv -o day", "The field, trips, volumes and best responses"],
    ["simulate city.yaml --plans routes.csv --draw 1 -o day", "The same on an ordinary day"],
  ],
  positionals: { scenario: SCENARIO },
  options: {
    plans: { ...TEXT, demandOption: true, describe: "The routes to drive: SUMO, MATSim or CSV" },
    draw: { ...NUMBER, describe: "Move the departures a little, as on the ordinary day of seed N" },
    output: FOLDER,
    ...RUN_OPTIONS,
    ...CACHE_OPTIONS,
  },
  async run(args, terminal) {
    const { simulate } = await import("../../pipeline/by-hand.ts");
    const result = await simulate(args.scenario, args);
    await terminal.print(result, () => `${dayText(result)}\n\n${filesText(result, args.output)}`);
  },
});

function dayText({ scenario, n_agents, n_arrived, gap, censor, costs_from_field }: Simulated): string {
  return [
    `${style("bold", scenario)}: simulated once, with no certificate`,
    "",
    fact("Arrived", `${grouped(n_arrived)} of ${counted(n_agents, "agent")}`),
    censor ? fact("No gap", censor.message, censor.advice) : fact("Gap", `${percent(gap!)} on this day`),
    ...(costs_from_field ? [] : [fact("Note", MEANS_ONLY)]),
  ].join("\n");
}

function filesText({ files }: Inputs, folder: string): string {
  return `Wrote to ${folder}: ${files.map((path) => basename(path)).join(", ")}`;
}

export const byHandCommands = [inputsCommand, simulateCommand];
