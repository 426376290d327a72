// What `--solver exec:` adds to Anaheim's simulations. SUMO's own time varies by more than that, so each figure
// is taken with the simulations cached, less the time to read them from the cache, and set against running them.
import { join } from "node:path";
import { packagePath } from "../../src/base/package.ts";
import { freeFlowRoutes } from "../../src/certify/reroute.ts";
import { solveByProgram } from "../../src/solvers/program.ts";
import { Simulations } from "../../src/solvers/simulations.ts";
import { withTrial } from "../simulated.ts";
import { cost, ratio, scratch, sharedPath, tabench, type Figure } from "../support.ts";

const SIMULATIONS = 3;

/** A solver that does no work of its own: it has its starting plans simulated each time. */
const idle = (bestResponses: string): string => `python3 -c '
import json
task = json.loads(input())
for _ in range(task["budget"]):
    print(json.dumps({"simulate": task["start"], "best_responses": ${bestResponses}}), flush=True)
    input()
print(json.dumps({"plans": task["start"]}))'`;

const PROGRAMS = [
  { name: "the protocol", command: idle("False"), goal: { atMost: 0.15 } },
  { name: "with best responses", command: idle("True") },
  {
    name: "with msa.py's own work too",
    command: `python3 '${packagePath("examples", "solvers", "msa.py")}'`,
  },
];

export default function run(): Promise<Figure[]> {
  const path = join(scratch(), "anaheim.yaml");
  const flags = "--time-unit min --length-unit ft --scale 0.5".split(" ");
  tabench(["new", path, "--from", sharedPath("networks", "anaheim"), ...flags]);
  return withTrial(path, scratch(), async (trial) => {
    const start = await freeFlowRoutes(trial.instance);
    await trial.simulator();
    async function bare(): Promise<void> {
      const simulations = new Simulations(trial, SIMULATIONS);
      while (simulations.left > 0) await simulations.run(start);
    }
    const [running, reading] = [await cost(bare), await cost(bare)];

    const figures: Figure[] = [];
    for (const { name, command, goal } of PROGRAMS) {
      const solve = (): Promise<unknown> =>
        solveByProgram(command, trial, { iterations: SIMULATIONS, maxGap: null, start });
      await solve();
      const cached = await cost(solve);
      for (const clock of ["wall", "CPU"] as const) {
        const what = `anaheim: ${name} / ${SIMULATIONS} simulations, ${clock} time`;
        figures.push(ratio(what, cached[clock] - reading[clock], running[clock], goal));
      }
    }
    return figures;
  });
}
