// sumo-duaiterate-ref, cold and again, against one bare run of SUMO's duaIterate.py and against the Python reference.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { roleNames } from "../../src/engines/registry.ts";
import { Dependencies } from "../../src/fetch/dependencies.ts";
import { withStore } from "../../src/store/store.ts";
import { runDuaIterate } from "../dua-iterate.ts";
import { againstReference } from "../reference.ts";
import {
  inTurns,
  median,
  ratio,
  scratch,
  tabench,
  tabenchUsage,
  timed,
  type Figure,
  type Skip,
} from "../support.ts";

const ROW = { scenario: "sumo-duaiterate-ref", module: "sumo_duaiterate", solver: "SumoDuaIterateAdapter" };

export default async function run(): Promise<(Figure | Skip)[]> {
  const wheel = await withStore({ store: scratch() }, async (store) =>
    (await new Dependencies(store, {}, roleNames()).toolchains(["sumo"])).sumo.locate(),
  );
  const build = (store: string): string[] => ["build", ROW.scenario, "--store", store];
  const [bare, cold] = inTurns(5, [
    () => runDuaIterate(wheel, scratch()),
    () => tabench(build(scratch())).seconds,
  ]);
  const store = scratch();
  const { peakMb } = tabenchUsage(build(store));
  const repeat = median(9, () => tabench(build(store)).seconds);
  const empty = join(scratch(), "empty.js");
  writeFileSync(empty, "");
  const [node, version] = inTurns(15, [
    () => timed([process.execPath, empty]).seconds,
    () => tabench(["--version"]).seconds,
  ]);
  return [
    {
      ...ratio("--version, ms more than an empty script", version, node, { atMost: 60 }),
      value: 1000 * (version - node),
    },
    ratio("cold build / duaIterate.py", cold, bare, { atMost: 0.45 }),
    ratio("repeat build / duaIterate.py", repeat, bare, { atMost: 0.02 }),
    { what: "cold build, peak MB", value: peakMb, atMost: 200 },
    ...againstReference(ROW, { cold: 5, repeat: 100 }),
  ];
}
