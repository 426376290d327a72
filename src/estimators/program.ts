// `--estimator exec:COMMAND`: the lines that pass between tabench and a user's estimator, as docs/counts.md
// describes them.
import { InputError } from "../base/errors.ts";
import { counted, quoted } from "../base/text.ts";
import {
  parseMessage,
  refuseOverspending,
  withProgram,
  type ProgramKind,
  type ProgramOptions,
} from "../exec/user-program.ts";
import { feasibleFlows, pairName } from "../substrate/counts/task.ts";
import { LinearModel } from "./linear-model.ts";
import type { Session } from "./session.ts";

const ESTIMATOR: ProgramKind = {
  noun: "estimator",
  answerKey: "estimate",
  answer: "estimate",
  budgetFlag: "--budget",
};

export async function estimateByProgram(
  command: string,
  session: Session,
  options: ProgramOptions,
): Promise<Float64Array> {
  const task = await taskMessage(session);
  return withProgram(ESTIMATOR, command, options, async (program) => {
    program.send(task);
    for (;;) {
      const request = parseRequest(await program.receive(), session.task.pairs.length);
      if ("estimate" in request) {
        await program.finish();
        return request.estimate;
      }
      refuseOverspending(ESTIMATOR, request.simulate.length, session);
      const trials = await session.simulate(request.simulate.map((vector) => feasible(session, vector)));
      for (const { counts, nrmse } of trials)
        program.send({ counts: [...counts], nrmse, remaining: session.remaining });
    }
  });
}

/** The message must not depend on what is held out, so it has neither the task's hash nor the held-out digest. */
async function taskMessage(session: Session): Promise<object> {
  const { task, observed, budget } = session;
  const { od_bound_start, od_bound_end, seed, ...times } = task.settings;
  const { start, row, value } = (await LinearModel.of(session)).incidence;
  return {
    protocol: 1,
    budget,
    seed,
    pairs: task.pairs,
    prior: [...task.prior],
    bounds: [od_bound_start, od_bound_end],
    times,
    sensors: observed.sensors,
    counts: [...observed.counts],
    days: task.training.map(({ day, sensors, counts }) => {
      const bySensor = new Map(sensors.map((sensor, i) => [sensor, counts[i]]));
      return { day, counts: observed.sensors.map((sensor) => bySensor.get(sensor) ?? null) };
    }),
    incidence: task.pairs.map((_, j) =>
      Array.from(row.subarray(start[j], start[j + 1]), (sensor, k) => [sensor, value[start[j] + k]]),
    ),
  };
}

type Request = { simulate: Float64Array[] } | { estimate: Float64Array };

/** Python and others write these bare, which JSON forbids. As `null` they reach the censor like any NaN. */
const NON_FINITE = /(?<=[[,]\s{0,9})-?(NaN|Infinity)(?=\s{0,9}[,\]])/g;

function parseRequest(line: string, pairs: number): Request {
  const { simulate, estimate, trained_on } = parseMessage(ESTIMATOR, line, line.replace(NON_FINITE, "null"));
  if ([trained_on ?? []].flat().length > 0) {
    throw new InputError(
      `The estimator declares that it was trained on ${quoted(JSON.stringify(trained_on))}. ` +
        "It may learn only from the task, as other data could hold the held-out days.",
    );
  }
  if (simulate === undefined) return { estimate: vectorOf(estimate, pairs) };
  const batch: unknown[] = Array.isArray(simulate) && Array.isArray(simulate[0]) ? simulate : [simulate];
  return { simulate: batch.map((vector) => vectorOf(vector, pairs)) };
}

function vectorOf(value: unknown, pairs: number): Float64Array {
  const numbers = Array.isArray(value) && value.every((flow) => flow === null || typeof flow === "number");
  if (numbers && value.length === pairs)
    return Float64Array.from(value, (flow: number | null) => flow ?? NaN);
  const given = numbers ? counted(value.length, "flow") : "something other than a list of numbers";
  throw new InputError(
    `The estimator gave ${given}, and the task has ${counted(pairs, "pair")}. Give one number for each, in order.`,
  );
}

function feasible({ task }: Session, vector: Float64Array): Float64Array {
  const checked = feasibleFlows(vector);
  if ("flows" in checked) return checked.flows;
  const pair = pairName(task.pairs[checked.offender]);
  throw new InputError(
    `The estimator asked to simulate a flow of ${vector[checked.offender]} from ${pair}. Flows are 0 or more.`,
  );
}
