import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { unpack } from "../../src/fetch/unpack.ts";
import { folder } from "../support/harness.ts";
import { checksumOf, tarOf, zipOf } from "../support/pins.ts";

const LINK = 0o120777;
const LARGE = Buffer.from(randomBytes(400_000).toString("hex"));

async function unpacked(archive, bytes, toolchain = {}) {
  const home = folder({ archive: bytes });
  const pin = { name: "tool", toolchain: { role: "jdk", archive, ...toolchain } };
  try {
    return { tree: await unpack(pin, [join(home, "archive")], join(home, "out")), out: join(home, "out") };
  } finally {
    assert.deepEqual(readdirSync(home), ["archive", "out"], "something was written outside");
  }
}

/** The same entries in both formats. A `target` makes a link. */
async function inBoth(entries) {
  const zipped = entries.map(({ target, ...entry }) =>
    target ? { ...entry, data: target, mode: LINK } : entry,
  );
  const tarred = entries.map(({ target, ...entry }) =>
    target ? { ...entry, type: "symlink", linkname: target } : entry,
  );
  return [
    ["zip", zipOf(zipped)],
    ["tar.gz", await tarOf(tarred)],
  ];
}

test("zip and tar give one tree, with modes and links, whatever the order or umask", async () => {
  const long = `${"déjà vu/".repeat(20)}😀`;
  const entries = [
    { name: "top/lib/large", data: LARGE },
    { name: "top/legal/a/LICENSE", target: "../../lib/large" },
    { name: "top/bin/java", data: "#!/bin/sh", mode: 0o104755 },
    { name: `top/${long}`, data: "" },
    { name: "beside/ignored", data: LARGE },
  ];
  for (const [archive, bytes] of [...(await inBoth(entries)), ...(await inBoth(entries.toReversed()))]) {
    const umask = process.umask(archive === "zip" ? 0o077 : 0);
    const { tree, out } = await unpacked(archive, bytes, { root: "top" }).finally(() => process.umask(umask));
    assert.deepEqual(tree.entries, [
      { path: "bin/java", digest: checksumOf("#!/bin/sh"), executable: true },
      { path: long, digest: checksumOf(""), executable: false },
      { path: "legal/a/LICENSE", target: "../../lib/large" },
      { path: "lib/large", digest: checksumOf(LARGE), executable: false },
    ]);
    assert.ok(readFileSync(join(out, "legal/a/LICENSE")).equals(LARGE));
    assert.equal(readlinkSync(join(out, "legal/a/LICENSE")), "../../lib/large");
    assert.equal(statSync(join(out, "bin/java")).mode & 0o7322, 0o100, "executable, read-only, never setuid");
  }
});

test("entries and links that leave the folder are refused", async () => {
  const outside = folder();
  const cases = [
    [{ name: "../escaped", data: "x" }],
    [{ name: "a/../../escaped", data: "x" }],
    [{ name: `${outside}/escaped`, data: "x" }],
    [{ name: "link", target: ".." }],
    [{ name: "a/link", target: "../../escaped" }],
    [
      { name: "link", target: outside },
      { name: "link/escaped", data: "x" },
    ],
    // Each looks harmless alone.
    [
      { name: "a/up", target: ".." },
      { name: "link", target: "a/up/.." },
    ],
    [
      { name: "a/up", target: ".." },
      { name: "a/up/link", target: "../.." },
    ],
    [
      { name: "real/file", data: "x" },
      { name: "link", target: "real" },
      { name: "link/through", data: "x" },
    ],
    [
      { name: "file", data: "x" },
      { name: "./file", data: "y" },
    ],
    [
      { name: "file", data: "x" },
      { name: "file/under", data: "y" },
    ],
  ];
  for (const entries of cases) {
    for (const [archive, bytes] of await inBoth(entries)) {
      const message =
        /leaves its folder|twice, or an entry that lies behind|invalid relative path|absolute path/;
      await assert.rejects(unpacked(archive, bytes), { exitCode: 1, message }, JSON.stringify(entries));
    }
  }
  const [[, leavesRoot]] = await inBoth([{ name: "top/link", target: "../beside" }]);
  await assert.rejects(unpacked("zip", leavesRoot, { root: "top" }), /leaves its folder/);
  assert.deepEqual(readdirSync(outside), []);
});

test("a tar's hard link becomes a copy, if it is to one of its own files; a pipe is refused", async () => {
  const linked = (linkname) =>
    tarOf([
      { name: "a", data: "x" },
      { name: "b", type: "link", linkname },
    ]);
  const { tree } = await unpacked("tar.gz", await linked("a"));
  assert.deepEqual(tree.entries[1], { path: "b", digest: checksumOf("x"), executable: false });
  await assert.rejects(unpacked("tar.gz", await linked("../archive")), /leaves its folder/);
  await assert.rejects(unpacked("tar.gz", await linked("c")), /no earlier file/);
  await assert.rejects(
    unpacked("tar.gz", await tarOf([{ name: "p", type: "fifo" }])),
    /no file, folder or link/,
  );
});

test("a bad CRC, a cut archive and a file that is no archive are refused", async () => {
  for (const [data, level] of [
    ["small", 0],
    ["small", 6],
    [LARGE, 6],
  ]) {
    const zip = zipOf([{ name: "a", data }], level);
    zip[zip.lastIndexOf("PK\x01\x02") + 16] ^= 1;
    await assert.rejects(unpacked("zip", zip), { exitCode: 1, message: /another size or CRC/ });
  }
  const [[, zip], [, tar]] = await inBoth([{ name: "a", data: LARGE }]);
  const badCrc = Buffer.from(tar).fill(tar.at(-8) ^ 1, tar.length - 8, tar.length - 7);
  const garbled = Buffer.from(zip).fill(255, 31, 5000);
  const bad = [
    ["tar.gz", badCrc],
    ["tar.gz", tar.subarray(0, -999)],
    ["tar.gz", zip],
    ["zip", zip.subarray(0, -9)],
    ["zip", garbled],
    ["zip", ""],
  ];
  for (const [archive, bytes] of bad) {
    await assert.rejects(unpacked(archive, bytes), { exitCode: 1, message: /is no sound/ });
  }
});

test("a bomb is refused, whether it declares its size or lies about it", async () => {
  const both = await inBoth([{ name: "zeros", data: Buffer.alloc(11_000_000) }]);
  for (const [archive, bytes] of both) await assert.rejects(unpacked(archive, bytes), /limit of 10.0 MB/);
  const [[, zip]] = both;
  for (const declared of [10, 500_000]) {
    zip.writeUInt32LE(declared, zip.lastIndexOf("PK\x01\x02") + 24);
    await assert.rejects(unpacked("zip", zip), {
      exitCode: 1,
      message: /another size or CRC|is no sound zip/,
    });
  }
});

test("what was unpacked is held to the pin's root, inner checksums and tree", async () => {
  const zip = zipOf([{ name: "top/a.jar", data: "jar" }]);
  const attempt = (toolchain) => unpacked("zip", zip, { root: "top", ...toolchain });
  await attempt({ contains: { "a.jar": checksumOf("jar", "md5") } });
  await assert.rejects(
    attempt({ contains: { "a.jar": checksumOf("other", "md5") } }),
    /holds "a.jar", which has/,
  );
  await assert.rejects(attempt({ contains: { "b.jar": checksumOf("jar", "md5") } }), /lacks "b.jar"/);
  await assert.rejects(attempt({ root: "to" }), /has no file under "to"/);
  await assert.rejects(attempt({ tree: checksumOf("") }), { exitCode: 1, message: /unpacks to the tree/ });
});
