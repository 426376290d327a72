// Runs a user's estimator or solver, and talks to it in JSON, one object a line. It gets a task, asks for
// simulations within a budget, and ends with an answer. What those hold is each caller's own protocol.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, isAbsolute, join, resolve } from "node:path";
import type { Readable } from "node:stream";
import { InputError, tolerantly } from "../base/errors.ts";
import { startGroup, type Exit } from "../base/process-group.ts";
import type { Progress } from "../base/progress.ts";
import { byteSize, counted, quoted } from "../base/text.ts";
import { namesIn } from "../store/files.ts";

/** What differs between the kinds of program, for the messages about them. */
export interface ProgramKind {
  noun: string;
  /** The key of its last message, and what that message is called. */
  answerKey: string;
  answer: string;
  /** The option that sets its budget. */
  budgetFlag: string;
}

export interface ProgramOptions {
  /** The longest that the program may take over any one message. Simulations do not count. */
  timeoutSeconds?: number;
  /** Where the command was written. Default: the current folder. */
  commandFolder?: string;
  progress: Progress;
  signal?: AbortSignal;
}

export interface Program {
  /** Where it runs. It starts empty, and is removed at the end. */
  folder: string;
  /** The paths in `folder` that were only a part of the exchange, so that their removal needs no warning. */
  exchanged: Set<string>;
  send(message: object): void;
  /** Its next line that is not blank. */
  receive(): Promise<string>;
  /** Call it on the answer. It throws if the program then fails. */
  finish(): Promise<void>;
}

const DEFAULT_TIMEOUT_SECONDS = 3600;
const MAX_LINE_LENGTH = 64_000_000;
const STDERR_KEPT = 2000;
/** After this long a silence, the user is told of its usual cause. */
const HINT_SECONDS = 30;
/** For a program to end by itself once it has answered, so that it can finish files of its own. */
const GRACE_SECONDS = 5;

/** Runs a shell command for as long as `talk` lasts, in a process group that cannot outlive this call. */
export async function withProgram<T>(
  { noun, answer }: ProgramKind,
  command: string,
  { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, commandFolder = ".", progress, signal }: ProgramOptions,
  talk: (program: Program) => Promise<T>,
): Promise<T> {
  // Not in the store, which holds the held-out counts.
  const folder = mkdtempSync(join(tmpdir(), `tabench-${noun}-`));
  const exchanged = new Set<string>();
  const stop = new AbortController();
  let ended: Promise<Exit | undefined> | undefined;
  try {
    const { child, exit } = startGroup(["/bin/sh", "-c", withAbsolutePaths(command, commandFolder)], {
      folder,
      env: programEnvironment(),
      stdio: ["pipe", "pipe", "pipe"],
      signal: signal ? AbortSignal.any([signal, stop.signal]) : stop.signal,
    });
    ended = exit.catch(() => undefined);
    const [stdin, stdout, stderr] = [child.stdin!, child.stdout!, child.stderr!];
    stop.signal.addEventListener("abort", () => [stdin, stdout, stderr].map((stream) => stream.destroy()));
    // A program may answer, or fail, without reading.
    stdin.on("error", () => {});
    const log = tail(stderr);
    const lines = linesOf(stdout, noun);

    async function failure(how: Exit, when: string): Promise<InputError> {
      await within(1, log.closed);
      return new InputError(`The ${noun} ${howItEnded(how)} ${when}.${log.text()}`);
    }
    async function nextLine(): Promise<string> {
      const { done, value } = await lines.next();
      if (done) throw await failure(await exit, `before it gave its ${answer}`);
      return value;
    }
    return await talk({
      folder,
      exchanged,
      send: (message) => void stdin.write(`${JSON.stringify(message)}\n`),
      async receive() {
        const message = `waiting for the ${noun}, silent for ${HINT_SECONDS} s; it must flush stdout after each line`;
        const hint = setTimeout(() => progress({ type: "note", message }), HINT_SECONDS * 1000);
        const line = await within(timeoutSeconds, nextLine()).finally(() => clearTimeout(hint));
        if (line !== undefined) return line;
        throw new InputError(
          `The ${noun} wrote no line for ${timeoutSeconds} s, and was stopped. Flush stdout after each line, ` +
            `or raise --timeout. Finished simulations are kept.${log.text()}`,
        );
      },
      async finish() {
        stdin.end();
        const how = await within(GRACE_SECONDS, exit);
        if (how && !(how.reason === "exit" && how.code === 0))
          throw await failure(how, `after its ${answer}, which is not used`);
      },
    });
  } finally {
    stop.abort();
    await ended;
    const left = namesIn(folder).filter((name) => !exchanged.has(join(folder, name)));
    if (left.length > 0) {
      const message =
        `the ${noun}'s temporary folder is removed, and with it ${counted(left.length, "file")}, such as ` +
        `${quoted(left[0])}. Have it write what you want to keep to an absolute path`;
      progress({ type: "warning", message });
    }
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A line as an object that has either `simulate` or the answer's key. `json` is the line, if it needed mending. */
export function parseMessage(
  { noun, answerKey }: ProgramKind,
  line: string,
  json = line,
): Record<string, unknown> {
  const message: Record<string, unknown> = { ...tolerantly(() => JSON.parse(json) as object) };
  if ((message.simulate === undefined) !== (message[answerKey] === undefined)) return message;
  throw new InputError(
    `The ${noun} wrote ${quoted(line)}, which is neither {"simulate": …} nor {"${answerKey}": …}. ` +
      "Write one JSON object a line to stdout, and anything else to stderr.",
  );
}

export function refuseOverspending(
  { noun, budgetFlag }: ProgramKind,
  asked: number,
  { remaining, budget }: { remaining: number; budget: number },
): void {
  if (asked <= remaining) return;
  throw new InputError(
    `The ${noun} asked for ${counted(asked, "simulation")} with ${remaining} left of its budget of ${budget}. ` +
      `Raise ${budgetFlag}, or have it heed "remaining". Finished simulations are kept.`,
  );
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
async function* linesOf(stream: Readable, noun: string): AsyncGenerator<string, void> {
  let open = "";
  for await (const text of stream.setEncoding("utf8") as AsyncIterable<string>) {
    const lines = text.split("\n");
    lines[0] = open + lines[0];
    open = lines.pop()!;
    if (open.length > MAX_LINE_LENGTH) {
      throw new InputError(
        `The ${noun} wrote a line of over ${byteSize(MAX_LINE_LENGTH)}. End each message with a newline.`,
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

const unquoted = (word: string): string => word.replace(QUOTING, "$1$2$3");

/**
 * A user's program runs in an empty folder, and its command was typed in another. So each word that names a
 * file there, or a folder by a path with a slash, is made absolute. The rest is left to the shell.
 */
function withAbsolutePaths(command: string, from: string): string {
  return command.replace(WORD, (word) => {
    const [option] = OPTION.exec(word) ?? [""];
    const path = unquoted(word.slice(option.length));
    return namesRelativePath(path, from)
      ? `${option}'${resolve(from, path).replaceAll("'", `'\\''`)}'`
      : word;
  });
}

function namesRelativePath(path: string, from: string): boolean {
  const info = isAbsolute(path) ? undefined : tolerantly(() => statSync(resolve(from, path)));
  return info !== undefined && (info.isFile() || path.includes("/"));
}

/** The file that a command most likely runs. A script has an extension, and its interpreter none. */
export function programFile(command: string, from = "."): string | undefined {
  const files = (command.match(WORD) ?? [])
    .map(unquoted)
    .filter((path) => tolerantly(() => statSync(resolve(from, path)))?.isFile());
  return files.find((path) => /^\.[a-z]/i.test(extname(path))) ?? files.at(0);
}

/** The user's environment, which their interpreter and licences need, less what leads to the store or the scenario. */
function programEnvironment(): Record<string, string | undefined> {
  const leads = /^(TABENCH_.*|PWD|OLDPWD|INIT_CWD|npm_config_local_prefix|npm_package_json)$/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !leads.test(name)));
}
