import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { Readable } from "node:stream";
import { InputError, tolerantly } from "../base/errors.ts";
import { startGroup, type Exit } from "../base/process-group.ts";
import type { Progress } from "../base/progress.ts";
import { byteSize, counted, quoted } from "../base/text.ts";
import { namesIn } from "../store/files.ts";
import { feasibleFlows, pairName } from "../substrate/counts/task.ts";
import { parseRequest, taskMessage, trialMessage } from "./protocol.ts";
import type { Session } from "./session.ts";

interface ProgramOptions {
  /** The longest that the program may take over any one message. Simulations do not count. */
  timeoutSeconds: number;
  progress: Progress;
  signal?: AbortSignal;
}

const MAX_LINE_LENGTH = 64_000_000;
const STDERR_KEPT = 2000;
/** After this long a silence, the user is told of its usual cause. */
const HINT_SECONDS = 30;
/** For a program to end by itself once it has answered, so that it can finish files of its own. */
const GRACE_SECONDS = 5;

/** Runs a shell command as an estimator, in an empty folder and a process group that cannot outlive this call. */
export async function runProgram(
  command: string,
  session: Session,
  { timeoutSeconds, progress, signal }: ProgramOptions,
): Promise<Float64Array> {
  const task = await taskMessage(session);
  // Not in the store, which holds the held-out counts.
  const folder = mkdtempSync(join(tmpdir(), "tabench-estimator-"));
  const stop = new AbortController();
  let ended: Promise<Exit | undefined> | undefined;
  try {
    const { child, exit } = startGroup(["/bin/sh", "-c", withAbsolutePaths(command)], {
      folder,
      env: estimatorEnvironment(),
      stdio: ["pipe", "pipe", "pipe"],
      signal: signal ? AbortSignal.any([signal, stop.signal]) : stop.signal,
    });
    ended = exit.catch(() => undefined);
    const [stdin, stdout, stderr] = [child.stdin!, child.stdout!, child.stderr!];
    stop.signal.addEventListener("abort", () => [stdin, stdout, stderr].map((stream) => stream.destroy()));
    // A program may answer, or fail, without reading.
    stdin.on("error", () => {});
    const send = (message: object): void => void stdin.write(`${JSON.stringify(message)}\n`);
    const log = tail(stderr);
    const lines = linesOf(stdout);

    async function nextLine(): Promise<string> {
      const { done, value } = await lines.next();
      if (!done) return value;
      const how = await exit;
      await within(1, log.closed);
      throw new InputError(`The estimator ${howItEnded(how)} before it gave an estimate.${log.text()}`);
    }

    send(task);
    for (;;) {
      const hint = setTimeout(() => progress({ type: "note", message: SILENCE_HINT }), HINT_SECONDS * 1000);
      const line = await within(timeoutSeconds, nextLine()).finally(() => clearTimeout(hint));
      if (line === undefined) {
        throw new InputError(
          `The estimator wrote no line for ${timeoutSeconds} s, and was stopped. Flush stdout after each line, ` +
            `or raise --timeout. Finished simulations are kept.${log.text()}`,
        );
      }
      const request = parseRequest(line, session.task.pairs.length);
      if ("estimate" in request) {
        stdin.end();
        const how = await within(GRACE_SECONDS, exit);
        if (!how || (how.reason === "exit" && how.code === 0)) return request.estimate;
        await within(1, log.closed);
        throw new InputError(
          `The estimator ${howItEnded(how)} after its estimate, which is not used.${log.text()}`,
        );
      }
      const trials = await session.simulate(affordable(session, request.simulate));
      for (const trial of trials) send(trialMessage(trial, session.remaining));
    }
  } finally {
    stop.abort();
    await ended;
    const left = namesIn(folder);
    if (left.length > 0) {
      const message =
        `the estimator's temporary folder is removed, and with it ${counted(left.length, "file")}, such as ` +
        `${quoted(left[0])}. Have it write what you want to keep to an absolute path`;
      progress({ type: "warning", message });
    }
    rmSync(folder, { recursive: true, force: true });
  }
}

const SILENCE_HINT = `waiting for the estimator, silent for ${HINT_SECONDS} s; it must flush stdout after each line`;

function affordable(session: Session, vectors: Float64Array[]): Float64Array[] {
  if (vectors.length > session.remaining) {
    throw new InputError(
      `The estimator asked for ${counted(vectors.length, "simulation")} with ${session.remaining} left of its ` +
        `budget of ${session.budget}. Raise --budget, or have it heed "remaining". Finished simulations are kept.`,
    );
  }
  return vectors.map((vector) => {
    const checked = feasibleFlows(vector);
    if ("flows" in checked) return checked.flows;
    const pair = pairName(session.task.pairs[checked.offender]);
    throw new InputError(
      `The estimator asked to simulate a flow of ${vector[checked.offender]} from ${pair}. Flows are 0 or more.`,
    );
  });
}

function howItEnded(exit: Exit): string {
  if (exit.reason === "exit") return `exited with code ${exit.code}`;
  return exit.reason === "signal" ? `was killed by ${exit.signal}` : "ran out of time";
}

/** The promise's value, or `undefined` if it takes longer. */
function within<T>(seconds: number, promise: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), Math.min(seconds * 1000, 2 ** 31 - 1));
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** The lines that are not blank. Unlike `readline`, it refuses one that never ends. */
async function* linesOf(stream: Readable): AsyncGenerator<string, void> {
  let open = "";
  for await (const text of stream.setEncoding("utf8") as AsyncIterable<string>) {
    const lines = text.split("\n");
    lines[0] = open + lines[0];
    open = lines.pop()!;
    if (open.length > MAX_LINE_LENGTH) {
      throw new InputError(
        `The estimator wrote a line of over ${byteSize(MAX_LINE_LENGTH)}. End each message with a newline.`,
      );
    }
    yield* lines.filter((line) => line.trim());
  }
  if (open.trim()) yield open;
}

/** Drains stderr, and keeps its end for an error message. */
function tail(stream: Readable): { closed: Promise<unknown>; text: () => string } {
  let kept = "";
  stream.setEncoding("utf8").on("data", (text: string) => (kept = (kept + text).slice(-STDERR_KEPT)));
  return {
    closed: new Promise((resolve) => stream.once("close", resolve)),
    text: () => (kept.trim() ? `\nThe end of its stderr:\n${kept.trimEnd().replace(/^/gm, "  | ")}` : ""),
  };
}

const WORD = /(?:[^\s'"\\;&|<>()]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/g;
/** What comes before the value in `--model=FILE` or `PYTHONPATH=./lib`. */
const OPTION = /^[\w-]+=/;
const QUOTING = /\\(.)|'([^']*)'|"([^"]*)"/g;

/**
 * A user's program runs in an empty folder, and its command was typed in another. So each word that names a
 * file there, or a folder by a path with a slash, is made absolute. The rest is left to the shell.
 */
function withAbsolutePaths(command: string): string {
  return command.replace(WORD, (word) => {
    const [option] = OPTION.exec(word) ?? [""];
    const path = word.slice(option.length).replace(QUOTING, "$1$2$3");
    return namesRelativePath(path) ? `${option}'${resolve(path).replaceAll("'", `'\\''`)}'` : word;
  });
}

function namesRelativePath(path: string): boolean {
  const info = isAbsolute(path) ? undefined : tolerantly(() => statSync(path));
  return info !== undefined && (info.isFile() || path.includes("/"));
}

/** The user's own, for their interpreter and licences, less what leads to the store, a mirror or the scenario. */
function estimatorEnvironment(): Record<string, string | undefined> {
  const leads = /^(TABENCH_.*|PWD|OLDPWD|INIT_CWD|npm_config_local_prefix|npm_package_json)$/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !leads.test(name)));
}
