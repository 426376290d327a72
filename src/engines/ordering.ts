import { byCodePoint } from "../base/text.ts";
import type { Instance } from "../substrate/types.ts";

/**
 * Made-up positions for the instance's nodes, in their order, on a square grid. Engines need positions,
 * but lengths are always given, so real ones would only make the outcome depend on unhashed data.
 */
export function nodeLayout(instance: Instance, spacing: number): { x: number; y: number }[] {
  const width = Math.ceil(Math.sqrt(instance.nodeIds.length));
  return instance.nodeIds.map((_, i) => ({ x: spacing * Math.floor(i / width), y: spacing * (i % width) }));
}

/** The agents' numbers by departure, then by id: the order in which engines are given them. */
export function departureOrder(instance: Instance): Int32Array {
  const { id, depart } = instance.data.agents;
  // A plain array's sort is linear on input that is nearly in order, as most demand is.
  const order = id
    .map((_, agent) => agent)
    .sort((a, b) => depart[a] - depart[b] || byCodePoint(id[a], id[b]));
  return new Int32Array(order);
}
