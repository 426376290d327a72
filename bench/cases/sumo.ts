// sumo-duaiterate-ref, cold and again, against one bare run of SUMO's duaIterate.py.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { roleNames } from "../../src/engines/registry.ts";
import { Dependencies } from "../../src/fetch/dependencies.ts";
import { withStore } from "../../src/store/store.ts";
import { runDuaIterate } from "../dua-iterate.ts";
import { inTurns, median, ratio, scratch, tabench, tabenchUsage, timed, type Figure } from "../support.ts";

export default async function run(): Promise<Figure[]> {
  const wheel = await withStore({ store: scratch() }, async (store) =>
    (await new Dependencies(store, {}, roleNames()).toolchains(["sumo"])).sumo.locate(),
  );
  const build = (store: string): string[] => ["build", "sumo-duaiterate-ref", "--store", store];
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
  ];
}
