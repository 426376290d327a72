import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { collect, digestOf, hexOf } from "../../src/hash/digest.ts";
import { importBundle } from "../../src/index.ts";
import { checkTar } from "../../src/store/bundle/layout.ts";
import { indexTar, tarChunks } from "../../src/store/bundle/tar.ts";
import { MemoryObjects, putNode } from "../../src/store/objects.ts";
import { assertFails, filesOf, savedAs, tarOf } from "../support/forgery.ts";
import { folder, tabench } from "../support/harness.ts";

const objects = new MemoryObjects();
const blob = async (bytes) => (await objects.put(Buffer.from(bytes))).digest;
const certificateOver = (links, blobs) =>
  putNode(objects, {
    kind: "certificate",
    version: 1,
    method: "equilibrium",
    name: "sample",
    status: "certified",
    instance_hash: "0".repeat(64),
    metrics: {},
    links: { toolchains: {}, ...links },
    blobs,
  });
const certificate = await certificateOver(
  { part: await putNode(objects, { kind: "part", version: 1 }) },
  { empty: await blob(""), text: await blob("some bytes"), long: await blob(Buffer.alloc(2_500_000, "abc")) },
);
const files = await filesOf(objects, certificate);
const inMemory = (bytes) => ({
  size: bytes.length,
  read: async (at, length) => bytes.subarray(at, at + length),
});

/** The sample's files, and then one more entry, as another tar writer has them. */
async function withEntry(header, body = "") {
  const tar = pack();
  for (const [name, bytes] of files) tar.entry({ name }, bytes);
  tar.entry(header, body);
  tar.finalize();
  return savedAs("bundle.tar", await collect(tar));
}

/** A bundle of these bytes as its certificate and its other nodes, which no honest writer would lay out. */
function withNodeBytes(bytes, nodes = []) {
  const descriptor = (mediaType, data) => ({ mediaType, digest: digestOf(data), size: data.length });
  const manifest = Buffer.from(
    JSON.stringify({
      config: descriptor("application/vnd.tabench.certificate.v1+json", bytes),
      layers: nodes.map((node) => descriptor("application/vnd.tabench.node.v1+json", node)),
    }),
  );
  const manifests = [descriptor("application/vnd.oci.image.manifest.v1+json", manifest)];
  return tarOf([
    ["oci-layout", files.get("oci-layout")],
    ["index.json", Buffer.from(JSON.stringify({ schemaVersion: 2, manifests }))],
    ...[manifest, bytes, ...nodes].map((data) => [`blobs/sha256/${hexOf(digestOf(data))}`, data]),
  ]);
}

async function assertRefused(bundle, pattern, exitCode = 1) {
  const store = join(folder(), "store");
  await assertFails(importBundle(bundle, { store, verify: false }), pattern, exitCode);
  assert.ok(!existsSync(store), "the store was written to");
}

test("a tar is checked from its bytes alone, as a page would", async () => {
  const { bundle, reached } = await checkTar(inMemory(readFileSync(await tarOf(files))));
  assert.equal(bundle.certificate, certificate);
  assert.equal(reached.length, 5);
});

test("the system's tar reads ours, and we read what it repacks", async () => {
  const unpacked = folder();
  execFileSync("tar", ["-xf", await tarOf(files), "-C", unpacked]);
  for (const [path, bytes] of files) assert.ok(readFileSync(join(unpacked, path)).equals(bytes));
  for (const format of ["pax", "ustar"]) {
    const repacked = execFileSync("tar", [`--format=${format}`, "-cf", "-", "-C", unpacked, "."], {
      maxBuffer: 1e7,
    });
    assert.equal((await checkTar(inMemory(repacked))).bundle.certificate, certificate);
  }
});

test("a size of 8 GiB or more survives its header", async () => {
  const size = 2 ** 33 + 512;
  const { value: header } = await tarChunks([["index.json", { size }]]).next();
  const read = async (at, length) => (at === 0 ? header : new Uint8Array(length));
  assert.equal((await indexTar({ size: size + 2048, read })).get("index.json").size, size);
});

test("no bit of the two files that no digest covers can change unnoticed", async () => {
  const tiny = await filesOf(objects, await certificateOver());
  const tar = readFileSync(await tarOf(tiny));
  for (const name of ["oci-layout", "index.json"]) {
    const start = tar.indexOf(tiny.get(name));
    for (let bit = 0; bit < tiny.get(name).length * 8; bit++) {
      const changed = Buffer.from(tar);
      changed[start + (bit >> 3)] ^= 1 << (bit & 7);
      await assertFails(checkTar(inMemory(changed)), new RegExp(name));
    }
  }
});

test("in a tar, a flipped, cut or missing file is named", async () => {
  const tar = readFileSync(await tarOf(files));
  for (const [path, bytes] of files) {
    const name = new RegExp(path.split("/").at(-1));
    await assertRefused(await tarOf([...files].filter(([other]) => other !== path)), name);
    if (bytes.length === 0) continue;
    const last = tar.indexOf(`${path}\0`) + 512 + bytes.length - 1;
    await assertRefused(savedAs("cut.tar", tar.subarray(0, last)), name);
    await assertRefused(savedAs("flipped.tar", Buffer.from(tar).fill(tar[last] ^ 1, last, last + 1)), name);
  }
});

test("paths outside the bundle, links and second copies are refused", async () => {
  const inside = `blobs/sha256/${"0".repeat(64)}`;
  for (const name of [
    "../outside",
    "/outside",
    "blobs/../../outside",
    `${"deep/".repeat(200)}file`,
    "roots/x.json",
  ]) {
    await assertRefused(await withEntry({ name }, "x"), /no path of a bundle/);
  }
  for (const type of ["symlink", "link", "fifo"]) {
    await assertRefused(
      await withEntry({ name: inside, type, linkname: "../outside" }),
      /not a regular file/,
    );
  }
  await assertRefused(await withEntry({ name: "index.json" }, "{}"), /index.json twice/);

  const layout = folder(Object.fromEntries(files));
  rmSync(join(layout, "index.json"));
  symlinkSync(savedAs("index.json", files.get("index.json")), join(layout, "index.json"));
  await assertRefused(layout, /index.json is not a regular file/);
});

test("absurd sizes and nesting are refused, on a small heap", async () => {
  const { value: header } = await tarChunks([["index.json", { size: 2 ** 50 }]]).next();
  await assertRefused(savedAs("huge.tar", header), /claims 1,125,899,906,842,624 bytes/);

  const sparse = folder(Object.fromEntries(files));
  truncateSync(join(sparse, "index.json"), 2 ** 33);
  await assertRefused(sparse, /index.json is over the limit/);

  await assertRefused(await tarOf([["oci-layout", Buffer.alloc(100_000, "[")]]), /nested too deeply/);
  await assertRefused(await withNodeBytes(Buffer.alloc(33_000_000, " ")), /past their limit of 32.0 MB/);

  const env = { NODE_OPTIONS: "--max-old-space-size=48" };
  for (const bytes of [Buffer.alloc(30_000_000, "["), Buffer.alloc(30_000_000, "{},").fill("[", 0, 1)]) {
    const { code, stderr } = await tabench(["import", await withNodeBytes(bytes)], { env });
    assert.equal(code, 1);
    assert.match(stderr, /is not a node/);
  }
});

test("an input too large to hold is refused before it is read", async () => {
  const huge = { digest: digestOf("never read"), size: 2 ** 34, chunks: () => [] };
  const source = { open: async (digest) => (digest === huge.digest ? huge : objects.open(digest)) };
  const layout = folder(
    Object.fromEntries(await filesOf(source, await certificateOver({}, { agents: huge.digest }))),
  );
  truncateSync(join(layout, "blobs/sha256", hexOf(huge.digest)), huge.size);
  await assertRefused(layout, /over the limit of 500.0 MB for an input/);
});

test("a chain of links that is too deep is refused", async () => {
  let top = await putNode(objects, { kind: "part", version: 1 });
  const chain = [top];
  while (chain.length < 40)
    chain.push((top = await putNode(objects, { kind: "part", version: 1, links: { top } })));
  const config = await objects.open(await certificateOver({ top }));
  const nodes = await Promise.all(
    chain.map(async (digest) => collect((await objects.open(digest)).chunks())),
  );
  await assertRefused(await withNodeBytes(await collect(config.chunks()), nodes), /more than 32 links deep/);
});

test("an object that no link leads to is refused", async () => {
  const config = await collect((await objects.open(await certificateOver())).chunks());
  await assertRefused(await withNodeBytes(config, [Buffer.from("{}")]), /no link leads to it/);
});

test("what is no bundle at all is bad input", async () => {
  await assertRefused(savedAs("a.tar.gz", gzipSync(readFileSync(await tarOf(files)))), /gunzip/, 2);
  await assertRefused(savedAs("empty.tar", ""), /not a tar file/, 2);
  await assertRefused(folder(), /not an OCI layout/, 2);
  await assertRefused(join(folder(), "absent.tar"), /no such file/, 2);
});

test("a graph whose nodes no reader would accept is not exported", async () => {
  const parts = await Promise.all(
    ["a", "b"].map((letter) =>
      putNode(objects, { kind: "part", version: 1, text: letter.repeat(16_000_000) }),
    ),
  );
  await assertFails(filesOf(objects, await certificateOver({ parts })), /Split the study/, 2);
});
