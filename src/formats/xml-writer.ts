import { contentOf, utf8, type Content } from "../hash/digest.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** Makes text safe in element content and in a double-quoted attribute, for XML and HTML alike. */
export function escapeXml(text: string): string {
  return /[&<>"]/.test(text) ? text.replace(/[&<>"]/g, (character) => ENTITIES[character]) : text;
}

/** A template tag that escapes each value: xml`<edge id="${id}"/>`. */
export function xml(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  let text = parts[0];
  for (let i = 0; i < values.length; i++) text += escapeXml(String(values[i])) + parts[i + 1];
  return text;
}

/** An XML file from its lines. They are encoded in batches: a large file would not fit in one string. */
export function xmlFile(lines: Iterable<string>): Content {
  const batches: Uint8Array[] = [];
  let batch = '<?xml version="1.0" encoding="UTF-8"?>\n';
  for (const line of lines) {
    batch += `${line}\n`;
    if (batch.length > 1 << 16) {
      batches.push(utf8(batch));
      batch = "";
    }
  }
  return contentOf(Buffer.concat([...batches, utf8(batch)]));
}
