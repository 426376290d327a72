// A certificate's provenance, in the Dead Simple Signing Envelope that in-toto and cosign use.
import * as z from "zod";
import { CheckError, InputError, tolerantly } from "../base/errors.ts";
import { packageVersion } from "../base/package.ts";
import { keyId, readPrivateKey, readPublicKey, signBytes, signedBy } from "../formats/signing-key.ts";
import { Sources } from "../formats/sources.ts";
import { Hasher, hexOf, isDigest, type Digest } from "../hash/digest.ts";
import { parseJson } from "../hash/json.ts";
import type { Mark } from "../results/marks.ts";
import { layOut, pinsIn } from "../store/bundle/layout.ts";
import { tarChunks } from "../store/bundle/tar.ts";
import { checksumsOf, publicSources, usedPins, type AuditContext } from "./context.ts";

const STATEMENT = "https://in-toto.io/Statement/v1";
const PROVENANCE = "https://slsa.dev/provenance/v1";
const CERTIFICATE = "certificate.json";

/**
 * An in-toto statement with SLSA provenance. Its subjects are the certificate and the bundle that `export`
 * gives, so that other tools can hold either file against it. It has no time, host or path.
 */
export async function statementOf(
  context: AuditContext,
  { marks, rescored, replayed }: { marks: Mark[]; rescored: boolean; replayed: boolean },
  builderId = `pkg:npm/tabench@${packageVersion()}`,
): Promise<object> {
  const { source, certificate, head, bundle, reached } = context.evidence;
  const carried = await Promise.all(pinsIn(bundle).map((digest) => source.open(digest)));
  const tar = new Hasher();
  for await (const chunk of tarChunks(await layOut(source, certificate, carried))) tar.update(chunk);
  const { plans, origin, cells } = reached.at(-1)!.node as {
    plans?: unknown;
    origin?: unknown;
    cells?: unknown;
  };
  return {
    _type: STATEMENT,
    subject: [described(CERTIFICATE, certificate), described("bundle.tar", tar.digest())],
    predicateType: PROVENANCE,
    predicate: {
      buildDefinition: {
        buildType: `urn:tabench:build:${head.method}:v1`,
        externalParameters: { scenario: head.name, instance_hash: head.instance_hash, plans, origin, cells },
        internalParameters: { audit: { rescored, replayed }, ...(marks.length > 0 && { marks }) },
        resolvedDependencies: [
          ...(await usedPins(context)).map((pin) => ({
            name: pin.name,
            uri: publicSources(pin)[0],
            digest: checksumsOf(pin),
            annotations: { version: pin.version, platform: pin.platform },
          })),
          ...context.used.map(({ node, pin }) => ({
            ...described(`${node.role} toolchain tree`, node.links.tree),
            annotations: { pinned: pin !== undefined },
          })),
        ],
      },
      runDetails: { builder: { id: builderId, version: { tabench: packageVersion() } } },
    },
  };
}

const statementSchema = z.object({
  _type: z.literal(STATEMENT),
  predicateType: z.literal(PROVENANCE),
  subject: z.array(z.object({ name: z.string(), digest: z.object({ sha256: z.string() }) })),
});

/** The certificate that the key has attested. */
export async function readAttestation(
  path: string,
  key: string,
): Promise<{ certificate: Digest; keyid: string }> {
  const { payload, keyid } = await openEnvelope(path, key);
  const subjects = tolerantly(() => statementSchema.parse(parseJson(payload)).subject);
  const certificate = `sha256:${subjects?.find(({ name }) => name === CERTIFICATE)?.digest.sha256}`;
  if (isDigest(certificate)) return { certificate, keyid };
  throw new CheckError(`${path} is signed by that key, but is not the provenance of a certificate.`);
}

function described(name: string, digest: Digest): object {
  return { name, digest: { sha256: hexOf(digest) } };
}

const PAYLOAD_TYPE = "application/vnd.in-toto+json";
const MAX_SIGNATURES = 100;

const envelopeSchema = z.object({
  payloadType: z.literal(PAYLOAD_TYPE),
  payload: z.string(),
  signatures: z.array(z.object({ keyid: z.string().optional(), sig: z.string() })).max(MAX_SIGNATURES),
});

type Envelope = z.infer<typeof envelopeSchema>;

export async function signerFor(keyPath: string): Promise<(payload: Uint8Array) => Envelope> {
  const key = await readPrivateKey(keyPath);
  return (payload) => ({
    payloadType: PAYLOAD_TYPE,
    payload: Buffer.from(payload).toString("base64"),
    signatures: [{ keyid: keyId(key), sig: signBytes(key, signedForm(payload)).toString("base64") }],
  });
}

/** The payload of an envelope file, once the key's signature on it holds. */
async function openEnvelope(path: string, keyPath: string): Promise<{ payload: Uint8Array; keyid: string }> {
  const key = await readPublicKey(keyPath);
  let envelope: Envelope;
  try {
    envelope = envelopeSchema.parse(parseJson(await new Sources().bytes(path)));
  } catch {
    throw new InputError(
      `${path} cannot be read as an attestation. Name the file that \`tabench attest\` wrote with --attestation.`,
    );
  }
  const payload = Buffer.from(envelope.payload, "base64");
  const signed = signedForm(payload);
  if (envelope.signatures.some(({ sig }) => signedBy(key, signed, Buffer.from(sig, "base64")))) {
    return { payload, keyid: keyId(key) };
  }
  throw new CheckError(
    `${path} is not signed by the key ${keyPath}: another key signed it, or it was changed.`,
  );
}

/** DSSE's pre-authentication encoding, which binds the type to the payload. */
function signedForm(payload: Uint8Array): Buffer {
  return Buffer.concat([
    Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `),
    payload,
  ]);
}
