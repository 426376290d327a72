// When each link of each traffic light let vehicles through. SUMO records it, so offsets, switches between
// programs and rail crossings need no model here.
import { sum } from "../../../base/arithmetic.ts";
import { getOrInsert } from "../../../base/maps.ts";
import { xmlFile } from "../../../formats/xml-writer.ts";
import type { Content } from "../../../hash/digest.ts";
import { toMilliseconds, type Green } from "../../../substrate/roads.ts";
import { numberIn, readOutput } from "../output.ts";

export const SIGNAL_STATES = "signals.xml";

/** The additional file that makes SUMO write `SIGNAL_STATES`. */
export const SIGNAL_RECORDER: Record<string, Content> = {
  "signals.add.xml": xmlFile([
    `<additional><timedEvent type="SaveTLSSwitchStates" dest="${SIGNAL_STATES}"/></additional>`,
  ]),
};

/** A light's states, each with the millisecond from which it showed. */
export type Switches = { time: number; state: string }[];

/** By light. */
export async function readSwitches(file: Content): Promise<Map<string, Switches>> {
  const lights = new Map<string, Switches>();
  await readOutput(file, (element, attributes) => {
    if (element !== "tlsState") return;
    const time = toMilliseconds(numberIn(attributes, "time"));
    getOrInsert(lights, attributes.id ?? "", () => []).push({ time, state: attributes.state ?? "" });
  });
  return lights;
}

/** Red, or red and amber. A mesoscopic vehicle drives through amber. */
function isRed(letter: string): boolean {
  return letter === "r" || letter === "u";
}

/** The periods in which `holds` is true of a light's state. */
function reds(
  switches: Switches,
  holds: (state: string) => boolean,
  horizon: number,
): { from: number; until: number }[] {
  const found: { from: number; until: number }[] = [];
  let wasRed = false;
  for (const { time, state } of switches) {
    const red = holds(state);
    if (red && !wasRed) found.push({ from: time, until: Math.max(time, horizon) });
    else if (wasRed && !red) found[found.length - 1].until = time;
    wasRed = red;
  }
  return found;
}

/**
 * A vehicle sees the state of the step that its arrival falls in, so each change comes one step early. One that
 * waits tries again every second, and so goes anywhere in the first second of green: the middle stands for it.
 */
export function greensOf(switches: Switches, link: number, step: number, horizon: number): Green[] {
  const greens: Green[] = [];
  let opens = 0;
  for (const { from, until } of reds(switches, (state) => isRed(state[link]), horizon)) {
    if (from - step >= opens) greens.push([opens, from - step]);
    opens = until - step + 500;
  }
  greens.push([opens, Infinity]);
  return greens;
}

/** Microscopic: when any of the links is green, moved by the lags of its start and end. Amber is not green. */
export function laggedGreens(
  switches: Switches,
  links: readonly number[],
  [start, end]: readonly number[],
  horizon: number,
): Green[] {
  const greens: Green[] = [];
  let opens = 0;
  for (const { from, until } of reds(
    switches,
    (state) => links.every((link) => /[ruyY]/.test(state[link])),
    horizon,
  )) {
    const closes = from + end;
    // A driver never has to stop for so short a red.
    if (until + start <= closes) continue;
    // However short a green is, the vehicle that waits for it gets through.
    if (from > 0 && closes > (greens.at(-1)?.[1] ?? 0)) greens.push([Math.min(opens, closes - 1), closes]);
    opens = until + start;
  }
  greens.push([opens, Infinity]);
  return greens;
}

/** A phase of a light's program. Its duration is in milliseconds. */
export interface Phase {
  duration: number;
  state: string;
}

/**
 * The mean wait in milliseconds that `meso-tls-penalty` scales. SUMO counts a program's first red and any red that
 * it ends with as one, even if it begins with a green.
 */
export function meanWait(phases: readonly Phase[], link: number): number {
  const lengths = [0];
  for (const { duration, state } of phases) {
    if (isRed(state[link])) lengths[lengths.length - 1] += duration;
    else if (lengths.at(-1)! > 0) lengths.push(0);
  }
  if (lengths.length > 1) lengths[0] += lengths.pop()!;
  const waited = sum(Float64Array.from(lengths, (red) => (red * (red + 1000)) / 2));
  return waited > 0 ? waited / sum(Float64Array.from(phases, ({ duration }) => duration)) : 0;
}
