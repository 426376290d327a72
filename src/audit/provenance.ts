import * as z from "zod";
import { CheckError } from "../base/errors.ts";
import { packageVersion } from "../base/package.ts";
import { digestFromHex, Hasher, hexOf, type Digest } from "../hash/digest.ts";
import { parseJson } from "../hash/json.ts";
import { layOut } from "../store/bundle/layout.ts";
import { tarChunks } from "../store/bundle/tar.ts";
import { openEnvelope } from "./dsse.ts";
import type { AuditContext } from "./context.ts";
import { pinsIn } from "./dependencies.ts";
import { checksumsOf, publicSources, usedPins } from "./pins.ts";

const STATEMENT = "https://in-toto.io/Statement/v1";
const PROVENANCE = "https://slsa.dev/provenance/v1";
const CERTIFICATE = "certificate.json";

/**
 * An in-toto statement with SLSA provenance. Its subjects are the certificate and the bundle that `export`
 * gives, so that other tools can hold either file against it. It has no time, host or path.
 */
export async function statementOf(
  context: AuditContext,
  audit: { rescored: boolean; replayed: boolean },
  builderId = `pkg:npm/tabench@${packageVersion()}`,
): Promise<object> {
  const { source, certificate, head, bundle, reached } = context.evidence;
  const carried = await Promise.all(pinsIn(bundle).map((digest) => source.open(digest)));
  const tar = new Hasher();
  for await (const chunk of tarChunks(await layOut(source, certificate, carried))) tar.update(chunk);
  const { plans, origin } = reached.at(-1)!.node as { plans?: unknown; origin?: unknown };
  return {
    _type: STATEMENT,
    subject: [described(CERTIFICATE, certificate), described("bundle.tar", tar.digest())],
    predicateType: PROVENANCE,
    predicate: {
      buildDefinition: {
        buildType: `urn:tabench:build:${head.method}:v1`,
        externalParameters: { scenario: head.name, instance_hash: head.instance_hash, plans, origin },
        internalParameters: { audit },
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
  try {
    const subject = statementSchema
      .parse(parseJson(payload))
      .subject.find(({ name }) => name === CERTIFICATE);
    return { certificate: digestFromHex(subject!.digest.sha256), keyid };
  } catch {
    throw new CheckError(`${path} is signed by that key, but is not the provenance of a certificate.`);
  }
}

function described(name: string, digest: Digest): object {
  return { name, digest: { sha256: hexOf(digest) } };
}
