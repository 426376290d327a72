import { closeSync, openSync } from "node:fs";
import { startGroup, type Exit } from "../base/process-group.ts";

/** A command that is ready to start: its folder holds its inputs, and its tools have absolute paths. */
export interface Launch {
  label: string;
  folder: string;
  argv: readonly string[];
  /** The whole environment. */
  env: Readonly<Record<string, string>>;
  /** Files to write the two streams to. */
  stdout: string;
  stderr: string;
  /** Counted from the start of the process, not from any wait in a queue. */
  limitSeconds: number | undefined;
  /** Aborting kills the process, and then rejects. */
  signal: AbortSignal | undefined;
  /** Called when a wait in a queue is over. */
  onStart?(): void;
}

/** Where commands run. When `launch` settles, no process that it started is left. Its own faults are thrown. */
export interface Executor {
  launch(launch: Launch): Promise<Exit>;
  /** Gives up whatever it holds, such as idle jobs. Call it once every launch has settled. */
  close(): Promise<void>;
}

export const localExecutor: Executor = {
  async launch({ argv, stdout, stderr, ...options }) {
    const logs = [openSync(stdout, "w"), openSync(stderr, "w")];
    try {
      return await startGroup(argv, { ...options, stdio: ["ignore", ...logs] }).exit;
    } finally {
      for (const log of logs) closeSync(log);
    }
  },
  close: () => Promise.resolve(),
};
