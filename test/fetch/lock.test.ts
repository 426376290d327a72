import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inspectLock, readLock, strongDigest } from "../../src/fetch/lock.ts";
import { folder, SHARED, withoutShared } from "../support/harness.ts";
import { checksumOf, isolate, lockFile, pinOf, supplied, withEnv } from "../support/pins.ts";

isolate();

test("the shipped lock is sound, and only MATSim's pin is weak", async () => {
  const { pins } = await readLock();
  assert.deepEqual(
    pins.filter((pin) => !strongDigest(pin)).map(({ name }) => name),
    ["matsim"],
  );
  assert.ok(pins.every(({ sources }) => sources.length > 0));
});

test("all 84 BO4Mob pins match the real files", { skip: withoutShared }, async () => {
  const rows = readFileSync(join(SHARED, "mirror/bo4mob.tsv"), "utf8")
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split("\t"));
  const files = await withEnv({ TABENCH_MIRROR: join(SHARED, "mirror") }, () =>
    supplied({ offline: true }, (dependencies) => dependencies.files(rows.map((row) => `bo4mob/${row[3]}`))),
  );
  assert.equal(files.length, 84);
  assert.deepEqual(
    files.map(({ digest, size }) => [digest, size]),
    rows.map((row) => [`sha256:${row[4]}`, Number(row[5])]),
  );
});

test("each incomplete pin is named with what it lacks", async () => {
  const lock = lockFile(
    pinOf("sound", "x"),
    pinOf("a", "x", { checksum: undefined }),
    pinOf("b", "x", { licence: " " }),
    pinOf("c", "x", { version: undefined }),
    pinOf("d", "x", { checksum: checksumOf("x", "md5") }),
    pinOf("e", "x", { sources: ["http://me:secret@127.0.0.1/x"] }),
    pinOf("f", "x", { sources: ["pkg:pypi/--pre@1?file_name=a-1-py3-none-any.whl"] }),
    pinOf("g", "x", { license: "MIT" }),
    pinOf("sound", "y"),
    null,
  );
  const { pins, problems } = await inspectLock(lock);
  assert.equal(pins.length, 1);
  assert.deepEqual(
    problems.map(({ pin, problem }) => `${pin}: ${problem}`),
    [
      "a: checksum is missing",
      "b: licence is empty",
      "c: version is missing",
      "d: checksum must be a SHA-256 for a data file",
      "e: sources.0 holds credentials, which belong in TABENCH_MIRROR",
      "f: sources.0 must be an http(s) URL, or pkg:pypi/NAME@VERSION?file_name=FILE.whl",
      'g: has the unknown key "license"',
      "sound: an earlier pin already has the name sound on any",
      "number 10: must be of type object",
    ],
  );
  await assert.rejects(readLock(lock), { exitCode: 2, message: /pin "a": checksum is missing/ });
});

test("a file that is no lock is bad input", async () => {
  const files = folder({ cut: '{"version": 1, "pi', other: "[]" });
  for (const name of ["cut", "other", "absent"])
    await assert.rejects(readLock(join(files, name)), { exitCode: 2 });
});

test("a misspelt role is refused, since no build would use its pin", async () => {
  const lock = lockFile(pinOf("sumo", "", { toolchain: { role: "SUMO", archive: "zip" } }));
  await assert.rejects(
    supplied({ lock }, (dependencies) => dependencies.chosen(["sumo"])),
    /toolchain.role must be one of sumo, jdk, matsim/,
  );
});
