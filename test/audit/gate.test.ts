import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { junitXml } from "../../src/audit/gate/checks.ts";
import { THIS_PLATFORM } from "../../src/fetch/lock.ts";
import { gate } from "../../src/index.ts";
import { smallDiamond } from "../support/diamond.ts";
import { assertFails, savedAs } from "../support/forgery.ts";
import { folder, REPO, tabench, tabenchJson } from "../support/harness.ts";
import { withoutSumo } from "../support/toolchain.ts";

function lockWith(edit) {
  const lock = JSON.parse(readFileSync(join(REPO, "pins.lock.json"), "utf8"));
  edit(
    lock.pins.find(({ name, platform }) => name === "eclipse-sumo" && platform === THIS_PLATFORM),
    lock.pins,
  );
  return savedAs("lock.json", JSON.stringify(lock));
}

function reasons({ checks }, wanted = "failed") {
  return checks
    .flatMap(({ outcome, name, reason }) => (outcome === wanted ? `${name}: ${reason}` : []))
    .join("\n");
}

describe("a project's gate", { skip: withoutSumo }, () => {
  const store = folder();
  const POLICY =
    "expected: expected.json\nweak_pins: [matsim]\nrebuild: [{scenario: small.yaml, iterations: 2}]\n";
  const scenario = readFileSync(smallDiamond(), "utf8");
  const project = folder({ "tabench-policy.yaml": POLICY, "small.yaml": scenario });
  const expected = () => readFileSync(join(project, "expected.json"), "utf8");
  /** The gate of a copy of the project, with some files replaced. */
  const gateWith = (files, options) => {
    const copy = folder({
      "policy.yaml": POLICY,
      "small.yaml": scenario,
      "expected.json": expected(),
      ...files,
    });
    return gate({ store, offline: true, policy: join(copy, "policy.yaml"), ...options });
  };
  before(() => tabenchJson(["gate", "--update", "--store", store], { cwd: project }));

  test("passes once its results are accepted, and names the weak pin", async () => {
    const { code, stdout } = await tabench(["gate", "small", "--junit", "gate.xml", "--store", store], {
      cwd: project,
    });
    assert.equal(code, 0);
    assert.match(stdout, /tolerated +lock +matsim: weak/);
    assert.match(
      stdout,
      /pass +rebuild +small.yaml: gives the expected \w{12} \(from the cache\)\n +300 trips, all scored.\npass +verify +small:/,
    );
    const { testsuites } = new XMLParser({ ignoreAttributes: false }).parse(
      readFileSync(join(project, "gate.xml")),
    );
    assert.deepEqual(
      [testsuites["@_failures"], testsuites["@_skipped"], testsuites.testsuite.testcase.length],
      ["0", "1", 5],
    );
  });

  test("fails for a changed pin, used or not", async () => {
    const lock = lockWith((sumo) => (sumo.checksum = `sha256:${"1".repeat(64)}`));
    const report = await gateWith({}, { lock, verify: ["small"] });
    assert.match(
      reasons(report),
      /^eclipse-sumo .*: the pin changed: 1.27.1 sha256:.* -> 1.27.1 sha256:1111/,
    );
    assert.match(reasons(report), /\nsmall: .*built with eclipse-sumo 1.27.1 .* does not pin/);
    const unused = lockWith(
      (_, pins) =>
        (pins.find(({ name }) => name.startsWith("bo4mob/")).checksum = `sha256:${"2".repeat(64)}`),
    );
    assert.match(reasons(await gateWith({}, { lock: unused })), /^bo4mob\/.*: the pin changed/);
  });

  test("fails for a pin with no checksum, licence or version", async () => {
    const lock = lockWith((sumo) =>
      Object.assign(sumo, { checksum: undefined, licence: undefined, version: " " }),
    );
    const report = await tabenchJson(["gate", "--lock", lock], { cwd: project, code: 1 });
    for (const problem of ["checksum is missing", "licence is missing", "version is empty"]) {
      assert.ok(reasons(report).includes(`eclipse-sumo: ${problem}`), problem);
    }
  });

  test("fails for a weak pin or a licence that the policy does not list", async () => {
    const report = await gateWith({ "policy.yaml": "expected: expected.json\nlicences: [MIT]" });
    assert.match(reasons(report), /^matsim: weak: .*MD5/);
    assert.match(reasons(report), /temurin-jdk .*: its licence, GPL-2.0-only/);
  });

  test("fails for a moved certificate, with the cause", async () => {
    const report = await gateWith({ "small.yaml": scenario.replace("lanes: 1", "lanes: 2") });
    assert.equal(report.status, "failed");
    assert.match(
      reasons(report),
      /the certificate moved: sha256:\w+ -> sha256:\w+\nlanes of a2: 1 -> 2\n.*\ntstt: /s,
    );
  });

  test("fails for a gap above the policy's max_gap", async () => {
    const report = await gateWith({ "policy.yaml": POLICY.replace("iterations: 2", "$&, max_gap: 0") });
    assert.match(reasons(report), /small.yaml: its gap does not meet max_gap 0: its upper bound is [\d.]+%/);
  });

  test("on another platform, compares the hash and the metrics", async () => {
    const elsewhere = (factor) => {
      const file = JSON.parse(expected());
      Object.assign(file.scenarios[0], { platform: "other-cpu", certificate: `sha256:${"3".repeat(64)}` });
      file.scenarios[0].metrics.tstt *= factor;
      return gateWith({ "expected.json": JSON.stringify(file) });
    };
    assert.equal((await elsewhere(1 + 1e-12)).status, "passed");
    assert.match(reasons(await elsewhere(1 + 1e-6)), /\ntstt: /);
  });

  test("a pin that cannot be had is an error, not a pass", async () => {
    const env = { TABENCH_STORE: folder(), TABENCH_TOOLCHAINS: "", TABENCH_MIRROR: "" };
    const report = await tabenchJson(["gate", "--offline"], { cwd: project, env, code: 4 });
    assert.match(reasons(report, "error"), /1 pin could not be had/);
  });

  test("--update accepts nothing while another check fails", async () => {
    const report = await gateWith({ "policy.yaml": "expected: new.json" }, { update: true });
    assert.deepEqual([report.status, report.updated], ["failed", null]);
  });
});

test("a bad policy is refused, with its line", async () => {
  const gateOf = (text, options) => gate({ policy: savedAs("policy.yaml", text), ...options });
  await assertFails(gateOf("verify: []\nweak_pin: [matsim]"), /policy.yaml:2.*Did you mean "weak_pins"/, 2);
  await assertFails(gateOf("# later\n\n"), /policy.yaml is empty/, 2);
  await assertFails(
    gateOf("rebuild: [{scenario: a, estimator: 'exec:true'}]"),
    /policy.yaml:1.*estimator/,
    2,
  );
  await assertFails(gateOf("rebuild: [a.yaml, a.yaml]"), /listed twice/, 2);
  await assertFails(gateOf("expected: none.json"), /no such file.*--update/, 2);
  await assertFails(gateOf("expected: policy.yaml", { update: true }), /not a file of expected results/, 2);
  await assertFails(gateOf("rebuild: []", { update: true }), /published results/, 2);
});

test("JUnit keeps any text as text", () => {
  const xml = junitXml([
    { group: "verify", name: '"/><x', outcome: "failed", reason: "a < b & \x1b[0m\n]]>" },
  ]);
  assert.equal(XMLValidator.validate(xml), true);
  assert.equal(new XMLParser().parse(xml).testsuites.testsuite.testcase.failure, "a < b & \ufffd[0m\n]]>");
});
