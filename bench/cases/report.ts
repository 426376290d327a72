// The size and time of Anaheim's report, and how the map grows. Set TABENCH_STORE to keep the simulations.
import { statSync } from "node:fs";
import { join } from "node:path";
import { layOut } from "../../src/report/map/geometry.ts";
import type { ActionLog } from "../../src/results/show.ts";
import { median, ratio, scratch, sharedPath, tabench, type Figure } from "../support.ts";

export default function run(): Figure[] {
  const place = scratch();
  const options = { env: { TABENCH_STORE: process.env.TABENCH_STORE ?? join(place, "store") } };
  const [scenario, page] = [join(place, "anaheim.yaml"), join(place, "anaheim.html")];
  const units = ["--time-unit", "min", "--length-unit", "ft", "--scale", "0.5"];
  tabench(["new", scenario, "--from", sharedPath("networks", "anaheim"), ...units], options);
  // More iterations would only lengthen one curve.
  const built = tabench(["build", scenario, "--iterations", "3", "--json"], options);
  const { certificate } = JSON.parse(built.stdout) as { certificate: string };
  const lines = tabench(["log", certificate, "--json"], options).stdout.trim().split("\n");
  const logs = lines.map((line) => JSON.parse(line) as ActionLog);
  const replay = Math.min(
    ...logs.filter(({ label }) => label.startsWith("replay")).map(({ seconds }) => seconds),
  );
  const seconds = median(5, () => tabench(["report", certificate, "-o", page], options).seconds);
  return [
    { what: "Anaheim's report, MB", value: statSync(page).size / 1e6, atMost: 3 },
    ratio("writing it / the engine's time for one replay", seconds, replay, { atMost: 0.2 }),
    ratio("laying out 100,000 nodes / 10,000", gridLayoutSeconds(316), gridLayoutSeconds(100), {
      atMost: 10,
    }),
  ];
}

function gridLayoutSeconds(side: number): number {
  const [tail, head]: number[][] = [[], []];
  for (let node = 0; node < side * side; node++) {
    for (const next of [(node + 1) % side > 0 ? node + 1 : Infinity, node + side]) {
      if (next >= side * side) continue;
      tail.push(node);
      head.push(next);
    }
  }
  const started = performance.now();
  layOut(side * side, tail, head);
  return (performance.now() - started) / 1000;
}
