// Each folder here holds what one release wrote, and is named after its commit. Files are only ever added, each
// with a line in SHA256SUMS. Every file comes from that release's own command line, less the sentences it printed.
//
//   bundles/NAME.tar.gz   A bundle.
//   bundles/NAME.json     What verify, import, show, report, diff and gate said of it. It has `replay` if the
//                         pinned SUMO can run it again, and `lock` if the shipped lock lacks one of its pins.
//   commands/NAME.json    A command line, with its exit code and what it printed.
//   store.tar.gz          A working store. store.json has what show said of its results.
//   pins.lock.json, audit-policy.yaml, mirror/   The lock, policy and pinned data that gate used on each bundle.
//
// The other files are those that the commands name, and the scenarios that the bundles were built from.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { folder, REPO } from "../support/harness.ts";

export const RELEASED = join(REPO, "test/released");

/** It has version 1 of the standard method, and its store does not record audits. */
export const FIRST_RELEASE = "1751f18";

export const releaseNames = readdirSync(RELEASED, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => entry.name);

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** A scratch copy of a release's folder with its bundles unzipped, so that no test can change the original. */
export function openRelease(name) {
  const path = folder();
  cpSync(join(RELEASED, name), path, { recursive: true });
  const stems = (subfolder, suffix) =>
    readdirSync(join(path, subfolder))
      .filter((file) => file.endsWith(suffix))
      .map((file) => basename(file, suffix));
  const bundles = stems("bundles", ".tar.gz").map((stem) => {
    const file = join(path, "bundles", `${stem}.tar`);
    writeFileSync(file, gunzipSync(readFileSync(`${file}.gz`)));
    const { lock, ...said } = readJson(join(path, "bundles", `${stem}.json`));
    return { name: stem, file, lock: lock && join(path, lock), said };
  });
  const commands = stems("commands", ".json").map((stem) => ({
    name: stem,
    ...readJson(join(path, "commands", `${stem}.json`)),
  }));
  return { name, path, bundles, commands, store: readJson(join(path, "store.json")) };
}

/** Holds a result to what a release printed under `--json`. Objects may have gained keys, and nothing else may differ. */
export function assertAsReleased(result, released) {
  assert.deepEqual(withKeysOf(JSON.parse(JSON.stringify(result)), released), released);
}

function withKeysOf(value, model) {
  if (!(value instanceof Object && model instanceof Object)) return value;
  if (Array.isArray(value)) return value.map((item, i) => withKeysOf(item, model[i]));
  return Object.fromEntries(Object.keys(model).map((key) => [key, withKeysOf(value[key], model[key])]));
}
