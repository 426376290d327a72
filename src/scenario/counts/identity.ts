import { versionOf } from "../../engines/sumo/version.ts";
import type { ChosenToolchain } from "../../fetch/toolchain.ts";
import { contentOf, digestOf, hexOf, type Content } from "../../hash/digest.ts";
import { canonicalJson } from "../../hash/json.ts";
import type { TrainingTask } from "../../substrate/counts/task.ts";
import { BO4MOB_HOUR, bo4mobInstance, keepsConfig, publishedTaskHash } from "./bo4mob.ts";
import { dayCsv } from "./days.ts";
import type { CountTask } from "./read-task.ts";
import { dayKey, type TaskSpec } from "./spec.ts";

export interface Identity {
  hash: string;
  heldout_digest: string;
}

/**
 * A task's hash and the digest of its held-out days. For a BO4Mob task only four small files are read, and
 * any other task is read whole. A SUMO that the user added has no pin, so its file tree goes into the hash.
 */
export async function identify(
  spec: TaskSpec,
  { visible: small, whole }: { visible: () => Promise<TrainingTask>; whole: () => Promise<CountTask> },
  sumo: ChosenToolchain,
): Promise<Identity> {
  const instance = bo4mobInstance(spec);
  const version = await versionOf(sumo);
  const heldout_digest =
    publishedHeldoutDigest(spec) ??
    panelDigest((await whole()).heldout.map((day) => [JSON.stringify(day.day), contentOf(dayCsv(day))]));
  if (instance !== undefined && sumo.pin && (await keepsConfig(spec))) {
    return { hash: publishedTaskHash(instance, await small(), version, heldout_digest), heldout_digest };
  }
  const { visible, model } = await whole();
  const hashed = {
    format: "tabench-count-task-v1",
    engine: { name: "eclipse-sumo", version, tree: sumo.pin ? undefined : sumo.node.links.tree },
    settings: visible.settings,
    network: model.network.digest,
    zones: model.zoneFile.digest,
    routes: model.routes,
    additional: model.additional,
    pairs: visible.pairs,
    prior: [...visible.prior],
    training: visible.training.map(({ day, sensors, counts }) => ({ day, sensors, counts: [...counts] })),
    heldout_digest,
  };
  return { hash: hexOf(digestOf(canonicalJson(hashed))), heldout_digest };
}

/** For BO4Mob's own files it follows from their pins, with no byte read. */
export function publishedHeldoutDigest(spec: TaskSpec): string | undefined {
  if (bo4mobInstance(spec) === undefined) return undefined;
  return panelDigest(spec.heldout.map((day) => [`${day}:${BO4MOB_HOUR}`, spec.files.get(dayKey(day))!]));
}

function panelDigest(days: [label: string, file: Pick<Content, "digest" | "size">][]): string {
  const entries = days.map(([label, { digest, size }]) => `${label}:${hexOf(digest)}:${size};`);
  return hexOf(digestOf(`${entries.join("")}n_heldout=${days.length};`));
}
