// `--solver exec:COMMAND`: the lines and files that pass between tabench and a user's solver, as
// docs/own-solver.md describes them.
import { mkdirSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import * as z from "zod";
import { allDone } from "../base/async.ts";
import { InputError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import type { Trial } from "../certify/equilibrium/trial.ts";
import {
  parseMessage,
  refuseOverspending,
  withProgram,
  type Program,
  type ProgramKind,
} from "../exec/user-program.ts";
import { Sources } from "../formats/sources.ts";
import { readPlans } from "../scenario/plans.ts";
import { checkDemand } from "../substrate/demand-gate.ts";
import type { Instance, Routes } from "../substrate/types.ts";
import { firstRoutes, Simulations } from "./simulations.ts";
import type { Brief, Solution } from "./solver.ts";
import { instanceTables, observe, plansTable, type Tables } from "./tables.ts";

const SOLVER: ProgramKind = {
  noun: "solver",
  answerKey: "plans",
  answer: "solution",
  budgetFlag: "--iterations",
};

const PATH = "must be the path of a file of plans";
const path = z.string(PATH).regex(/^[^\0]+$/, PATH);
const flag = z.boolean("must be true or false").default(false);
const answerSchema = z.strictObject({ plans: path });
const requestSchema = z.strictObject({
  simulate: z.union([path, z.array(path).min(1, `${PATH}, or a list of them`)], `${PATH}, or a list of them`),
  exact: flag,
  best_responses: flag,
});

export function solveByProgram(command: string, trial: Trial, brief: Brief): Promise<Solution> {
  const { instance, workspace } = trial;
  const { seed, dt, n_intervals } = instance.settings;
  const budget = brief.iterations;
  const simulations = new Simulations(trial, budget);

  return withProgram(SOLVER, command, workspace, async (program) => {
    const start = plansTable(instance, await firstRoutes(trial, brief));
    const inputs = await handOver(program, "inputs", { ...instanceTables(instance), "start.csv": start });
    program.send({ protocol: 1, budget, max_gap: brief.maxGap, seed, dt, n_intervals, ...inputs });

    let outputs: string[] = [];
    for (;;) {
      const line = await program.receive();
      const message = parseMessage(SOLVER, line);
      if (message.simulate === undefined) {
        const { plans } = parsed(answerSchema, message, line);
        await program.finish();
        return simulations.solution(await routesIn(program, plans, instance));
      }
      const { simulate, exact, best_responses: bestResponses } = parsed(requestSchema, message, line);
      const files = [simulate].flat();
      refuseOverspending(SOLVER, files.length, { remaining: simulations.left, budget });
      const batch = await allDone(files.map((file) => routesIn(program, file, instance)));
      // Not before now, since the last best responses may be the next plans.
      for (const name of outputs) rmSync(join(program.folder, name), { recursive: true, force: true });
      outputs = [];
      const replies = await allDone(
        batch.map(async (routes) => {
          const simulation = await simulations.run(routes, { exact });
          const { number } = simulation;
          const { tables, ...observed } = await observe(workspace, instance, simulation, { bestResponses });
          const { gap, censor } = observed;
          if (censor || gap !== null) simulations.record(number, gap, censor);
          const name = `simulation-${number}`;
          outputs.push(name);
          return { simulation: number, ...observed, ...(await handOver(program, name, tables)) };
        }),
      );
      for (const reply of replies) program.send({ ...reply, remaining: simulations.left });
    }
  });
}

function parsed<T>(schema: z.ZodType<T>, message: object, line: string): T {
  const { data, error } = schema.safeParse(message);
  if (!error) return data;
  const [issue] = error.issues;
  const fault =
    issue.code === "unrecognized_keys"
      ? `${quoted(issue.keys[0])} has no meaning. Beside "simulate" there may be "exact" and "best_responses"`
      : `"${String(issue.path[0])}" ${issue.message}`;
  throw new InputError(`The solver wrote ${quoted(line)}, in which ${fault}.`);
}

/** Writes tables to a new folder of the program's. Gives their paths, with `best_responses` for best-responses.csv. */
async function handOver(program: Program, name: string, tables: Tables): Promise<Record<string, string>> {
  const folder = join(program.folder, name);
  program.exchanged.add(folder);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const paths: Record<string, string> = {};
  for (const [file, chunks] of Object.entries(tables)) {
    const path = join(folder, file);
    await writeFile(path, chunks);
    paths[file.replace(/\.csv$/, "").replace("-", "_")] = path;
  }
  return paths;
}

/** The engine needs sound routes, so what G2 would censor is the program's error. */
async function routesIn(program: Program, file: string, instance: Instance): Promise<Routes> {
  const path = resolve(program.folder, file);
  program.exchanged.add(path);
  const submission = await readPlans(new Sources(), path, instance).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`The solver's plans cannot be read: ${error.message.replace(path, () => file)}`);
  });
  const demand = checkDemand(instance, submission);
  if ("routes" in demand) return demand.routes;
  const { message, advice } = demand.censor;
  throw new InputError(
    `The solver's plans in ${quoted(file)} fail the demand gate (G2). ${message} ${advice}`,
  );
}
