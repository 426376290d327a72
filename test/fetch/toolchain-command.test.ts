import assert from "node:assert/strict";
import { chmodSync, cpSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { addToolchain, removeToolchain } from "../../src/upkeep/toolchains.ts";
import { folder, tabench, tabenchJson } from "../support/harness.ts";
import { filesIn, isolate, supplied } from "../support/pins.ts";

isolate();

function install(files) {
  const path = folder(files);
  for (const name of Object.keys(files)) if (/bin\//.test(name)) chmodSync(join(path, name), 0o755);
  return path;
}

const jdk = (java = "java") => install({ "bin/java": java, release: "21" });

test("a toolchain is added, listed, checked and removed", async () => {
  const store = folder();
  const run = (args, code) => tabenchJson(["toolchain", ...args, "--store", store], { code });
  const source = jdk();
  const added = await run(["add", "mine", source]);
  assert.equal(added.role, "jdk");
  rmSync(source, { recursive: true });
  assert.deepEqual((await run(["list"])).toolchains, [added]);
  assert.equal((await run(["check"])).ok, true);
  writeFileSync(join(added.folder, "extra"), "");
  const checked = await tabench(["toolchain", "check", "mine", "--store", store]);
  assert.equal(checked.code, 1);
  assert.match(checked.stdout, /mine .* damaged: "extra" was added/);
  await run(["remove", "mine"]);
  assert.deepEqual(filesIn(store), []);
});

test("the role comes from the layout, and the tree from the files alone", async () => {
  const add = (source) => addToolchain("x", source, { store: folder() });
  const layouts = {
    "bin/sumo": "sumo",
    "sumo/bin/sumo": "sumo",
    "matsim-2025.0.jar": "matsim",
    "bin/java": "jdk",
  };
  for (const [file, role] of Object.entries(layouts))
    assert.equal((await add(install({ [file]: "" }))).role, role);
  const moved = join(folder(), "déjà vu");
  cpSync(jdk(), moved, { recursive: true });
  chmodSync(join(moved, "release"), 0o600);
  assert.equal((await add(moved)).tree, (await add(jdk())).tree);
  assert.notEqual((await add(jdk("other"))).tree, (await add(jdk())).tree);
});

test("a folder that would not work once copied is refused, with the remedy", async () => {
  const linked = jdk();
  symlinkSync(join(folder({ cacerts: "" }), "cacerts"), join(linked, "cacerts"));
  const cases = [
    [linked, /link that leaves its folder: "cacerts".*cp -RL/],
    [
      install({ "conda-meta/history": "", "bin/java": "", "lib/jvm/bin/java": "" }),
      /conda environment.*add .*lib\/jvm/,
    ],
    [join(install({ "sumo/bin/sumo": "", "eclipse_sumo.libs/a.so": "" }), "sumo"), /needs the libraries/],
    [install({ "jdk-21/bin/java": "" }), /Did you mean .*jdk-21\?/],
    [install({ "bin/java": "", "bin/sumo": "" }), /more than one tool/],
    [folder({ "bin/java": "" }), /not executable/],
    [join(jdk(), "release"), /is a file/],
    [join(folder(), "absent"), /no such folder/],
  ];
  const store = folder();
  for (const [source, message] of cases)
    await assert.rejects(addToolchain("x", source, { store }), { exitCode: 2, message });
  await assert.rejects(addToolchain("../x", jdk(), { store }), /cannot name a toolchain/);
  assert.deepEqual(filesIn(store), []);
});

test("a build gets the named toolchains for its roles, as unpinned, and never an edited one", async () => {
  const store = folder();
  const one = await addToolchain("one", jdk(), { store });
  await addToolchain("two", jdk("2"), { store });
  const added = (toolchains, roles) =>
    supplied({ store, toolchains, offline: true }, (dependencies) => dependencies.chosen(roles));
  const locate = async () => (await added(["one"], ["jdk"])).jdk.locate();

  const found = await added(["one", "one"], ["matsim", "jdk"]);
  assert.deepEqual(
    [Object.keys(found), found.jdk.node.pin, found.jdk.node.links.tree],
    [["jdk", "matsim"], null, one.tree],
  );
  assert.deepEqual(Object.keys((await added(["one"], ["sumo"])).sumo), ["pin"]);
  await assert.rejects(added(["onne"], ["jdk"]), { exitCode: 2, message: /Did you mean "one"/ });
  await assert.rejects(added(["one", "two"], ["jdk"]), { exitCode: 2, message: /both a jdk/ });

  rmSync(join(one.folder, "release"));
  await assert.rejects(locate(), { exitCode: 1, message: /"release" is missing.*toolchain add one/ });
  await addToolchain("one", jdk(), { store });
  assert.equal(readFileSync(join(await locate(), "release"), "utf8"), "21");
});

test("files that two names share stay until both are removed", async () => {
  const store = folder();
  const { folder: files } = await addToolchain("a", jdk(), { store });
  await addToolchain("b", jdk(), { store });
  await removeToolchain("a", { store });
  assert.ok(existsSync(files));
  await removeToolchain("b", { store });
  assert.ok(!existsSync(files));
});
