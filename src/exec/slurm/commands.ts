// sbatch, squeue and scancel. Accounting is optional on a cluster, so sacct is never asked.
import { execFile } from "node:child_process";
import { constants } from "node:os";
import { join } from "node:path";
import { errorCode, FaultError } from "../../base/errors.ts";
import type { Exit } from "../../base/process-group.ts";

export interface JobStatus {
  /** Such as PENDING or TIMEOUT. */
  state: string;
  reason: string;
  partitions: string;
  /** The share of its time limit that it has used; 0 if it has none. */
  spent: number;
}

const PASSED =
  /^(PATH|HOME|USER|LOGNAME|LD_LIBRARY_PATH|KRB5CCNAME|SLURM_(CONF|CONF_SERVER|CLUSTERS)|SBATCH_.*)$/;
const WITHHELD = /^SBATCH_(ARRAY_INX|CLUSTERS|WAIT)$/;
const ANSWER_SECONDS = 120;

/**
 * sbatch hands its environment to the node, so it gets only what Slurm needs. `--export=NONE` would
 * load the user's login environment there instead. This also drops filters such as SQUEUE_STATES.
 */
export function slurmEnvironment(): Record<string, string | undefined> {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => PASSED.test(name) && !WITHHELD.test(name)),
  );
}

/** Submits `script` to run with `folder` as its argument and its log in that folder, and gives the job's id. */
export async function submit(
  name: string,
  script: string,
  folder: string,
  given: readonly string[],
): Promise<string> {
  const log = literalPattern(join(folder, "log"));
  const ours = [
    `--job-name=${name}`,
    `--chdir=${folder}`,
    `--output=${log}`,
    `--error=${log}`,
    "--export=ALL",
  ];
  const manner = ["--parsable", "--no-requeue", "--nodes=1", "--ntasks=1"];
  const answer = await ask("sbatch", [...given, ...ours, ...manner, script, folder]);
  const id = /^(\d+)(;.*)?$/m.exec(answer)?.[1];
  if (id === undefined)
    throw new FaultError(`sbatch gave no job id (${answer.trim() || "it printed nothing"})`);
  return id;
}

/** The jobs of that name, by id. Slurm forgets a job some minutes after it ends. */
export async function statuses(name: string): Promise<Map<string, JobStatus>> {
  const table = await ask("squeue", [
    "--noheader",
    "--all",
    "--states=all",
    `--name=${name}`,
    "--format=%i|%T|%M|%l|%P|%r",
  ]);
  const rows = table.split("\n").map((line) => line.trim().split("|"));
  return new Map(
    rows.map(([id, state, used, limit, partitions, reason]) => [
      id,
      { state, reason, partitions, spent: seconds(used) / seconds(limit) || 0 },
    ]),
  );
}

export async function cancel(ids: readonly string[]): Promise<void> {
  await ask("scancel", ids);
}

/** In a file pattern, % starts a symbol, unless there is a backslash anywhere. That in turn escapes itself. */
function literalPattern(path: string): string {
  return path.includes("\\") ? path.replaceAll("\\", "\\\\") : path.replaceAll("%", "%%");
}

/** From `[DAYS-][HOURS:]MINUTES:SECONDS`. UNLIMITED gives NaN. */
function seconds(time = ""): number {
  const parts = time.split(/[-:]/).reverse();
  return parts.reduce((sum, part, i) => sum + Number(part) * [1, 60, 3600, 86400][i], 0);
}

function ask(program: string, args: readonly string[]): Promise<string> {
  const options = { env: slurmEnvironment(), timeout: ANSWER_SECONDS * 1000 };
  return new Promise((resolve, reject) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      if (errorCode(error) === "ENOENT") return reject(new FaultError(`${program} is not on PATH`));
      const said = stderr
        .trim()
        .replace(/^\w+: (error: )?/gm, "")
        .replaceAll("\n", "; ");
      const why = error.killed ? `no answer in ${ANSWER_SECONDS} s` : said || `exit code ${error.code}`;
      reject(new FaultError(`${program} failed: ${why}`));
    });
  });
}

const ENDED =
  /^(BOOT_FAIL|CANCELLED|COMPLET|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|REVOKED|TIMEOUT)/;

/** Reasons for waiting that no amount of waiting cures. */
const HOPELESS = /^Partition(TimeLimit|Config)|Max\w*PerJob|BadConstraints|NeverSatisfied|requeued.held/;

const AGAIN = "Build again to resume";
const CAUSES: [RegExp, string][] = [
  [/TIMEOUT|DEADLINE|TIME LIMIT/, "reached its time limit. Raise --slurm-time; finished steps are kept"],
  [
    /OUT_OF_MEMORY|oom.kill|memory limit/i,
    "ran out of memory. Raise --slurm-memory; finished steps are kept",
  ],
  [/NODE.FAIL|BOOT_FAIL/, `lost its node. ${AGAIN}`],
  [/PREEMPT/, `was preempted. ${AGAIN}`],
  [/CANCELLED/, `was cancelled. ${AGAIN}`],
];

/** Whether a job will run nothing more. One that Slurm no longer lists has ended. */
export function isOver(status: JobStatus | undefined): boolean {
  return !status || ENDED.test(status.state) || isHopeless(status);
}

/** Why a job ended, and what to do about it, to follow "Slurm job N". */
export function causeOfEnd(status: JobStatus | undefined, log: string, cameUp: boolean): string {
  if (status && isHopeless(status)) {
    return `can never start (${status.reason}). Check --slurm-partition, --slurm-time and --slurm-memory`;
  }
  const known = CAUSES.find(([pattern]) => pattern.test(`${status?.state}\n${log}`));
  if (known) return known[1];
  const detail = log.trim().split("\n").at(-1) || status?.state || "it printed nothing";
  return cameUp
    ? `ended early (${detail}). ${AGAIN}`
    : `ended before it did any work (${detail}). The store must be on a file system that the nodes share`;
}

/** A shell gives 128 and the signal's number for a process that a signal ended. */
export function exitOf(event: string): Exit {
  if (event === "late") return { reason: "limit" };
  const code = Number(event);
  const signal = Object.entries(constants.signals).find(([, number]) => number === code - 128)?.[0];
  return signal ? { reason: "signal", signal: signal as NodeJS.Signals } : { reason: "exit", code };
}

/** With several partitions, the reason may hold for only one of them. */
function isHopeless({ state, reason, partitions }: JobStatus): boolean {
  return state === "PENDING" && !partitions.includes(",") && HOPELESS.test(reason);
}
