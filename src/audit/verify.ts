import { allDone } from "../base/async.ts";
import { CheckError, FaultError, InputError } from "../base/errors.ts";
import { byCodePoint, byteSize, counted, quoted } from "../base/text.ts";
import { strongDigest } from "../fetch/lock.ts";
import type { Digest } from "../hash/digest.ts";
import type { RunOptions } from "../pipeline/options.ts";
import type { Mark } from "../results/marks.ts";
import { qualifiersOf, type Qualifiers } from "../results/qualifiers.ts";
import { publishedStore } from "../results/refs.ts";
import { pinsIn } from "../store/bundle/layout.ts";
import { checkClosure, DamagedObject } from "../store/objects.ts";
import { isFileOfKind } from "../store/output.ts";
import { listRoots, recordAudit } from "../store/roots.ts";
import { withStore, type Store } from "../store/store.ts";
import type { Metrics } from "../substrate/metrics.ts";
import { SUPPLY_DATA, unpinnedRoles, usedPins, withAuditContext, type AuditContext } from "./context.ts";
import { carriedPin, type UsedToolchain } from "./dependencies.ts";
import { checkBytes, evidenceIn, marksAfter, withEvidence, type Evidence, type Head } from "./evidence.ts";
import { borrowedName, publishedResult } from "./expectations.ts";
import { remake, remakeFromRecord } from "./remake.ts";
import { ReplayingRunner } from "./runners.ts";

export interface VerifyOptions extends Omit<RunOptions, "toolchains"> {
  /** Also run the replays and the built-in solves again, with no cache. */
  replay?: boolean;
  /** A PEM file with the public key that must have signed the attestation. */
  key?: string;
  /** The file that `attest` wrote. Default, with `key`: the target itself. */
  attestation?: string;
}

export interface Audit extends Qualifiers {
  scenario: string;
  /**
   * Only "verified" has had its scores computed again. Without the pinned data for that, a certificate is
   * "as-published" if it has a digest that tabench publishes, and otherwise "incomplete", which is no pass.
   */
  status: "verified" | "as-published" | "incomplete";
  certificate: Digest;
  instance_hash: string;
  /** What the certificate says. A censor can be verified too. */
  outcome: Head["status"];
  marks: Mark[];
  metrics: Metrics;
  /** False if the scores could not be computed again, for want of pinned bytes. */
  rescored: boolean;
  replayed: boolean;
  engine_runs: number;
  /** The roles whose toolchains no pin covers. */
  unpinned: string[];
  proved: string[];
  not_proved: string[];
}

/**
 * Audits a REF or a bundle. What does not hold is a `CheckError`; what cannot be checked is in `status`.
 * All that it writes to the store is that an unchecked import has passed.
 */
export function verify(target: string, options: VerifyOptions = {}): Promise<Audit> {
  return withStore(options, async (working) => {
    const { key, attestation } = options;
    if (key === undefined) {
      if (attestation !== undefined) throw new InputError("--attestation needs the signer's --key.");
      if (/\.jsonl?$/i.test(target) && isFileOfKind(target, "attestation")) {
        throw new InputError(`${target} is an attestation. Name its signer's public key with --key.`);
      }
      return withEvidence(working, target, (evidence) => audit(working, evidence, options));
    }
    const { readAttestation } = await import("./provenance.ts");
    const signed = await readAttestation(attestation ?? target, key);
    const subject = attestation === undefined ? signed.certificate : target;
    return withEvidence(working, subject, async (evidence) => {
      if (signed.certificate !== evidence.certificate) {
        throw new CheckError(
          `${attestation} is about ${signed.certificate}, and ${target} is ${evidence.certificate}.`,
        );
      }
      const result = await audit(working, evidence, options);
      result.proved.push(`The key ${signed.keyid} signed an attestation of it.`);
      return result;
    });
  });
}

/** Audits each certificate that ships with tabench, in the order of their names. */
export async function* verifyPublished(options: VerifyOptions = {}): AsyncGenerator<Audit, void> {
  if (options.key !== undefined || options.attestation !== undefined) {
    throw new InputError("name the certificate, bundle or attestation that --key is for.");
  }
  const store = publishedStore();
  const roots = (await listRoots(store)).sort((a, b) => byCodePoint(a.name, b.name));
  if (roots.length === 0)
    throw new CheckError(`${store.folder} holds no certificate. Install tabench again.`);
  for (const { name, certificate, notes } of roots) {
    if ((await publishedResult(name))?.certificate !== certificate) {
      throw new CheckError(
        `${store.folder} holds ${certificate}, which its expected.json does not list. Install tabench again.`,
      );
    }
    if (notes) await checkClosure(store, notes);
    yield await withStore(options, async (working) =>
      audit(working, await evidenceIn(store, certificate), options),
    );
  }
}

export async function audit(working: Store, evidence: Evidence, options: VerifyOptions): Promise<Audit> {
  try {
    await checkBytes(evidence);
    // Only a replay may use the network, for the pins that it lacks.
    const offline = options.offline || !options.replay;
    const result = await withAuditContext(working, evidence, { ...options, offline }, (context) =>
      examine(context, options.replay ?? false),
    );
    if (result.status !== "incomplete") await recordAudit(working, evidence.certificate);
    return result;
  } catch (error) {
    if (!(error instanceof CheckError)) throw error;
    throw new CheckError(`${quoted(evidence.head.name)} does not verify: ${error.message}`);
  }
}

/** For what acts on an audit. `consequence` is a sentence that says what is not done. */
export function requireComplete(result: Audit, consequence: string): Audit {
  if (result.status !== "incomplete") return result;
  throw new FaultError(
    `${quoted(result.scenario)} cannot be re-scored without its pinned data. ${consequence} ${SUPPLY_DATA}`,
  );
}

async function examine(context: AuditContext, replay: boolean): Promise<Audit> {
  const { evidence, used, dependencies, options } = context;
  const { head, certificate } = evidence;
  await refuseStrayPins(context);
  let remade = await remakeFromRecord(context);
  let engineRuns = 0;
  if (replay) {
    const { runnerOptionsOf } = await import("../pipeline/builder.ts");
    const running = runnerOptionsOf(dependencies.scratch, options);
    const runner = new ReplayingRunner(evidence, running);
    remade = await remake(context, runner, { ...running, replay }).finally(() =>
      allDone([running.executor.close(), running.jobs.close()]),
    );
    engineRuns = runner.started;
  }
  const published = await publishedResult(head.name);
  const unscored = published?.certificate === certificate ? "as-published" : "incomplete";
  const status = remade.rescored ? "verified" : unscored;
  const ran = `The engine gives the recorded output: ${counted(engineRuns, "run")} here, with no cache.`;
  const notRan = "That an engine ever ran: consistent output can be invented. --replay runs it again.";
  return {
    scenario: head.name,
    status,
    certificate,
    instance_hash: head.instance_hash,
    outcome: head.status,
    marks: await marksAfter(evidence, status !== "incomplete" || evidence.origin.audited === true),
    metrics: head.metrics,
    ...(await qualifiersOf(evidence.source, certificate)),
    rescored: remade.rescored,
    replayed: replay,
    engine_runs: engineRuns,
    unpinned: unpinnedRoles(used),
    proved: [
      await digestsProved(evidence),
      ...used.flatMap(({ pin }) =>
        pin ? [`The lock pins ${pin.name} ${pin.version} (${pin.platform}).`] : [],
      ),
      ...remade.proved,
      ...(replay ? [ran] : []),
    ],
    not_proved: [
      ...borrowedName({ ...head, scenario: head.name }),
      ...used.flatMap((toolchain) => doubtsAbout(toolchain, replay && engineRuns > 0)),
      ...(replay ? [] : [notRan]),
      ...remade.notProved,
    ],
  };
}

async function refuseStrayPins(context: AuditContext): Promise<void> {
  const { bundle } = context.evidence;
  const strays = new Set(pinsIn(bundle));
  if (strays.size === 0) return;
  for (const pin of await usedPins(context)) {
    const content = await carriedPin(bundle, pin);
    if (content) strays.delete(content.digest);
  }
  for (const digest of strays)
    throw new DamagedObject(digest, "is carried as a pin, but is none of its pins.");
}

async function digestsProved({ source, reached, bundle }: Evidence): Promise<string> {
  const digests = bundle ? [...bundle.listed.keys()] : reached.map(({ digest }) => digest);
  let bytes = 0;
  for (const digest of digests) bytes += (await source.open(digest)).size;
  return `Every digest and link holds: ${counted(digests.length, "object")}, ${byteSize(bytes)}.`;
}

function doubtsAbout({ node, pin }: UsedToolchain, ran: boolean): string[] {
  if (!pin) {
    return [
      `What the ${node.role} toolchain is: it is unpinned. Its tree, ${node.links.tree}, is in the instance hash.`,
    ];
  }
  const doubts: string[] = [];
  if (!pin.toolchain.tree && !ran) {
    doubts.push(
      `That the listed files are those of ${pin.name}: its pin has no tree. --replay compares them.`,
    );
  }
  if (!strongDigest(pin)) doubts.push(`More of ${pin.name} than its MD5, which is all that the lock has.`);
  return doubts;
}
