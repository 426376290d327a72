import { spawn, type ChildProcess } from "node:child_process";
import { closeSync, openSync } from "node:fs";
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

export interface Group {
  child: ChildProcess;
  exit: Promise<Exit>;
  /** Starts the time limit of a group that was given none. */
  limit(seconds: number | undefined): void;
  kill(): void;
}

/**
 * A watcher in the group blocks on a pipe from us, and kills the group when that closes. The kernel closes
 * it however we end, so even `kill -9` leaves nothing running. The command comes as arguments, never as code.
 */
const WATCHED = '(read _ <&3; kill -s KILL 0) </dev/null >/dev/null 2>&1 & unset PWD; exec "$@" 3<&-';

/** The most that a timer can wait: 24 days. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Starts a command in its own process group, all of which is killed when the command ends or tabench does. */
export function startGroup(argv: readonly string[], options: GroupOptions): Group {
  const { folder, env, stdio, limitSeconds, signal } = options;
  signal?.throwIfAborted();
  const child = spawn("/bin/sh", ["-c", WATCHED, "tabench", ...argv], {
    cwd: folder,
    env,
    stdio: [...stdio, "pipe"],
    detached: true,
  });
  let ended = false;
  function kill(): void {
    const { pid } = child;
    // The whole group may have ended already, and later its number may be another's.
    if (pid !== undefined && !ended) tolerantly(() => process.kill(-pid, "SIGKILL"));
  }
  let late = false;
  function expire(): void {
    late = true;
    kill();
  }
  let timer: NodeJS.Timeout | undefined;
  function limit(seconds: number | undefined): void {
    if (seconds !== undefined && !ended) timer = setTimeout(expire, Math.min(seconds * 1000, MAX_TIMER_MS));
  }
  limit(limitSeconds);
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
    ended = true;
    child.stdio[3]?.destroy();
    signal?.throwIfAborted();
  });
  return { child, exit, limit, kill };
}

export type LoggedOptions = Omit<GroupOptions, "stdio"> & { stdout: string; stderr: string };

/** `startGroup`, with the command's output going to new files. */
export function startLogged(
  argv: readonly string[],
  { stdout, stderr, ...options }: LoggedOptions,
  stdin: "pipe" | "ignore" = "ignore",
): Group {
  const logs = [openSync(stdout, "w"), openSync(stderr, "w")];
  try {
    return startGroup(argv, { ...options, stdio: [stdin, ...logs] });
  } finally {
    for (const log of logs) closeSync(log);
  }
}
