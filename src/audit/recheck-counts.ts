// What an audit can establish about a count certificate, with its pinned files and without them.
import { sum } from "../base/arithmetic.ts";
import { CheckError, messageOf } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { linkCountBytes, type Estimate } from "../certify/counts/certify.ts";
import { taskSchema, type CountCertificateNode, type TaskNode } from "../certify/counts/nodes.ts";
import { specOfNode } from "../certify/counts/task-node.ts";
import type { Workspace } from "../certify/workspace.ts";
import { drawArguments, driveArguments, FILES, readLinkCounts } from "../engines/sumo/counts/simulate.ts";
import { sumoPrograms, type Program } from "../engines/sumo/program.ts";
import { BUILT_IN } from "../estimators/built-in.ts";
import { actionSchema, openRun } from "../exec/action.ts";
import type { Outputs } from "../exec/step.ts";
import type { Dependencies } from "../fetch/dependencies.ts";
import type { Toolchain } from "../fetch/toolchain.ts";
import { digestOf, type Digest } from "../hash/digest.ts";
import { pinnedFile } from "../pipeline/counts.ts";
import { estimate } from "../pipeline/estimate.ts";
import { publishedHeldoutDigest } from "../scenario/counts/identity.ts";
import { readCountTask } from "../scenario/counts/read-task.ts";
import { readObject, type ObjectSource } from "../store/objects.ts";
import { getNode } from "../store/schema.ts";
import { censoredMetrics, dayMetric, feasibleFlows, heldoutMetrics } from "../substrate/counts/score.ts";
import { vectorFromBytes, type LinkCounts } from "../substrate/counts/task.ts";
import { metricEntries, type Metrics } from "../substrate/metrics.ts";

/** The claim behind a certificate, for `certifyCounts` to make again. It throws what `dependencies.files` does. */
export async function recordedClaim(
  source: ObjectSource,
  { name, origin, links, blobs }: CountCertificateNode,
  sumo: Toolchain,
  dependencies: Pick<Dependencies, "describe" | "files">,
): Promise<Estimate> {
  const node = await getNode(source, links.task, taskSchema);
  await dependencies.files(Object.values(node.pins).map((pin) => pin.name));
  const task = await readCountTask(
    await specOfNode(source, node, (pin) => pinnedFile(dependencies, pin.name)),
    { vet: false },
  );
  return { name, task, sumo, origin, vector: vectorFromBytes(await readObject(source, blobs.vector)) };
}

/** The vector that the claim's built-in estimator gives. One from a user or a user's program cannot be had again. */
export async function estimateAgain(
  workspace: Pick<Workspace, "runner" | "jobs">,
  { task, sumo, origin }: Estimate,
): Promise<Float64Array | undefined> {
  if (origin.source === "submitted") return undefined;
  const estimator = BUILT_IN.get(origin.estimator);
  return estimator && (await estimate(workspace, task, sumo, estimator, origin.budget)).vector;
}

interface PartialCheck {
  checked: string[];
  /** What needs the pinned files. */
  unchecked: string[];
}

/** All that follows from the record and the lock alone. Throws a `CheckError` for the first thing that does not. */
export async function checkWithoutPins(
  source: ObjectSource,
  certificate: CountCertificateNode,
  sumo: Toolchain,
  dependencies: Pick<Dependencies, "describe" | "files">,
): Promise<PartialCheck> {
  const { instance_hash, status, metrics, links, blobs } = certificate;
  const task = await getNode(source, links.task, taskSchema);
  insist(task.hash === instance_hash, "its task has another hash");
  const spec = await specOfNode(source, task, async (pin) => {
    const file = await pinnedFile(dependencies, pin.name);
    insist(
      file.digest === pin.digest && file.size === pin.size,
      `${quoted(pin.name)} is not as the lock pins it`,
    );
    return file;
  });
  const heldoutDigest = publishedHeldoutDigest(spec);
  insist([undefined, task.heldout_digest].includes(heldoutDigest), "heldout_digest is not that of its pins");

  const bytes = await readObject(source, blobs.vector);
  insist(bytes.length === task.n_pairs * 8, "its vector does not have one flow for each pair");
  const checked = feasibleFlows(vectorFromBytes(bytes));
  const demand = "flows" in checked ? sum(checked.flows) : null;
  insist(status === (demand === null ? "censored" : "certified"), `its vector would not be ${status}`);
  insist(links.runs.length === (demand ? 2 : 0), "it does not have the runs that its vector calls for");

  const counts = demand ? await recordedCounts(source, links.runs, task, sumo) : new Map<string, number>();
  const countsDigest = demand === null ? null : digestOf(linkCountBytes(counts));
  insist(blobs.link_counts === countsDigest, "its link counts do not follow from the recorded run");

  const byDay = task.heldout.map((day) => metrics[dayMetric(day)] ?? NaN);
  const derived: Metrics =
    demand === null
      ? censoredMetrics(task.heldout)
      : { od_feasible: 1, total_demand: demand, ...heldoutMetrics(byDay) };
  for (const [name, value] of metricEntries(derived)) {
    insist(metrics[name] === value, `${name} is ${metrics[name]}, where the record gives ${value}`);
  }
  return {
    checked: [
      `the pins against the lock${heldoutDigest ? ", and heldout_digest" : ""}`,
      "the vector's feasibility and total",
      "the runs' options, toolchain, network and zones",
      "the link counts against the recorded run",
      "the held-out mean and range against the days' scores",
    ],
    unchecked: [
      "the task hash",
      "that the runs' trips come from the vector",
      "each day's NRMSE and GEH against the real counts",
    ],
  };
}

async function recordedCounts(
  source: ObjectSource,
  [draw, drive]: Digest[],
  task: TaskNode,
  sumo: Toolchain,
): Promise<LinkCounts> {
  const programs = await sumoPrograms(sumo);
  async function open(
    run: Digest,
    program: Program,
    options: string[],
    key: "zones" | "network",
  ): Promise<Outputs> {
    const { node, outputs } = await openRun(source, run);
    const action = await getNode(source, node.links.action, actionSchema);
    const bare = {
      label: program,
      arguments: options,
      inputs: {},
      outputs: [],
      read: () => Promise.resolve(),
    };
    const sameCommand = JSON.stringify(action.argv) === JSON.stringify(programs(program, bare).argv);
    // A task with only routes has no file of zones.
    const file = task.pins[key]?.digest ?? task.blobs.files[key] ?? action.inputs[FILES[key]];
    insist(node.exit_code === 0 && sameCommand, `its run of ${program} is not the method's`);
    insist(action.toolchains.sumo === sumo.node.links.tree, `its run of ${program} is on another toolchain`);
    insist(action.inputs[FILES[key]] === file, `its run of ${program} is not on the task's ${key}`);
    return outputs;
  }
  await open(draw, "od2trips", drawArguments(), "zones");
  const outputs = await open(drive, "sumo", driveArguments(task.settings), "network");
  try {
    return await readLinkCounts(outputs[FILES.edgeData], task.settings);
  } catch (error) {
    throw unsound(`its run's edge data cannot be used (${messageOf(error)})`);
  }
}

function insist(holds: boolean, problem: string): void {
  if (!holds) throw unsound(problem);
}

function unsound(problem: string): CheckError {
  return new CheckError(`The certificate does not hold: ${problem}.`);
}
