import type { RunOptions } from "../pipeline/options.ts";
import type { Digest } from "../hash/digest.ts";
import type { ObjectSource } from "../store/objects.ts";
import { withStore } from "../store/store.ts";
import { evidenceIn } from "./evidence.ts";
import { withAuditContext } from "./context.ts";
import { remakeFromRecord, type Remade } from "./remake.ts";

/**
 * The notes that a build would have left, but for the solver's own account, from the record alone. They lie
 * in `objects`, in memory over `source`; `null` for a count task, which has no others. A record
 * that does not give its certificate is a `CheckError`.
 */
export function remakeNotes(
  source: ObjectSource,
  certificate: Digest,
  options: RunOptions = {},
): Promise<Remade & { objects: ObjectSource }> {
  return withStore(options, async (working) =>
    withAuditContext(
      working,
      await evidenceIn(source, certificate),
      { ...options, offline: true },
      remakeFromRecord,
    ),
  );
}
