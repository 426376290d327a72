// Our bundles, attestations and bills, held to the tools that others would check them with.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { Spec, Validation } from "@cyclonedx/cyclonedx-library";
import { parse } from "yaml";
import { forThisPlatform, readLock } from "../../src/fetch/lock.ts";
import { attest, build, exportBundle, importBundle, sbom, verify } from "../../src/index.ts";
import { withBundle } from "../../src/store/bundle/file.ts";
import { MemoryObjects } from "../../src/store/objects.ts";
import { runTool, without } from "../support/audit-tools.ts";
import { smallDiamond } from "../support/diamond.ts";
import { assertFails, filesOf, forged, savedAs, tarOf } from "../support/forgery.ts";
import { folder, REPO, tabenchJson } from "../support/harness.ts";
import { checksumOf, lockFile } from "../support/pins.ts";
import { withoutSumo } from "../support/toolchain.ts";

function keyFiles(type, options, privateKeyEncoding = {}) {
  const { privateKey, publicKey } = generateKeyPairSync(type, {
    ...options,
    privateKeyEncoding: { type: "pkcs8", format: "pem", ...privateKeyEncoding },
    publicKeyEncoding: { type: "spki", format: "pem" },
  });
  return { key: savedAs("key.pem", privateKey), pub: savedAs("key.pub", publicKey) };
}

describe("a certificate from real SUMO", { skip: withoutSumo }, () => {
  const store = folder();
  const [bundle, envelope] = ["small.tar", "small.intoto.json"].map((name) => join(folder(), name));
  const { key, pub } = keyFiles("ec", { namedCurve: "P-256" });
  let certificate;
  before(async () => {
    ({ certificate } = await build(smallDiamond(), { store, iterations: 2 }));
    await exportBundle("small", bundle, { store });
    await tabenchJson(["attest", "small", "--key", key, "-o", envelope, "--store", store]);
  });

  function changedEnvelope() {
    const parsed = JSON.parse(readFileSync(envelope, "utf8"));
    parsed.payload = btoa(atob(parsed.payload).replace('"replayed":false', '"replayed":true'));
    return savedAs("changed.json", JSON.stringify(parsed));
  }

  test("cosign accepts the attestation, and rejects a changed one", { skip: without("cosign") }, async () => {
    // A key, and no transparency log: cosign then has nothing to ask a network for.
    const flags = ["--type", "slsaprovenance1", "--insecure-ignore-tlog", "--new-bundle-format=false"];
    const cosign = (publicKey, signature, blob) =>
      runTool(
        "cosign",
        ["verify-blob-attestation", "--key", publicKey, "--signature", signature, ...flags, blob],
        {
          env: { HOME: folder() },
        },
      );
    assert.match(cosign(pub, envelope, bundle).output, /Verified OK/);
    const file = join(store, "objects", certificate.slice(7, 9), certificate.slice(9));
    assert.match(cosign(pub, envelope, file).output, /Verified OK/);
    assert.match(cosign(pub, changedEnvelope(), bundle).output, /accepted signatures do not match threshold/);
    assert.match(cosign(pub, envelope, savedAs("other.tar", "other")).output, /no matching subject digest/);
    for (const other of [keyFiles("ed25519"), keyFiles("rsa", { modulusLength: 2048 })]) {
      const signed = join(folder(), "signed.json");
      await attest(bundle, signed, { key: other.key });
      assert.match(cosign(other.pub, signed, bundle).output, /Verified OK/);
      await verify(bundle, { key: other.pub, attestation: signed });
    }
  });

  test("verify --key checks the signature and its subject", async () => {
    const { proved } = await tabenchJson(["verify", bundle, "--key", pub, "--attestation", envelope]);
    assert.match(proved.at(-1), /^The key [0-9a-f]{64} signed/);
    assert.equal((await verify(envelope, { store, key: pub })).certificate, certificate);
    await assertFails(verify(bundle, { key: pub, attestation: changedEnvelope() }), /not signed by the key/);
    await assertFails(
      verify(bundle, { key: keyFiles("ed25519").pub, attestation: envelope }),
      /not signed by/,
    );
    const other = await forged(store, certificate, (found, path) => path === "" && (found.name = "other"));
    await assertFails(verify(other, { key: pub, attestation: envelope }), /is about sha256:/);
    await assertFails(verify(bundle, { key: pub }), /as an attestation.*--attestation/, 2);
    await assertFails(verify(bundle, { attestation: envelope }), /needs the signer's --key/, 2);
  });

  test("the provenance names the pin", async () => {
    const { predicate } = JSON.parse(atob(JSON.parse(readFileSync(envelope, "utf8")).payload));
    const [wheel] = predicate.buildDefinition.resolvedDependencies;
    const pin = (await readLock()).pins.find(({ checksum }) => checksum === `sha256:${wheel.digest.sha256}`);
    assert.deepEqual([wheel.name, wheel.uri], ["eclipse-sumo", pin.sources[0]]);
  });

  test("attest signs no forgery, overwrites no key, and explains a key that it cannot use", async () => {
    const out = join(folder(), "out.json");
    const better = await forged(
      store,
      certificate,
      (found, path) => path === "" && (found.metrics.rg_d1 = -1),
    );
    await assertFails(attest(better, out, { key }), /does not verify/);
    await assertFails(attest(bundle, key, { key }), /key.pem exists, and is no attestation/, 2);
    await assertFails(verify(envelope), /is an attestation.*--key/, 2);
    await assertFails(attest(bundle, out, { key: pub }), /not a private key/, 2);
    await assertFails(attest(bundle, out, keyFiles("ec", { namedCurve: "P-384" })), /must be a P-256/, 2);
    const locked = keyFiles("ed25519", {}, { cipher: "aes-256-cbc", passphrase: "secret" });
    await assertFails(attest(bundle, out, locked), /TABENCH_KEY_PASSWORD/, 2);
    assert.ok(!existsSync(out));
    process.env.TABENCH_KEY_PASSWORD = "secret";
    assert.equal((await attest(bundle, out, locked)).certificate, certificate);
  });

  test("skopeo moves a bundle to a folder and to another tar", { skip: without("skopeo") }, async () => {
    const [layout, archive] = [join(folder(), "layout"), join(folder(), "moved.tar")];
    const places = [`oci-archive:${bundle}`, `oci:${layout}:result`, `oci-archive:${archive}`];
    for (const [i, moved] of [layout, archive].entries()) {
      const { code, output } = runTool("skopeo", ["copy", "--insecure-policy", places[i], places[i + 1]]);
      assert.equal(code, 0, output);
      assert.equal((await verify(moved)).certificate, certificate);
    }
  });

  test("the manual's tar and sha256sum commands work", { skip: without("sha256sum") }, () => {
    const [, script] = /without tabench\n+```sh\n(.*?)```/s.exec(
      readFileSync(join(REPO, "docs/audit.md"), "utf8"),
    );
    const bytes = readFileSync(bundle);
    const run = () => runTool("sh", ["-ec", script], { cwd: folder({ "result.tar": bytes }) });
    assert.deepEqual(run(), { code: 0, output: "" });
    bytes[bytes.indexOf('"kind":"certificate"')] ^= 1;
    assert.match(run().output, new RegExp(`${certificate.slice(7)}: FAILED`));
  });

  test("a pin with only an MD5 is still found after its bundle is imported", async () => {
    const archive = await new MemoryObjects().put(Buffer.from("the wheel"));
    const checksum = checksumOf("the wheel", "md5");
    const sumo = forThisPlatform((await readLock()).pins.filter(({ name }) => name === "eclipse-sumo"));
    const lock = lockFile({ ...sumo, checksum, size: undefined, sources: [] });
    const weak = await forged(store, certificate, (found) => found.pin && (found.pin.checksum = checksum));
    const whole = await withBundle(weak, async (opened) =>
      tarOf(await filesOf(opened, opened.certificate, [archive])),
    );
    const options = { store: folder(), lock, offline: true };
    await importBundle(whole, options);
    const again = join(folder(), "again.tar");
    await exportBundle("small", again, { ...options, withPins: true });
    assert.ok(readFileSync(again).equals(readFileSync(whole)));
  });

  test("an output replaces only a file of its own kind", async () => {
    const scenario = savedAs("city.yaml", "name: city");
    for (const command of [
      ["export", "small", "-o"],
      ["sbom", "-o"],
      ["gate", "--junit"],
    ]) {
      const { error } = await tabenchJson([...command, scenario, "--store", store], { code: 2 });
      assert.match(error, /city.yaml exists, and is no /);
    }
    assert.equal(readFileSync(scenario, "utf8"), "name: city");
    await assertFails(exportBundle("small", join(scenario, "x.tar"), { store }), /there is no folder/, 2);
    await exportBundle("small", bundle, { store });
  });

  test("--with-pins is all that a replay needs", async () => {
    const whole = join(folder(), "whole.tar");
    await exportBundle("small", whole, { store, withPins: true });
    const env = { PATH: "", TABENCH_STORE: folder(), TABENCH_TOOLCHAINS: "", TABENCH_MIRROR: "" };
    assert.ok((await tabenchJson(["verify", whole, "--replay", "--offline"], { env })).engine_runs >= 4);
    await tabenchJson(["verify", bundle, "--replay", "--offline"], { env, code: 4 });
  });
});

test("the SBOM is valid CycloneDX, from an install that has no package lock", async () => {
  const installed = folder();
  for (const name of ["bin", "dist", "package.json", "pins.lock.json"]) {
    cpSync(join(REPO, name), join(installed, name), { recursive: true });
  }
  const { output } = runTool("node", [join(installed, "bin/tabench"), "sbom"]);
  const validator = new Validation.JsonStrictValidator(Spec.Version.v1dot6);
  assert.equal(await validator.validate(output), null);
  assert.notEqual(await validator.validate(output.replace('"SHA-256"', '"SHA-255"')), null);

  const { components } = JSON.parse(output);
  assert.equal(new Set(components.map((component) => component["bom-ref"])).size, components.length);
  const listed = (name, version) =>
    components.some((found) => found.name === name && found.version === version);
  for (const { name, version } of (await readLock()).pins) assert.ok(listed(name, version), name);
  const manifest = (path) => JSON.parse(readFileSync(join(REPO, path, "package.json"), "utf8"));
  for (const name of Object.keys(manifest(".").dependencies)) {
    assert.ok(listed(name, manifest(`node_modules/${name}`).version), name);
  }
  assert.ok(!components.some(({ name }) => name === "typescript"));
});

test("the SBOM keeps a source's token to itself", async () => {
  const pin = {
    name: "n",
    version: "1",
    licence: "MIT",
    platform: "any",
    checksum: `sha256:${"0".repeat(64)}`,
    size: 1,
  };
  const pins = [{ ...pin, sources: ["https://example.org/n.xml?token=secret"] }];
  const { components } = await sbom({ lock: savedAs("lock.json", JSON.stringify({ version: 1, pins })) });
  assert.deepEqual(components[0].externalReferences, [
    { type: "distribution", url: "https://example.org/n.xml" },
  ]);
});

test(
  "actionlint passes the workflow, and checks it against the action",
  { skip: without("actionlint") },
  () => {
    const workflow = ".github/workflows/gate.yml";
    const lint = (text) =>
      runTool("actionlint", [], {
        cwd: folder({
          ".git/HEAD": "",
          [workflow]: text,
          "action.yml": readFileSync(join(REPO, "action.yml")),
        }),
      });
    const text = readFileSync(join(REPO, workflow), "utf8");
    assert.deepEqual(lint(text), { code: 0, output: "" });
    assert.match(lint(text.replace("junit:", "junk:")).output, /input "junk" is not defined/);
  },
);

test("the action's script passes its inputs on as text", () => {
  const { steps } = parse(readFileSync(join(REPO, "action.yml"), "utf8")).runs;
  for (const { run } of steps) assert.doesNotMatch(run, /\$\{\{/);
  const home = folder({ "bin/.keep": "" });
  writeFileSync(join(home, "bin/tabench"), '#!/bin/sh\nprintf "%s\\n" "$@" "$TABENCH_MIRROR"\n', {
    mode: 0o755,
  });
  const policy = `my "policy" $HOME; *.yaml`;
  const env = {
    GITHUB_ACTION_PATH: home,
    GATE_POLICY: policy,
    GATE_LOCK: "",
    GATE_MIRROR: "a b",
    GATE_JUNIT: "",
  };
  assert.equal(
    runTool("bash", ["--norc", "-ec", steps.at(-1).run], { env }).output,
    `gate\n--policy=${policy}\na b\n`,
  );
});
