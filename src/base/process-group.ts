import { spawn, type ChildProcess } from "node:child_process";
import { tolerantly } from "./errors.ts";

export type Exit =
  | { reason: "exit"; code: number }
  | { reason: "signal"; signal: NodeJS.Signals }
  /** It outran `limitSeconds`, and was killed. */
  | { reason: "limit" };

interface GroupOptions {
  folder: string;
  env: Readonly<Record<string, string | undefined>>;
  /** stdin, stdout and stderr: a pipe, nothing, or an open file. */
  stdio: readonly ("pipe" | "ignore" | number)[];
  limitSeconds?: number;
  signal?: AbortSignal;
}

/**
 * A watcher in the group blocks on a pipe from us, and kills the group when that closes. The kernel closes
 * it however we end, so even `kill -9` leaves nothing running. The command comes as arguments, never as code.
 */
const WATCHED = '(read _ <&3; kill -s KILL 0) </dev/null >/dev/null 2>&1 & unset PWD; exec "$@" 3<&-';

/** The most that a timer can wait: 24 days. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Starts a command in its own process group, all of which is killed when the command ends or tabench does. */
export function startGroup(
  argv: readonly string[],
  options: GroupOptions,
): { child: ChildProcess; exit: Promise<Exit> } {
  const { folder, env, stdio, limitSeconds, signal } = options;
  signal?.throwIfAborted();
  const child = spawn("/bin/sh", ["-c", WATCHED, "tabench", ...argv], {
    cwd: folder,
    env,
    stdio: [...stdio, "pipe"],
    detached: true,
  });
  function kill(): void {
    const { pid } = child;
    // The whole group may have ended already.
    if (pid !== undefined) tolerantly(() => process.kill(-pid, "SIGKILL"));
  }
  let late = false;
  function expire(): void {
    late = true;
    kill();
  }
  const timer =
    limitSeconds === undefined ? undefined : setTimeout(expire, Math.min(limitSeconds * 1000, MAX_TIMER_MS));
  signal?.addEventListener("abort", kill);

  const exit = new Promise<Exit>((resolve, reject) => {
    child.once("error", reject);
    child.once("exit", (code, killedBy) => {
      // A busy event loop can fire the timer after the process has ended, so its own exit code wins.
      if (code !== null) resolve({ reason: "exit", code });
      else resolve(late ? { reason: "limit" } : { reason: "signal", signal: killedBy! });
    });
  }).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", kill);
    kill();
    child.stdio[3]?.destroy();
    signal?.throwIfAborted();
  });
  return { child, exit };
}
