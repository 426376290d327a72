import { SaxesParser } from "saxes";
import { errorCode, InputError } from "../base/errors.ts";
import type { Chunks } from "../hash/digest.ts";

export type Attributes = Readonly<Record<string, string | undefined>>;

export interface XmlHandlers {
  open?(name: string, attributes: Attributes, line: number): void;
  close?(name: string): void;
  text?(text: string): void;
}

/** The file is not XML, or is cut short. Whose fault that is depends on who wrote it, so callers rethrow. */
export class MalformedXml extends Error {
  constructor(
    readonly line: number,
    readonly problem: string,
  ) {
    super(`line ${line}: ${problem}`);
  }
}

/** For `catch`: in a user's file, malformed XML is bad input. Anything else is thrown on. */
export function blameUserXml(file: string, error: unknown): never {
  if (!(error instanceof MalformedXml)) throw error;
  throw new InputError(
    `${file}:${error.line}: this is not whole, well-formed UTF-8 XML (${error.problem}). ` +
      "If the file was cut short, copy it again; otherwise mend that line.",
  );
}

const MAX_DEPTH = 64;
const SLICE = 1 << 16;

/** Streams a UTF-8 XML file through `handlers`. No DTD is fetched and no custom entity is expanded. */
export async function readXml(chunks: Chunks, handlers: XmlHandlers): Promise<void> {
  const parser = new SaxesParser();
  let depth = 0;
  parser.on("error", (error) => {
    throw new MalformedXml(parser.line, error.message.replace(/^\d+:\d+: |\.$/g, ""));
  });
  parser.on("opentag", ({ name, attributes }) => {
    if (++depth > MAX_DEPTH) throw new MalformedXml(parser.line, `elements nest more than ${MAX_DEPTH} deep`);
    handlers.open?.(name, attributes, parser.line);
  });
  parser.on("closetag", ({ name }) => {
    depth--;
    handlers.close?.(name);
  });
  if (handlers.text) parser.on("text", (text) => handlers.text?.(text));

  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += SLICE) {
        parser.write(decoder.decode(chunk.subarray(at, at + SLICE), { stream: true }));
      }
    }
    parser.write(decoder.decode()).close();
  } catch (error) {
    if (errorCode(error) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
    throw new MalformedXml(parser.line, "the text from here on is not UTF-8");
  }
}
