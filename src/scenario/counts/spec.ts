import { lazy } from "../../base/async.ts";
import { InputError } from "../../base/errors.ts";
import { didYouMean } from "../../base/suggest.ts";
import { quoted } from "../../base/text.ts";
import { PIN_PREFIX } from "../../formats/sources.ts";
import { collectText, type Content, type Digest } from "../../hash/digest.ts";
import type { CountSettings } from "../../substrate/counts/task.ts";

/** One of a task's files. A pinned one is fetched only when it is opened. */
export interface TaskFile {
  /** For messages: a path, or `pin:NAME`. */
  label: string;
  pin: string | null;
  digest: Digest;
  size: number;
  open(): Promise<Content>;
  text(): Promise<string>;
}

/** A count task before its files are read: what a scenario file says, and what a task node records. */
export interface TaskSpec {
  /** Those that are written. The rest come from `config`, or are defaults. */
  settings: Partial<CountSettings>;
  training: string[];
  heldout: string[];
  /** Whether the `counts` file may hold days that are neither. */
  otherDays: boolean;
  /** By the scenario's key, and a day's own file by `dayKey`. */
  files: ReadonlyMap<string, TaskFile>;
  /** Where a key is written, for messages. */
  where(key: string): string;
}

export function dayKey(day: string): string {
  return `day:${day}`;
}

/** A file that is pinned, or that a task node holds. Its bytes were read as text when it was first used. */
export function storedFile(
  { pin, digest, size }: Pick<TaskFile, "pin" | "digest" | "size">,
  open: () => Promise<Content>,
): TaskFile {
  const text = async (): Promise<string> => collectText((await open()).chunks());
  return { label: pin === null ? digest : PIN_PREFIX + pin, pin, digest, size, open, text };
}

/** Gives an id as its own file spells it, or throws. `where` is the place that names it. */
export type Lookup = (id: string, where: string) => string;

export const anyId: Lookup = (id) => id;

/** Letter case may differ, where only one id can be meant. */
export function lookupIn(ids: Iterable<string>, noun: string, home: string): Lookup {
  const known = new Set(ids);
  const folded = lazy(() => {
    const byLower = new Map<string, string | undefined>();
    for (const id of known) byLower.set(id.toLowerCase(), byLower.has(id.toLowerCase()) ? undefined : id);
    return byLower;
  });
  return (id, where) => {
    const found = known.has(id) ? id : folded().get(id.toLowerCase());
    if (found !== undefined) return found;
    const advice = didYouMean(id, [...known]) || " Correct it, or remove it.";
    throw new InputError(`${where}: there is no ${noun} ${quoted(id)} in ${home}.${advice}`);
  };
}

/** Refuses the second use of a key, and names the first. */
export function onceEach(advice: string): (key: string, what: string, where: string) => void {
  const seen = new Map<string, string>();
  return (key, what, where) => {
    const first = seen.get(key);
    if (first !== undefined) throw new InputError(`${where}: ${what} is repeated from ${first}. ${advice}`);
    seen.set(key, where);
  };
}
