import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { folder } from "../support/harness.ts";
import {
  closedUrl,
  filesIn,
  isolate,
  lockFile,
  pinOf,
  serve,
  serveUntrusted,
  supplied,
  withEnv,
  zipOf,
} from "../support/pins.ts";

// The real pip, with a loopback index and none of the machine's settings.
isolate();
for (const name of Object.keys(process.env)) if (name.startsWith("PIP_")) delete process.env[name];
process.env.PIP_CONFIG_FILE = devNull;
const hasPip = spawnSync("python3", ["-c", "import pip"]).status === 0;
const skip = hasPip || process.env.CI === "true" ? false : "needs python3 and pip";

const FILE = "tiny_sumo-1.0-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl";
const NEWER = "tiny_sumo-1.0-py3-none-manylinux_2_28_x86_64.whl";

function wheel(program) {
  return zipOf(
    [
      { name: "sumo/bin/sumo", data: program, mode: 0o100755 },
      {
        name: "tiny_sumo-1.0.dist-info/METADATA",
        data: "Metadata-Version: 2.1\nName: tiny-sumo\nVersion: 1.0\nRequires-Dist: absent\n",
      },
      { name: "tiny_sumo-1.0.dist-info/WHEEL", data: "Wheel-Version: 1.0\n" },
    ],
    0,
  );
}

const WHEEL = wheel("real");
const lock = lockFile(
  pinOf("tiny-sumo", WHEEL, {
    sources: [`pkg:pypi/tiny-sumo@1.0?file_name=${FILE}`],
    toolchain: { role: "sumo", archive: "zip" },
  }),
);

async function index(send, start = serve) {
  const { url } = await start((request, response) => {
    if (request.url.endsWith(FILE)) return send(response);
    response.setHeader("content-type", "text/html");
    response.end([NEWER, FILE].map((name) => `<a href="/${name}">${name}</a>`).join(""));
  });
  return { PIP_INDEX_URL: url };
}

function locate(env, store) {
  return withEnv(env, () =>
    supplied({ lock, store }, async (dependencies) =>
      (await dependencies.toolchains(["sumo"])).sumo.locate(),
    ),
  );
}

async function refused(env, exitCode, message) {
  const store = folder();
  await assert.rejects(locate(env, store), { exitCode, message });
  assert.deepEqual(
    filesIn(store).filter((name) => name !== "format"),
    [],
  );
}

test(
  "pip brings the pinned file, not the one that it prefers, and none of its dependencies",
  { skip },
  async () => {
    const at = await locate(await index((response) => response.end(WHEEL)), folder());
    assert.ok(existsSync(join(at, "sumo/bin/sumo")));
  },
);

test(
  "settings that are meant for the user's own installs do not apply, from variables or a file",
  { skip },
  async () => {
    const cwd = folder({ "other.txt": "tiny-sumo==2.0\n", "more.txt": "absent\n" });
    const settings = {
      "require-virtualenv": "true",
      "require-venv": "true",
      "require-hashes": "true",
      constraint: join(cwd, "other.txt"),
      requirement: join(cwd, "more.txt"),
      "no-binary": ":all:",
      platform: "manylinux_2_28_x86_64",
      "python-version": "2.7",
    };
    const entries = Object.entries(settings);
    const variables = entries.map(([name, value]) => [`PIP_${name.toUpperCase().replace("-", "_")}`, value]);
    const { PIP_INDEX_URL } = await index((response) => response.end(WHEEL));
    const lines = ["[global]", `index-url = ${PIP_INDEX_URL}`, ...entries.map((entry) => entry.join(" = "))];
    const PIP_CONFIG_FILE = join(folder({ "pip.conf": lines.join("\n") }), "pip.conf");
    for (const env of [
      { PIP_INDEX_URL, PIP_VERSION: "23.2", ...Object.fromEntries(variables) },
      { PIP_CONFIG_FILE },
    ])
      assert.ok(existsSync(join(await locate(env, folder()), "sumo/bin/sumo")));
  },
);

test("pip takes a proxy that is written with no scheme", { skip }, async () => {
  const proxy = await index((response) => response.end(WHEEL));
  const http_proxy = proxy.PIP_INDEX_URL.replace("http://127.0.0.1", "localhost");
  assert.ok(existsSync(await locate({ PIP_INDEX_URL: await closedUrl(), http_proxy }, folder())));
});

test(
  "an index whose certificate pip does not trust names the variable for that, however quiet pip is",
  { skip },
  async () => {
    const env = { ...(await index(assert.fail, serveUntrusted)), PIP_QUIET: "3" };
    await refused(env, 4, /pip does not trust its index's certificate.*PIP_CERT.*NODE_EXTRA_CA_CERTS/);
  },
);

test("a wheel from pip that is changed, cut short or endless fails the check", { skip }, async () => {
  await refused(await index((response) => response.end(wheel("fake"))), 1, /has the checksum/);
  await refused(await index((response) => response.end(WHEEL.subarray(0, -9))), 1, /is damaged/);
  // It does end in time, so that a broken cut-off fails this test and does not fill the disk.
  let poured = 0;
  const endless = await index(function pour(response) {
    if (++poured === 300) return response.end();
    response.write(Buffer.alloc(300_000), (error) => error || setTimeout(pour, 10, response));
  });
  await refused(endless, 1, /longer than the pinned/);
  assert.ok(poured < 300);
});

test("an index that cannot be reached is a fault, and its password is not shown", { skip }, async () => {
  const PIP_INDEX_URL = (await closedUrl()).replace("//", "//me:secret@");
  await refused({ PIP_INDEX_URL }, 4, /^(?![^]*secret)[^]*pip cannot reach its index/);
});

test("with no Python, or no pip, the message says what to install", async () => {
  await refused({ PATH: folder() }, 4, /python3 is not on PATH.*apt install python3-pip/);
  const PATH = folder({ python3: "#!/bin/sh\necho 'python3: No module named pip' >&2; exit 1" });
  chmodSync(join(PATH, "python3"), 0o755);
  await refused({ PATH }, 4, /python3 has no pip.*apt install python3-pip/);
});
