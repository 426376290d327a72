import assert from "node:assert/strict";
import { test } from "node:test";
import { parseHTML } from "linkedom";
import { report } from "../../src/report/report.ts";
import { countView } from "../../src/results/counts/view.ts";
import { equilibriumView } from "../../src/results/equilibrium/view.ts";
import { folder, tabench, tabenchJson } from "../support/harness.ts";

const plain = (text) =>
  Array.isArray(text)
    ? text.map(plain).join("")
    : text && typeof text === "object"
      ? (text.shown ?? plain(text.text))
      : text || "";
/** The terminal wraps lines, and the page sets quotes and signs in type. */
const letters = (text) => text.replace(/[^\w.%]/g, "");

for (const [name, viewOf] of [
  ["sumo-duaiterate-ref", equilibriumView],
  ["bo4mob-1ramp", countView],
]) {
  test(`the terminal and the page both give each fact of ${name}`, async () => {
    const env = { TABENCH_STORE: folder(), TABENCH_MIRROR: folder() };
    const view = viewOf(await tabenchJson(["show", name], { env }));
    const terminal = letters((await tabench(["show", name, "--verbose"], { env })).stdout);
    const { html } = await report([name], { store: env.TABENCH_STORE, offline: true });
    const page = letters(parseHTML(html).document.querySelector("article").textContent);
    const shared = view.facts.filter((fact) => fact && !fact.only);
    assert.ok(shared.length >= 4);
    for (const { label, figure, qualifier, lines = [], rows = [] } of shared) {
      for (const words of [label, figure, qualifier, ...lines, ...rows.flat()].map(plain)) {
        assert.ok(terminal.includes(letters(words)), `the terminal lacks: ${words}`);
        assert.ok(page.includes(letters(words)), `the page lacks: ${words}`);
      }
    }
  });
}
