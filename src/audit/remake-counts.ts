// What an audit can establish about a count certificate, with its pinned files and without them.
import { sum } from "../base/arithmetic.ts";
import { CheckError, messageOf } from "../base/errors.ts";
import { counted, quoted } from "../base/text.ts";
import { certifyCounts, linkCountBytes, type Estimate } from "../certify/counts/certify.ts";
import {
  countCertificateSchema,
  taskSchema,
  type CountCertificateNode,
  type TaskNode,
} from "../certify/counts/nodes.ts";
import { specOfNode } from "../certify/counts/task-node.ts";
import type { Workspace } from "../certify/workspace.ts";
import { drawArguments, driveArguments, FILES, readLinkCounts } from "../engines/sumo/counts/simulate.ts";
import { sumoPrograms, type Program } from "../engines/sumo/program.ts";
import { BUILT_IN } from "../estimators/built-in.ts";
import { actionSchema, openRun, type Outputs } from "../exec/step.ts";
import type { PinnedData } from "../fetch/dependencies.ts";
import { strongDigest, type Pin } from "../fetch/lock.ts";
import { allSupplied, MissingPins } from "../fetch/missing.ts";
import type { Toolchain } from "../fetch/toolchain.ts";
import { digestOf, type Digest } from "../hash/digest.ts";
import { estimate, pinnedFile, type Estimated } from "../pipeline/counts.ts";
import { publishedHeldoutDigest } from "../scenario/counts/identity.ts";
import { readCountTask } from "../scenario/counts/read-task.ts";
import { readObject, type ObjectSource } from "../store/objects.ts";
import { getNode } from "../store/schema.ts";
import {
  censoredMetrics,
  dayMetric,
  feasibleFlows,
  heldoutMetrics,
  vectorFromBytes,
  type LinkCounts,
} from "../substrate/counts/task.ts";
import { metricEntries, type Metrics } from "../substrate/metrics.ts";
import { SUPPLY_DATA, usedData, type AuditContext, type Remade, type Remaking } from "./context.ts";
import { abridged, fieldLines } from "./diff/fields.ts";
import { PUBLISHED_EXPECTATIONS, readExpectations } from "./expectations.ts";

export async function remakeCounts(remaking: Remaking): Promise<Remade> {
  const { evidence, workspace, toolchains, replay } = remaking;
  const { source, certificate } = evidence;
  const node = await getNode(source, certificate, countCertificateSchema);
  const { sumo } = toolchains;
  if (!sumo) throw new CheckError("it names no sumo toolchain.");
  const data = await usedData(remaking);
  const pinned = data.length > 0 ? [`The lock pins its ${counted(data.length, "data file")}.`] : [];
  const dependencies = dataOf(remaking, data);

  const claim = await recordedClaim(source, node, sumo, dependencies).catch((error: unknown) => {
    if (error instanceof MissingPins && !replay) return error;
    throw error;
  });
  if (claim instanceof MissingPins) {
    const { checked, unchecked } = await checkWithoutPins(source, node, sumo, dependencies);
    const absent = `${counted(claim.missing.length, "pinned file")}, such as ${claim.missing[0].name}`;
    return {
      certificate,
      notes: null,
      rescored: false,
      proved: [
        ...pinned,
        `What needs no pinned data holds: ${checked.join("; ")}.`,
        ...(await holdToPublished(node, remaking)),
      ],
      notProved: [`The scores. Not re-scored for want of ${absent}: ${unchecked.join("; ")}. ${SUPPLY_DATA}`],
    };
  }

  const { origin } = claim;
  const again = replay ? await estimateAgain(workspace, claim) : undefined;
  const differs = again?.vector.findIndex((flow, pair) => flow !== claim.vector[pair]) ?? -1;
  if (differs >= 0) {
    throw new CheckError(
      `its vector is not what its estimator gives: pair ${differs + 1} has ${claim.vector[differs]}, not ${again!.vector[differs]}.`,
    );
  }
  const builtIn = origin.source === "estimator" && origin.estimator !== "exec";
  if (replay && builtIn && !again) throw new CheckError("it names an estimator that tabench does not have.");
  const unseen = builtIn
    ? `That the estimator ${origin.estimator} gave the vector. --replay estimates again.`
    : "That the vector was made without sight of the held-out counts.";
  return {
    certificate: await certifyCounts(workspace, claim),
    notes: null,
    rescored: true,
    simulations: again?.progress.length,
    proved: [
      ...pinned,
      "Each engine run has the inputs that the task and the vector give.",
      "The task hash and the scores follow from the task's files and the engine's recorded output.",
      ...(again ? ["The built-in estimator gives the vector as recorded."] : []),
    ],
    notProved: again ? [] : [unseen],
  };
}

/** With no data to score against, a claim to be a published task's prior can still be held to its published scores. */
async function holdToPublished(node: CountCertificateNode, { used }: AuditContext): Promise<string[]> {
  if (node.origin.source !== "estimator" || node.origin.estimator !== "prior") return [];
  const results = (await readExpectations(PUBLISHED_EXPECTATIONS))?.scenarios.values() ?? [];
  const published = [...results].find(
    ({ instance_hash, platform }) =>
      instance_hash === node.instance_hash && platform === used[0].pin?.platform,
  );
  if (!published) return [];
  const changes = abridged(fieldLines(node.metrics, published.metrics));
  if (changes.length === 0)
    return [`Its scores are those that tabench publishes for the prior of ${published.name}.`];
  const heading = `it claims to score the prior of ${published.name}, but not as published (recorded -> published):`;
  throw new CheckError([heading, ...changes].join("\n  "));
}

/** `data` has a pin for each name that the task records, and no other is asked for. */
function dataOf({ dependencies }: AuditContext, data: Pin[]): PinnedData {
  const named = (name: string): Pin => data.find((pin) => pin.name === name)!;
  return {
    describe(name) {
      const pin = named(name);
      // The lock's schema holds every data file to both.
      return Promise.resolve({ digest: strongDigest(pin)!, size: pin.size! });
    },
    files: (names) => allSupplied(names.map((name) => dependencies.bytes(named(name)))),
  };
}

/** The claim behind a certificate, for `certifyCounts` to make again. It throws what `dependencies.files` does. */
export async function recordedClaim(
  source: ObjectSource,
  { name, origin, links, blobs }: CountCertificateNode,
  sumo: Toolchain,
  dependencies: PinnedData,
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
): Promise<Estimated | undefined> {
  if (origin.source === "submitted") return undefined;
  const estimator = BUILT_IN.get(origin.estimator);
  return estimator && estimate(workspace, task, sumo, estimator, origin.budget);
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
  dependencies: PinnedData,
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
