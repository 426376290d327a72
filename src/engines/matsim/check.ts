import { quoted } from "../../base/text.ts";
import { horizonOf } from "../../substrate/horizon.ts";
import { InstanceError } from "../../substrate/instance-error.ts";
import { TOLERANCE } from "../../substrate/limits.ts";
import { hopsFrom, UNREACHABLE } from "../../substrate/reach.ts";
import { groupBy, rowOf, transposed } from "../../substrate/rows.ts";
import type { Instance } from "../../substrate/types.ts";
import { returnPairs } from "./network.ts";

const USE_SUMO = "Use `engine: eclipse-sumo`";
const USE_STANDARD = "Use `profile: standard`";

/** Refuses what MATSim cannot represent. */
export function checkInstance(instance: Instance): void {
  const { settings, data } = instance;
  const { agents } = data;
  const setting = (key: string, message: string): InstanceError =>
    new InstanceError({ part: "settings", key }, message);

  if (agents.class?.some(Boolean))
    throw setting("engine", `MATSim runs one vehicle class here. ${USE_SUMO}.`);
  if (
    instance.firstEdge.some((edge) => edge >= 0 && rowOf(instance.outEdges, instance.tail[edge]).length > 1)
  ) {
    throw setting(
      "engine",
      `MATSim lets a trip leave its origin by any edge, and these name one of several. ${USE_SUMO}.`,
    );
  }
  if (settings.seed_list.length === 0) {
    const example = [0, 1, 2, 3, 4].map((step) => settings.seed + step).join(", ");
    throw setting(
      "seed_list",
      `MATSim's outcome depends on the seed, so it needs a seed_list. Add \`seed_list: [${example}]\`.`,
    );
  }
  if (!Number.isInteger(horizonOf(settings))) {
    throw setting(
      "dt",
      `MATSim counts whole seconds, and dt x n_intervals is ${horizonOf(settings)} s. Change one of them.`,
    );
  }
  const index = agents.depart.findIndex((time) => Math.abs(time - Math.round(time)) > TOLERANCE);
  if (index >= 0) {
    throw new InstanceError(
      { part: "agents", index, key: "depart" },
      `MATSim counts whole seconds, and agent ${quoted(agents.id[index])} departs at ${agents.depart[index]} s. Round the departures.`,
    );
  }
  if (settings.profile === "published") {
    if (data.turns || data.centroids?.length) {
      throw setting(
        "profile",
        `On MATSim the published profile has no turn restrictions or centroids. ${USE_STANDARD}.`,
      );
    }
    checkOneEdge(instance, "origin");
    checkOneEdge(instance, "dest");
    checkConnected(instance);
  }
}

/** Activities sit on links, so a second edge would hand MATSim a choice that the instance does not make. */
function checkOneEdge(instance: Instance, key: "origin" | "dest"): void {
  const edges = key === "origin" ? instance.outEdges : instance.inEdges;
  const index = instance[key].findIndex((node) => rowOf(edges, node).length !== 1);
  if (index < 0) return;
  const node = instance[key][index];
  const [role, direction] = key === "origin" ? ["origin", "outgoing"] : ["destination", "incoming"];
  throw new InstanceError(
    { part: "agents", index, key },
    `In the published profile, MATSim needs each ${role} to have one ${direction} edge, and ` +
      `${quoted(instance.nodeIds[node])} has ${rowOf(edges, node).length}. ${USE_STANDARD}, which adds such edges.`,
  );
}

function checkConnected(instance: Instance): void {
  const returns = returnPairs(instance);
  const tails = Int32Array.from([...instance.tail, ...returns.map(([sink]) => sink)]);
  const heads = [...instance.head, ...returns.map(([, source]) => source)];
  const { start, items } = groupBy(tails, instance.nodeIds.length);
  const next = { start, items: items.map((link) => heads[link]) };
  const from = instance.origin[0];
  for (const links of [next, transposed(next)]) {
    const cutOff = hopsFrom(links, [from]).indexOf(UNREACHABLE);
    if (cutOff < 0) continue;
    const [a, b] = [from, cutOff].map((node) => quoted(instance.nodeIds[node]));
    throw new InstanceError(
      { part: "settings", key: "profile" },
      `In the published profile, MATSim needs a way from every node to every other, counting a return from each ` +
        `dead end to each entry. There is no round trip between ${a} and ${b}. ${USE_STANDARD}.`,
    );
  }
}
