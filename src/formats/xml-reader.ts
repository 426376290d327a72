import { TextDecoder } from "node:util";
import { SaxesParser } from "saxes";
import { errorCode, InputError } from "../base/errors.ts";
import type { Chunks } from "../hash/digest.ts";
import { bomEncoding, headText } from "./sources.ts";

export type Attributes = Readonly<Record<string, string | undefined>>;

export interface XmlHandlers {
  open?(name: string, attributes: Attributes, line: number): void;
  close?(name: string): void;
  /** An element's text may come in several pieces. */
  text?: (text: string) => void;
}

/** The file is not XML, or is cut short. Whose fault that is depends on who wrote it, so callers rethrow. */
export class MalformedXml extends Error {
  constructor(
    readonly line: number,
    readonly problem: string,
    readonly remedy = "Mend that line.",
  ) {
    super(`line ${line}: ${problem}`);
  }
}

/** For `catch`: in a user's file, malformed XML is bad input. Anything else is thrown on. */
export function blameUserXml(file: string, error: unknown): never {
  if (!(error instanceof MalformedXml)) throw error;
  throw new InputError(`${file}:${error.line}: this XML cannot be read (${error.problem}). ${error.remedy}`);
}

const MAX_DEPTH = 64;
const SLICE = 1 << 16;
const CUT_SHORT = "It ends too soon. If it was cut short, copy it again.";

/** An XML declaration ends within this many bytes. */
const HEAD_BYTES = 256;

/** The encoding that a file's BOM or XML declaration states. With neither, XML is UTF-8. */
function xmlEncoding(bytes: Uint8Array): string {
  const marked = bomEncoding(bytes);
  if (marked !== "utf-8") return marked.toUpperCase();
  const head = String.fromCharCode(...bytes.subarray(0, HEAD_BYTES));
  const declared = /^<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)["']/.exec(head)?.[1];
  // A declaration that could be read a byte to a letter is not in UTF-16, whatever it says.
  return declared === undefined || /^utf-?16/i.test(declared) ? "UTF-8" : declared;
}

/** Whether a file starts with a tag, an XML declaration or a comment. TNTP's tags, such as `<NUMBER OF ZONES>`, do not count. */
export function looksLikeXml(bytes: Uint8Array): boolean {
  return /^\s*<[?!a-z]/.test(headText(bytes, HEAD_BYTES));
}

/** The same bytes, with the whole of any XML declaration in the first chunk. */
async function* withWholeHead(chunks: Chunks): AsyncGenerator<Uint8Array> {
  let head: Uint8Array | undefined = new Uint8Array();
  for await (const chunk of chunks) {
    if (!head) {
      yield chunk;
      continue;
    }
    head = head.length > 0 ? Buffer.concat([head, chunk]) : chunk;
    if (head.length < HEAD_BYTES) continue;
    yield head;
    head = undefined;
  }
  if (head) yield head;
}

/** Streams an XML file through `handlers`. No DTD is fetched and no custom entity is expanded. */
export async function readXml(chunks: Chunks, handlers: XmlHandlers): Promise<void> {
  const parser = new SaxesParser();
  let depth = 0;
  let ended = false;
  parser.on("error", (error) => {
    const remedy = ended
      ? CUT_SHORT
      : error.message.includes("undefined entity")
        ? "Entities that a DOCTYPE declares are not expanded. Write its text in its place, and a plain & as &amp;."
        : undefined;
    throw new MalformedXml(parser.line, error.message.replace(/^\d+:\d+: |\.$/g, ""), remedy);
  });
  parser.on("opentag", ({ name, attributes }) => {
    if (++depth > MAX_DEPTH) throw new MalformedXml(parser.line, `elements nest more than ${MAX_DEPTH} deep`);
    handlers.open?.(name, attributes, parser.line);
  });
  parser.on("closetag", ({ name }) => {
    depth--;
    handlers.close?.(name);
  });
  if (handlers.text) {
    parser.on("text", handlers.text);
    parser.on("cdata", handlers.text);
  }

  let encoding = "";
  let decoder: TextDecoder | undefined;
  try {
    for await (const chunk of withWholeHead(chunks)) {
      decoder ??= new TextDecoder((encoding = xmlEncoding(chunk)), { fatal: true });
      for (let at = 0; at < chunk.length; at += SLICE) {
        parser.write(decoder.decode(chunk.subarray(at, at + SLICE), { stream: true }));
      }
    }
    ended = true;
    parser.write(decoder!.decode());
  } catch (error) {
    if (errorCode(error) === "ERR_ENCODING_NOT_SUPPORTED") {
      const remedy = "Save it as UTF-8, and declare that.";
      throw new MalformedXml(1, `its encoding, ${encoding}, is not known`, remedy);
    }
    if (errorCode(error) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
    if (ended) throw new MalformedXml(parser.line, "its last character is not whole", CUT_SHORT);
    const remedy = "Save it as UTF-8, or name its encoding in its XML declaration.";
    throw new MalformedXml(parser.line, `the text from here on is not ${encoding}`, remedy);
  }
  parser.close();
}
