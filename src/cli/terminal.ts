import { constants } from "node:os";
import { errorCode, isSystemError, messageOf, TabenchError } from "../base/errors.ts";
import type { StoreOptions } from "../store/store.ts";
import { openProgressView } from "./progress-view.ts";
import { printable, style } from "./style.ts";

export interface GlobalArguments {
  json: boolean;
  store: string | undefined;
}

/** The options that every library call takes, as the command line sets them. */
export type Context = StoreOptions & { signal: AbortSignal };

/** What a command tells the terminal. Progress goes to stderr by itself. */
export interface Terminal {
  /** Prints a result on stdout: `value` as one line under `--json`, else the text. */
  print(value: unknown, text: () => string | Promise<string>): Promise<void>;
  /** Prints a failure and gives its exit code, for a command that carries on. `subject` says which of several failed. */
  fail(error: unknown, fields?: Record<string, unknown>, subject?: string): number;
}

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs one command with progress, Ctrl-C and error reporting around it, and gives its exit code. */
export async function inTerminal(
  { json, store }: GlobalArguments,
  run: (context: Context, terminal: Terminal) => Promise<number | void>,
): Promise<number> {
  const view = await openProgressView();
  const stop = new AbortController();
  let stoppedBy: NodeJS.Signals | undefined;
  for (const signal of STOP_SIGNALS) {
    // `once`: a second Ctrl-C ends the process at once.
    process.once(signal, () => {
      stoppedBy = signal;
      stop.abort();
    });
  }

  const terminal: Terminal = {
    async print(value, text) {
      const output = json ? JSON.stringify(value) : printable(await text());
      view.clear();
      process.stdout.write(`${output}\n`);
    },
    fail(error, fields, subject) {
      view.clear();
      if (stoppedBy) {
        process.stderr.write("Stopped. Finished steps are kept; run the command again to resume.\n");
        return 128 + constants.signals[stoppedBy];
      }
      const { message, exitCode } = describeFailure(error);
      const own = error instanceof TabenchError ? error.fields : {};
      const prefix = subject === undefined || message.startsWith(subject) ? "" : `${subject}: `;
      process.stderr.write(`${style("red", "error:", process.stderr)} ${printable(prefix + message)}\n`);
      const line = { status: "error", ...fields, ...own, error: message, exit_code: exitCode };
      if (json) process.stdout.write(`${JSON.stringify(line)}\n`);
      return exitCode;
    },
  };
  try {
    return (await run({ store, signal: stop.signal, onProgress: view.show }, terminal)) ?? 0;
  } catch (error) {
    return terminal.fail(error);
  } finally {
    view.close();
  }
}

const FULL = "Free some space (`tabench gc` may help) and run it again; finished steps are kept.";
const DENIED = "Check its permissions, or choose a folder that you can write to (--store, -o).";
const REMEDIES: Record<string, string> = {
  ENOSPC: FULL,
  EDQUOT: FULL,
  EACCES: DENIED,
  EPERM: DENIED,
  EROFS: DENIED,
  EIO: "The disk or its connection failed. Check it, and run this again.",
};

/** Any thrown value as a message with no stack, and an exit code. */
function describeFailure(error: unknown): { message: string; exitCode: number } {
  if (error instanceof TabenchError) return { message: error.message, exitCode: error.exitCode };
  const detail = process.env.TABENCH_DEBUG && error instanceof Error ? error.stack : messageOf(error);
  const remedy = isSystemError(error)
    ? (REMEDIES[errorCode(error) ?? ""] ?? "Check that path.")
    : "This is a bug in tabench. Please report it, with the output of a run under TABENCH_DEBUG=1.";
  return { message: `${detail}. ${remedy}`, exitCode: 4 };
}
