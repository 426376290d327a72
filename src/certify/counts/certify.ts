import { allDone } from "../../base/async.ts";
import { InputError } from "../../base/errors.ts";
import { counted } from "../../base/text.ts";
import { simulate } from "../../engines/sumo/counts/simulate.ts";
import { sumoPrograms } from "../../engines/sumo/program.ts";
import type { Toolchain } from "../../fetch/toolchain.ts";
import type { Digest } from "../../hash/digest.ts";
import { canonicalJson } from "../../hash/json.ts";
import { BO4MOB_PINS } from "../../scenario/counts/bo4mob.ts";
import { identify } from "../../scenario/counts/identity.ts";
import type { CountTask } from "../../scenario/counts/read-task.ts";
import { putNode } from "../../store/objects.ts";
import {
  censoredMetrics,
  countMetrics,
  feasibleFlows,
  vectorBytes,
  windowSeconds,
  type Day,
  type LinkCounts,
} from "../../substrate/counts/task.ts";
import type { Workspace } from "../workspace.ts";
import type { CountCertificateNode, VectorOrigin } from "./nodes.ts";
import { storeTask } from "./task-node.ts";

/** A vector, and where it is said to come from. Nothing about how it was found is trusted. */
export interface Estimate {
  name: string;
  task: CountTask;
  sumo: Toolchain;
  vector: Float64Array;
  origin: VectorOrigin;
}

/** Simulates the vector once and scores it on every day. The certificate depends on the estimate alone. */
export async function certifyCounts(
  { objects, runner }: Pick<Workspace, "objects" | "runner">,
  { name, task, sumo, vector, origin }: Estimate,
): Promise<Digest> {
  const { pairs, training, settings } = task.visible;
  if (vector.length !== pairs.length) {
    throw new InputError(
      `The vector has ${counted(vector.length, "flow")}, and ${name} has ${counted(pairs.length, "pair")}. ` +
        "Give one for each, in order.",
    );
  }
  const programs = await sumoPrograms(sumo);
  const identity = await identify(
    task.spec,
    { visible: () => Promise.resolve(task.visible), whole: () => Promise.resolve(task) },
    sumo,
  );
  const checked = feasibleFlows(vector);
  const flows = "flows" in checked ? checked.flows : undefined;
  const [simulation, taskNode, storedVector] = await allDone([
    flows && simulate({ programs, runner }, task.model, flows, name),
    storeTask(objects, task, identity),
    objects.put(vectorBytes(vector)),
  ]);
  const panel = { training, heldout: task.heldout, windowSeconds: windowSeconds(settings) };
  return putNode<CountCertificateNode>(objects, {
    kind: "certificate",
    version: 1,
    method: "counts",
    name,
    instance_hash: identity.hash,
    status: simulation ? "certified" : "censored",
    origin,
    metrics: simulation ? countMetrics(panel, flows!, simulation.counts) : censoredMetrics(task.spec.heldout),
    caveats: caveatsOf(task, sumo, origin),
    links: { task: taskNode, runs: simulation?.runs ?? [], toolchains: { sumo: sumo.digest } },
    blobs: {
      vector: storedVector.digest,
      link_counts: simulation ? (await objects.put(linkCountBytes(simulation.counts))).digest : null,
    },
  });
}

export function linkCountBytes(counts: LinkCounts): Uint8Array {
  return canonicalJson(Object.fromEntries(counts));
}

function caveatsOf({ spec, visible, heldout }: CountTask, sumo: Toolchain, origin: VectorOrigin): string[] {
  const readings = ({ sensors, counts }: Day): string => JSON.stringify([sensors, [...counts]]);
  const seen = new Set(visible.training.map(readings));
  const applies = {
    "unpinned toolchain": sumo.node.pin === null,
    "submitted vector": origin.source === "submitted",
    "outside program": origin.source === "estimator" && origin.estimator === "exec",
    "held-out day seen": heldout.some((day) => seen.has(readings(day))),
    bo4mob: [...spec.files.values()].some(({ pin }) => pin?.startsWith(BO4MOB_PINS)),
  };
  return Object.entries(applies).flatMap(([label, holds]) => (holds ? [label] : []));
}
