import type { Censor } from "../../substrate/types.ts";

export interface GateResult {
  gate: string;
  name: string;
  /** What holds when the gate passes. */
  meaning: string;
  outcome: "passed" | "failed" | "not reached";
}

/** In the order that they are applied. `failsAs` lists the censors that each one gives. */
const GATES: (Omit<GateResult, "outcome"> & { failsAs: Censor["gate"][] })[] = [
  { gate: "G0", name: "pins", meaning: "the engine is the one that the instance names", failsAs: [] },
  {
    gate: "G2",
    name: "demand",
    meaning: "every agent has a valid route and its own departure",
    failsAs: ["G2"],
  },
  { gate: "G1", name: "replay", meaning: "two separate replays agree", failsAs: ["G1", "crash", "deadline"] },
  {
    gate: "G3",
    name: "delivery",
    meaning: "every agent arrives, and none waits too long to start",
    failsAs: ["G3"],
  },
  {
    gate: "G4",
    name: "conservation",
    meaning: "no edge lets out more vehicles than it took in",
    failsAs: ["G4"],
  },
  {
    gate: "",
    name: "resolution",
    meaning: "the frozen times match the trips as driven",
    failsAs: ["resolution", "score"],
  },
  {
    gate: "R3",
    name: "cross-check",
    meaning: "a second account of the route costs agrees with ours",
    failsAs: [],
  },
];

export function gatesOf(censor: Censor | null): GateResult[] {
  const failed = censor ? GATES.findIndex(({ failsAs }) => failsAs.includes(censor.gate)) : GATES.length;
  return GATES.map(({ gate, name, meaning }, i) => ({
    gate,
    name,
    meaning,
    outcome: i < failed ? "passed" : i === failed ? "failed" : "not reached",
  }));
}
