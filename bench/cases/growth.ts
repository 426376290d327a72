// Whole builds on real SUMO as the demand and the network grow, on generated grids.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { grouped } from "../../src/base/text.ts";
import { gridData } from "../grid.ts";
import { ourShare, ratio, scratch, tabench, tabenchUsage, type Figure, type Usage } from "../support.ts";

interface Built {
  usage: Usage;
  /** The figures of the build and of verifying it, which is done only now. */
  figures(goals?: { share: number; peakMb: number }): Figure[];
}

/** All-or-nothing plans, with five departures a second so that the load on the roads stays the same. */
function build(side: number, count: number): Built {
  const { edges, agents } = gridData(side, count).data;
  const cwd = scratch();
  const options = { cwd, env: { TABENCH_STORE: join(cwd, "store") } };
  const write = (file: string, header: string, rows: string[]): void =>
    writeFileSync(join(cwd, file), [header, ...rows].join("\n"));
  write(
    "edges.csv",
    "id,from,to,fftt (s),lanes",
    edges.id.map((id, i) => [id, edges.tail[i], edges.head[i], edges.fftt[i], 3].join()),
  );
  write(
    "trips.csv",
    "id,origin,dest,depart",
    agents.id.map((id, i) => [id, agents.origin[i], agents.dest[i], Math.floor(i / 5)].join()),
  );
  tabench(["new", "grid.yaml", "--from", "edges.csv", "trips.csv"], options);
  const usage = tabenchUsage(["build", "grid.yaml", "--iterations", "1"], options);
  const name = `${side} x ${side} grid, ${grouped(count)} agents`;
  return {
    usage,
    figures: (goals) => [
      ...ourShare(name, usage, { atMost: goals?.share }),
      { what: `${name}: peak MB`, value: usage.peakMb, atMost: goals?.peakMb },
      ratio(`${name}: verify / the build`, tabench(["verify", "grid"], options).seconds, usage.seconds),
    ],
  };
}

export default function growth(): Figure[] {
  tabench(["fetch", "sumo-duaiterate-ref", "--store", scratch()]);
  const [few, many, million] = [30_000, 300_000, 1_000_000].map((count) => build(6, count));
  return [
    ratio("300,000 agents / 30,000: our CPU time", many.usage.cpuSeconds, few.usage.cpuSeconds, {
      atMost: 12,
    }),
    { what: "300,000 agents / 30,000: peak memory", value: many.usage.peakMb / few.usage.peakMb, atMost: 12 },
    ...million.figures({ share: 0.25, peakMb: 800 }),
    ...build(100, 10_000).figures(),
  ];
}
