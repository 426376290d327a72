// `npm run bench [-- NAME...]` runs bench/cases/NAME.ts, or all of them, and prints each figure beside its goal.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { significant } from "../src/base/text.ts";
import { columns } from "../src/cli/style.ts";
import { cleanUp, Skip, type Case, type Figure } from "./support.ts";

const all = readdirSync(new URL("cases", import.meta.url)).map((file) => file.replace(/\.ts$/, ""));
const names = process.argv.length > 2 ? process.argv.slice(2) : all;

function row(figure: Figure | Skip): string[] {
  if (figure instanceof Skip) return ["skipped", "", "", "", figure.message];
  const { what, value, atMost, atLeast, detail } = figure;
  const goal = atMost !== undefined ? `<= ${atMost}` : atLeast !== undefined ? `>= ${atLeast}` : "";
  const met = value <= (atMost ?? Infinity) && value >= (atLeast ?? -Infinity);
  return [what, significant(value, 3), goal, goal && (met ? "met" : "MISSED"), detail ?? ""];
}

console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);
for (const name of names) {
  if (!all.includes(name)) throw new Error(`no benchmark ${name}; there are ${all.join(", ")}`);
  const { default: run } = (await import(`./cases/${name}.ts`)) as { default: Case };
  try {
    console.log(`\n${name}\n${columns((await run()).map(row), "  ")}`);
  } catch (error) {
    if (!(error instanceof Skip)) throw error;
    console.log(`\n${name}\n  skipped: ${error.message}`);
  } finally {
    cleanUp();
  }
}
