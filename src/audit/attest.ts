import { InputError } from "../base/errors.ts";
import { utf8, type Digest } from "../hash/digest.ts";
import { canonicalJson } from "../hash/json.ts";
import type { Mark } from "../results/marks.ts";
import { checkOutput, writeOutput } from "../store/output.ts";
import { withStore } from "../store/store.ts";
import { withAuditContext } from "./context.ts";
import { withEvidence } from "./evidence.ts";
import { signerFor, statementOf } from "./provenance.ts";
import { audit, requireComplete, type VerifyOptions } from "./verify.ts";

export interface AttestOptions extends Omit<VerifyOptions, "key" | "attestation"> {
  /** A PEM file with the private key. */
  key: string;
  /** A URI for who built it, such as a CI workflow's. Default: tabench's own package URL. */
  builderId?: string;
}

export interface Attested {
  scenario: string;
  certificate: Digest;
  file: string;
  keyid: string;
  marks: Mark[];
  /** What the audit before signing left open. */
  not_proved: string[];
}

/** Audits a REF or a bundle, and then signs its provenance. */
export function attest(target: string, file: string, options: AttestOptions): Promise<Attested> {
  return withStore(options, async (working) => {
    const { key, builderId } = options;
    if (builderId !== undefined && !URL.canParse(builderId))
      throw new InputError("--builder-id must be a URI.");
    const sign = await signerFor(key);
    checkOutput(file, "attestation");
    return withEvidence(working, target, async (evidence) => {
      const { scenario, certificate, marks, rescored, replayed, not_proved } = requireComplete(
        await audit(working, evidence, options),
        "It is not signed.",
      );
      const statement = await withAuditContext(working, evidence, options, (context) =>
        statementOf(context, { marks, rescored, replayed }, builderId),
      );
      const envelope = sign(canonicalJson(statement));
      await writeOutput(file, [utf8(`${JSON.stringify(envelope)}\n`)]);
      return { scenario, certificate, file, keyid: envelope.signatures[0].keyid!, marks, not_proved };
    });
  });
}
