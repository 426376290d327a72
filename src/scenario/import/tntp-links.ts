import { InputError } from "../../base/errors.ts";
import { counted, grouped, quoted } from "../../base/text.ts";
import type { Sources } from "../../formats/sources.ts";
import { capacityMeaning } from "./capacity.ts";
import { linkNamer, type Link, type Links } from "./links.ts";
import { median } from "./plausible.ts";
import type { ImportReport } from "./report.ts";
import { cellsOf, fieldsOf, isBlank, splitTntp, tagNumber, tntpNode, type TntpFile } from "./tntp-file.ts";
import { unitOfHeading } from "./units.ts";

interface TntpLinks extends Links {
  /** Zones are the nodes 1 to this. */
  zones: number;
  /** Nodes below this are centroids. */
  firstThruNode: number;
}

/** The format fixes the first five columns. Later ones vary, and are found by name. */
const FIXED = ["init_node", "term_node", "capacity", "length", "free_flow_time"];

export async function readTntpLinks(
  sources: Sources,
  path: string,
  report: ImportReport,
): Promise<TntpLinks> {
  const file = splitTntp(await sources.text(path), path);
  const first = file.rows.findIndex(({ text }) => /^[\s;,]*\d/.test(text));
  if (first < 0)
    throw new InputError(`${path}:1: there are no links. Each is a row of ${FIXED.join(", ")}, …`);
  const rows = file.rows.slice(first);
  const headings = [...file.comments, ...file.rows.slice(0, first)].filter(({ line }) => line < rows[0].line);
  const names = headings
    .map(({ text }) => cellsOf(text.toLowerCase()))
    .findLast((cells) => cells.includes(FIXED[0]));
  const at = FIXED.map((name, i) => names?.indexOf(name) ?? i);
  if (at.includes(-1) && at.some((column, i) => column >= 0 && column !== i)) {
    throw new InputError(
      `${path}:${headings.at(-1)!.line}: there is no column ${quoted(FIXED[at.indexOf(-1)])}. Add it: TNTP links need ${FIXED.join(", ")}.`,
    );
  }
  const [tailAt, headAt, capacityAt, lengthAt, timeAt] = at.map((column, i) => (column < 0 ? i : column));
  const [lanesAt, tollAt] = [names?.indexOf("lanes") ?? -1, names?.indexOf("toll") ?? 8];
  // A blank value would move the later ones into its place. So a row must be as wide as most are, and an empty
  // field counts as a value only where that gives the row the right width: some files pad with several tabs.
  const filled = rows.map(({ text }) => cellsOf(text));
  const width = Math.max(median(filled.map((cells) => cells.length)), FIXED.length);
  const cellsAt = (row: number): string[] => {
    const cells = filled[row];
    if (cells.length >= Math.max(width, names?.length ?? 0)) return cells;
    const fields = fieldsOf(rows[row].text);
    const fits = fields.length === names?.length || (fields.length === width && cells.length < width);
    return fits && fields.filter(Boolean).length === cells.length ? fields : cells;
  };

  const links: Link[] = [];
  const closed: Links["closed"] = [];
  const name = linkNamer(report);
  for (const [row, { line }] of rows.entries()) {
    const cells = cellsAt(row);
    if (cells.length < width) {
      throw new InputError(
        `${path}:${line}: this link has ${cells.length} of its ${width} values. Complete it.`,
      );
    }
    const number = (column: number): number =>
      isBlank(cells[column]) ? NaN : file.number(cells[column], line);
    if (isBlank(cells[tailAt]) || isBlank(cells[headAt]))
      throw new InputError(`${path}:${line}: this link lacks one of its nodes. Fill it in.`);
    const [tail, head] = [tntpNode(cells[tailAt]), tntpNode(cells[headAt])];
    const id = name(tail, head);
    if (/^inf(inity)?$/i.test(cells[timeAt])) {
      report.drop("links", "their free-flow time is infinite", `${path}:${line}`);
      closed.push({ id, tail, head });
      continue;
    }
    if (number(tollAt) > 0) report.drop("tolls", "routes are scored by time alone", `${path}:${line}`);
    const lanes = Math.round(number(lanesAt)) || NaN;
    const [time, length, capacity] = [number(timeAt), number(lengthAt), number(capacityAt)];
    links.push({ id, tail, head, time, length, speed: NaN, lanes, capacity, connector: false, row: line });
  }
  checkCounts(file, path, rows.length, links);
  if (width > 5) report.note("times", "b and power are not used: the engine simulates queues instead");

  const header = [file.tags.get("ORIGINAL HEADER"), ...headings].map((line) => line?.text ?? "").join("\t");
  const heading = (name: RegExp): string | undefined => name.exec(header)?.[0];
  return {
    path,
    links,
    closed,
    stated: {
      time: unitOfHeading("time", heading(/(fftt|(free[ _]flow[ _]|f)?time) *[([][^()[\]]{1,12}[)\]]/i)),
      length: unitOfHeading("length", heading(/length *[([][^()[\]]{1,12}[)\]]/i)),
    },
    ...capacityMeaning(heading(/capacity *[([][^()[\]]{1,24}[)\]]/i) ?? "", false),
    where: (line) => `${path}:${line}`,
    zones: tagNumber(file, "NUMBER OF ZONES") ?? 0,
    firstThruNode: tagNumber(file, "FIRST THRU NODE") ?? 1,
  };
}

/** The declared counts are the format's only guard against a cut file or a mistyped node. */
function checkCounts(file: TntpFile, path: string, rows: number, links: Link[]): void {
  const declared = tagNumber(file, "NUMBER OF LINKS") ?? rows;
  if (declared !== rows) {
    throw new InputError(
      `${path}:${file.rows.at(-1)!.line}: the file ends after ${counted(rows, "link")}, but <NUMBER OF LINKS> is ` +
        `${grouped(declared)}. ${rows < declared ? "Add the links that are missing, or correct" : "Correct"} that number.`,
    );
  }
  const nodes = tagNumber(file, "NUMBER OF NODES") ?? Infinity;
  const used = new Set(links.flatMap(({ tail, head }) => [tail, head]));
  if (used.size <= nodes) return;
  const unknown = (node: string): boolean => !(Number(node) >= 1 && Number(node) <= nodes);
  const { tail, head, row } = links.find((link) => unknown(link.tail) || unknown(link.head)) ?? links[0];
  throw new InputError(
    `${path}:${row}: node ${quoted(unknown(tail) ? tail : head)} is unknown: <NUMBER OF NODES> is ${grouped(nodes)}. ` +
      "Correct the link or that number.",
  );
}
