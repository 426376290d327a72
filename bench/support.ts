import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import "../scripts/no-lab.ts";
import { packagePath } from "../src/base/package.ts";

export interface Figure {
  what: string;
  value: number;
  atMost?: number;
  atLeast?: number;
  /** The raw times behind a ratio. */
  detail?: string;
}

/** The default export of a file in bench/cases. */
export type Case = () => (Figure | Skip)[] | Promise<(Figure | Skip)[]>;

/** Thrown by a case that lacks its data or its engine, or given in place of the figures that need them. */
export class Skip extends Error {}

process.env.TABENCH_TOOLCHAINS ||= packagePath(".cache", "toolchains");

export function sharedPath(...parts: string[]): string {
  const path = packagePath("..", "shared", ...parts);
  if (!existsSync(path)) throw new Skip(`needs ${join("../shared", ...parts)}`);
  return path;
}

const folders: string[] = [];

/** A new folder, removed when the case ends. */
export function scratch(): string {
  folders.push(mkdtempSync(join(tmpdir(), "tabench-bench-")));
  return folders.at(-1)!;
}

export function cleanUp(): void {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
}

interface Timed {
  seconds: number;
  stdout: string;
  stderr: string;
}

interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  exitCode?: number;
}

/** Times a command from start to exit, and fails if its exit code is not the expected one. */
export function timed([program, ...args]: string[], { cwd, env, exitCode = 0 }: RunOptions = {}): Timed {
  const started = performance.now();
  const result = spawnSync(program, args, {
    cwd,
    env: { ...process.env, ...env },
    encoding: "utf8",
    maxBuffer: 1 << 30,
  });
  const seconds = (performance.now() - started) / 1000;
  if (result.status !== exitCode)
    throw new Error(`${program} ${args.join(" ")}: ${result.error?.message ?? result.stderr}`);
  return { seconds, stdout: result.stdout, stderr: result.stderr };
}

export function tabench(args: string[], options?: RunOptions): Timed {
  return timed([process.execPath, packagePath("bin", "tabench"), ...args], options);
}

export interface Usage extends Timed {
  /** Of tabench's own process and its threads, the engines' apart. */
  peakMb: number;
  cpuSeconds: number;
  /** The wall time during which an engine was running. */
  engineSeconds: number;
  engineCpuSeconds: number;
}

export function tabenchUsage(args: string[], options?: RunOptions): Usage {
  const file = join(scratch(), "usage.json");
  const hook = packagePath("bench", "usage.cjs");
  const result = timed([process.execPath, "--require", hook, packagePath("bin", "tabench"), ...args], {
    ...options,
    env: { ...options?.env, USAGE_FILE: file },
  });
  return { ...(JSON.parse(readFileSync(file, "utf8")) as Usage), ...result };
}

/** Our share of a build, two ways. CPU time also counts work done beside the engine, and V8's own threads. */
export function ourShare(
  name: string,
  { seconds, engineSeconds, cpuSeconds }: Usage,
  goal: Pick<Figure, "atMost"> = {},
): Figure[] {
  return [
    ratio(`${name}: time with no engine running / a cold build`, seconds - engineSeconds, seconds, goal),
    ratio(`${name}: our CPU time / a cold build`, cpuSeconds, seconds, goal),
  ];
}

/** The median of several measurements. */
export function median(times: number, measure: () => number): number {
  return Array.from({ length: times }, measure).sort((a, b) => a - b)[times >> 1];
}

/** The median of each measure. They take turns, so that a change in the machine's load falls on all alike. */
export function inTurns(times: number, measures: (() => number)[]): number[] {
  const rounds = Array.from({ length: times }, () => measures.map((measure) => measure()));
  return measures.map((_, i) => {
    const taken = rounds.map((round) => round[i]);
    return median(times, () => taken.pop()!);
  });
}

/** One time as a share of another. */
export function ratio(
  what: string,
  ours: number,
  baseline: number,
  goal: Pick<Figure, "atMost" | "atLeast"> = {},
): Figure {
  return {
    what,
    value: ours / baseline,
    ...goal,
    detail: `${ours.toPrecision(3)} s / ${baseline.toPrecision(3)} s`,
  };
}

const TICKS_A_SECOND = 100;

/** Of this process, and of the children that it has waited for. */
function cpuSeconds(): number {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_A_SECOND;
}

/** The seconds that work in this process takes, its engines' included. */
export async function cost(work: () => Promise<unknown>): Promise<{ wall: number; CPU: number }> {
  const [began, cpu] = [performance.now(), cpuSeconds()];
  await work();
  return { wall: (performance.now() - began) / 1000, CPU: cpuSeconds() - cpu };
}
