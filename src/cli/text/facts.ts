const LABEL_WIDTH = 13;
const TEXT_WIDTH = 84;

/** A label, with its lines beside it. Long lines wrap under themselves. */
export function fact(label: string, ...lines: string[]): string {
  const wrapped = lines.flatMap((line) => line.split("\n")).flatMap(wrap);
  return wrapped
    .map((line, i) => `  ${(i === 0 ? label : "").padEnd(LABEL_WIDTH)}${line}`.trimEnd())
    .join("\n");
}

function wrap(line: string): string[] {
  const space = line.lastIndexOf(" ", TEXT_WIDTH);
  // A line with a run of spaces is a row of a table, and stays whole.
  if (line.length <= TEXT_WIDTH || space <= 0 || line.includes("  ")) return [line];
  const indent = line.startsWith("- ") ? "  " : "";
  return [line.slice(0, space), ...wrap(line.slice(space + 1)).map((rest) => indent + rest)];
}
