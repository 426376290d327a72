import type { Element } from "../../../engines/sumo/files/elements.ts";

/** XML cannot hold this character. */
const SEPARATOR = "\0";
const BATCH_WORDS = 4096;

/**
 * A list of one file's elements, held as text and unpacked at each reading. As objects they would take
 * several times the size of their file.
 */
export class PackedElements implements Iterable<Element> {
  readonly #batches: string[] = [];
  #words: string[] = [];

  constructor(private readonly file: string) {}

  push(element: Element): void {
    this.#pack(element);
    if (this.#words.length >= BATCH_WORDS) this.#seal();
  }

  *[Symbol.iterator](): Iterator<Element> {
    if (this.#words.length > 0) this.#seal();
    for (const batch of this.#batches) {
      const words = batch.split(SEPARATOR);
      let at = 0;
      const unpack = (): Element => {
        const name = words[at++];
        const line = Number(words[at++]);
        const attributes: Record<string, string> = {};
        for (let key; (key = words[at++]);) attributes[key] = words[at++];
        const children: Element[] = [];
        while (words[at]) children.push(unpack());
        at++;
        return { name, attributes, children, file: this.file, line };
      };
      while (at < words.length) yield unpack();
    }
  }

  /** No name is empty, so an empty word ends the attributes, and another the children. */
  #pack({ name, line, attributes, children }: Element): void {
    const words = this.#words;
    words.push(name, String(line));
    for (const key in attributes) {
      const value = attributes[key];
      if (value !== undefined) words.push(key, value);
    }
    words.push("");
    for (const child of children) this.#pack(child);
    words.push("");
  }

  #seal(): void {
    this.#batches.push(this.#words.join(SEPARATOR));
    this.#words = [];
  }
}
