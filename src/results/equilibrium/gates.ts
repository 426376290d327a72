import type { Censor } from "../../substrate/types.ts";

export interface GateResult {
  gate: string;
  name: string;
  /** What holds when the gate passes. */
  meaning: string;
  outcome: "passed" | "failed" | "not reached";
}

/** In the order that they are applied, each with the censors that it gives. */
const GATES: [gate: string, name: string, meaning: string, failsAs: Censor["gate"][]][] = [
  ["G0", "pins", "the engine is the one that the instance names", []],
  ["G2", "demand", "every agent has a valid route and its own departure", ["G2"]],
  ["G1", "replay", "two separate replays agree", ["G1", "crash", "deadline"]],
  ["G3", "delivery", "every agent arrives, and none waits too long to start", ["G3"]],
  ["G4", "conservation", "no edge lets out more vehicles than it took in", ["G4"]],
  ["", "resolution", "the frozen times match the trips as driven", ["resolution", "score"]],
  ["R3", "cross-check", "a second account of the route costs agrees with ours", []],
];

export function gatesOf(censor: Censor | null): GateResult[] {
  const failed = censor ? GATES.findIndex(([, , , failsAs]) => failsAs.includes(censor.gate)) : GATES.length;
  return GATES.map(([gate, name, meaning], i) => ({
    gate,
    name,
    meaning,
    outcome: i < failed ? "passed" : i === failed ? "failed" : "not reached",
  }));
}
