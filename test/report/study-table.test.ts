import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { parse } from "csv-parse/sync";
import { parseHTML } from "linkedom";
import { Exhibits } from "../../src/report/exhibits.ts";
import { markup } from "../../src/report/markup.ts";
import { studySections } from "../../src/report/study.ts";
import { studyTable } from "../../src/results/study/table.ts";
import { folder } from "../support/harness.ts";

const LABELS = [
  "\\errmessage{ran} ^^5cerrmessage{ran} }",
  "[1] * 5% & $x_1$ #2 ~ \\\\ \\end{tabular}",
  '=cmd|"/c calc"!A1, b',
  "<img src=x> | [a](http://b) `c` **d** www.e.org :x:",
  "Müller -- α ą 交通 🚗",
];

const summary = {
  scenario: "paper_1",
  certificate: `sha256:${"0".repeat(64)}`,
  caveats: ["Credit & <terms>\n\n# here"],
  rows: LABELS.map((label, i) => ({
    scenario: "[city]\nline",
    varied: { "import.scale": 0.05, rank: "x" },
    label,
    method: "equilibrium",
    status: "certified",
    marks: [],
    metrics: { excess_s: i + 1, rg_d1: 0.02, rg_d1_ci_lo: 0.015, rg_d1_ci_hi: 0.025, mean_trip_s: 150 },
    simulations: i === 2 ? null : 20,
    rank: i + 1,
    close_to_best: i === 1,
  })),
};

test("the CSV has exact values, and no label is a formula", () => {
  const rows = parse(studyTable(summary, "csv"), { columns: true });
  assert.deepEqual(
    rows.map(({ label }) => label),
    LABELS.map((label) => label.replace(/^=/, "'=")),
  );
  assert.deepEqual(
    rows.slice(0, 3).map((row) => [row.rank, row.best, row.close_to_best, row.simulations, row.rg_d1_ci_lo]),
    [
      ["1", "1", "0", "20", "0.015"],
      ["2", "0", "1", "20", "0.015"],
      ["3", "0", "0", "", "0.015"],
    ],
  );
});

test("Markdown marks the best and those close to it, and escapes every mark of a label", () => {
  const lines = studyTable(summary, "markdown").trimEnd().split("\n");
  assert.equal(lines.length, 2 + LABELS.length + 2);
  const rows = lines.slice(2, -2).map((line) => line.slice(2, -2).split(" | "));
  assert.equal(rows[0].at(-1), "**\\* 1**");
  assert.deepEqual(rows[1].slice(4), ["2.00 s", "2.00% (1.50–2.50)", "150 s", "20", "≈ 2"]);
  for (const [i, [, , , label]] of [...rows.entries()].slice(1)) {
    assert.equal(label.replace(/\\(.)/g, "$1"), LABELS[i]);
    assert.doesNotMatch(label.replace(/\\./g, ""), /[<>[\]|`*_$&]|:\/\/|www\.|:x:/);
  }
});

/** The second row's mark gives every row a column of marks. */
const marked = summary.rows.slice(0, 2).map((row, i) => ({
  ...row,
  marks: i === 1 ? ["borrowed name"] : [],
  made_by: "swap, 20 iterations",
  certificate: summary.certificate,
  curve: [],
}));

test("Markdown leaves the best row's empty cell empty", () => {
  const [, , best] = studyTable({ ...summary, rows: marked }, "markdown").split("\n");
  assert.ok(best.endsWith("| **\\* 1** |  |"), best);
});

test("the page says what made a row under its entrant, and not again under its marks", () => {
  const { document } = parseHTML(markup`${studySections(marked, new Exhibits("paper", new Map()))}`.text);
  const cells = [...document.querySelectorAll("tbody tr")[1].children].map((cell) => cell.textContent);
  assert.deepEqual([cells[0], cells.at(-2)], [`${LABELS[1]}swap, 20 iterations`, "borrowed name"]);
});

const withoutLatex = spawnSync("pdflatex", ["--version"]).error ? "needs pdflatex" : false;

test("the LaTeX compiles with no package, whatever the labels", { skip: withoutLatex }, () => {
  const table = studyTable(summary, "latex");
  assert.ok(table.includes('M\\"{u}ller -\\kern0pt - $\\alpha$ {[U+0105]}'));
  const cwd = folder({ "paper.tex": `\\documentclass{article}\\begin{document}\n${table}\\end{document}\n` });
  const { status, stdout } = spawnSync("pdflatex", ["-halt-on-error", "-no-shell-escape", "paper.tex"], {
    cwd,
    encoding: "utf8",
    env: { ...process.env, TEXMFVAR: cwd },
  });
  assert.equal(status, 0, stdout);
});
