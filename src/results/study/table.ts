// A study's table, as the terminal, the page and a paper have it. A repeat build prints it, so it loads no parser.
import { InputError } from "../../base/errors.ts";
import { byCodePoint, counted, duration, oneLine, percent } from "../../base/text.ts";
import { csvText, type Cell } from "../../formats/table-writer.ts";
import type { Metrics } from "../../substrate/metrics.ts";
import { nrmseText } from "../counts/view.ts";
import { gapOf, intervalOf } from "../summary-base.ts";
import { censorCells } from "../view.ts";
import type { StudyRow, StudySummary } from "./summary.ts";

export interface Column {
  label: string;
  /** Whether it holds numbers, which align right. */
  number?: boolean;
  show: (row: StudyRow) => string;
}

/** The columns that say which instance a row is on. */
function instanceColumns(rows: readonly StudyRow[]): Column[] {
  return [
    { label: "Scenario", show: ({ scenario }) => oneLine(scenario) },
    ...variedKeys(rows).map((key): Column => {
      return { label: oneLine(key), show: ({ varied }) => oneLine(String(varied[key])) };
    }),
  ];
}

function variedKeys(rows: readonly StudyRow[]): string[] {
  return [...new Set(rows.flatMap(({ varied }) => Object.keys(varied)))].sort(byCodePoint);
}

const NONE = "–";

const MARKS: Column = { label: "Marks", show: ({ marks }) => marks.join(", ") };

/** The entrant and its result. A score that no row has gets no column. */
export function resultColumns(rows: readonly StudyRow[]): Column[] {
  const score = (
    label: string,
    value: (metrics: Metrics) => number | null | undefined,
    format: (value: number, metrics: Metrics) => string,
  ): Column[] => {
    const show = ({ metrics }: StudyRow): string => {
      const found = value(metrics);
      return typeof found === "number" ? format(found, metrics) : NONE;
    };
    return rows.some((row) => show(row) !== NONE) ? [{ label, number: true, show }] : [];
  };
  return [
    { label: "Entrant", show: ({ label }) => oneLine(label) },
    ...score("Excess", (metrics) => metrics.excess_s, duration),
    ...score("Gap (95% interval)", gapOf, gapText),
    ...score("Mean trip", (metrics) => metrics.mean_trip_s, duration),
    ...score("Held-out NRMSE", (metrics) => metrics.heldout_nrmse, nrmseText),
    ...score("Training NRMSE", (metrics) => metrics.obs_nrmse, nrmseText),
    { label: "Simulations", number: true, show: ({ simulations }) => String(simulations ?? NONE) },
    { label: "Rank", number: true, show: rankText },
    ...(rows.some(({ marks }) => marks.length > 0) ? [MARKS] : []),
  ];
}

export function allColumns(rows: readonly StudyRow[]): Column[] {
  return [...instanceColumns(rows), ...resultColumns(rows)];
}

function gapText(gap: number, metrics: Metrics): string {
  const ends = intervalOf(metrics, "rg_d1");
  return percent(gap) + (ends ? ` (${percent(ends.lo).slice(0, -1)}–${percent(ends.hi).slice(0, -1)})` : "");
}

function rankText({ rank, close_to_best, censor }: StudyRow): string {
  if (rank === null) return censor ? `censored (${censor.gate})` : "unranked";
  return `${rank === 1 ? "* " : close_to_best ? "≈ " : ""}${rank}`;
}

/** "12 cells on 4 instances, 1 censored". */
export function sizeText({ rows }: StudySummary): string {
  const instances = new Set(rows.map(({ instance_hash }) => instance_hash)).size;
  const censored = rows.filter(({ censor }) => censor).length;
  return `${counted(rows.length, "cell")} on ${counted(instances, "instance")}${censored > 0 ? `, ${censored} censored` : ""}`;
}

/** What a reader of the table must know, in sentences. */
export function tableNotes({ rows }: StudySummary): string[] {
  const notes = {
    "Lower is better, and ranks are within one instance. * marks the best.": true,
    "≈ marks a result that the draws cannot tell from the best.": rows.some((row) => row.close_to_best),
    "Gaps below the scenario's floor tie.": rows.some(({ metrics }) => metrics.sub_floor),
    "Labels, varied values and counts of simulations are as the study's maker recorded them.": true,
  };
  return Object.entries(notes).flatMap(([note, applies]) => (applies ? note : []));
}

/** Exact values, with gaps as shares. */
export function tableData(rows: readonly StudyRow[]): Record<string, Cell>[] {
  const has = (method: StudyRow["method"]): boolean => rows.some((row) => row.method === method);
  const keys = variedKeys(rows);
  const [equilibrium, counts] = [has("equilibrium"), has("counts")];
  return rows.map((row) => {
    const { scenario, varied, label, status, simulations, rank, made_by, certificate } = row;
    const named = (...names: (keyof typeof row.metrics)[]): Record<string, Cell> =>
      Object.fromEntries(names.map((name) => [name, row.metrics[name] ?? null]));
    const values = keys.map((key): [string, Cell] => {
      const value = varied[key] ?? null;
      return [key, Array.isArray(value) ? value.join(" ") : value];
    });
    const result = {
      label,
      status,
      ...(equilibrium && {
        ...named("excess_s", "excess_s_ci_lo", "excess_s_ci_hi"),
        rg_d1: gapOf(row.metrics),
        ...named("rg_d1_ci_lo", "rg_d1_ci_hi", "mean_trip_s"),
      }),
      ...(counts && named("heldout_nrmse", "obs_nrmse")),
      simulations,
      rank,
      best: Number(rank === 1),
      close_to_best: Number(row.close_to_best),
      made_by,
      certificate,
      marks: MARKS.show(row),
      ...censorCells(row),
    };
    // A stranger's study could vary a key called "rank", which must not take that column's place.
    const own = { scenario, ...result };
    const apart = values.map(([key, value]): [string, Cell] => [key in own ? `vary.${key}` : key, value]);
    return { scenario, ...Object.fromEntries(apart), ...result };
  });
}

const FORMATS = { csv, markdown, latex };

export type TableFormat = keyof typeof FORMATS;

export function studyTable(summary: StudySummary, format: TableFormat): string {
  if (!Object.hasOwn(FORMATS, format)) throw new InputError("A table's format is csv, markdown or latex.");
  return FORMATS[format](summary);
}

function csv({ rows }: StudySummary): string {
  const data = tableData(rows);
  return csvText([Object.keys(data[0]), ...data.map((row) => Object.values(row))]);
}

/** A table that leaves tabench takes its caveats, its data's credit and its certificate along. */
function footnote(summary: StudySummary): string {
  const { scenario, rows, caveats, certificate } = summary;
  const source = `${scenario}, ${counted(rows.length, "cell")}: tabench certificate`;
  return oneLine([...tableNotes(summary), ...caveats, `${source} ${certificate}`].join(" "));
}

/** The header and the rows, escaped, with the results of the best in bold. */
function grid(
  rows: readonly StudyRow[],
  escape: (text: string) => string,
  bold: (text: string) => string,
): string[][] {
  const [left, right] = [instanceColumns(rows), resultColumns(rows)];
  return [
    [...left, ...right].map(({ label }) => escape(label)),
    ...rows.map((row) => {
      const cells = (columns: Column[]): string[] => columns.map(({ show }) => escape(show(row).trim()));
      return [...cells(left), ...cells(right).map((text) => (row.rank === 1 && text ? bold(text) : text))];
    }),
  ];
}

function markdown(summary: StudySummary): string {
  const [head, ...body] = grid(summary.rows, markdownText, (text) => `**${text}**`);
  const rule = allColumns(summary.rows).map(({ number }) => (number ? "---:" : "---"));
  const lines = [head, rule, ...body].map((cells) => `| ${cells.join(" | ")} |`);
  return `${lines.join("\n")}\n\n${markdownText(footnote(summary))}\n`;
}

/** Also stops what GitHub makes of bare text: links, mentions, emoji and mathematics. */
function markdownText(text: string): string {
  return text.replace(/[\\`*_[\]<>|&~$@#]|:(?=[/\w+-]+:|\/)|(?<=www)\./gi, "\\$&");
}

/** It needs no package, and is ASCII, so any LaTeX compiles it. */
function latex(summary: StudySummary): string {
  const { rows } = summary;
  const instances = rows.map((row) =>
    instanceColumns([row])
      .map(({ show }) => show(row))
      .join(),
  );
  const [head, ...body] = grid(rows, latexText, (text) => `\\textbf{${text}}`).map(
    (cells) => `${cells.join(" & ")} \\\\`,
  );
  const alignment = allColumns(rows).map(({ number }) => (number ? "r" : "l"));
  return [
    `\\begin{tabular}{${alignment.join("")}}`,
    "\\hline",
    head,
    ...body.flatMap((line, i) => (instances[i] === instances[i - 1] ? [line] : ["\\hline", line])),
    "\\hline",
    "\\end{tabular}",
    "",
    `{\\footnotesize\\raggedright ${latexText(footnote(summary))}\\par}`,
    "",
  ].join("\n");
}

const GREEK =
  "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi rho varsigma sigma tau upsilon phi chi psi omega";

const SYMBOLS = new Map([
  ...[..."#$%&_{}"].map((mark) => [mark, `\\${mark}`] as const),
  // Braces keep these from being read as options of the line break before them.
  ...[..."[]*"].map((mark) => [mark, `{${mark}}`] as const),
  ...[..."αβγδεζηθικλμνξοπρςστυφχψω"].map((letter, i) => [letter, `$\\${GREEK.split(" ")[i]}$`] as const),
  ...Object.entries({
    "\\": "\\textbackslash{}",
    "^": "\\textasciicircum{}",
    "~": "\\textasciitilde{}",
    "<": "\\textless{}",
    ">": "\\textgreater{}",
    "|": "\\textbar{}",
    '"': "\\texttt{\\char34}",
    "`": "\\textasciigrave{}",
    "–": "\\textendash{}",
    "—": "\\textemdash{}",
    "‘": "\\textquoteleft{}",
    "’": "\\textquoteright{}",
    "≈": "$\\approx$",
    "×": "$\\times$",
    ß: "\\ss{}",
    æ: "\\ae{}",
    ø: "\\o{}",
    Ø: "\\O{}",
    ł: "\\l{}",
    Ł: "\\L{}",
  }),
]);

/** LaTeX's accent commands, by the combining marks from U+0300 on. */
const ACCENTS = new Map(
  Object.entries({
    0: "`",
    1: "'",
    2: "^",
    3: "~",
    4: "=",
    6: "u",
    7: ".",
    8: '"',
    10: "r",
    11: "H",
    12: "v",
    39: "c",
  }).map(([offset, command]) => [String.fromCodePoint(0x300 + Number(offset)), command]),
);

/** A character that the standard fonts lack is written as its code point. */
function latexText(text: string): string {
  const escaped = [...text.normalize()].map((character) => {
    const symbol = SYMBOLS.get(character);
    if (symbol) return symbol;
    if (/[ -~]/.test(character)) return character;
    const [letter, mark, more] = character.normalize("NFD");
    if (/[a-z]/i.test(letter) && ACCENTS.has(mark) && !more)
      return `\\${ACCENTS.get(mark)}{${letter === "i" ? "\\i" : letter}}`;
    return `{[U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}]}`;
  });
  // Two hyphens or apostrophes in a row would join into another mark.
  return escaped.join("").replace(/([-'])(?=\1)/g, "$1\\kern0pt ");
}
