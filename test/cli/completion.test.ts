import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname } from "node:path";
import { test } from "node:test";
import yargs from "yargs";
import { commands } from "../../src/cli/commands/index.ts";
import { putNode } from "../../src/store/objects.ts";
import { addRoot } from "../../src/store/roots.ts";
import { withStore } from "../../src/store/store.ts";
import { BIN, folder } from "../support/harness.ts";

const store = folder();
await withStore({ store }, async (objects) => {
  for (const name of ["my-city", "my-$(id)"]) {
    const certificate = await putNode(objects, { kind: "certificate", version: 1, name });
    await addRoot(objects, { name, certificate, origin: "imported", notes: null });
  }
});

/** What bash offers for the last word, with the script that `tabench completion` prints. */
function completions(...lines) {
  const script = `eval "$(tabench completion)"
    for line in "$@"; do
      read -ra COMP_WORDS <<<"tabench $line"
      [[ $line == *" " ]] && COMP_WORDS+=("")
      COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
      _tabench_yargs_completions
      echo "\${COMPREPLY[*]}"
    done`;
  const env = { ...process.env, SHELL: "/bin/bash", PATH: `${dirname(BIN)}:${process.env.PATH}` };
  return execFileSync("bash", ["-c", script, "bash", ...lines], { env, encoding: "utf8" })
    .split("\n")
    .slice(0, -1);
}

test("bash completes commands, options, scenarios and results, and leaves files to the shell", () => {
  const cases = {
    rep: "report",
    "report --fig": "--figures",
    "build --check sumo-duaiterate-r": "sumo-duaiterate-ref",
    [`report --store ${store} my`]: "my-city",
    "build --plans ": "",
  };
  assert.deepEqual(completions(...Object.keys(cases)), Object.values(cases));
});

test("each command's help has an example", async () => {
  for (const { command, builder } of commands)
    assert.match(
      await builder(yargs().scriptName("tabench").locale("en")).getHelp(),
      /Examples:\n +tabench /,
      command,
    );
});
