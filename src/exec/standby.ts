// A launcher can take longer to start than its engine takes to run. So while one runs, the next is started, and waits
// to read its folder and arguments from stdin. It is still a new process for each run.
import { renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { startLogged, type Exit, type Group, type LoggedOptions } from "../base/process-group.ts";
import { randomName } from "../store/files.ts";

/** An idle launcher is stopped after this long. If runs are further apart, its start-up is a small part of their time. */
const IDLE_MS = 2000;

interface Standby {
  group: Group;
  logs: { stdout: string; stderr: string };
  idle: NodeJS.Timeout;
}

/** The idle launchers, by the folder, command and environment that they were started with. */
const waiting = new Map<string, Standby>();

export function launchOnStandby(
  argv: readonly string[],
  launcher: readonly string[],
  launch: LoggedOptions,
): Promise<Exit> {
  const { folder, env, signal } = launch;
  signal?.throwIfAborted();
  // The folder around a sandbox belongs to one call, and is deleted with all that it holds.
  const home = dirname(folder);
  const key = JSON.stringify([home, launcher, env]);
  function start(): Standby {
    const logs = { stdout: join(home, randomName()), stderr: join(home, randomName()) };
    const group = startLogged(launcher, { folder: home, env, signal, ...logs }, "pipe");
    // How it ended matters only to a launch that takes it.
    group.exit.catch(() => {});
    group.child.stdin?.on("error", () => {});
    return { group, logs, idle: setTimeout(() => void dismiss(key), IDLE_MS) };
  }

  const { group, logs, idle } = waiting.get(key) ?? start();
  waiting.delete(key);
  clearTimeout(idle);
  renameSync(logs.stdout, launch.stdout);
  renameSync(logs.stderr, launch.stderr);
  group.limit(launch.limitSeconds);
  group.child.stdin?.end(JSON.stringify([folder, ...argv.slice(launcher.length)]));
  waiting.set(key, start());
  return group.exit;
}

export async function dismissStandbys(): Promise<void> {
  await Promise.allSettled([...waiting.keys()].map(dismiss));
}

async function dismiss(key: string): Promise<void> {
  const { group, idle } = waiting.get(key)!;
  waiting.delete(key);
  clearTimeout(idle);
  group.kill();
  await group.exit.catch(() => {});
}
