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

export function numberIn(attributes: Attributes, key: string): number {
  const value = Number(attributes[key] || NaN);
  if (!Number.isFinite(value)) throw new Error(`${key}="${attributes[key] ?? ""}" is not a number`);
  return value;
}

export function indexIn(table: NameTable, name = "", noun: string): number {
  const index = table.index(name);
  if (index < 0) throw new Error(`it names the unknown ${noun} "${name}"`);
  return index;
}
