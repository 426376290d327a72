import { percent } from "../../base/text.ts";
import type { EquilibriumSummary } from "../../results/equilibrium/summary.ts";
import { engineText } from "../../results/equilibrium/wording.ts";
import type { Standing } from "../blocks.ts";
import { intervalOf, plansText } from "./account.ts";

export function equilibriumStanding(summary: EquilibriumSummary): Standing {
  const { gap, metrics, censor, ranked, plans } = summary;
  const atFloor = Boolean(metrics.sub_floor);
  const interval = intervalOf(summary);
  const remarks = [
    censor && `fails ${censor.gate}`,
    atFloor && `measured ${percent(gap!)}, floor ${percent(metrics.floor_gap!)}`,
    interval && `95%: ${percent(interval.lo)} to ${percent(interval.hi)}`,
    !censor && !ranked && "the sets of plans repeat",
  ];
  return {
    engine: engineText(summary.settings),
    measure: "Gap",
    entrant: plans.source === "solver" ? `Solver, ${plansText(summary)}` : "Submitted plans",
    score: ranked ? gap : null,
    atFloor,
    shown: gap === null ? "censored" : atFloor ? "≤ floor" : percent(gap),
    remark: remarks.filter(Boolean).join("; "),
    values: {
      rg_d1: gap,
      ci_lo: interval?.lo ?? null,
      ci_hi: interval?.hi ?? null,
      floor_gap: metrics.floor_gap,
      sub_floor: metrics.sub_floor,
    },
  };
}
