// Random, lightly used SUMO scenarios with all that bears on a lone vehicle's time.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { roleNames } from "../src/engines/registry.ts";
import { Dependencies } from "../src/fetch/dependencies.ts";
import { withStore } from "../src/store/store.ts";
import { scratch } from "./support.ts";

/** Agents leave in waves of this many, within two minutes, and each wave has cleared before the next. */
export const WAVE_SIZE = 3;
const WAVES = 20;
const WAVE_SECONDS = 1500;
const SIDE = 3;

/** Numbers in (0, 1). */
export function seeded(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) + 0.5) / 2 ** 32;
}

class Dice {
  constructor(private readonly random: () => number) {}

  between(low: number, high: number, decimals = 0): number {
    return Number((low + this.random() * (high - low)).toFixed(decimals));
  }

  pick<T>(list: readonly T[]): T {
    return list[Math.floor(this.random() * list.length)];
  }

  /** The text, this share of the time. */
  maybe(share: number, text: string): string {
    return this.random() < share ? text : "";
  }
}

/** Which of SUMO's models a scenario is for. With `lanesAlike`, an edge's lanes share one limit, and a turn's one light. */
export interface Variant {
  model?: "micro";
  lanesAlike?: boolean;
}

const OPTIONS = {
  meso: [
    '<meso-lane-queue value="true"/>',
    '<meso-multi-queue value="false"/>',
    '<meso-edgelength value="250"/>',
    '<meso-tls-penalty value="1"/>',
  ],
  micro: [
    '<default.carfollowmodel value="IDM"/>',
    '<step-method.ballistic value="true"/>',
    '<no-internal-links value="true"/>',
    '<lateral-resolution value="0.8"/>',
  ],
};

/** By name: `run.sumocfg`, `demand.rou.xml` and the files that they need. Roads run east and north on a grid. */
export async function randomScenario(
  seed: number,
  { model, lanesAlike }: Variant = {},
): Promise<Record<string, string>> {
  const dice = new Dice(seeded(seed));
  const network = await randomNetwork(dice, lanesAlike ? 0 : 0.4);
  const option = dice.pick([...["", "", "", ""], ...OPTIONS[model ?? "meso"], '<step-length value="0.5"/>']);
  const additional = lanesAlike ? "" : randomPrograms(dice, network) + randomSigns(dice, network);
  return {
    "city.net.xml": network,
    "more.add.xml": `<additional>${additional}</additional>`,
    "demand.rou.xml": randomDemand(dice),
    "run.sumocfg":
      '<configuration><net-file value="city.net.xml"/><route-files value="demand.rou.xml"/>' +
      `<additional-files value="more.add.xml"/>${option}</configuration>`,
  };
}

async function randomNetwork(dice: Dice, ownLimitShare: number): Promise<string> {
  const junctions = [
    "traffic_light",
    "traffic_light",
    "traffic_light",
    "priority",
    "priority_stop",
    "allway_stop",
  ];
  const nodes = [
    `<node id="in" x="-300" y="0"/>`,
    `<node id="out" x="${400 * SIDE}" y="${400 * (SIDE - 1)}"/>`,
  ];
  const edges: string[] = [];
  const addEdge = (from: string, to: string): void => {
    const lanes = Array.from({ length: dice.pick([1, 2, 2, 3]) }, (_, lane) =>
      dice.maybe(ownLimitShare, `<lane index="${lane}" speed="${dice.between(8, 30, 2)}"/>`),
    );
    const type = dice.maybe(0.3, ' type="restricted"');
    const speed = dice.between(10, 28, 2);
    edges.push(
      `<edge id="${from}-${to}" from="${from}" to="${to}" numLanes="${lanes.length}" speed="${speed}"${type}>${lanes.join("")}</edge>`,
    );
  };
  for (let x = 0; x < SIDE; x++) {
    for (let y = 0; y < SIDE; y++) {
      const [east, north] = [x, y].map((steps) => 400 * steps + dice.between(-100, 100));
      const kind = `type="${dice.pick(junctions)}" tlType="${dice.pick(["static", "static", "actuated"])}"`;
      nodes.push(`<node id="${x}${y}" x="${east}" y="${north}" ${kind}/>`);
      if (x > 0) addEdge(`${x - 1}${y}`, `${x}${y}`);
      if (y > 0) addEdge(`${x}${y - 1}`, `${x}${y}`);
    }
  }
  addEdge("in", "00");
  addEdge(`${SIDE - 1}${SIDE - 1}`, "out");
  const limits = ["truck", "bus"].map(
    (name) => `<restriction vClass="${name}" speed="${dice.between(7, 20)}"/>`,
  );
  return netconvert(nodes.join(""), edges.join(""), `<type id="restricted">${limits.join("")}</type>`);
}

/** The text of the network that the pinned netconvert builds from these elements. */
export async function netconvert(nodes: string, edges: string, types: string): Promise<string> {
  const cwd = scratch();
  writeFileSync(join(cwd, "n.xml"), `<nodes>${nodes}</nodes>`);
  writeFileSync(join(cwd, "e.xml"), `<edges>${edges}</edges>`);
  writeFileSync(join(cwd, "t.xml"), `<types>${types}</types>`);
  const sumo = await withStore({ store: process.env.TABENCH_STORE ?? scratch() }, async (store) =>
    (await new Dependencies(store, {}, roleNames()).toolchains(["sumo"])).sumo.locate(),
  );
  const files = ["-n", "n.xml", "-e", "e.xml", "-t", "t.xml", "-o", "net.xml"];
  execFileSync(join(sumo, "sumo/bin/netconvert"), [...files, "-X", "never"], { cwd, stdio: "pipe" });
  return readFileSync(join(cwd, "net.xml"), "utf8");
}

/** Most lights get a second program, with an offset and with each link green in one or two of three stages. */
function randomPrograms(dice: Dice, network: string): string {
  const lights = [...network.matchAll(/<tlLogic id="(\w+)".*?state="(\w+)"/gs)];
  const programs = lights.map(([, id, { length }]) => {
    const links = Array.from({ length }, () => dice.pick(["Gyrrrr", "rrGyrr", "rrrugy", "GGGyrr"]));
    const phases = [0, 1, 2, 3, 4, 5].map((phase) => {
      const duration = phase % 2 === 0 ? dice.between(10, 35) : 3;
      return `<phase duration="${duration}" state="${links.map((states) => states[phase]).join("")}"/>`;
    });
    const program = `id="${id}" type="static" programID="own" offset="${dice.between(-50, 50)}"`;
    return dice.maybe(0.7, `<tlLogic ${program}>${phases.join("")}</tlLogic>`);
  });
  return programs.join("");
}

function randomSigns(dice: Dice, network: string): string {
  const signs = [...network.matchAll(/<lane id="([^:"]+)"/g)].map(([, lane]) => {
    const times = [0, 0, 0].map(() => dice.between(0, WAVES * WAVE_SECONDS)).sort((a, b) => a - b);
    const steps = times.map((time) => `<step time="${time}" speed="${dice.pick([-1, 6, 9, 15, 33])}"/>`);
    return dice.maybe(
      0.2,
      `<variableSpeedSign id="${lane}" lanes="${lane}">${steps.join("")}</variableSpeedSign>`,
    );
  });
  return signs.join("");
}

function randomDemand(dice: Dice): string {
  const types = {
    car: "",
    fast: `speedFactor="${dice.between(1.1, 1.5, 2)}" speedDev="0"`,
    calm: `desiredMaxSpeed="${dice.between(10, 18)}" speedFactor="normc(1,0.2,0.6,1.4)"`,
    lorry: `vClass="truck" maxSpeed="${dice.between(11, 22)}"`,
    bus: 'vClass="bus" speedFactor="1.2"',
  };
  const lines = Object.entries(types).map(([id, attributes]) => `<vType id="${id}" ${attributes}/>`);
  for (let agent = 0; agent < WAVES * WAVE_SIZE; agent++) {
    const stops = ["in", "00"];
    for (let x = 0, y = 0; x + y < 2 * (SIDE - 1); stops.push(`${x}${y}`)) {
      if (y === SIDE - 1 || (x < SIDE - 1 && dice.pick([true, false]))) x++;
      else y++;
    }
    const edges = stops.map((from, i) => `${from}-${stops[i + 1] ?? "out"}`).join(" ");
    const depart =
      Math.floor(agent / WAVE_SIZE) * WAVE_SECONDS + (agent % WAVE_SIZE) * 60 + dice.between(0, 20);
    const vehicle = `id="v${agent}" type="${dice.pick(Object.keys(types))}" depart="${depart}"`;
    lines.push(`<vehicle ${vehicle}><route edges="${edges}"/></vehicle>`);
  }
  return `<routes>\n${lines.join("\n")}\n</routes>\n`;
}
