import { messageOf } from "../../base/errors.ts";
import { packagePath } from "../../base/package.ts";
import type { Diagnosis, Step } from "../../exec/step.ts";
import type { Toolchains } from "../../fetch/toolchain.ts";
import { collectText } from "../../hash/digest.ts";
import type { Instance, Routes } from "../../substrate/types.ts";
import { checkVisits, type Simulator } from "../simulator.ts";
import { Inputs } from "./inputs.ts";
import { STEP_S } from "./model.ts";
import { readTrajectory } from "./trajectory.ts";

/** The wheel has no program, only this library. */
export const LIBRARY = "DTALite/bin/DTALite.so";
const ASSIGNED = "route_assignment.csv";

export interface DtaliteSimulator extends Simulator {
  /** For solvers: the routes of the engine's static assignment. */
  assignment(): Step<Routes>;
}

export function openSimulator(instance: Instance, { dtalite }: Toolchains): DtaliteSimulator {
  const inputs = new Inputs(instance);
  /** The part of a step that calls an entry point and reads the one file of its results. */
  function call<T>(
    entryPoint: string,
    output: string,
    read: (text: string) => T | Promise<T>,
  ): Omit<Step<T>, "label" | "inputs"> {
    return {
      toolchains: { dtalite },
      launcher: [process.execPath, packagePath("dist", "call.child.cjs")],
      argv: [`{dtalite}/${LIBRARY}`, entryPoint],
      // With more threads, results differ from run to run and the engine can crash.
      env: { OMP_NUM_THREADS: "1" },
      outputs: [output],
      // The results hold no date or path, so they are canonical as they are.
      canon: (_name, chunks) => chunks,
      read: async (outputs) => read(await collectText(outputs[output].chunks())),
      diagnose,
    };
  }
  async function assignedRoutes(text: string): Promise<Routes> {
    const { readAssignment } = await import("./assignment.ts");
    // The engine wrote this file, so a fault in it is a fault of the run, and not bad input.
    return readAssignment(text, ASSIGNED, inputs).catch((error: unknown) => {
      throw new Error(messageOf(error));
    });
  }

  const offStep = instance.data.edges.fftt.some((seconds) => seconds % STEP_S !== 0);
  return {
    setup: [],
    caveats: offStep ? [`free-flow times cut to steps of ${STEP_S} s`] : [],
    assignment: () => ({
      ...call("DTA_AssignmentAPI", ASSIGNED, assignedRoutes),
      label: "assign",
      inputs: inputs.forAssignment(),
    }),
    replay: (routes) => ({
      ...call("DTA_SimulationAPI", "trajectory.csv", (text) => readTrajectory(text, inputs)),
      label: "replay",
      inputs: inputs.forSimulation(routes),
      deadlineSeconds: instance.settings.replay_deadline_s,
    }),
    hashSurface: (outputs) => outputs,
    crossCheck: checkVisits,
  };
}

/** An exit code above this stands for a signal. */
const SIGNALLED = 128;

function diagnose(exitCode: number, { stdout, stderr }: { stdout: string; stderr: string }): Diagnosis {
  const setup = (cause: string): Diagnosis => ({ blame: "setup", cause });
  if (/^Calling /m.test(stderr)) {
    // The engine exits with an error only for a bad input file. We write those, so the plans are not to blame.
    return exitCode > SIGNALLED
      ? { blame: "inputs", cause: `DTALite was ended by signal ${exitCode - SIGNALLED}.` }
      : setup(`DTALite gave up: ${stdout.trim().split("\n").at(-1)}`);
  }
  const library = /(lib[^\s:/]+): cannot open shared object file/.exec(stderr)?.[1];
  if (library !== undefined) {
    return setup(
      `DTALite needs the host library ${library}, which is missing. On Debian or Ubuntu: apt-get install libgomp1 libstdc++6`,
    );
  }
  const error = /^\w*Error: (.*)/m.exec(stderr)?.[1] ?? (stderr.trim() || `exit code ${exitCode}`);
  return setup(
    /koffi/i.test(error)
      ? `DTALite is called through the npm package koffi, which did not load (${error}). Install tabench again with \`--include=optional\``
      : `DTALite's library could not be loaded (${error}). It needs Linux on x64, with glibc`,
  );
}
