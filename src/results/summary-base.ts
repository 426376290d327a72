import { groupsOf } from "../base/maps.ts";
import type { Digest } from "../hash/digest.ts";
import type { Metrics } from "../substrate/metrics.ts";
import type { Mark } from "./marks.ts";

/** What every kind of result has. */
export interface SummaryBase {
  scenario: string;
  /** `--label`; or the name of the user's file; or that of the solver or estimator. Only the last is in a certificate. */
  label: string | null;
  status: "certified" | "censored" | "unchecked";
  /** Where it came from, and whether its name is its own. `caveats` has a sentence for each. */
  marks: Mark[];
  certificate: Digest | null;
  instance_hash: string;
  metrics: Metrics;
  /** What a reader must know, in sentences. */
  caveats: string[];
}

/** `rg_d1`, or on the stochastic track its mean. */
export function gapOf(metrics: Metrics): number | null {
  return metrics.rg_d1 ?? metrics.rg_d1_mean ?? null;
}

/** The 95% interval of the gap or of the excess, if it has one. */
export function intervalOf(metrics: Metrics, score: "rg_d1" | "excess_s"): { lo: number; hi: number } | null {
  const [lo, hi] = [metrics[`${score}_ci_lo`], metrics[`${score}_ci_hi`]];
  return typeof lo === "number" && typeof hi === "number" ? { lo, hi } : null;
}

/** What to call a solver or an estimator. A certificate names every program of a user's "exec". */
export function makerName(name: string, kind: "solver" | "estimator"): string {
  return name === "exec" ? `a user’s ${kind}` : name;
}

export const OUTDATED =
  "This certificate is of version 1 of the standard method. It rests on one exact replay, which can be far from an ordinary day: build it again.";

/** A certificate holds only a caveat's label, so a label must never change, and a sentence may. */
const SENTENCES = new Map(
  Object.entries({
    "unpinned toolchain":
      "Built with an unpinned toolchain: only someone with the same files can reproduce it.",
    "submitted plans": "The plans were submitted, not solved here.",
    "single seed": "One seed was run: the spread over seeds was not measured.",
    "repeated plans":
      "The submitted sets of plans do not all differ, so there is no interval and the row is unranked.",
    "signals ignored": "The network's signals were ignored. Set `junction_control: true` to simulate them.",
    "background traffic": "Some vehicles ran as background traffic: they load the roads but are not scored.",
    "submitted vector":
      "The vector was submitted, not estimated here: nothing shows that its maker never saw the held-out counts.",
    "outside program":
      "A user's program made the vector. It was given nothing held out, but it was not confined to what it was given.",
    "held-out day seen":
      "A held-out day has the very counts of a training day, so its score is a training score.",
    bo4mob: [
      "Data: BO4Mob (Ryu, Kwon, Choi, Deshwal, Kang and Osorio 2025, arXiv:2510.18824; MIT licence), with counts from Caltrans PeMS.",
      "BO4Mob and this certificate's method come from the same lab.",
      "This score neither reproduces nor compares with BO4Mob's published rankings, which were made on SUMO 1.12.",
    ],
  }),
);

export function explainCaveats(labels: readonly string[]): string[] {
  return labels.flatMap((label) => SENTENCES.get(label) ?? label);
}

/** The sentences of a study's cells, each once. One that is not true of them all says of how many. */
export function pooled(cells: readonly (readonly string[])[]): string[] {
  const groups = groupsOf(
    cells.flatMap((sentences) => [...new Set(sentences)]),
    String,
  );
  return [...groups].map(([sentence, { length }]) =>
    length === cells.length ? sentence : `In ${length} of ${cells.length} cells: ${sentence}`,
  );
}
