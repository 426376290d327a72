import { relative } from "node:path";
import type { RunOptions } from "../pipeline/options.ts";
import { shortDigest, type Digest } from "../hash/digest.ts";
import type { Root } from "../store/roots.ts";
import { withStore, type Store } from "../store/store.ts";
import { Survey, type Findings } from "./survey.ts";

export interface CheckOptions extends Omit<RunOptions, "toolchains"> {
  /** Mend what can be mended. That may download pins and run engines. */
  repair?: boolean;
}

export interface Damage {
  kind: "format" | "object" | "entry" | "root" | "toolchain";
  /** A digest, a path in the store, or a toolchain's name. */
  subject: string;
  problem: string;
  /** The results that it harms. With none, it costs only time. */
  results: { scenario: string; certificate: Digest }[];
}

export interface CheckReport {
  store: string;
  ok: boolean;
  checked: Findings["checked"];
  /** What was found and is there no more: restored, or dropped if it was only a cache. */
  mended: Damage[];
  /** What remains. */
  damage: (Damage & { remedy: string })[];
}

/** Hashes every object and unpacked toolchain, and follows every root and entry. Only `repair` writes. */
export function checkStore(options: CheckOptions = {}): Promise<CheckReport> {
  return withStore(options, async (store) => {
    const survey = new Survey(store, options);
    const first = await survey.findings();
    const found = damageOf(store, first);
    const report = { store: store.folder, checked: first.checked };
    if (!options.repair || found.length === 0) {
      const damage = found.map((one) => ({ ...one, remedy: "Run `tabench check --repair`." }));
      return { ...report, ok: found.length === 0, mended: [], damage };
    }
    await (await import("./repair.ts")).repair(store, survey, first, options);
    const last = await survey.findings();
    const left = damageOf(store, last);
    const subjects = new Set(left.map(({ subject }) => subject));
    return {
      ...report,
      ok: left.length === 0,
      mended: found.filter(({ subject }) => !subjects.has(subject)),
      damage: left.map((one) => ({ ...one, remedy: remedyFor(one, last) })),
    };
  });
}

function damageOf(store: Store, { formatDamaged, objects, entries, roots, toolchains }: Findings): Damage[] {
  const one = (kind: Damage["kind"], subject: string, problem: string, harmed: Root[] = []): Damage => {
    const results = harmed.map(({ name, certificate }) => ({ scenario: name, certificate }));
    return { kind, subject, problem, results };
  };
  return [
    ...(formatDamaged ? [one("format", "format", "is missing or garbled")] : []),
    ...roots.map((root) => one("root", `roots/${shortDigest(root.certificate)}`, "is garbled", [root])),
    ...[...objects].map(([digest, { problem, roots }]) => one("object", digest, problem, roots)),
    ...entries.map(({ path }) => one("entry", relative(store.folder, path), "is garbled")),
    ...toolchains.map(({ name, tree, damage }) => one("toolchain", name ?? tree, `is changed: ${damage}`)),
  ];
}

function remedyFor({ kind, subject, results }: Damage, { toolchains }: Findings): string {
  if (kind === "toolchain") {
    return toolchains.find(({ name }) => name === subject)?.origin === "added"
      ? `Only you have its files. Add it again with \`tabench toolchain add ${subject} DIR\`.`
      : "Make its pin reachable (the network, or TABENCH_MIRROR), and repair again.";
  }
  if (results.length === 0) return "Check the store's permissions, and repair again.";
  const removals = results.map(({ certificate }) => `--remove ${shortDigest(certificate)}`).join(" ");
  return (
    "Build the scenario again from the same files, import its bundle, or repair with a --cache that has it. " +
    `Or give it up with \`tabench gc ${removals}\`.`
  );
}
