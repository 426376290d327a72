import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { withBundled } from "../../src/audit/evidence.ts";
import {
  checkStore,
  diff,
  exportBundle,
  gate,
  gc,
  importBundle,
  list,
  report,
  show,
  verify,
} from "../../src/index.ts";
import { savedAs } from "../support/forgery.ts";
import { folder, tabench, tabenchJson } from "../support/harness.ts";
import { withoutSumo } from "../support/toolchain.ts";
import { assertAsReleased, FIRST_RELEASE, openRelease, releaseNames } from "./releases.ts";

const releases = releaseNames.map(openRelease);
const mirrors = [...releases.map(({ path }) => join(path, "mirror")), process.env.TABENCH_MIRROR];
process.env.TABENCH_MIRROR = mirrors.filter(Boolean).join(",");

const builtHere = `${process.platform}-${process.arch}` === "linux-x64";
const withoutReplay =
  withoutSumo || (!builtHere && "needs linux-x64, where the releases' results were built");

/** Sets the variable for one test, because `report` audits too and has no `lock` option. */
function useLock(t, lock) {
  if (lock) process.env.TABENCH_LOCK = lock;
  t.after(() => delete process.env.TABENCH_LOCK);
}

for (const release of releases) {
  describe(`the bundles of ${release.name}`, () => {
    for (const { name, file, lock, said } of release.bundles) {
      test(`${name} passes verify, import, show, report, diff and gate as it did`, async (t) => {
        useLock(t, lock);
        const store = folder();
        const { certificate } = said.verify;
        assertAsReleased(await verify(file, { store }), said.verify);
        assertAsReleased(await importBundle(file, { store }), said.import);
        assertAsReleased(await show(certificate, { store }), said.show);

        const page = await report([file], { store });
        assertAsReleased(page, said.report);
        assert.ok(page.html.includes(certificate.replace("sha256:", "").slice(0, 12)));

        for (const [other, difference] of Object.entries(said.diff)) {
          assertAsReleased(await diff(file, join(release.path, "bundles", `${other}.tar`)), difference);
        }

        const gating = {
          policy: join(release.path, "audit-policy.yaml"),
          lock: join(release.path, "pins.lock.json"),
          verify: [file],
        };
        // A censored bundle passes once it is the expected result.
        if (said.show.status === "censored") {
          assert.equal((await gate(gating)).status, "failed");
          gating.policy = savedAs("policy.yaml", readFileSync(gating.policy));
          await gate({ ...gating, update: true });
        }
        const gated = await gate(gating);
        const checks = gated.checks
          .filter(({ group }) => group !== "lock")
          .map((check) => ({ ...check, name: check.name.replace(`${release.path}/`, "") }));
        assertAsReleased({ ...gated, checks }, said.gate);

        // An attestation names the bundle by its digest, so an export must still give the same bytes.
        const exported = join(folder(), "exported.tar");
        await exportBundle(certificate, exported, { store });
        assert.ok(readFileSync(exported).equals(readFileSync(file)), "the export differs from the bundle");
      });

      if (said.replay) {
        test(`${name} replays`, { skip: withoutReplay }, async (t) => {
          useLock(t, lock);
          const audit = await verify(file, { replay: true });
          // Solvers come and go. Without the one that made the plans, a replay is of the recorded runs alone.
          const solverGone = audit.not_proved.some((doubt) => doubt.includes("cannot run that solve again"));
          assert.equal(solverGone, audit.outdated);
          const recorded = await withBundled(
            file,
            ({ reached }) => reached.filter(({ node }) => node?.kind === "run").length,
          );
          assertAsReleased(audit, { ...said.replay, ...(solverGone && { engine_runs: recorded }) });
        });
      }
    }
  });

  describe(`the commands of ${release.name}`, () => {
    for (const { args, needs_sumo, exit_code, prints } of release.commands) {
      test(`${args.join(" ")} exits ${exit_code}`, { skip: needs_sumo && withoutSumo }, async () => {
        const options = { cwd: release.path, env: { TABENCH_STORE: folder() }, code: exit_code };
        assertAsReleased(await tabenchJson(args, options), prints);
      });
    }
  });

  describe(`the store of ${release.name}`, () => {
    function unpackStore(...flags) {
      const parent = folder();
      execFileSync("tar", ["-xzf", join(release.path, "store.tar.gz"), "-C", parent, ...flags]);
      return join(parent, "store");
    }

    async function assertSound(store) {
      assertAsReleased(await checkStore({ store }), { ok: true, damage: [], mended: [] });
      for (const shown of release.store.show)
        assertAsReleased(await show(shown.certificate, { store }), shown);
    }

    test("passes check, and shows its results as it did", async () => {
      const store = unpackStore();
      await assertSound(store);
      for (const [name, certificate] of Object.entries(release.store.latest)) {
        assertAsReleased(await show(name, { store }), { certificate });
      }
    });

    if (release.name === FIRST_RELEASE) {
      test("says of each result on one exact replay that it should be built again", async () => {
        const store = unpackStore();
        const { results } = await list({ store });
        const outdated = results.filter((result) => result.outdated);
        for (const { certificate, outdated } of results) {
          const { settings, version } = await show(certificate, { store });
          assert.equal(outdated, settings.profile === "standard" && version === 1);
        }
        const censored = outdated.find(({ status }) => status === "censored");
        const listed = (await tabench(["list", "--store", store])).stdout;
        assert.match(listed, new RegExp(`${censored.certificate.slice(7, 19)} +censored .*build it again`));
        const [{ certificate }] = outdated.filter(({ status }) => status === "certified");
        const other = results.find((result) => result.certificate !== certificate).certificate;
        for (const args of [
          ["list"],
          ["show", certificate],
          ["verify", certificate],
          ["diff", certificate, other],
        ]) {
          const { stdout } = await tabench([...args, "--store", store]);
          assert.match(stdout.replace(/\s+/g, " "), /one exact replay.*build it again/, args[0]);
        }
        assert.match((await report([certificate], { store })).html, /one exact replay.*build it again/);
      });

      test("marks an import as unchecked until an audit passes, since it recorded none", async () => {
        const store = unpackStore();
        const [{ certificate, marks }] = (await list({ store })).results.filter(
          ({ origin }) => origin === "imported",
        );
        assert.deepEqual(marks, ["unchecked", "imported"]);
        assert.match(
          (await tabench(["show", certificate, "--store", store])).stdout,
          /^\S+: unchecked \(imported\)/,
        );
        await verify(certificate, { store });
        assert.deepEqual((await show(certificate, { store })).marks, ["imported"]);
      });
    }

    test("loses nothing to gc", async () => {
      // With -m the files count as just used. Otherwise their age would let gc drop the cached steps.
      const store = unpackStore("-m");
      const before = readdirSync(store, { recursive: true });
      await gc({ store });
      const after = new Set(readdirSync(store, { recursive: true }));
      assert.deepEqual(
        before.filter((path) => !after.has(path)),
        [],
      );
    });

    test("keeps every result whole when gc evicts all that it may", async () => {
      const store = unpackStore();
      assert.ok((await gc({ store, maxSize: 0 })).freed.entries > 0);
      await assertSound(store);
      for (const { certificate } of release.store.show) {
        assertAsReleased(await verify(certificate, { store }), { status: "verified", certificate });
      }
    });
  });
}
