// Runs the real command line under faults, and holds a store to what must be true afterwards.
import assert from "node:assert/strict";
import { spawn, spawnSync, type ChildProcess } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tolerantly } from "../../src/base/errors.ts";
import { packagePath } from "../../src/base/package.ts";
import { namesIn } from "../../src/store/files.ts";

export interface Command {
  args: string[];
  env?: Record<string, string>;
  /** A program that runs it, such as `unshare`. */
  through?: string[];
}

export interface Ended {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

type Fault = "kill" | "full" | "pause";

/** The command, with a fault at its `at`th change to the disk. Without `at`, it writes their count to `file`. */
export function withFault(command: Command, fault: Fault, { at = "", file = "", call = "" }): Command {
  const env = {
    NODE_OPTIONS: `--require ${JSON.stringify(packagePath("scripts/stress/fault.cjs"))}`,
    STRESS_FAULT: fault,
    STRESS_FILE: file,
    STRESS_CALL: call,
    ...(at ? { STRESS_AT: at } : {}),
  };
  return { ...command, env: { ...command.env, ...env } };
}

/** Whether a process may mount a file system that only it sees. */
export function canMount(): boolean {
  return spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "tmpfs", tmpdir()]).status === 0;
}

export class Rig {
  readonly root = mkdtempSync(join(tmpdir(), "tabench-stress-"));
  readonly #temporary = this.folder();

  folder(): string {
    return mkdtempSync(join(this.root, "f"));
  }

  start(store: string, { args, env, through = [] }: Command): { child: ChildProcess; done: Promise<Ended> } {
    const [program, ...rest] = [...through, process.execPath, packagePath("bin/tabench"), ...args];
    const child = spawn(program, [...rest, "--store", store, "--json"], {
      cwd: this.root,
      env: { ...process.env, TMPDIR: this.#temporary, ...env },
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const)
      child[name].setEncoding("utf8").on("data", (text: string) => (output[name] += text));
    const done = new Promise<Ended>((resolve) =>
      child.on("close", (code, signal) => resolve({ code, signal, ...output })),
    );
    return { child, done };
  }

  /** Runs a command that must succeed, and gives its result. */
  async run<T>(store: string, command: Command): Promise<T> {
    const { code, stdout, stderr } = await this.start(store, command).done;
    assert.equal(code, 0, `tabench ${command.args.join(" ")}: ${stderr}${stdout}`);
    return JSON.parse(stdout) as T;
  }

  /** `cp -a`: the copy has the same times and modes. */
  copyOf(store: string): string {
    const copy = this.folder();
    mkdirSync(store, { recursive: true });
    assert.equal(spawnSync("cp", ["-a", `${store}/.`, copy]).status, 0);
    return copy;
  }

  assertNoLeftovers(store: string): void {
    const objects = join(store, "objects");
    const files = existsSync(objects) ? readdirSync(objects, { recursive: true, encoding: "utf8" }) : [];
    const left = [
      ...[join(store, "tmp"), join(store, "toolchains/tmp"), this.#temporary].flatMap(namesIn),
      ...files.filter((name) => name.includes(".")),
    ];
    assert.deepEqual(left, [], "leftovers");
  }

  /** Every process that tabench starts works in a folder of ours. A killed one takes a moment to go. */
  async assertNoStrays(): Promise<void> {
    const strays = (): string[] =>
      namesIn("/proc")
        .filter((pid) => tolerantly(() => readlinkSync(`/proc/${pid}/cwd`))?.startsWith(this.root))
        .map((pid) => `${pid} ${tolerantly(() => readFileSync(`/proc/${pid}/cmdline`, "utf8"))}`);
    for (let waits = 0; waits < 250 && strays().length > 0; waits++) await sleep(20);
    assert.deepEqual(strays(), [], "stray processes");
  }

  remove(folder = this.root): void {
    rmSync(folder, { recursive: true, force: true });
  }
}
