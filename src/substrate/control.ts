import { percent } from "../base/text.ts";
import type { Metrics } from "./metrics.ts";
import type { Censor, Settings } from "./types.ts";

/** An evaluation's or a row's outcome. */
export type State = { metrics: Metrics } | { censor: Censor };

interface ControlVerdict {
  control_rg_d1: number | null;
  converged_rg_d1: number | null;
  /** The ratio of the two; `null` if it is infinite or does not exist. */
  separation: number | null;
  separates: boolean;
  /** A sentence for people, with both gaps. */
  label: string;
}

/** What the label asks for where the scenario sets no `separation_factor`, and so nothing is refused. */
const LABEL_FACTOR = 2;

interface Gap {
  raw: number;
  floor: number;
  /** What the ratio is taken of. A row's mean is raised to its floor. */
  compared: number;
}

function gapOf(state: State, name: "rg_d1" | "rg_d1_lower"): Gap | undefined {
  if ("censor" in state || state.metrics.feasible !== 1) return undefined;
  const isRow = "rg_d1_mean" in state.metrics;
  const raw = state.metrics[isRow ? (`${name}_mean` as const) : name]!;
  const floor = state.metrics.floor_gap!;
  return { raw, floor, compared: isRow ? Math.max(raw, floor) : raw };
}

/**
 * The negative control: do bad plans score worse than good ones here? The control's gap is the low end of
 * its bracket and the other's is the high end, so an unfinished search cannot make them look apart.
 */
export function judgeControl(settings: Settings, control: State, converged: State): ControlVerdict {
  const bad = gapOf(control, "rg_d1_lower");
  const good = gapOf(converged, "rg_d1");
  const gaps = { control_rg_d1: bad?.raw ?? null, converged_rg_d1: good?.raw ?? null };
  const needed = settings.separation_factor ?? LABEL_FACTOR;
  const subject = settings.separation_factor === null ? "the scored plans" : "converged plans";
  const both = `all-or-nothing plans ${outcomeOf(control, bad)} and ${subject} ${outcomeOf(converged, good)}`;

  if (!bad || !good) {
    const gridlocks =
      "censor" in control && control.censor.gate === "G3" && settings.separation_factor === null;
    const label = `${gridlocks ? "The control gridlocks" : "Separation cannot be measured"}: ${both}.`;
    return { ...gaps, separation: null, separates: false, label };
  }

  const ratio = bad.compared / good.compared;
  const separation = Number.isFinite(ratio) ? ratio : null;
  const aboveFloor = bad.raw >= bad.floor;
  const separates = aboveFloor && ratio >= needed;
  const times = separation === null ? "" : ` (${separation.toFixed(1)}x)`;
  const reason = aboveFloor
    ? ` That is under the ${needed}x that it takes.`
    : ` Even all-or-nothing plans are under the floor of ${percent(bad.floor)}: the network is uncongested, or offers no choice of route.`;
  const label = separates ? `Separates${times}: ${both}.` : `Does not separate${times}: ${both}.${reason}`;
  return { ...gaps, separation, separates, label };
}

function outcomeOf(state: State, gap: Gap | undefined): string {
  if (gap) return `score ${percent(gap.raw)}`;
  return "censor" in state ? `are censored (${state.censor.gate})` : "are censored";
}
