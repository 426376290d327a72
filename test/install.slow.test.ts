import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { chmodSync, cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { forThisPlatform, readLock } from "../src/fetch/lock.ts";
import { PinFetcher } from "../src/fetch/pinned.ts";
import { ToolchainFolder } from "../src/fetch/toolchain-folder.ts";
import { withStore } from "../src/store/store.ts";
import { folder, REPO } from "./support/harness.ts";
import { withoutSumo } from "./support/toolchain.ts";

const published = JSON.parse(readFileSync(join(REPO, "store/expected.json"), "utf8"));
const example = /```ts\n([^]*?)```/.exec(readFileSync(join(REPO, "docs/usage.md"), "utf8"))[1];

async function run(cwd, [program, ...args], options = {}) {
  return (await promisify(execFile)(program, args, { cwd, ...options })).stdout;
}

/** The files that git tracks or would track, as they are now, in a repository of their own. */
async function snapshot() {
  const copy = folder();
  const files = await run(REPO, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const deleted = (await run(REPO, ["git", "ls-files", "-z", "--deleted"])).split("\0");
  for (const file of files.split("\0").filter((name) => !deleted.includes(name)))
    cpSync(join(REPO, file), join(copy, file));
  const git = [
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.org",
    "-c",
    "commit.gpgsign=false",
  ];
  for (const command of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Snapshot"],
  ])
    await run(copy, [...git, ...command]);
  return copy;
}

/** A project with tabench installed, and the manual's example compiled: strictly, and with no other typings. */
async function installed(source) {
  const project = folder({ "package.json": '{ "type": "module" }', "main.ts": example });
  await run(project, ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source]);
  await run(project, [join(REPO, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "main.ts"]);
  return project;
}

async function assertWorks(project, options) {
  const tabench = async (...args) =>
    run(project, [join(project, "node_modules/.bin/tabench"), ...args], options);
  const { certificate } = JSON.parse(await tabench("build", "sumo-duaiterate-ref", "--json"));
  if (process.platform === "linux" && process.arch === "x64")
    assert.ok(JSON.stringify(published).includes(certificate));
  assert.match(await tabench("verify"), /sumo-duaiterate-ref/);
  const [solved, mine] = (await run(project, [process.execPath, "main.js"], options)).split(" ").map(Number);
  assert.equal(solved.toFixed(6), "0.021472");
  assert.ok(mine > 0 && mine !== solved);
}

/** A mirror folder with this platform's SUMO wheel, for a user who has no pip. */
async function wheelMirror() {
  const mirror = folder();
  const pin = forThisPlatform((await readLock()).pins.filter(({ toolchain }) => toolchain?.role === "sumo"));
  await withStore({}, async (store) => {
    const wheel = await new PinFetcher(store, new ToolchainFolder(store), {}).bytes(pin);
    cpSync(store.pathOf("objects", wheel.digest), join(mirror, ...wheel.digest.split(":")));
  });
  return mirror;
}

describe("installed in an empty folder", { skip: withoutSumo }, () => {
  test("from a git URL", async () => {
    const project = await installed(`git+file://${await snapshot()}`);
    await assertWorks(project, { env: { ...process.env, TABENCH_STORE: folder() } });
  });

  test("from npm pack, read-only, for a user who is not root and has an empty home", async () => {
    // Packing builds dist/ again, so it is done in a copy, away from the other tests.
    const copy = await snapshot();
    symlinkSync(join(REPO, "node_modules"), join(copy, "node_modules"));
    await run(copy, ["npm", "pack"]);
    const project = await installed(
      join(
        copy,
        readdirSync(copy).find((name) => name.endsWith(".tgz")),
      ),
    );

    const [home, mirror] = [folder(), await wheelMirror()];
    chmodSync(home, 0o777);
    chmodSync(dirname(home), 0o755);
    const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
    await run(project, ["chmod", "-R", "a+rX,a-w", project, mirror]);
    try {
      await assertWorks(project, {
        ...user,
        env: { HOME: home, PATH: dirname(process.execPath), TABENCH_MIRROR: mirror },
      });
    } finally {
      await run(project, ["chmod", "-R", "u+w", project, mirror]);
    }
  });
});
