import { InputError } from "../base/errors.ts";
import { readLog, type EngineLog } from "../exec/logs.ts";
import type { Digest } from "../hash/digest.ts";
import { withStore, type StoreOptions } from "../store/store.ts";
import { showGraph } from "./show.ts";

export type ActionLog = EngineLog & { action: Digest };

/** The engine's log of an action, or of every action that a REF leads to. */
export function logs(ref: string, options: StoreOptions = {}): Promise<ActionLog[]> {
  return withStore(options, async (store) => {
    const found: ActionLog[] = [];
    for (const { digest, node } of (await showGraph(ref, options)).reverse()) {
      const log = node?.kind === "action" && (await readLog(store, digest));
      if (log) found.push({ action: digest, ...log });
    }
    if (found.length > 0) return found;
    throw new InputError(
      `this store has no log for ${ref}. Logs stay where the engine ran; \`tabench build --check\` runs it again here.`,
    );
  });
}
