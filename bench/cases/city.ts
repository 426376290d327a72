// Our share of a build on real networks, and the cost of certifying given plans.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  median,
  ourShare,
  ratio,
  scratch,
  sharedPath,
  tabench,
  tabenchUsage,
  type Figure,
} from "../support.ts";

/** Given plans may cost the eight draws and four more simulations, side by side. */
const GIVEN_PLANS_SIMULATIONS = 12;
const CORES = 2;
/** The most of a build that may be ours, where it is not a quarter. */
const SHARES: Record<string, number> = { lima: 0.2, "bologna-acosta": 0.2 };

const NETWORKS = {
  "sioux-falls": "--time-unit 36 --lane-capacity 5000 --scale 0.07",
  anaheim: "--time-unit min --length-unit ft --scale 0.5",
  lima: "--length-unit ft",
  "bologna-acosta": "--model meso",
};

export default function run(): Figure[] {
  tabench(["fetch", "sumo-duaiterate-ref", "--store", scratch()]);
  return Object.entries(NETWORKS).flatMap(([name, flags]) => {
    const cwd = scratch();
    const options = { cwd, env: { TABENCH_STORE: join(cwd, "store") } };
    tabench(
      ["new", "city.yaml", "--from", sharedPath("networks", name), ...(flags.match(/\S+/g) ?? [])],
      options,
    );
    const build = ["build", "city.yaml", "--jobs", String(CORES)];
    const cold = tabenchUsage(build, options);
    const share = ourShare(name, cold, { atMost: SHARES[name] ?? 0.25 });
    if (name !== "anaheim") return share;

    const repeat = median(5, () => tabench(build, options).seconds);
    const diamond = median(5, () => tabench(["build", "sumo-duaiterate-ref"], options).seconds);
    // Plans from another store, so that this one has the control cached and nothing of them.
    const solver = { cwd, env: { TABENCH_STORE: join(cwd, "other") } };
    const other = tabench(["build", "city.yaml", "--iterations", "2"], solver);
    writeFileSync(join(cwd, "plans.csv"), tabench(["show", "city", "--plans"], solver).stdout);
    const replay = Number(/ran simulate 2\/2 \(([\d.]+) s\)/.exec(other.stderr)?.[1]);
    const given = tabenchUsage(["build", "city.yaml", "--plans", "plans.csv"], options);
    return [
      ...share,
      ratio(`${name}: a cold build / its engine runs' CPU time`, cold.seconds, cold.engineCpuSeconds, {
        atMost: 0.65,
      }),
      ratio(`${name}: repeat build / the diamond's`, repeat, diamond, { atMost: 2 }),
      ratio(`${name}: certifying given plans / SUMO simulating them once`, given.seconds, replay, {
        atMost: GIVEN_PLANS_SIMULATIONS / CORES,
      }),
      { what: `${name}: certifying given plans, peak MB`, value: given.peakMb, atMost: 1000 },
    ];
  });
}
