import { startLogged, type Exit } from "../base/process-group.ts";
import { dismissStandbys, launchOnStandby } from "./standby.ts";

/** A command that is ready to start: its folder holds its inputs, and its tools have absolute paths. */
export interface Launch {
  label: string;
  folder: string;
  argv: readonly string[];
  /** The step's launcher, which `argv` begins with. */
  launcher?: readonly string[];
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

/** Where commands run. When `launch` settles, no process of that run is left. Its own faults are thrown. */
export interface Executor {
  launch(launch: Launch): Promise<Exit>;
  /** Gives up whatever it holds, such as idle jobs. Call it once every launch has settled. */
  close(): Promise<void>;
}

export const localExecutor: Executor = {
  launch: async (launch) =>
    launch.launcher
      ? launchOnStandby(launch.argv, launch.launcher, launch)
      : startLogged(launch.argv, launch).exit,
  close: dismissStandbys,
};
