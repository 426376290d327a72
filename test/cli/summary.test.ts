import assert from "node:assert/strict";
import { test } from "node:test";
import { buildText, summaryText } from "../../src/cli/text/result.ts";
import { show } from "../../src/index.ts";
import { gatesOf } from "../../src/results/equilibrium/gates.ts";
import { tabench } from "../support/harness.ts";

const REF = "sumo-duaiterate-ref";
const [gap, counts] = [await show(REF), await show("bo4mob-1ramp")];
const JARGON = /RG_D1|\bG[0-4]\b|\bR3\b|[Cc]ontrol|GEH/;
const flat = (summary) => summaryText(summary).replace(/\s+/g, " ");

test("the short form leads with the verdict, and ends with what to do next", async () => {
  const { stdout } = await tabench(["show", REF]);
  assert.match(
    stdout,
    /^sumo-duaiterate-ref: certified\nDrivers could save 2.15%[^]*\n {2}Next +tabench show/,
  );
  assert.ok(stdout.trim().split("\n").length <= 12, stdout);
  assert.match(stdout, /\(the floor\) are too small to tell apart/);
  assert.match(
    flat(counts),
    /^bo4mob-1ramp: certified On 13 held-out days.* 1.698 is that share \(NRMSE\).* Next /,
  );
  for (const text of [stdout, summaryText(counts)]) assert.doesNotMatch(text, JARGON);
});

test("--verbose, a censor and a missed --max-gap print the gates", async () => {
  const censor = { gate: "G3", message: "Stuck.", advice: "Lower the scale." };
  for (const text of [
    (await tabench(["show", REF, "--verbose"])).stdout,
    summaryText({ ...gap, status: "censored", censor, gates: gatesOf(censor) }),
    buildText({ ...gap, engine_runs: 0, max_gap_met: false }, { maxGap: 0 }),
  ])
    assert.match(text, /pass +G2 demand/);
  assert.match(summaryText(counts, { verbose: true }), /By day +221009/);
});

test("nothing that qualifies a result is lost from the short form", () => {
  for (const summary of [gap, counts])
    for (const caveat of summary.caveats) assert.ok(flat(summary).includes(caveat), caveat);
  const drawn = {
    ...gap.metrics,
    excess_s: 3,
    excess_s_ci_lo: 2,
    excess_s_ci_hi: 4,
    mean_trip_s: 150,
    n_draws: 8,
  };
  for (const [summary, said] of [
    [{ ...gap, trips: { scored: 720, background: 5, dropped: 9 } }, /5 run as background, 9 left out/],
    [
      { ...gap, control: { ...gap.control, separates: false, label: "Does not separate." } },
      /says little.*Does not separate/,
    ],
    [
      { ...gap, control: { ...gap.control, separates: false, control_rg_d1: null } },
      /no score to compare with/,
    ],
    [{ ...gap, metrics: { ...gap.metrics, n_unresolved: 2, rg_d1_lower: 0.01 } }, /capped for 2 agents/],
    [{ ...gap, analysis: { ...gap.analysis, br_coverage: 0.5 } }, /50.0% of the hops/],
    [{ ...gap, by_iteration: [{ rg_d1: null, censored_by: "resolution" }] }, /1 iteration could not be kept/],
    [
      { ...gap, metrics: { ...drawn, rg_d1_exact: 0 } },
      /exact departures the gap is 0.00%. That is far lower/,
    ],
    [
      { ...gap, metrics: { ...drawn, rg_d1_exact: 0 }, settings: { ...gap.settings, departure_jitter_s: 0 } },
      /differ only in their seeds/,
    ],
    [{ ...counts, vehicles: { drawn: 900, departed: 500 } }, /400 had not entered/],
    [{ ...counts, omitted_pairs: 2 }, /omits 2 pairs/],
  ])
    assert.match(flat(summary), said);
});
