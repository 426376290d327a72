import type { Attributes, XmlHandlers } from "../../formats/xml-reader.ts";
import type { Content } from "../../hash/digest.ts";
import type { NameTable } from "./names.ts";

/** Streams a file that SUMO wrote. The parser is loaded late: a build's first steps do not need it. */
export async function readOutput(file: Content, open: NonNullable<XmlHandlers["open"]>): Promise<void> {
  const { readXml } = await import("../../formats/xml-reader.ts");
  await readXml(file.chunks(), { open });
}

/** For a file that only SUMO reads next, and so parses in full: throws unless it was written to its end. */
export async function checkWhole(file: Content, root: string): Promise<void> {
  let tail = "";
  for await (const chunk of file.chunks()) {
    tail = (tail + String.fromCharCode(...chunk.subarray(-64))).slice(-64);
  }
  if (!tail.trimEnd().endsWith(`</${root}>`)) throw new Error(`<${root}> is cut short`);
}

/** Steps through plain decimals with spaces between them, and makes no string: a million agents have twenty million. */
export class DecimalList {
  #text = "";
  #at = 0;

  reset(text: string): this {
    this.#text = text;
    this.#at = 0;
    return this;
  }

  get ended(): boolean {
    return this.#at >= this.#text.length;
  }

  continuesWith(start: string): boolean {
    return this.#text.startsWith(start, this.#at);
  }

  /** NaN if anything else comes next, such as a sign. Up to 15 digits, it is exactly what `Number` gives. */
  next(): number {
    const text = this.#text;
    const first = this.#at;
    let digits = 0;
    let scale = 0;
    let at = first;
    for (; at < text.length; at++) {
      const digit = text.charCodeAt(at) - 48;
      if (digit >= 0 && digit <= 9) {
        digits = digits * 10 + digit;
        scale *= 10;
      } else if (text[at] === " ") break;
      else if (text[at] === "." && scale === 0 && at > first) scale = 1;
      else return NaN;
    }
    if (at === first) return NaN;
    this.#at = at + 1;
    return digits / (scale || 1);
  }
}

const decimals = new DecimalList();

export function numberIn(attributes: Attributes, key: string): number {
  const text = attributes[key] ?? "";
  // `Number` takes several times as long over a piece of a larger string.
  const plain = text.length <= 15 ? decimals.reset(text).next() : NaN;
  const value = plain >= 0 && decimals.ended ? plain : Number(text || NaN);
  if (!Number.isFinite(value)) throw new Error(`${key}="${text}" is not a number`);
  return value;
}

export function indexIn(table: NameTable, name = "", noun: string): number {
  const index = table.index(name);
  if (index < 0) throw new Error(`it names the unknown ${noun} "${name}"`);
  return index;
}
