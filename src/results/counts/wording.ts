import { explainCaveat } from "../../certify/equilibrium/caveats.ts";

/** The labels are in certificates, and so are fixed. Their sentences are not. */
const CAVEATS = new Map([
  [
    "submitted vector",
    [
      "The vector was submitted, not estimated here: nothing shows that its maker never saw the held-out counts.",
    ],
  ],
  [
    "outside program",
    [
      "A user's program made the vector. It was given nothing held out, but it was not confined to what it was given.",
    ],
  ],
  [
    "held-out day seen",
    ["A held-out day has the very counts of a training day, so its score is a training score."],
  ],
  [
    "bo4mob",
    [
      "Data: BO4Mob (Ryu, Kwon, Choi, Deshwal, Kang and Osorio 2025, arXiv:2510.18824; MIT licence), with counts from Caltrans PeMS.",
      "BO4Mob and this certificate's method come from the same lab.",
      "This score neither reproduces nor compares with BO4Mob's published rankings, which were made on SUMO 1.12.",
    ],
  ],
]);

export function explainCountCaveat(label: string): string[] {
  return CAVEATS.get(label) ?? [explainCaveat(label)];
}
