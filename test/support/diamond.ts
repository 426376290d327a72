import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { folder, REPO } from "./harness.ts";

/** The path of a scenario file: a built-in with some keys changed. */
export function diamondWith(changes, builtIn = "sumo-duaiterate-ref") {
  const reference = parse(readFileSync(join(REPO, `scenarios/${builtIn}.yaml`), "utf8"));
  return join(folder({ "diamond.yaml": stringify({ ...reference, ...changes }) }), "diamond.yaml");
}

/** The path of a plans file. */
export function plansFile({ agent, depart, route }) {
  const rows = agent.map((id, i) => `${id},${depart[i]},${route[i].join(" ")}\n`);
  return join(folder({ "plans.csv": `agent,depart,route\n${rows.join("")}` }), "plans.csv");
}

/** A congested diamond named "small", in the standard profile: with few `iterations`, the cheapest real certificate. */
export function smallDiamond(changes = {}) {
  return diamondWith({
    name: "small",
    profile: "standard",
    separation_factor: null,
    floor_seconds: undefined,
    departure_quantum: 1,
    dt: 30,
    n_intervals: 160,
    flows: [{ origin: "O", dest: "D", count: 300, start: 0, every: 1 }],
    ...changes,
  });
}

const SIDES = [0, 1, 2, 3];

/** Keys for a scenario in which four streams each cross three sides of a one-lane ring, and so block one another for good. */
export const LOCKING_RING = {
  edges: SIDES.flatMap((i) => [
    { id: `ring${i}`, tail: `R${i}`, head: `R${(i + 1) % 4}`, fftt: 3, lanes: 1 },
    { id: `in${i}`, tail: `O${i}`, head: `R${i}`, fftt: 10, lanes: 3 },
    { id: `out${i}`, tail: `R${i}`, head: `D${i}`, fftt: 10, lanes: 1 },
  ]),
  flows: SIDES.map((i) => ({ origin: `O${i}`, dest: `D${(i + 3) % 4}`, count: 100, start: 0, every: 2 })),
  walk_bound: 5,
  dt: 300,
  n_intervals: 60,
};
