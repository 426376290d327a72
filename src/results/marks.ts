// What a certificate cannot say of itself: where it came from, whether it was audited, and whether its name is its own.
// A repeat build marks its result too, so this loads no parser.
import { readFileSync } from "node:fs";
import { packagePath } from "../base/package.ts";
import type { Origin } from "../store/roots.ts";

/**
 * A toolchain of the user's own may be any program, so a built-in that ran on one is no more comparable than an
 * impostor. Both get the mark, and this must be true of both.
 */
const WHAT_DIFFERS =
  "Either its roads, trips or settings differ, or it ran on another engine, such as one from `tabench toolchain add`.";

const MEANINGS = {
  unchecked:
    "Unchecked: no audit of it has passed here, so its scores are only as recorded. `tabench verify` audits it.",
  imported: "Imported from a bundle, not built here.",
  "borrowed name": `This is NOT the built-in scenario of that name with its pinned engine, so their scores cannot be compared. ${WHAT_DIFFERS}`,
  "borrowed name in a cell": `A cell with a borrowed name is NOT on the built-in scenario of that name with its pinned engine. ${WHAT_DIFFERS}`,
  // Only what checks a bundle's bytes can give this mark: an audit, `import`, or a report's check of a bundle.
  "not as exported":
    "The evidence is intact, but the file is not as exported: it was packed again, or has other bytes around the evidence.",
};

export type Mark = keyof typeof MEANINGS;

export function explainMarks(marks: readonly Mark[]): string[] {
  return marks.map((mark) => MEANINGS[mark]);
}

/** The instance hash of every built-in scenario, by name; `null` if it cannot be built. `npm run publish-store` writes it. */
export const BUILTIN_HASHES = packagePath("store", "instances.json");

let builtinHashes: Map<string, string | null> | undefined;

/** A result, or a study's cell. */
export interface Named {
  scenario: string;
  instance_hash: string | null;
  varied?: object;
}

/**
 * Anyone can give an easier instance a well-known name, and certify it honestly. A cell with varied values
 * borrows nothing: every view shows them as part of its name.
 */
export function borrowsName({ scenario, instance_hash, varied = {} }: Named): boolean {
  builtinHashes ??= new Map(Object.entries(JSON.parse(readFileSync(BUILTIN_HASHES, "utf8")) as object));
  const own = builtinHashes.get(asRead(scenario));
  return own !== undefined && own !== instance_hash && !Object.keys(varied).some((key) => /\w/.test(key));
}

/** A reader sees neither invisible characters nor the spaces around a name, and takes any dash for a hyphen. */
function asRead(name: string): string {
  const visible = name.normalize("NFKC").replace(/[\p{C}\p{Default_Ignorable_Code_Point}]/gu, "");
  return visible.replace(/\p{Dash}/gu, "-").trim();
}

export function marksOf({ origin, audited }: Origin, result: Named, cells: readonly Named[] = []): Mark[] {
  const marks: (Mark | false)[] = [
    origin !== "built" && !audited && "unchecked",
    origin === "imported" && "imported",
    borrowsName(result) && "borrowed name",
    cells.some(borrowsName) && "borrowed name in a cell",
  ];
  return marks.filter((mark) => mark !== false);
}

/**
 * The `status` for programs. Where nothing records whether there was an audit, as for a bundle in `diff` or
 * an import by the first release, it stays the certificate's own, and only the marks say "unchecked".
 */
export function statusOf<S>(recorded: S, { audited }: Origin): S | "unchecked" {
  return audited === false ? "unchecked" : recorded;
}

/** The status for people, and the marks that stand beside it. */
export function shownStatus({ status, marks }: { status: string; marks: readonly Mark[] }): string {
  const [first, ...rest] = marks.includes("unchecked") ? marks : [status, ...marks];
  return rest.length > 0 ? `${first} (${rest.join(", ")})` : first;
}
