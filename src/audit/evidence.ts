import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { InputError } from "../base/errors.ts";
import { byteSize, quoted } from "../base/text.ts";
import { metricsSchema } from "../certify/schema.ts";
import { cellsOf, studySchema, type CertifiedCell } from "../certify/study.ts";
import { MAX_FILE_BYTES } from "../formats/sources.ts";
import type { Digest } from "../hash/digest.ts";
import type { Mark } from "../results/marks.ts";
import { marksIn } from "../results/qualifiers.ts";
import { isScenarioFile, resolveRef } from "../results/refs.ts";
import { withBundle } from "../store/bundle/file.ts";
import { bundleClosure, checkListed, differsFromExport, type Bundle } from "../store/bundle/layout.ts";
import {
  checkBlobs,
  checkObject,
  closure,
  DamagedObject,
  getAnyNode,
  linksOf,
  type ObjectSource,
  type Reached,
} from "../store/objects.ts";
import { readRoot, type Origin } from "../store/roots.ts";
import { digestSchema, getNode } from "../store/schema.ts";
import type { Store } from "../store/store.ts";

/** What every kind of certificate has. */
const headSchema = z.object({
  kind: z.literal("certificate"),
  version: z.int(),
  method: z.enum(
    ["equilibrium", "counts", "study"],
    "this tabench does not know it. If a later one made it, upgrade",
  ),
  name: z.string(),
  status: z.enum(["certified", "censored"]),
  instance_hash: z.string().regex(/^[0-9a-f]{64}$/),
  metrics: metricsSchema,
  links: z.object({ toolchains: z.record(z.string(), digestSchema) }),
});

export type Head = z.infer<typeof headSchema>;

/** A certificate, and where its objects are. */
export interface CertificateIn {
  source: ObjectSource;
  certificate: Digest;
}

/** A certificate and all that it links to. Its nodes match their digests; what they say is unchecked. */
export interface Evidence extends CertificateIn {
  head: Head;
  reached: Reached[];
  origin: Origin;
  /** The bundle that it was read from, if any. */
  bundle?: Bundle;
}

/** Opens a REF or a bundle, for the length of `use`. */
export async function withEvidence<T>(
  working: Store,
  target: string,
  use: (evidence: Evidence) => Promise<T>,
): Promise<T> {
  if (isPath(target) && !isScenarioFile(target)) {
    // A bundle of a certificate that the store keeps is that same certificate.
    return withBundled(target, (evidence) =>
      use({ ...evidence, origin: readRoot(working, evidence.certificate) ?? evidence.origin }),
    );
  }
  const { store, digest, root, origin } = await resolveRef(working, target);
  if (!root) {
    await checkObject(store, digest);
    const node = await getAnyNode(store, digest).catch(() => undefined);
    if (node?.kind !== "certificate") {
      throw new InputError(`${quoted(target)} is no certificate. \`tabench list\` shows those in the store.`);
    }
  }
  return use(await evidenceIn(store, digest, origin));
}

export function withBundled<T>(path: string, use: (evidence: Evidence) => Promise<T>): Promise<T> {
  return withBundle(path, async (bundle) => {
    const found = await evidenceOf(bundle, bundle.certificate, await bundleClosure(bundle));
    return use({ ...found, origin: { origin: "imported" }, bundle });
  });
}

export async function evidenceIn(
  source: ObjectSource,
  certificate: Digest,
  origin: Origin = { origin: "built" },
): Promise<Evidence> {
  return { ...(await evidenceOf(source, certificate, await closure(source, certificate))), origin };
}

async function evidenceOf(
  source: ObjectSource,
  certificate: Digest,
  reached: Reached[],
): Promise<Omit<Evidence, "origin">> {
  // An engine's output is streamed. Any other blob is held in memory, and came from a user's file.
  for (const { node } of reached) {
    for (const { digest, to } of node && node.kind !== "run" ? linksOf(node) : []) {
      if (to === "blob" && (await source.open(digest)).size > MAX_FILE_BYTES) {
        throw new DamagedObject(digest, `is over the limit of ${byteSize(MAX_FILE_BYTES)} for an input`);
      }
    }
  }
  return { source, certificate, head: await getNode(source, certificate, headSchema), reached };
}

/** A study's cells. Each keeps the whole study's `reached`, so one action has one run for them all. */
export async function cellEvidence(study: Evidence): Promise<(CertifiedCell & { evidence: Evidence })[]> {
  const { source } = study;
  const cells = [];
  for (const cell of cellsOf(await getNode(source, study.certificate, studySchema))) {
    const { certificate } = cell;
    const head = await getNode(source, certificate, headSchema);
    if (head.method === "study") throw new DamagedObject(certificate, "is a study, which no cell can be");
    cells.push({ ...cell, evidence: { ...study, certificate, head } });
  }
  return cells;
}

/** Reads every blob against its digest, and a bundle's pins too. */
export function checkBytes({ source, reached, bundle }: Evidence): Promise<void> {
  return bundle ? checkListed(bundle) : checkBlobs(source, reached);
}

/** Its marks, once `checkBytes` has passed. `audited` says whether the rest of an audit has too. */
export async function marksAfter(
  { source, certificate, origin, bundle }: Evidence,
  audited: boolean,
): Promise<Mark[]> {
  const marks = await marksIn(source, certificate, { ...origin, audited });
  return bundle && (await differsFromExport(bundle)) ? [...marks, "not as exported"] : marks;
}

/** A folder of a scenario's files often has the scenario's name, so a bare word is a path only if it is a bundle. */
export function isPath(target: string, folder = "."): boolean {
  if (target.includes("/") || /\.tar$/i.test(target)) return true;
  if (/^(sha256:)?[0-9a-f]{64}$/i.test(target)) return false;
  const path = join(folder, target);
  return existsSync(join(path, "oci-layout")) || (existsSync(path) && statSync(path).isFile());
}
