import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { BIN, folder, REPO } from "./harness.ts";

/** The `$ ` lines of a page's `console` blocks, each with the output shown below it. */
export function pageCommands(page) {
  const blocks = readFileSync(join(REPO, page), "utf8").matchAll(/^```console\n([^]*?)^```/gm);
  return [...blocks].flatMap(([, block]) =>
    block
      .split(/^\$ /m)
      .slice(1)
      .map((part) => {
        const [command, ...shown] = part.replaceAll("\\\n", "").trimEnd().split("\n");
        return { command, shown, code: Number(/# exits (\d+)/.exec(command)?.[1] ?? 0) };
      }),
  );
}

/** The page's Python blocks that begin with a file name, as in `# mine.py`. */
function pageFiles(page) {
  const blocks = readFileSync(join(REPO, page), "utf8").matchAll(/^```python\n(# (\S+\.py)\n[^]*?)^```/gm);
  return Object.fromEntries([...blocks].map(([, text, name]) => [name, text]));
}

/**
 * Runs a page's commands in order, in a new folder that holds `examples` and the page's files, with a store of its
 * own. Each must exit with 0, or as its `# exits N` says, and print what the page shows, in order. There, … is any text.
 */
export function runPage(page, { files = {}, env = {} } = {}) {
  const [cwd, bin] = [folder({ ...pageFiles(page), ...files }), folder()];
  cpSync(join(REPO, "examples"), join(cwd, "examples"), { recursive: true });
  symlinkSync(BIN, join(bin, "tabench"));
  const PATH = bin + delimiter + process.env.PATH;
  const options = {
    cwd,
    encoding: "utf8",
    env: { ...process.env, PATH, TABENCH_STORE: join(bin, "store"), ...env },
  };

  const commands = pageCommands(page);
  assert.ok(commands.length > 0, `${page} has no commands`);
  for (const { command, shown, code } of commands) {
    const { status, stdout } = spawnSync("sh", ["-c", `exec 2>&1\n${command}`], options);
    assert.equal(status, code, `${command}\n${stdout}`);
    const printed = stdout.replace(/\s+/g, " ");
    let at = 0;
    for (const piece of shown.join(" ").replace(/\s+/g, " ").split("…")) {
      at = printed.indexOf(piece.trim(), at);
      assert.ok(at >= 0, `${page} shows "${piece.trim()}", but \`${command}\` printed:\n${stdout}`);
    }
  }
  return cwd;
}
