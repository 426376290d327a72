import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, createReadStream, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { addToolchain } from "../../src/upkeep/toolchains.ts";
import { readLock, THIS_PLATFORM } from "../../src/fetch/lock.ts";
import { folder, start, tabench, tabenchJson } from "../support/harness.ts";
import {
  checksumOf,
  closedUrl,
  filesIn,
  isolate,
  lockFile,
  mirrorOf,
  pinOf,
  serve,
  supplied,
  zipOf,
} from "../support/pins.ts";

isolate();
const { TABENCH_TEST_JDK, TABENCH_TEST_MATSIM } = process.env;
const shipped = (await readLock()).pins;

/** Packs two folders as their projects release them, and pins them as shipped, on a server that redirects. */
async function release(jdk, matsim) {
  const home = folder();
  const [jdkPin, matsimPin] = ["temurin-jdk", "matsim"].map((name) =>
    shipped.find((pin) => pin.name === name),
  );
  symlinkSync(jdk, join(home, jdkPin.toolchain.root));
  symlinkSync(matsim, join(home, matsimPin.toolchain.root));
  const script = `tar cf - "$1"/* | gzip -1 > jdk && python3 -m zipfile -c matsim "$2"`;
  execFileSync("sh", ["-c", script, "sh", jdkPin.toolchain.root, matsimPin.toolchain.root], { cwd: home });
  const assets = await serve((request, response) =>
    createReadStream(join(home, request.url.split("?")[0])).pipe(response),
  );
  const page = await serve((request, response) =>
    response.writeHead(302, { location: `${assets.url}${request.url}?sig=1` }).end(),
  );
  const jar = readdirSync(matsim).find((name) => name.endsWith(".jar"));
  const zip = readFileSync(join(home, "matsim"));
  const lock = lockFile(
    {
      ...jdkPin,
      platform: THIS_PLATFORM,
      sources: [`${page.url}/jdk`],
      checksum: checksumOf(readFileSync(join(home, "jdk"))),
    },
    {
      ...matsimPin,
      sources: [`${page.url}/matsim`],
      checksum: checksumOf(zip, "md5"),
      toolchain: {
        ...matsimPin.toolchain,
        contains: { [jar]: checksumOf(readFileSync(join(matsim, jar)), "md5") },
      },
    },
  );
  return { env: { TABENCH_LOCK: lock, TABENCH_STORE: folder() }, arrived: checksumOf(zip), assets };
}

/** Fetching must give the very trees of the folders that were packed. Gives the unpacked `java`. */
async function fetchRelease(env, sources) {
  const { toolchains } = await tabenchJson(["fetch", "matsim-ref"], { env });
  for (const [role, source] of Object.entries(sources)) {
    const { tree } = await addToolchain(role, source, { store: env.TABENCH_STORE });
    assert.equal(toolchains.find((toolchain) => toolchain.role === role).tree, tree);
  }
  return join(toolchains.find(({ role }) => role === "jdk").folder, "bin/java");
}

test("a JDK and MATSim are fetched as released, and the MD5 pin strengthened with no digest moved", async () => {
  const jdk = folder({ "bin/java": "#!/bin/sh\necho java", "legal/base/LICENSE": "GPL", "legal/xml/x": "" });
  chmodSync(join(jdk, "bin/java"), 0o755);
  symlinkSync("../base/LICENSE", join(jdk, "legal/xml/LICENSE"));
  const matsim = folder({ "matsim-2025.0.jar": "jar", "libs/a.jar": "a" });
  const { env, arrived, assets } = await release(jdk, matsim);
  assert.equal(execFileSync(await fetchRelease(env, { jdk, matsim }), { encoding: "utf8" }), "java\n");
  assert.match(
    (await tabench(["pins"], { env })).stdout,
    new RegExp(`weak: matsim .* arrived as ${arrived}`),
  );

  const options = { lock: env.TABENCH_LOCK, store: env.TABENCH_STORE };
  const digest = () =>
    supplied(options, async (dependencies) => (await dependencies.toolchains(["matsim"])).matsim.digest);
  const before = await digest();
  assert.equal(`sha256:${(await tabenchJson(["pins", "strengthen", "matsim"], { env })).sha256}`, arrived);
  assert.equal(await digest(), before);
  assert.equal(assets.requests.length, 2);

  const wrong = lockFile({ ...(await readLock(options.lock)).pins[1], sha256: "0".repeat(64) });
  await assert.rejects(
    supplied({ ...options, lock: wrong }, (dependencies) => dependencies.toolchains(["matsim"])),
    { exitCode: 1 },
  );
});

const skip =
  TABENCH_TEST_JDK && TABENCH_TEST_MATSIM ? false : "needs TABENCH_TEST_JDK and TABENCH_TEST_MATSIM";

test("a real JDK and a real MATSim are fetched as released, and the JDK runs", { skip }, async () => {
  const { env } = await release(TABENCH_TEST_JDK, TABENCH_TEST_MATSIM);
  const java = await fetchRelease(env, { jdk: TABENCH_TEST_JDK, matsim: TABENCH_TEST_MATSIM });
  assert.match(execFileSync(java, ["--version"], { env: {}, encoding: "utf8" }), /^openjdk \d+/);
});

test("with no network, a build names both missing pins and the ways to supply them", async () => {
  const sources = [await closedUrl()];
  const lock = lockFile(
    ...shipped
      .filter(({ name }) => /jdk|matsim/.test(name))
      .map((pin) => ({ ...pin, platform: "any", sources })),
  );
  const { code, stderr } = await tabench(["build", "matsim-ref", "--lock", lock]);
  assert.equal(code, 4);
  for (const part of [/temurin-jdk 21/, /matsim 2025.0 {2}md5:/, /TABENCH_MIRROR/, /toolchain add/])
    assert.match(stderr, part);
});

const WHEEL = zipOf(Array.from({ length: 200 }, (_, i) => ({ name: `sumo/${i}`, data: randomBytes(2000) })));
const wheelPin = (fields) => pinOf("sumo", WHEEL, { toolchain: { role: "sumo", archive: "zip" }, ...fields });

test("a wheel with one byte changed stops a build with exit 1, before anything is unpacked", async () => {
  const changed = Buffer.from(WHEEL).fill(WHEEL[99] ^ 1, 99, 100);
  const env = {
    TABENCH_MIRROR: mirrorOf(changed, checksumOf(WHEEL)),
    TABENCH_LOCK: lockFile(wheelPin()),
    TABENCH_STORE: folder(),
  };
  const { code, stderr } = await tabench(["build", "sumo-duaiterate-ref"], { env });
  assert.equal(code, 1);
  assert.match(stderr, /has the checksum .* Nothing was kept or unpacked/);
  assert.deepEqual(filesIn(env.TABENCH_STORE, "toolchains"), []);
});

test("a fetch that is killed leaves nothing behind once the next has run", async () => {
  const { url } = await serve((_, response, n) => {
    if (n > 0) return response.end(WHEEL);
    response.write(WHEEL.subarray(0, 9999), () => setTimeout(() => killed.child.kill("SIGKILL"), 100));
  });
  const env = { TABENCH_LOCK: lockFile(wheelPin({ sources: [url] })), TABENCH_STORE: folder() };
  const leftovers = () => ["tmp", "toolchains/tmp"].flatMap((name) => filesIn(env.TABENCH_STORE, name));
  const killed = start(["fetch"], { env });
  assert.equal((await killed.done).signal, "SIGKILL");
  assert.notDeepEqual(leftovers(), []);
  const { toolchains } = await tabenchJson(["fetch"], { env });
  assert.equal(filesIn(toolchains[0].folder).length, 200);
  assert.deepEqual(leftovers(), []);
});
