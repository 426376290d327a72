// The shell side of the spool. A pilot is a job that runs tasks in turn from a folder of its own:
//   SPOOL/beat                         changes for as long as tabench lives
//   SPOOL/PILOT/task-N                 the pilot's Nth task; an empty one dismisses it
//   SPOOL/reports/PILOT.EVENT          `up`, `gone`, `late` or an exit status. The name says it all, so it is atomic
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomName } from "../../store/files.ts";
import type { Launch } from "../executor.ts";
import { tailOf } from "../logs.ts";
import { slurmEnvironment, submit } from "./commands.ts";

interface Report {
  pilot: string;
  /** `up`, `gone`, `late` or an exit status. */
  event: string;
}

/** How long to wait for scancel. It carries on after that, and the pilots end without it too. */
const CANCEL_SECONDS = 10;

/** Our side of the folder that tabench and its jobs share. The top of this file has the layout. */
export class Spool {
  /** The name of all of its jobs. */
  readonly jobName = `tabench-${randomName()}`;
  readonly #keeper: ChildProcess;
  readonly #cancelled: Promise<unknown>;

  constructor(private readonly folder: string) {
    // Whoever can write here can run commands as this user.
    mkdirSync(folder, { mode: 0o700 });
    mkdirSync(join(folder, "reports"));
    writeFileSync(join(folder, "pilot.sh"), PILOT);
    writeFileSync(join(folder, "beat"), "0\n");
    this.#keeper = spawn("/bin/sh", ["-c", KEEPER, "tabench", this.jobName], {
      cwd: folder,
      env: slurmEnvironment(),
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    });
    this.#cancelled = once(this.#keeper, "exit").catch(() => {});
    this.#keeper.unref();
  }

  /** Gives the job's id. */
  async submit(pilot: string, sbatchArguments: readonly string[]): Promise<string> {
    mkdirSync(join(this.folder, pilot));
    return submit(this.jobName, join(this.folder, "pilot.sh"), join(this.folder, pilot), sbatchArguments);
  }

  /** Hands a pilot its next task, or with none dismisses it. */
  send(pilot: string, number: number, launch?: Launch): void {
    const staged = join(this.folder, pilot, "next");
    writeFileSync(staged, launch ? taskScript(launch) : "");
    renameSync(staged, join(this.folder, pilot, `task-${number}`));
  }

  /** The reports since the last call. A pilot's `gone` comes after its others. */
  takeReports(): Report[] {
    const folder = join(this.folder, "reports");
    const reports = readdirSync(folder).flatMap((name) => {
      const [pilot, event] = name.split(".");
      // NFS renames a file that is deleted while open to .nfsXXXX.
      if (!pilot) return [];
      rmSync(join(folder, name), { force: true });
      return { pilot, event };
    });
    return reports.sort((a, b) => Number(a.event === "gone") - Number(b.event === "gone"));
  }

  /** What Slurm and the pilot's shell printed. */
  log(pilot: string): string {
    return tailOf(join(this.folder, pilot, "log"));
  }

  /** Cancels every job, running or queued. */
  async cancelAll(): Promise<void> {
    this.#keeper.stdin?.destroy();
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([
      this.#cancelled,
      new Promise((done) => (timer = setTimeout(done, CANCEL_SECONDS * 1000))),
    ]);
    clearTimeout(timer);
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A job gives up if the `beat` file has not changed for this long, since the machine that ran tabench must be down. */
const SILENCE_SECONDS = 120;

/**
 * Slurm ends a job by signalling all of its processes, and SUMO answers SIGTERM by exiting 0 with part of its
 * output. Slurm writes to the job's log before it signals, so a task's status counts only if that line is absent.
 * Listing a folder makes NFS look again, where a test for one name may be answered from its cache.
 */
const PILOT = `#!/bin/sh
PATH=$PATH:/usr/bin:/bin
cd "$1" || exit 1
report=../reports/\${1##*/}
task= watchdog=
trap 'kill -s KILL -- \${task:+-$task} $watchdog 2>/dev/null; true >"$report.gone"' EXIT
trap 'exit 1' HUP INT TERM
[ -e ../beat ] || exit 1
(
  quiet=0 last=
  while [ -e ../beat ] && [ $quiet -lt ${SILENCE_SECONDS} ] && kill -0 $$; do
    read -r beat <../beat
    if [ "$beat" = "$last" ]; then quiet=$((quiet + 1)); else quiet=0 last=$beat; fi
    sleep 1
  done
  kill $$
) 2>/dev/null &
watchdog=$!
: >"$report.up"

n=0
while n=$((n + 1)); do
  polls=0
  until set -- task-*; [ -e task-$n ]; do
    if [ $((polls += 1)) -lt 50 ]; then sleep 0.02; else sleep 0.25; fi
  done
  [ -s task-$n ] || exit 0
  setsid /bin/sh ./task-$n &
  task=$!
  wait $task
  status=$?
  kill -s KILL -- -$task 2>/dev/null
  task=
  [ -e began ] || exit 1
  while read -r line; do case $line in *'*** JOB '* | *'memory limit'*) exit 1 ;; esac; done <log
  [ $status = 137 ] && [ -e late ] && status=late
  rm -f task-$n began late
  : >"$report.$status"
done
`;

/**
 * Runs beside tabench, in the spool, with the jobs' name as its argument. It beats however busy tabench is.
 * Its stdin closes however tabench ends, so even after `kill -9` it cancels the jobs.
 */
const KEEPER = `
(n=0; while kill -0 $$ && echo $((n += 1)) 1<>beat; do sleep 2; done) &
read -r _
kill $!; wait
rm -f beat
exec scancel --name="$1"`;

/** It starts in the pilot's folder, as the leader of a new process group. `began` tells its own failure from the engine's. */
function taskScript({ folder, argv, env, stdout, stderr, limitSeconds }: Launch): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  // env would take a program with = in its path for a variable.
  const command = [
    "env",
    "-i",
    ...variables,
    "/bin/sh",
    "-c",
    'unset PWD OLDPWD; exec "$@"',
    "tabench",
    ...argv,
  ];
  const timer =
    limitSeconds === undefined ? "" : `(sleep ${limitSeconds} && { true >late; kill -s KILL 0; }) &`;
  return `(trap '' TERM; while kill -0 $PPID; do sleep 1; done; kill -s KILL 0) 2>/dev/null &
${timer}
pilot=$PWD
cd ${word(folder)} || exit
exec </dev/null >${word(stdout)} 2>${word(stderr)}
: >"$pilot/began"
exec ${command.map(word).join(" ")}
`;
}

function word(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
