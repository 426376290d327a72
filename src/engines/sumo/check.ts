import { quoted } from "../../base/text.ts";
import { InstanceError } from "../../substrate/instance-error.ts";
import type { Instance } from "../../substrate/types.ts";
import { MIN_LENGTH, roadOf } from "./road.ts";

/** Refuses what SUMO cannot represent, or would silently change. */
export function checkForSumo(instance: Instance): void {
  checkSettings(instance);
  if (!instance.data.native) checkEdges(instance);
  const { id, depart } = instance.data.agents;
  const index = depart.findIndex((time) => Math.abs(time * 100 - Math.round(time * 100)) > 1e-6);
  if (index >= 0) {
    throw new InstanceError(
      { part: "agents", index, key: "depart" },
      `Agent ${quoted(id[index])} departs at ${depart[index]} s, and SUMO keeps times to 0.01 s. Round it.`,
    );
  }
}

function checkSettings({ data, settings }: Instance): void {
  const refuse = (key: string, message: string): never => {
    throw new InstanceError({ part: "settings", key }, message);
  };
  for (const seed of [settings.seed, ...settings.seed_list]) {
    if (seed === (seed | 0)) continue;
    refuse(seed === settings.seed ? "seed" : "seed_list", `SUMO's seeds end at 2147483647, so not ${seed}.`);
  }
  if (settings.junction_control && !data.native) {
    refuse("junction_control", "Only a native SUMO network has signals and right of way. Remove this key.");
  }
  if (settings.model && !data.native)
    refuse("model", "The microscopic model needs a SUMO network. Use meso.");
  if (settings.model && !settings.junction_control) {
    refuse(
      "junction_control",
      "The microscopic model always obeys signals and right of way. Remove this key, or use meso.",
    );
  }
  if (settings.capacity_factor !== undefined && data.native) {
    refuse(
      "capacity_factor",
      "capacity_factor cannot scale a SUMO network, which is simulated as it is: its lanes, green times and gaps " +
        "at junctions would still serve as many vehicles. Leave it out, and simulate the whole demand.",
    );
  }
  if (data.classes && !data.native) {
    refuse("engine", "Vehicle classes need a native SUMO network, whose lanes say which may use them.");
  }
  if (settings.profile !== "published") return;
  if (data.native || data.agents.first_edge || data.agents.last_edge) {
    refuse("profile", "The published profile has node-to-node trips on a compiled network. Use standard.");
  }
  if (!Number.isInteger(settings.dt)) {
    refuse("dt", `SUMO measures edges over whole seconds, and dt is ${settings.dt}. Round it.`);
  }
}

function checkEdges(instance: Instance): void {
  instance.data.edges.id.forEach((id, index) => {
    const refuse = (key: string, fault: string): never => {
      throw new InstanceError({ part: "edges", index, key }, `Edge ${quoted(id)} ${fault}`);
    };
    if (instance.tail[index] === instance.head[index]) {
      refuse(
        "head",
        "ends where it starts, and SUMO drops such edges. Split it at a new node, or remove it.",
      );
    }
    const { length } = roadOf(instance, index);
    if (length < MIN_LENGTH) {
      const fault = `is ${length.toPrecision(2)} m long, and SUMO stretches edges under ${MIN_LENGTH} m.`;
      refuse("fftt", `${fault} Raise its fftt or canon_speed_mps.`);
    }
  });
}
