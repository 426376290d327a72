// Whether the savings that a score promises on SUMO's microscopic model are real.
import type { Figure } from "../support.ts";
import { bologna, randomNetworks } from "./prices.ts";

export default async function micro(): Promise<Figure[]> {
  return [
    ...(await randomNetworks(9, 1, { model: "micro", lanesAlike: true })),
    ...(await randomNetworks(4, undefined, { model: "micro" })),
    ...(await bologna(0.1, 5, undefined, "micro")),
    ...(await bologna(1, 2, undefined, "micro")),
  ];
}
