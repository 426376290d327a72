// What the gate holds a lock and a result to, and those checks as JUnit XML.
import { TabenchError } from "../../base/errors.ts";
import { counted } from "../../base/text.ts";
import { strongDigest, THIS_PLATFORM, type InspectedLock, type Pin } from "../../fetch/lock.ts";
import { escapeXml, xml } from "../../formats/xml-writer.ts";
import { shortDigest } from "../../hash/digest.ts";
import type { Mark } from "../../results/marks.ts";
import type { StoreOptions } from "../../store/store.ts";
import { diff, metricChanges } from "../diff/diff.ts";
import { changeText } from "../diff/fields.ts";
import { pinName, pinState, type Expectations, type ExpectedResult } from "../expectations.ts";
import type { Policy } from "./policy.ts";

export interface GateCheck {
  group: "lock" | "verify" | "rebuild";
  name: string;
  /** `tolerated` is a fault that the policy accepts. `error` could not be checked, as with no network. */
  outcome: "passed" | "tolerated" | "failed" | "error";
  reason: string;
  /** Those of the result that was audited or built. */
  marks?: Mark[];
}

export type Finding = Pick<GateCheck, "outcome" | "reason" | "marks">;

/** With no `expected`, the pins are not compared: they are about to be accepted. */
export function lockChecks(
  { pins, problems }: InspectedLock,
  policy: Policy,
  expected: Expectations | undefined,
): GateCheck[] {
  const failures = problems.map(({ pin, problem }) => failed(pin, problem));
  const checks = orPassed(
    failures,
    "complete",
    `${counted(pins.length, "pin")}, each with a checksum, a licence and a version`,
  );
  for (const pin of pins.filter((pin) => !strongDigest(pin))) {
    const reason = "weak: it is pinned by MD5 alone";
    checks.push(
      policy.weak_pins.includes(pin.name)
        ? { group: "lock", name: pinName(pin), outcome: "tolerated", reason }
        : failed(
            pinName(pin),
            `${reason}. Run \`tabench pins strengthen ${pin.name}\`, or list it under weak_pins`,
          ),
    );
  }
  const { licences } = policy;
  if (licences) {
    const others = pins.filter(({ licence }) => !licences.includes(licence));
    const refused = others.map((pin) =>
      failed(pinName(pin), `its licence, ${pin.licence}, is not among the policy's`),
    );
    checks.push(...orPassed(refused, "licences", "each is one that the policy lists"));
  }
  // A pin with a problem is not among `pins`, and would seem to be gone.
  if (expected && problems.length === 0) {
    checks.push(...orPassed(movedPins(pins, expected), "unchanged", "each pin is as expected"));
  }
  return checks;
}

function movedPins(pins: Pin[], expected: Expectations): GateCheck[] {
  const now = new Map(pins.map((pin) => [pinName(pin), pinState(pin)]));
  return [...new Set([...expected.pins.keys(), ...now.keys()])].flatMap((name) => {
    const [before, after] = [expected.pins.get(name), now.get(name)];
    if (before === after) return [];
    const how = !before ? `is new: ${after}` : !after ? "is gone" : `changed: ${before} -> ${after}`;
    return [failed(name, `the pin ${how}. If that is meant, accept it with \`tabench gate --update\``)];
  });
}

function failed(name: string, reason: string): GateCheck {
  return { group: "lock", name, outcome: "failed", reason };
}

function orPassed(failures: GateCheck[], name: string, reason: string): GateCheck[] {
  return failures.length > 0 ? failures : [{ group: "lock", name, outcome: "passed", reason }];
}

/** What to say of the roles that no pin covers, if there are any. */
export function unpinnedFindings(roles: string[], policy: Policy): Finding[] {
  return roles.map((role) => {
    const reason = `unpinned toolchain: ${role}`;
    return policy.unpinned_toolchains.includes(role)
      ? { outcome: "tolerated", reason }
      : {
          outcome: "failed",
          reason: `${reason}. Build with the pin, or list the role under unpinned_toolchains`,
        };
  });
}

/** An engine's floats may differ between platforms, and its tree always does, so a digest holds on one only. */
export async function compareResult(
  expected: ExpectedResult,
  found: ExpectedResult,
  policy: Policy,
  options: StoreOptions,
): Promise<Finding> {
  if (expected.certificate === found.certificate) {
    return { outcome: "passed", reason: `gives the expected ${shortDigest(found.certificate)}` };
  }
  const elsewhere = expected.platform !== THIS_PLATFORM;
  const tolerance = elsewhere ? policy.tolerance : 0;
  const facts = (["instance_hash", "status"] as const).filter((key) => expected[key] !== found[key]);
  const changes = [
    ...facts.map((key) => changeText(key, expected[key], found[key])),
    ...metricChanges(expected.metrics, found.metrics)
      .filter(({ from, change }) => change === null || Math.abs(change) > tolerance * Math.abs(from!))
      .map(({ metric, from, to }) => changeText(metric, from, to)),
  ];
  if (elsewhere && changes.length === 0) {
    return { outcome: "passed", reason: `gives the hash and the metrics that ${expected.platform} gave` };
  }
  // The expected certificate itself may be in no store here, and then only the numbers can be compared.
  const causes = await diff(expected.certificate, found.certificate, options).then(
    (difference) => difference.changes,
    (error: unknown) => {
      if (error instanceof TabenchError) return [];
      throw error;
    },
  );
  const heading = `the certificate moved: ${expected.certificate} -> ${found.certificate}`;
  return { outcome: "failed", reason: [heading, ...new Set([...causes, ...changes])].join("\n") };
}

/** The checks as JUnit XML, which CI systems display. A tolerated fault is a skipped test, so that it shows. */
export function junitXml(checks: readonly GateCheck[]): string {
  const count = (outcome: GateCheck["outcome"]): number =>
    checks.filter((check) => check.outcome === outcome).length;
  const totals = `tests="${checks.length}" failures="${count("failed")}" errors="${count("error")}" skipped="${count("tolerated")}"`;
  const lines = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite name="tabench gate" ${totals}>`,
    ...checks.map(testCase),
    "  </testsuite>",
    "</testsuites>\n",
  ];
  // XML has no way to write these characters, and an engine's message or a stranger's name may hold them.
  // eslint-disable-next-line no-control-regex
  return lines.join("\n").replace(/[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
}

function testCase({ group, name, outcome, reason }: GateCheck): string {
  const tag = { passed: "system-out", tolerated: "skipped", failed: "failure", error: "error" }[outcome];
  const message = outcome === "passed" ? "" : xml` message="${reason.split("\n")[0]}"`;
  const opening = xml`<testcase classname="tabench.gate.${group}" name="${name}">`;
  return `    ${opening}<${tag}${message}>${escapeXml(reason)}</${tag}></testcase>`;
}
