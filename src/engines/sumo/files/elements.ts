import { InputError } from "../../../base/errors.ts";
import { quoted } from "../../../base/text.ts";
import { blameUserXml, readXml, type Attributes } from "../../../formats/xml-reader.ts";
import type { Chunks } from "../../../hash/digest.ts";

/** An element of a SUMO file, with all that it holds. */
export interface Element {
  name: string;
  attributes: Attributes;
  children: Element[];
  file: string;
  line: number;
}

export interface ElementHandlers {
  /** Is given every element at any depth, the root too, before its children have been read. */
  opened?(element: Element): void;
  /** Is given each child of the root once it is whole. None is kept, so a file of any size can be read. */
  each?(element: Element, root: Element): void;
}

/** Streams a file through `handlers`, and gives its root without children. `file` names it in messages. */
export async function readElements(
  file: string,
  chunks: Chunks,
  handlers: ElementHandlers,
): Promise<Element> {
  const open: Element[] = [];
  let root: Element | undefined;
  try {
    await readXml(chunks, {
      open(name, attributes, line) {
        const element: Element = { name, attributes, children: [], file, line };
        handlers.opened?.(element);
        root ??= element;
        if (open.length > 1 && handlers.each) open[open.length - 1].children.push(element);
        open.push(element);
      },
      close() {
        const element = open.pop()!;
        if (open.length === 1) handlers.each?.(element, root!);
      },
    });
  } catch (error) {
    blameUserXml(file, error);
  }
  return root!;
}

export function whereIs({ file, line }: Pick<Element, "file" | "line">): string {
  return `${file}:${line}`;
}

export function refuse(element: Element, fault: string): never {
  const id = text(element, "id");
  throw new InputError(`${whereIs(element)}: <${element.name}>${id ? ` ${quoted(id)}` : ""} ${fault}`);
}

/** An attribute without the spaces that people leave around it; `undefined` if it is absent or blank. */
export function text(element: Element, key: string): string | undefined {
  return element.attributes[key]?.trim() || undefined;
}

export function required(element: Element, key: string): string {
  return text(element, key) ?? refuse(element, `has no ${key}. Add it.`);
}

export function list(element: Element, key: string): string[] {
  const written = text(element, key);
  // Splitting at a plain space is several times faster, and routes are most of a large file.
  return written?.split(/[\t\r\n]| {2}/.test(written) ? /[ \t\r\n]+/ : " ") ?? [];
}

/** A boolean, in any of SUMO's spellings. */
export function flag(element: Element, key: string): boolean | undefined {
  const written = text(element, key);
  return written === undefined ? undefined : /^(true|yes|on|1|x|t)$/i.test(written);
}

/** A number that is not negative. */
export function amount(element: Element, key: string): number | undefined {
  const written = text(element, key);
  if (written === undefined) return undefined;
  const value = Number(written);
  if (value >= 0 && value < Infinity) return value;
  return refuse(element, `has ${key} ${quoted(written)}. Write a number of 0 or more, with a decimal point.`);
}

const MILLISECONDS_IN = [1000, 60_000, 3_600_000, 86_400_000];

/** A time in whole milliseconds, as SUMO keeps it, from seconds or [days:]hh:mm:ss. */
export function milliseconds(element: Element, key: string): number | undefined {
  const written = text(element, key);
  if (written === undefined) return undefined;
  const parts = written.includes(":") ? written.split(":").reverse() : [written];
  const time = parts.reduce((sum, part, i) => sum + Number(part || NaN) * MILLISECONDS_IN[i], 0);
  if (time >= 0 && time < Infinity && parts.length !== 2) return Math.round(time);
  return refuse(element, `has ${key} ${quoted(written)}. Write seconds from 0, or hh:mm:ss.`);
}

export function childrenNamed(element: Element, name: string): Element[] {
  return element.children.filter((child) => child.name === name);
}
