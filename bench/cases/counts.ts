// What a build of a BO4Mob prior costs beyond its bare od2trips and sumo calls, from an empty store.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { roleNames } from "../../src/engines/registry.ts";
import { simulate } from "../../src/engines/sumo/counts/simulate.ts";
import { sumoPrograms } from "../../src/engines/sumo/program.ts";
import type { RunDigest, Runner } from "../../src/exec/step.ts";
import { Dependencies } from "../../src/fetch/dependencies.ts";
import { Sources } from "../../src/formats/sources.ts";
import { collect, contentOf, digestOf } from "../../src/hash/digest.ts";
import { pinnedFile } from "../../src/pipeline/counts.ts";
import { loadCountScenario } from "../../src/scenario/counts/load.ts";
import { readCountTask } from "../../src/scenario/counts/read-task.ts";
import { readDocument } from "../../src/scenario/document.ts";
import { locateScenario } from "../../src/scenario/locate.ts";
import { withStore } from "../../src/store/store.ts";
import { inTurns, ratio, scratch, sharedPath, tabench, timed, type Figure } from "../support.ts";

/** The commands of a simulation of the prior, in a folder that holds their inputs. */
function bareCommands(name: string, cwd: string): Promise<string[][]> {
  return withStore({ store: scratch() }, async (store) => {
    const [dependencies, sources] = [new Dependencies(store, {}, roleNames()), new Sources()];
    const scenario = loadCountScenario(await readDocument(sources, locateScenario(name)), sources);
    const { model, visible } = await readCountTask(
      await scenario.spec((pin) => pinnedFile(dependencies, pin)),
    );
    const { sumo } = await dependencies.toolchains(["sumo"]);
    const home = await sumo.locate();
    const commands: string[][] = [];
    const runner: Runner = {
      async run({ argv: [program, ...rest], inputs, outputs: [output], ...step }) {
        for (const [path, file] of Object.entries(inputs))
          writeFileSync(join(cwd, path), await collect(file.chunks()));
        commands.push([program.replace("{sumo}", home), ...(step.speedArguments ?? []), ...rest]);
        timed(commands.at(-1)!, { cwd });
        const outputs = { [output]: contentOf(readFileSync(join(cwd, output))) };
        return { run: digestOf("") as RunDigest, outputs, value: await step.read(outputs) };
      },
      replay: () => Promise.reject(new Error("a count task has no replay")),
    };
    await simulate({ programs: await sumoPrograms(sumo), runner }, model, visible.prior, name);
    return commands;
  });
}

async function measure(name: string, rounds: number): Promise<{ bare: number; built: number }> {
  const cwd = scratch();
  const commands = await bareCommands(name, cwd);
  const [bare, built] = inTurns(rounds, [
    () => commands.reduce((total, command) => total + timed(command, { cwd }).seconds, 0),
    () => tabench(["build", name, "--offline", "--store", scratch()]).seconds,
  ]);
  return { bare, built };
}

export default async function counts(): Promise<Figure[]> {
  process.env.TABENCH_MIRROR = [sharedPath("mirror"), process.env.TABENCH_MIRROR].filter(Boolean).join();
  const ramp = await measure("bo4mob-1ramp", 7);
  const junction = await measure("bo4mob-3junction", 3);
  return [
    {
      ...ratio("1ramp: seconds that a build adds to its engine calls", ramp.built, ramp.bare, {
        atMost: 0.4,
      }),
      value: ramp.built - ramp.bare,
    },
    ratio("3junction: a build over its engine calls", junction.built, junction.bare, { atMost: 1.05 }),
  ];
}
