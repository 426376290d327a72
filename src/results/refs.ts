import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { ifMissing, InputError } from "../base/errors.ts";
import { packagePath } from "../base/package.ts";
import { didYouMean } from "../base/suggest.ts";
import { quoted } from "../base/text.ts";
import { digestFromHex, hexOf, shortDigest, type Digest } from "../hash/digest.ts";
import { builtinNames } from "../scenario/locate.ts";
import { checkClosure, damageIn, getAnyNode } from "../store/objects.ts";
import { listRoots, type Origin, type Root } from "../store/roots.ts";
import { Store } from "../store/store.ts";
import { labelOf } from "./summary.ts";

/** The reference certificates that ship with tabench. They can be shown and audited; `build` never reads them. */
export function publishedStore(): Store {
  return new Store(packagePath("store"));
}

interface Resolved {
  /** The working store, or else the published one. */
  store: Store;
  digest: Digest;
  /** If the object is a certificate that the store keeps. */
  root?: Root;
  origin: Origin;
}

export function isScenarioFile(ref: string): boolean {
  return /\.(ya?ml|json)$/i.test(ref);
}

/** Finds a REF: a scenario's name or file (its latest certificate), a digest, a unique prefix of four digits or more, or a label. */
export async function resolveRef(working: Store, ref: string): Promise<Resolved> {
  const prefix = /^(?:sha256:)?([0-9a-f]{4,64})$/i.exec(ref)?.[1].toLowerCase();
  const names = new Set<string>();
  const builtIn = builtinNames().includes(ref);
  for (const store of [working, publishedStore()]) {
    const roots = await listRoots(store);
    // A bundle from someone else never takes over a built-in's name, that of a certificate built here, or a digest.
    const named = roots.filter(({ name, origin, source }) =>
      origin === "built"
        ? name === ref || (isScenarioFile(ref) && source?.path === resolve(ref))
        : name === ref && !builtIn && !prefix && !isScenarioFile(ref),
    );
    const root = named.find(({ origin }) => origin === "built") ?? named[0];
    if (root) return resolved(store, root);
    for (const { name } of roots) names.add(name);
    if (prefix === undefined) continue;

    const kept = roots
      .map(({ certificate }) => certificate)
      .filter((digest) => hexOf(digest).startsWith(prefix));
    const matches = [...new Set([...kept, ...(await objectsStartingWith(store, prefix))])];
    if (matches.length > 1)
      throw new InputError(
        `${ref} starts ${matches.length} digests, such as ${matches[0]} and ${matches[1]}. Give more digits.`,
      );
    if (matches.length === 0) continue;
    const match = roots.find(({ certificate }) => certificate === matches[0]);
    if (match) return resolved(store, match);
    return { store, digest: matches[0], origin: await originOfCell(store, roots, matches[0]) };
  }
  // Labels come last, so that none can hide a scenario or a digest.
  const roots = await listRoots(working);
  const called = roots.filter((root) => labelOf(root) === ref);
  const other = called.find(({ name }) => name !== called[0].name);
  if (other) {
    throw new InputError(
      `${quoted(ref)} labels results of both ${quoted(called[0].name)} and ${quoted(other.name)}. Give a digest from \`tabench list\`.`,
    );
  }
  if (called.length > 0) return resolved(working, called[0]);
  if (builtIn) {
    const imported = roots.find(({ name }) => name === ref);
    throw new InputError(
      `the built-in ${ref} has not been built in ${working.folder}. Run \`tabench build ${ref}\`.` +
        (imported
          ? ` An import that has its name goes by its digest: ${shortDigest(imported.certificate)}.`
          : ""),
    );
  }
  for (const root of roots) names.add(labelOf(root) ?? root.name);
  if (/\.tar$/i.test(ref))
    throw new InputError(
      `${ref} is no REF. \`tabench import\` adds a bundle to the store, under its scenario's name.`,
    );
  if (isScenarioFile(ref)) {
    throw new InputError(
      `nothing in ${working.folder} was built from ${ref}. \`tabench build\` certifies a scenario file, and \`tabench list\` names the results.`,
    );
  }
  throw new InputError(
    `nothing in ${working.folder} has the name or digest ${quoted(ref)}.${didYouMean(ref, [...names])} ` +
      "`tabench list` shows what is there, and `tabench build` makes more.",
  );
}

async function resolved(store: Store, root: Root): Promise<Resolved> {
  return { store, digest: root.certificate, root: await withSoundNotes(store, root), origin: root };
}

/** A cell has no root, so it takes the origin of the most trusted study that has it. Any other object is unchecked. */
async function originOfCell(store: Store, roots: readonly Root[], digest: Digest): Promise<Origin> {
  const studies: Root[] = [];
  for (const root of roots) {
    const cells = (await getAnyNode(store, root.certificate).catch(() => undefined))?.links?.cells;
    if (Array.isArray(cells) && cells.includes(digest)) studies.push(root);
  }
  const soundest = studies.find(({ origin }) => origin === "built") ?? studies.find(({ audited }) => audited);
  return soundest ?? studies.at(0) ?? { origin: null, audited: false };
}

/** Notes are no part of a certificate, so damage to them must not hide it. */
export async function withSoundNotes(store: Store, root: Root): Promise<Root> {
  const damage = root.notes && (await damageIn(checkClosure(store, root.notes)));
  if (!damage) return root;
  const message = `the notes of ${quoted(root.name)} are left out, as ${damage.message}. Run \`tabench check --repair\`.`;
  store.warn(message);
  return { ...root, notes: null };
}

async function objectsStartingWith(store: Store, prefix: string): Promise<Digest[]> {
  const shard = prefix.slice(0, 2);
  const names = (await readdir(join(store.folder, "objects", shard)).catch(ifMissing)) ?? [];
  return names
    .map((name) => shard + name)
    .filter((hex) => hex.startsWith(prefix) && /^[0-9a-f]{64}$/.test(hex))
    .map(digestFromHex);
}
