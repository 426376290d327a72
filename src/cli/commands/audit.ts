// The commands that audit a result or hand it on: verify, export, import, diff, attest, sbom and gate.
import type { Transfer } from "../../audit/transfer.ts";
import { byteSize, counted, oneLine } from "../../base/text.ts";
import {
  AUDIT_OPTIONS,
  CACHE_OPTIONS,
  defineCommand,
  LOCK,
  OFFLINE,
  OUTPUT,
  REF,
  REQUIRED,
  RUN_OPTIONS,
  TEXT,
} from "../command.ts";

const verifyCommand = defineCommand({
  command: "verify [target]",
  describe: "Audit a certificate or a bundle, offline",
  examples: [
    ["verify", "Audit the certificates that ship with tabench"],
    ["verify result.tar --replay", "Also run the engine again"],
    ["verify result.tar --key author.pub --attestation result.intoto.json", "Also check who signed it"],
  ],
  positionals: {
    target: { type: "string", describe: "A REF, a bundle, or with --key alone an attestation" },
  },
  options: {
    replay: { type: "boolean", describe: "Run the replays and the built-in solves again, with no cache" },
    key: { ...TEXT, describe: "The public key (PEM) that must have signed it" },
    attestation: { ...TEXT, describe: "The file that `attest` wrote" },
    ...AUDIT_OPTIONS,
  },
  async run(args, terminal) {
    const { verify, verifyPublished } = await import("../../audit/verify.ts");
    const { auditText } = await import("../text/audit.ts");
    const audits = args.target === undefined ? verifyPublished(args) : [await verify(args.target, args)];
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

const sizeText = ({ objects, bytes }: Transfer): string =>
  `${counted(objects, "object")}, ${byteSize(bytes)}`;

const exportCommand = defineCommand({
  command: "export <ref>",
  describe: "Write a certificate and its evidence as one file",
  examples: [
    ["export sumo-duaiterate-ref -o result.tar", "A bundle that anyone can verify"],
    ["export city -o city.tar --with-pins", "With the engine too, for a replay with no network"],
  ],
  positionals: { ref: REF },
  options: {
    output: { ...OUTPUT, demandOption: true, describe: "The tar to write" },
    "with-pins": { type: "boolean", describe: "Add the pinned tools and data" },
    offline: OFFLINE,
    lock: LOCK,
  },
  async run(args, terminal) {
    const { exportBundle } = await import("../../audit/transfer.ts");
    const result = await exportBundle(args.ref, args.output, args);
    const { scenario, certificate, file } = result;
    await terminal.print(
      result,
      () => `Wrote ${file}: ${oneLine(scenario)}, ${sizeText(result)}\n${certificate}`,
    );
  },
});

const importCommand = defineCommand({
  command: "import <file>",
  describe: "Audit a bundle, and add it to the store",
  examples: [["import result.tar", "Then `show`, `diff` and `report` know it; `build` never uses it"]],
  positionals: { file: { ...REQUIRED, describe: "A tar, or an OCI layout folder" } },
  options: {
    verify: {
      type: "boolean",
      default: true,
      describe: "Audit it first; --no-verify checks only its digests",
    },
    lock: LOCK,
  },
  async run(args, terminal) {
    const { importBundle } = await import("../../audit/transfer.ts");
    const result = await importBundle(args.file, args);
    const { explainMarks } = await import("../../results/marks.ts");
    const text = [
      `Imported ${oneLine(result.scenario)}: ${sizeText(result)}`,
      result.certificate,
      args.verify
        ? "`tabench verify` says what its audit proved."
        : "Only its digests were checked, not its scores.",
      ...explainMarks(result.marks.filter((mark) => mark !== "imported")),
    ].join("\n");
    await terminal.print(result, () => text);
  },
});

const diffCommand = defineCommand({
  command: "diff <a> <b>",
  describe: "Explain why two certificates differ",
  examples: [
    ["diff sumo-duaiterate-ref theirs.tar", "The first input that differs, and the change in each metric"],
  ],
  positionals: { a: { ...REQUIRED, describe: "A REF or a bundle" }, b: { ...REQUIRED, describe: "Another" } },
  async run(args, terminal) {
    const { diff } = await import("../../audit/diff/diff.ts");
    const difference = await diff(args.a, args.b, args);
    const { differenceText } = await import("../text/browse.ts");
    await terminal.print(difference, () => differenceText(difference));
  },
});

const attestCommand = defineCommand({
  command: "attest <ref>",
  describe: "Audit a certificate, and sign its provenance",
  examples: [["attest city --key key.pem -o city.intoto.json", "SLSA provenance that cosign can check"]],
  positionals: { ref: { ...REQUIRED, describe: "A REF or a bundle" } },
  options: {
    key: { ...TEXT, demandOption: true, describe: "Your private key (PEM)" },
    output: { ...OUTPUT, demandOption: true, describe: "The envelope to write" },
    replay: { type: "boolean", describe: "Run the engine again before signing" },
    "builder-id": { ...TEXT, describe: "A URI for who built it" },
    ...AUDIT_OPTIONS,
  },
  async run(args, terminal) {
    const { attest } = await import("../../audit/attest.ts");
    const result = await attest(args.ref, args.output, args);
    await terminal.print(result, async () => (await import("../text/audit.ts")).attestedText(result));
  },
});

const sbomCommand = defineCommand({
  command: "sbom",
  describe: "List the pins and runtime packages as CycloneDX",
  examples: [["sbom -o tabench.cdx.json", "A bill of materials for scanners and licence checks"]],
  options: { output: { ...OUTPUT, describe: "A file to write, in place of stdout" }, lock: LOCK },
  async run({ output, lock }, terminal) {
    const bill = await (await import("../../audit/sbom.ts")).sbom({ lock });
    const text = JSON.stringify(bill, null, 2);
    if (output === undefined) return terminal.print(bill, () => text);
    const { checkOutput, writeOutput } = await import("../../store/output.ts");
    checkOutput(output, "bill of materials");
    await writeOutput(output, [Buffer.from(`${text}\n`)]);
    const components = bill.components.length;
    await terminal.print(
      { file: output, components },
      () => `Wrote ${output}: ${counted(components, "component")}`,
    );
  },
});

const gateCommand = defineCommand({
  command: "gate [target..]",
  describe: "Fail if a pin, a toolchain or a result has moved",
  examples: [
    ["gate --junit gate.xml", "Apply tabench-policy.yaml, as a CI job would"],
    ["gate --update", "Accept the present pins and results"],
  ],
  positionals: { target: { type: "string", array: true, describe: "More REFs or bundles to audit" } },
  options: {
    policy: { ...TEXT, describe: "The policy [./tabench-policy.yaml, else tabench's own]" },
    junit: { ...TEXT, describe: "Also write the checks to this file, as JUnit XML" },
    check: { type: "boolean", describe: "Also build each scenario with no cache" },
    update: { type: "boolean", describe: "Write the policy's file of expected pins and results" },
    ...RUN_OPTIONS,
    ...CACHE_OPTIONS,
  },
  async run(args, terminal) {
    const { gate } = await import("../../audit/gate/gate.ts");
    const report = await gate({ ...args, verify: args.target });
    await terminal.print(report, async () => (await import("../text/audit.ts")).gateText(report));
    return { passed: 0, failed: 1, error: 4 }[report.status];
  },
});

export const auditCommands = [
  verifyCommand,
  exportCommand,
  importCommand,
  diffCommand,
  attestCommand,
  sbomCommand,
  gateCommand,
];
