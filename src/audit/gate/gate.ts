import { InputError, TabenchError } from "../../base/errors.ts";
import { counted, percent } from "../../base/text.ts";
import { cellName } from "../../certify/study.ts";
import { roleNames } from "../../engines/registry.ts";
import { inspectLock, type Lock } from "../../fetch/lock.ts";
import { shortDigest, utf8 } from "../../hash/digest.ts";
import { build } from "../../pipeline/build.ts";
import { checkOptions, type RunOptions } from "../../pipeline/options.ts";
import { tripsText } from "../../results/equilibrium/view.ts";
import { explainMarks, type Mark } from "../../results/marks.ts";
import { qualifiersOf } from "../../results/qualifiers.ts";
import { unscoredTrips } from "../../results/study/summary.ts";
import { OUTDATED } from "../../results/summary-base.ts";
import { checkOutput, writeOutput } from "../../store/output.ts";
import { withStore } from "../../store/store.ts";
import { unpinnedRoles, usedToolchains } from "../context.ts";
import { cellEvidence, evidenceIn, withEvidence, type Evidence } from "../evidence.ts";
import {
  expectationsText,
  expectedResult,
  PUBLISHED_EXPECTATIONS,
  readExpectations,
  type Expectations,
  type ExpectedResult,
} from "../expectations.ts";
import { audit } from "../verify.ts";
import {
  compareResult,
  junitXml,
  lockChecks,
  unpinnedFindings,
  type Finding,
  type GateCheck,
} from "./checks.ts";
import { readPolicy, type Policy, type Rebuild } from "./policy.ts";

export interface GateOptions extends RunOptions {
  /** Default: `tabench-policy.yaml` in the current folder, else tabench's own. */
  policy?: string;
  /** REFs or bundles to audit, beside the policy's. */
  verify?: string[];
  /** Also build each scenario with no cache. */
  check?: boolean;
  /** Accept the present pins and results as the expected ones, if every other check passes. */
  update?: boolean;
  /** A file to write the checks to, as JUnit XML. */
  junit?: string;
}

export interface GateReport {
  /** `error` if nothing failed, but something could not be checked. */
  status: "passed" | "failed" | "error";
  policy: string;
  checks: GateCheck[];
  /** The file that `update` wrote. */
  updated: string | null;
}

interface Gating {
  policy: Policy;
  lock: Lock;
  /** Absent while updating. */
  expected: Expectations | undefined;
  options: GateOptions;
  /** Collects what the scenarios gave. */
  results: ExpectedResult[];
}

/** Holds the lock, certificates and rebuilt scenarios to a policy. A check that fails is reported, not thrown. */
export async function gate(options: GateOptions = {}): Promise<GateReport> {
  checkOptions(options);
  if (options.junit) checkOutput(options.junit, "JUnit report");
  const policy = await readPolicy(options.policy);
  const expected = await expectationsFor(policy, options);
  const lock = await inspectLock(options.lock, roleNames());
  const gating: Gating = { policy, lock, expected, options, results: [] };
  const checks = lockChecks(lock, policy, expected);
  // Nothing can be built from, or held against, a lock that is not sound.
  if (lock.problems.length === 0) {
    for (const entry of policy.rebuild) {
      checks.push(...(await attempt("rebuild", entry.name, options, () => rebuilt(entry, gating))));
    }
    for (const target of new Set([...policy.verify, ...(options.verify ?? [])])) {
      checks.push(...(await attempt("verify", target, options, () => audited(target, gating))));
    }
  }
  const status =
    (["failed", "error"] as const).find((bad) => checks.some(({ outcome }) => outcome === bad)) ?? "passed";
  const updated = options.update && status === "passed" ? policy.expected : null;
  if (updated) await writeOutput(updated, [utf8(expectationsText(gating.results, lock.pins))]);
  if (options.junit) await writeOutput(options.junit, [utf8(junitXml(checks))]);
  return { status, policy: policy.path, checks, updated };
}

async function expectationsFor(policy: Policy, { update }: GateOptions): Promise<Expectations | undefined> {
  if (update && policy.expected === PUBLISHED_EXPECTATIONS) {
    throw new InputError(
      `${policy.path} uses tabench's published results, which --update does not change. ` +
        "Write a policy with `expected: FILE` (in tabench's own clone, run `npm run publish-store`).",
    );
  }
  // Read even for an update, so that a wrong path cannot overwrite some other file.
  const expected = await readExpectations(policy.expected);
  if (update) return void checkOutput(policy.expected);
  if (expected) return expected;
  throw new InputError(`${policy.expected}: no such file. \`tabench gate --update\` writes it.`);
}

async function attempt(
  group: GateCheck["group"],
  name: string,
  { signal }: GateOptions,
  check: () => Promise<Finding[]>,
): Promise<GateCheck[]> {
  try {
    return (await check()).map((finding) => ({ group, name, ...finding }));
  } catch (error) {
    if (!(error instanceof TabenchError) || signal?.aborted) throw error;
    return [{ group, name, outcome: error.exitCode === 4 ? "error" : "failed", reason: error.message }];
  }
}

function audited(target: string, gating: Gating): Promise<Finding[]> {
  const { policy, options } = gating;
  return withStore(options, (store) =>
    withEvidence(store, target, async (evidence) => {
      const { unpinned, rescored, marks } = await audit(store, evidence, options);
      const finding: Finding = rescored
        ? judged(evidence, marks, gating)
        : {
            outcome: "error",
            reason: "it cannot be re-scored without its pinned data. Run `tabench fetch` for its scenario",
          };
      return [await qualified(finding, evidence, marks), ...unpinnedFindings(unpinned, policy)];
    }),
  );
}

/** An honest record of a censor, or of an easier instance under a built-in's name, passes only if it is expected. */
function judged({ certificate, head }: Evidence, marks: Mark[], { expected, results }: Gating): Finding {
  const sound = `${shortDigest(certificate)} (${head.status}) is consistent, and the lock has its pins`;
  const borrows = marks.includes("borrowed name") || marks.includes("borrowed name in a cell");
  const fault =
    head.status === "censored"
      ? "is censored, so it has no score"
      : borrows && "borrows a built-in's name for another instance or engine";
  if (!fault) return { outcome: "passed", reason: sound };
  const accepted = [...(expected?.scenarios.values() ?? []), ...results];
  if (!accepted.some((result) => result.certificate === certificate)) {
    if (expected) {
      const remedy = "If that is meant, accept it with `tabench gate --update`";
      return {
        outcome: "failed",
        reason: `${shortDigest(certificate)} ${fault}, and is not an expected result. ${remedy}`,
      };
    }
    results.push(expectedResult(`${head.name} ${shortDigest(certificate)}`, certificate, head));
  }
  return { outcome: "passed", reason: `${sound}. It ${fault}, as expected` };
}

/** Adds the lines that other views put beside a result. */
async function qualified(finding: Finding, evidence: Evidence, marks: Mark[]): Promise<Finding> {
  const { source, certificate, head } = evidence;
  const { outdated, trips } = await qualifiersOf(source, certificate);
  const lines = [finding.reason, ...explainMarks(marks)];
  if (outdated) lines.push(OUTDATED);
  if (trips) lines.push(`${tripsText(trips, head.status)}.`);
  for (const cell of head.method === "study" ? await cellEvidence(evidence) : []) {
    if (cell.evidence.head.status === "censored") lines.push(`The cell ${cellName(cell)} is censored.`);
    lines.push(...unscoredTrips({ ...cell, ...(await qualifiersOf(source, cell.certificate)) }));
  }
  return { ...finding, reason: [...new Set(lines)].join("\n"), marks };
}

async function rebuilt(
  { name, scenario, request }: Rebuild,
  { policy, lock, expected, options, results }: Gating,
): Promise<Finding[]> {
  const wanted = expected?.scenarios.get(name);
  if (expected && !wanted) {
    const reason = `${policy.expected} has no result for it. \`tabench gate --update\` adds one`;
    return [{ outcome: "failed", reason }];
  }
  const { certificate, engine_runs, max_gap_met, metrics, marks } = await build(scenario, {
    ...options,
    ...request,
    // A pull request can change a study as it can a policy, and neither may run a command in CI.
    programs: false,
  });
  if (!certificate)
    return [{ outcome: "error", reason: "a replay outran its deadline. Try a quieter machine" }];
  if (max_gap_met === false) {
    // The gap itself can be under max_gap while its bound is not.
    const bound = metrics.rg_d1_bound;
    const figure = typeof bound === "number" ? `: its upper bound is ${percent(bound)}` : "";
    return [{ outcome: "failed", reason: `its gap does not meet max_gap ${request.maxGap}${figure}` }];
  }
  return withStore(options, async (store) => {
    const evidence = await evidenceIn(store, certificate);
    const unpinned = unpinnedRoles(await usedToolchains(evidence, lock));
    const found = expectedResult(name, certificate, evidence.head);
    results.push(found);
    const finding: Finding = wanted
      ? await compareResult(wanted, found, policy, options)
      : { outcome: "passed", reason: `gives ${shortDigest(certificate)}` };
    if (finding.outcome === "passed") {
      if (found.status === "censored") finding.reason += ", which is censored";
      finding.reason += engine_runs > 0 ? ` (${counted(engine_runs, "engine run")})` : " (from the cache)";
    }
    return [await qualified(finding, evidence, marks), ...unpinnedFindings(unpinned, policy)];
  });
}
