// Writes store/ afresh: `npm run publish-store [-- WORKING_STORE]`. A working store that already has the
// large BO4Mob runs and those of `suite` saves simulating them again.
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import "./no-lab.ts";
import { evidenceIn } from "../src/audit/evidence.ts";
import {
  expectationsText,
  expectedResult,
  PUBLISHED_EXPECTATIONS,
  type ExpectedResult,
} from "../src/audit/expectations.ts";
import { audit } from "../src/audit/verify.ts";
import { packagePath } from "../src/base/package.ts";
import { byteSize } from "../src/base/text.ts";
import { SHIPPED_LOCK } from "../src/fetch/locations.ts";
import { readLock, strongDigest } from "../src/fetch/lock.ts";
import { build, dryRun } from "../src/pipeline/build.ts";
import { BUILTIN_HASHES } from "../src/results/marks.ts";
import { publishedStore } from "../src/results/refs.ts";
import { builtinNames } from "../src/scenario/locate.ts";
import { closure } from "../src/store/objects.ts";
import { addRoot, listRoots } from "../src/store/roots.ts";
import { Store, storeFolder } from "../src/store/store.ts";

const WITH_EVIDENCE = ["sumo-duaiterate-ref", "dtalite-simulation-ref", "bo4mob-1ramp"];
/** Their evidence is large, or is made from data that we may not pass on. */
const DIGEST_ONLY = [
  ...["bo4mob-2corridor", "bo4mob-3junction", "bo4mob-4smallRegion"],
  ...["sioux-falls", "anaheim", "chicago-sketch", "bologna", "suite"],
];
const UNBUILDABLE = ["bo4mob-5fullRegion"];
const MAX_BYTES = 3_000_000;

const options = { store: process.argv.at(2), lock: SHIPPED_LOCK };
const working = new Store(storeFolder(options));
const { pins } = await readLock(SHIPPED_LOCK);
const pinned = new Set(pins.map(strongDigest));
const staged = new Store(packagePath(".cache", `store-${process.pid}`));
const sizes = new Map<string, number>();

async function publish(certificate: ExpectedResult["certificate"]): Promise<void> {
  const root = (await listRoots(working)).find((found) => found.certificate === certificate)!;
  for (const top of [certificate, root.notes!]) {
    for (const { digest } of await closure(working, top)) {
      if (pinned.has(digest)) throw new Error(`${root.name} links to the pinned file ${digest}`);
      sizes.set(digest, (await staged.put((await working.open(digest)).chunks())).size);
    }
  }
  // Field by field: a working store's root may also hold paths of this machine.
  await addRoot(staged, { name: root.name, certificate, origin: root.origin, notes: root.notes });
  await audit(working, await evidenceIn(staged, certificate), options);
}

try {
  const results: ExpectedResult[] = [];
  for (const name of [...WITH_EVIDENCE, ...DIGEST_ONLY]) {
    const { certificate, status, engine_runs } = await build(name, options);
    if (status !== "certified" || !certificate) throw new Error(`${name} is ${status}`);
    results.push(expectedResult(name, certificate, (await evidenceIn(working, certificate)).head));
    if (WITH_EVIDENCE.includes(name)) await publish(certificate);
    console.log(`${name}: ${certificate} (${engine_runs} engine runs)`);
  }
  const bytes = [...sizes.values()].reduce((total, size) => total + size, 0);
  if (bytes > MAX_BYTES)
    throw new Error(`the store would take ${byteSize(bytes)}, over ${byteSize(MAX_BYTES)}`);
  writeFileSync(join(staged.folder, basename(PUBLISHED_EXPECTATIONS)), expectationsText(results, pins));
  const hashes: Record<string, string | null> = {};
  for (const name of builtinNames())
    hashes[name] = UNBUILDABLE.includes(name) ? null : (await dryRun(name, options)).instance_hash;
  writeFileSync(join(staged.folder, basename(BUILTIN_HASHES)), `${JSON.stringify(hashes, null, 2)}\n`);
  staged.close();
  rmSync(join(staged.folder, "tmp"), { recursive: true });
  const { folder } = publishedStore();
  rmSync(folder, { recursive: true, force: true });
  renameSync(staged.folder, folder);
  console.log(`${folder}: ${sizes.size} objects, ${byteSize(bytes)}`);
} finally {
  rmSync(staged.folder, { recursive: true, force: true });
}
