// What a build is asked for, beyond its scenario. The command line, the gate's policy and a root's record all
// take their options from here. A repeat build loads this file, so it is plain data and needs no schema library.
import { basename, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import type { Summary } from "../results/summary.ts";
import type { Labels } from "../store/roots.ts";
import type { Submission } from "../substrate/types.ts";

/** The options that can change a result, and its label. */
export interface BuildRequest {
  /** Plans to certify in place of the solver's: a file, a folder of `seed-N` files, or one submission a seed. */
  plans?: string | Submission | Submission[];
  /** A built-in solver's name, or `exec:` and a command. Default: `swap`, or the published profile's own. */
  solver?: string;
  /** Plans for the solver to start from, in any form that `plans` takes. */
  startFrom?: string | Submission | Submission[];
  /** The most simulations that the solver may run. */
  iterations?: number;
  /** Stop solving once the gap is at most this. The result says whether it was met. */
  maxGap?: number;
  /** A demand estimate to certify: a CSV file, or one flow for each of the task's pairs. */
  od?: string | number[];
  estimator?: string;
  /** The most simulations that an estimator may ask for. */
  budget?: number;
  /** Names the result in lists and leaderboards. It moves no digest. */
  label?: string;
}

export interface RequestOption {
  /** Absent if it is for every kind of scenario. */
  task?: "equilibrium" | "counts";
  /** A `program` is the name of a built-in one, or `exec:` and a command. */
  type: "path" | "integer" | "number" | "program" | "text";
  describe: string;
}

const OPTIONS: Record<keyof BuildRequest, RequestOption> = {
  plans: {
    task: "equilibrium",
    type: "path",
    describe:
      "Routes to certify: SUMO, MATSim or CSV; for plans that differ by seed, a folder of seed-N files",
  },
  solver: {
    task: "equilibrium",
    type: "program",
    describe: "swap, msa, all-or-nothing, gawron, logit, matsim or exec:COMMAND [swap]",
  },
  startFrom: {
    task: "equilibrium",
    type: "path",
    describe: "Routes for the solver to start from, as for --plans",
  },
  iterations: { task: "equilibrium", type: "integer", describe: "Simulations that the solver may run [20]" },
  maxGap: {
    task: "equilibrium",
    type: "number",
    describe: "Stop at this gap (0.02 is 2%), and exit 1 if it is not reached",
  },
  od: { task: "counts", type: "path", describe: "A demand estimate to score: CSV with fromTaz,toTaz,flow" },
  estimator: {
    task: "counts",
    type: "program",
    describe: "prior, least-squares, refine, spsa or exec:COMMAND",
  },
  budget: { task: "counts", type: "integer", describe: "Simulations that the estimator may use" },
  label: {
    type: "text",
    describe: "The result's name in lists and leaderboards [the solver's or the file's]",
  },
};

/** Each with its three spellings: `maxGap` in the library, `max-gap` as a flag, and `max_gap` in a policy. */
export const REQUEST_OPTIONS = Object.entries(OPTIONS).map(([name, option]) => {
  const flag = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  return { ...option, name: name as keyof BuildRequest, flag, key: flag.replaceAll("-", "_") };
});

export const EXEC = "exec:";

/** The command of a `program` that is the user's own. */
export function commandOf(program: string | undefined): string | undefined {
  if (!program?.startsWith(EXEC)) return undefined;
  const command = program.slice(EXEC.length);
  if (command.trim() !== "") return command;
  throw new InputError(`Write the command after ${EXEC}, in quotes, as in '${EXEC}python3 mine.py'.`);
}

/** The request among other options. `locate` rewrites each path in it. */
export function requestOf(
  options: object,
  { spelling = "name", locate }: { spelling?: "name" | "key"; locate?: (path: string) => string } = {},
): BuildRequest {
  return Object.fromEntries(
    REQUEST_OPTIONS.flatMap((option) => {
      const value: unknown = Reflect.get(options, option[spelling]);
      if (value === undefined) return [];
      const isPath = option.type === "path" && typeof value === "string" && value !== "";
      return [[option.name, isPath && locate ? locate(value) : value]];
    }),
  );
}

/** An option that would be ignored is a mistake. */
export function refuseOtherOptions(request: BuildRequest, task: Summary["method"]): void {
  const other = REQUEST_OPTIONS.find(
    (option) => (option.task ?? task) !== task && request[option.name] !== undefined,
  );
  if (!other) return;
  if (task === "study")
    throw new InputError(
      `--${other.flag} does not apply to a study. Give its entrants ${other.key} in its file.`,
    );
  const purpose = other.task === "counts" ? "a count task" : "an equilibrium scenario";
  throw new InputError(`--${other.flag} is for ${purpose}, which this scenario is not. Leave it out.`);
}

/** What a build is made from, in a form that holds in any folder. */
export interface BuildSource extends BuildRequest {
  path: string;
  toolchains?: string[];
}

/** `undefined` if the build cannot be done again from files and built-in code. */
export function sourceOf(path: string, options: Omit<BuildSource, "path">): BuildSource | undefined {
  const request = requestOf({ ...options, label: undefined }, { locate: resolve });
  const recordable = REQUEST_OPTIONS.every(({ name, type }) => {
    const value = request[name];
    // A command line may hold a secret, and a repair must not run one that it found in a shared folder.
    if (typeof value === "string") return !(type === "program" && value.startsWith(EXEC));
    return value === undefined || Number.isFinite(value);
  });
  return recordable ? { ...request, path: resolve(path), toolchains: options.toolchains } : undefined;
}

const MAX_LABEL_LENGTH = 100;

export function checkLabel(label: string | undefined, subject = "--label"): void {
  if (label === undefined) return;
  if (
    typeof label === "string" &&
    label.trim() &&
    label.length <= MAX_LABEL_LENGTH &&
    oneLine(label) === label
  )
    return;
  throw new InputError(
    `${subject} is one line of 1 to ${MAX_LABEL_LENGTH} characters, with no control characters.`,
  );
}

/** What a request calls its result. Of a command, which may hold a secret, it takes only the name of the file run. */
export async function labelsOf(
  { label, plans, od, solver, estimator }: BuildRequest,
  commandFolder?: string,
): Promise<Labels> {
  const command = commandOf(solver ?? estimator);
  const file = command
    ? (await import("../exec/user-program.ts")).programFile(command, commandFolder)
    : (plans ?? od);
  return {
    label,
    file: typeof file === "string" ? oneLine(basename(resolve(file))) : undefined,
  };
}
