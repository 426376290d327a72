import type { Content } from "../hash/digest.ts";
import type { Outputs } from "./step.ts";

const SHOWN = 200;

/** Where two runs' outputs first part, as text to follow a colon; `undefined` if they are the same. */
export async function firstDifference(a: Outputs, b: Outputs): Promise<string | undefined> {
  for (const name of [...new Set([...Object.keys(a), ...Object.keys(b)])].sort()) {
    if (!a[name] || !b[name]) return `only one run has ${name}`;
    if (a[name].digest === b[name].digest) continue;
    const [left, right] = [lines(a[name]), lines(b[name])];
    try {
      for (let number = 1; ; number++) {
        const [x, y] = [(await left.next()).value, (await right.next()).value];
        if (x === undefined && y === undefined) return `${name} differs in bytes that are not text`;
        if (x !== y) return `${name}, line ${number}\n  - ${excerpt(x, y)}\n  + ${excerpt(y, x)}`;
      }
    } finally {
      await Promise.all([left.return(undefined), right.return(undefined)]);
    }
  }
  return undefined;
}

async function* lines(content: Content): AsyncGenerator<string, undefined> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of content.chunks()) {
    const whole = (rest + decoder.decode(chunk, { stream: true })).split("\n");
    rest = whole.pop()!;
    yield* whole;
  }
  yield rest;
}

/** The part of a long line around its first difference from the other. */
function excerpt(line: string | undefined, other = ""): string {
  if (line === undefined) return "(end of file)";
  let same = 0;
  while (same < line.length && line[same] === other[same]) same++;
  const from = Math.max(0, same - SHOWN / 2);
  return (
    (from > 0 ? "…" : "") + line.slice(from, from + SHOWN).trim() + (line.length > from + SHOWN ? "…" : "")
  );
}
