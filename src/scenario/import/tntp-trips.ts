import { InputError } from "../../base/errors.ts";
import { grouped, quoted } from "../../base/text.ts";
import type { Demand } from "./importer.ts";
import type { ImportReport } from "./report.ts";
import { isBlank, splitTntp, tagNumber, tntpNode } from "./tntp-file.ts";

export function tntpDemand(text: string, path: string, report: ImportReport): Demand {
  const file = splitTntp(text, path);
  const demand: Demand = { path, origin: [], dest: [], count: [], lines: [], zonal: false };
  let origin: string | undefined;
  let total = 0;
  for (const { text, line } of file.rows) {
    const heading = /^origin[\s;,]*([^\s;,]+)/i.exec(text);
    if (heading) origin = tntpNode(heading[1]);
    const cells = heading ? text.slice(heading[0].length) : text;
    if (origin === undefined && !cells.includes(":")) continue;
    const entry = /[\s;,]*([^\s;,:]+)\s*:\s*([^\s;:]*[^\s;:,]|(?=;))/y;
    let read = 0;
    for (let match; origin !== undefined && (match = entry.exec(cells)); read = entry.lastIndex) {
      if (isBlank(match[2])) {
        report.drop("cells of demand", "their number of trips is blank", `${path}:${line}`);
        continue;
      }
      const count = file.number(match[2], line);
      total += count;
      if (count === 0) continue;
      demand.origin.push(origin);
      demand.dest.push(tntpNode(match[1]));
      demand.count.push(count);
      demand.lines.push(line);
    }
    if (/[^\s;,]/.test(cells.slice(read))) {
      throw new InputError(
        `${path}:${line}: ${quoted(cells.slice(read).replace(/^[\s;]+/, ""))} is not "ZONE : TRIPS;" under an "Origin" line. Correct it.`,
      );
    }
  }
  const declared = tagNumber(file, "TOTAL OD FLOW") ?? total;
  // Published totals are printed to six digits or more.
  if (Math.abs(total - declared) > Math.max(1e-5 * declared, 0.5)) {
    throw new InputError(
      `${path}:${file.rows.at(-1)?.line ?? 1}: the file ends after ${grouped(total, 1)} trips, but <TOTAL OD FLOW> is ` +
        `${grouped(declared, 1)}. ${total < declared ? "Add the trips that are missing, or correct" : "Correct"} that number.`,
    );
  }
  return demand;
}
