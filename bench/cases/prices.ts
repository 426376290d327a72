// Whether the savings that a score promises on native SUMO networks are real.
import { grouped } from "../../src/base/text.ts";
import { drivePlans, gapsOfRandomScenario, moveImprovers } from "../moves.ts";
import type { Variant } from "../random-network.ts";
import { withScenario } from "../simulated.ts";
import { sharedPath, type Figure } from "../support.ts";

const MOVERS = 30;

export async function randomNetworks(
  count: number,
  atMost?: number,
  variant: Variant = {},
): Promise<Figure[]> {
  const misses: number[] = [];
  let crossCheck = 0;
  for (let seed = 0; seed < count; seed++) {
    const gaps = await gapsOfRandomScenario(seed, variant);
    misses.push(100 * Math.abs(gaps.scored - gaps.simulated));
    crossCheck = Math.max(crossCheck, gaps.crossCheck);
  }
  const mean = misses.reduce((a, b) => a + b) / count;
  const name = `${count} random networks${variant.lanesAlike ? " with lanes alike" : ""}`;
  const over = misses.filter((miss) => miss > 1).length;
  return [
    {
      what: `${name}: points from the simulated gap, at worst`,
      value: Math.max(...misses),
      atMost,
      detail: `${mean.toFixed(2)} on average; ${over} over 1`,
    },
    { what: `${name}: R3's largest error, s`, value: crossCheck, atMost: 15 },
  ];
}

/** A microscopic run is slow, so there a sample moves in one run. */
export function bologna(
  scale: number,
  samples: number,
  atLeast?: number,
  model?: "micro",
): Promise<Figure[]> {
  const file = (name: string): string => sharedPath("networks", "bologna-acosta", name);
  const keys = {
    model,
    junction_control: true,
    import: { format: "sumo", config: file("run.sumocfg"), scale },
  };
  return withScenario(keys, async (trial) => {
    const driven = await drivePlans(trial, file("acosta.rou.xml.gz"));
    const figures: Figure[] = [];
    for (let seed = 1; seed <= samples; seed++) {
      const { promised, saved } = await moveImprovers(trial, driven, MOVERS, seed, model === "micro");
      const what = `Bologna at ${scale}, sample ${seed}: share of the promise that ${MOVERS} movers save`;
      figures.push({
        what,
        value: saved / promised,
        atLeast,
        detail: `${grouped(saved)} s of ${grouped(promised)} s`,
      });
    }
    return figures;
  });
}

export default async function prices(): Promise<Figure[]> {
  return [
    ...(await randomNetworks(60, 1)),
    ...(await bologna(0.05, 5, 0.8)),
    ...(await bologna(0.5, 2)),
    ...(await bologna(1, 2)),
  ];
}
