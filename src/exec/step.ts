import type { CanonicalForm } from "../canon/form.ts";
import type { Toolchains } from "../fetch/toolchain.ts";
import type { Content } from "../hash/content.ts";
import type { NodeDigest } from "../store/node.ts";

/** The name of what to run, and the name of what one execution of it left. */
export type ActionDigest = NodeDigest<"action">;
export type RunDigest = NodeDigest<"run">;

/** Canonical, decompressed output files, by the paths that the step listed. */
export type Outputs = Readonly<Record<string, Content>>;

/** The program's standard streams, which a step may list among its outputs. */
export const STDOUT = ".stdout";
export const STDERR = ".stderr";

/** One run of a program, as an engine describes it. The fields down to `deadlineSeconds` make up its action. */
export interface Step<T> {
  toolchains: Toolchains;
  /** An argument or variable that starts with `{ROLE}/` gets that toolchain's folder. Other paths are relative. */
  argv: readonly string[];
  env?: Readonly<Record<string, string>>;
  inputs: Readonly<Record<string, Content>>;
  outputs: readonly string[];
  /** The instance's own limit. Outrunning it censors a replay; `--timeout` is always an error. */
  deadlineSeconds?: number;

  /** For people: "route 3/20". */
  label: string;
  /** Arguments that leave the outputs unchanged. They go right after the program, unhashed. */
  speedArguments?: readonly string[];
  /** Two more such arguments, each to be followed by a path: to save start-up work, and to reuse it in this build. */
  warmStart?: { save: string; load: string };
  /** The limit when the user gives no `--timeout`. */
  timeoutSeconds?: number;
  canon: CanonicalForm;
  /** Parses the outputs, and throws if they are unusable. A run is cached only once this has passed. */
  read(outputs: Outputs): Promise<T>;
  /** What the program prints on stdout if a signal makes it stop early and still exit 0. */
  interrupted?: RegExp;
  /** Called once the program has been started. A run that comes from a cache starts none. */
  onLaunch?(): void;
  /** Explains a non-zero exit from the ends of the two streams. */
  diagnose?(exitCode: number, log: { stdout: string; stderr: string }): Diagnosis;
}

export interface Diagnosis {
  /** Only a failure that the inputs caused can censor a replay. */
  blame: "inputs" | "setup";
  cause: string;
}

export interface Ran<T> {
  /** The run node, which links to the action and the outputs. */
  run: RunDigest;
  outputs: Outputs;
  value: T;
}

export type Replayed<T> =
  | { outcome: "agreed"; runs: RunDigest[]; outputs: Outputs; value: T }
  /** `cause` is log text: show it, but keep it out of the graph. */
  | { outcome: "crashed"; runs: RunDigest[]; exitCode: number; cause: string }
  | { outcome: "late" };

/** The only way that an engine runs. A build's runner caches; an audit's looks the runs up in the record. */
export interface Runner {
  /** Any failure is thrown. */
  run<T>(step: Step<T>): Promise<Ran<T>>;
  /** Two separate executions, as attempts 1 and 2. If they differ, that is thrown. */
  replay<T>(step: Step<T>): Promise<Replayed<T>>;
}
