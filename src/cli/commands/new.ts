import { canonicalEngineName, ENGINES } from "../../engines/registry.ts";
import type { NewScenarioOptions } from "../../pipeline/new-scenario.ts";
import { defineCommand } from "../command.ts";
import { RUN_OPTIONS } from "../run-options.ts";

const text = { type: "string", requiresArg: true } as const;
const number = { type: "number", requiresArg: true } as const;

export const newCommand = defineCommand({
  command: "new <file> [more..]",
  describe: "Write a scenario file for your own network and demand",
  examples: [
    ["new city.yaml --from edges.csv trips.csv", "plain CSV tables"],
    ["new city.yaml --from run.sumocfg", "a SUMO network and its routes"],
    ["new anaheim.yaml --from Anaheim/ --scale 0.5", "half the demand of a TNTP folder"],
    ["new lima.yaml --from Lima/ --length-unit ft", "GMNS, with lengths in feet"],
  ],
  options: (yargs) =>
    yargs
      .positional("file", { type: "string", demandOption: true, describe: "The scenario file to write" })
      // Options take one value each, so the paths after the first of `--from` arrive here.
      .positional("more", { type: "string", array: true, describe: "Further paths of --from" })
      .options({
        from: {
          ...text,
          array: true,
          demandOption: true,
          describe: "TNTP, GMNS, SUMO or CSV files, or their folders",
        },
        engine: {
          ...text,
          choices: ENGINES.flatMap(({ name, aliases }) => [name, ...aliases]),
          coerce: (name: unknown) => (typeof name === "string" ? canonicalEngineName(name) : name) as string,
          describe: `The simulator [${ENGINES[0].name}]`,
        },
        name: { ...text, describe: "The scenario's name [the file's]" },
        "time-unit": { ...text, describe: "Of free-flow times: s, min, h or a number of seconds" },
        "length-unit": { ...text, choices: ["m", "km", "ft", "mi"] as const, describe: "Of link lengths" },
        "speed-unit": {
          ...text,
          choices: ["m/s", "km/h", "mph", "ft/min"] as const,
          describe: "Of free speeds",
        },
        "default-speed": { ...number, describe: "For a table's links with no speed, in the unit of speed" },
        "lane-capacity": {
          ...number,
          describe: "The capacity that makes a lane, where lanes are not given [1800]",
        },
        scale: { ...number, describe: "The share of the demand to simulate [1]" },
        period: { ...number, describe: "The seconds over which a matrix's trips leave [3600]" },
        force: { type: "boolean", describe: "Replace the file if it exists" },
        lock: RUN_OPTIONS.lock,
      }),
  async run(args, _context, terminal) {
    const [{ newScenario }, { importReportText }] = await Promise.all([
      import("../../pipeline/new-scenario.ts"),
      import("../text/import-report.ts"),
    ]);
    const result = await newScenario(args.file, {
      ...args,
      from: [...args.from, ...(args.more ?? [])],
      timeUnit: Number(args.timeUnit) || (args.timeUnit as NewScenarioOptions["timeUnit"]),
    });
    await terminal.print(result, () => importReportText(result));
  },
});
