// How ids and times are written for MATSim, and read back.
import { percentEncoded, quoted } from "../../base/text.ts";
import { MalformedXml, type Attributes } from "../../formats/xml-reader.ts";

/** Matches spaces, whatever XML or JSON would escape, all that is not printable ASCII, and the first `_` of a leading `__`. */
const UNSAFE = /[^!#$(-;=?-[\]-~]|^_(?=_)/gu;

/**
 * An id as MATSim gets it, percent-encoded where needed: a space in a link's id crashes it. Distinct ids
 * stay distinct, and none starts with `__`, which marks the nodes and links that we add.
 */
export function engineId(id: string): string {
  return percentEncoded(id, UNSAFE);
}

/** The position of each id in a list, by its engine id. */
export function engineIndex(ids: readonly string[]): Map<string, number> {
  return new Map(ids.map((id, index) => [engineId(id), index]));
}

/** The private links on which trips start and end in the standard profile, by node number. */
export const startLink = (node: number): string => `__start${node}`;
export const endLink = (node: number): string => `__end${node}`;

export function isPrivateLink(id: string): boolean {
  return /^__(start|end)\d+$/.test(id);
}

/** MATSim's time at scenario time 0, in seconds. It treats midnight as a special case. */
export const START_SECONDS = 3600;

/** A scenario time in whole seconds, as MATSim's HH:MM:SS. */
export function engineTime(seconds: number): string {
  const time = START_SECONDS + Math.round(seconds);
  const parts = [Math.floor(time / 3600), Math.floor(time / 60) % 60, time % 60];
  return parts.map((part) => String(part).padStart(2, "0")).join(":");
}

/** An attribute's seconds, in any form that MATSim reads: HH:MM:SS, HH:MM, a plain number or a word for none. */
export function timeIn(attributes: Attributes, key: string, line: number): number | undefined {
  const text = attributes[key]?.trim();
  if (!text || text === "undefined" || text === "-Infinity") return undefined;
  if (!/^-?\d+(:[0-5]?\d){0,2}(\.\d+)?$/.test(text))
    throw new MalformedXml(line, `${key} is ${quoted(text)}, which is no time`, "Write it as HH:MM:SS.");
  const [first, minutes, seconds = 0] = text.replace("-", "").split(":").map(Number);
  const time = minutes === undefined ? first : first * 3600 + minutes * 60 + seconds;
  return text.startsWith("-") ? -time : time;
}
