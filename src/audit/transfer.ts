import pLimit from "p-limit";
import { sum } from "../base/arithmetic.ts";
import { allDone } from "../base/async.ts";
import { allSupplied } from "../fetch/missing.ts";
import { tapped, type Content, type Digest } from "../hash/digest.ts";
import type { RunOptions } from "../pipeline/options.ts";
import type { Mark } from "../results/marks.ts";
import { layOut, pinsIn } from "../store/bundle/layout.ts";
import { tarChunks } from "../store/bundle/tar.ts";
import { checkOutput, writeOutput } from "../store/output.ts";
import { addRoot, readRoot, type Root } from "../store/roots.ts";
import { withStore, type StoreOptions } from "../store/store.ts";
import { usedPins, withAuditContext } from "./context.ts";
import { checkBytes, marksAfter, withBundled, withEvidence } from "./evidence.ts";

/** The version file, the index and the manifest, which come first. */
const LAYOUT_FILES = 3;

export interface ExportOptions extends StoreOptions, Pick<RunOptions, "offline" | "lock" | "signal"> {
  /** Also carry the pinned tools and data, for a replay with no network. */
  withPins?: boolean;
}

export interface ImportOptions extends StoreOptions, Pick<RunOptions, "lock" | "signal"> {
  /** `false` checks only digests and links, for a certificate that this tabench or its lock cannot audit. */
  verify?: boolean;
}

export interface Transfer {
  scenario: string;
  certificate: Digest;
  file: string;
  objects: number;
  bytes: number;
}

/** Writes a certificate and all that it links to as one tar. The same certificate gives the same bytes. */
export function exportBundle(ref: string, file: string, options: ExportOptions = {}): Promise<Transfer> {
  return withStore(options, (working) =>
    withEvidence(working, ref, async (evidence) => {
      const { source, certificate, head } = evidence;
      checkOutput(file, "bundle");
      async function write(pins: Content[]): Promise<Transfer> {
        const files = await layOut(source, certificate, pins);
        await writeOutput(
          file,
          tapped(tarChunks(files), () => options.signal?.throwIfAborted()),
        );
        const sizes = [...files.values()].slice(LAYOUT_FILES).map(({ size }) => size);
        return { scenario: head.name, certificate, file, objects: sizes.length, bytes: sum(sizes) };
      }
      if (!options.withPins) return write([]);
      return withAuditContext(working, evidence, options, async (context) => {
        for (const { node } of context.used.filter(({ pin }) => !pin)) {
          working.warn(`the ${node.role} toolchain is unpinned, so the bundle does not carry it`);
        }
        return write(
          await allSupplied((await usedPins(context)).map((pin) => context.dependencies.bytes(pin))),
        );
      });
    }),
  );
}

/**
 * Adds a bundle's objects and a root. It adds no cache entry, which no digest could vouch for, so it cannot
 * change what a build gives. Nothing is written until the whole bundle has passed.
 */
export function importBundle(
  file: string,
  options: ImportOptions = {},
): Promise<Transfer & { verified: boolean; marks: Mark[] }> {
  const { verify: verified = true, signal } = options;
  return withStore(options, (working) =>
    withBundled(file, async (evidence) => {
      const { source, certificate, head, bundle } = evidence;
      if (verified) {
        const { audit, requireComplete } = await import("./verify.ts");
        requireComplete(
          await audit(working, evidence, options),
          "It is not imported, unless with --no-verify.",
        );
      } else await checkBytes(evidence);
      working.hold();
      // Each object is synced to the disk, and those waits overlap.
      const writers = pLimit(8);
      const sizes = await allDone(
        [...bundle!.listed.keys()].map((digest) =>
          writers(async () => {
            const content = await source.open(digest);
            const chunks = tapped(content.chunks(), () => signal?.throwIfAborted());
            if (!(await working.has(digest))) await working.write(working.pathOf("objects", digest), chunks);
            return content.size;
          }),
        ),
      );
      // A carried pin counts as a download, so that gc keeps it and an audit can find one that has only an MD5.
      for (const pin of pinsIn(bundle)) await working.record("downloads", pin, pin);
      const known = readRoot(working, certificate);
      const audited = verified || !!known?.audited;
      const imported: Root = { name: head.name, certificate, origin: "imported", audited, notes: null };
      const root = known?.origin === "built" ? known : imported;
      if (root !== known) await addRoot(working, root);
      const marks = await marksAfter({ ...evidence, origin: root }, !!root.audited);
      return {
        scenario: head.name,
        certificate,
        file,
        objects: sizes.length,
        bytes: sum(sizes),
        verified,
        marks,
      };
    }),
  );
}
