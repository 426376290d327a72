import { randomBytes } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { evidenceIn } from "../../src/audit/evidence.ts";
import { readLock } from "../../src/fetch/lock.ts";
import { toolchainSchema } from "../../src/fetch/toolchain.ts";
import { publishedStore, resolveRef } from "../../src/results/refs.ts";
import { putNode } from "../../src/store/objects.ts";
import { addRoot } from "../../src/store/roots.ts";
import { getNode } from "../../src/store/schema.ts";
import { Store } from "../../src/store/store.ts";
import { median, ratio, scratch, tabench, tabenchUsage, timed, type Figure } from "../support.ts";

const REFERENCE = "sumo-duaiterate-ref";
const MEGABYTES = 1000;

export default async function audit(): Promise<Figure[]> {
  const empty = ["--store", scratch()];
  const verifying = median(9, () => tabench(["verify", REFERENCE, ...empty]).seconds);
  const starting = median(9, () => tabench(["--version"]).seconds);

  const folder = scratch();
  const [store, lock, bundle, copy] = ["store", "lock.json", "large.tar", "copy"].map((name) =>
    join(folder, name),
  );
  await storeWithLargePin(new Store(store), lock);
  const exported = tabenchUsage([
    "export",
    "large",
    "--with-pins",
    "-o",
    bundle,
    "--store",
    store,
    "--lock",
    lock,
  ]);
  rmSync(store, { recursive: true });
  const hashing = timed(["openssl", "dgst", "-sha256", bundle]).seconds;
  const verified = tabenchUsage(["verify", bundle, "--lock", lock, ...empty]);
  const copying = timed(["dd", `if=${bundle}`, `of=${copy}`, "bs=1048576", "conv=fsync"]).seconds;
  rmSync(copy);
  const imported = tabenchUsage(["import", bundle, "--lock", lock, "--store", store]);
  return [
    ratio(`verify ${REFERENCE} / --version`, verifying, starting, { atMost: 4 }),
    ratio("verify a 1 GB bundle / openssl sha256", verified.seconds, hashing),
    ratio("export it / (openssl + a synced copy)", exported.seconds, hashing + copying),
    ratio("import it / (openssl + a synced copy)", imported.seconds, hashing + copying),
    {
      what: "the most memory of the three, MB",
      value: Math.max(...[exported, verified, imported].map(({ peakMb }) => peakMb)),
    },
  ];
}

/** The reference certificate, as if SUMO's archive were a gigabyte of noise: an audit only hashes a pin. */
async function storeWithLargePin(store: Store, lockFile: string): Promise<void> {
  const noise = randomBytes(1_000_000);
  const archive = await store.put(Array.from({ length: MEGABYTES }, () => noise));
  const published = publishedStore();
  const { head, reached } = await evidenceIn(published, (await resolveRef(published, REFERENCE)).digest);
  for (const { digest } of reached) await store.put((await published.open(digest)).chunks());

  const toolchain = await getNode(store, head.links.toolchains.sumo, toolchainSchema);
  const pin = (await readLock()).pins.find(({ checksum }) => checksum === toolchain.pin!.checksum);
  writeFileSync(
    lockFile,
    JSON.stringify({ version: 1, pins: [{ ...pin, checksum: archive.digest, size: archive.size }] }),
  );
  const sumo = await putNode(store, { ...toolchain, pin: { ...toolchain.pin, checksum: archive.digest } });
  const node = reached.at(-1)!.node!;
  const certificate = await putNode(store, { ...node, links: { ...node.links, toolchains: { sumo } } });
  await addRoot(store, { name: "large", certificate, origin: "imported", notes: null });
  store.close();
}
