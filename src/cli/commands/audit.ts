// The commands that audit a result or hand it on: verify, export, import, attest, sbom and gate.
import { byteSize, counted } from "../../base/text.ts";
import { defineCommand, OUTPUT, REF, REQUIRED, TEXT } from "../command.ts";
import { RUN_OPTIONS, runOptionsOf, withCacheOptions, withRunOptions } from "../run-options.ts";

export const verifyCommand = defineCommand({
  command: "verify [target]",
  describe: "Audit a certificate or a bundle, offline",
  examples: [
    ["verify", "Audit the certificates that ship with tabench"],
    ["verify result.tar --replay", "Also run the engine again"],
    ["verify result.tar --key author.pub --attestation result.intoto.json", "Also check who signed it"],
  ],
  options: (yargs) =>
    withRunOptions(yargs)
      .hide("toolchain")
      .positional("target", {
        type: "string",
        describe: "A REF, a bundle, or with --key alone an attestation",
      })
      .options({
        replay: { type: "boolean", describe: "Run the replays and the built-in solves again, with no cache" },
        key: { ...TEXT, describe: "The public key (PEM) that must have signed it" },
        attestation: { ...TEXT, describe: "The file that `attest` wrote" },
      }),
  async run(args, context, terminal) {
    const { verify, verifyPublished } = await import("../../audit/verify.ts");
    const { auditText } = await import("../text/audit.ts");
    const { target, replay, key, attestation } = args;
    const options = { ...context, ...runOptionsOf(args), replay, key, attestation };
    const audits = target === undefined ? verifyPublished(options) : [await verify(target, options)];
    let gap = "";
    let incomplete = false;
    for await (const audit of audits) {
      await terminal.print(audit, () => gap + auditText(audit));
      gap = "\n";
      incomplete ||= audit.status === "incomplete";
    }
    return incomplete ? 4 : 0;
  },
});

export const exportCommand = defineCommand({
  command: "export <ref>",
  describe: "Write a certificate and its evidence as one file",
  examples: [
    ["export sumo-duaiterate-ref -o result.tar", "A bundle that anyone can verify"],
    ["export city -o city.tar --with-pins", "With the engine too, for a replay with no network"],
  ],
  options: (yargs) =>
    yargs.positional("ref", REF).options({
      output: { ...OUTPUT, demandOption: true, describe: "The tar to write" },
      "with-pins": { type: "boolean", describe: "Add the pinned tools and data" },
      offline: RUN_OPTIONS.offline,
      lock: RUN_OPTIONS.lock,
    }),
  async run({ ref, output, withPins, offline, lock }, context, terminal) {
    const { exportBundle } = await import("../../audit/transfer.ts");
    const result = await exportBundle(ref, output, { ...context, withPins, offline, lock });
    const { scenario, certificate, objects, bytes } = result;
    await terminal.print(
      result,
      () => `Wrote ${output}: ${scenario}, ${counted(objects, "object")}, ${byteSize(bytes)}\n${certificate}`,
    );
  },
});

export const importCommand = defineCommand({
  command: "import <file>",
  describe: "Audit a bundle, and add it to the store",
  examples: [["import result.tar", "Then `show`, `diff` and `report` know it; `build` never uses it"]],
  options: (yargs) =>
    yargs.positional("file", { ...REQUIRED, describe: "A tar, or an OCI layout folder" }).options({
      verify: {
        type: "boolean",
        default: true,
        describe: "Audit it first; --no-verify checks only its digests",
      },
      lock: RUN_OPTIONS.lock,
    }),
  async run({ file, verify, lock }, context, terminal) {
    const { importBundle } = await import("../../audit/transfer.ts");
    const result = await importBundle(file, { ...context, verify, lock });
    const { scenario, certificate, objects, bytes } = result;
    await terminal.print(result, () =>
      [
        `Imported ${scenario}: ${counted(objects, "object")}, ${byteSize(bytes)}`,
        certificate,
        verify
          ? "`tabench verify` says what its audit proved."
          : "Only its digests were checked, not its scores.",
      ].join("\n"),
    );
  },
});

export const attestCommand = defineCommand({
  command: "attest <ref>",
  describe: "Audit a certificate, and sign its provenance",
  examples: [["attest city --key key.pem -o city.intoto.json", "SLSA provenance that cosign can check"]],
  options: (yargs) =>
    withRunOptions(yargs)
      .hide("toolchain")
      .positional("ref", { ...REQUIRED, describe: "A REF or a bundle" })
      .options({
        key: { ...TEXT, demandOption: true, describe: "Your private key (PEM)" },
        output: { ...OUTPUT, demandOption: true, describe: "The envelope to write" },
        replay: { type: "boolean", describe: "Run the engine again before signing" },
        "builder-id": { ...TEXT, describe: "A URI for who built it" },
      }),
  async run(args, context, terminal) {
    const { attest } = await import("../../audit/attest.ts");
    const { ref, output, key, replay, builderId } = args;
    const result = await attest(ref, output, { ...context, ...runOptionsOf(args), key, replay, builderId });
    await terminal.print(result, async () => (await import("../text/audit.ts")).attestedText(result));
  },
});

export const sbomCommand = defineCommand({
  command: "sbom",
  describe: "List the pins and runtime packages as CycloneDX",
  examples: [["sbom -o tabench.cdx.json", "A bill of materials for scanners and licence checks"]],
  options: (yargs) =>
    yargs.options({
      output: { ...OUTPUT, describe: "A file to write, in place of stdout" },
      lock: RUN_OPTIONS.lock,
    }),
  async run({ output, lock }, _context, terminal) {
    const bill = await (await import("../../audit/sbom.ts")).sbom({ lock });
    const text = JSON.stringify(bill, null, 2);
    if (output === undefined) return terminal.print(bill, () => text);
    const { checkOutput, writeOutput } = await import("../../audit/output-file.ts");
    checkOutput(output, "bill of materials");
    await writeOutput(output, [Buffer.from(`${text}\n`)]);
    const components = bill.components.length;
    await terminal.print(
      { file: output, components },
      () => `Wrote ${output}: ${counted(components, "component")}`,
    );
  },
});

export const gateCommand = defineCommand({
  command: "gate [target..]",
  describe: "Fail if a pin, a toolchain or a result has moved",
  examples: [
    ["gate --junit gate.xml", "Apply tabench-policy.yaml, as a CI job would"],
    ["gate --update", "Accept the present pins and results"],
  ],
  options: (yargs) =>
    withCacheOptions(withRunOptions(yargs))
      .positional("target", { type: "string", array: true, describe: "More REFs or bundles to audit" })
      .options({
        policy: { ...TEXT, describe: "The policy [./tabench-policy.yaml, else tabench's own]" },
        junit: { ...TEXT, describe: "Also write the checks to this file, as JUnit XML" },
        check: { type: "boolean", describe: "Also build each scenario with no cache" },
        update: { type: "boolean", describe: "Write the policy's file of expected pins and results" },
      }),
  async run(args, context, terminal) {
    const { gate } = await import("../../audit/gate/gate.ts");
    const { target, policy, junit, check, update } = args;
    const options = { ...context, ...runOptionsOf(args), policy, junit, check, update };
    const report = await gate({ ...options, verify: target });
    await terminal.print(report, async () => (await import("../text/audit.ts")).gateText(report));
    return { passed: 0, failed: 1, error: 4 }[report.status];
  },
});
