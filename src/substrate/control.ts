import { duration, percent } from "../base/text.ts";
import { methodOf } from "./method.ts";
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
/** Engines count whole seconds, so an excess below this is no sign that the choice of route matters. */
const LEAST_EXCESS_S = 1;
/** A wait to enter the network that is worth a mention. */
const LONG_WAIT_S = 60;

interface Side {
  gap: number;
  /** What the ratio is taken of. */
  compared: number;
  /** Why its score is too small to tell anything by, if it is. */
  negligible: string | false;
  words: string;
}

/** `end` is the end of the search's bracket to take. */
function sideOf(settings: Settings, state: State, end: "" | "_lower", atFloor: boolean): Side | undefined {
  if ("censor" in state || state.metrics.feasible !== 1) return undefined;
  const { metrics } = state;
  const isRow = "rg_d1_mean" in metrics;
  const gap = metrics[isRow ? (`rg_d1${end}_mean` as const) : (`rg_d1${end}` as const)]!;
  const floor = metrics.floor_gap ?? settings.floor_gap ?? 0;
  const underFloor = gap < floor && `are under the floor of ${percent(floor)}`;
  if (!methodOf(settings).draws) {
    const compared = isRow || atFloor ? Math.max(gap, floor) : gap;
    const raised = compared > gap ? ` (counted as the floor, ${percent(floor)})` : "";
    return { gap, compared, negligible: underFloor, words: `score ${percent(gap)}${raised}` };
  }
  const excess = metrics[`excess_s${end}`]!;
  const negligible = underFloor || (excess < LEAST_EXCESS_S && "leave under a second to save");
  return { gap, compared: excess, negligible, words: `leave ${duration(excess)} to save` };
}

/**
 * The negative control: do bad plans score worse than good ones here? The control's score is the low end of
 * its bracket and the other's is the high end, so an unfinished search cannot make them look apart.
 */
export function judgeControl(
  settings: Settings,
  control: State,
  converged: State,
  { separatesAtFloor = false }: { separatesAtFloor?: boolean } = {},
): ControlVerdict {
  const bad = sideOf(settings, control, "_lower", separatesAtFloor);
  const good = sideOf(settings, converged, "", separatesAtFloor);
  const gaps = { control_rg_d1: bad?.gap ?? null, converged_rg_d1: good?.gap ?? null };
  const needed = settings.separation_factor ?? LABEL_FACTOR;
  const subject = settings.separation_factor === null ? "the scored plans" : "converged plans";
  const both = `all-or-nothing plans ${bad?.words ?? censored(control)} and ${subject} ${good?.words ?? censored(converged)}`;

  if (!bad || !good) {
    const gridlocks =
      "censor" in control && control.censor.gate === "G3" && settings.separation_factor === null;
    const label = `${gridlocks ? "The control gridlocks" : "Separation cannot be measured"}: ${both}.`;
    return { ...gaps, separation: null, separates: false, label };
  }

  const ratio = bad.compared / good.compared;
  const separation = Number.isFinite(ratio) ? ratio : null;
  const separates = !bad.negligible && ratio >= needed;
  const times = separation === null ? "" : ` (${separation.toFixed(1)}x)`;
  const reason = bad.negligible
    ? `Even all-or-nothing plans ${bad.negligible}. ${sharedQueues(control)}`
    : `That is under the ${needed}x that it takes.`;
  const label = separates ? `Separates${times}: ${both}.` : `Does not separate${times}: ${both}. ${reason}`;
  return { ...gaps, separation, separates, label };
}

function censored(state: State): string {
  return "censor" in state ? `are censored (${state.censor.gate})` : "are censored";
}

/** A small gap does not show that the roads are clear. */
function sharedQueues(control: State): string {
  const wait = "metrics" in control ? (control.metrics.max_backlog ?? control.metrics.max_backlog_max)! : 0;
  return wait < LONG_WAIT_S
    ? "Either traffic flows freely, or no other route avoids its queues."
    : `Drivers wait up to ${duration(wait)} to enter the network, but no other route avoids that queue.`;
}
