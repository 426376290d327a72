import { InputError } from "../../base/errors.ts";
import { sumoForm } from "../../canon/sumo.ts";
import type { Diagnosis, Step } from "../../exec/step.ts";
import type { Toolchain } from "../../fetch/toolchain.ts";

export type Program = "sumo" | "duarouter" | "netconvert" | "od2trips";

/** The fields of a step that differ between SUMO's programs. */
export interface Invocation<T> extends Omit<Step<T>, "toolchains" | "argv" | "canon" | "diagnose"> {
  /** Without the program. `--xml-validation never` is added unless it is here. */
  arguments: readonly string[];
}

/** Makes the step that runs one of SUMO's programs. */
export type SumoPrograms = <T>(program: Program, invocation: Invocation<T>) => Step<T>;

/** Where the programs are in the wheel, in a SUMO_HOME, and in a bare folder of programs. */
const PROGRAM_FOLDERS = ["sumo/bin/", "bin/", ""];

/** Finds SUMO's programs from the toolchain's listing alone, as an offline audit must. */
export async function sumoPrograms(toolchain: Toolchain): Promise<SumoPrograms> {
  const paths = new Set((await toolchain.tree()).entries.map(({ path }) => path));
  return (program, { arguments: given, ...rest }) => {
    const folder = PROGRAM_FOLDERS.find((candidate) => paths.has(candidate + program));
    if (folder === undefined) {
      throw new InputError(
        `The SUMO toolchain has no bin/${program}. Add the folder of a whole SUMO installation.`,
      );
    }
    // Validation would fetch schemas over the network.
    const validation = given.includes("--xml-validation") ? [] : ["--xml-validation", "never"];
    return {
      ...rest,
      toolchains: { sumo: toolchain },
      argv: [`{sumo}/${folder}${program}`, ...given, ...validation],
      canon: sumoForm,
      interrupted: /Interrupt signal received, trying to exit gracefully/,
      diagnose,
    };
  };
}

/** The Debian package of each library that the wheel takes from the host. */
const HOST_PACKAGES = new Map([
  ["libX11.so.6", "libx11-6"],
  ["libXext.so.6", "libxext6"],
  ["libXrender.so.1", "libxrender1"],
  ["libGL.so.1", "libgl1"],
  ["libnsl.so.1", "libc6"],
  ["libz.so.1", "zlib1g"],
  ["libexpat.so.1", "libexpat1"],
  ["libstdc++.so.6", "libstdc++6"],
]);

function diagnose(exitCode: number, { stdout, stderr }: { stdout: string; stderr: string }): Diagnosis {
  const library = /error while loading shared libraries: ([^:\s]+)/.exec(stderr)?.[1];
  if (library !== undefined) {
    const owner = HOST_PACKAGES.get(library);
    const remedy = owner
      ? `On Debian or Ubuntu it is in ${owner}: apt-get install libx11-6 libxext6 libxrender1 libgl1` +
        (/^lib(x|gl)/.test(owner) ? "" : ` ${owner}`)
      : "Install the package that holds it";
    return { blame: "setup", cause: `SUMO needs the host library ${library}, which is missing. ${remedy}` };
  }
  const lines = `${stdout}\n${stderr}`.split("\n").map((line) => line.trim());
  const errors = lines.filter((line) => line.startsWith("Error: ")).map((line) => line.slice(7));
  const cause = errors.slice(0, 3).join(" ") || lines.findLast(Boolean) || `exit code ${exitCode}`;
  // A program that never got to its inputs, or that could not write, says nothing about them.
  const setup =
    errors.length === 0 ||
    /On processing option|Could not parse commandline|Could not (build|write) output/.test(stderr);
  return { blame: setup ? "setup" : "inputs", cause };
}
