import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readLock } from "../../src/fetch/lock.ts";
import { build, dryRun, fetchPins } from "../../src/index.ts";
import { folder, SHARED, tabench, withoutShared } from "../support/harness.ts";
import { checksumOf, lockFile, pinOf, withEnv } from "../support/pins.ts";
import { withoutSumo } from "../support/toolchain.ts";

const FILES = {
  "links.csv": "from,to,fftt_s,lanes\nA,B,60,1\nA,C,40,1\nC,B,40,1\n",
  "demand.csv": "origin,destination,trips\nA,B,20\n",
};
const CREDIT = "Data: the town of Example. Ask before you publish.";
const pins = Object.entries(FILES).map(([name, text]) => pinOf(`town/${name}`, text, { credit: CREDIT }));
const lock = lockFile(...(await readLock()).pins, ...pins);
const pathOf = (text) => checksumOf(text).replace(":", "/");
const mirror = folder(Object.fromEntries(Object.values(FILES).map((text) => [pathOf(text), text])));

const scenario = (prefix) =>
  `name: town\nengine: eclipse-sumo\ndraws: 2\nimport:\n  format: csv\n  network: ${prefix}links.csv\n  demand: ${prefix}demand.csv\n`;
const project = folder({ ...FILES, "own.yaml": scenario(""), "pinned.yaml": scenario("pin:town/") });
const pinned = join(project, "pinned.yaml");

test(
  "pinned files give the certificate of one's own copy, and their credit",
  { skip: withoutSumo },
  async () => {
    const options = { store: folder(), lock, solver: "all-or-nothing" };
    const own = await build(join(project, "own.yaml"), options);
    await withEnv({ TABENCH_MIRROR: mirror }, () => fetchPins([pinned], options));
    for (const attempt of ["first", "repeat"]) {
      const { certificate, caveats } = await build(pinned, { ...options, offline: true });
      assert.equal(certificate, own.certificate, attempt);
      assert.deepEqual(caveats, [...own.caveats, CREDIT], attempt);
    }
    assert.match((await tabench(["show", "town", "--store", options.store])).stdout, /the town of Example/);
  },
);

test("a pinned file with other bytes is refused before it is read", async () => {
  const [links, demand] = Object.values(FILES);
  const forged = folder({ [pathOf(links)]: links.replace("60", "90"), [pathOf(demand)]: demand });
  await withEnv({ TABENCH_MIRROR: forged }, () =>
    assert.rejects(dryRun(pinned, { store: folder(), lock }), { exitCode: 1, message: /town\/links\.csv/ }),
  );
});

test("a misspelt pin is named, with the nearest", async () => {
  const path = join(folder({ "s.yaml": scenario("pin:twon/") }), "s.yaml");
  await assert.rejects(dryRun(path, { store: folder(), lock }), {
    exitCode: 2,
    message: /pins no file named "twon\/links.csv".*town\/links.csv/,
  });
});

test("the lock pins the mirror's networks, with their terms", { skip: withoutShared }, async () => {
  const { pins } = await readLock();
  const rows = readFileSync(join(SHARED, "mirror/networks.tsv"), "utf8").trim().split("\n").slice(1);
  assert.equal(rows.length, 15);
  for (const [network, repository, commit, path, sha256, size] of rows.map((row) => row.split("\t"))) {
    const pin = pins.find(({ checksum }) => checksum === `sha256:${sha256}`);
    assert.deepEqual(
      [pin.sources, pin.size],
      [[`https://raw.githubusercontent.com/${repository}/${commit}/${path}`], Number(size)],
    );
    assert.match(pin.credit, network === "bologna" ? /Eclipse Public License/ : /academic research only/);
  }
});
